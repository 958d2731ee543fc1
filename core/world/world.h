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

typedef struct bat {
    carom_vec2 position, velocity, target;
    carom_box range; ///< Where its centre may be.
    EACH_BAT_PROPERTY(DECLARE_PROPERTY)
    carom_layers layers;
    bool present;
    bool was_present; ///< During the last step.
    uint32_t buttons, pressed;
    uint64_t pressed_tick; ///< `pressed` counts only in the step that starts at this tick.
    bat_definition added;  ///< As it was added. Snapshots hold only how it differs from this.
} bat;

/// A goal, or a pocket around `from`.
typedef struct sensor {
    carom_box box;
    carom_vec2 from, to;
    double radius; ///< 0 for a goal.
    carom_id id;
} sensor;

/// The largest mass at the largest speed.
#define IMPULSE_MAX (CAROM_MAGNITUDE_MAX * CAROM_MAGNITUDE_MAX)

/// The impulse of a resting contact in the last step, which is the first guess for the next.
typedef struct warm_start {
    uint32_t ball; ///< An index. They are in order of it.
    int32_t other; ///< The index of a later ball, or the id of a bat or a wall.
    carom_kind kind;
    double impulse;
} warm_start;

struct carom_world {
    carom_world_def def;
    double dt;
    uint64_t tick;

    ARRAY_OF(ball) balls; ///< In id order.
    ARRAY_OF(ball_properties) properties;
    ARRAY_OF(bat) bats;
    ARRAY_OF(wall) walls;
    ARRAY_OF(sensor) sensors;
    carom_id next_ball, next_goal, next_pocket;

    ARRAY_OF(warm_start) warm_starts;
    bool unsettled; ///< Bodies may overlap or be jammed, so the next step must look for contacts.

    // These only save work, and no snapshot holds them.
    box_tree wall_tree, sensor_tree;
    ARRAY_OF(carom_vec2) gravitation; ///< Each ball's acceleration by attraction.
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

/// What the forces do to a ball of finite mass. Gravitation must be known.
static inline carom_vec2 ball_acceleration(const carom_world *world, uint32_t index) {
    const ball *b = &world->balls.items[index];
    carom_vec2 sum = world->def.gravity;
    if (world->def.attraction != 0.0) sum = carom_add(sum, world->gravitation.items[index]);
    return b->flags & BALL_PLAIN
               ? sum
               : add_scaled(sum, world->properties.items[index].force, b->inverse_mass);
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

/// The buttons that are down for the next step.
static inline uint32_t bat_buttons(const carom_world *world, const bat *b) {
    return b->buttons | (b->pressed_tick == world->tick ? b->pressed : 0);
}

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

/// Fills the place `index` in the world's arrays from a definition that has been checked.
void carom_ball_init(carom_world *world, uint32_t index, carom_id id, const ball_definition *def);

/// These give a body the properties of a checked definition, and work out what follows from them.
void carom_ball_configure(carom_world *world, uint32_t index, const ball_definition *from);
void carom_bat_configure(const carom_world *world, bat *to, const bat_definition *from);

#endif
