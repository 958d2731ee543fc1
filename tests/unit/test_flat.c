// The flat interface. tests/node/simulation.test.js tries its JSON side, through WebAssembly.
#include "tests/support/table.h"

#include <string.h>

#include "protocol/simulation/simulation.h"
#include "server/assets.h"

enum { BALL_X = 2, BALL_COLUMNS = 10, EVENT_COLUMNS = 7 };

static carom_sim *open_text(const char *scene, uint32_t options) {
    char error[256] = "";
    carom_sim *sim = carom_sim_create(scene, strlen(scene), options, error, sizeof error);
    assert_string_equal(error, "");
    return sim;
}

static carom_sim *open_hockey(void) {
    return open_text(asset_find("scenes/air-hockey.json")->bytes, 0);
}

static bool load(carom_sim *sim, const char *state) {
    return carom_sim_load(sim, state, strlen(state));
}

static void a_bad_scene_is_refused_with_its_cause(void **state) {
    (void)state;
    const char scene[] = "{\"size\":[9,9],\"balls\":[{\"x\":1,\"y\":1}]}";
    char error[256], short_error[6];
    assert_null(carom_sim_create(scene, strlen(scene), 0, error, sizeof error));
    assert_string_equal(error, "balls[0].radius: is missing");
    assert_null(carom_sim_create(scene, strlen(scene), 0, short_error, sizeof short_error));
    assert_string_equal(short_error, "balls");
}

static void bots_play_the_same_match_from_the_same_seed(void **state) {
    (void)state;
    uint64_t hashes[3];
    for (int i = 0; i < 3; i++) {
        carom_sim *sim = open_hockey();
        assert_true(carom_sim_seat(sim, 0, CAROM_SIM_HARD_BOT));
        assert_true(carom_sim_seat(sim, 1, CAROM_SIM_EASY_BOT));
        assert_true(carom_sim_reset(sim, i / 2) && carom_sim_step(sim, 2000));
        double score[2], events[64][EVENT_COLUMNS], goals = 0;
        assert_int_equal(carom_sim_read(sim, CAROM_SIM_SCORES, score, 2), 2);
        const size_t count = carom_sim_read(sim, CAROM_SIM_EVENTS, *events, sizeof events / 8);
        for (size_t e = 0; e < count; e++) goals += events[e][0] == CAROM_SIM_GOAL;
        assert_true(goals > 0 && goals == score[0] + score[1]);
        hashes[i] = carom_sim_hash(sim);
        carom_sim_destroy(sim);
    }
    assert_true(hashes[0] == hashes[1] && hashes[0] != hashes[2]);
}

static void a_snapshot_carries_a_game_to_another_simulation(void **state) {
    (void)state;
    carom_sim *first = open_hockey(), *second = open_hockey();
    const double controls[CAROM_SIM_CONTROL_COLUMNS] = {480, 310, NAN, 0, NAN, NAN};
    assert_true(carom_sim_reset(first, 5) && carom_sim_control(first, 0, controls));
    assert_true(carom_sim_step(first, 5));
    uint8_t bytes[2048];
    const size_t size = carom_sim_save(first, bytes, sizeof bytes);
    assert_false(carom_sim_restore(second, bytes, size - 1));
    assert_true(carom_sim_restore(second, bytes, size));
    assert_true(carom_sim_step(first, 100) && carom_sim_step(second, 100));
    assert_true(carom_sim_hash(first) == carom_sim_hash(second));
    carom_sim_destroy(first);
    carom_sim_destroy(second);
}

static void a_running_game_keeps_its_ids_and_takes_on_a_state(void **state) {
    (void)state;
    carom_sim *sim = open_text("{\"size\":[99,99],\"tick_rate\":10,\"later_key\":1,\"balls\":["
                               "{\"id\":3,\"x\":5,\"y\":5,\"radius\":1},"
                               "{\"id\":8,\"x\":5,\"y\":5,\"radius\":1}]}",
                               CAROM_SIM_RUNNING);
    assert_true(load(sim, "{\"tick\":7,\"balls\":[{\"id\":8,\"x\":20,\"y\":30,\"vx\":10}]}"));
    assert_true(carom_sim_step(sim, 1));
    double balls[2][BALL_COLUMNS];
    assert_int_equal(carom_sim_read(sim, CAROM_SIM_BALLS, *balls, sizeof balls / 8), 2);
    assert_true(balls[0][0] == 3 && balls[0][1] == CAROM_OUT);
    assert_true(balls[1][0] == 8 && balls[1][BALL_X] == 21);

    const uint64_t before = carom_sim_hash(sim);
    assert_false(load(sim, "{\"balls\":[{\"id\":3,\"x\":9,\"y\":9},{\"id\":4,\"x\":1,\"y\":1}]}"));
    assert_string_equal(carom_sim_error(sim), "balls[1].id: the scene has no ball 4");
    assert_true(carom_sim_hash(sim) == before);
    carom_sim_destroy(sim);
}

static void a_table_never_overruns_its_room(void **state) {
    (void)state;
    carom_sim *sim = open_hockey();
    double rows[12] = {[6] = -7};
    assert_int_equal(carom_sim_read(sim, CAROM_SIM_BATS, rows, 11), 2);
    assert_true(rows[2] == 140 && rows[6] == -7);
    assert_int_equal(carom_sim_read(sim, CAROM_SIM_BATS, NULL, 0), 2);
    assert_int_equal(carom_sim_read(sim, -1, rows, 12), 0);
    assert_false(carom_sim_seat(sim, 2, CAROM_SIM_CALLER));
    assert_string_equal(carom_sim_error(sim), "bat: no such id");
    carom_sim_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_scene_is_refused_with_its_cause),
        cmocka_unit_test(bots_play_the_same_match_from_the_same_seed),
        cmocka_unit_test(a_snapshot_carries_a_game_to_another_simulation),
        cmocka_unit_test(a_running_game_keeps_its_ids_and_takes_on_a_state),
        cmocka_unit_test(a_table_never_overruns_its_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
