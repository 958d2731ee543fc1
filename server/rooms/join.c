// Joining: finding or making the room, and taking a place in it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/catalog.h"
#include "server/log.h"
#include "server/rooms/local.h"

static bool out_of_memory(refusal *refusal) {
    return refuse(refusal, ERROR_SERVER_BUSY, NULL, "the server is out of memory");
}

static int seats_wanted(const join_request *join) {
    return join->role == ROLE_PLAYER ? join->bats : 0;
}

// ---- Finding a room

/// The fullest listed room that has what `join` asks for, so that strangers meet.
static room *find_quick_room(const client *client, const join_request *join) {
    if (join->unlisted || join->scene.object) return NULL;
    room *best = NULL;
    room *room = NULL;
    TAILQ_FOREACH(room, &client->hub->awake, in_hub) {
        if (room->settings.unlisted || room->settings.clock != join->clock) continue;
        if (strcmp(room->settings.scene_name, join->scene.name) != 0) continue;
        if (best && room->seated_count <= best->seated_count) continue;
        if (room_free_seats(room) >= seats_wanted(join)) best = room;
    }
    return best;
}

/// Makes up a name that is easy to read aloud. An unlisted room's is also too long to guess.
static void invent_name(hub *hub, room_settings *settings) {
    static const char letters[] = "abcdefghjkmnpqrstuvwxyz23456789";
    const size_t length = settings->unlisted ? 12 : 5;
    do {
        uint64_t bits = hub_random(hub);
        for (size_t i = 0; i < length; i++, bits /= sizeof letters - 1) {
            settings->name[i] = letters[bits % (sizeof letters - 1)];
        }
        settings->name[length] = '\0';
    } while (hub_find_room(hub, settings->name));
}

// ---- Making a room

static carom_scene *read_own_scene(const hub *hub, const join_request *join, refusal *refusal) {
    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.things = (size_t)hub->config.limits.custom_bodies;
    limits.bodies = (size_t)hub->config.limits.bodies;
    limits.tick_rate = hub->config.limits.tick_rate;
    if (limits.things == 0) {
        refuse(refusal, ERROR_OVER_LIMIT, "scene",
               "this server takes no scene objects, only names");
        return NULL;
    }
    carom_scene *scene = malloc(sizeof *scene);
    if (scene ? request_read_scene(join, &limits, scene, refusal) : out_of_memory(refusal))
        return scene;
    free(scene);
    return NULL;
}

/// The catalog holds only scenes that are within the limits.
static const carom_scene *find_scene(const hub *hub, const char *name, refusal *refusal) {
    const catalog_entry *entry = catalog_find(hub->config.scenes, name);
    if (entry) return &entry->scene;
    refuse(refusal, ERROR_NO_SUCH_SCENE, "scene", "there is no scene \"%s\"", name);
    return NULL;
}

static bool check_seats(const join_request *join, room_clock clock, int free_seats,
                        refusal *refusal) {
    if (join->bats > 1 && clock != ROOM_LOCKSTEP) {
        return refuse(refusal, ERROR_BAD_MESSAGE, "bats", "only lockstep rooms give more than one");
    }
    if (free_seats >= seats_wanted(join) || (join->queue && join->bats == 1)) return true;
    return refuse(refusal, ERROR_ROOM_FULL, NULL,
                  "%d bats are free; join with \"role\":\"spectator\" or \"queue\":true to watch",
                  free_seats);
}

static bool check_load(const hub *hub, refusal *refusal) {
    const double limit = hub->config.limits.cpu_share;
    return hub->cpu_share <= limit ||
           refuse(refusal, ERROR_SERVER_BUSY, NULL,
                  "the server is past its budget of %.0f%% of a core, and makes no new rooms",
                  100 * limit);
}

static room_settings settings_for(hub *hub, const join_request *join) {
    room_settings settings = {
        .unlisted = join->unlisted || join->scene.object,
        .clock = join->clock,
        .bots = join->bots,
        .timeout_s = join->timeout_s < 0 ? hub->config.limits.lockstep_timeout_s : join->timeout_s,
    };
    memcpy(settings.name, join->room, NAME_SIZE);
    if (!*settings.name) invent_name(hub, &settings);
    if (!join->scene.object) memcpy(settings.scene_name, join->scene.name, NAME_SIZE);
    return settings;
}

static room *make_room(hub *hub, const join_request *join, refusal *refusal) {
    if (!check_load(hub, refusal)) return NULL;
    carom_scene *own = join->scene.object ? read_own_scene(hub, join, refusal) : NULL;
    const carom_scene *scene =
        join->scene.object ? own : find_scene(hub, join->scene.name, refusal);
    if (!scene || !check_seats(join, join->clock, (int)scene->bat_count, refusal) ||
        !hub_make_space(hub, refusal)) {
        own_scene_destroy(own);
        return NULL;
    }
    const room_settings settings = settings_for(hub, join);
    room *room = room_create(hub, &settings, scene, own);
    if (room) {
        room_open(room);
    } else {
        out_of_memory(refusal);
    }
    return room;
}

// ---- Taking a place

/// The seats that a client would free by joining its own room again.
static int seats_in_hand(const client *client, const room *room) {
    int count = 0;
    for (carom_id bat = 0; client->member && bat < room_bat_count(room); bat++) {
        count += room->seats[bat].member == client->member;
    }
    return count;
}

/// Connects a client to its place, new or old, and to no other. Nothing here can fail.
static void enter(client *client, member *member, feed *feed, const join_request *join) {
    struct member *left = client->member;
    struct client *replaced = member->client;
    if (left) member_detach(left);
    if (member->client) member_detach(member);
    if (replaced && replaced != client) {
        client_dismiss(replaced, ERROR_REPLACED, "your token was used on another connection");
    }
    member_attach(member, client, feed);
    member->is_admin = *join->admin;
    if (left && left != member) {
        room *old_room = left->room;
        if (old_room == member->room && old_room->host == left) old_room->host = member;
        member_destroy(left);
        if (old_room != member->room) room_settle(old_room);
    }
}

static void greet(member *member, const char *event) {
    room *room = member->room;
    room_settle(room);
    member_welcome(member);
    log_event(
        LOG_INFO, event, LOG_TEXT("room", room->settings.name), LOG_NUMBER("player", member->id),
        LOG_TEXT("name", *member->name ? member->name : NULL), LOG_NUMBER("bat", member->bat));
}

static bool come_back(client *client, const join_request *join, refusal *refusal) {
    room *room = hub_find_room(client->hub, join->room);
    member *member = room ? room_find_token(room, join->token) : NULL;
    if (!member) return refuse(refusal, ERROR_BAD_TOKEN, "token", "holds no place in that room");
    feed *feed = feed_for(room, join);
    if (!feed) return out_of_memory(refusal);

    if (!member->client && member->bat >= 0) room->resume_ns = client->hub->now_ns + NS_PER_S;
    enter(client, member, feed, join);
    snprintf(member->token, TOKEN_SIZE, "%.*s", TOKEN_SIZE - 1, join->token);
    if (*join->name) memcpy(member->name, join->name, NAME_SIZE);
    greet(member, "rejoin");
    return true;
}

static bool come_in(client *client, room *room, const join_request *join, refusal *refusal) {
    const int free_seats = room_free_seats(room) + seats_in_hand(client, room);
    if (!check_seats(join, room->settings.clock, free_seats, refusal)) return false;
    feed *feed = feed_for(room, join);
    member *member = feed ? member_create(room, room->last_member_id + 1, join->name) : NULL;
    if (!member) {
        room_settle(room);
        return out_of_memory(refusal);
    }
    token_make(client->hub, member->token);
    token_hash(member->token, member->token_hash);
    enter(client, member, feed, join);
    if (free_seats >= seats_wanted(join)) {
        for (int i = 0; i < seats_wanted(join); i++) member_take_seat(member);
    } else {
        member_set_queued(member, true);
    }
    greet(member, "join");
    return true;
}

bool handle_join(client *client, const request *request, refusal *refusal) {
    hub *hub = client->hub;
    const join_request *join = &request->join;
    if (!(*join->admin ? hub_check_admin(hub, join->admin, refusal)
                       : hub_check_key(hub, join->key, refusal))) {
        return false;
    }
    if (join->has_token) return come_back(client, join, refusal);

    room *room = *join->room ? hub_find_room(hub, join->room) : find_quick_room(client, join);
    if (!room) room = make_room(hub, join, refusal);
    return room && come_in(client, room, join, refusal);
}
