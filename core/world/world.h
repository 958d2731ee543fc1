// What a world holds from one step to the next.
#ifndef CAROM_WORLD_WORLD_H
#define CAROM_WORLD_WORLD_H

#include "core/base/array.h"
#include "core/geometry/tree.h"
#include "core/geometry/wall.h"
#include "core/world/properties.h"

enum ball_flags {
    BALL_COLLIDING = 1 << 0,
    BALL_HANDLED = 1 << 1,
    BALL_JAMMED = 1 << 2, ///< It ran out of impacts in the last step.
    BALL_PLACED = 1 << 3, ///< It was put where it is, so its old contacts mean nothing.
    BALL_PLAIN = 1 << 4,  ///< Its mass is finite; all else but radius and restitution is usual.
};

/// What every step reads of a ball. It is the size of a cache line.
typedef struct ball {
    carom_vec2 position, velocity;
    double radius, inverse_mass, restitution;
    carom_id id;
    uint8_t presence, flags;
    uint8_t touch_ticks; ///< Counts down from the last touch of a bat.
    uint8_t calm_ticks;  ///< How long it has been all but still on its contacts.
} ball;

/// All of a ball's properties, and whatever else a step seldom needs.
typedef struct ball_properties {
    EACH_BALL_PROPERTY(DECLARE_PROPERTY)
    double half_decay; ///< The share of its speed left after half a tick.
    carom_layers layers;
    uint32_t touched_by; ///< While `touch_ticks` runs, a bit for each bat, by its id modulo 32.
} ball_properties;

/// What the solver remembers of a runner, as it does of a ball.
typedef struct runner_memory {
    uint32_t touched_by;
    uint8_t touch_ticks;
    bool jammed;
} runner_memory;

typedef struct bat {
    carom_vec2 position, velocity, target;
    carom_box range; ///< Where its centre may be.
    EACH_BAT_PROPERTY(DECLARE_PROPERTY)
    carom_layers layers;
    bool present;
    bool was_present; ///< During the last step.
    uint32_t buttons, pressed;
    uint64_t pressed_tick; ///< `pressed` counts only in the step that starts at this tick.
    carom_vec2 move;       ///< Of a runner, while `moving`.
    bool moving;           ///< It was last given a move, and not a target.
    bool armed;            ///< Its kick waits for a ball.
    double half_decay;     ///< As a ball's.
    runner_memory memory;
    struct flipper *flipper; ///< The one that it stands in for during a step, or NULL.
    bat_definition added;    ///< As it was added. Snapshots hold only how it differs from this.
} bat;

/// A goal, or a pocket around `from`.
typedef struct sensor {
    carom_box box;
    carom_vec2 from, to;
    double radius; ///< 0 for a goal.
    carom_id id;
} sensor;

/// A circle, or a polygon whose corners are in the world's `zone_points`.
typedef struct zone {
    carom_box box;
    carom_vec2 centre;
    double radius; ///< 0 for a polygon.
    uint32_t first_point, point_count;
    uint32_t mask;
    bool has_surface, enabled;
    bool was_enabled; ///< During the last step.
    carom_surface surface;
    carom_vec2 gravity;
} zone;

/// What acts on a ball at some point: the surface that lies on top, and the zones' gravity.
typedef struct ground {
    carom_surface surface;
    carom_vec2 gravity;
} ground;

/// A ball as the zones saw it at the end of the last step.
typedef struct sighting {
    carom_vec2 position;
    carom_id id;
    uint32_t group; ///< 0 if it was off the table.
} sighting;

#define NO_BALL UINT32_MAX

enum { JOINT_SUBSTEPS_MAX = 64 };

typedef struct joint {
    carom_joint_def def;
    carom_id id;
    uint32_t a, b;    ///< The indices of the balls at `from` and `to`, or NO_BALL.
    double slip;      ///< A length that a stiff spring has gained without being stretched.
    uint8_t substeps; ///< What the last step showed that its linkage needs, or 0.
} joint;

typedef struct flipper {
    carom_flipper_def def;
    double angle, angular_velocity;
} flipper;

/// What some ball has had. A world that is restored may have fewer, so they may only save work.
enum world_features {
    FEATURE_SPIN = 1 << 0, ///< Any rotation at all, or the friction or the rolling to gain some.
    FEATURE_FRICTION = 1 << 1,
    FEATURE_DRAG = 1 << 2,
    FEATURE_ROLLING = 1 << 3,
    FEATURE_GROUND = 1 << 8, ///< The world has had a surface or a zone.
    FEATURE_BATS = 1 << 12,  ///< A runner, a paddle or a flipper.
};

/// The largest mass at the largest speed.
#define IMPULSE_MAX (CAROM_MAGNITUDE_MAX * CAROM_MAGNITUDE_MAX)

/// The impulse of a resting contact in the last step, which is the first guess for the next.
typedef struct warm_start {
    uint32_t ball; ///< An index. They are in order of it. Runners follow the balls, by bat id.
    int32_t other; ///< The index of a later ball, or the id of a wall or a bat. Flippers follow.
    carom_kind kind;
    double impulse;
    carom_vec2 grip; ///< The impulse of its friction: along the contact, and upward.
} warm_start;

struct carom_world {
    carom_world_def def;
    double dt;
    uint64_t tick;

    ARRAY_OF(ball) balls; ///< In id order.
    ARRAY_OF(ball_properties) properties;
    ARRAY_OF(carom_rotation) rotations;
    ARRAY_OF(bat) bats;
    ARRAY_OF(wall) walls;
    ARRAY_OF(sensor) sensors;
    ARRAY_OF(zone) zones;
    ARRAY_OF(carom_vec2) zone_points;
    ARRAY_OF(joint) joints; ///< In id order.
    ARRAY_OF(flipper) flippers;
    carom_surface surface;
    double border_friction;
    carom_id next_ball, next_goal, next_pocket, next_joint;

    ARRAY_OF(warm_start) warm_starts;
    ARRAY_OF(sighting) sightings; ///< In id order, and only if there are zones.
    bool unsettled; ///< Bodies may overlap or be jammed, so the next step must look for contacts.

    // These only save work, and no snapshot holds them.
    box_tree wall_tree, sensor_tree, zone_tree;
    ARRAY_OF(ground) grounds;         ///< Among zones, where each ball began the step.
    ARRAY_OF(carom_vec2) gravitation; ///< Each ball's acceleration by attraction.
    uint32_t features;
    bool gravitation_known;
    bool layered;  ///< Some ball has had layers of its own.
    bool extended; ///< Some body has had a property that format 1 has no room for.
    bool asleep;   ///< The last step changed nothing, and nothing has been changed since.
};

static const carom_layers DEFAULT_LAYERS = {1, UINT32_MAX};

static inline bool layers_are_default(carom_layers layers) {
    return layers.group == DEFAULT_LAYERS.group && layers.mask == DEFAULT_LAYERS.mask;
}

static inline bool is_discrete(const carom_world *world) {
    return world->def.solver == CAROM_SOLVER_DISCRETE;
}

/// Where the border allows the centre of a disc to be.
static inline carom_box border_range(const carom_world *world, double radius) {
    return (carom_box){radius, radius, world->def.size.x - radius, world->def.size.y - radius};
}

/// What the forces do to a ball of finite mass. Gravitation and grounds must be known.
static inline carom_vec2 ball_acceleration(const carom_world *world, uint32_t index) {
    const ball *b = &world->balls.items[index];
    carom_vec2 sum = world->def.gravity;
    if (world->def.attraction != 0.0) sum = carom_add(sum, world->gravitation.items[index]);
    if (world->zones.count > 0) sum = carom_add(sum, world->grounds.items[index].gravity);
    return b->flags & BALL_PLAIN
               ? sum
               : add_scaled(sum, world->properties.items[index].force, b->inverse_mass);
}

/// What drag and damping leave of a ball's velocity after half a tick. Under drag alone, 1 / |v|
/// grows by c / m each second.
static inline double half_tick_decay(const carom_world *world, uint32_t index,
                                     carom_vec2 velocity) {
    const ball_properties *own = &world->properties.items[index];
    if (own->drag == 0.0) return own->half_decay;
    return own->half_decay /
           (1.0 + 0.5 * world->dt * own->drag / own->mass * carom_length(velocity));
}

/// How far a bat would go in the next step if nothing were in its way.
static ALWAYS_INLINE carom_vec2 bat_stride(const carom_world *world, const bat *b) {
    const carom_vec2 way = carom_sub(b->target, b->position);
    return b->max_speed == INFINITY ? way : limit_length(way, b->max_speed * world->dt);
}

/// Call this when something has been put somewhere, rather than moved there by a step.
static inline void world_disturb(carom_world *world) {
    world->unsettled = true;
    world->gravitation_known = false;
    world->asleep = false;
}

/// Call this when the forces on any ball may have changed.
static inline void world_wake(carom_world *world) {
    for (uint32_t i = 0; i < world->balls.count; i++) world->balls.items[i].calm_ticks = 0;
    world_disturb(world);
}

/// The buttons that are down for the next step.
static inline uint32_t bat_buttons(const carom_world *world, const bat *b) {
    return b->buttons | (b->pressed_tick == world->tick ? b->pressed : 0);
}

/// Whether it is on the table with infinite mass. A runner is there as a ball.
static inline bool bat_is_disc(const bat *b) {
    return b->present && b->control == CAROM_BAT_POINTER;
}

static inline bool bat_is_capsule(const bat *b) {
    return b->flipper || !vec_is_zero(b->span);
}

/// Leaves a bat as if nobody had touched its controls, but for its target.
static inline void bat_let_go(bat *b) {
    b->buttons = b->pressed = 0;
    b->armed = false;
    b->move = carom_vec(0.0, 0.0);
    b->moving = b->control == CAROM_BAT_RUN;
}

/// The angle that a flipper turns toward in the next step.
static inline double flipper_goal(const carom_world *world, const flipper *f) {
    const bat *seat = &world->bats.items[f->def.bat];
    const bool held = seat->present && bat_buttons(world, seat) >> f->def.button & 1;
    return held ? f->def.raised : f->def.rest;
}

static inline carom_vec2 flipper_tip(const carom_flipper_def *def, double angle) {
    return add_scaled(def->pivot, carom_direction(angle), def->length);
}

/// Leaves out its rotation.
static inline ball_definition ball_def_at(const carom_world *world, uint32_t index) {
    const ball *b = &world->balls.items[index];
    const ball_properties *from = &world->properties.items[index];
    ball_definition def = {b->position, b->velocity, from->layers}, *to = &def;
    EACH_BALL_PROPERTY(COPY_PROPERTY)
    return def;
}

static inline bat_definition bat_def_of(const bat *from) {
    bat_definition def = from->added, *to = &def;
    EACH_BAT_PROPERTY(COPY_PROPERTY)
    def.layers = from->layers;
    return def;
}

/// Finds the index of a ball.
bool carom_find_ball(const carom_world *world, carom_id id, uint32_t *index);

/// Call this when a ball's motion has been changed from outside.
static inline void ball_wake(carom_world *world, uint32_t index) {
    world->balls.items[index].calm_ticks = 0;
    world_disturb(world);
}

/// Plays a cue's shot at once. On failure nothing changes.
carom_status carom_bat_shoot(carom_world *world, const bat *cue, const carom_shot *shot);

/// Drops the joints of a ball that is about to go, and renumbers the rest.
void carom_joints_forget_ball(carom_world *world, uint32_t index);

/// Whether a joint's numbers are in range, with its lengths known.
bool carom_joint_is_valid(const carom_joint_def *def);

/// Finds the balls at a joint's ends.
bool carom_joint_link(const carom_world *world, joint *linked);

/// Fills the place `index` in the world's arrays from a definition that has been checked.
void carom_ball_init(carom_world *world, uint32_t index, carom_id id, const ball_definition *def);

/// These give a body the properties of a checked definition, and work out what follows from them.
void carom_ball_configure(carom_world *world, uint32_t index, const ball_definition *from);
void carom_bat_configure(const carom_world *world, bat *to, const bat_definition *from);

#endif
