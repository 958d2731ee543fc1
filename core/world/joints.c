// Adding, listing and removing joints.
#include "core/world/controls.h"
#include "core/world/sized.h"
#include "core/world/world.h"

static const carom_joint_def default_joint = {
    sizeof default_joint, .from = CAROM_FIXED, .to = CAROM_FIXED,
    .min_length = -1.0,   .max_length = -1.0,  .stiffness = INFINITY,
};

void carom_joint_defaults(carom_joint_def *def, size_t size) {
    sized_fill(def, size, &default_joint);
}

bool carom_joint_is_valid(const carom_joint_def *def) {
    return def->from != def->to && vec_in_range(def->from_point) && vec_in_range(def->to_point) &&
           is_amount(def->min_length) && is_amount(def->max_length) &&
           def->min_length <= def->max_length && is_amount(def->damper) &&
           (is_amount(def->stiffness) || def->stiffness == INFINITY);
}

bool carom_joint_link(const carom_world *world, joint *linked) {
    const carom_joint_def *def = &linked->def;
    linked->a = linked->b = NO_BALL;
    return (def->from == CAROM_FIXED || carom_find_ball(world, def->from, &linked->a)) &&
           (def->to == CAROM_FIXED || carom_find_ball(world, def->to, &linked->b));
}

static void wake_ends(carom_world *world, const joint *each) {
    if (each->a != NO_BALL) ball_wake(world, each->a);
    if (each->b != NO_BALL) ball_wake(world, each->b);
}

static carom_vec2 end_point(const carom_world *world, uint32_t index, carom_vec2 fixed) {
    return index == NO_BALL ? fixed : world->balls.items[index].position;
}

carom_status carom_world_add_joint(carom_world *world, const carom_joint_def *def, carom_id *id) {
    joint added = {default_joint, world->next_joint};
    carom_joint_def *own = &added.def;
    if (!sized_import(own, def) || is_discrete(world)) return CAROM_UNSUPPORTED;
    if (!carom_joint_link(world, &added)) return CAROM_NO_SUCH_ID;
    const double length = carom_length(carom_sub(end_point(world, added.a, own->from_point),
                                                 end_point(world, added.b, own->to_point)));
    if (own->min_length < 0.0) own->min_length = length;
    if (own->max_length < 0.0) own->max_length = length;
    if (!carom_joint_is_valid(own) || added.id == INT32_MAX) return CAROM_OUT_OF_RANGE;
    if (!ARRAY_PUSH(world->joints, added)) return CAROM_NO_MEMORY;
    if (id) *id = added.id;
    world->next_joint++;
    wake_ends(world, &added);
    return CAROM_OK;
}

size_t carom_world_joint_count(const carom_world *world) {
    return world->joints.count;
}

carom_id carom_world_joint_at(const carom_world *world, size_t index, carom_joint_def *def) {
    sized_copy(def, &world->joints.items[index].def);
    return world->joints.items[index].id;
}

carom_status carom_joint_remove(carom_world *world, carom_id id) {
    joint *joints = world->joints.items;
    uint32_t index = 0;
    while (index < world->joints.count && joints[index].id != id) index++;
    if (index == world->joints.count) return CAROM_NO_SUCH_ID;
    wake_ends(world, &joints[index]);
    memmove(&joints[index], &joints[index + 1], (--world->joints.count - index) * sizeof *joints);
    return CAROM_OK;
}

void carom_world_clear_joints(carom_world *world) {
    for (uint32_t i = 0; i < world->joints.count; i++) wake_ends(world, &world->joints.items[i]);
    world->joints.count = 0;
    world->next_joint = 0;
}

void carom_joints_forget_ball(carom_world *world, uint32_t index) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->joints.count; i++) {
        joint each = world->joints.items[i];
        if (each.a == index || each.b == index) {
            wake_ends(world, &each);
            continue;
        }
        if (each.a != NO_BALL && each.a > index) each.a -= 1;
        if (each.b != NO_BALL && each.b > index) each.b -= 1;
        world->joints.items[kept++] = each;
    }
    world->joints.count = kept;
}
