// Joining: finding or making the room, and taking a place in it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/catalog.h"
#include "server/log.h"
#include "server/rooms/directory.h"
#include "server/rooms/local.h"

static bool out_of_memory(refusal *refusal) {
    return refuse(refusal, ERROR_SERVER_BUSY, NULL, "the server is out of memory");
}

static int seats_wanted(const join_request *join) {
    return join->role == ROLE_PLAYER ? join->bats : 0;
}

static bool wants_privacy(const join_request *join) {
    return join->unlisted || join->scene.object;
}

// ---- Finding a room

/// The fullest listed room that has what `join` asks for, so that strangers meet.
static room *find_quick_room(const client *client, const join_request *join) {
    if (wants_privacy(join)) return NULL;
    room *best = NULL;
    room *room = NULL;
    TAILQ_FOREACH(room, &client->hub->awake, in_hub) {
        if (room->settings.unlisted || room->is_leaving) continue;
        if (room->settings.clock != join->clock) continue;
        if (strcmp(room->settings.scene_name, join->scene.name) != 0) continue;
        if (best && room->seated_count <= best->seated_count) continue;
        if (room_free_seats(room) >= seats_wanted(join)) best = room;
    }
    return best;
}

/// The name that `join` gives, or else one that is easy to read aloud. An unlisted room's is also
/// too long to guess.
static void choose_name(hub *hub, const join_request *join, char name[NAME_SIZE]) {
    memcpy(name, join->room, NAME_SIZE);
    if (*name) return;
    static const char letters[] = "abcdefghjkmnpqrstuvwxyz23456789";
    const size_t length = wants_privacy(join) ? 12 : 5;
    do {
        uint64_t bits = hub_random(hub);
        for (size_t i = 0; i < length; i++, bits /= sizeof letters - 1) {
            name[i] = letters[bits % (sizeof letters - 1)];
        }
        name[length] = '\0';
    } while (hub_find_room(hub, name));
}

// ---- Making a room

carom_scene_limits hub_scene_limits(const hub *hub) {
    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.things = (size_t)hub->config.limits.custom_bodies;
    limits.bodies = (size_t)hub->config.limits.bodies;
    limits.tick_rate = hub->config.limits.tick_rate;
    return limits;
}

static carom_model *read_own_scene(const hub *hub, const join_request *join, refusal *refusal) {
    const carom_scene_limits limits = hub_scene_limits(hub);
    if (limits.things == 0) {
        refuse(refusal, ERROR_OVER_LIMIT, "scene",
               "this server takes no scene objects, only names");
        return NULL;
    }
    carom_model *scene = malloc(sizeof *scene);
    if (scene ? request_read_scene(join, &limits, scene, refusal) : out_of_memory(refusal))
        return scene;
    free(scene);
    return NULL;
}

/// The catalog holds only scenes that are within the limits.
static const carom_model *find_scene(const hub *hub, const char *name, refusal *refusal) {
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

static room_settings settings_for(hub *hub, const join_request *join, const lookup *permit) {
    room_settings settings = {
        .unlisted = wants_privacy(join),
        .clock = join->clock,
        .bots = join->bots,
        .timeout_s = join->timeout_s < 0 ? hub->config.limits.lockstep_timeout_s : join->timeout_s,
    };
    if (permit) {
        memcpy(settings.name, permit->name, NAME_SIZE);
    } else {
        choose_name(hub, join, settings.name);
    }
    if (!join->scene.object) memcpy(settings.scene_name, join->scene.name, NAME_SIZE);
    return settings;
}

static room *make_room(hub *hub, const join_request *join, const lookup *permit, refusal *refusal) {
    if (!check_load(hub, refusal)) return NULL;
    carom_model *own = join->scene.object ? read_own_scene(hub, join, refusal) : NULL;
    const carom_model *scene =
        join->scene.object ? own : find_scene(hub, join->scene.name, refusal);
    if (!scene || !check_seats(join, join->clock, (int)scene->bat_count, refusal) ||
        !hub_make_space(hub, refusal)) {
        own_scene_destroy(own);
        return NULL;
    }
    const room_settings settings = settings_for(hub, join, permit);
    room *room = room_create(hub, &settings, scene, own);
    if (room) {
        room_open(room);
        const room_directory *directory = hub->config.directory;
        if (permit) directory->made(directory->context, room, permit->epoch);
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
static void enter(client *client, member *member, subscription *subscription,
                  const join_request *join) {
    struct member *left = client->member;
    struct client *replaced = member->client;
    if (left) member_detach(left);
    if (member->client) member_detach(member);
    if (replaced && replaced != client) {
        client_dismiss(replaced, ERROR_REPLACED, "your token was used on another connection");
    }
    member_attach(member, client, subscription);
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

static bool come_back(client *client, room *room, const join_request *join, refusal *refusal) {
    member *member = room ? room_find_token(room, join->token) : NULL;
    if (!member) return refuse(refusal, ERROR_BAD_TOKEN, "token", "holds no place in that room");
    subscription *subscription = subscription_for(room, join);
    if (!subscription) return out_of_memory(refusal);

    const uint64_t now_ns = client->hub->now_ns;
    if (!member->client && member->bat >= 0 && now_ns >= room->seamless_ns) {
        room->resume_ns = now_ns + NS_PER_S;
    }
    enter(client, member, subscription, join);
    snprintf(member->token, TOKEN_SIZE, "%.*s", TOKEN_SIZE - 1, join->token);
    if (*join->name) memcpy(member->name, join->name, NAME_SIZE);
    greet(member, "rejoin");
    return true;
}

static bool come_in(client *client, room *room, const join_request *join, refusal *refusal) {
    const int free_seats = room_free_seats(room) + seats_in_hand(client, room);
    if (!check_seats(join, room->settings.clock, free_seats, refusal)) return false;
    subscription *subscription = subscription_for(room, join);
    member *member =
        subscription ? member_create(room, room->last_member_id + 1, join->name) : NULL;
    if (!member) {
        room_settle(room);
        return out_of_memory(refusal);
    }
    token_make(client->hub, member->token);
    token_hash(member->token, member->token_hash);
    enter(client, member, subscription, join);
    if (free_seats >= seats_wanted(join)) {
        for (int i = 0; i < seats_wanted(join); i++) member_take_seat(member);
    } else {
        member_set_queued(member, true);
    }
    greet(member, "join");
    return true;
}

/// Joins `room`, or a new one if that is NULL. `permit` is NULL on a hub that is alone.
static bool join_here(client *client, room *room, const join_request *join, const lookup *permit,
                      refusal *refusal) {
    if (join->has_token) return come_back(client, room, join, refusal);
    if (!room) room = make_room(client->hub, join, permit, refusal);
    return room && come_in(client, room, join, refusal);
}

// ---- Among other hubs

static lookup_key key_for(const join_request *join) {
    lookup_key key = {.kind = join->has_token ? LOOKUP_REJOIN : LOOKUP_JOIN};
    if (*join->room) {
        memcpy(key.room, join->room, NAME_SIZE);
    } else if (wants_privacy(join)) {
        key.kind = LOOKUP_CREATE;
    } else {
        key.kind = LOOKUP_QUICK_PLAY;
        key.clock = join->clock;
        key.seats = seats_wanted(join);
        memcpy(key.scene, join->scene.name, NAME_SIZE);
    }
    return key;
}

static bool redirect(client *client, const buffer *message) {
    // The client will hang up, and its old room must not wait for it.
    if (client->member) member_leave(client->member);
    client_send(client, message);
    return true;
}

static bool obey(client *client, const join_request *join, const lookup *answer, refusal *refusal) {
    if (answer->result == RESULT_REDIRECT) return redirect(client, &answer->text);
    if (answer->result == RESULT_UNAVAILABLE) return refuse_as_unavailable(refusal, answer);
    return join_here(client, NULL, join, answer, refusal);
}

static outcome join_by_directory(client *client, const join_request *join, refusal *refusal) {
    const lookup_key key = key_for(join);
    char name[NAME_SIZE];
    choose_name(client->hub, join, name);
    lookup answer;
    while (client_look_up(client, &key, name, &answer)) {
        // The room may have come or gone since the answer was given.
        const bool is_outdated =
            answer.result == RESULT_DONE ||
            (answer.result == RESULT_CREATE && hub_find_room(client->hub, answer.name));
        const bool joined = !is_outdated && obey(client, join, &answer, refusal);
        buffer_release(&answer.text);
        if (!is_outdated) return joined;
    }
    return OUTCOME_LATER;
}

outcome handle_join(const call *call) {
    client *client = call->client;
    refusal *refusal = call->refusal;
    hub *hub = client->hub;
    const join_request *join = &call->request->join;
    if (!(*join->admin ? hub_check_admin(hub, join->admin, refusal)
                       : hub_check_key(hub, join->key, refusal))) {
        return OUTCOME_REFUSED;
    }
    if (join->has_token && !*join->room) {
        return refuse(refusal, ERROR_BAD_TOKEN, "token", "needs the \"room\" that it is for");
    }
    room *room = *join->room ? hub_find_room(hub, join->room) : find_quick_room(client, join);
    const room_directory *directory = hub->config.directory;
    if (directory && !(room && directory->is_current(directory->context, room))) {
        return join_by_directory(client, join, refusal);
    }
    client_drop_lookup(client);
    return join_here(client, room, join, NULL, refusal);
}
