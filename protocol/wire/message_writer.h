// Writes what the server sends, states aside. Each function appends one JSON object.
// Where there is an `id`, it is the request's: JSON text, or empty.
#ifndef CAROM_WIRE_MESSAGE_WRITER_H
#define CAROM_WIRE_MESSAGE_WRITER_H

#include "protocol/buffer.h"
#include "protocol/wire/request.h"

void message_write_pong(buffer *out, const char *id);
void message_write_error(buffer *out, const char *id, const refusal *refusal);

/// `ball` is the id of an added ball, or -1.
void message_write_done(buffer *out, const request *request, carom_id added);
void message_write_geometry(buffer *out, const char *id, const geometry_request *query);
void message_write_data(buffer *out, int32_t from, const char *json);
void message_write_chat(buffer *out, int32_t from, const char *name, const char *text);

/// `player` and `name` are those of the member whom it concerns.
void message_write_notice(buffer *out, const char *notice, int32_t player, const char *name);
void message_write_scene(buffer *out, const char *scene_json);
void message_write_rooms(buffer *out, const char *id, const char *rooms_json);

typedef struct welcome {
    const carom_model *scene;
    const char *id, *server, *room, *name, *token, *scene_json;
    const char *scene_name; ///< Empty for a scene object.
    room_clock clock;
    int32_t player;
    const carom_id *bats;
    size_t bat_count;
    bool created, returned;
} welcome;

void message_write_welcome(buffer *out, const welcome *welcome);

typedef struct roster_entry {
    const char *name;
    const char *team; ///< Or NULL.
    int32_t id;       ///< 0 for a bot.
    carom_id bat;     ///< -1 for one who watches.
    int queue;        ///< The place in the queue from 1, or 0.
    room_bots bot;    ///< The strength of a bot.
    double hold_s;    ///< What is left of the hold, if `held`.
    bool held, rematch, silent, away, muted, verified, program;
} roster_entry;

typedef struct roster {
    int32_t host;       ///< 0 for none.
    const char *paused; ///< The reason, or NULL.
    double slow_speed;  ///< Left out if 0.
    room_bots bots;
    size_t spectators;
    const roster_entry *entries;
    size_t entry_count;
    const roster_entry *banned; ///< Each has only an id and a name.
    size_t banned_count;
    bool locked, has_password;
    double idle_s, wait_s, next_match_s; ///< Each is left out if 0.
} roster;

void message_write_players(buffer *out, const roster *roster);

/// One item of a room list.
typedef struct room_summary {
    const char *room, *scene_name, *title;
    room_clock clock;
    carom_phase phase;
    size_t players, bats, spectators;
    bool unlisted, asleep, locked, has_password;
    bool by_name; ///< It has a free bat, but quick play passes it over.
} room_summary;

void message_write_room_summary(buffer *out, const room_summary *summary);

#endif
