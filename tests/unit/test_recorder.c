// The recorder on a slow disk. Nothing is written unless the test turns the loop, so the disk is
// as slow as the test likes.
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "protocol/recording/playback.h"
#include "protocol/scene/scene.h"
#include "server/log.h"
#include "server/record/recorder.h"
#include "tests/support/fake_hub.h"

#include <cmocka.h>

static fake_hub fake;
static fake_link player;
static uv_loop_t loop;
static recorder *disk;
static const recorder_stats *stats;
static char data[32];

// The last recording, once the recorder has been stopped.
static buffer file;
static playback past;

static int start(void **state) {
    (void)state;
    log_set_level(LOG_SILENT);
    snprintf(data, sizeof data, "/tmp/carom-XXXXXX");
    recorder_config config = recorder_defaults();
    config.data = mkdtemp(data);
    uv_loop_init(&loop);
    fake_hub_start(&fake, hub_defaults(), 1);
    buffer error = {0};
    disk = recorder_start(&config, &loop, fake.hub, &error);
    stats = recorder_get_stats(disk);
    fake_connect(&fake, &player);
    return 0;
}

static glob_t find(const char *pattern) {
    char path[64];
    snprintf(path, sizeof path, "%s%s", data, pattern);
    glob_t found;
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    return found;
}

static void stop_and_read(void) {
    recorder_destroy(disk);
    disk = NULL;
    glob_t found = find("/recordings/*");
    json_error error;
    assert_true(scene_slurp(found.gl_pathv[found.gl_pathc - 1], SIZE_MAX, &file, &error));
    assert_true(playback_open(&past, span_of(&file)));
    globfree(&found);
}

static int stop(void **state) {
    (void)state;
    recorder_destroy(disk);
    fake_disconnect(&player);
    fake_hub_stop(&fake);
    playback_close(&past);
    buffer_release(&file);
    const char *const patterns[] = {"/recordings/*", "/*", ""};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        glob_t found = find(patterns[i]);
        for (size_t j = 0; j < found.gl_pathc; j++) remove(found.gl_pathv[j]);
        globfree(&found);
    }
    return uv_loop_close(&loop);
}

/// The recorder's timer does not keep a loop alive, so this one does.
static void on_heartbeat(uv_timer_t *timer) {
    (void)timer;
}

static void let_the_disk_catch_up(void) {
    uv_timer_t heartbeat;
    uv_timer_init(&loop, &heartbeat);
    uv_timer_start(&heartbeat, on_heartbeat, 1, 1);
    while (stats->unwritten_bytes > 0) uv_run(&loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&heartbeat, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
}

static const carom_game *game_of(const char *name) {
    return hub_find_room(fake.hub, name)->game;
}

static uint64_t tick_of(const char *name) {
    return carom_world_tick(carom_game_world(game_of(name)));
}

static void lockstep_waits_for_the_disk_and_loses_nothing(void **state) {
    (void)state;
    const uint64_t inputs = 50, ticks = 600 * inputs;
    fake_send(&player, "{'type':'join','room':'a','scene':'classic','clock':'lockstep'}");
    for (uint64_t i = 0; i < inputs; i++) {
        fake_send(&player, "{'type':'bat','x':9,'y':9,'ticks':600}");
    }
    fake_hub_wait(&fake, 100);
    assert_in_range(tick_of("a"), 1, ticks - 1);
    assert_in_range(stats->unwritten_bytes, 1, 600000);
    assert_int_equal(fake_count(&player, "error"), 0);

    while (tick_of("a") < ticks) {
        let_the_disk_catch_up();
        fake_hub_wait(&fake, 1);
    }
    stop_and_read();
    for (uint64_t tick = 1; tick <= ticks; tick++) {
        assert_int_equal(playback_step(&past), PLAYBACK_TICK);
        assert_int_equal(past.tick, tick);
    }
}

static void real_time_plays_on_in_bounded_memory_and_leaves_a_gap(void **state) {
    (void)state;
    fake_send(&player, "{'type':'join','room':'a','scene':'air-hockey','role':'spectator',"
                       "'bots':'easy','rate':0.1}");
    while (stats->gaps == 0) {
        fake_hub_wait(&fake, 60);
        fake_forget(&player);
    }
    const uint64_t tick = tick_of("a"), unwritten = stats->unwritten_bytes;
    assert_in_range(unwritten, 1, 5000000);
    fake_hub_wait(&fake, 10);
    assert_in_range(tick_of("a"), tick + 599, tick + 601);
    assert_int_equal(stats->unwritten_bytes, unwritten);

    let_the_disk_catch_up();
    stop_and_read();
    assert_true(playback_finish(&past));
    assert_false(past.follows);
    assert_int_equal(carom_game_hash(past.game), carom_game_hash(game_of("a")));
}

static void a_room_that_moves_away_is_finished_here(void **state) {
    (void)state;
    fake_send(&player, "{'type':'join','room':'a'}");
    fake_hub_wait(&fake, 1);
    room_close(hub_find_room(fake.hub, "a"), ROOM_INTERRUPTED, NULL);
    stop_and_read();
    assert_true(past.has_end);
    assert_int_equal(past.end.fate, RECORDING_MOVED);
    assert_in_range(past.summary.last_tick, 59, 61);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(lockstep_waits_for_the_disk_and_loses_nothing, start, stop),
        cmocka_unit_test_setup_teardown(real_time_plays_on_in_bounded_memory_and_leaves_a_gap,
                                        start, stop),
        cmocka_unit_test_setup_teardown(a_room_that_moves_away_is_finished_here, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
