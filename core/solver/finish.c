// From the ends of the paths back to the world's bodies, with the second half of the forces.
#include "core/solver/capsules.h"
#include "core/solver/events.h"
#include "core/solver/phases.h"

/// A damped ball stops once it moves less than this share of its radius in a tick. Otherwise its
/// speed would sink into the subnormal numbers, which are slow.
static const double DAMPED_STOP = 1e-18;

// Only a ball that was put outside the border can be far out, and it is brought in at once.
static carom_vec2 bring_in(step *s, uint32_t slot, carom_vec2 position) {
    const double radius = s->paths.radius[slot];
    const carom_box lost = border_range(s->world, (1.0 - PASS_DEPTH) * radius);
    if (disc_is(s, slot, DISC_FIXED) || vec_equal(box_nearest(lost, position), position))
        return position;
    s->unsettled = true;
    return box_nearest(border_range(s->world, radius), position);
}

static ALWAYS_INLINE carom_vec2 end_position(step *s, uint32_t slot) {
    const carom_world *world = s->world;
    const carom_vec2 position = position_at(s, slot, world->dt), size = world->def.size;
    if (!world->def.border) return vec_into_range(position);
    const double inset =
        lesser(lesser(position.x, position.y), lesser(size.x - position.x, size.y - position.y));
    return inset >= s->paths.radius[slot] ? position : vec_into_range(bring_in(s, slot, position));
}

void carom_paths_trace(step *s) {
    const carom_world *world = s->world;
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const uint32_t slot = s->slots.items[i];
        if (slot == NO_SLOT) continue;
        const carom_vec2 end = end_position(s, slot);
        carom_events_trace(s, world->balls.items[i].id, origin_of(s, slot), end,
                           s->paths.since[slot], world->dt);
        if (world->zones.count > 0) carom_visits_trace(s, slot, end, world->dt);
    }
}

static void remember_bats(ball *b, ball_properties *t, uint32_t touched_by) {
    if (touched_by) {
        t->touched_by |= touched_by;
        b->touch_ticks = TOUCH_TICKS;
    } else if (--b->touch_ticks == 0) {
        t->touched_by = 0;
    }
}

static carom_vec2 damp(const carom_world *world, const ball *b, const ball_properties *t,
                       carom_vec2 velocity) {
    velocity = limit_length(
        carom_scale(velocity, half_tick_decay(world, (uint32_t)(b - world->balls.items), velocity)),
        t->max_speed);
    if (t->damping == 1.0) return velocity;
    const double least = DAMPED_STOP * b->radius * world->def.tick_rate;
    return carom_vec(fabs(velocity.x) < least ? 0.0 : velocity.x,
                     fabs(velocity.y) < least ? 0.0 : velocity.y);
}

static ALWAYS_INLINE void finish_ball(step *s, uint32_t index, uint32_t slot) {
    const carom_world *world = s->world;
    const disc *d = &s->discs.items[slot];
    ball *b = &world->balls.items[index];
    carom_vec2 velocity = velocity_of(s, slot);
    b->position = end_position(s, slot);
    b->flags &= BALL_PLAIN;
    if (d->flags & ~DISC_MET) {
        if (d->flags & DISC_DELTA) velocity = carom_add(velocity, s->deltas.items[slot].late);
        if ((d->flags & (DISC_SPECIAL | DISC_FIXED)) == DISC_SPECIAL) {
            velocity = damp(world, b, &world->properties.items[index], velocity);
        }
        if (d->flags & DISC_COLLIDING) b->flags |= BALL_COLLIDING;
        if (d->flags & DISC_HANDLED) b->flags |= BALL_HANDLED;
        if (d->flags & DISC_FROZEN) b->flags |= BALL_JAMMED;
    }
    b->velocity = vec_into_range(velocity);
    if (d->touched_by | b->touch_ticks)
        remember_bats(b, &world->properties.items[index], d->touched_by);
}

/// A seat that touches nothing still follows its target, which shows where its player points.
static void finish_bat_without_disc(bat *b) {
    b->velocity = carom_vec(0.0, 0.0);
    b->memory = (runner_memory){0};
    if (b->present && b->control != CAROM_BAT_RUN) b->position = b->target;
}

static void finish_flipper(const step *s, flipper *f, uint32_t slot) {
    const double angle = carom_flipper_angle_now(s, slot);
    f->angular_velocity = clamp((angle - f->angle) / s->world->dt, -f->def.speed, f->def.speed);
    f->angle = angle;
}

static void finish_bat(step *s, bat *b, uint32_t slot) {
    const carom_world *world = s->world;
    if (b->was_present && !b->present) bat_let_go(b);
    b->was_present = b->present;
    if (slot == NO_SLOT) {
        finish_bat_without_disc(b);
        return;
    }
    if (b->flipper) {
        finish_flipper(s, b->flipper, slot);
        return;
    }
    const carom_vec2 way = carom_sub(b->target, b->position);
    if (s->discs.items[slot].impacts == 0 && vec_equal(bat_stride(world, b), way)) {
        b->position = b->target;
        b->velocity = velocity_of(s, slot);
        return;
    }
    // Rounding must not take it out of its range, nor further out if it started there.
    const carom_box range = box_union(b->range, box_around(b->position, 0.0));
    const carom_vec2 end = vec_into_range(box_nearest(range, position_at(s, slot, world->dt)));
    b->velocity = vec_into_range(carom_scale(carom_sub(end, b->position), world->def.tick_rate));
    b->position = end;
}

void carom_paths_finish(step *s) {
    carom_world *world = s->world;
    for (uint32_t slot = 0, count = s->discs.count; slot < count; slot++) {
        if (disc_is(s, slot, DISC_BAT)) continue;
        if (count >= CACHED_DISCS) fetch_ball_ahead(s, slot);
        finish_ball(s, s->discs.items[slot].body, slot);
    }
    for (uint32_t i = 0; i < world->bats.count; i++) {
        finish_bat(s, &world->bats.items[i], s->slots.items[world->balls.count + i]);
    }
}
