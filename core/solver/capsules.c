#include "core/solver/capsules.h"

#include "core/solver/impact.h"

/// The search for a touch on a turning flipper may end this deep, or this far off.
static const double SWING_DEPTH = 1e-4;

/// A flipper carries a ball that it gains on by less than this share of its speed.
static const double CARRYING_SHARE = 0.25;

/// A carried ball hops, and lands again when the flipper has turned by an angle (in radians)
/// that is chosen to spend a fraction of the ball's impacts.
static const double HOP_ANGLE_MIN = 0.02, HOP_ANGLE_MAX = 0.2;

/// A flipper does not press on into a ball that is this deep in it, well short of PASS_DEPTH.
static const double YIELD_DEPTH = 0.12;

// ---- A flipper's motion -------------------------------------------------------------------------

/// How far it has to turn, from where it began the step.
static double way_of(const step *s, const flipper *f) {
    return flipper_goal(s->world, f) - f->angle;
}

/// The time at which it gets there, or at which it was stopped.
static double stop_of(const step *s, uint32_t slot) {
    const flipper *f = bat_of(s, slot)->flipper;
    const double arrival = fabs(way_of(s, f)) / f->def.speed;
    return disc_is(s, slot, DISC_FROZEN) ? lesser(arrival, s->paths.since[slot]) : arrival;
}

static double rate_of(const step *s, const flipper *f) {
    return copysign(f->def.speed, way_of(s, f));
}

static double angle_at(const step *s, uint32_t slot, double time) {
    const flipper *f = bat_of(s, slot)->flipper;
    const double turning = lesser(time, stop_of(s, slot)), way = way_of(s, f);
    if (turning >= fabs(way) / f->def.speed) return flipper_goal(s->world, f);
    return f->angle + rate_of(s, f) * turning;
}

bool carom_flipper_is_turning(const step *s, uint32_t slot) {
    return is_flipper(s, slot) && s->now < stop_of(s, slot);
}

double carom_flipper_angle_now(const step *s, uint32_t slot) {
    return angle_at(s, slot, s->now);
}

// ---- Distances and times ------------------------------------------------------------------------

static wall spine_at(const step *s, uint32_t slot, double time) {
    const carom_vec2 position = position_at(s, slot, time), half = half_span_of(s, slot);
    if (!is_flipper(s, slot))
        return carom_spine_make(carom_sub(position, half), carom_add(position, half));
    const carom_flipper_def *def = &bat_of(s, slot)->flipper->def;
    return carom_spine_make(def->pivot, flipper_tip(def, angle_at(s, slot, time)));
}

/// Whether `a` should be the one that stands for a wall.
static bool is_swapped(const step *s, uint32_t a, uint32_t b) {
    return is_flipper(s, a) || !is_capsule(s, b);
}

static wall_point nearest_on(const step *s, const wall *spine, uint32_t slot) {
    return carom_spine_nearest(spine, position_at(s, slot, s->now), half_span_of(s, slot)).nearest;
}

wall_point carom_capsules_nearest(const step *s, uint32_t a, uint32_t b) {
    const bool swapped = is_swapped(s, a, b);
    const wall spine = spine_at(s, swapped ? a : b, s->now);
    const wall_point found = nearest_on(s, &spine, swapped ? b : a);
    if (!swapped) return found;
    return (wall_point){add_scaled(found.point, found.normal, found.distance),
                        carom_scale(found.normal, -1.0), found.distance, found.part, true};
}

/// A flipper turns until it stops, and is a wall from then on.
static double time_to_turning(step *s, uint32_t slot, probe p, double slop, double horizon) {
    const flipper *f = bat_of(s, slot)->flipper;
    const double stop = stop_of(s, slot), duration = lesser(stop - s->now, horizon);
    const swing turn = {f->def.length, angle_at(s, slot, s->now), rate_of(s, f), duration, slop};
    probe from_pivot = p;
    from_pivot.position = carom_sub(p.position, f->def.pivot);
    unsigned rounds = 0;
    const double time = carom_swing_time(&turn, &from_pivot, &rounds);
    s->work += (uint64_t)WORK_PER_TEST * rounds;
    if (time < INFINITY || duration == horizon) return time;
    const wall stopped = spine_at(s, slot, stop);
    p.position = add_scaled(p.position, p.velocity, duration);
    return duration + carom_wall_time(&stopped, &p);
}

double carom_capsules_time(step *s, uint32_t a, uint32_t b, double core, double horizon) {
    const uint32_t own = is_swapped(s, a, b) ? b : a, other = own == a ? b : a;
    const double small = lesser(s->paths.radius[a], s->paths.radius[b]);
    const double reach = s->paths.radius[a] + s->paths.radius[b];
    const probe p = {
        .position = position_at(s, own, s->now),
        .velocity = carom_sub(velocity_of(s, own), velocity_of(s, other)),
        .radius = reach - core * small,
        .graze = GRAZE_DEPTH * small,
        .creep = CREEP_DEPTH * small * s->world->def.tick_rate,
    };
    const wall spine = spine_at(s, other, s->now);
    s->work += 4 * (uint64_t)WORK_PER_TEST;
    if (nearest_on(s, &spine, own).distance < reach - PASS_DEPTH * small) return INFINITY;
    return carom_flipper_is_turning(s, other)
               ? time_to_turning(s, other, p, SWING_DEPTH * small, horizon)
               : carom_capsule_time(&spine, &p, half_span_of(s, own));
}

// ---- Impacts on a flipper -----------------------------------------------------------------------

// A ball that stays against a turning flipper would be met again at once, and without end. The gap
// closes at 2 w u for a ball that slides at u, and at w^3 x t for one that starts at x from the
// pivot. Its path gets the parting speed that outlasts both while the flipper turns by `angle`.
static void hop(step *s, uint32_t slot, uint32_t flipper_slot, carom_vec2 normal,
                carom_vec2 surface) {
    const double left = lesser(stop_of(s, flipper_slot), s->world->dt) - s->now;
    const double swept = bat_of(s, flipper_slot)->flipper->def.speed * left;
    const double angle =
        lesser(swept, clamp(4.0 * swept / s->impacts_max, HOP_ANGLE_MIN, HOP_ANGLE_MAX));
    const carom_vec2 relative = carom_sub(velocity_of(s, slot), surface);
    const double wanted =
        angle * (fabs(carom_cross(relative, normal)) + angle * carom_length(surface));
    const double parting = carom_dot(relative, normal);
    if (parting < wanted) add_drift(s, slot, carom_scale(normal, wanted - parting));
}

// For the length of the impact the flipper is a bat that moves as the point of contact does.
// The hops of a carried ball are not strikes, and only the first in a step is a hit.
static void meet_turning(step *s, uint32_t slot, uint32_t flipper_slot, carom_vec2 normal,
                         carom_vec2 surface) {
    disc *d = &s->discs.items[slot];
    const double speed = carom_dot(surface, normal);
    const bool carried =
        speed > 0.0 && carom_dot(velocity_of(s, slot), normal) > (1.0 - CARRYING_SHARE) * speed;
    const uint8_t strikes = d->strikes;
    s->paths.since[flipper_slot] = s->now;
    set_velocity(s, flipper_slot, surface);
    const bool report_hits = s->report_hits;
    s->report_hits &= !(carried && d->touched_by >> bat_id_of(s, flipper_slot) % 32 & 1);
    carom_impact_discs(s, slot, flipper_slot);
    s->report_hits = report_hits;
    set_velocity(s, flipper_slot, carom_vec(0.0, 0.0));
    if (disc_is(s, flipper_slot, DISC_FROZEN)) return;
    if (carried) d->strikes = strikes;
    hop(s, slot, flipper_slot, normal, surface);
}

void carom_impact_flipper(step *s, uint32_t slot, uint32_t flipper_slot) {
    const flipper *f = bat_of(s, flipper_slot)->flipper;
    const wall_point nearest = carom_capsules_nearest(s, slot, flipper_slot);
    const double radius = f->def.radius, small = lesser(s->paths.radius[slot], radius);
    const double gap = nearest.distance - s->paths.radius[slot] - radius;
    const carom_vec2 arm =
        carom_sub(add_scaled(nearest.point, nearest.normal, radius), f->def.pivot);
    const carom_vec2 surface = vec_into_range(turning_velocity(arm, rate_of(s, f)));
    if (gap < -YIELD_DEPTH * small && carom_dot(surface, nearest.normal) > 0.0)
        carom_freeze(s, flipper_slot);
    if (!carom_flipper_is_turning(s, flipper_slot)) {
        carom_impact_discs(s, slot, flipper_slot);
    } else if (gap > SWING_DEPTH * small && !is_spent(s, slot)) {
        restart_path(s, slot); // The search ran out of rounds, and goes on from here.
    } else {
        meet_turning(s, slot, flipper_slot, nearest.normal, surface);
    }
}
