// What one client's costly room or commands may take from the others, on a fake clock.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "tests/support/fake_hub.h"

enum { LINKS = 64, MS = 1000000 };

#define OWN_SCENE "{'size':[9,9],'bats':[{'x':4,'y':4,'radius':1}]}"

static fake_hub fake;
static fake_link links[LINKS];
static fake_link *const healthy = &links[0], *const costly = &links[1];

/// How long each step, and each input other than a bat's, takes in the room named "costly".
static uint64_t step_cost_ns, input_cost_ns;

static void *on_opened(void *context, room *room) {
    (void)context;
    return room->settings.name[0] == 'c' ? room : NULL;
}

static void on_applied(void *room, const game_input *input) {
    (void)room;
    if (input->type != CAROM_INPUT_TARGET) fake.now_ns += input_cost_ns;
}

static void on_stepped(void *room, const carom_report *report) {
    (void)room, (void)report;
    fake.now_ns += step_cost_ns;
}

static int start(void **state) {
    (void)state;
    step_cost_ns = input_cost_ns = 0;
    fake_hub_start(&fake, hub_defaults(), 1);
    hub_observe(fake.hub, &(room_observer){
                              .opened = on_opened, .applied = on_applied, .stepped = on_stepped});
    for (int i = 0; i < LINKS; i++) fake_connect(&fake, &links[i]);
    fake_send(healthy, "{'type':'join','room':'healthy','scene':'duel'}");
    return 0;
}

static int stop(void **state) {
    (void)state;
    for (int i = 0; i < LINKS; i++) fake_disconnect(&links[i]);
    fake_hub_stop(&fake);
    return 0;
}

/// Unlike fake_hub_wait, it does not expect the hub ever to rest.
static void run_for(int seconds) {
    const uint64_t end_ns = fake.now_ns + (uint64_t)seconds * NS_PER_S;
    while (fake.now_ns < end_ns) {
        const uint64_t due_ns = hub_advance(fake.hub);
        if (due_ns > fake.now_ns) fake.now_ns = due_ns;
    }
}

static int last_tick(const fake_link *link) {
    return (int)number_in(fake_last(link, "state"), "tick");
}

static void a_slow_room_on_the_loop_takes_only_what_is_left(void **state) {
    (void)state;
    fake_send(costly, "{'type':'join','room':'costly','scene':'duel'}");
    step_cost_ns = 50 * (uint64_t)MS;
    run_for(10);
    assert_in_range(last_tick(healthy), 595, 605);
    assert_in_range(last_tick(costly), 195, 201);
}

static void one_stall_of_the_process_is_not_held_against_a_room(void **state) {
    (void)state;
    fake_send(costly, "{'type':'join','room':'costly','scene':" OWN_SCENE "}");
    step_cost_ns = 5 * NS_PER_S;
    run_for(1);
    step_cost_ns = 0;
    run_for(1);
    assert_true(last_tick(costly) >= 60);
}

static void ticks_go_between_a_run_of_costly_commands(void **state) {
    (void)state;
    fake_send(costly, "{'type':'join','room':'costly','scene':'duel'}");
    input_cost_ns = 5 * (uint64_t)MS;
    for (int i = 0; i < 400; i++) fake_send(costly, "{'type':'restart'}");
    assert_true(costly->paused);
    run_for(3);
    assert_false(costly->paused);
    assert_int_equal(fake_count(costly, "done"), 400);
    assert_int_equal(hub_get_stats(fake.hub)->late_ticks, 0);
}

static void lockstep_does_not_lift_the_limit_on_long_messages(void **state) {
    (void)state;
    static char ping[500000] = "{\"type\":\"ping\"}";
    for (size_t i = 0; i < sizeof ping; i++) ping[i] = (char)(ping[i] ? ping[i] : ' ');
    fake_send(costly, "{'type':'join','scene':'classic','clock':'lockstep'}");
    for (int i = 0; i < 20; i++) hub_receive(costly->client, ping, sizeof ping);
    assert_in_range(fake_count(costly, "pong"), 9, 12);
    assert_string_equal(text_in(fake_last(costly, "error"), "code"), "rate_limited");
}

static void many_rates_share_a_few_subscriptions(void **state) {
    (void)state;
    for (int i = 2; i < LINKS; i++) {
        fake_send(&links[i], "{'type':'join','room':'healthy','role':'spectator','rate':%f}",
                  60.01 / i);
    }
    run_for(10);
    int rates = 0;
    for (int i = 2; i < LINKS; i++) {
        const int states = fake_count(&links[i], "state") - 1;
        assert_in_range(states, 300 / i, 600 / i);
        rates += states != fake_count(&links[i - 1], "state") - 1;
    }
    assert_in_range(rates, 7, 11);
}

static void players_are_polled_once_a_tick_and_beside_lockstep(void **state) {
    (void)state;
    fake_send(&links[2], "{'type':'join','room':'healthy','role':'spectator'}");
    fake_send(costly, "{'type':'join','scene':'classic','clock':'lockstep'}");
    hub_set_polling(fake.hub, 10 * (uint64_t)MS);
    fake_hub_wait(&fake, 1);
    assert_int_equal(healthy->polls, 0);

    hub_set_polling(fake.hub, 20 * (uint64_t)MS);
    fake_send(costly, "{'type':'bat','x':0,'y':0}");
    const int before = last_tick(healthy);
    fake_hub_wait(&fake, 1);
    assert_int_equal(healthy->polls, last_tick(healthy) - before);
    assert_int_equal(costly->polls + links[2].polls, 0);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)
    const struct CMUnitTest tests[] = {
        TEST(a_slow_room_on_the_loop_takes_only_what_is_left),
        TEST(one_stall_of_the_process_is_not_held_against_a_room),
        TEST(ticks_go_between_a_run_of_costly_commands),
        TEST(lockstep_does_not_lift_the_limit_on_long_messages),
        TEST(many_rates_share_a_few_subscriptions),
        TEST(players_are_polled_once_a_tick_and_beside_lockstep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
