// What a client can ask, read from bytes into a checked struct. docs/protocol.md has the meanings.
#ifndef CAROM_WIRE_REQUEST_H
#define CAROM_WIRE_REQUEST_H

#include "protocol/carom_scene.h"
#include "protocol/json/json.h"
#include "protocol/wire/errors.h"

enum {
    PROTOCOL_VERSION = 1,
    NAME_SIZE = 65,    ///< Of a room, a player or a scene, with its NUL.
    SECRET_SIZE = 257, ///< Of a token or a key.
    REQUEST_ID_SIZE = 128,
    REQUEST_DATA_MAX = 1024,
    REQUEST_TICKS_MAX = 600,
};

// The first is looked for first, and is nearly all of the traffic.
#define REQUEST_MAP(X)                                                                             \
    X(BAT, bat)                                                                                    \
    X(PING, ping)                                                                                  \
    X(JOIN, join)                                                                                  \
    X(LEAVE, leave)                                                                                \
    X(REMATCH, rematch)                                                                            \
    X(RESET, reset)                                                                                \
    X(DATA, data)                                                                                  \
    X(ROOMS, rooms)                                                                                \
    X(CLOSE, close)                                                                                \
    X(GEOMETRY, geometry)                                                                          \
    X(PAUSE, pause)                                                                                \
    X(RESUME, resume)                                                                              \
    X(STEP, step)                                                                                  \
    X(RESTART, restart)                                                                            \
    X(KICK, kick)                                                                                  \
    X(BOTS, bots)                                                                                  \
    X(ADD_BALL, add_ball)                                                                          \
    X(PLACE_BALL, place_ball)                                                                      \
    X(REMOVE_BALL, remove_ball)                                                                    \
    X(SWITCH_WALL, switch_wall)                                                                    \
    X(SET_GRAVITY, set_gravity)                                                                    \
    X(SET_SCORE, set_score)                                                                        \
    X(END, end)

typedef enum request_type {
#define X(type, name) REQUEST_##type,
    REQUEST_MAP(X)
#undef X
        REQUEST_TYPE_COUNT
} request_type;

const char *request_type_name(request_type type);

typedef enum join_role { ROLE_PLAYER, ROLE_SPECTATOR } join_role;
typedef enum join_stream { STREAM_FULL, STREAM_CHANGES } join_stream;
typedef enum room_clock { ROOM_REALTIME, ROOM_LOCKSTEP } room_clock;

/// The first three are the values of carom_strength.
typedef enum room_bots { BOTS_EASY, BOTS_MEDIUM, BOTS_HARD, BOTS_NONE, BOTS_BY_SCENE } room_bots;

/// The words for these on the wire, each list ended by NULL.
extern const char *const room_clock_names[], *const room_bots_names[];

typedef struct bat_request {
    carom_vec2 target;
    int64_t seq;  ///< -1 if none.
    carom_id bat; ///< -1 for the sender's first.
    int ticks;
} bat_request;

typedef struct scene_choice {
    char name[NAME_SIZE];
    const struct cJSON *object; ///< If not NULL, read it with request_read_scene.
} scene_choice;

/// An empty text means that the field was left out.
typedef struct join_request {
    char room[NAME_SIZE], name[NAME_SIZE];
    char token[SECRET_SIZE], key[SECRET_SIZE], admin[SECRET_SIZE];
    join_role role;
    join_stream stream;
    bool has_token, queue, exact, hits;
    int bats;
    double rate; ///< 0 for every tick.

    scene_choice scene;
    bool unlisted;
    room_clock clock;
    room_bots bots;
    double timeout_s; ///< Negative for the server's.
} join_request;

typedef enum geometry_op { GEOMETRY_ORIENT, GEOMETRY_INTERSECT, GEOMETRY_REFLECT } geometry_op;

typedef struct geometry_request {
    geometry_op op;
    carom_vec2 a, b, c, d, direction, normal;
} geometry_request;

/// `rooms` and `close`.
typedef struct admin_request {
    char room[NAME_SIZE], key[SECRET_SIZE], admin[SECRET_SIZE];
} admin_request;

typedef struct data_request {
    char json[REQUEST_DATA_MAX + 1];
    int32_t to; ///< 0 if none.
} data_request;

/// `reset`, and what hosts send. Each uses the members that it needs.
typedef struct host_request {
    carom_input input;
    char team[CAROM_NAME_SIZE];
    int32_t player;
    int ticks;
    room_bots bots;
    const struct cJSON *ball; ///< Read it with request_read_ball.
} host_request;

typedef struct request {
    request_type type;
    char id[REQUEST_ID_SIZE]; ///< As JSON, or empty.
    struct cJSON *tree;
    union {
        bat_request bat;
        join_request join;
        geometry_request geometry;
        admin_request admin;
        data_request data;
        host_request host;
    };
} request;

/// Why a request is turned down.
typedef struct refusal {
    error_code code;
    json_error why;
} refusal;

/// Fills in a refusal, about the field `place` unless that is NULL. Returns false.
bool refuse(refusal *refusal, error_code code, const char *place, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/// Release the request afterwards, whether or not it was read. Its `id` is set if at all possible.
bool request_read(request *request, const char *text, size_t length, int nesting_max,
                  refusal *refusal);
void request_release(request *request);

/// Finds the `id` of a request that is refused unread, as JSON. It is empty if there is none.
void request_find_id(const char *text, size_t length, char id[REQUEST_ID_SIZE]);

/// Reads the scene object of a `join`.
bool request_read_scene(const join_request *join, const carom_scene_limits *limits,
                        carom_scene *scene, refusal *refusal);

/// Reads the ball of an `add_ball`, whose layers and team are those of `scene`.
bool request_read_ball(const host_request *host, const carom_scene *scene, carom_scene_ball *ball,
                       refusal *refusal);

#endif
