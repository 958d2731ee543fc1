#include "core/solver/runners.h"

#include "core/solver/events.h"
#include "core/solver/footing.h"

/// On its way to a target, a runner plans to brake with this share of its acceleration.
static const double BRAKING_SHARE = 0.75;

/// Near the target it covers this share of what is left in each tick. More would overshoot.
static const double CLOSING_SHARE = 1.0 / 3.0;

/// It has arrived within this share of its radius.
static const double ARRIVED_DEPTH = 1e-6;

/// A move is a jump once this much of it points up.
static const double JUMP_SHARE = 0.5;

static const uint32_t KICK_BIT = 1U << CAROM_BUTTON_KICK;

// ---- Running ------------------------------------------------------------------------------------

static double acceleration_of(const bat *b) {
    return b->armed ? lesser(b->acceleration * b->armed_acceleration, CAROM_MAGNITUDE_MAX)
                    : b->acceleration;
}

static double half_decay_of(const carom_world *world, const bat *b) {
    if (!b->armed || b->armed_damping == 1.0) return b->half_decay;
    const double damping = clamp(b->damping * b->armed_damping, CAROM_MAGNITUDE_MIN, 1.0);
    return carom_speed_factor(damping, b->growth, b->max_speed, 0.5 * world->dt);
}

/// The velocity with which to cover `way`, and stop at the end of it.
static carom_vec2 approach(const carom_world *world, const bat *b, carom_vec2 way) {
    const double distance = carom_length(way), rate = world->def.tick_rate;
    const double speed = distance < ARRIVED_DEPTH * b->radius
                             ? 0.0
                             : lesser(sqrt(2.0 * BRAKING_SHARE * acceleration_of(b) * distance),
                                      CLOSING_SHARE * distance * rate);
    return carom_scale(direction_of(way, distance), speed);
}

/// The acceleration that its player asks for.
static carom_vec2 drive_of(const carom_world *world, const bat *b) {
    if (b->moving) return carom_scale(b->move, acceleration_of(b));
    const carom_vec2 wanted = approach(world, b, carom_sub(b->target, b->position));
    const carom_vec2 change = carom_sub(wanted, b->velocity);
    return limit_length(carom_scale(change, world->def.tick_rate), acceleration_of(b));
}

// ---- Jumping ------------------------------------------------------------------------------------

/// As drive_of, for a runner that jumps. It steers its speed, so it stops when it is let go.
static carom_vec2 sideways_drive_of(const carom_world *world, const bat *b) {
    const double top = lesser(b->max_speed, CAROM_MAGNITUDE_MAX);
    double wanted = 0.0;
    if (!b->moving) {
        wanted =
            clamp(approach(world, b, carom_vec(b->target.x - b->position.x, 0.0)).x, -top, top);
    } else if (b->move.x != 0.0) {
        // A diagonal was cut to length 1, and a running jump should not be slower for that.
        wanted =
            top * carom_length(b->move) * b->move.x / greater(fabs(b->move.x), fabs(b->move.y));
    }
    const double needed = (wanted - b->velocity.x) * world->def.tick_rate;
    return carom_vec(clamp(needed, -acceleration_of(b), acceleration_of(b)), 0.0);
}

static bool takes_off(const carom_world *world, const bat *b) {
    const bool asks =
        b->moving ? b->move.y <= -JUMP_SHARE : b->target.y < b->position.y - b->radius;
    return asks && b->velocity.y > -b->jump && carom_has_footing(world, b);
}

// ---- As a ball ----------------------------------------------------------------------------------

/// It has no friction as a ball. pair_friction finds what it has as a bat.
static ball_properties properties_of_runner(const carom_world *world, const bat *from) {
    ball_properties properties = BALL_DEFAULTS, *to = &properties;
    DYNAMIC_PROPERTIES(COPY_PROPERTY)
    DISC_PROPERTIES(COPY_PROPERTY)
    properties.restitution = from->restitution;
    properties.inertia = INFINITY;
    properties.half_decay = half_decay_of(world, from);
    properties.layers = from->layers;
    return properties;
}

// It starts each step with no calm ticks, and so never sleeps: its player may move at any time.
void carom_runner_start(carom_world *world, uint32_t id, uint32_t index) {
    const bat *b = &world->bats.items[id];
    ball *body = &world->balls.items[index];
    ball_properties *properties = &world->properties.items[index];
    *properties = properties_of_runner(world, b);
    *body = (ball){b->position,   b->velocity,    b->radius,
                   1.0 / b->mass, b->restitution, runner_id((carom_id)id),
                   CAROM_OUT};
    world->rotations.items[index] = (carom_rotation){.spin = 0.0};
    if (b->present != b->was_present) world->gravitation_known = false;
    if (b->control != CAROM_BAT_RUN || !b->present) return;

    body->presence = CAROM_IN_PLAY;
    if (!layers_are_default(b->layers)) world->layered = true;
    if (b->was_present) {
        body->flags = b->memory.jammed ? BALL_JAMMED : 0;
        body->touch_ticks = b->memory.touch_ticks;
        properties->touched_by = b->memory.touched_by;
    } else {
        body->flags = BALL_PLACED;
    }
    const bool jumps = b->jump > 0.0;
    if (jumps) properties->max_speed = INFINITY;
    if (jumps && takes_off(world, b)) {
        body->velocity.y = -b->jump;
        world->asleep = false;
    }
    const carom_vec2 drive = jumps ? sideways_drive_of(world, b) : drive_of(world, b);
    if (vec_is_zero(drive) || b->mass == INFINITY) return;
    properties->force = add_scaled(b->force, drive, b->mass);
    world->asleep = false;
}

void carom_runner_finish(carom_world *world, uint32_t id, uint32_t index) {
    bat *b = &world->bats.items[id];
    const ball *body = &world->balls.items[index];
    b->memory = (runner_memory){world->properties.items[index].touched_by, body->touch_ticks,
                                body->flags & BALL_JAMMED};
    if (body->presence != CAROM_IN_PLAY) return;
    b->position = body->position;
    b->velocity = body->velocity;
}

// ---- Kicking ------------------------------------------------------------------------------------

/// A kick that has landed, and what it changed.
typedef struct kick {
    uint32_t bat, index;
    ball before;
} kick;

static void try_kick(step *s, uint32_t id, uint32_t index) {
    carom_world *world = s->world;
    const bat *b = &world->bats.items[id];
    ball *body = &world->balls.items[index];
    const ball_properties *properties = &world->properties.items[index];
    const carom_vec2 offset = carom_sub(body->position, b->position);
    if (length_squared(offset) >= square(b->radius + body->radius + b->kick.reach) ||
        body->presence != CAROM_IN_PLAY || body->inverse_mass == 0.0 ||
        !(b->kicks ? b->kicks & properties->layers.group
                   : layers_meet(b->layers, properties->layers))) {
        return;
    }
    if (!ARRAY_PUSH(s->kicks, ((kick){id, index, *body}))) {
        s->out_of_memory = true;
        return;
    }
    const carom_vec2 normal = direction_of(offset, carom_length(offset));
    const carom_vec2 kicked =
        add_scaled(body->velocity, normal, b->kick.impulse * body->inverse_mass);
    body->velocity = limit_length(vec_into_range(kicked), properties->max_speed);
    body->calm_ticks = 0;
    world->asleep = false;
    carom_events_add(s, &(carom_event){.type = CAROM_EVENT_KICK,
                                       .with = CAROM_BAT,
                                       .ball = body->id,
                                       .other = (carom_id)id,
                                       .point = add_scaled(body->position, normal, -body->radius),
                                       .normal = normal,
                                       .impulse = b->kick.impulse});
}

void carom_kicks_start(step *s) {
    const carom_world *world = s->world;
    s->kicks.count = 0;
    for (uint32_t id = 0; id < world->bats.count; id++) {
        const bat *b = &world->bats.items[id];
        const bool tries = b->armed && bat_buttons(world, b) & KICK_BIT;
        if (!tries || !b->present || b->control != CAROM_BAT_RUN || b->kick.impulse == 0.0)
            continue;
        for (uint32_t i = 0; i < world->balls.count; i++) try_kick(s, id, i);
    }
}

void carom_kicks_finish(step *s, bool stepped) {
    carom_world *world = s->world;
    for (uint32_t i = s->kicks.count; i-- > 0;) {
        const kick *each = &s->kicks.items[i];
        if (stepped) {
            world->balls.items[each->index].flags |= BALL_COLLIDING | BALL_HANDLED;
            world->bats.items[each->bat].armed = false;
            world->asleep = false;
        } else {
            world->balls.items[each->index] = each->before;
        }
    }
    for (uint32_t id = 0; stepped && id < world->bats.count; id++)
        world->bats.items[id].armed &= (world->bats.items[id].buttons & KICK_BIT) != 0;
}
