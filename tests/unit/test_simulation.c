// Drives real rooms through random joins, drops, stalls and host commands, all from one seed, and
// checks after every move what must always hold. SEED=N repeats one run, and SEEDS=N makes more.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "protocol/scene/scene.h"
#include "tests/support/fake_hub.h"

enum { ACTORS = 10, MOVES = 2500, ROOMS_MAX = 4 };

/// A client, and what it has learned from its messages.
typedef struct actor {
    fake_link link;
    char room[NAME_SIZE], token[TOKEN_SIZE];
    cJSON *scene; ///< NULL until it is welcomed.
    double tick;
} actor;

static fake_hub fake, spare;
static actor actors[ACTORS];
static carom_scratch *scratch;
static uint64_t seed;

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) fail_msg("SEED=%llu: %s", (unsigned long long)seed, #condition);         \
    } while (0)

static unsigned pick(unsigned count) {
    return fake_hub_pick(&fake, count);
}

#define ONE_OF(...)                                                                                \
    (((const char *[]){__VA_ARGS__})[pick(sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))])

// ---- A twin of each game, fed only what observers hear, as a recording is

static void *twin_opened(void *context, room *room) {
    (void)context;
    carom_game *twin = NULL;
    CHECK(carom_game_from_model(room->scene, &twin) == CAROM_OK);
    return twin;
}

static void twin_applied(void *twin, const game_input *input) {
    CHECK(carom_game_input(twin, input) == CAROM_OK);
}

static void twin_stepped(void *twin, const carom_report *report) {
    carom_report own;
    CHECK(carom_game_step(twin, scratch, false, &own) == CAROM_OK);
    CHECK(own.event_count == report->event_count);
}

static void twin_closed(void *twin, room_end end) {
    (void)end;
    carom_game_destroy(twin);
}

// ---- Invariants

static void check_members(const room *room) {
    size_t members = 0, connected = 0, seated = 0, quiet = 0;
    bool has_host = false;
    const member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        members++;
        connected += member->client != NULL;
        seated += member->bat >= 0;
        quiet += member->is_silent || member->is_away;
        has_host |= member == room->host;
        CHECK(member->bat < 0 || (room->seats[member->bat].member == member && !member->queued));
        CHECK(member->client || member->held_until_ns >= room->next_hold_ns);
        CHECK((member->client != NULL) == (member->subscription != NULL));
    }
    CHECK(members == room->member_count && connected == room->connected_count);
    CHECK(seated == room->seated_count);
    CHECK(quiet == room->quiet_count);
    CHECK(has_host || (!room->host && (connected == 0 || room->is_run_by_people)));
    CHECK((connected == 0) == room_summarize(room).asleep);
}

static void check_seats(const room *room) {
    bool someone_waits = false;
    const member *member = NULL;
    TAILQ_FOREACH(member, &room->queue, in_queue)
    someone_waits |= member->client && !member->is_silent && !member->is_away;
    for (size_t bat = 0; bat < room->scene->bat_count; bat++) {
        const seat *seat = &room->seats[bat];
        const bool present = carom_game_bat_is_seated(room->game, (carom_id)bat);
        CHECK(!seat->member || !seat->bot);
        CHECK(seat->member || !someone_waits);
        CHECK(seat->member ? present || !seat->member->client : present == (seat->bot != NULL));
        CHECK(!seat->has_input || (seat->member && seat->member->client));
    }
}

static void check_checkpoint(const room *room) {
    static char snapshot[1 << 16];
    buffer state = {0}, again = {0};
    room_write_secret_state(room, &state);
    char *scene = carom_model_write(room->scene, CAROM_SCENE_COMPACT);
    const room_checkpoint checkpoint = {
        state.data,   scene,         snapshot,
        state.length, strlen(scene), carom_game_snapshot(room->game, snapshot, sizeof snapshot)};
    refusal refusal;
    struct room *copy = hub_restore_room(spare.hub, &checkpoint, 60, &refusal);
    CHECK(copy);
    room_write_secret_state(copy, &again);
    CHECK(strcmp(state.data, again.data) == 0);
    CHECK(!room->scene->has_rules || carom_game_hash(copy->game) == carom_game_hash(room->game));
    for (int i = 0; i < ACTORS; i++)
        CHECK(!*actors[i].token || !strstr(state.data, actors[i].token));
    room_close(copy, ROOM_FINISHED, NULL);
    free(scene);
    buffer_release(&state);
    buffer_release(&again);
}

static void check_rooms(void) {
    size_t count = 0;
    for (const room *room = NULL; (room = hub_next_room(fake.hub, room)); count++) {
        CHECK(hub_find_room(fake.hub, room->settings.name) == room);
        CHECK(carom_game_hash(room->observed[0]) == carom_game_hash(room->game));
        check_members(room);
        check_seats(room);
        if (pick(100) == 0) check_checkpoint(room);
    }
    CHECK(count == hub_get_stats(fake.hub)->rooms && count <= ROOMS_MAX);
}

static bool scene_has_ball(const cJSON *scene, double id) {
    const cJSON *ball = cJSON_GetObjectItem(scene, "balls")->child;
    while (ball && number_in(ball, "id") != id) ball = ball->next;
    return ball != NULL;
}

static void check_state(actor *actor, const cJSON *state) {
    CHECK(actor->scene && number_in(state, "tick") >= actor->tick);
    actor->tick = number_in(state, "tick");
    const cJSON *balls = cJSON_GetObjectItem(state, "balls");
    for (const cJSON *ball = balls ? balls->child : NULL; ball; ball = ball->next) {
        CHECK(scene_has_ball(actor->scene, number_in(ball, "id")));
        CHECK(isfinite(number_in(ball, "x") + number_in(ball, "vy")));
    }
}

static void read_messages(actor *actor) {
    for (cJSON *message = actor->link.received->child; message; message = message->next) {
        const char *type = text_in(message, "type");
        if (strcmp(type, "welcome") == 0) {
            CHECK(strcmp(text_in(message->next, "type"), "state") == 0);
            snprintf(actor->room, sizeof actor->room, "%s", text_in(message, "room"));
            snprintf(actor->token, sizeof actor->token, "%s", text_in(message, "token"));
            actor->tick = 0;
        }
        if (cJSON_HasObjectItem(message, "scene")) {
            cJSON_Delete(actor->scene);
            actor->scene = cJSON_DetachItemFromObject(message, "scene");
        }
        if (strcmp(type, "state") == 0) check_state(actor, message);
        CHECK(strcmp(text_in(message, "code"), "bad_json") != 0);
    }
    fake_forget(&actor->link);
}

// ---- Moves

static void hang_up(actor *actor) {
    fake_disconnect(&actor->link);
    cJSON_Delete(actor->scene);
    actor->scene = NULL;
}

static void join(fake_link *link) {
    const char *place =
        ONE_OF("'room':'a'", "'room':'a'", "'room':'b'", "'room':'c'", "'unlisted':false");
    const char *scene = ONE_OF("duel", "game", "game", "doubles", "classic", "breakout");
    const char *role = ONE_OF("'queue':true", "'queue':false", "'role':'spectator'", "'bats':2");
    const char *states = ONE_OF("'exact':true", "'stream':'changes'", "'rate':7", "'hits':true");
    const char *more =
        ONE_OF("'name':'x'", "'name':'y'", "'clock':'lockstep'", "'bots':'hard'", "'admin':'root'");
    const char *who = ONE_OF("'team':null", "'team':'right'", "'identity':'0123456789abcdef'",
                             "'identity':'fedcba9876543210','heartbeat':true",
                             "'identity':'a sketch of mine','program':true");
    fake_send(link, "{'type':'join',%s,'scene':'%s',%s,%s,%s,%s}", place, scene, role, states, more,
              who);
}

static void send_about_people(fake_link *link) {
    const char *type = ONE_OF("away", "name", "chat", "team", "team", "team", "ban", "unban",
                              "mute", "lock", "host", "idle");
    const char *move = ONE_OF("'team':'left'", "'team':'right'", "'swap':2", "'swap':null");
    const unsigned n = 1 + pick(5);
    const char *on = ONE_OF("true", "false", "false");
    fake_send(link,
              "{'type':'%s',%s,'player':%u,'seconds':%u,'away':%s,'locked':%s,'muted':%s,'name':'x'"
              ",'text':'hi'}",
              type, move, n, n, on, on, on);
}

static void send_command(fake_link *link) {
    const unsigned n = pick(6);
    const char *type =
        ONE_OF("pause", "resume", "resume", "step", "restart", "reset", "kick", "bots", "add_ball",
               "place_ball", "remove_ball", "switch_wall", "set_gravity", "set_score", "end", "end",
               "rematch", "rematch", "rematch", "data", "leave", "leave");
    char ball[64];
    snprintf(ball, sizeof ball, strcmp(type, "add_ball") ? "%u" : "{'x':400,'y':30%u,'radius':9}",
             n);
    const char *bots = ONE_OF("none", "easy", "default");
    fake_send(link,
              "{'type':'%s','ball':%s,'player':%u,'wall':%u,'enabled':%s,'x':390,'y':290,'vx':%ue2,"
              "'gravity':[0,%ue1],'team':'left','score':%u,'seed':%u,'bots':'%s','data':1}",
              type, ball, n, n, n % 2 ? "true" : "false", n, n, n, n, bots);
}

static void steer(fake_link *link) {
    for (unsigned count = pick(40) == 0 ? 300 : 1 + pick(3); count > 0; count--) {
        const unsigned x = pick(800), y = pick(600), ticks = 1 + pick(2);
        fake_send(link, "{'type':'bat','x':%u,'y':%u,'ticks':%u,'seq':%u}", x, y, ticks, count);
    }
}

static void make_move(actor *actor) {
    fake_link *link = &actor->link;
    const struct actor *other = &actors[pick(ACTORS)];
    const unsigned move = pick(100);
    if (move < 5) {
        hang_up(actor);
    } else if (move < 10) {
        link->link.congested = !link->link.congested && pick(2);
        if (!link->link.congested) hub_drained(link->client);
    } else if (move < 11) {
        fake.now_ns += pick(3000) * UINT64_C(1000000);
    } else if (move < 25) {
        fake_hub_wait(&fake, pick(60) == 0 ? 4 : pick(60) * 0.001);
    } else if (link->paused) {
        return;
    } else if (move < 26) {
        hub_finish(link->client);
        link->paused = true;
    } else if (move < 36) {
        join(link);
    } else if (move < 42) {
        fake_send(link, "{'type':'join','room':'%s','token':'%s'}", other->room, other->token);
    } else if (move < 65) {
        send_command(link);
    } else if (move >= 90) {
        send_about_people(link);
    } else if (move < 66 && pick(4) == 0) {
        fake_send(link, "{'type':'close','room':'%s','admin':'root'}", other->room);
    } else {
        steer(link);
    }
}

static void simulate(void) {
    hub_config config = hub_defaults();
    config.limits.rooms = ROOMS_MAX;
    config.limits.hold_s = 3;
    config.limits.host_s = 5;
    config.limits.stall_s = 6;
    config.limits.sleep_s = 6;
    config.limits.lockstep_timeout_s = 2;
    config.admin_token = "root";
    fake_hub_start(&fake, config, seed);
    fake_hub_start(&spare, config, seed);
    hub_observe(fake.hub, &(room_observer){.opened = twin_opened,
                                           .applied = twin_applied,
                                           .stepped = twin_stepped,
                                           .closed = twin_closed});
    memset(actors, 0, sizeof actors);

    for (int move = 0; move < MOVES; move++) {
        actor *actor = &actors[pick(ACTORS)];
        if (!actor->link.client) fake_connect(&fake, &actor->link);
        make_move(actor);
        check_rooms();
        for (actor = actors; actor < actors + ACTORS; actor++) {
            if (actor->link.client) read_messages(actor);
            if (actor->link.closed && pick(2)) hang_up(actor);
        }
    }

    for (int i = 0; i < ACTORS; i++) {
        if (actors[i].link.client) hang_up(&actors[i]);
    }
    fake_hub_wait(&fake, 7);
    // The run must have played, though some seeds leave their rooms paused for most of it.
    CHECK(hub_get_stats(fake.hub)->ticks > 100);
    CHECK(hub_get_stats(fake.hub)->rooms == 0);
    CHECK(hub_advance(fake.hub) == HUB_NEVER);
    fake_hub_stop(&fake);
    fake_hub_stop(&spare);
}

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static void rooms_keep_their_invariants(void **state) {
    (void)state;
    scratch = carom_scratch_create();
    const uint64_t first = setting("SEED", 1), count = setting("SEEDS", getenv("SEED") ? 1 : 10);
    for (seed = first; seed < first + count; seed++) simulate();
    carom_scratch_destroy(scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rooms_keep_their_invariants)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
