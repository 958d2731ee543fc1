// People in a room as time passes, on a fake clock: identity, silence, scores and the next match.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "protocol/wire/names.h"
#include "tests/support/fake_hub.h"

enum { LINKS = 4 };

static fake_hub fake;
static fake_link links[LINKS];
static fake_link *const ada = &links[0], *const bo = &links[1], *const cy = &links[2],
                        *const di = &links[3];

static int start(void **state) {
    (void)state;
    fake_hub_start(&fake, hub_defaults(), 1);
    for (int i = 0; i < LINKS; i++) fake_connect(&fake, &links[i]);
    return 0;
}

static int stop(void **state) {
    (void)state;
    for (int i = 0; i < LINKS; i++) fake_disconnect(&links[i]);
    fake_hub_stop(&fake);
    return 0;
}

static void pass(double seconds) {
    fake_hub_wait(&fake, seconds);
}

/// Joins the room "a" with the link's own identity. `more` is empty or starts with a comma.
static void join(fake_link *link, const char *more) {
    fake_send(link, "{'type':'join','room':'a','scene':'game','identity':'%016d'%s}",
              (int)(link - links), more);
    pass(0.05);
}

static void say(fake_link *link, const char *message) {
    fake_send(link, "%s", message);
    pass(0.05);
}

static void reload(fake_link *link) {
    fake_disconnect(link);
    fake_connect(&fake, link);
}

/// Lets time pass while only `link` keeps up its heartbeat.
static void beat(fake_link *link, double seconds) {
    for (int i = 0; i < (int)(seconds * 4); i++) {
        fake_send(link, "{'type':'ping'}");
        pass(0.25);
    }
}

static double welcomed(const fake_link *link, const char *key) {
    return number_in(fake_last(link, "welcome"), key);
}

static bool has(const cJSON *object, const char *key) {
    const cJSON *value = cJSON_GetObjectItem(object, key);
    return value && !cJSON_IsNull(value);
}

static const cJSON *roster_of(const fake_link *link) {
    return fake_last(link, "players");
}

static const cJSON *entry(const fake_link *link, int index) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(roster_of(link), "players"), index);
}

static int lead(const fake_link *link) {
    return (int)number_in(cJSON_GetObjectItem(fake_last(link, "state"), "score"), "left");
}

static const char *phase(const fake_link *link) {
    return text_in(cJSON_GetObjectItem(fake_last(link, "state"), "match"), "phase");
}

static const char *notice(const fake_link *link) {
    return text_in(fake_last(link, "notice"), "notice");
}

static const char *error_of(const fake_link *link) {
    return text_in(fake_last(link, "error"), "code");
}

/// Ada leads Bo 3-0. With the ball gone, nothing changes that but the room.
static void begin_match(const char *more) {
    join(ada, more);
    join(bo, more);
    say(ada, "{'type':'remove_ball','ball':0}");
    say(ada, "{'type':'set_score','team':'left','score':3}");
    fake_send(bo, "{'type':'ping'}");
}

// ---- Identity

static void a_closed_tab_gets_its_own_seat_back(void **state) {
    (void)state;
    begin_match("");
    say(ada, "{'type':'lock'}");
    reload(bo);
    pass(10);
    say(ada, "{'type':'name','name':'Ada'}");
    assert_in_range(number_in(entry(ada, 1), "hold"), 19, 20);
    assert_in_range(number_in(roster_of(ada), "wait"), 19, 20);
    join(bo, ",'queue':true");
    assert_int_equal(welcomed(bo, "player"), 2);
    assert_int_equal(welcomed(bo, "bat"), 1);
    assert_true(has(fake_last(bo, "welcome"), "returned"));
    assert_int_equal(lead(bo), 3);
}

static void quick_play_leads_back_to_a_held_seat(void **state) {
    (void)state;
    begin_match("");
    reload(bo);
    say(bo, "{'type':'join','scene':'game','identity':'0000000000000001'}");
    assert_string_equal(text_in(fake_last(bo, "welcome"), "room"), "a");
    assert_int_equal(welcomed(bo, "player"), 2);
}

static void a_second_tab_takes_over_only_from_one_that_is_left(void **state) {
    (void)state;
    static const char again[] = "{'type':'join','room':'a','identity':'0000000000000000'}";
    join(ada, "");
    say(cy, again);
    assert_int_equal(welcomed(cy, "player"), 2);
    say(ada, "{'type':'away'}");
    say(di, again);
    assert_int_equal(welcomed(di, "player"), 1);
    assert_string_equal(error_of(ada), "replaced");
}

static void a_host_keeps_the_room_through_a_visit_to_the_lobby(void **state) {
    (void)state;
    begin_match("");
    say(ada, "{'type':'pause'}");
    say(ada, "{'type':'leave'}");
    assert_false(has(roster_of(bo), "paused"));
    pass(100);
    join(ada, "");
    assert_int_equal(number_in(roster_of(bo), "host"), welcomed(ada, "player"));
    assert_int_equal(welcomed(ada, "bat"), 0);
    say(ada, "{'type':'leave'}");
    pass(121);
    assert_int_equal(number_in(roster_of(bo), "host"), 2);
}

static void a_host_who_outstays_the_hold_is_seated_again_by_token(void **state) {
    (void)state;
    begin_match("");
    char token[TOKEN_SIZE];
    snprintf(token, sizeof token, "%s", text_in(fake_last(ada, "welcome"), "token"));
    reload(ada);
    pass(60);
    assert_true(has(entry(bo, 0), "bot"));
    fake_send(ada, "{'type':'join','room':'a','token':'%s'}", token);
    assert_true(has(fake_last(ada, "welcome"), "bat"));
    assert_int_equal(lead(ada), 3);
}

static void the_room_never_falls_to_a_program(void **state) {
    (void)state;
    join(ada, "");
    join(bo, ",'program':true");
    say(cy, "{'type':'join','room':'a','role':'spectator'}");
    say(ada, "{'type':'leave'}");
    pass(121);
    assert_false(has(roster_of(bo), "host"));
    join(di, "");
    assert_int_equal(number_in(roster_of(bo), "host"), 4);
    say(di, "{'type':'host','player':2}");
    assert_int_equal(number_in(roster_of(bo), "host"), 2);
}

static void a_referee_is_host_until_it_leaves(void **state) {
    (void)state;
    join(cy, ",'program':true,'role':'spectator'");
    join(ada, "");
    reload(cy);
    pass(20);
    join(cy, ",'program':true,'role':'spectator'");
    assert_int_equal(number_in(roster_of(ada), "host"), welcomed(cy, "player"));
    say(cy, "{'type':'leave'}");
    assert_int_equal(number_in(roster_of(ada), "host"), welcomed(ada, "player"));
}

// ---- Silence

static void silence_stops_the_clock_and_everyone_is_told(void **state) {
    (void)state;
    begin_match(",'heartbeat':true");
    beat(ada, 1);
    assert_false(has(roster_of(ada), "paused"));
    beat(ada, 0.25);
    assert_string_equal(text_in(roster_of(ada), "paused"), "seat");
    assert_true(has(entry(ada, 1), "silent") && has(entry(bo, 1), "silent"));
    const int states = fake_count(ada, "state");
    beat(ada, 10);
    assert_int_equal(fake_count(ada, "state"), states);
    for (int i = 0; i < 3; i++) {
        fake_send(bo, "{'type':'ping'}");
        beat(ada, 0.5);
    }
    assert_false(has(roster_of(ada), "paused") || has(entry(ada, 1), "silent"));
}

static void one_who_promised_nothing_may_say_nothing(void **state) {
    (void)state;
    begin_match("");
    pass(10);
    assert_false(has(roster_of(ada), "paused"));
}

static void a_stall_of_the_server_is_nobodys_silence(void **state) {
    (void)state;
    begin_match(",'heartbeat':true");
    fake.now_ns += 5 * NS_PER_S;
    pass(0.01);
    assert_false(has(roster_of(ada), "paused"));
}

static void a_hidden_tab_keeps_its_seat_and_holds_up_a_match_for_a_minute(void **state) {
    (void)state;
    begin_match("");
    say(bo, "{'type':'away','away':true}");
    assert_in_range(number_in(roster_of(ada), "wait"), 59, 60);
    pass(59);
    assert_true(has(roster_of(ada), "paused"));
    pass(2);
    assert_string_equal(notice(ada), "stall_limit");
    assert_false(has(roster_of(ada), "paused"));
    assert_true(has(entry(ada, 1), "away"));
    say(bo, "{'type':'bat','x':700,'y':100}");
    assert_false(has(entry(ada, 1), "away") || has(roster_of(ada), "paused"));
}

static void short_stalls_run_out_too_until_the_next_match(void **state) {
    (void)state;
    begin_match("");
    int stalls = 0;
    for (int i = 0; i < 20; i++) {
        reload(bo);
        pass(0.1);
        stalls += has(roster_of(ada), "paused");
        join(bo, "");
        pass(1.1);
    }
    assert_int_equal(stalls, 12);
    say(ada, "{'type':'restart'}");
    assert_string_equal(notice(bo), "restarted");
    say(bo, "{'type':'away'}");
    assert_true(has(roster_of(ada), "paused"));
}

static void a_match_against_bots_waits_for_as_long_as_it_takes(void **state) {
    (void)state;
    join(ada, "");
    say(ada, "{'type':'away'}");
    pass(3600);
    assert_true(has(roster_of(ada), "paused"));
    assert_false(has(roster_of(ada), "wait"));
}

// ---- Scores

static void a_loser_cannot_wipe_the_score(void **state) {
    (void)state;
    begin_match("");
    join(bo, ",'role':'spectator'");
    join(bo, "");
    assert_int_equal(lead(ada), 3);
    say(bo, "{'type':'leave'}");
    reload(bo);
    join(bo, "");
    assert_int_equal(lead(ada), 3);
    say(bo, "{'type':'leave'}");
    say(cy, "{'type':'join','room':'a'}");
    assert_int_equal(welcomed(cy, "bat"), 1);
    assert_int_equal(lead(ada), 3);
}

static void nor_can_one_who_was_removed_whoever_they_claim_to_be(void **state) {
    (void)state;
    begin_match("");
    say(ada, "{'type':'kick','player':2}");
    assert_string_equal(notice(ada), "kicked");
    join(cy, "");
    assert_int_equal(welcomed(cy, "bat"), 1);
    assert_int_equal(lead(ada), 3);
}

static void nor_by_waiting_until_the_table_is_empty(void **state) {
    (void)state;
    static const char *const settings[] = {"hard", "none", "default"};
    begin_match("");
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        fake_send(ada, "{'type':'bots','bots':'%s'}", settings[i]);
        say(ada, "{'type':'team'}");
        say(bo, "{'type':'team'}");
        join(bo, "");
        join(ada, "");
        assert_int_equal(lead(ada), 3);
        assert_int_equal(welcomed(ada, "bat"), 0);
    }
}

static void a_host_whose_seat_is_taken_keeps_the_role(void **state) {
    (void)state;
    say(ada, "{'type':'join','room':'a','scene':'duel','identity':'0000000000000000'}");
    join(bo, "");
    reload(ada);
    join(cy, "");
    assert_int_equal(welcomed(cy, "bat"), 0);
    assert_int_equal(number_in(roster_of(cy), "host"), 1);
}

static void a_true_newcomer_starts_afresh_and_both_are_told(void **state) {
    (void)state;
    begin_match("");
    say(bo, "{'type':'leave'}");
    fake_forget(ada);
    join(cy, "");
    assert_int_equal(lead(ada), 0);
    assert_string_equal(notice(ada), "fresh_match");
    assert_string_equal(notice(cy), "fresh_match");
}

static void a_loser_who_returns_as_somebody_else_has_lost_all_the_same(void **state) {
    (void)state;
    begin_match("");
    say(bo, "{'type':'leave'}");
    join(cy, "");
    const cJSON *result = fake_last(ada, "result");
    assert_string_equal(text_in(result, "winner"), "left");
    assert_int_equal(number_in(cJSON_GetObjectItem(result, "score"), "left"), 3);
    assert_int_equal(fake_count(cy, "result"), 0);
    assert_string_equal(phase(cy), "playing");
}

static void filling_a_table_that_waits_is_no_news(void **state) {
    (void)state;
    begin_match(",'bots':'none'");
    assert_int_equal(fake_count(ada, "notice") + fake_count(bo, "notice"), 0);
}

static void asking_for_a_full_team_ends_nobodys_match(void **state) {
    (void)state;
    join(ada, "");
    say(ada, "{'type':'set_score','team':'left','score':3}");
    join(bo, ",'team':'left','queue':true");
    assert_int_equal(fake_count(ada, "result"), 0);
    assert_int_equal(lead(ada), 3);
}

static void join_manual_match(fake_link *link, const char *bats) {
    fake_send(link,
              "{'type':'join','room':'a','identity':'%016d','queue':true,'scene':{'size':[99,99],"
              "'match':{'manual':true,'countdown':0},'bats':[%s]}}",
              (int)(link - links), bats);
    pass(0.1);
}

#define BAT(x, team) "{'x':" #x ",'y':50,'radius':5,'team':'" team "'}"

static void the_queue_does_not_inherit_a_manual_match(void **state) {
    (void)state;
    for (int i = 0; i < 3; i++) join_manual_match(&links[i], BAT(20, "left") "," BAT(80, "right"));
    say(ada, "{'type':'set_score','team':'left','score':3}");
    say(bo, "{'type':'leave'}");
    assert_string_equal(text_in(fake_last(ada, "result"), "winner"), "left");
    pass(5.1);
    assert_int_equal(welcomed(cy, "bat"), 1);
    assert_int_equal(lead(cy), 0);
}

static void nor_a_game_for_one(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) join_manual_match(&links[i], BAT(20, "left"));
    say(ada, "{'type':'set_score','team':'left','score':3}");
    say(ada, "{'type':'team'}");
    assert_false(has(fake_last(ada, "result"), "winner"));
    assert_int_equal(fake_count(ada, "result"), 1);
    assert_int_equal(welcomed(bo, "bat"), 0);
    assert_int_equal(lead(bo), 0);
}

static void a_program_that_knows_no_rematch_keeps_its_seat(void **state) {
    (void)state;
    join(ada, "");
    say(bo, "{'type':'join','room':'a'}");
    say(ada, "{'type':'end'}");
    say(ada, "{'type':'rematch'}");
    pass(20.1);
    assert_string_equal(phase(bo), "playing");
    assert_int_equal(welcomed(bo, "bat"), 1);
}

static bool quick_play_finds_ada(void) {
    say(di, "{'type':'join','scene':'game'}");
    const bool found = strcmp(text_in(fake_last(di, "welcome"), "room"), "a") == 0;
    say(di, "{'type':'leave'}");
    return found;
}

static void quick_play_passes_over_rooms_that_would_not_do(void **state) {
    (void)state;
    static const char *const changes[][2] = {
        {"{'type':'set_score','team':'left','score':3}", "{'type':'restart'}"},
        {"{'type':'pause'}", "{'type':'resume'}"},
        {"{'type':'away'}", "{'type':'away','away':false}"},
        {"{'type':'lock'}", "{'type':'lock','locked':false}"},
        {"{'type':'password','password':'x'}", "{'type':'password','password':''}"},
    };
    join(ada, "");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        say(ada, changes[i][0]);
        assert_false(quick_play_finds_ada());
        assert_true(room_summarize(hub_find_room(fake.hub, "a")).by_name);
        say(ada, changes[i][1]);
        assert_true(quick_play_finds_ada());
    }
}

static void walking_out_before_a_queue_leaves_a_result(void **state) {
    (void)state;
    begin_match("");
    join(cy, ",'queue':true");
    join(di, ",'queue':true");
    say(bo, "{'type':'leave'}");
    const cJSON *result = fake_last(ada, "result");
    assert_string_equal(notice(ada), "abandoned");
    assert_string_equal(text_in(result, "winner"), "left");
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(result, "players")), 2);
    assert_in_range(number_in(roster_of(ada), "next_match"), 4, 5);
    pass(5);
    assert_string_equal(phase(ada), "playing");
    assert_int_equal(number_in(entry(ada, 1), "id"), welcomed(cy, "player"));
}

static void an_idle_host_does_not_block_a_rematch(void **state) {
    (void)state;
    begin_match("");
    say(ada, "{'type':'end'}");
    say(ada, "{'type':'pause'}");
    pass(100);
    say(bo, "{'type':'rematch'}");
    assert_in_range(number_in(roster_of(ada), "next_match"), 19, 20);
    pass(19);
    assert_string_equal(phase(bo), "over");
    pass(1.1);
    assert_string_equal(phase(bo), "playing");
    assert_false(has(roster_of(bo), "paused") || has(fake_last(ada, "welcome"), "bat"));
    assert_string_equal(notice(ada), "idle");
}

// ---- Keeping order

static void an_idle_player_gives_way(void **state) {
    (void)state;
    begin_match("");
    say(ada, "{'type':'idle','seconds':10}");
    pass(9);
    say(ada, "{'type':'bat','x':100,'y':100}");
    assert_true(has(fake_last(bo, "welcome"), "bat"));
    pass(2);
    assert_false(has(fake_last(bo, "welcome"), "bat"));
    assert_int_equal(number_in(entry(bo, 0), "id"), 1);
    assert_string_equal(notice(bo), "idle");
}

static void chat_is_limited_to_a_burst_and_then_one_a_second(void **state) {
    (void)state;
    begin_match("");
    for (int i = 0; i < 100; i++) {
        fake_send(bo, "{'type':'chat','text':'hi'}");
        pass(0.099);
    }
    assert_int_equal(fake_count(ada, "chat"), 5 + 9);
    assert_string_equal(error_of(bo), "rate_limited");
}

static void guessing_a_password_is_slow(void **state) {
    (void)state;
    join(ada, ",'password':'right'");
    for (int i = 0; i < 100; i++) fake_send(bo, "{'type':'join','room':'a','password':'%d'}", i);
    assert_in_range(hub_get_stats(fake.hub)->refusals[ERROR_BAD_PASSWORD], 1, 8);
}

// ---- Names

static bool look_alike(const char *a, const char *b) {
    return name_skeleton(a) == name_skeleton(b);
}

static void names_that_look_alike_are_the_same(void **state) {
    (void)state;
    static const char *const twins[] = {
        "MILO",       "Ｍｉｌｏ",   " Mi lo ",        "Mi\u200blo",     "Milo\u3164",
        "Milo\u2800", "Mi\u00adlo", "\u041cil\u043e", "\u039cil\u03bf", "Mi10",
        "rnilo",      "Mílo",       "𝐌𝐢𝐥𝐨",           "Milo\n"};
    for (size_t i = 0; i < sizeof twins / sizeof *twins; i++) {
        if (!look_alike("Milo", twins[i])) fail_msg("%s", twins[i]);
    }
    assert_true(look_alike("ЖЕНЯ", "женя"));
    assert_false(look_alike("Milo", "Mila") || look_alike("किरण", "करण") || look_alike("🐱", "🐶"));
}

static void a_number_fits_after_the_longest_name(void **state) {
    (void)state;
    char numbered[NAME_SIZE];
    name_with_number("🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱", 12, numbered);
    assert_string_equal(numbered, "🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱🐱 12");
}

static void names_whose_skeletons_are_long_still_get_a_number(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) join(&links[i], ",'name':'\ufdfa\ufdfa\ufdfa\ufdfa\ufdfa\ufdfa'");
    assert_string_not_equal(text_in(entry(ada, 0), "name"), text_in(entry(ada, 1), "name"));
}

static void nobody_passes_for_a_bot_or_a_nameless_guest(void **state) {
    (void)state;
    join(ada, ",'name':'guest 2'");
    join(bo, "");
    assert_string_equal(text_in(entry(ada, 0), "name"), "guest 2 1");
    say(ada, "{'type':'name','name':'B0T'}");
    assert_string_equal(text_in(entry(ada, 0), "name"), "B0T 1");
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)
    const struct CMUnitTest tests[] = {
        TEST(a_closed_tab_gets_its_own_seat_back),
        TEST(quick_play_leads_back_to_a_held_seat),
        TEST(a_second_tab_takes_over_only_from_one_that_is_left),
        TEST(a_host_keeps_the_room_through_a_visit_to_the_lobby),
        TEST(a_host_who_outstays_the_hold_is_seated_again_by_token),
        TEST(the_room_never_falls_to_a_program),
        TEST(a_referee_is_host_until_it_leaves),
        TEST(silence_stops_the_clock_and_everyone_is_told),
        TEST(one_who_promised_nothing_may_say_nothing),
        TEST(a_stall_of_the_server_is_nobodys_silence),
        TEST(a_hidden_tab_keeps_its_seat_and_holds_up_a_match_for_a_minute),
        TEST(short_stalls_run_out_too_until_the_next_match),
        TEST(a_match_against_bots_waits_for_as_long_as_it_takes),
        TEST(a_loser_cannot_wipe_the_score),
        TEST(nor_can_one_who_was_removed_whoever_they_claim_to_be),
        TEST(nor_by_waiting_until_the_table_is_empty),
        TEST(a_host_whose_seat_is_taken_keeps_the_role),
        TEST(a_true_newcomer_starts_afresh_and_both_are_told),
        TEST(a_loser_who_returns_as_somebody_else_has_lost_all_the_same),
        TEST(filling_a_table_that_waits_is_no_news),
        TEST(asking_for_a_full_team_ends_nobodys_match),
        TEST(the_queue_does_not_inherit_a_manual_match),
        TEST(nor_a_game_for_one),
        TEST(a_program_that_knows_no_rematch_keeps_its_seat),
        TEST(quick_play_passes_over_rooms_that_would_not_do),
        TEST(walking_out_before_a_queue_leaves_a_result),
        TEST(an_idle_host_does_not_block_a_rematch),
        TEST(an_idle_player_gives_way),
        TEST(chat_is_limited_to_a_burst_and_then_one_a_second),
        TEST(guessing_a_password_is_slow),
        TEST(names_that_look_alike_are_the_same),
        TEST(nobody_passes_for_a_bot_or_a_nameless_guest),
        TEST(a_number_fits_after_the_longest_name),
        TEST(names_whose_skeletons_are_long_still_get_a_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
