#include "protocol/wire/message_writer.h"

#include <inttypes.h>

#include "protocol/wire/state.h"

static void begin(buffer *out, const char *type, const char *id) {
    buffer_printf(out, "{\"type\":\"%s\"", type);
    if (*id) buffer_printf(out, ",\"id\":%s", id);
}

static void put_json(buffer *out, const char *key, const char *json) {
    buffer_printf(out, ",\"%s\":", key);
    buffer_puts(out, json);
}

static void put_text(buffer *out, const char *key, const char *text) {
    put_json(out, key, text ? "" : "null");
    if (text) json_append_string(out, text);
}

static void put_number(buffer *out, const char *key, double value) {
    put_json(out, key, "");
    json_append_number(out, value);
}

static void put_flag(buffer *out, const char *key, bool is_set) {
    if (is_set) put_json(out, key, "true");
}

static void put_seconds(buffer *out, const char *key, double seconds) {
    if (seconds > 0) put_number(out, key, ceil(seconds * 10) / 10);
}

static void put_point(buffer *out, const char *key, carom_vec2 point) {
    put_json(out, key, "[");
    json_append_number(out, point.x);
    buffer_puts(out, ",");
    json_append_number(out, point.y);
    buffer_puts(out, "]");
}

static void end(buffer *out) {
    buffer_puts(out, "}");
}

void message_write_pong(buffer *out, const char *id) {
    begin(out, "pong", id);
    end(out);
}

void message_write_error(buffer *out, const char *id, const refusal *refusal) {
    buffer message = {0};
    json_error_describe(&message, &refusal->why);
    begin(out, "error", id);
    put_text(out, "code", error_name(refusal->code));
    put_text(out, "message", message.data);
    if (*refusal->why.place) put_text(out, "place", refusal->why.place);
    end(out);
    buffer_release(&message);
}

void message_write_done(buffer *out, const request *request, carom_id added) {
    begin(out, "done", request->id);
    put_text(out, "command", request->name);
    if (added >= 0) put_number(out, request->command.kind->subject, added);
    end(out);
}

static void put_orientation(buffer *out, const geometry_request *query) {
    const double value = carom_orient(query->a, query->b, query->c);
    put_text(out, "op", "orient");
    put_number(out, "value", value);
    put_number(out, "sign", (value > 0) - (value < 0));
}

static void put_intersection(buffer *out, const geometry_request *query) {
    static const char *const meets[] = {"none", "point", "overlap"};
    const carom_intersection found = carom_intersect(query->a, query->b, query->c, query->d);
    put_text(out, "op", "intersect");
    put_text(out, "meet", meets[found.meet]);
    if (found.meet == CAROM_MEET_NONE) return;

    const carom_vec2 along = carom_sub(query->b, query->a);
    put_number(out, "t_first", found.t_first);
    put_number(out, "t_last", found.t_last);
    put_point(out, "first", carom_add(query->a, carom_scale(along, found.t_first)));
    put_point(out, "last", carom_add(query->a, carom_scale(along, found.t_last)));
}

static void put_reflection(buffer *out, const geometry_request *query) {
    const double length = carom_length(query->normal);
    const carom_vec2 normal = carom_vec(query->normal.x / length, query->normal.y / length);
    put_text(out, "op", "reflect");
    put_point(out, "reflected", carom_reflect(query->direction, normal));
    put_point(out, "normal", normal);
}

void message_write_geometry(buffer *out, const char *id, const geometry_request *query) {
    begin(out, "geometry", id);
    if (query->op == GEOMETRY_ORIENT) put_orientation(out, query);
    if (query->op == GEOMETRY_INTERSECT) put_intersection(out, query);
    if (query->op == GEOMETRY_REFLECT) put_reflection(out, query);
    end(out);
}

void message_write_data(buffer *out, int32_t from, const char *json) {
    begin(out, "data", "");
    put_number(out, "from", from);
    put_json(out, "data", json);
    end(out);
}

void message_write_chat(buffer *out, int32_t from, const char *name, const char *text) {
    begin(out, "chat", "");
    put_number(out, "from", from);
    put_text(out, "name", name);
    put_text(out, "text", text);
    end(out);
}

void message_write_notice(buffer *out, const char *notice, int32_t player, const char *name) {
    begin(out, "notice", "");
    put_text(out, "notice", notice);
    put_number(out, "player", player);
    put_text(out, "name", name);
    end(out);
}

void message_write_scene(buffer *out, const char *scene_json) {
    begin(out, "scene", "");
    put_json(out, "scene", scene_json);
    end(out);
}

void message_write_rooms(buffer *out, const char *id, const char *rooms_json) {
    begin(out, "rooms", id);
    put_json(out, "rooms", rooms_json);
    end(out);
}

void message_write_welcome(buffer *out, const welcome *welcome) {
    begin(out, "welcome", welcome->id);
    put_number(out, "protocol", PROTOCOL_VERSION);
    put_number(out, "physics", CAROM_PHYSICS_REVISION);
    put_text(out, "room", welcome->room);
    put_text(out, "scene_name", *welcome->scene_name ? welcome->scene_name : NULL);
    put_text(out, "clock", room_clock_names[welcome->clock]);
    put_number(out, "player", welcome->player);
    put_number(out, "bat", welcome->bat_count > 0 ? (double)welcome->bats[0] : NAN);
    put_json(out, "bats", "[");
    for (size_t i = 0; i < welcome->bat_count; i++) {
        buffer_printf(out, "%s%" PRId32, i > 0 ? "," : "", welcome->bats[i]);
    }
    buffer_puts(out, "]");
    put_text(out, "name", welcome->name);
    put_text(out, "server", welcome->server);
    put_flag(out, "created", welcome->created);
    put_flag(out, "returned", welcome->returned);
    put_text(out, "token", welcome->token);
    put_json(out, "features", "");
    scene_append_features(out, welcome->scene);
    put_json(out, "scene", welcome->scene_json);
    end(out);
}

static void put_roster_entry(buffer *out, const roster_entry *entry) {
    buffer_puts(out, "{\"name\":");
    json_append_string(out, entry->name);
    put_number(out, "id", entry->id > 0 ? (double)entry->id : NAN);
    put_number(out, "bat", entry->bat >= 0 ? (double)entry->bat : NAN);
    if (entry->team) put_text(out, "team", entry->team);
    if (entry->id == 0) put_text(out, "bot", room_bots_names[entry->bot]);
    if (entry->queue > 0) put_number(out, "queue", entry->queue);
    put_flag(out, "held", entry->held);
    put_seconds(out, "hold", entry->hold_s);
    put_flag(out, "rematch", entry->rematch);
    put_flag(out, "silent", entry->silent);
    put_flag(out, "away", entry->away);
    put_flag(out, "muted", entry->muted);
    put_flag(out, "verified", entry->verified);
    put_flag(out, "program", entry->program);
    end(out);
}

static void put_roster_entries(buffer *out, const char *key, const roster_entry *entries,
                               size_t count) {
    put_json(out, key, "[");
    for (size_t i = 0; i < count; i++) {
        if (i > 0) buffer_puts(out, ",");
        put_roster_entry(out, &entries[i]);
    }
    buffer_puts(out, "]");
}

void message_write_players(buffer *out, const roster *roster) {
    begin(out, "players", "");
    put_number(out, "host", roster->host > 0 ? (double)roster->host : NAN);
    put_text(out, "paused", roster->paused);
    put_text(out, "bots", room_bots_names[roster->bots]);
    put_number(out, "spectators", (double)roster->spectators);
    if (roster->slow_speed > 0) put_number(out, "speed", roster->slow_speed);
    put_seconds(out, "wait", roster->wait_s);
    put_seconds(out, "next_match", roster->next_match_s);
    put_seconds(out, "idle", roster->idle_s);
    put_flag(out, "locked", roster->locked);
    put_flag(out, "password", roster->has_password);
    put_roster_entries(out, "players", roster->entries, roster->entry_count);
    if (roster->banned_count > 0)
        put_roster_entries(out, "banned", roster->banned, roster->banned_count);
    end(out);
}

void message_write_room_summary(buffer *out, const room_summary *summary) {
    buffer_puts(out, "{\"room\":");
    json_append_string(out, summary->room);
    put_text(out, "scene", *summary->scene_name ? summary->scene_name : NULL);
    put_text(out, "title", summary->title);
    put_text(out, "clock", room_clock_names[summary->clock]);
    put_number(out, "players", (double)summary->players);
    put_number(out, "bats", (double)summary->bats);
    put_number(out, "spectators", (double)summary->spectators);
    put_text(out, "phase", state_phase_names[summary->phase]);
    put_flag(out, "unlisted", summary->unlisted);
    put_flag(out, "asleep", summary->asleep);
    put_flag(out, "locked", summary->locked);
    put_flag(out, "password", summary->has_password);
    put_flag(out, "by_name", summary->by_name);
    end(out);
}
