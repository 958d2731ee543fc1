// What rooms do as time passes, on a fake clock. The protocol scripts cover the rest.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/fake_hub.h"

enum { LINKS = 100 };

static fake_hub fake;
static fake_link links[LINKS];
static fake_link *const ada = &links[0], *const bo = &links[1], *const cy = &links[2];

static int start(void **state) {
    (void)state;
    hub_config config = hub_defaults();
    config.limits.rooms = 8;
    fake_hub_start(&fake, config, 1);
    for (int i = 0; i < LINKS; i++) fake_connect(&fake, &links[i]);
    return 0;
}

static int stop(void **state) {
    (void)state;
    for (int i = 0; i < LINKS; i++) {
        if (links[i].client) fake_disconnect(&links[i]);
    }
    fake_hub_stop(&fake);
    return 0;
}

static void join(fake_link *link, const char *name, const char *scene) {
    fake_send(link, "{'type':'join','room':'%s','scene':'%s','queue':true}", name, scene);
}

static int last_tick(const fake_link *link) {
    return (int)number_in(fake_last(link, "state"), "tick");
}

static void ticks_do_not_drift(void **state) {
    (void)state;
    fake_send(ada, "{'type':'join','scene':'duel','rate':1}");
    fake_hub_wait(&fake, 3600);
    assert_in_range(hub_get_stats(fake.hub)->ticks, 216000 - 1, 216000 + 1);
    assert_in_range(fake_count(ada, "state"), 3600, 3601);
    assert_int_equal(hub_get_stats(fake.hub)->late_ticks, 0);
}

static void a_stall_is_made_up_only_a_little(void **state) {
    (void)state;
    join(ada, "a", "duel");
    fake_hub_wait(&fake, 1);
    const int before = last_tick(ada);
    fake.now_ns += 10 * NS_PER_S;
    fake_hub_wait(&fake, 0);
    assert_int_equal(last_tick(ada), before + 5);
    fake_hub_wait(&fake, 1);
    assert_in_range(last_tick(ada), before + 64, before + 66);
    assert_int_equal(hub_get_stats(fake.hub)->dropped_ticks, 595);
}

static void rooms_are_spread_over_the_tick(void **state) {
    (void)state;
    const int slots = hub_defaults().tick_slots;
    for (int i = 0; i < slots; i++) fake_send(&links[i], "{'type':'join','room':'%d'}", i);
    fake_hub_wait(&fake, 0.1);
    for (int i = 0; i < 16; i++) {
        const uint64_t before = hub_get_stats(fake.hub)->ticks;
        fake.now_ns = hub_advance(fake.hub);
        hub_advance(fake.hub);
        assert_int_equal(hub_get_stats(fake.hub)->ticks, before + 1);
    }
}

static void a_seat_is_held_for_thirty_seconds(void **state) {
    (void)state;
    join(ada, "a", "game");
    join(bo, "a", "game");
    fake_hub_wait(&fake, 1);
    fake_disconnect(ada);
    const int paused_at = last_tick(bo);
    fake_hub_wait(&fake, 29.9);
    assert_int_equal(last_tick(bo), paused_at);
    assert_int_equal(number_in(fake_last(bo, "players"), "host"), 1);
    fake_hub_wait(&fake, 0.2);
    assert_true(last_tick(bo) > paused_at);
    assert_int_equal(number_in(fake_last(bo, "players"), "host"), 2);
    assert_non_null(hub_find_room(fake.hub, "a")->seats[0].bot);
}

static void an_empty_room_sleeps_and_then_goes(void **state) {
    (void)state;
    join(ada, "a", "duel");
    fake_disconnect(ada);
    fake_hub_wait(&fake, 599);
    assert_non_null(hub_find_room(fake.hub, "a"));
    assert_int_equal(hub_get_stats(fake.hub)->ticks, 0);
    fake_hub_wait(&fake, 2);
    assert_null(hub_find_room(fake.hub, "a"));
    assert_true(hub_advance(fake.hub) == HUB_NEVER);
}

static void the_least_missed_room_gives_up_its_place(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++) fake_send(&links[i], "{'type':'join','room':'%d'}", i);
    join(&links[8], "8", "duel");
    assert_string_equal(text_in(fake_last(&links[8], "error"), "code"), "server_busy");
    fake_disconnect(ada);
    fake_send(bo, "{'type':'leave'}");
    join(&links[8], "8", "duel");
    assert_non_null(hub_find_room(fake.hub, "0"));
    assert_null(hub_find_room(fake.hub, "1"));
    assert_non_null(fake_last(&links[8], "welcome"));
}

static void a_busy_process_makes_no_new_rooms(void **state) {
    (void)state;
    join(ada, "a", "duel");
    hub_set_load(fake.hub, 0.95);
    join(bo, "b", "duel");
    assert_string_equal(text_in(fake_last(bo, "error"), "code"), "server_busy");
    join(bo, "a", "duel");
    assert_non_null(fake_last(bo, "welcome"));
}

static void the_loser_changes_places_with_the_queue(void **state) {
    (void)state;
    for (int i = 0; i < 3; i++) join(&links[i], "a", "game");
    fake_send(ada, "{'type':'end','winner':'right'}");
    fake_hub_wait(&fake, 4.9);
    assert_int_equal(fake_count(cy, "welcome"), 1);
    fake_hub_wait(&fake, 0.2);
    assert_int_equal(number_in(fake_last(cy, "welcome"), "bat"), 0);
    assert_true(cJSON_IsNull(cJSON_GetObjectItem(fake_last(ada, "welcome"), "bat")));
    assert_int_equal(fake_count(bo, "welcome"), 1);
    assert_string_equal(text_in(cJSON_GetObjectItem(fake_last(bo, "state"), "match"), "phase"),
                        "playing");
}

static void a_class_that_reruns_its_sketches_always_gets_in(void **state) {
    (void)state;
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 30; i++) {
            fake_disconnect(&links[i]);
            fake_connect(&fake, &links[i]);
            fake_send(&links[i], "{'type':'join','room':'a','scene':'playground','rate':1}");
            assert_true(number_in(fake_last(&links[i], "welcome"), "bat") >= 0);
        }
        fake_hub_wait(&fake, 5);
    }
}

static void a_slow_reader_gets_only_the_latest(void **state) {
    (void)state;
    join(ada, "a", "duel");
    fake_send(bo, "{'type':'join','room':'a','stream':'changes'}");
    fake_forget(bo);
    bo->link.congested = true;
    for (int i = 1; i <= 20; i++) {
        fake_send(ada, "{'type':'set_gravity','gravity':[0,%d]}", i);
        fake_send(ada, "{'type':'set_score','team':'left','score':%d}", i);
        fake_hub_wait(&fake, 0.1);
    }
    fake_send(ada, "{'type':'pause'}");
    fake_hub_wait(&fake, 1);
    assert_int_equal(cJSON_GetArraySize(bo->received), 0);

    bo->link.congested = false;
    hub_drained(bo->client);
    const cJSON *fresh = fake_last(bo, "state");
    assert_int_equal(cJSON_GetArraySize(bo->received), 3);
    assert_int_equal(fake_count(bo, "scene"), 1);
    assert_true(cJSON_IsTrue(cJSON_GetObjectItem(fresh, "complete")));
    assert_int_equal(number_in(cJSON_GetObjectItem(fresh, "score"), "left"), 20);
    assert_int_equal(last_tick(bo), last_tick(ada));
}

static void a_crowd_is_announced_in_batches(void **state) {
    (void)state;
    for (int i = 0; i < LINKS; i++) {
        fake_send(&links[i], "{'type':'join','room':'a','role':'spectator','rate':1}");
        fake_hub_wait(&fake, 0.001);
    }
    fake_hub_wait(&fake, 1);
    assert_in_range(fake_count(ada, "players"), 2, 20);
    assert_int_equal(number_in(fake_last(ada, "players"), "spectators"), LINKS);
}

static void a_fast_mouse_is_normal_and_a_flood_is_not(void **state) {
    (void)state;
    join(ada, "a", "duel");
    for (int i = 0; i < 10000; i++) {
        fake_send(ada, "{'type':'bat','x':50,'y':50}");
        fake_hub_wait(&fake, 0.001);
    }
    assert_int_equal(fake_count(ada, "error"), 0);
    for (int i = 0; i < 10000; i++) fake_send(ada, "{'type':'bat','x':50,'y':50}");
    assert_int_equal(fake_count(ada, "error"), 1);
    fake_hub_wait(&fake, 0.01);
    fake_send(ada, "{'type':'ping'}");
    assert_int_equal(fake_count(ada, "pong"), 1);
}

static void lockstep_leaves_real_time_alone(void **state) {
    (void)state;
    fake.read_cost_ns = 40000; // So that 6,000 steps take some tenths of a second.
    join(ada, "a", "duel");
    fake_send(bo, "{'type':'join','scene':'classic','clock':'lockstep'}");
    for (int i = 0; i < 10; i++) fake_send(bo, "{'type':'bat','x':0,'y':0,'ticks':600}");
    fake_hub_wait(&fake, 0);
    assert_int_equal(last_tick(bo), 6000);
    assert_true(last_tick(ada) > 10);
    assert_int_equal(hub_get_stats(fake.hub)->late_ticks, 0);
}

static void lockstep_waits_for_a_reader_and_stops_reading(void **state) {
    (void)state;
    fake_send(ada, "{'type':'join','scene':'classic','clock':'lockstep'}");
    ada->link.congested = true;
    for (int i = 0; i < 8000; i++) fake_send(ada, "{'type':'bat','x':0,'y':0}");
    fake_hub_wait(&fake, 1);
    assert_true(ada->paused);
    assert_int_equal(last_tick(ada), 0);
    ada->link.congested = false;
    hub_drained(ada->client);
    fake_hub_wait(&fake, 1);
    assert_false(ada->paused);
    assert_int_equal(fake_count(ada, "state"), 8001);
}

static void lockstep_does_not_lift_the_limit_on_listing_rooms(void **state) {
    (void)state;
    fake_send(ada, "{'type':'join','scene':'classic','clock':'lockstep'}");
    for (int i = 0; i < 6000; i++) fake_send(ada, "{'type':'rooms'}");
    fake_hub_wait(&fake, 0);
    assert_in_range(fake_count(ada, "rooms"), 4000, 5000);
    assert_string_equal(text_in(fake_last(ada, "error"), "code"), "rate_limited");
}

static void a_host_who_overfills_a_paused_room_can_resume_it(void **state) {
    (void)state;
    fake_send(ada, "{'type':'join','scene':'classic','clock':'lockstep'}");
    fake_send(ada, "{'type':'pause'}");
    for (int i = 0; i < 300; i++) fake_send(ada, "{'type':'bat','x':0,'y':0}");
    assert_string_equal(text_in(fake_last(ada, "error"), "code"), "over_limit");
    fake_send(ada, "{'type':'resume'}");
    fake_hub_wait(&fake, 1);
    assert_int_equal(last_tick(ada), 300 - fake_count(ada, "error"));
}

static void a_token_without_a_room_is_told_so(void **state) {
    (void)state;
    fake_send(ada, "{'type':'join','token':'00'}");
    assert_string_equal(text_in(fake_last(ada, "error"), "code"), "bad_token");
    assert_non_null(strstr(text_in(fake_last(ada, "error"), "message"), "\"room\""));
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)
    const struct CMUnitTest tests[] = {
        TEST(ticks_do_not_drift),
        TEST(a_stall_is_made_up_only_a_little),
        TEST(rooms_are_spread_over_the_tick),
        TEST(a_seat_is_held_for_thirty_seconds),
        TEST(an_empty_room_sleeps_and_then_goes),
        TEST(the_least_missed_room_gives_up_its_place),
        TEST(a_busy_process_makes_no_new_rooms),
        TEST(the_loser_changes_places_with_the_queue),
        TEST(a_class_that_reruns_its_sketches_always_gets_in),
        TEST(a_slow_reader_gets_only_the_latest),
        TEST(a_crowd_is_announced_in_batches),
        TEST(a_fast_mouse_is_normal_and_a_flood_is_not),
        TEST(lockstep_leaves_real_time_alone),
        TEST(lockstep_waits_for_a_reader_and_stops_reading),
        TEST(lockstep_does_not_lift_the_limit_on_listing_rooms),
        TEST(a_host_who_overfills_a_paused_room_can_resume_it),
        TEST(a_token_without_a_room_is_told_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
