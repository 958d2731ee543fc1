// Telling members who is here and what the scene is.
//
// Each has a version, and each member the version that they last had. So a burst of changes costs
// one message, and a slow reader gets only the latest.
#include <stdlib.h>

#include "protocol/scene/scene.h"
#include "server/rooms/local.h"

/// How many of those who watch are named in the roster.
enum { SPECTATORS_LISTED = 64 };

/// In a room of more than this many, the comings and goings of spectators are batched for a
/// second. Otherwise a crowd's arrival would cost the square of its size.
static const size_t LARGE_ROOM = 16;

static const char *const pause_names[] = {[PAUSE_HOST] = "host", [PAUSE_SEAT] = "seat"};

/// 0 if the time is past or never comes.
static double seconds_until(const room *room, uint64_t time_ns) {
    const uint64_t now_ns = room->hub->now_ns;
    return time_ns > now_ns && time_ns != HUB_NEVER ? (double)(time_ns - now_ns) / NS_PER_S : 0;
}

static const char *team_of(const room *room, carom_id bat) {
    const int team = bat >= 0 ? room->scene->bats[bat].team : CAROM_NO_TEAM;
    return team == CAROM_NO_TEAM ? NULL : room->scene->teams[team].name;
}

static roster_entry entry_for(const member *member, carom_id bat, int queue) {
    const room *room = member->room;
    return (roster_entry){.name = member->name,
                          .team = team_of(room, bat),
                          .id = member->id,
                          .bat = bat,
                          .queue = queue,
                          .held = !member->client,
                          .hold_s = member->client ? 0 : seconds_until(room, member->held_until_ns),
                          .rematch = member->wants_rematch,
                          .silent = member->is_silent,
                          .away = member->is_away,
                          .muted = member->is_muted,
                          .verified = member->person.is_verified,
                          .program = member->person.is_program};
}

static size_t list_players(const room *room, roster_entry *entries) {
    size_t count = 0;
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        if (seat->member) entries[count++] = entry_for(seat->member, bat, 0);
        if (seat->bot) {
            entries[count++] = (roster_entry){.name = "Bot",
                                              .team = team_of(room, bat),
                                              .bat = bat,
                                              .bot = room_bot_strength(room)};
        }
    }
    return count;
}

/// The queue comes first. The host is listed even if there are too many.
static size_t list_spectators(const room *room, roster_entry *entries) {
    size_t count = 0;
    int place = 0;
    const member *member = NULL;
    TAILQ_FOREACH(member, &room->queue, in_queue) {
        place++;
        if (count < SPECTATORS_LISTED || member == room->host)
            entries[count++] = entry_for(member, -1, place);
    }
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member->bat >= 0 || member->queued) continue;
        if (count < SPECTATORS_LISTED || member == room->host)
            entries[count++] = entry_for(member, -1, 0);
    }
    return count;
}

static size_t list_banned(const room *room, roster_entry *entries) {
    size_t count = 0;
    for (uint32_t i = 0; i < room->sanctions.count; i++) {
        const sanction *ban = &room->sanctions.items[i];
        if (ban->is_ban)
            entries[count++] = (roster_entry){.name = ban->name, .id = ban->id, .bat = -1};
    }
    return count;
}

static void write_roster(const room *room, buffer *out) {
    const size_t listed_max = room->scene->bat_count + SPECTATORS_LISTED + 1;
    roster_entry *entries = calloc(listed_max + room->sanctions.count, sizeof *entries);
    if (!entries) {
        out->failed = true;
        return;
    }
    const size_t players = list_players(room, entries);
    message_write_players(
        out, &(roster){.host = room->host ? room->host->id : 0,
                       .paused = pause_names[room->pause],
                       .slow_speed = room->slow_speed,
                       .bots = room_bot_strength(room),
                       .spectators = room->member_count - room->seated_count,
                       .wait_s = seconds_until(room, room_wait_end_ns(room)),
                       .next_match_s = seconds_until(room, room_next_match_ns(room)),
                       .idle_s = room->settings.idle_s,
                       .locked = room->settings.locked,
                       .has_password = *room->settings.password,
                       .banned = entries + listed_max,
                       .banned_count = list_banned(room, entries + listed_max),
                       .entries = entries,
                       .entry_count = players + list_spectators(room, entries + players)});
    free(entries);
}

void game_write_scene(const carom_game *game, buffer *out) {
    carom_model scene;
    char *json = NULL;
    if (carom_game_describe_model(game, &scene) == CAROM_OK) {
        json = carom_model_write(&scene, CAROM_SCENE_COMPACT);
        carom_model_release(&scene);
    }
    out->failed = !json;
    if (json) buffer_puts(out, json);
    free(json);
}

static bool is_stale(const cached_text *cache, uint64_t version) {
    return cache->version != version || cache->text.length == 0 || cache->text.failed;
}

static buffer *renew(cached_text *cache, uint64_t version) {
    buffer_clear(&cache->text);
    cache->version = version;
    return &cache->text;
}

bool room_scene_is_stale(const room *room) {
    return carom_game_is_edited(room->game) ||
           is_stale(&room->scene_text, carom_game_scene_version(room->game));
}

void room_refresh_scene(room *room) {
    carom_game_digest_edits(room->game);
    if (!room_scene_is_stale(room)) return;
    game_write_scene(room->game, renew(&room->scene_text, carom_game_scene_version(room->game)));
}

/// Returns the scene as JSON, noting that the member is about to have it, or else closes them.
static const char *scene_for(member *member) {
    room_refresh_scene(member->room);
    const cached_text *json = &member->room->scene_text;
    member->scene_version = json->version;
    if (json->text.failed) client_close(member->client);
    return json->text.failed ? "" : json->text.data;
}

static void send_roster(member *member) {
    room *room = member->room;
    member->roster_version = room->roster_changes;
    if (is_stale(&room->roster_text, room->roster_changes))
        write_roster(room, renew(&room->roster_text, room->roster_changes));
    client_send(member->client, &room->roster_text.text);
}

void member_welcome(member *member, welcome answer) {
    const room *room = member->room;
    carom_id *bats = calloc(room->scene->bat_count + 1, sizeof *bats);
    welcome welcome = {.id = answer.id ? answer.id : "",
                       .created = answer.created,
                       .returned = answer.returned,
                       .server = room->settings.origin,
                       .room = room->settings.name,
                       .name = member->name,
                       .token = member->token,
                       .scene = room->scene,
                       .scene_json = scene_for(member),
                       .scene_name = room->settings.scene_name,
                       .clock = room->settings.clock,
                       .player = member->id,
                       .bats = bats};
    for (carom_id bat = 0; bats && bat < room_bat_count(room); bat++) {
        if (room->seats[bat].member == member) bats[welcome.bat_count++] = bat;
    }
    buffer *message = hub_message(room->hub);
    message->failed = !bats;
    message_write_welcome(message, &welcome);
    free(bats);

    member->needs_welcome = false;
    client_send(member->client, message);
    member_catch_up(member);
    send_roster(member);
    member_tell_of_rules(member);
    member_send_result(member);
}

void member_sync(member *member) {
    room *room = member->room;
    if (member->needs_welcome) member_welcome(member, (welcome){0});
    carom_game_digest_edits(room->game);
    if (member->scene_version != carom_game_scene_version(room->game)) {
        const char *scene = scene_for(member);
        message_write_scene(hub_message(room->hub), scene);
        client_send(member->client, &room->hub->message);
    }
    if (member->roster_version < room->roster_version) send_roster(member);
    if (member->result_count != room->result_count) member_send_result(member);
}

// ---- Publishing

void room_broadcast(room *room, const buffer *message) {
    const member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (!member_is_welcomed(member)) continue;
        // More would end in their being cut off.
        const client_link *link = member->client->link;
        if (!link->congested || !link->ops->is_far_behind(link))
            client_send(member->client, message);
    }
}

void room_tell(room *room, const char *notice, const member *subject) {
    message_write_notice(hub_message(room->hub), notice, subject->id, subject->name);
    room_broadcast(room, &room->hub->message);
}

/// Sums up all that is in the roster but the plain spectators.
static uint64_t seating_digest(const room *room) {
    uint64_t digest = (uint64_t)room->pause + 4 * (uint64_t)(room->host ? room->host->id : 0);
    for (carom_id bat = 0; bat < room_bat_count(room); bat++) {
        const member *member = room->seats[bat].member;
        const uint64_t holder = member ? 4 * (uint64_t)member->id +
                                             2 * (uint64_t)!member_is_present(member) +
                                             member->wants_rematch
                                       : room->seats[bat].bot != NULL;
        digest = digest * 1000003 + holder;
    }
    return digest;
}

void room_schedule_update(room *room) {
    const uint64_t now_ns = room->hub->now_ns;
    const uint64_t digest = seating_digest(room);
    const bool can_wait = room->member_count > LARGE_ROOM && digest == room->seating_digest;
    room->seating_digest = digest;
    room->roster_changes++;
    room->update_ns = earlier(room->update_ns, can_wait ? now_ns + NS_PER_S : now_ns);
}

void room_announce(room *room) {
    room_schedule_update(room);
    room_wake_players(room);
    room_plan(room);
    ROOM_NOTIFY(room, state_changed);
}

void room_send_updates(room *room) {
    room->update_ns = HUB_NEVER;
    room->roster_version = room->roster_changes;
    if (room->connected_count == 0) {
        buffer_release(&room->scene_text.text);
        buffer_release(&room->roster_text.text);
    }
    // While the room is ticking, its next state shows what has changed.
    const bool is_ticking = room->scheduled_tick != 0;
    if (room->resend_state && !is_ticking) subscriptions_publish(room, true);
    room->resend_state = false;

    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member->client && !member->client->link->congested) member_sync(member);
    }
}
