// The properties of balls and bats. Their members, defaults, checks, getters and setters, their
// bytes, their keys in a scene and the schema all follow from the lists below.
#ifndef CAROM_WORLD_PROPERTIES_H
#define CAROM_WORLD_PROPERTIES_H

#include <string.h>

#include "core/carom.h"

/// What a property may hold. No number is larger than CAROM_MAGNITUDE_MAX unless this says so.
typedef enum property_kind {
    KIND_NUMBER,
    KIND_VECTOR,  ///< Two numbers, whose ids end in _X and _Y.
    KIND_AMOUNT,  ///< 0 or more.
    KIND_LIMIT,   ///< The same, or INFINITY.
    KIND_SIZE,    ///< CAROM_MAGNITUDE_MIN or more. It has no default.
    KIND_MASS,    ///< CAROM_MAGNITUDE_MIN or more, or INFINITY.
    KIND_SHARE,   ///< Above 0, and at most 1.
    KIND_GROWTH,  ///< 1 or more.
    KIND_FLAG,    ///< A bool.
    KIND_BITS,    ///< A uint32_t.
    KIND_INERTIA, ///< As a mass, but with another default.
    KIND_CONTROL, ///< A carom_bat_kind.
    KIND_KICK,    ///< Two amounts, whose ids end in _REACH and _IMPULSE.
} property_kind;

/// A runner with no impulse has no kick.
typedef struct kick_definition {
    double reach, impulse;
} kick_definition;

// Each row is X(id, type, member and scene key, kind, default, description). Every body has layers
// too. A default must leave play as it was before the property existed.
// clang-format off
#define DISC_PROPERTIES(X) \
    X(RADIUS, double, radius, SIZE, 0.0, "Its radius.") \
    X(MAX_SPEED, double, max_speed, LIMIT, INFINITY, \
      "Its top speed, per second. By default there is none.")

#define RESTITUTION_HELP \
    "Bounciness. An impact uses the product of two, capped at 1 without a max_speed."
#define FRICTION_HELP "Its coefficient of friction. A contact uses the product of two."

#define CONTACT_PROPERTIES(X, usual_friction) \
    X(RESTITUTION, double, restitution, AMOUNT, 1.0, RESTITUTION_HELP) \
    X(FRICTION, double, friction, AMOUNT, usual_friction, FRICTION_HELP)

#define DYNAMIC_PROPERTIES(X) \
    X(MASS, double, mass, MASS, 1.0, \
      "Its mass, or \"infinite\", so that nothing changes its velocity.") \
    X(FORCE, carom_vec2, force, VECTOR, {0.0}, "A constant force on it, summed with the others.") \
    X(DAMPING, double, damping, SHARE, 1.0, \
      "The share of its speed that is left after one second.") \
    X(GROWTH, double, growth, GROWTH, 1.0, \
      "What its speed is multiplied by in one second. It acts only with a max_speed.")

#define BALL_PROPERTIES(X) \
    DYNAMIC_PROPERTIES(X) \
    CONTACT_PROPERTIES(X, 0.0) \
    X(INERTIA, double, inertia, INERTIA, 0.5, \
      "k in I = k m r^2: 0.4 for a solid sphere, 1 for a hoop, or \"infinite\" never to turn.") \
    X(DRAG, double, drag, AMOUNT, 0.0, "Air resistance: c in f = -c |v| v.") \
    X(ROLLS, bool, rolls, FLAG, false, "Whether it is a sphere that rolls on a surface, or a puck.")

// Steps change these, so a world keeps them apart from the rest, as a carom_rotation.
#define ROTATION_PROPERTIES(X) \
    X(SPIN, double, spin, NUMBER, 0.0, "How fast it turns clockwise, in radians a second.") \
    X(ANGLE, double, angle, NUMBER, 0.0, "How far it has turned clockwise, in radians.") \
    X(ROLL, carom_vec2, roll, VECTOR, {0.0}, \
      "A sphere's top or back spin, as the velocity at which that spin would roll it.")

#define RUNNER_PROPERTIES(X) \
    DYNAMIC_PROPERTIES(X) \
    X(ACCELERATION, double, acceleration, AMOUNT, 0.0, "How hard a runner can run.") \
    X(JUMP, double, jump, AMOUNT, 0.0, \
      "Its speed at take-off. With this it runs only sideways, and a move upward jumps.") \
    X(ARMED_ACCELERATION, double, armed_acceleration, AMOUNT, 1.0, \
      "What its acceleration is multiplied by while its kick is armed.") \
    X(ARMED_DAMPING, double, armed_damping, AMOUNT, 1.0, \
      "What its damping is multiplied by while its kick is armed, up to a damping of 1.") \
    X(KICKS, uint32_t, kicks, BITS, 0, \
      "The layers that it can kick. By default, whatever it collides with.") \
    X(KICK, kick_definition, kick, KICK, {0.0}, "What a runner does with the button \"kick\".")

#define BAT_PROPERTIES(X) \
    CONTACT_PROPERTIES(X, 1.0) \
    X(SPAN, carom_vec2, span, VECTOR, {0.0}, \
      "Makes it a flat paddle, from its centre - span/2 to its centre + span/2.") \
    X(AIM, double, aim, AMOUNT, 0.0, \
      "The angle at which a paddle's ends send a ball off, in radians. Its middle sends it straight.") \
    X(CONTROL, carom_bat_kind, control, CONTROL, CAROM_BAT_POINTER, \
      "How it is played. A cue, or a seat with only buttons, touches nothing.") \
    RUNNER_PROPERTIES(X)

#define EACH_BALL_PROPERTY(X) BALL_PROPERTIES(X) DISC_PROPERTIES(X)
#define EACH_BAT_PROPERTY(X) BAT_PROPERTIES(X) DISC_PROPERTIES(X)

// NOLINTBEGIN(bugprone-macro-parentheses): these are types and initializers.
#define DECLARE_PROPERTY(id, type, member, ...) type member;
#define COPY_PROPERTY(id, type, member, ...) to->member = from->member;
#define SAME_PROPERTY(id, type, member, ...) && memcmp(&a->member, &b->member, sizeof(type)) == 0
#define DEFAULT_PROPERTY(id, type, member, kind, initial, help) .member = initial,
// NOLINTEND(bugprone-macro-parentheses)
#define BALL_DEFAULTS {EACH_BALL_PROPERTY(DEFAULT_PROPERTY) .layers = {1, UINT32_MAX}}
#define BAT_DEFAULTS {EACH_BAT_PROPERTY(DEFAULT_PROPERTY) .layers = {1, UINT32_MAX}}
// clang-format on

/// These two are carom_ball_def and carom_bat_def, but free to grow.
typedef struct ball_definition {
    carom_vec2 position, velocity;
    carom_layers layers;
    EACH_BALL_PROPERTY(DECLARE_PROPERTY)
    ROTATION_PROPERTIES(DECLARE_PROPERTY)
} ball_definition;

typedef struct bat_definition {
    carom_vec2 position;
    bool has_area;
    carom_box area;
    carom_layers layers;
    EACH_BAT_PROPERTY(DECLARE_PROPERTY)
} bat_definition;

static inline carom_rotation ball_rotation(const ball_definition *def) {
    return (carom_rotation){def->spin, def->angle, def->roll};
}

/// What damping and growth leave of a speed after so long.
double carom_speed_factor(double damping, double growth, double max_speed, double seconds);

static inline bool rotation_is_zero(carom_rotation r) {
    return r.spin == 0.0 && r.angle == 0.0 && r.roll.x == 0.0 && r.roll.y == 0.0;
}

static inline bool surface_is_smooth(carom_surface surface) {
    return surface.sliding == 0.0 && surface.rolling == 0.0 && surface.spinning == 0.0;
}

static inline bool layers_meet(carom_layers a, carom_layers b) {
    return (a.group & b.mask) && (b.group & a.mask);
}

// These compare what no step changes.
// NOLINTBEGIN(bugprone-suspicious-memory-comparison): a property is only ever copied.
static inline bool balls_are_alike(const ball_definition *a, const ball_definition *b) {
    return memcmp(&a->layers, &b->layers, sizeof a->layers) == 0 EACH_BALL_PROPERTY(SAME_PROPERTY);
}

static inline bool bats_are_alike(const bat_definition *a, const bat_definition *b) {
    return memcmp(&a->layers, &b->layers, sizeof a->layers) == 0 EACH_BAT_PROPERTY(SAME_PROPERTY);
}
// NOLINTEND(bugprone-suspicious-memory-comparison)

static inline carom_box bat_area(const carom_world_def *world, const bat_definition *def) {
    return def->has_area ? def->area : (carom_box){0.0, 0.0, world->size.x, world->size.y};
}

/// Where a bat's centre may be, so that the whole disc is inside its area and the border.
carom_box carom_bat_range(const carom_world_def *world, const bat_definition *def);

carom_status carom_world_add_ball_def(carom_world *world, const ball_definition *def, carom_id *id);
carom_status carom_world_add_bat_def(carom_world *world, const bat_definition *def, carom_id *id);

/// A ball as it is now, and a bat with its present properties at the place where it was added.
ball_definition carom_world_ball_def_at(const carom_world *world, size_t index);
bat_definition carom_world_bat_def_at(const carom_world *world, size_t index);

/// These give a body all of a definition but its position and its area. On failure nothing changes.
carom_status carom_ball_redefine(carom_world *world, carom_id id, const ball_definition *def);
carom_status carom_bat_redefine(carom_world *world, carom_id id, const bat_definition *def);

/// How much of a ball's rotation matters: none, its spin and angle, or its roll too.
typedef enum ball_turning { TURNS_NEVER, TURNS_FLAT, TURNS_AS_SPHERE } ball_turning;
ball_turning carom_world_turning_at(const carom_world *world, size_t index);

static inline ball_turning turning_of(bool rolls, double friction, double inertia,
                                      carom_rotation now) {
    if (rolls) return TURNS_AS_SPHERE;
    const bool grips = friction > 0.0 && inertia < INFINITY;
    return grips || now.spin != 0.0 || now.angle != 0.0 ? TURNS_FLAT : TURNS_NEVER;
}

static inline ball_turning ball_def_turning(const ball_definition *def) {
    return turning_of(def->rolls, def->friction, def->inertia, ball_rotation(def));
}

/// If this is false, every ball is TURNS_NEVER.
bool carom_world_may_turn(const carom_world *world);

// ---- Any body -----------------------------------------------------------------------------------
// `def` is a ball_definition or a bat_definition, as `kind` says.

/// Whether a whole definition is in range, and within what the solver can do.
carom_status carom_body_check(carom_kind kind, const void *def, carom_solver solver);

/// The key of something that the discrete solver cannot do, or NULL.
const char *carom_body_beyond_discrete(carom_kind kind, const void *def);

/// The key of a property that does not go with the bat's `control`, and why; or NULL.
const char *carom_bat_misfit(const bat_definition *def, const char **cause);

carom_status carom_body_get(carom_kind kind, const void *def, carom_property id, double *value);
carom_status carom_body_set(carom_kind kind, void *def, carom_property id, double value,
                            carom_solver solver);
size_t carom_body_count_changes(carom_kind kind, const void *def, const void *base);

/// Passes the properties in which `def` differs from `base`. To read, it starts as a copy of that.
struct codec;
void carom_pass_changes(struct codec *c, carom_kind kind, void *def, const void *base,
                        carom_solver solver);

// ---- The first release --------------------------------------------------------------------------
// Its structs and its byte layouts hold the same properties, and will never hold more.

#define COPY_FIRST_BALL_PROPERTIES(to, from)                                                       \
    (to).radius = (from).radius, (to).mass = (from).mass, (to).force = (from).force,               \
    (to).damping = (from).damping, (to).restitution = (from).restitution,                          \
    (to).max_speed = (from).max_speed, (to).layers = (from).layers

ball_definition carom_ball_import(const carom_ball_def *from);
carom_ball_def carom_ball_export(const ball_definition *from);
bat_definition carom_bat_import(const carom_bat_def *from);
carom_bat_def carom_bat_export(const bat_definition *from);

/// Whether a ball has a later property that is not at its default.
bool carom_ball_is_extended(const ball_definition *def);

/// The first passes what a carom_ball_def holds, and the second the rest.
void carom_pass_ball(struct codec *c, ball_definition *def);
void carom_pass_ball_extension(struct codec *c, ball_definition *def, carom_solver solver);

#endif
