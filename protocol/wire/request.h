// What a client can ask, read from bytes into a checked struct. docs/protocol.md has the meanings.
#ifndef CAROM_WIRE_REQUEST_H
#define CAROM_WIRE_REQUEST_H

#include "protocol/scene/scene.h"
#include "protocol/wire/commands.h"
#include "protocol/wire/controls.h"

enum {
    PROTOCOL_VERSION = 1,
    NAME_SIZE = 65,    ///< Of a room, a player or a scene, with its NUL.
    SECRET_SIZE = 257, ///< Of a token or a key.
    JWT_SIZE = 4097,
    CHAT_SIZE = 501,
    REQUEST_ID_SIZE = 128,
    REQUEST_DATA_MAX = 1024,
    REQUEST_TICKS_MAX = 600,
    REQUEST_BATCH_MAX = 512,
};

/// Who may send a request.
typedef enum permission {
    FROM_ANYONE,
    FROM_MEMBER, ///< Of a room.
    FROM_PLAYER,
    FROM_HOST,
    FROM_HOST_OR_TRAINER, ///< A trainer is a player in a lockstep room.
} permission;

// Every request but the commands of commands.h. To add one, add its row, list any fields that it
// has in request.c, and write handle_NAME in server/rooms/. The first is nearly all of the traffic.
#define REQUEST_MAP(X)                                                                             \
    X(BAT, bat, FROM_PLAYER)                                                                       \
    X(PING, ping, FROM_ANYONE)                                                                     \
    X(JOIN, join, FROM_ANYONE)                                                                     \
    X(ROOMS, rooms, FROM_ANYONE)                                                                   \
    X(CLOSE, close, FROM_ANYONE)                                                                   \
    X(GEOMETRY, geometry, FROM_ANYONE)                                                             \
    X(LEAVE, leave, FROM_MEMBER)                                                                   \
    X(DATA, data, FROM_MEMBER)                                                                     \
    X(AWAY, away, FROM_MEMBER)                                                                     \
    X(NAME, name, FROM_MEMBER)                                                                     \
    X(CHAT, chat, FROM_MEMBER)                                                                     \
    X(TEAM, team, FROM_MEMBER)                                                                     \
    X(REMATCH, rematch, FROM_PLAYER)                                                               \
    X(RESET, reset, FROM_HOST_OR_TRAINER)                                                          \
    X(PAUSE, pause, FROM_HOST)                                                                     \
    X(RESUME, resume, FROM_HOST)                                                                   \
    X(STEP, step, FROM_HOST)                                                                       \
    X(SPEED, speed, FROM_HOST)                                                                     \
    X(BATCH, batch, FROM_HOST)                                                                     \
    X(KICK, kick, FROM_HOST)                                                                       \
    X(BAN, ban, FROM_HOST)                                                                         \
    X(UNBAN, unban, FROM_HOST)                                                                     \
    X(MUTE, mute, FROM_HOST)                                                                       \
    X(LOCK, lock, FROM_HOST)                                                                       \
    X(PASSWORD, password, FROM_HOST)                                                               \
    X(HOST, host, FROM_HOST)                                                                       \
    X(IDLE, idle, FROM_HOST)                                                                       \
    X(BOTS, bots, FROM_HOST)

typedef enum request_type {
#define X(type, name, from) REQUEST_##type,
    REQUEST_MAP(X)
#undef X
        REQUEST_COMMAND ///< Any of commands.h. It stays last.
} request_type;

typedef struct request_kind {
    const char *name;
    permission from;
    field_table fields;
} request_kind;

extern const request_kind request_kinds[REQUEST_COMMAND + 1];

typedef enum join_role { ROLE_PLAYER, ROLE_SPECTATOR } join_role;
typedef enum join_stream { STREAM_FULL, STREAM_CHANGES } join_stream;
typedef enum room_clock { ROOM_REALTIME, ROOM_LOCKSTEP } room_clock;

/// The first three are the values of carom_strength.
typedef enum room_bots { BOTS_EASY, BOTS_MEDIUM, BOTS_HARD, BOTS_NONE, BOTS_BY_SCENE } room_bots;

/// The words for these on the wire, each list ended by NULL.
extern const char *const room_clock_names[], *const room_bots_names[];

typedef struct bat_request {
    carom_controls controls;
    int64_t seq;  ///< -1 if none.
    carom_id bat; ///< -1 for the sender's first.
    int ticks;
    controls_form form;
} bat_request;

typedef struct scene_choice {
    char name[NAME_SIZE];
    const struct cJSON *object; ///< If not NULL, read it with request_read_scene.
} scene_choice;

/// An empty text means that the field was left out.
typedef struct join_request {
    char room[NAME_SIZE], name[NAME_SIZE];
    char token[SECRET_SIZE], key[SECRET_SIZE], admin[SECRET_SIZE];
    char identity[SECRET_SIZE], password[SECRET_SIZE], jwt[JWT_SIZE];
    char team[NAME_SIZE];
    join_role role;
    join_stream stream;
    bool has_token, queue, exact, hits;
    bool is_program, has_heartbeat, may_create;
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

/// `team`. With neither `team` nor `swap`, the player is to watch.
typedef struct team_request {
    char team[NAME_SIZE];
    int32_t player, swap; ///< 0 if none.
} team_request;

typedef struct mute_request {
    int32_t player;
    bool muted;
} mute_request;

typedef struct request {
    request_type type;
    const char *name;         ///< The `type` on the wire.
    char id[REQUEST_ID_SIZE]; ///< As JSON, or empty.
    struct cJSON *tree;
    union {
        bat_request bat;
        join_request join;
        geometry_request geometry;
        admin_request admin;
        data_request data;
        team_request team;
        mute_request mute;
        command command;
        char text[CHAT_SIZE];
        char new_name[NAME_SIZE];
        char password[SECRET_SIZE];
        bool on;        ///< Of `away` and `lock`.
        double seconds; ///< Of `idle`.
        uint64_t seed;  ///< Of `reset`.
        int ticks;      ///< Of `step`.
        int32_t player; ///< Of `kick`, `ban`, `unban` and `host`.
        room_bots bots;
        double speed;
        const struct cJSON *commands; ///< Of `batch`: a list, for request_read_command.
    };
} request;

/// Release the request afterwards, whether or not it was read. Its `id` is set if at all possible.
bool request_read(request *request, const char *text, size_t length, int nesting_max,
                  refusal *refusal);
void request_release(request *request);

/// Finds the `id` of a request that is refused unread, as JSON. It is empty if there is none.
void request_find_id(const char *text, size_t length, char id[REQUEST_ID_SIZE]);

/// Reads one of the commands of a `batch`.
bool request_read_command(const struct cJSON *json, command *command, refusal *refusal);

/// Reads the scene object of a `join`.
bool request_read_scene(const join_request *join, const carom_scene_limits *limits,
                        carom_model *scene, refusal *refusal);

#endif
