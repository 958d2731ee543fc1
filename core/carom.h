// libcarom: deterministic 2D ball-and-bat physics, match rules and bots. It needs only libm.
//
// The origin is the top left corner and y grows downward. Time is in seconds; length and mass are
// in any consistent units. The same calls give the same bits on every supported machine.
// There is no global state: different worlds may be used from different threads.
//
// A struct keeps its size and layout for ever, unless it begins with its own size. What later
// releases add to a ball or a bat is reached by a carom_property.
#ifndef CAROM_H
#define CAROM_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CAROM_VERSION "0.2.0"

/// Rises whenever the same inputs could give another hash.
#define CAROM_PHYSICS_REVISION 2

typedef enum carom_status {
    CAROM_OK,
    CAROM_NO_MEMORY,
    CAROM_NO_SUCH_ID,   ///< The ball, bat, wall or team never existed, or has been removed.
    CAROM_OUT_OF_RANGE, ///< A number is not finite, or lies outside what its field allows.
    CAROM_UNSUPPORTED,  ///< This solver or these rules cannot do that.
    CAROM_BAD_SNAPSHOT, ///< The bytes are damaged, or were taken from another scene.
} carom_status;

/// A short phrase for a status, such as "no such id". The string is static.
const char *carom_status_text(carom_status status);

// ---- Vectors ------------------------------------------------------------------------------------

typedef struct carom_vec2 {
    double x, y;
} carom_vec2;

static inline carom_vec2 carom_vec(double x, double y) {
    const carom_vec2 v = {x, y};
    return v;
}

static inline carom_vec2 carom_add(carom_vec2 a, carom_vec2 b) {
    return carom_vec(a.x + b.x, a.y + b.y);
}

static inline carom_vec2 carom_sub(carom_vec2 a, carom_vec2 b) {
    return carom_vec(a.x - b.x, a.y - b.y);
}

static inline carom_vec2 carom_scale(carom_vec2 v, double factor) {
    return carom_vec(v.x * factor, v.y * factor);
}

static inline double carom_dot(carom_vec2 a, carom_vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static inline double carom_cross(carom_vec2 a, carom_vec2 b) {
    return a.x * b.y - a.y * b.x;
}

static inline double carom_length(carom_vec2 v) {
    return sqrt(carom_dot(v, v));
}

/// Mirrors `direction` in a surface with the unit normal `normal`: r = d - 2 (d.n) n.
static inline carom_vec2 carom_reflect(carom_vec2 direction, carom_vec2 normal) {
    return carom_sub(direction, carom_scale(normal, 2.0 * carom_dot(direction, normal)));
}

// ---- Geometry -----------------------------------------------------------------------------------

/// Twice the signed area of the triangle abc: positive when c lies left of a->b with y up (right of
/// it on a screen), zero when the three are in line. The sign is exact.
double carom_orient(carom_vec2 a, carom_vec2 b, carom_vec2 c);

typedef enum carom_meet { CAROM_MEET_NONE, CAROM_MEET_POINT, CAROM_MEET_OVERLAP } carom_meet;

/// Where two segments meet, as shares of the way along the first. At a point both are equal.
typedef struct carom_intersection {
    carom_meet meet;
    double t_first, t_last;
} carom_intersection;

/// Intersects the closed segments ab and cd. `meet` is exact. Either may have zero length.
carom_intersection carom_intersect(carom_vec2 a, carom_vec2 b, carom_vec2 c, carom_vec2 d);

// ---- Definitions --------------------------------------------------------------------------------
// Start each from its defaults function, then adjust it.

/// No coordinate, length, speed, mass or force may be larger than this in magnitude.
#define CAROM_MAGNITUDE_MAX 1e32

/// No size, radius or mass may be smaller than this.
#define CAROM_MAGNITUDE_MIN 1e-30

/// Two things collide only if the group of each has a bit in common with the mask of the other.
/// By default the group is bit 0 and the mask has every bit. The border stops everything.
typedef struct carom_layers {
    uint32_t group, mask;
} carom_layers;

typedef enum carom_solver {
    CAROM_SOLVER_CONTINUOUS, ///< Exact times of impact.
    CAROM_SOLVER_DISCRETE,   ///< The classic lesson: move, then look for overlap.
} carom_solver;

typedef struct carom_world_def {
    carom_vec2 size;
    bool border;      ///< Four walls of restitution 1 around `size`. Default true.
    double tick_rate; ///< Steps a second. Default 60.
    carom_solver solver;
    carom_vec2 gravity;
    double attraction; ///< G in f = G m1 m2 / r^2, between every two balls of finite mass.
} carom_world_def;

typedef struct carom_ball_def {
    carom_vec2 position, velocity;
    double radius;
    double mass;        ///< Above 0, or INFINITY, so that nothing changes its velocity. Default 1.
    carom_vec2 force;   ///< A constant force, summed with the others.
    double damping;     ///< The share of its speed left after one second, in (0, 1]. Default 1.
    double restitution; ///< An impact uses the product of two, capped at 1 without a `max_speed`.
    double max_speed;   ///< Default INFINITY.
    carom_layers layers;
} carom_ball_def;

typedef struct carom_box {
    double left, top, right, bottom;
} carom_box;

typedef struct carom_bat_def {
    carom_vec2 position;
    double radius;
    bool has_area;  ///< If false, the area is all of the world's `size`.
    carom_box area; ///< The whole disc stays inside.
    double restitution;
    double max_speed; ///< Default INFINITY.
    carom_layers layers;
} carom_bat_def;

/// The side of a wall that stops bodies, seen on a screen while walking from `from` to `to`.
/// Bodies that come from the other side pass through.
typedef enum carom_side { CAROM_SIDE_BOTH, CAROM_SIDE_LEFT, CAROM_SIDE_RIGHT } carom_side;

/// A segment with no thickness. If its ends coincide it is a post.
typedef struct carom_wall_def {
    carom_vec2 from, to;
    bool is_arc; ///< The circular arc through all three points; straight if they are in line.
    carom_vec2 through;
    carom_side side;
    double restitution;
    carom_layers layers;
    bool enabled; ///< Default true.
} carom_wall_def;

carom_world_def carom_world_defaults(void);
carom_ball_def carom_ball_defaults(void);
carom_bat_def carom_bat_defaults(void);
carom_wall_def carom_wall_defaults(void);

// ---- Worlds -------------------------------------------------------------------------------------

typedef struct carom_world carom_world;

/// Balls, bats, walls, goals and pockets are each numbered from 0 as they are added. An id is never
/// given out twice, so a stale one is always caught.
typedef int32_t carom_id;

/// The ids that hits give to the four walls of the border.
enum {
    CAROM_BORDER_TOP = -1,
    CAROM_BORDER_RIGHT = -2,
    CAROM_BORDER_BOTTOM = -3,
    CAROM_BORDER_LEFT = -4,
};

carom_status carom_world_create(const carom_world_def *def, carom_world **world);
void carom_world_destroy(carom_world *world);

/// Each of these copies its definition and stores the new id, unless `id` is NULL. A body that
/// appears on top of another is neither trapped nor flung. On failure nothing changes.
carom_status carom_world_add_ball(carom_world *world, const carom_ball_def *def, carom_id *id);
carom_status carom_world_add_bat(carom_world *world, const carom_bat_def *def, carom_id *id);
carom_status carom_world_add_wall(carom_world *world, const carom_wall_def *def, carom_id *id);

/// A goal reports each crossing of its segment by a ball's centre. It stops nothing.
carom_status carom_world_add_goal(carom_world *world, carom_vec2 from, carom_vec2 to, carom_id *id);

/// A pocket reports each entry of a ball's centre into its circle. It stops nothing.
carom_status carom_world_add_pocket(carom_world *world, carom_vec2 centre, double radius,
                                    carom_id *id);

uint64_t carom_world_tick(const carom_world *world);
carom_vec2 carom_world_gravity(const carom_world *world);
carom_status carom_world_set_gravity(carom_world *world, carom_vec2 gravity);

/// Covers everything that decides later steps.
uint64_t carom_world_hash(const carom_world *world);

/// Sums over the balls in play that have finite mass, and the runners that are present.
typedef struct carom_totals {
    double kinetic_energy;   ///< Of motion, spin and roll.
    double potential_energy; ///< Of gravity and forces (0 at the origin), attraction and springs.
    carom_vec2 momentum;
} carom_totals;

carom_totals carom_world_totals(const carom_world *world);

/// Of the same bodies about a point, spin included. It is positive clockwise on a screen.
double carom_world_angular_momentum(const carom_world *world, carom_vec2 about);

/// A body that starts inside something, or outside the border.
typedef enum carom_kind { CAROM_BALL, CAROM_BAT, CAROM_WALL, CAROM_FLIPPER } carom_kind;
typedef struct carom_overlap {
    carom_kind kind, other_kind;
    carom_id id, other; ///< `other` may be a wall of the border.
} carom_overlap;

/// Looks for a movable body that overlaps something it collides with by more than 1e-9 of the
/// smaller radius, in O(n log n). `found` says whether `overlap` was filled in.
carom_status carom_world_find_overlap(const carom_world *world, carom_overlap *overlap,
                                      bool *found);

// ---- Balls, bats and walls ----------------------------------------------------------------------

typedef enum carom_presence {
    CAROM_IN_PLAY,
    CAROM_HELD, ///< It shows, but stands still and touches nothing, as before a serve.
    CAROM_OUT,  ///< Off the table, as in a pocket. It keeps its id and may come back.
} carom_presence;

typedef struct carom_ball {
    carom_id id;
    carom_presence presence;
    carom_vec2 position, velocity;
    double radius;
    double inverse_mass;
    bool colliding; ///< A bat touched it in the last step.
    bool handled;   ///< That touch gave it an impulse.
} carom_ball;

typedef struct carom_bat {
    carom_id id;
    bool present; ///< An absent bat stands still and touches nothing. Bats start present.
    carom_vec2 position, velocity, target;
    double radius;
} carom_bat;

/// Balls are indexed in id order, from 0 to the count, whatever their presence.
size_t carom_world_ball_count(const carom_world *world);
carom_ball carom_world_ball_at(const carom_world *world, size_t index);
carom_status carom_ball_get(const carom_world *world, carom_id id, carom_ball *result);

/// Puts a ball somewhere else, with no spin or roll.
carom_status carom_ball_place(carom_world *world, carom_id id, carom_vec2 position,
                              carom_vec2 velocity);
carom_status carom_ball_set_presence(carom_world *world, carom_id id, carom_presence presence);

/// Removes its joints too.
carom_status carom_ball_remove(carom_world *world, carom_id id);

/// Angles are in radians. A positive one turns +x toward +y, which is clockwise on a screen.
typedef struct carom_rotation {
    double spin, angle; ///< About the axis through the table.
    carom_vec2 roll;    ///< A sphere's top spin, as the velocity at which it would roll on that.
} carom_rotation;

carom_rotation carom_world_rotation_at(const carom_world *world, size_t index);
carom_status carom_ball_get_rotation(const carom_world *world, carom_id id, carom_rotation *result);

/// These change how a ball moves, and leave it where it is.
carom_status carom_ball_set_velocity(carom_world *world, carom_id id, carom_vec2 velocity);
carom_status carom_ball_set_rotation(carom_world *world, carom_id id, carom_rotation rotation);

/// Bats are never removed, so a bat's index is its id.
size_t carom_world_bat_count(const carom_world *world);
carom_bat carom_world_bat_at(const carom_world *world, size_t index);

/// Steers a bat toward the allowed point nearest to `target`, starting with the next step.
carom_status carom_bat_set_target(carom_world *world, carom_id id, carom_vec2 target);

/// The values of CAROM_PROPERTY_CONTROL.
typedef enum carom_bat_kind {
    CAROM_BAT_POINTER, ///< It goes straight to its target, and strikes with infinite mass.
    CAROM_BAT_RUN,     ///< A runner: it has a mass, and is pushed as a ball is.
    CAROM_BAT_CUE,     ///< It touches nothing, and plays shots.
    CAROM_BAT_BUTTONS, ///< It touches nothing, and has only buttons.
} carom_bat_kind;

enum {
    CAROM_CONTROL_TARGET = 1 << 0,
    CAROM_CONTROL_BUTTONS = 1 << 1,
    CAROM_CONTROL_MOVE = 1 << 2,
    CAROM_CONTROL_SHOT = 1 << 3,
    CAROM_CONTROL_PLACE = 1 << 4,
};

/// Buttons are numbered as the bits of a uint32_t. A runner kicks with the first.
enum { CAROM_BUTTON_KICK = 0, CAROM_BUTTONS_MAX = 32 };

/// How far from a ball's centre a cue may strike it, in radii.
#define CAROM_TIP_MAX 0.5

/// The stroke of a cue. It replaces the ball's velocity, spin and roll.
typedef struct carom_shot {
    carom_id ball;
    carom_vec2 velocity; ///< The bat's max_speed caps it.
    carom_vec2 tip;      ///< Right of the centre, and above it, in radii.
} carom_shot;

/// What a player does with a bat. Each control but `shot` holds until it is given again.
typedef struct carom_controls {
    uint32_t size;  ///< sizeof(carom_controls), since later releases add members at the end.
    uint32_t given; ///< A CAROM_CONTROL_ bit for each control that is set. No other is read.
    carom_vec2 target;
    uint32_t buttons; ///< A bit for each button that is down.
    uint32_t pressed; ///< Buttons that count as down for the next step, even if let go since.
    carom_vec2 move;  ///< A runner's share of its acceleration, cut to 1. It replaces a target.
    carom_shot shot;  ///< Only a cue may play one, and only at a ball that is in play.
    carom_vec2 place; ///< Where a ball in hand goes, before any shot. Only a game reads it.
} carom_controls;

/// Sets the controls that are given, starting with the next step. On failure nothing changes.
carom_status carom_bat_control(carom_world *world, carom_id id, const carom_controls *controls);

/// Puts a bat at rest at the allowed point nearest to `position`, striking nothing on the way.
carom_status carom_bat_place(carom_world *world, carom_id id, carom_vec2 position);

/// A bat that is absent for a step lets go of its buttons and its move.
carom_status carom_bat_set_present(carom_world *world, carom_id id, bool present);

/// Changes how a runner moves, and leaves it where it is. No other bat supports this.
carom_status carom_bat_set_velocity(carom_world *world, carom_id id, carom_vec2 velocity);

bool carom_wall_is_enabled(const carom_world *world, carom_id id);
carom_status carom_wall_set_enabled(carom_world *world, carom_id id, bool enabled);

/// A contact uses the product of two frictions, and a wall's is 1 at first. This is part of how a
/// world is built, so no snapshot holds it. Any wall of the border stands for all four.
carom_status carom_wall_set_friction(carom_world *world, carom_id id, double friction);

/// The properties of balls and bats. Each is the scene key of that name in docs/scenes.md. The
/// numbers are stored in snapshots and recordings, and never change.
enum {
    CAROM_PROPERTY_RADIUS = 0,
    CAROM_PROPERTY_MAX_SPEED = 1,
    CAROM_PROPERTY_RESTITUTION = 2,
    CAROM_PROPERTY_GROUP = 3,
    CAROM_PROPERTY_MASK = 4,
    CAROM_PROPERTY_MASS = 5,
    CAROM_PROPERTY_FORCE_X = 6,
    CAROM_PROPERTY_FORCE_Y = 7,
    CAROM_PROPERTY_DAMPING = 8,
    CAROM_PROPERTY_FRICTION = 9,
    CAROM_PROPERTY_INERTIA = 10, ///< k in I = k m r^2, or INFINITY.
    CAROM_PROPERTY_DRAG = 11,
    CAROM_PROPERTY_ROLLS = 12, ///< 0 or 1.
    CAROM_PROPERTY_SPIN = 13,
    CAROM_PROPERTY_ANGLE = 14,
    CAROM_PROPERTY_ROLL_X = 15,
    CAROM_PROPERTY_ROLL_Y = 16,
    CAROM_PROPERTY_CONTROL = 17, ///< A carom_bat_kind.
    CAROM_PROPERTY_SPAN_X = 18,
    CAROM_PROPERTY_SPAN_Y = 19,
    CAROM_PROPERTY_ACCELERATION = 20,
    CAROM_PROPERTY_KICK_REACH = 21,
    CAROM_PROPERTY_KICK_IMPULSE = 22,
    CAROM_PROPERTY_JUMP = 23,
    CAROM_PROPERTY_AIM = 24,
    CAROM_PROPERTY_GROWTH = 25,
    CAROM_PROPERTY_KICKS = 26,
    CAROM_PROPERTY_ARMED_ACCELERATION = 27,
    CAROM_PROPERTY_ARMED_DAMPING = 28,
};
typedef uint32_t carom_property;

/// These return CAROM_UNSUPPORTED if that kind of body has no such property. A body that is changed
/// counts as put anew where it is, so it may grow into another. On failure nothing changes.
carom_status carom_world_get(const carom_world *world, carom_kind kind, carom_id id,
                             carom_property property, double *value);
carom_status carom_world_set(carom_world *world, carom_kind kind, carom_id id,
                             carom_property property, double value);

// ---- Surfaces, zones, joints and flippers -------------------------------------------------------
// Start each definition from its defaults function, which also fills in its size. The discrete
// solver supports none of these. On failure nothing changes.

/// How a table that is seen from above slows what is on it. Each is a deceleration.
typedef struct carom_surface {
    double sliding, rolling;
    double spinning; ///< In radians a second squared.
} carom_surface;

/// Like walls, the surface, zones and flippers must be the same in a world that is restored.
carom_status carom_world_set_surface(carom_world *world, carom_surface surface);

/// A circle or a polygon, which acts on balls whose centres are inside. Later zones lie on top.
typedef struct carom_zone_def {
    uint32_t size;
    uint32_t mask; ///< The groups that it acts on. Default all.
    carom_vec2 centre;
    double radius;            ///< 0 for a polygon.
    const carom_vec2 *points; ///< A polygon's corners, which are copied.
    size_t point_count;       ///< From 3 to CAROM_ZONE_POINTS_MAX, or 0 for a circle.
    carom_vec2 gravity;       ///< It is added to the world's.
    carom_surface surface;
    bool has_surface; ///< If false, whatever lies under it counts.
    bool enabled;     ///< Default true.
} carom_zone_def;

enum { CAROM_ZONE_POINTS_MAX = 256 };

void carom_zone_defaults(carom_zone_def *def, size_t size);
carom_status carom_world_add_zone(carom_world *world, const carom_zone_def *def, carom_id *id);
bool carom_zone_is_enabled(const carom_world *world, carom_id id);
carom_status carom_zone_set_enabled(carom_world *world, carom_id id, bool enabled);

/// In place of a ball's id, for the end of a joint that is fixed to the table.
enum { CAROM_FIXED = -1 };

/// Keeps the distance between its ends within a range. It collides with nothing.
typedef struct carom_joint_def {
    uint32_t size;
    carom_id from, to;               ///< At least one is a ball. Default CAROM_FIXED.
    carom_vec2 from_point, to_point; ///< Where a fixed end is.
    double min_length, max_length;   ///< Below 0, the default, is the distance when it is added.
    double stiffness;                ///< Force for each unit of stretch. Default INFINITY.
    double damper;                   ///< Force for each unit of the speed of stretching.
    uint64_t tag;                    ///< The caller's own. Snapshots hold it.
} carom_joint_def;

void carom_joint_defaults(carom_joint_def *def, size_t size);
carom_status carom_world_add_joint(carom_world *world, const carom_joint_def *def, carom_id *id);
carom_status carom_joint_remove(carom_world *world, carom_id id);

/// Joints are indexed in id order. This returns the id, and fills as much of `def` as its `size`.
size_t carom_world_joint_count(const carom_world *world);
carom_id carom_world_joint_at(const carom_world *world, size_t index, carom_joint_def *def);

/// Everything within `radius` of a segment from `pivot`. It turns toward the angle `raised` while
/// the seat `bat` holds `button`, and otherwise toward `rest`. It strikes with infinite mass.
typedef struct carom_flipper_def {
    uint32_t size;
    carom_id bat; ///< It must have been added already.
    uint32_t button;
    carom_vec2 pivot;
    double length, radius;
    double rest, raised;
    double speed;                 ///< In radians a second.
    double restitution, friction; ///< Default 1.
    carom_layers layers;
} carom_flipper_def;

/// No flipper's `rest` or `raised` may be larger than this in magnitude: two turns.
#define CAROM_FLIPPER_ANGLE_MAX 12.6

void carom_flipper_defaults(carom_flipper_def *def, size_t size);
carom_status carom_world_add_flipper(carom_world *world, const carom_flipper_def *def,
                                     carom_id *id);

/// Flippers are never removed, so a flipper's index is its id.
size_t carom_world_flipper_count(const carom_world *world);
double carom_world_flipper_angle(const carom_world *world, size_t index);

// ---- Stepping -----------------------------------------------------------------------------------

typedef enum carom_event_type {
    CAROM_EVENT_HIT,    ///< `ball` struck `other`, which is of the kind `with`.
    CAROM_EVENT_GOAL,   ///< `ball` crossed the goal `other`.
    CAROM_EVENT_POCKET, ///< `ball` entered the pocket `other`.
    CAROM_EVENT_ENTER,  ///< `ball` entered the zone `other`.
    CAROM_EVENT_LEAVE,  ///< `ball` left the zone `other`.
    CAROM_EVENT_KICK,   ///< `ball` was kicked by the bat `other`.
    CAROM_EVENT_BUMP,   ///< A runner's hit on anything but a movable ball. `ball` is the bat's id.
} carom_event_type;

typedef struct carom_event {
    carom_event_type type;
    carom_kind with;
    carom_id ball, other;
    double time;       ///< The share of the step that had passed, from 0 to 1.
    carom_vec2 point;  ///< The point of contact, or the ball's centre.
    carom_vec2 normal; ///< Of a hit: the unit vector from `other` toward `ball`.
    double impulse;    ///< Of a hit: the momentum that `ball` gained along `normal`.
} carom_event;

/// Working memory for steps, which grows to fit the largest. Worlds on one thread can share one.
/// It carries nothing from one step to the next.
typedef struct carom_scratch carom_scratch;

/// Returns NULL if out of memory.
carom_scratch *carom_scratch_create(void);
void carom_scratch_destroy(carom_scratch *scratch);

/// The limits on a step's work. What spends one stands still for the rest of the tick.
typedef enum carom_budget {
    CAROM_BUDGET_IMPACTS,     ///< Of one ball. It counts once for each ball that it stops.
    CAROM_BUDGET_SWEEP,       ///< Of all the impacts in a tick.
    CAROM_BUDGET_PREDICTIONS, ///< Of the first look for impacts.
    CAROM_BUDGET_CONTACTS,    ///< Of the search for resting contacts, which stops nothing.
    CAROM_BUDGET_JOINTS,      ///< Of the substeps of joined balls, which then lose energy.
    CAROM_BUDGET_ATTRACTION,  ///< Of the pairs that attract exactly, which stops nothing.
} carom_budget;

/// How often a budget has been spent, in all the steps that have used this scratch.
uint64_t carom_scratch_spent(const carom_scratch *scratch, carom_budget budget);

/// The events of a step, in order of time. They last until the scratch is next used.
typedef struct carom_events {
    const carom_event *items;
    size_t count;
} carom_events;

/// Advances one tick, with bounded work. Hits are reported only if `hits` is set, which never
/// changes the outcome. Allocates nothing once the world and the scratch are warm.
carom_status carom_world_step(carom_world *world, carom_scratch *scratch, bool hits,
                              carom_events *events);

// ---- Snapshots ----------------------------------------------------------------------------------

/// Writes all that can change in a world, and returns the size needed. If that is more than
/// `capacity`, the bytes are of no use. They mean the same on every machine.
size_t carom_world_snapshot(const carom_world *world, void *bytes, size_t capacity);

/// Loads a snapshot into a world that was built with the same bats and walls. It then steps bit for
/// bit as the original does. A snapshot of another release loads too, perhaps less the solver's
/// memory of contacts. The bytes are not trusted; on failure nothing changes.
carom_status carom_world_restore(carom_world *world, const void *bytes, size_t size);

// ---- Scenes -------------------------------------------------------------------------------------
// A scene is plain data: a table, how it looks, and the rules of a match on it.

enum {
    CAROM_TEAMS_MAX = 16,
    CAROM_LAYERS_MAX = 32,
    CAROM_NAME_SIZE = 64,
    CAROM_NO_TEAM = -1,
};

/// "#rgb", "#rrggbb" or "#rrggbbaa", or "" to leave the choice to the client.
typedef char carom_color[10];

typedef struct carom_team {
    char name[CAROM_NAME_SIZE];
    carom_color color;
} carom_team;

typedef struct carom_scene_ball {
    carom_ball_def body;
    carom_id id; ///< Its id in the game that was described. A new game numbers its balls from 0.
    bool scores; ///< Whether goals count it. Default true.
    carom_color color;
} carom_scene_ball;

typedef struct carom_scene_bat {
    carom_bat_def body;
    int team; ///< An index into `teams`, or CAROM_NO_TEAM.
    carom_color color;
} carom_scene_bat;

typedef struct carom_scene_wall {
    carom_wall_def body;
    bool visible; ///< Default true.
    carom_color color;
} carom_scene_wall;

typedef struct carom_goal {
    carom_vec2 from, to;
    int team; ///< The team that gains a point.
} carom_goal;

typedef struct carom_pocket {
    carom_vec2 centre;
    double radius;
} carom_pocket;

/// A box that breaks after so many hits. In the world it is four walls, after the scene's own.
typedef struct carom_brick {
    carom_box box;
    int hits;   ///< Default 1.
    int points; ///< Default 1.
    carom_color color;
} carom_brick;

typedef enum carom_shape {
    CAROM_SHAPE_LINE,   ///< `from` and `to`; an arc with `through`.
    CAROM_SHAPE_RECT,   ///< Opposite corners `from` and `to`, rounded by `radius`.
    CAROM_SHAPE_CIRCLE, ///< Centre `at` and `radius`.
    CAROM_SHAPE_TEXT,   ///< `text` centred on `at`, in letters `size` high.
} carom_shape;

/// Paint on the table. Nothing collides with it.
typedef struct carom_marking {
    carom_shape shape;
    carom_vec2 from, to, through, at;
    bool is_arc, dashed;
    double radius, size;
    double width; ///< Of the stroke; 0 leaves it to the client.
    carom_color color, fill;
    char text[CAROM_NAME_SIZE];
} carom_marking;

typedef struct carom_palette {
    carom_color background, walls, balls, bats;
} carom_palette;

/// A ball is served from where the scene starts it, with the velocity that the scene gives it,
/// unless these say otherwise. A serve goes to the side that conceded.
typedef struct carom_serve {
    double offset; ///< Moves the ball this far toward that side's goal.
    double speed;  ///< If above 0, sends the ball toward that goal.
    double spread; ///< A moving serve gains a random sideways speed of up to this.
    bool bats;     ///< Whether the bats go back to their starts too.
} carom_serve;

typedef struct carom_rules {
    int points;         ///< The first team to reach this wins; 0 for no limit.
    double time_s;      ///< The length of a match; 0 for no limit.
    double countdown_s; ///< Before the first serve. Default 3.
    int lives;          ///< 0 for no limit.
    bool bots;          ///< Whether built-in bots take the empty seats.
    int players;        ///< The fewest bats to play with. Each team needs one in any case.
    double pause_s;     ///< The countdown before each later serve or turn. Default 1.
    bool overtime;      ///< Whether a tie at the time limit plays on. Default true.
    bool play_on;       ///< Whether a ball that has scored stays in play, with no serve.
    carom_serve serve;
    bool has_field;
    carom_box field;     ///< A ball whose centre leaves it costs a life, and is served again.
    carom_vec2 pace;     ///< The least speed of a ball along each axis.
    double free_after_s; ///< Serves a ball that is out of reach this long. Default 5; 0 for never.
    double idle_s;       ///< Serves a ball untouched this long, or passes the turn; 0 for never.
    bool turns;          ///< Whether teams take one shot at a time.
    double rest_speed;   ///< A shot is over once no ball is faster; 0 for 1% of the longer side.
} carom_rules;

/// How far, either way along each axis, a seeded reset may move things from the scene's values.
typedef struct carom_variation {
    carom_vec2 ball, velocity; ///< Of each ball that a bat can strike, at the start and each serve.
    carom_vec2 bat;
} carom_variation;

typedef struct carom_scene {
    carom_world_def world;
    char title[2 * CAROM_NAME_SIZE];
    char description[8 * CAROM_NAME_SIZE];
    carom_palette colors;
    bool has_rules;
    carom_rules rules;
    carom_variation vary;
    carom_team teams[CAROM_TEAMS_MAX];
    char layers[CAROM_LAYERS_MAX][CAROM_NAME_SIZE]; ///< The name of each bit; 0 is "default".
    size_t team_count, layer_count;

    // These arrays come from malloc and belong to the scene.
    carom_scene_ball *balls;
    carom_scene_bat *bats;
    carom_scene_wall *walls;
    carom_goal *goals;
    carom_pocket *pockets;
    carom_brick *bricks;
    carom_marking *markings;
    size_t ball_count, bat_count, wall_count, goal_count, pocket_count, brick_count, marking_count;
} carom_scene;

carom_scene carom_scene_defaults(void);
carom_scene_ball carom_scene_ball_defaults(void);
carom_scene_bat carom_scene_bat_defaults(void);
carom_scene_wall carom_scene_wall_defaults(void);
carom_brick carom_brick_defaults(void);
carom_rules carom_rules_defaults(void);

/// Frees the scene's arrays, and leaves it empty.
void carom_scene_release(carom_scene *scene);

/// A scene as the engine holds it, with room for what a carom_scene has no member for.
typedef struct carom_model carom_model;

/// Copies the scene, which is checked when a game is made from it.
carom_status carom_model_create(const carom_scene *scene, carom_model **model);
void carom_model_destroy(carom_model *model);

/// As carom_world_get and carom_world_set, for the ball or the bat at `index`.
carom_status carom_model_get(const carom_model *model, carom_kind kind, size_t index,
                             carom_property property, double *value);
carom_status carom_model_set(carom_model *model, carom_kind kind, size_t index,
                             carom_property property, double value);

// ---- Games --------------------------------------------------------------------------------------
// A game is a world under a scene's rules. It changes through inputs and steps alone, so those
// are all that a recording needs.

typedef struct carom_game carom_game;

/// Starts at tick 0 with every bat present. The scene or model must outlive the game, unchanged.
carom_status carom_game_create(const carom_scene *scene, carom_game **game);
carom_status carom_game_from_model(const carom_model *model, carom_game **game);
void carom_game_destroy(carom_game *game);

const carom_world *carom_game_world(const carom_game *game);
const carom_model *carom_game_model(const carom_game *game);
const carom_scene *carom_game_scene(const carom_game *game); ///< NULL if made from a model.

/// Fills `scene` with the game's scene as inputs have left it: with added balls, without removed
/// ones, and with the present gravity and walls. Release it with carom_scene_release. Returns
/// CAROM_UNSUPPORTED if the game has something that a carom_scene cannot hold.
carom_status carom_game_describe(const carom_game *game, carom_scene *scene);

/// Changes whenever carom_game_describe would give another answer. It is 0 for a new game, and
/// has no order.
uint64_t carom_game_scene_version(const carom_game *game);

/// The numbers are stored in recordings, and never change.
typedef enum carom_input_type {
    CAROM_INPUT_TARGET = 0,      ///< Steers the bat `id` toward `point`.
    CAROM_INPUT_PRESENT = 1,     ///< Puts the bat `id` on the table or takes it off, by `on`.
    CAROM_INPUT_RESTART = 2,     ///< Back to the scene's start, with a countdown. Ticks count on.
    CAROM_INPUT_RESET = 3,       ///< As a restart, but with no countdowns, and varied by `seed`.
    CAROM_INPUT_ADD_BALL = 4,    ///< Adds `ball`, which gets the next id.
    CAROM_INPUT_PLACE_BALL = 5,  ///< Puts the ball `id` in play at `point` with `velocity`.
    CAROM_INPUT_REMOVE_BALL = 6, ///< Removes the ball `id` for good.
    CAROM_INPUT_SWITCH_WALL = 7, ///< Enables or disables the wall `id`, by `on`.
    CAROM_INPUT_GRAVITY = 8,     ///< Sets gravity to `point`.
    CAROM_INPUT_SCORE = 9,       ///< Sets the score of the team `id` to `score`.
    CAROM_INPUT_END = 10, ///< Ends the match. The team `id` wins; CAROM_NO_TEAM goes by score.
} carom_input_type;

typedef struct carom_input {
    carom_input_type type;
    carom_id id;
    bool on;
    int32_t score;
    uint64_t seed;
    carom_vec2 point, velocity;
    const carom_scene_ball *ball;
} carom_input;

/// Applies an input between two steps. On failure nothing changes. A restart or a reset also
/// undoes the inputs that changed the scene: balls that come back do so under new ids. After a
/// reset there are no more countdowns.
carom_status carom_game_apply(carom_game *game, const carom_input *input);

/// Applies a seat's controls between two steps, as carom_bat_control does. A reset lets go of them.
carom_status carom_game_control(carom_game *game, carom_id bat, const carom_controls *controls);

/// These change a game between two steps, as the world's functions of like names do. A ball stays
/// where it is, and a bat keeps its control. A restart or a reset undoes them all.
carom_status carom_game_push_ball(carom_game *game, carom_id ball, carom_vec2 impulse);
carom_status carom_game_push_bat(carom_game *game, carom_id runner, carom_vec2 impulse);
carom_status carom_game_set_velocity(carom_game *game, carom_id ball, carom_vec2 velocity);
carom_status carom_game_set(carom_game *game, carom_kind kind, carom_id id, carom_property property,
                            double value);
carom_status carom_game_place_bat(carom_game *game, carom_id bat, carom_vec2 position);
carom_status carom_game_add_joint(carom_game *game, const carom_joint_def *def, carom_id *id);
carom_status carom_game_remove_joint(carom_game *game, carom_id joint);
carom_status carom_game_switch_zone(carom_game *game, carom_id zone, bool enabled);

typedef enum carom_phase {
    CAROM_PHASE_WAITING,   ///< Too few bats are present. Those that are can move.
    CAROM_PHASE_COUNTDOWN, ///< Before a serve.
    CAROM_PHASE_PLAYING,   ///< Always, in a scene without rules, until an input ends it.
    CAROM_PHASE_OVER,
} carom_phase;

typedef struct carom_match {
    carom_phase phase;
    double clock_s;     ///< Time left under a time limit, otherwise time played.
    double countdown_s; ///< Time until the serve, during a countdown.
    int winner;         ///< A team, or CAROM_NO_TEAM: not over, a draw, or out of lives.
    int turn;           ///< The team to play, or CAROM_NO_TEAM if all play at once.
    int lives;
    int32_t score[CAROM_TEAMS_MAX];
} carom_match;

carom_match carom_game_match(const carom_game *game);

/// Whether inputs have left the bat present. Under rules with turns, the world also has it absent
/// while it is not its turn.
bool carom_game_bat_is_seated(const carom_game *game, carom_id bat);

/// The hits that a brick can still take; 0 once it is broken.
int carom_game_brick_hits(const carom_game *game, size_t brick);

/// The numbers are stored in recordings, and never change.
typedef enum carom_game_event_type {
    CAROM_GAME_GOAL = 0,   ///< `team` scored with `ball` in the goal `other`.
    CAROM_GAME_POCKET = 1, ///< `ball` fell into the pocket `other`, for `team` if any.
    CAROM_GAME_BRICK = 2,  ///< `ball` struck the brick `other`, for `team` if any.
    CAROM_GAME_SERVE = 3,  ///< `ball` was put in play.
    CAROM_GAME_FREED = 4,  ///< `ball` was out of every bat's reach, and has been freed.
    CAROM_GAME_LIFE = 5,   ///< `ball` cost a life.
    CAROM_GAME_OVER = 6,   ///< The match ended, and `team` won if any.
} carom_game_event_type;

/// A member that does not apply is -1.
typedef struct carom_game_event {
    carom_game_event_type type;
    int team;
    carom_id ball, other;
} carom_game_event;

/// What happened in a step. It lasts until the game or the scratch is next used.
typedef struct carom_report {
    const carom_game_event *events;
    size_t event_count;
    carom_events world; ///< What the world reported: it has every hit, if `hits` was set.
} carom_report;

carom_status carom_game_step(carom_game *game, carom_scratch *scratch, bool hits,
                             carom_report *report);

/// Covers the world and the match. Taking a bat off and putting it back before a step changes
/// nothing.
uint64_t carom_game_hash(const carom_game *game);

/// As for worlds. The game to restore must have been made from the same scene.
size_t carom_game_snapshot(const carom_game *game, void *bytes, size_t capacity);
carom_status carom_game_restore(carom_game *game, const void *bytes, size_t size);

// ---- Bots ---------------------------------------------------------------------------------------
// A bot reads a game and answers with a seat's controls. docs/bots.md says how it thinks.

typedef enum carom_strength { CAROM_BOT_EASY, CAROM_BOT_MEDIUM, CAROM_BOT_HARD } carom_strength;

typedef struct carom_bot carom_bot;

/// One tick as a player sees it. Of each body, the id, presence, position, velocity and radius
/// count.
typedef struct carom_view {
    const carom_ball *balls;
    const carom_bat *bats;
    size_t ball_count, bat_count;
    carom_phase phase;
    int turn;
    const int32_t *brick_hits; ///< For each brick, as carom_game_brick_hits; NULL if not known.
} carom_view;

/// The scene must outlive the bot. The same seed and views give the same targets.
carom_status carom_bot_create(const carom_scene *scene, carom_id bat, carom_strength strength,
                              uint64_t seed, carom_bot **bot);
carom_status carom_bot_from_model(const carom_model *model, carom_id bat, carom_strength strength,
                                  uint64_t seed, carom_bot **bot);
void carom_bot_destroy(carom_bot *bot);

/// Call one of these three once a tick. The view or the game must be of the bot's scene. The first
/// two return the bat's next target, which is all that a pointer bat needs.
carom_vec2 carom_bot_think(carom_bot *bot, const carom_view *view);
carom_vec2 carom_bot_play(carom_bot *bot, const carom_game *game);

/// Plays any kind of seat. It fills as much of `controls` as its `size`, for carom_game_control.
/// If `given` is 0, there is nothing to change.
void carom_bot_control(carom_bot *bot, const carom_game *game, carom_controls *controls);

/// The thinking that a bot has done in all. It is counted, so it is the same on every run: a unit
/// is about the cost of moving one ball for one tick.
uint64_t carom_bot_work(const carom_bot *bot);

#ifdef __cplusplus
}
#endif

#endif
