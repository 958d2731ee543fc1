#include "core/world/observed.h"

#include "core/world/zones.h"

observed_bat carom_world_observe_bat(const carom_world *world, size_t index) {
    const bat *b = &world->bats.items[index];
    return (observed_bat){
        .id = (carom_id)index,
        .position = b->position,
        .velocity = b->present ? b->velocity : carom_vec(0.0, 0.0),
        .present = b->present,
        .has_target = !b->moving,
        .target = b->target,
        .move = b->move,
        .buttons = b->buttons,
        .armed = b->armed,
    };
}

static void adopt_ball(carom_world *world, const observed_ball *seen) {
    carom_ball_set_presence(world, seen->id, seen->held ? CAROM_HELD : CAROM_IN_PLAY);
    carom_ball_place(world, seen->id, seen->position, seen->velocity);
    carom_ball_set_rotation(world, seen->id, seen->rotation);
}

static void adopt_bat(carom_world *world, const observed_bat *seen) {
    carom_bat_place(world, seen->id, seen->position);
    if (seen->has_target) carom_bat_set_target(world, seen->id, seen->target);
    bat *b = &world->bats.items[seen->id];
    b->present = b->was_present = seen->present;
    b->velocity = seen->velocity;
    b->buttons = seen->buttons;
    b->armed = seen->armed;
    if (b->control != CAROM_BAT_RUN) return;
    b->position = seen->position; // It may have been pushed out of its range.
    b->moving = !seen->has_target;
    b->move = limit_length(seen->move, 1.0);
}

void carom_world_adopt(carom_world *world, const observed_world *observed) {
    world->tick = observed->tick;
    world->warm_starts.count = 0;
    for (uint32_t i = 0; i < world->joints.count; i++) world->joints.items[i].slip = 0.0;
    for (uint32_t i = 0; i < world->balls.count; i++) world->balls.items[i].presence = CAROM_OUT;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        bat *b = &world->bats.items[i];
        b->present = b->was_present = false;
        b->memory = (runner_memory){0};
        bat_let_go(b);
    }
    for (size_t i = 0; i < observed->ball_count; i++) adopt_ball(world, &observed->balls[i]);
    for (size_t i = 0; i < observed->bat_count; i++) adopt_bat(world, &observed->bats[i]);
    for (size_t i = 0; i < observed->flipper_count; i++) {
        flipper *each = &world->flippers.items[i];
        const double rest = each->def.rest, raised = each->def.raised;
        each->angle =
            fmin(fmax(observed->flippers[i].angle, fmin(rest, raised)), fmax(rest, raised));
        each->angular_velocity = 0.0;
    }
    // Without this memory, each ball would be reported to enter the zones that it is in.
    if (world->zones.count > 0 && ARRAY_RESERVE(world->sightings, world->balls.count)) {
        carom_zones_remember(world);
    }
    world_wake(world);
}

void carom_world_renumber_balls(carom_world *world, const carom_id *ids) {
    for (uint32_t i = 0; i < world->balls.count; i++) {
        world->balls.items[i].id = ids[i];
        world->next_ball = ids[i] + (ids[i] < INT32_MAX);
    }
    for (uint32_t i = 0; i < world->joints.count; i++) {
        joint *each = &world->joints.items[i];
        if (each->a != NO_BALL) each->def.from = ids[each->a];
        if (each->b != NO_BALL) each->def.to = ids[each->b];
    }
}

void carom_world_renumber_joints(carom_world *world, const carom_id *ids) {
    for (uint32_t i = 0; i < world->joints.count; i++) {
        world->joints.items[i].id = ids[i];
        world->next_joint = ids[i] + (ids[i] < INT32_MAX);
    }
}
