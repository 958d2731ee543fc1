// The format of recordings: what is written plays back, and what is cut or damaged is told apart.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/recording/clip.h"
#include "protocol/recording/writer.h"
#include "protocol/scene/scene.h"

#include <cmocka.h>

enum { TICKS = 90, ALL_INPUTS = CAROM_INPUT_CONTROLS + 1 };

static const char SCENE[] =
    "{\"size\":[400,200],\"teams\":[{\"name\":\"a\"},{\"name\":\"b\"}],"
    "\"balls\":[{\"x\":200,\"y\":100,\"vx\":1500,\"vy\":70,\"radius\":5}],"
    "\"bats\":[{\"x\":50,\"y\":30,\"radius\":10}],\"walls\":[{\"from\":[0,9],\"to\":[400,9]}],"
    "\"goals\":[{\"from\":[380,0],\"to\":[380,200],\"team\":\"b\"}]}";
static const char ROOM_TEXT[] = "{\"settings\":{\"room\":\"r\",\"bots\":\"none\"}}";
static const span ROOM = {ROOM_TEXT, sizeof ROOM_TEXT - 1};

static model_ball added_ball;
static const game_input INPUTS[ALL_INPUTS] = {
    {CAROM_INPUT_TARGET, .id = 0, .point = {0.1, -0.0}},
    {CAROM_INPUT_PRESENT, .id = 0, .on = true},
    {CAROM_INPUT_RESTART, .id = 0},
    {CAROM_INPUT_RESET, .seed = UINT64_MAX},
    {CAROM_INPUT_ADD_BALL, .ball = &added_ball},
    {CAROM_INPUT_PLACE_BALL, .id = 1, .point = {100.5, 150}, .velocity = {-3e-300, 1.0 / 3}},
    {CAROM_INPUT_REMOVE_BALL, .id = 1},
    {CAROM_INPUT_SWITCH_WALL, .id = 0, .on = false},
    {CAROM_INPUT_GRAVITY, .point = {1, 98.1}},
    {CAROM_INPUT_SCORE, .id = 0, .score = INT32_MIN},
    {CAROM_INPUT_END, .id = CAROM_NO_TEAM},
    {CAROM_INPUT_CONTROLS, .controls = {sizeof(carom_controls), CONTROLS_KNOWN, {7, 8}, 1, 301}},
};

// One recording, which the tests share.
static buffer file;
static uint64_t hashes[TICKS + 1];
static size_t tick_ends[TICKS + 1]; ///< How many bytes it takes to play each tick.

static void apply(carom_game *game, recording_writer *writer, const game_input *input) {
    assert_int_equal(carom_game_input(game, input), CAROM_OK);
    recording_write_input(writer, input, &file);
}

static void find_tick_ends(void) {
    span rest = span_of(&file);
    record_head head;
    record_take_head(&rest, &head);
    size_t tick = 0;
    for (record next; record_take(&rest, &next) == RECORD_READ;) {
        const bool ends_one = next.type == (tick == 0 ? RECORD_KEYFRAME : RECORD_TICK);
        if (ends_one) tick_ends[tick++] = file.length - rest.size;
    }
    assert_int_equal(tick, TICKS + 1);
}

static int make_recording(void **state) {
    (void)state;
    added_ball = carom_model_ball_defaults();
    added_ball.body = carom_ball_import(
        &(carom_ball_def){{90, 90}, {1, 2}, 3, INFINITY, {4, 5}, 0.6, 0.7, 80, {9, 10}});
    added_ball.scores = false;
    strcpy(added_ball.color, "#12345678");

    carom_model scene;
    json_error error;
    carom_game *game = NULL;
    carom_scratch *scratch = carom_scratch_create();
    assert_true(scene_parse(SCENE, strlen(SCENE), NULL, &scene, &error));
    assert_int_equal(carom_game_from_model(&scene, &game), CAROM_OK);
    recording_writer writer = {.game = game};
    const record_head head = {.format = RECORDING_FORMAT, .physics = CAROM_PHYSICS_REVISION};
    recording_write_start(&writer, head, ROOM, &file);
    hashes[0] = carom_game_hash(game);
    for (int tick = 1; tick <= TICKS; tick++) {
        apply(game, &writer, &(game_input){CAROM_INPUT_TARGET, .point = {50 + tick / 7.0, 30}});
        if (tick % 8 == 0) apply(game, &writer, &INPUTS[tick / 8 - 1]);
        carom_report report;
        assert_int_equal(carom_game_step(game, scratch, false, &report), CAROM_OK);
        recording_write_step(&writer, &report, &file);
        hashes[tick] = carom_game_hash(game);
    }
    record_put_end(&file, (record_end){.summary = {"{}", 2}}, file.length);
    find_tick_ends();

    recording_writer_release(&writer);
    carom_game_destroy(game);
    carom_scratch_destroy(scratch);
    carom_model_release(&scene);
    return 0;
}

static int free_recording(void **state) {
    (void)state;
    buffer_release(&file);
    return 0;
}

/// The last tick that so many bytes hold, or -1.
static int last_tick_within(size_t size) {
    int tick = -1;
    while (tick < TICKS && tick_ends[tick + 1] <= size) tick++;
    return tick;
}

/// Checks that exactly the ticks up to `last` play, and returns why no more do.
static record_status play(span bytes, int last) {
    playback p;
    assert_int_equal(playback_open(&p, bytes), last >= 0);
    for (int tick = 0; tick <= last; tick++) {
        assert_int_equal(p.tick, tick);
        assert_int_equal(carom_game_hash(p.game), hashes[tick]);
        assert_int_equal(playback_step(&p), tick < last ? PLAYBACK_TICK : PLAYBACK_END);
    }
    const record_status stop = p.stop;
    playback_close(&p);
    return stop;
}

static void a_file_cut_at_any_byte_plays_up_to_the_cut(void **state) {
    (void)state;
    for (size_t size = 0; size <= file.length; size++) {
        char *copy = malloc(size + 1); // So that a sanitizer sees any read past the cut.
        memcpy(copy + 1, file.data, size);
        const record_status stop = play((span){copy + 1, size}, last_tick_within(size));
        assert_true(stop == RECORD_CUT || stop == RECORD_NONE);
        free(copy);
    }
}

static void a_damaged_byte_is_found_and_what_comes_before_it_plays(void **state) {
    (void)state;
    size_t taken_for_cuts = 0;
    for (size_t at = 0; at < file.length; at++) {
        const char flip = (char)(1 << at % 8);
        file.data[at] ^= flip;
        const record_status stop = play(span_of(&file), last_tick_within(at));
        file.data[at] ^= flip;
        taken_for_cuts += stop == RECORD_CUT;
        if (stop != RECORD_CUT) {
            assert_int_equal(stop, at < RECORDING_MAGIC_SIZE ? RECORD_FOREIGN : RECORD_DAMAGED);
        }
    }
    // Only a change to the length of a size can pass the check byte, one time in 256.
    assert_in_range(taken_for_cuts, 0, 2);
}

static void every_input_reads_back_as_it_was(void **state) {
    (void)state;
    for (int type = 0; type < ALL_INPUTS; type++) {
        const game_input *given = &INPUTS[type];
        buffer bytes = {0};
        record_put_input(&bytes, given);
        span rest = span_of(&bytes);
        record stored;
        game_input read;
        input_payload payload;
        assert_int_equal(record_take(&rest, &stored), RECORD_READ);
        assert_true(record_read_input(stored.body, &read, &payload));
        assert_int_equal(read.type, type);
        assert_true(read.id == given->id && read.on == given->on && read.score == given->score);
        assert_int_equal(read.seed, given->seed);
        assert_memory_equal(&read.point, &given->point, sizeof read.point);
        assert_memory_equal(&read.velocity, &given->velocity, sizeof read.velocity);
        assert_memory_equal(&read.controls, &given->controls, sizeof read.controls);
        if (given->ball) {
            assert_memory_equal(&read.ball->body, &added_ball.body, sizeof added_ball.body);
            assert_string_equal(read.ball->color, added_ball.color);
            assert_false(read.ball->scores);
        }
        stored.body.size--;
        assert_false(record_read_input(stored.body, &read, &payload));
        buffer_release(&bytes);
    }
}

static void unknown_records_are_skipped_only_if_they_are_optional(void **state) {
    (void)state;
    for (int optional = 0; optional <= 1; optional++) {
        buffer bytes = {0};
        buffer_append(&bytes, file.data, tick_ends[20]);
        record_put(&bytes, optional ? RECORD_OPTIONAL + 5 : RECORD_END + 5, ROOM);
        buffer_append(&bytes, file.data + tick_ends[20], file.length - tick_ends[20]);
        assert_int_equal(play(span_of(&bytes), optional ? TICKS : 20),
                         optional ? RECORD_NONE : RECORD_TOO_NEW);
        buffer_release(&bytes);
    }
}

static void seeking_reaches_any_tick_from_any_other(void **state) {
    (void)state;
    playback p;
    assert_true(playback_open(&p, span_of(&file)));
    for (int i = 0; i <= TICKS; i++) {
        const uint64_t tick = (uint64_t)i * 37 % (TICKS + 1);
        assert_true(playback_seek(&p, tick));
        assert_in_range(tick - p.tick, 0, 60);
        while (p.tick < tick) assert_int_equal(playback_step(&p), PLAYBACK_TICK);
        assert_int_equal(carom_game_hash(p.game), hashes[tick]);
    }
    playback_close(&p);
}

static bool is_late(void *calls_left) {
    return --*(int *)calls_left < 0;
}

static int count_states(playback *p, uint64_t from, size_t size_max, int calls_left) {
    buffer out = {0};
    const clip_request request = {from, TICKS, 1, size_max, is_late, &calls_left};
    assert_true(recording_write_clip(p, &request, &out));
    int count = 0;
    for (const char *at = out.data; (at = strstr(at + 1, "\"state\""));) count++;
    assert_true(recording_summary_is_sound(span_of(&out)));
    buffer_release(&out);
    return count;
}

static void a_clip_is_bounded_and_the_next_goes_on_from_it(void **state) {
    (void)state;
    playback p;
    assert_true(playback_open(&p, span_of(&file)));
    assert_int_equal(count_states(&p, 0, SIZE_MAX, 1000), TICKS + 1);
    assert_int_equal(count_states(&p, 0, 10, 1000), 1);
    assert_int_equal(count_states(&p, 0, SIZE_MAX, 4), 5);
    int empty = 0;
    while (count_states(&p, 55, SIZE_MAX, 1) == 0) assert_in_range(++empty, 1, 60);
    assert_true(empty > 0);
    playback_close(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_at_any_byte_plays_up_to_the_cut),
        cmocka_unit_test(a_damaged_byte_is_found_and_what_comes_before_it_plays),
        cmocka_unit_test(every_input_reads_back_as_it_was),
        cmocka_unit_test(unknown_records_are_skipped_only_if_they_are_optional),
        cmocka_unit_test(seeking_reaches_any_tick_from_any_other),
        cmocka_unit_test(a_clip_is_bounded_and_the_next_goes_on_from_it),
    };
    return cmocka_run_group_tests(tests, make_recording, free_recording);
}
