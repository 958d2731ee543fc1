#include "core/solver/stand_ins.h"

#include <stdlib.h>
#include <string.h>

#include "core/solver/runners.h"

static bat bat_for(flipper *f) {
    return (bat){
        .position = f->def.pivot,
        .target = f->def.pivot,
        .range = box_around(f->def.pivot, 0.0),
        .radius = f->def.radius,
        .max_speed = INFINITY,
        .restitution = f->def.restitution,
        .friction = f->def.friction,
        .layers = f->def.layers,
        .present = true,
        .was_present = true,
        .flipper = f,
    };
}

static void set_ball_count(carom_world *world, uint32_t count) {
    world->balls.count = world->properties.count = world->rotations.count = count;
}

bool carom_stand_ins_add(step *s) {
    carom_world *world = s->world;
    uint32_t runners = 0;
    bool has_capsules = world->flippers.count > 0;
    for (uint32_t id = 0; id < world->bats.count; id++) {
        const bat *b = &world->bats.items[id];
        if (b->control == CAROM_BAT_RUN) runners = world->bats.count;
        has_capsules |= bat_is_capsule(b);
    }
    const uint32_t first = world->balls.count;
    const size_t balls = (size_t)first + runners;
    if (!ARRAY_RESERVE(world->balls, balls) || !ARRAY_RESERVE(world->properties, balls) ||
        !ARRAY_RESERVE(world->rotations, balls) ||
        !ARRAY_RESERVE(world->bats, (size_t)world->bats.count + world->flippers.count)) {
        return false;
    }
    s->runner_count = runners;
    s->has_capsules = has_capsules;
    for (uint32_t id = 0; id < runners; id++) carom_runner_start(world, id, first + id);
    set_ball_count(world, first + runners);
    for (uint32_t i = 0; i < world->flippers.count; i++) {
        flipper *f = &world->flippers.items[i];
        if (f->angle != flipper_goal(world, f) || f->angular_velocity != 0.0) world->asleep = false;
        world->bats.items[world->bats.count++] = bat_for(f);
    }
    return true;
}

/// Gives a copy of a world an array of its own, with the same items. Returns false if it cannot.
#define ARRAY_UNSHARE(array, original)                                                             \
    (ARRAY_FIT(array, (size_t)(original).count + 1) &&                                             \
     ((original).count == 0 ||                                                                     \
      memcpy((array).items, (original).items, (original).count * sizeof *(array).items)))

bool carom_stand_ins_add_to_copy(step *s, const carom_world *world) {
    carom_world *copy = s->world;
    copy->balls.items = NULL, copy->properties.items = NULL;
    copy->rotations.items = NULL, copy->bats.items = NULL;
    copy->balls.capacity = copy->properties.capacity = 0;
    copy->rotations.capacity = copy->bats.capacity = 0;
    return ARRAY_UNSHARE(copy->balls, world->balls) &&
           ARRAY_UNSHARE(copy->properties, world->properties) &&
           ARRAY_UNSHARE(copy->rotations, world->rotations) &&
           ARRAY_UNSHARE(copy->bats, world->bats) && carom_stand_ins_add(s);
}

void carom_stand_ins_free_copy(carom_world *copy) {
    free(copy->balls.items);
    free(copy->properties.items);
    free(copy->rotations.items);
    free(copy->bats.items);
}

/// Returns false for an event that only a ball can cause.
static bool rename_event(const carom_world *world, carom_event *event) {
    if (event->type != CAROM_EVENT_HIT) return event->ball >= 0;
    if (event->with == CAROM_BAT && (uint32_t)event->other >= world->bats.count) {
        event->with = CAROM_FLIPPER;
        event->other -= (carom_id)world->bats.count;
    } else if (event->with == CAROM_BALL && event->other < 0) {
        event->with = CAROM_BAT;
        event->other = runner_id(event->other);
    }
    if (event->ball < 0) {
        event->type = CAROM_EVENT_BUMP;
        event->ball = runner_id(event->ball);
    }
    return true;
}

void carom_stand_ins_remove(step *s, bool stepped) {
    carom_world *world = s->world;
    world->bats.count -= world->flippers.count;
    const uint32_t first = world->balls.count - s->runner_count;
    for (uint32_t id = 0; stepped && id < s->runner_count; id++)
        carom_runner_finish(world, id, first + id);
    set_ball_count(world, first);
    s->runner_count = 0;
    s->has_capsules = false;

    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->events.count; i++) {
        if (rename_event(world, &s->events.items[i])) s->events.items[kept++] = s->events.items[i];
    }
    s->events.count = kept;
}
