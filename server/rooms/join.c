// Joining: finding or making the room.
#include <stdlib.h>
#include <string.h>

#include "server/catalog.h"
#include "server/rooms/directory.h"
#include "server/rooms/local.h"

static bool wants_privacy(const join_request *join) {
    return join->unlisted || join->scene.object || (*join->password && !*join->room);
}

// ---- Making a room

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

carom_scene_limits hub_scene_limits(const hub *hub) {
    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.things = (size_t)hub->config.limits.custom_bodies;
    limits.bodies = (size_t)hub->config.limits.bodies;
    limits.tick_rate = hub->config.limits.tick_rate;
    return limits;
}

carom_model *own_scene_read(const hub *hub, const join_request *join, refusal *refusal) {
    const carom_scene_limits limits = hub_scene_limits(hub);
    if (limits.things == 0) {
        refuse(refusal, ERROR_OVER_LIMIT, "scene",
               "this server takes no scene objects, only names");
        return NULL;
    }
    carom_model *scene = malloc(sizeof *scene);
    if (!(scene ? request_read_scene(join, &limits, scene, refusal) : refuse_for_memory(refusal))) {
        free(scene);
        return NULL;
    }
    return scene;
}

static carom_model *take_own_scene(const applicant *applicant, refusal *refusal) {
    const hub *hub = applicant->client->hub;
    parse_job *parse = applicant->client->parse;
    carom_model *scene = parse ? parse->scene : own_scene_read(hub, applicant->join, refusal);
    if (parse) {
        parse->scene = NULL;
        *refusal = parse->refusal;
    }
    if (!scene) return NULL;
    json_error error;
    if (catalog_attach_script(hub->config.scenes, NULL, scene, &error)) return scene;
    refuse(refusal, ERROR_BAD_MESSAGE, "rules", "%s", error.cause);
    own_scene_destroy(scene);
    return NULL;
}

/// The catalog holds only scenes that are within the limits.
static const carom_model *find_scene(const hub *hub, const char *name, refusal *refusal) {
    catalog_refresh(hub->config.scenes, name);
    const catalog_entry *entry = catalog_find(hub->config.scenes, name);
    if (entry) return &entry->scene;
    refuse(refusal, ERROR_NO_SUCH_SCENE, "scene", "there is no scene \"%s\"", name);
    return NULL;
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

static void take_scene_text(room *room, parse_job *parse) {
    room->scene_text = (cached_text){parse->scene_text, carom_game_scene_version(room->game)};
    parse->scene_text = (buffer){0};
}

static room *make_room(const applicant *applicant, const lookup *permit, refusal *refusal) {
    hub *hub = applicant->client->hub;
    const join_request *join = applicant->join;
    if (!check_load(hub, refusal)) return NULL;
    carom_model *own = join->scene.object ? take_own_scene(applicant, refusal) : NULL;
    const carom_model *scene =
        join->scene.object ? own : find_scene(hub, join->scene.name, refusal);
    if (!scene || !scene_check_seats(scene, join, refusal) || !hub_make_space(hub, refusal)) {
        own_scene_destroy(own);
        return NULL;
    }
    const room_settings settings = settings_for(hub, join, permit);
    room *room = room_create(hub, &settings, scene, own);
    if (room) {
        if (own && applicant->client->parse) take_scene_text(room, applicant->client->parse);
        room_set_password(room, join->password);
        room_open(room);
        const room_directory *directory = hub->config.directory;
        if (permit) directory->made(directory->context, room, permit->epoch);
    } else {
        refuse_for_memory(refusal);
    }
    return room;
}

/// Joins `room`, or a new one if that is NULL. `permit` is NULL on a hub that is alone.
static bool join_here(const applicant *applicant, room *room, const lookup *permit,
                      refusal *refusal) {
    const join_request *join = applicant->join;
    if (!room && !join->may_create) {
        return refuse(refusal, ERROR_NO_SUCH_ROOM, "room", "there is no such room");
    }
    if (join->has_token) return room_enter_by_token(room, applicant, refusal);
    const bool is_created = !room;
    if (is_created) room = make_room(applicant, permit, refusal);
    return room && room_enter(room, applicant, is_created, refusal);
}

// ---- Among other hubs

static lookup_key key_for(const join_request *join) {
    lookup_key key = {.kind = join->has_token || !join->may_create ? LOOKUP_REJOIN : LOOKUP_JOIN};
    if (*join->room) {
        memcpy(key.room, join->room, NAME_SIZE);
    } else if (wants_privacy(join)) {
        key.kind = LOOKUP_CREATE;
    } else {
        key.kind = LOOKUP_QUICK_PLAY;
        key.clock = join->clock;
        key.seats = join_seats_wanted(join);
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

static bool obey(const applicant *applicant, const lookup *answer, refusal *refusal) {
    if (answer->result == RESULT_REDIRECT) return redirect(applicant->client, &answer->text);
    if (answer->result == RESULT_UNAVAILABLE) return refuse_as_unavailable(refusal, answer);
    return join_here(applicant, NULL, answer, refusal);
}

static outcome join_by_directory(const applicant *applicant, refusal *refusal) {
    client *client = applicant->client;
    const join_request *join = applicant->join;
    const lookup_key key = key_for(join);
    char name[NAME_SIZE];
    choose_name(client->hub, join, name);
    lookup answer;
    while (client_look_up(client, &key, name, &answer)) {
        // The room may have come or gone since the answer was given.
        const bool is_outdated =
            answer.result == RESULT_DONE ||
            (answer.result == RESULT_CREATE && hub_find_room(client->hub, answer.name));
        const bool joined = !is_outdated && obey(applicant, &answer, refusal);
        buffer_release(&answer.text);
        if (!is_outdated) return joined;
    }
    return OUTCOME_LATER;
}

/// Returns false if the room is busy, or has just been asked to have a worker write its scene.
static bool get_ready_to_welcome(room *room) {
    if (room_is_busy(room)) return false;
    if (!room_scene_is_stale(room) || !room_update_needs_worker(room)) return true;
    room->update_ns = earlier(room->update_ns, room->hub->now_ns);
    room_plan(room);
    return false;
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
    if (!join->may_create && !*join->room) {
        return refuse(refusal, ERROR_BAD_MESSAGE, "create", "can be false only with a \"room\"");
    }
    applicant applicant = {.client = client, .join = join, .request_id = call->request->id};
    if (!hub_check_voucher(hub, join, &applicant.voucher, refusal)) return OUTCOME_REFUSED;
    room *room = *join->room           ? hub_find_room(hub, join->room)
                 : wants_privacy(join) ? NULL
                                       : hub_find_quick_room(&applicant);
    const room_directory *directory = hub->config.directory;
    if (directory && !(room && directory->is_current(directory->context, room))) {
        return join_by_directory(&applicant, refusal);
    }
    client_drop_lookup(client);
    if (room && !get_ready_to_welcome(room)) return client_wait_for(client, room);
    return join_here(&applicant, room, NULL, refusal);
}
