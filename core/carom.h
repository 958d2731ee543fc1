// libcarom: deterministic 2D ball-and-bat physics. It needs libm and nothing else.
//
// The origin is the top left corner and y grows downward. Time is in seconds; length and mass are
// in any consistent units. The same calls give the same bits on every supported machine.
// There is no global state: different worlds may be used from different threads.
#ifndef CAROM_H
#define CAROM_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CAROM_VERSION "0.1.0"

/// Rises whenever the same inputs could give another hash.
#define CAROM_PHYSICS_REVISION 1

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

/// Sums over the balls in play that have finite mass.
typedef struct carom_totals {
    double kinetic_energy;
    double potential_energy; ///< Of gravity and constant forces (0 at the origin), and attraction.
    carom_vec2 momentum;
} carom_totals;

carom_totals carom_world_totals(const carom_world *world);

/// A body that starts inside something, or outside the border.
typedef enum carom_kind { CAROM_BALL, CAROM_BAT, CAROM_WALL } carom_kind;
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
carom_status carom_ball_place(carom_world *world, carom_id id, carom_vec2 position,
                              carom_vec2 velocity);
carom_status carom_ball_set_presence(carom_world *world, carom_id id, carom_presence presence);
carom_status carom_ball_remove(carom_world *world, carom_id id);

/// Bats are never removed, so a bat's index is its id.
size_t carom_world_bat_count(const carom_world *world);
carom_bat carom_world_bat_at(const carom_world *world, size_t index);

/// Steers a bat toward the allowed point nearest to `target`, starting with the next step.
carom_status carom_bat_set_target(carom_world *world, carom_id id, carom_vec2 target);

/// Puts a bat at rest at the allowed point nearest to `position`, striking nothing on the way.
carom_status carom_bat_place(carom_world *world, carom_id id, carom_vec2 position);
carom_status carom_bat_set_present(carom_world *world, carom_id id, bool present);

bool carom_wall_is_enabled(const carom_world *world, carom_id id);
carom_status carom_wall_set_enabled(carom_world *world, carom_id id, bool enabled);

// ---- Stepping -----------------------------------------------------------------------------------

typedef enum carom_event_type {
    CAROM_EVENT_HIT,    ///< `ball` struck `other`, which is of the kind `with`.
    CAROM_EVENT_GOAL,   ///< `ball` crossed the goal `other`.
    CAROM_EVENT_POCKET, ///< `ball` entered the pocket `other`.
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
/// bit as the original does. A snapshot of another physics revision loads too, less the solver's
/// memory of contacts. The bytes are not trusted; on failure nothing changes.
carom_status carom_world_restore(carom_world *world, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif

#endif
