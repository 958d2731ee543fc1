// What happens when a ball meets something. sliding.c does the same for bats.
#include "core/solver/impact.h"

/// A bat that has struck one ball this often in a step is crushing it, and stops.
enum { STRIKES_MAX = 8 };

/// A moving ball of infinite mass cannot stop, so it passes through a ball that it is crushing:
/// one that has had this many impacts in the step.
enum { CRUSHED_IMPACTS = 24 };

/// A ball rattles if, after this many impacts on walls, it gets less than this share of its radius
/// between two.
enum { RATTLING_IMPACTS = 24 };
static const double RATTLING_DEPTH = 1e-6;

/// A ball glides around the inside of an arc on chords, which meet it at an angle (in radians)
/// chosen to spend a fraction of the ball's impacts, and of no more than GLIDE_IMPACTS.
enum { GLIDE_IMPACTS = 128 };
static const double GLIDE_ANGLE_MIN = 1e-5, GLIDE_ANGLE_MAX = 0.1;

/// A paddle aims at most this far off its face, in radians. Its tips, beyond this cosine of the
/// angle to the face, bounce a ball as any round thing does.
static const double AIM_MAX = 1.5, AIMED_FACING_MIN = 0.5;

/// A ball's mobility is the share of a blow that its rods leave. Below the first of these it gets
/// none, and only lands. A bat stops at a ball below the second, which it would shoot sideways.
static const double MOBILITY_MIN = 1e-3, DRIVEN_MOBILITY_MIN = 0.05;

/// A blow through rods may gain this share of its impulse times the closing speed, by rounding.
static const double GAIN_SHARE = 1e-3;

// A ball that rests or has landed has had its forces for the whole step. If it keeps that speed
// without falling, it gains energy.
static carom_vec2 velocity_to_keep(const step *s, uint32_t slot) {
    const carom_vec2 velocity = true_velocity_at(s, slot, s->now);
    const delta *k = &s->deltas.items[slot];
    if (!disc_is(s, slot, DISC_DELTA) || !vec_equal(k->early, k->late)) return velocity;
    const carom_vec2 acceleration = ball_acceleration(s->world, s->discs.items[slot].body);
    const double size = carom_length(acceleration);
    const carom_vec2 down = direction_of(acceleration, size);
    return add_scaled(velocity, down,
                      -clamp(carom_dot(velocity, down), 0.0, size * (s->world->dt - s->now)));
}

void carom_freeze(step *s, uint32_t slot) {
    if (disc_is(s, slot, DISC_FROZEN)) return;
    restart_path(s, slot);
    const carom_vec2 velocity = velocity_to_keep(s, slot);
    const carom_vec2 missed = carom_sub(true_velocity_at(s, slot, s->world->dt), velocity);
    set_velocity(s, slot, carom_vec(0.0, 0.0));
    s->discs.items[slot].flags |= DISC_FROZEN;
    if (disc_is(s, slot, DISC_BAT)) return;
    *delta_of(s, slot) = (delta){velocity, velocity};
    s->lost_momentum = add_scaled(s->lost_momentum, missed, properties_of(s, slot)->mass);
    s->unsettled = true;
    s->spent[CAROM_BUDGET_IMPACTS] += s->work < work_budget(s);
}

// ---- Balls --------------------------------------------------------------------------------------

static ALWAYS_INLINE carom_vec2 relative_velocity(const step *s, const bounce *hit, double time) {
    return carom_sub(true_velocity_at(s, hit->a, time),
                     hit->b == NO_SLOT ? hit->surface_velocity : true_velocity_at(s, hit->b, time));
}

static inline double parting_speed(const step *s, const bounce *hit, double time) {
    return carom_dot(relative_velocity(s, hit, time), hit->normal);
}

static double path_parting_speed(const step *s, const bounce *hit) {
    const carom_vec2 other = hit->b == NO_SLOT ? hit->surface_velocity : velocity_of(s, hit->b);
    return carom_dot(carom_sub(velocity_of(s, hit->a), other), hit->normal);
}

static void land_one(step *s, uint32_t slot, carom_vec2 normal, double path, double end) {
    add_drift(s, slot, carom_scale(normal, path));
    delta *k = delta_of(s, slot);
    // Later impacts must see the velocity that it will end with, or they could feed on the
    // difference.
    k->early = k->late = add_scaled(k->late, normal, end);
}

// A bounce too weak to last the step against a force leaves the paths still closing. The bodies
// then stay in touch, and end the step at rest against each other.
static void land(step *s, const bounce *hit) {
    const double path = -path_parting_speed(s, hit);
    if (path <= 0.0) return;
    if (s->has_joints) carom_joints_note_landing(s, hit);
    const double end = greater(-parting_speed(s, hit, s->world->dt), 0.0);
    land_one(s, hit->a, hit->normal, path * hit->share_a, end * hit->share_a);
    if (hit->share_b > 0.0)
        land_one(s, hit->b, hit->normal, -path * hit->share_b, -end * hit->share_b);
    s->unsettled = true;
}

// Legs that would close again at once cannot stay in touch, since each ends at a time of its own.
static void start_legs(step *s, const bounce *hit) {
    carom_leg_start(s, hit->a);
    if (hit->share_b > 0.0) carom_leg_start(s, hit->b);
    if (path_parting_speed(s, hit) >= 0.0) return;
    carom_leg_settle(s, hit->a);
    if (hit->share_b > 0.0) carom_leg_settle(s, hit->b);
}

static inline void set_limited_velocity(step *s, uint32_t slot, carom_vec2 velocity) {
    if (disc_is(s, slot, DISC_SPECIAL))
        velocity = limit_length(velocity, properties_of(s, slot)->max_speed);
    set_velocity(s, slot, velocity);
}

static void turn(step *s, uint32_t slot, rim own, carom_vec2 normal, carom_vec2 impulse) {
    if (own.inverse_mass == 0.0) return;
    add_spin(s, slot, impulse.x * own.inverse_mass / s->paths.radius[slot], s->now);
    carom_vec2 *roll = &rotation_of(s, slot)->roll;
    if (own.rolls) *roll = add_scaled(*roll, normal, impulse.y * own.inverse_mass);
}

/// Applies the friction that goes with a change of `change` in the speed at which they part.
static void rub(step *s, const bounce *hit, double change) {
    const rim a = rim_of(s, hit->a), b = rim_of(s, hit->b);
    const carom_vec2 tangent = turn_left(hit->normal);
    carom_vec2 slip = {carom_dot(relative_velocity(s, hit, s->now), tangent) + a.speed + b.speed};
    if (a.rolls) slip.y += carom_dot(rotation_of(s, hit->a)->roll, hit->normal);
    if (b.rolls) slip.y += carom_dot(rotation_of(s, hit->b)->roll, hit->normal);
    const double inverse_a = inverse_mass_of(s, hit->a);
    const double inverse_b = hit->share_b > 0.0 ? inverse_mass_of(s, hit->b) : 0.0;
    const double mass = 1.0 / (inverse_a + inverse_b + a.inverse_mass + b.inverse_mass);
    const double limit = hit->friction * change / (inverse_a + inverse_b);
    const carom_vec2 impulse = friction_impulse(carom_vec(0.0, 0.0), slip, mass, limit);
    set_velocity(s, hit->a, add_scaled(velocity_of(s, hit->a), tangent, impulse.x * inverse_a));
    turn(s, hit->a, a, hit->normal, impulse);
    if (inverse_b == 0.0) return;
    set_velocity(s, hit->b, add_scaled(velocity_of(s, hit->b), tangent, -impulse.x * inverse_b));
    turn(s, hit->b, b, hit->normal, impulse);
}

// With u the speed at which they part, asking for u' = -e u takes a change of -(1 + e) u, shared by
// inverse mass. Using the true velocities at this moment, not those of the paths, keeps the energy
// under a constant force exactly.
static inline double change_wanted(const step *s, const bounce *hit) {
    return (1.0 + hit->restitution) * greater(-parting_speed(s, hit, s->now), 0.0);
}

/// Returns the speed that `a` gained along the normal.
static ALWAYS_INLINE double strike(step *s, const bounce *hit, double change) {
    const carom_vec2 before = velocity_of(s, hit->a);
    carom_vec2 a = before, b = hit->share_b > 0.0 ? velocity_of(s, hit->b) : before;
    apply_impulse(&a, hit->share_a, &b, hit->share_b, hit->normal, change);
    set_limited_velocity(s, hit->a, a);
    if (hit->share_b > 0.0) set_limited_velocity(s, hit->b, b);
    if (!has_speed_limit(s, hit->a)) return change * hit->share_a;
    return carom_dot(carom_sub(velocity_of(s, hit->a), before), hit->normal);
}

/// Whether the other side moves, and nothing can slow it.
static bool is_driven(const step *s, const bounce *hit) {
    if (hit->b == NO_SLOT) return !vec_is_zero(hit->surface_velocity);
    return hit->share_b == 0.0 && is_moving(s, hit->b);
}

// Ropes that go taut or slack answer a blow out of proportion, so it may have been made too hard.
// It is halved until it adds no more energy than its restitution, or a body that drives it, would.
static double affordable_change(step *s, const bounce *hit, double change) {
    const double loose = change_wanted(s, hit), closing = -parting_speed(s, hit, s->now);
    const double own = carom_dot(true_velocity_at(s, hit->a, s->now), hit->normal);
    const double driving = hit->share_b == 0.0 ? greater(own + closing, 0.0) : 0.0;
    const double speed = driving + closing * greater(0.5 * (hit->restitution - 1.0), GAIN_SHARE);
    const double mass = hit->share_a / inverse_mass_of(s, hit->a);
    while (change > loose && carom_joints_gain(s, hit, change) > mass * change * speed)
        change = greater(0.5 * change, loose);
    return change;
}

// Restitution above 1 is bounded by a ball's speed limit, which its linkage may not share.
static double limited_restitution(const step *s, const bounce *hit) {
    const double other = hit->share_b > 0.0 ? properties_of(s, hit->b)->max_speed : INFINITY;
    const double limit = lesser(properties_of(s, hit->a)->max_speed, other);
    const double closing = -parting_speed(s, hit, s->now);
    return hit->restitution * closing > limit ? lesser(hit->restitution, 1.0) : hit->restitution;
}

static void push_apart(step *s, const bounce *hit, double change) {
    set_velocity(s, hit->a, add_scaled(velocity_of(s, hit->a), hit->normal, change * hit->share_a));
    if (hit->share_b == 0.0) return;
    set_velocity(s, hit->b,
                 add_scaled(velocity_of(s, hit->b), hit->normal, -change * hit->share_b));
}

// Rods take back part of a blow, so it must be that much harder. Friction and speed limits come
// after the rods have had their share: taken together with the blow, either could add energy.
static double strike_jointed(step *s, bounce blow) {
    const bounce *hit = &blow;
    carom_joints_account(s, hit, -1.0);
    const double mobility = carom_joints_brace(s, hit, change_wanted(s, hit));
    blow.restitution = limited_restitution(s, hit);
    if (mobility < DRIVEN_MOBILITY_MIN && is_driven(s, hit) && hit->b != NO_SLOT &&
        disc_is(s, hit->b, DISC_BAT) && !is_flipper(s, hit->b)) {
        carom_freeze(s, hit->b);
    }
    const double least = is_driven(s, hit) ? DRIVEN_MOBILITY_MIN : MOBILITY_MIN;
    const double wanted = change_wanted(s, hit) / greater(mobility, least);
    const double change = mobility < MOBILITY_MIN ? 0.0 : affordable_change(s, hit, wanted);
    push_apart(s, hit, change);
    carom_joints_transmit(s, hit);
    if (hit->friction > 0.0) {
        rub(s, hit, change);
        carom_joints_transmit(s, hit);
    }
    strike(s, hit, 0.0);
    carom_joints_account(s, hit, 1.0);
    if (change > 0.0) carom_joints_swing_again(s, hit);
    return change * hit->share_a;
}

/// Returns the speed that `a` gained along the normal.
static ALWAYS_INLINE double rebound(step *s, const bounce *hit) {
    const bool jointed = s->has_joints && (is_jointed(s, hit->a) || is_jointed(s, hit->b));
    double gain = 0.0;
    if (jointed) {
        gain = strike_jointed(s, *hit);
    } else {
        const double change = change_wanted(s, hit);
        if (hit->friction > 0.0) rub(s, hit, change);
        gain = strike(s, hit, change);
    }
    if (s->has_legs) start_legs(s, hit);
    const bool has_delta =
        disc_is(s, hit->a, DISC_DELTA) || (hit->b != NO_SLOT && disc_is(s, hit->b, DISC_DELTA));
    if (has_delta || jointed) land(s, hit);
    return gain;
}

static void note_motions(const step *s, const bounce *hit, body_motion motions[2]) {
    const uint32_t slots[] = {hit->a, hit->b};
    for (size_t side = 0; side < 2; side++) {
        const uint32_t slot = slots[side];
        if (slot == NO_SLOT || disc_is(s, slot, DISC_BAT)) continue;
        motions[side] = (body_motion){true_velocity_at(s, slot, s->now),
                                      has_rotations(s) ? rotation_of(s, slot)->spin : 0.0};
    }
}

static double rebound_and_report(step *s, const bounce *hit, carom_kind with, carom_id other) {
    impact_record record = {.time = 0.0};
    note_motions(s, hit, record.before);
    const double gain = rebound(s, hit);
    if (gain <= 0.0) return gain;
    const carom_event event = {
        .type = CAROM_EVENT_HIT,
        .with = with,
        .ball = ball_of(s, hit->a)->id,
        .other = other,
        .time = lesser(s->now / s->world->dt, 1.0),
        .point = add_scaled(origin_of(s, hit->a), hit->normal, -s->paths.radius[hit->a]),
        .normal = hit->normal,
        .impulse = gain * properties_of(s, hit->a)->mass,
    };
    carom_events_add(s, &event);
    note_motions(s, hit, record.after);
    record.time = event.time, record.impulse = event.impulse;
    if (!ARRAY_PUSH(s->impact_records, record)) s->out_of_memory = true;
    return gain;
}

double carom_bounce(step *s, const bounce *hit, carom_kind with, carom_id other) {
    return s->report_hits ? rebound_and_report(s, hit, with, other) : rebound(s, hit);
}

static void ball_meets_ball(step *s, uint32_t a, uint32_t b) {
    const bool b_moves = is_movable(s, b);
    if (!b_moves && !vec_is_zero(velocity_of(s, b))) {
        s->unsettled = true;
        if (s->discs.items[a].impacts >= CRUSHED_IMPACTS || disc_is(s, a, DISC_FROZEN)) return;
    }
    if (is_spent(s, a) || (b_moves && is_spent(s, b))) {
        carom_freeze(s, a);
        if (b_moves) carom_freeze(s, b);
        return;
    }
    const double inverse_a = ball_of(s, a)->inverse_mass, inverse_b = ball_of(s, b)->inverse_mass;
    const bounce hit = {a,
                        b,
                        normal_between(s, a, b),
                        pair_restitution(s, a, b),
                        inverse_a / (inverse_a + inverse_b),
                        inverse_b / (inverse_a + inverse_b),
                        pair_friction(s, a, b)};
    restart_path(s, a);
    if (b_moves) restart_path(s, b);
    carom_bounce(s, &hit, CAROM_BALL, ball_of(s, b)->id);
}

/// Turns a ball's path, and keeps its true speed as it was.
static void redirect(step *s, uint32_t slot, carom_vec2 velocity) {
    const double speed = carom_length(true_velocity_at(s, slot, s->now));
    set_velocity(s, slot, velocity);
    if (!disc_is(s, slot, DISC_DELTA)) return;
    const carom_vec2 turned = true_velocity_at(s, slot, s->now);
    const double length = carom_length(turned);
    const carom_vec2 correction = carom_scale(direction_of(turned, length), speed - length);
    delta *k = delta_of(s, slot);
    *k = (delta){carom_add(k->early, correction), carom_add(k->late, correction)};
}

// Inside an arc, bounces at ever finer angles would never end. A ball that comes in nearly along
// the arc is turned instead, and keeps its speed. Returns false if it comes in too steeply for
// that.
static bool glide(step *s, const bounce *hit, const wall *w) {
    const carom_vec2 velocity = velocity_of(s, hit->a);
    const double speed = carom_length(velocity), closing = -carom_dot(velocity, hit->normal);
    const double swept = speed * s->world->dt / (w->radius - s->paths.radius[hit->a]);
    const double chords = lesser(s->impacts_max, GLIDE_IMPACTS);
    const double angle = clamp(3.0 * swept / chords, GLIDE_ANGLE_MIN, GLIDE_ANGLE_MAX);
    if (closing >= 1.5 * angle * speed) return false;
    const double parting = greater(angle * speed, lesser(hit->restitution, 1.0) * closing);
    const carom_vec2 tangent = turn_left(hit->normal);
    const double along =
        copysign(sqrt(speed * speed - parting * parting), carom_dot(velocity, tangent));
    redirect(s, hit->a, add_scaled(carom_scale(tangent, along), hit->normal, parting));
    if (hit->friction == 0.0) return true;
    rub(s, hit, greater(closing + parting, 0.0));
    set_limited_velocity(s, hit->a, velocity_of(s, hit->a));
    return true;
}

/// Whether a ball is bouncing from wall to wall with no room between, as in a channel that it just
/// fits.
static bool is_rattling(const step *s, uint32_t slot) {
    if (s->discs.items[slot].impacts < RATTLING_IMPACTS || disc_is(s, slot, DISC_MET)) return false;
    const carom_vec2 travel = carom_sub(position_at(s, slot, s->now), origin_of(s, slot));
    return length_squared(travel) < square(RATTLING_DEPTH * s->paths.radius[slot]);
}

static void ball_meets_wall(step *s, uint32_t slot, carom_id id) {
    const bool rattling = is_rattling(s, slot);
    restart_path(s, slot);
    bounce hit = {slot,
                  NO_SLOT,
                  {0.0, 0.0},
                  wall_restitution(s, slot, id),
                  1.0,
                  0.0,
                  wall_friction(s, slot, id)};
    if (id < 0) {
        hit.normal = border_normal(id);
    } else {
        const wall *w = &s->world->walls.items[id];
        const wall_point nearest = carom_wall_nearest(w, origin_of(s, slot));
        hit.normal = nearest.normal;
        if (nearest.part == PART_CONCAVE && glide(s, &hit, w)) return;
    }
    if (rattling) {
        // On the whole it goes along the walls, and keeps its velocity.
        add_drift(s, slot, carom_scale(hit.normal, -path_parting_speed(s, &hit)));
        return;
    }
    carom_bounce(s, &hit, CAROM_WALL, id);
}

// ---- Balls and bats -----------------------------------------------------------------------------

/// A ball that lies on a paddle or a flipper comes back to it in every tick, though nothing pins
/// it. To count, it must be faster than its forces could have made it, and fast for the bat.
static double least_return_speed(const step *s, uint32_t slot, uint32_t bat_slot, double speed) {
    if (!is_capsule(s, bat_slot)) return 0.0;
    const carom_vec2 acceleration = ball_acceleration(s->world, s->discs.items[slot].body);
    return 0.5 * speed + carom_length(acceleration) * TOUCH_TICKS * s->world->dt;
}

// A ball that comes back to a bat that has just struck it is probably pinned. Each stroke would add
// twice the bat's speed, so the bat gives way.
static bool bat_yields(const step *s, uint32_t slot, uint32_t bat_slot, carom_vec2 normal) {
    const disc *d = &s->discs.items[slot];
    const double speed = carom_dot(velocity_of(s, bat_slot), normal);
    if (speed <= 0.0) return false;
    const uint32_t touched_by = d->touched_by | properties_of(s, slot)->touched_by;
    const bool comes_back =
        -carom_dot(velocity_of(s, slot), normal) > least_return_speed(s, slot, bat_slot, speed);
    return d->strikes >= STRIKES_MAX ||
           (comes_back && touched_by >> bat_id_of(s, bat_slot) % 32 & 1);
}

// A paddle with an aim sends a ball off by where it strikes, whichever way it came. The ball is
// turned to the mirror image of that direction, and the bounce does the rest.
static void turn_to_aim(step *s, const bounce *hit) {
    const bat *paddle = bat_of(s, hit->b);
    const double length = carom_length(paddle->span);
    const carom_vec2 along = direction_of(paddle->span, length), across = turn_left(along);
    const double facing = carom_dot(hit->normal, across);
    if (length == 0.0 || fabs(facing) < AIMED_FACING_MIN) return;
    const carom_vec2 offset = carom_sub(origin_of(s, hit->a), position_at(s, hit->b, s->now));
    const double share = carom_dot(offset, along) / (0.5 * length + paddle->radius);
    const carom_vec2 unit = carom_direction(lesser(paddle->aim, AIM_MAX) * clamp(share, -1.0, 1.0));
    const carom_vec2 out = add_scaled(carom_scale(along, unit.y), across, copysign(unit.x, facing));
    const carom_vec2 in = add_scaled(out, hit->normal, -2.0 * carom_dot(out, hit->normal));
    const carom_vec2 face =
        carom_scale(hit->normal, carom_dot(velocity_of(s, hit->b), hit->normal));
    const double speed = carom_length(carom_sub(velocity_of(s, hit->a), face));
    redirect(s, hit->a, add_scaled(face, in, speed));
}

static void ball_meets_bat(step *s, uint32_t slot, uint32_t bat_slot) {
    disc *d = &s->discs.items[slot];
    d->flags |= DISC_COLLIDING;
    if (is_spent(s, slot) || d->strikes == BOXED_IN_STRIKES) {
        carom_freeze(s, slot);
        carom_freeze(s, bat_slot);
        return;
    }
    const bounce hit = {
        slot, bat_slot, normal_between(s, slot, bat_slot), pair_restitution(s, slot, bat_slot),
        1.0,  0.0,      pair_friction(s, slot, bat_slot)};
    if (bat_yields(s, slot, bat_slot, hit.normal)) carom_freeze(s, bat_slot);
    restart_path(s, slot);
    const bool is_free = !s->has_joints || !is_jointed(s, slot);
    if (bat_of(s, bat_slot)->aim > 0.0 && is_free) turn_to_aim(s, &hit);
    const double gain = carom_bounce(s, &hit, CAROM_BAT, (carom_id)bat_id_of(s, bat_slot));
    d->touched_by |= 1U << bat_id_of(s, bat_slot) % 32;
    d->strikes += 1;
    if (gain > 0.0) d->flags |= DISC_HANDLED;

    // A ball at its speed limit may be too slow to get away.
    if (!has_speed_limit(s, slot)) return;
    const double lead = path_parting_speed(s, &hit);
    if (lead < -1e-9 * properties_of(s, slot)->max_speed) carom_freeze(s, bat_slot);
}

// ---- Dispatch -----------------------------------------------------------------------------------

/// Movable balls come first, in id order, and then bats.
static uint64_t rank_of(const step *s, uint32_t slot) {
    const disc *d = &s->discs.items[slot];
    return (uint64_t)(d->flags & (DISC_BAT | DISC_FIXED)) << 32 | d->body;
}

void carom_impact_discs(step *s, uint32_t a, uint32_t b) {
    s->discs.items[a].flags |= DISC_MET;
    s->discs.items[b].flags |= DISC_MET;
    const bool in_order = rank_of(s, a) < rank_of(s, b);
    const uint32_t first = in_order ? a : b, second = in_order ? b : a;
    if (disc_is(s, first, DISC_BAT)) {
        carom_slide_on_disc(s, first, second);
    } else if (disc_is(s, second, DISC_BAT)) {
        ball_meets_bat(s, first, second);
    } else {
        ball_meets_ball(s, first, second);
    }
}

void carom_impact_wall(step *s, uint32_t slot, carom_id wall_id) {
    if (is_spent(s, slot)) {
        carom_freeze(s, slot);
    } else if (disc_is(s, slot, DISC_BAT)) {
        carom_slide_on_wall(s, slot, wall_id);
    } else {
        ball_meets_wall(s, slot, wall_id);
    }
}
