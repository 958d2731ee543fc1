#include "core/solver/legs.h"

#include "core/solver/events.h"
#include "core/solver/friction.h"
#include "core/solver/phases.h"
#include "core/solver/queue.h"
#include "core/world/zones.h"

/// A ball that swerves takes legs that stray no more than this share of its radius from its curve,
/// or else this many of them in a tick.
static const double SAG_DEPTH = 2e-4;
enum { SWERVE_LEGS = 8 };

/// A phase that lasts less than this share of a tick is what rounding has left, and takes no time.
static const double INSTANT_SHARE = 1e-9;

/// A leg ends this share of a radius past a zone's edge, so that rounding cannot put it back.
static const double EDGE_DEPTH = 1e-7;

/// A ball that stops within this share of its radius of the bottom of a valley stays there.
static const double VALLEY_DEPTH = 1e-3;

/// A ball slips, grips, stops and sets out again; more phases than this come only of rounding.
enum { PHASES_MAX = 6 };

/// After this many changes of path, a ball takes the rest of the step in one.
enum { LEGS_MAX = 64 };

static carom_vec2 roll_of(const step *s, uint32_t slot) {
    return has_rotations(s) ? rotation_of(s, slot)->roll : carom_vec(0.0, 0.0);
}

static void set_roll(const step *s, uint32_t slot, carom_vec2 roll) {
    if (has_rotations(s)) rotation_of(s, slot)->roll = roll;
}

static void slow_spin(const step *s, uint32_t slot, double spinning, double from, double to) {
    const double spin = has_rotations(s) ? rotation_of(s, slot)->spin : 0.0;
    if (spin == 0.0 || spinning == 0.0) return;
    const double loss = lesser(fabs(spin), spinning * (to - from));
    add_spin(s, slot, -copysign(loss, spin), from + 0.5 * loss / spinning);
}

static carom_vec2 within_limits(const step *s, uint32_t slot, carom_vec2 velocity) {
    return limit_length(vec_into_range(velocity), properties_of(s, slot)->max_speed);
}

/// Gives a ball a path, and the true velocity `end` all along it.
static void set_path(step *s, uint32_t slot, carom_vec2 path, carom_vec2 end) {
    path = within_limits(s, slot, path);
    const carom_vec2 late = carom_sub(within_limits(s, slot, end), path);
    set_velocity(s, slot, path);
    s->discs.items[slot].flags &= ~DISC_DELTA;
    if (vec_is_zero(late)) return;
    s->discs.items[slot].flags |= DISC_DELTA;
    s->deltas.items[slot] = (delta){late, late};
}

static ground ground_under(step *s, uint32_t slot) {
    const carom_world *world = s->world;
    if (world->zones.count == 0) return (ground){world->surface};
    if (s->now == 0.0) return world->grounds.items[s->discs.items[slot].body];
    return carom_ground_at(world, origin_of(s, slot), layers_of(s, slot).group, &s->work);
}

// ---- One leg ------------------------------------------------------------------------------------

static carom_vec2 chord_of(const leg *l) {
    return add_scaled(l->start.velocity, l->phase.rate.velocity, 0.5 * l->phase.duration);
}

// A ball goes along the chord at one speed, so part of the way it is ahead of the true curve or
// behind it. It is given the velocity that the curve has at that place, rather than at that time.
// That makes a straight run exact, wherever it is cut.
static double time_on_curve(const leg *l, double elapsed) {
    const carom_vec2 chord = chord_of(l);
    const double speed = carom_dot(l->start.velocity, chord);
    const double rate = carom_dot(l->phase.rate.velocity, chord);
    const double way = length_squared(chord) * elapsed;
    const double divisor = speed + sqrt(greater(square(speed) + 2.0 * rate * way, 0.0));
    return speed >= 0.0 && divisor > 0.0 ? lesser(2.0 * way / divisor, l->phase.duration) : elapsed;
}

/// How long a chord may be: not past the point where the ball turns back, nor far from its curve.
static double longest_chord(const step *s, uint32_t slot, const leg *l) {
    const carom_vec2 velocity = l->start.velocity, rate = l->phase.rate.velocity;
    const double dt = s->world->dt;
    double time = l->phase.duration;
    if (!l->phase.ends_still && carom_dot(velocity, add_scaled(velocity, rate, time)) < 0.0) {
        const double turn = -carom_dot(velocity, rate) / length_squared(rate);
        if (turn > STALL_SHARE * dt) time = lesser(time, turn);
    }
    // A chord of duration t strays by a t^2 / 8, where a is the acceleration across it.
    const double across = square(carom_cross(velocity, rate));
    const double allowed =
        square(8.0 * SAG_DEPTH * s->paths.radius[slot]) * length_squared(velocity);
    if (across * square(square(time)) <= allowed) return time;
    return lesser(time, greater(sqrt(sqrt(allowed / across)), dt / SWERVE_LEGS));
}

// Where two slopes meet, a ball would swing from one to the other ever faster and without end. It
// feels a blend of the two there, and stays if its surface can hold it against the weakest blend.
static bool is_in_valley(step *s, uint32_t slot, const leg *l, const traction *t,
                         carom_vec2 force) {
    const carom_vec2 rate = l->phase.rate.velocity;
    if (vec_is_zero(rate) || !vec_is_zero(l->start.velocity) || !vec_is_zero(l->start.roll))
        return false;
    const carom_vec2 ahead = add_scaled(origin_of(s, slot), direction_of(rate, carom_length(rate)),
                                        VALLEY_DEPTH * s->paths.radius[slot]);
    const ground there = carom_ground_at(s->world, ahead, layers_of(s, slot).group, &s->work);
    const carom_vec2 change = carom_sub(carom_add(l->force, there.gravity), force);
    const double along = -carom_dot(force, change), squared = length_squared(change);
    if (along <= 0.0 || along >= squared) return false;
    const carom_vec2 blend = carom_scale(turn_left(change), carom_cross(force, change) / squared);
    return vec_is_zero(phase_of(t, l->start, blend, s->world->dt).rate.velocity);
}

static void run(step *s, uint32_t slot, leg *l, carom_vec2 velocity, ground under) {
    const traction t = traction_of(properties_of(s, slot), under.surface);
    const carom_vec2 force = carom_add(l->force, under.gravity);
    const double dt = s->world->dt, left = dt - s->now;
    l->start = (gait){velocity, roll_of(s, slot)};
    for (int i = 1;; i++) {
        l->phase = phase_of(&t, l->start, force, left);
        if (l->phase.duration >= lesser(INSTANT_SHARE * dt, left) || i == PHASES_MAX) break;
        l->start = gait_after(l->start, &l->phase);
    }
    const double longest = longest_chord(s, slot, l);
    if (longest < l->phase.duration) l->phase = phase_of(&t, l->start, force, longest);
    if (s->world->zones.count > 0 && is_in_valley(s, slot, l, &t, force))
        l->phase = (phase){.duration = left};
    l->end = l->phase.duration < left ? s->now + l->phase.duration : dt;
    l->spinning = under.surface.spinning;
    l->state = LEG_RUNNING;
    set_path(s, slot, chord_of(l), gait_after(l->start, &l->phase).velocity);
}

void carom_leg_stop(step *s, uint32_t slot, carom_vec2 position) {
    if (s->world->zones.count > 0 && !disc_is(s, slot, DISC_BAT))
        carom_visits_trace(s, slot, position, s->now);
    leg *l = &s->legs.items[slot];
    if (l->state != LEG_RUNNING) return;
    const double since = s->paths.since[slot];
    const gait now = s->now >= l->end
                         ? gait_after(l->start, &l->phase)
                         : gait_within(l->start, &l->phase, time_on_curve(l, s->now - since));
    set_path(s, slot, now.velocity, now.velocity);
    set_roll(s, slot, now.roll);
    slow_spin(s, slot, l->spinning, since, s->now);
    l->state = LEG_BETWEEN;
}

// ---- The rest of a step at once -----------------------------------------------------------------

/// Takes a ball that is between legs through every phase to the end of the step. Returns its mean
/// velocity, and leaves the last in `velocity`.
static carom_vec2 run_out(step *s, uint32_t slot, carom_surface surface, carom_vec2 force,
                          carom_vec2 *velocity) {
    const traction t = traction_of(properties_of(s, slot), surface);
    const double time = s->world->dt - s->now;
    gait now = {*velocity, roll_of(s, slot)};
    carom_vec2 mean = time > 0.0 ? carom_vec(0.0, 0.0) : *velocity;
    double left = time;
    for (int i = 0; i < PHASES_MAX && left > 0.0; i++) {
        const leg part = {.start = now, .phase = phase_of(&t, now, force, left)};
        mean = add_scaled(mean, chord_of(&part), part.phase.duration / time);
        now = gait_after(now, &part.phase);
        left -= part.phase.duration;
    }
    *velocity = now.velocity;
    set_roll(s, slot, now.roll);
    slow_spin(s, slot, surface.spinning, s->now, s->world->dt);
    s->legs.items[slot].state = LEG_SETTLED;
    return mean;
}

void carom_leg_settle(step *s, uint32_t slot) {
    if (!is_on_leg(s, slot)) return;
    const leg *l = &s->legs.items[slot];
    const ground under = ground_under(s, slot);
    carom_vec2 end = l->start.velocity;
    set_roll(s, slot, l->start.roll);
    const carom_vec2 path =
        run_out(s, slot, under.surface, carom_add(l->force, under.gravity), &end);
    set_path(s, slot, path, end);
}

// A ball that has run out of legs is rattling between walls, or between two slopes. A force that
// took no account of where it went would feed it energy, so it gets none.
static void coast(step *s, uint32_t slot) {
    carom_vec2 end = true_velocity_at(s, slot, s->now);
    const carom_vec2 mean =
        run_out(s, slot, ground_under(s, slot).surface, carom_vec(0.0, 0.0), &end);
    // A path that has been steered clear of something must stay as it is.
    set_path(s, slot, disc_is(s, slot, DISC_DELTA) ? velocity_of(s, slot) : mean, end);
}

void carom_surface_rub(step *s, uint32_t slot, carom_vec2 *velocity, double time) {
    const traction t = traction_of(properties_of(s, slot), first_surface(s, slot));
    const gait rubbed = gait_rubbed(&t, (gait){*velocity, roll_of(s, slot)}, time);
    *velocity = rubbed.velocity;
    set_roll(s, slot, rubbed.roll);
}

// ---- From leg to leg ----------------------------------------------------------------------------

void carom_leg_start(step *s, uint32_t slot) {
    leg *l = &s->legs.items[slot];
    if (l->state != LEG_BETWEEN) return;
    const uint32_t impacts = s->discs.items[slot].impacts;
    if (disc_is(s, slot, DISC_FROZEN)) {
        l->state = LEG_SETTLED;
    } else if (disc_is(s, slot, DISC_DELTA) || impacts >= LEGS_MAX ||
               impacts >= s->impacts_max / 2 || s->work > work_budget(s) / 4) {
        coast(s, slot);
    } else {
        run(s, slot, l, velocity_of(s, slot), ground_under(s, slot));
    }
}

static void queue_end(step *s, uint32_t slot) {
    const carom_world *world = s->world;
    const leg *l = &s->legs.items[slot];
    double end = l->state == LEG_RUNNING ? l->end : world->dt;
    if (world->zones.count > 0 && is_moving(s, slot) && s->work < work_budget(s)) {
        const double share = carom_ground_ends(world, origin_of(s, slot), position_at(s, slot, end),
                                               layers_of(s, slot).group, &s->work);
        const double beyond =
            EDGE_DEPTH * s->paths.radius[slot] / carom_length(velocity_of(s, slot));
        if (share < 1.0) end = lesser(s->now + share * (end - s->now) + beyond, end);
    }
    if (end >= world->dt) return;
    const impact next = {end, slot, END_OF_LEG, s->discs.items[slot].impacts, .with_wall = true};
    if (!queue_push(&s->queue, next)) s->out_of_memory = true;
}

static bool has_landed(const step *s, uint32_t slot) {
    const delta *k = &s->deltas.items[slot];
    return disc_is(s, slot, DISC_DELTA) && vec_equal(k->early, k->late);
}

void carom_leg_follow(step *s, uint32_t slot) {
    leg *l = &s->legs.items[slot];
    carom_leg_start(s, slot);
    if (l->state == LEG_SMOOTH && has_landed(s, slot)) l->state = LEG_SETTLED;
    if (l->state != LEG_SETTLED) queue_end(s, slot);
}

void carom_leg_end(step *s, uint32_t slot) {
    leg *l = &s->legs.items[slot];
    if (l->state != LEG_SMOOTH) return;
    const carom_vec2 velocity = true_velocity_at(s, slot, s->now);
    set_path(s, slot, velocity, velocity);
    l->state = LEG_BETWEEN;
}

// ---- The phases of the step ---------------------------------------------------------------------

static bool is_idle(const step *s, uint32_t slot) {
    return !disc_is(s, slot, DISC_DELTA) && !is_moving(s, slot) && vec_is_zero(roll_of(s, slot)) &&
           (!has_rotations(s) || rotation_of(s, slot)->spin == 0.0);
}

static void start_first_leg(step *s, uint32_t slot, leg *l) {
    const ground under = ground_under(s, slot);
    if (disc_is(s, slot, DISC_DELTA)) {
        const delta *k = &s->deltas.items[slot];
        l->force = carom_scale(carom_sub(k->late, k->early), s->world->def.tick_rate);
    }
    l->force = carom_sub(l->force, under.gravity);
    if (disc_is(s, slot, DISC_RESTING)) {
        // The constraints have seen to its velocity and its roll.
        slow_spin(s, slot, under.surface.spinning, 0.0, s->world->dt);
        l->state = LEG_SETTLED;
        return;
    }
    if (surface_is_smooth(under.surface)) {
        l->state = LEG_SMOOTH;
    } else {
        run(s, slot, l, true_velocity_at(s, slot, 0.0), under);
        carom_grid_follow(s, slot);
    }
    queue_end(s, slot);
}

bool carom_legs_start(step *s) {
    if (!ARRAY_RESERVE(s->legs, s->discs.count)) return false;
    s->work = 0;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        leg *l = &s->legs.items[slot];
        l->force = carom_vec(0.0, 0.0);
        l->state = is_movable(s, slot) ? LEG_BETWEEN : LEG_SETTLED;
        if (l->state == LEG_BETWEEN && (disc_is(s, slot, DISC_RESTING) || !is_idle(s, slot)))
            start_first_leg(s, slot, l);
    }
    return true;
}

void carom_legs_finish(step *s) {
    if (!has_rotations(s)) return;
    const double dt = s->world->dt;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        const leg *l = &s->legs.items[slot];
        if (l->state != LEG_RUNNING) continue;
        // The velocity is summed as carom_paths_finish does it, so that roll equals it to the bit.
        carom_vec2 velocity = velocity_of(s, slot);
        if (disc_is(s, slot, DISC_DELTA))
            velocity = carom_add(velocity, s->deltas.items[slot].late);
        set_roll(s, slot, l->phase.ends_rolling ? velocity : gait_after(l->start, &l->phase).roll);
        slow_spin(s, slot, l->spinning, s->paths.since[slot], dt);
    }
}
