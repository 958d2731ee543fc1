// Adding, steering and placing bats.
#include "core/world/controls.h"
#include "core/world/world.h"

// A bat that is too wide for its area stays in the middle of it.
carom_box carom_bat_range(const carom_world_def *world, const bat_definition *def) {
    const carom_box table = {0.0, 0.0, world->size.x, world->size.y};
    carom_box area = bat_area(world, def);
    if (world->border) {
        area = box_between(box_nearest(table, carom_vec(area.left, area.top)),
                           box_nearest(table, carom_vec(area.right, area.bottom)));
    }
    const double across = def->radius + 0.5 * fabs(def->span.x);
    const double down = def->radius + 0.5 * fabs(def->span.y);
    carom_box range = {area.left + across, area.top + down, area.right - across,
                       area.bottom - down};
    if (range.left > range.right) range.left = range.right = 0.5 * (area.left + area.right);
    if (range.top > range.bottom) range.top = range.bottom = 0.5 * (area.top + area.bottom);
    return range;
}

void carom_bat_configure(const carom_world *world, bat *to, const bat_definition *from) {
    EACH_BAT_PROPERTY(COPY_PROPERTY)
    to->layers = from->layers;
    to->half_decay =
        carom_speed_factor(from->damping, from->growth, from->max_speed, 0.5 * world->dt);
    to->range = is_discrete(world) ? box_around(carom_vec(0.0, 0.0), CAROM_MAGNITUDE_MAX)
                                   : carom_bat_range(&world->def, from);
    to->target = box_nearest(to->range, to->target);
}

carom_status carom_world_add_bat(carom_world *world, const carom_bat_def *def, carom_id *id) {
    const bat_definition own = carom_bat_import(def);
    return carom_world_add_bat_def(world, &own, id);
}

carom_status carom_world_add_bat_def(carom_world *world, const bat_definition *def, carom_id *id) {
    const carom_status status = carom_body_check(CAROM_BAT, def, world->def.solver);
    if (status != CAROM_OK) return status;
    if (!ARRAY_MAKE_ROOM(world->bats)) return CAROM_NO_MEMORY;
    if (id) *id = (carom_id)world->bats.count;
    bat *b = &world->bats.items[world->bats.count++];
    *b = (bat){def->position, .target = def->position, .present = true, .added = *def};
    carom_bat_configure(world, b, def);
    bat_let_go(b);
    if (b->control == CAROM_BAT_RUN || bat_is_capsule(b)) world->features |= FEATURE_BATS;
    world_disturb(world);
    return CAROM_OK;
}

size_t carom_world_bat_count(const carom_world *world) {
    return world->bats.count;
}

carom_bat carom_world_bat_at(const carom_world *world, size_t index) {
    const bat *b = &world->bats.items[index];
    return (carom_bat){
        .id = (carom_id)index,
        .present = b->present,
        .position = b->position,
        .velocity = b->present ? b->velocity : carom_vec(0.0, 0.0),
        .target = b->target,
        .radius = b->radius,
    };
}

carom_status carom_bat_set_target(carom_world *world, carom_id id, carom_vec2 target) {
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(target)) return CAROM_OUT_OF_RANGE;
    bat *b = &world->bats.items[id];
    b->target = box_nearest(b->range, target);
    b->moving = false;
    return CAROM_OK;
}

carom_status carom_bat_control(carom_world *world, carom_id id, const carom_controls *controls) {
    // The size of the struct when it was first released. A later member needs a check of its own.
    enum { FIRST_SIZE = offsetof(carom_controls, shot) + sizeof controls->shot };
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    if (controls->size < FIRST_SIZE || controls->given & ~CONTROLS_KNOWN) return CAROM_UNSUPPORTED;
    bat *b = &world->bats.items[id];
    const bool aims = controls->given & CAROM_CONTROL_TARGET;
    const bool moves = controls->given & CAROM_CONTROL_MOVE;
    if ((aims && !vec_in_range(controls->target)) || (moves && !vec_in_range(controls->move))) {
        return CAROM_OUT_OF_RANGE;
    }
    if (controls->given & CAROM_CONTROL_SHOT) {
        const carom_status status = carom_bat_shoot(world, b, &controls->shot);
        if (status != CAROM_OK) return status;
    }
    if (aims) carom_bat_set_target(world, id, controls->target);
    if (moves && b->control == CAROM_BAT_RUN) {
        b->move = limit_length(controls->move, 1.0);
        b->moving = true;
    }
    if (controls->given & CAROM_CONTROL_BUTTONS) {
        if (b->pressed_tick != world->tick) b->pressed = 0;
        b->pressed |= controls->pressed | controls->buttons;
        b->pressed_tick = world->tick;
        const uint32_t anew = (controls->pressed | controls->buttons) & ~b->buttons;
        if (b->control == CAROM_BAT_RUN && anew >> CAROM_BUTTON_KICK & 1) b->armed = true;
        b->buttons = controls->buttons;
    }
    return CAROM_OK;
}

uint32_t carom_world_buttons_at(const carom_world *world, size_t index) {
    return world->bats.items[index].buttons;
}

void carom_world_release_buttons(carom_world *world) {
    for (uint32_t i = 0; i < world->bats.count; i++) bat_let_go(&world->bats.items[i]);
}

carom_status carom_bat_place(carom_world *world, carom_id id, carom_vec2 position) {
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(position)) return CAROM_OUT_OF_RANGE;
    bat *b = &world->bats.items[id];
    b->was_present = false; // It arrives anew, so its old contacts mean nothing.
    world->asleep = false;  // It may be taken off before the next step, which would see no change.
    if (b->control == CAROM_BAT_RUN) world->gravitation_known = false;
    b->position = b->target = box_nearest(b->range, position);
    b->velocity = carom_vec(0.0, 0.0);
    return CAROM_OK;
}

carom_status carom_bat_set_velocity(carom_world *world, carom_id id, carom_vec2 velocity) {
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    if (!vec_in_range(velocity)) return CAROM_OUT_OF_RANGE;
    if (world->bats.items[id].control != CAROM_BAT_RUN) return CAROM_UNSUPPORTED;
    world->bats.items[id].velocity = velocity;
    world_disturb(world);
    return CAROM_OK;
}

// The next step compares `present` with `was_present`, so a change that is undone leaves no trace.
carom_status carom_bat_set_present(carom_world *world, carom_id id, bool present) {
    if ((uint32_t)id >= world->bats.count) return CAROM_NO_SUCH_ID;
    world->bats.items[id].present = present;
    return CAROM_OK;
}
