// The classic lesson's solver: move first, and look for overlap afterwards. It is kept as it is
// taught, faults included, as the thing to compare the continuous solver with. A fast ball passes
// through the bat, and one that is struck while over an edge shivers there for good.
#include "core/solver/events.h"
#include "core/solver/pairs.h"
#include "core/solver/phases.h"

static void move_ball(step *s, ball *b) {
    const carom_world_def *def = &s->world->def;
    const carom_vec2 from = b->position;
    const carom_vec2 stride = {b->velocity.x / def->tick_rate, b->velocity.y / def->tick_rate};
    b->position = vec_into_range(carom_add(from, stride));
    carom_events_trace(s, b->id, from, b->position, 0.0, s->world->dt);
}

static void reflect_ball(step *s, ball *b, carom_kind with, carom_id other, carom_vec2 normal) {
    if (s->report_hits) {
        const carom_event hit = {
            .type = CAROM_EVENT_HIT,
            .with = with,
            .ball = b->id,
            .other = other,
            .time = 1.0,
            .point = add_scaled(b->position, normal, -b->radius),
            .normal = normal,
            .impulse = -2.0 * carom_dot(b->velocity, normal) / b->inverse_mass,
        };
        carom_events_add(s, &hit);
    }
    b->velocity = vec_into_range(carom_reflect(b->velocity, normal));
}

static void bounce_on_axis(step *s, ball *b, double at, double size, carom_id low, carom_id high) {
    if (at - b->radius >= 0.0 && at + b->radius < size) return;
    const carom_id side = at - b->radius < 0.0 ? low : high;
    reflect_ball(s, b, CAROM_WALL, side, border_normal(side));
}

static void meet_bats(step *s, ball *b) {
    for (uint32_t id = 0; id < s->world->bats.count; id++) {
        const bat *other = &s->world->bats.items[id];
        const carom_vec2 offset = carom_sub(b->position, other->position);
        const double distance = carom_length(offset);
        if (!other->present || distance >= b->radius + other->radius) continue;
        if (!(b->flags & BALL_HANDLED) && distance > 0.0) {
            reflect_ball(s, b, CAROM_BAT, (carom_id)id, direction_of(offset, distance));
        }
        b->flags |= BALL_COLLIDING | BALL_HANDLED;
        return;
    }
    b->flags &= ~(BALL_COLLIDING | BALL_HANDLED);
}

void carom_discrete_step(step *s) {
    carom_world *world = s->world;
    for (uint32_t i = 0; i < world->bats.count; i++) {
        bat *b = &world->bats.items[i];
        const carom_vec2 stop = b->present ? b->target : b->position;
        b->velocity =
            vec_into_range(carom_scale(carom_sub(stop, b->position), world->def.tick_rate));
        b->position = stop;
    }
    const carom_vec2 size = world->def.size;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        ball *b = &world->balls.items[i];
        if (b->presence != CAROM_IN_PLAY) continue;
        move_ball(s, b);
        bounce_on_axis(s, b, b->position.x, size.x, CAROM_BORDER_LEFT, CAROM_BORDER_RIGHT);
        bounce_on_axis(s, b, b->position.y, size.y, CAROM_BORDER_TOP, CAROM_BORDER_BOTTOM);
        meet_bats(s, b);
    }
}
