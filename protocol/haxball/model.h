// A stadium on its way to a scene. It is read, then laid out, then built. Until the last step it
// keeps HaxBall's units: the origin is at the centre, and time is in ticks of 1/60 s.
#ifndef CAROM_HAXBALL_MODEL_H
#define CAROM_HAXBALL_MODEL_H

#include "core/base/numeric.h"
#include "core/game/model.h"
#include "protocol/json/json.h"

// clang-format off
#define STADIUM_NOTES(X) \
    X(JOINT, "joints", "dropped") \
    X(KICK_OFF, "kick-off barriers", "dropped") \
    X(RESET, "discs that a kick-off resets", "left where they are") \
    X(SPAWN, "spawn points after each team's first", "dropped") \
    X(SEATS, "spawn points with no seat", "dropped") \
    X(KICKING, "kickback, a kick that pulls, or other physics while kicking", "dropped") \
    X(PLAYER_GRAVITY, "gravity on players", "dropped") \
    X(DEAD_BAT, "player bounce below 0.5", "raised to 0.5, since a bat cannot kick") \
    X(NEGATIVE_BOUNCE, "negative bounce", "clamped to 0") \
    X(DAMPING, "damping above 1", "clamped to 1") \
    X(RADIUS, "radius of 0 or less", "dropped, or given the usual size if a ball or a player") \
    X(MAGNITUDE, "absurd magnitudes", "clamped") \
    X(OPEN_END, "segment ends with no solid vertex", "made round") \
    X(END_BOUNCE, "segment ends with a bounce of their own", "given the segment's") \
    X(GIANT, "giant immovable discs", "made into straight walls") \
    X(UNREADABLE, "values of the wrong type", "ignored") \
    X(BAD_SEGMENT, "segments whose vertexes do not exist", "dropped") \
    X(BAD_JOINT, "joints whose discs do not exist", "dropped") \
    X(BAD_PLANE, "planes with no normal", "dropped") \
    X(BAD_GOAL, "goals with no team or no length", "dropped") \
    X(NO_CAMERA, "missing or absurd width and height", "taken from the walls") \
    X(NO_BALL, "stadiums with no ball to play", "given one at the centre") \
    X(FIXED_SPEED, "speed or gravity on immovable discs", "dropped") \
    X(OUT_OF_VIEW, "things outside the view", "dropped") \
    X(MOVED, "discs or spawns that start overlapped or out of bounds", "moved") \
    X(NO_ROOM, "overlapped things with no room to move", "dropped") \
    X(SHUT_IN, "spawns that are walled off from the ball", "moved")
// clang-format on

#define STADIUM_NOTE_NAME(name, what, fate) NOTE_##name,
typedef enum stadium_note { STADIUM_NOTES(STADIUM_NOTE_NAME) NOTE_COUNT } stadium_note;

/// HaxBall's collision flags, renumbered as the scene's layers. Its "wall" is our "default", so
/// that a wall drawn later in the editor stops the ball.
enum {
    FLAG_WALL = 1 << 0,
    FLAG_BALL = 1 << 1,
    FLAG_RED = 1 << 2,
    FLAG_BLUE = 1 << 3,
    FLAG_RED_KO = 1 << 4,
    FLAG_BLUE_KO = 1 << 5,
    FLAG_KICK = 1 << 6,
    FLAG_SCORE = 1 << 7,
    FLAG_ALL = (1 << 6) - 1,
    FLAGS_KICK_OFF = FLAG_RED_KO | FLAG_BLUE_KO,
    HAXBALL_FLAG_COUNT = 12,
    // Ours. They let bats strike a disc that players could kick but not touch.
    FLAG_BAT = 1 << 12,
    FLAG_STRUCK = 1 << 13,
    FLAG_COUNT = 14,
};
extern const char *const stadium_flag_names[FLAG_COUNT];

enum { TEAM_RED, TEAM_BLUE, TEAM_COUNT };

/// A team has a seat for each spawn point, within these limits.
enum { SEATS_MIN = 4, SEATS_MAX = 12 };

/// Nothing lies farther from the origin than this along an axis.
#define STADIUM_REACH 1e7

/// The colour of what HaxBall calls "transparent".
#define STADIUM_CLEAR "#00000000"

/// A vertex, a segment or a plane.
typedef struct barrier {
    enum { BARRIER_POINT, BARRIER_LINE, BARRIER_ARC, BARRIER_PLANE } kind;
    carom_vec2 from, to;
    carom_vec2 through, centre; ///< Of an arc, which runs clockwise on a screen.
    carom_vec2 normal;          ///< Of a plane, which allows normal . p >= distance.
    double distance;
    size_t ends[2]; ///< Of a segment: the barriers that are its vertexes.
    carom_side side;
    double bounce;
    carom_layers layers;
    bool visible, dropped;
    bool is_covered, is_needed; ///< Of a vertex: some wall's end does its job, or some cannot.
    carom_color color;
} barrier;

typedef struct disc {
    carom_vec2 position, speed, gravity;
    double radius, inverse_mass, bounce, damping;
    carom_layers layers;
    carom_color color;
    size_t number; ///< As joints count the file's discs.
    carom_id id;   ///< Of its ball in the scene, once that is built.
    bool dropped;
    bool jointed;
    bool live;   ///< It moves, or something that moves can touch it. Otherwise it is only paint.
    bool placed; ///< Its start is settled, so that others must keep clear of it.
} disc;

typedef struct stadium_joint {
    disc *ends[2];
    double min_length, max_length;
    double strength; ///< INFINITY if it is rigid.
    carom_color color;
} stadium_joint;

typedef struct stadium_goal {
    carom_vec2 from, to;
    int owner; ///< The team that concedes.
    bool dropped;
} stadium_goal;

typedef struct backdrop {
    enum { BACKDROP_NONE, BACKDROP_GRASS, BACKDROP_HOCKEY } kind;
    carom_vec2 half_size;
    double circle_radius, corner_radius, goal_line;
    carom_color color;
} backdrop;

typedef struct stadium {
    bool as_bats; ///< Players become two bats that follow a pointer, and not teams of runners.
    char name[2 * CAROM_NAME_SIZE];
    carom_vec2 camera; ///< Half the view, or 0 where the file gives nothing usable.
    backdrop backdrop;
    barrier *barriers;
    disc *discs; ///< With room for one more.
    stadium_goal *goals;
    stadium_joint *joints;
    size_t barrier_count, disc_count, goal_count, joint_count;
    size_t numbered_count; ///< Discs of the file so far, with those that were not kept.
    disc players[TEAM_COUNT * SEATS_MAX]; ///< Red and blue by turns. A dropped one has no seat.
    size_t player_count;
    size_t spawn_counts[TEAM_COUNT];
    double acceleration, kick_strength;
    double kicking_acceleration, kicking_damping; ///< Of a player whose kick is armed.
    bool resets_all; ///< A kick-off puts back every disc, and not just the ball.
    size_t notes[NOTE_COUNT];

    // Set by the layout.
    disc *ball;
    carom_box frame; ///< What becomes the scene's `size`.
    carom_box areas[TEAM_COUNT];
    size_t work; ///< Distances measured so far. Searches give up when it runs high.
} stadium;

static inline bool box_holds(carom_box box, carom_vec2 point, double radius) {
    return point.x - radius >= box.left && point.x + radius <= box.right &&
           point.y - radius >= box.top && point.y + radius <= box.bottom;
}

/// The layers that a player can meet at some time: during a kick-off, a runner meets more.
static inline carom_layers player_reach(const stadium *place, const disc *player) {
    return (carom_layers){player->layers.group,
                          player->layers.mask | (place->as_bats ? 0 : FLAGS_KICK_OFF)};
}

/// HaxBall's own ball.
disc stadium_default_ball(void);

/// Fills in a zeroed stadium. Its arrays are the caller's to free, on failure too.
bool stadium_read(const struct cJSON *root, stadium *out, json_error *error);

/// Chooses the ball and the frame, and moves or drops things until the start is a legal one.
void stadium_lay_out(stadium *place);

/// Returns false if out of memory. The scene is the caller's to release in any case.
bool stadium_build(stadium *place, carom_model *scene);

// ---- Geometry, from space.c -------------------------------------------------------------

carom_vec2 nearest_on_segment(carom_vec2 from, carom_vec2 to, carom_vec2 point);

/// The distance from a point to a barrier. It is negative behind a plane.
double barrier_distance(const barrier *wall, carom_vec2 point);

/// Cuts a plane or a straight segment to a box. Returns false if none of the barrier is in it.
bool barrier_clip(barrier *wall, carom_box box);

/// The distance from a point to the nearest barrier that stops such a disc, or INFINITY.
double stadium_clearance(stadium *place, const disc *body, carom_vec2 point);

/// Moves a disc to the nearest spot in `box` where it overlaps nothing, trying so many rings of
/// spots around it. Returns false if there is none, and leaves it where the search began.
bool stadium_find_spot(stadium *place, disc *body, carom_box box, int rings);

/// Drops all that a disc overlaps, but for the ball and the players.
void stadium_make_room(stadium *place, const disc *body);

/// Whether a player can walk to the ball. If that cannot be told cheaply, the answer is yes.
bool stadium_can_reach_ball(stadium *place, int team);

#endif
