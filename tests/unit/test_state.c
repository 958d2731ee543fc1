#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "protocol/scene/scene.h"
#include "protocol/wire/state.h"

typedef struct fixture {
    carom_model scene;
    carom_game *game;
    state_stream *stream;
    buffer out;
} fixture;

#define TABLE                                                                                      \
    "{\"size\":[800,600],\"balls\":[{\"x\":400.00049,\"y\":300,\"vx\":0.1,\"radius\":9}],"         \
    "\"bats\":[{\"x\":100,\"y\":300,\"radius\":30},{\"x\":700,\"y\":300,\"radius\":30}],"          \
    "\"goals\":[{\"from\":[1,0],\"to\":[1,9],\"team\":\"\\\"A\\\"\"}]}"

static const carom_event hit = {
    CAROM_EVENT_HIT,  CAROM_WALL,       0, CAROM_BORDER_LEFT, .point = {0, 1.23456},
    .normal = {1, 0}, .impulse = 1.5e-9};
static const carom_game_event goal = {CAROM_GAME_GOAL, 0, 0, 0};
static const carom_report both = {&goal, 1, {&hit, 1}};

static void start(fixture *f, state_format format, bool hits) {
    *f = (fixture){0};
    json_error error;
    assert_true(scene_parse(TABLE, sizeof TABLE - 1, NULL, &f->scene, &error));
    assert_int_equal(carom_game_from_model(&f->scene, &f->game), CAROM_OK);
    f->stream = state_stream_create(&f->scene, format, hits);
    assert_non_null(f->stream);
}

static void stop(fixture *f) {
    state_stream_destroy(f->stream);
    carom_game_destroy(f->game);
    carom_model_release(&f->scene);
    buffer_release(&f->out);
}

static const char *next(fixture *f, const int64_t *acks) {
    buffer_clear(&f->out);
    state_stream_next(f->stream, f->game, acks, &f->out);
    assert_false(f->out.failed);
    return f->out.data;
}

static size_t count(const char *text, const char *part) {
    size_t found = 0;
    for (; *text; text++) found += strncmp(text, part, strlen(part)) == 0;
    return found;
}

static void a_rounded_state_is_as_documented(void **state) {
    (void)state;
    fixture f;
    start(&f, STATE_ROUNDED, false);
    carom_game_input(f.game, &(game_input){CAROM_INPUT_PRESENT, 1, .on = false});
    assert_string_equal(next(&f, (int64_t[]){7, STATE_NO_ACK}),
                        "{\"type\":\"state\",\"tick\":0,"
                        "\"balls\":[{\"id\":0,\"x\":400,\"y\":300,\"vx\":0.1,\"vy\":0}],"
                        "\"bats\":[{\"id\":0,\"x\":100,\"y\":300,\"vx\":0,\"vy\":0,\"ack\":7},"
                        "{\"id\":1,\"x\":700,\"y\":300,\"vx\":0,\"vy\":0,\"present\":false}],"
                        "\"score\":{\"\\\"A\\\"\":0}}");
    stop(&f);
}

static void an_exact_state_has_every_digit_and_the_hash(void **state) {
    (void)state;
    fixture f;
    start(&f, STATE_EXACT, false);
    char hash[40];
    snprintf(hash, sizeof hash, "\"hash\":\"%016" PRIx64 "\"}", carom_game_hash(f.game));
    assert_non_null(strstr(next(&f, NULL), "\"x\":400.00049,"));
    assert_non_null(strstr(f.out.data, hash));
    stop(&f);
}

static void an_ended_game_shows_its_match(void **state) {
    (void)state;
    fixture f;
    start(&f, STATE_ROUNDED, false);
    carom_game_input(f.game, &(game_input){CAROM_INPUT_END, .id = 0});
    assert_non_null(strstr(next(&f, NULL),
                           "\"match\":{\"phase\":\"over\",\"clock\":0,\"winner\":\"\\\"A\\\"\"}"));
    stop(&f);
}

static void events_wait_for_the_next_state_and_come_once(void **state) {
    (void)state;
    fixture f;
    start(&f, STATE_ROUNDED, true);
    state_stream_note(f.stream, 3, &both);
    state_stream_note_reset(f.stream, 4);
    state_stream_catch_up(f.stream, f.game, NULL, &f.out);
    assert_null(strstr(f.out.data, "events"));
    assert_non_null(
        strstr(next(&f, NULL),
               "\"events\":[{\"type\":\"hit\",\"tick\":3,\"ball\":0,\"with\":\"wall\",\"other\":-4,"
               "\"impulse\":1.5e-09,\"point\":[0,1.235],\"normal\":[1,0]},"
               "{\"type\":\"goal\",\"tick\":3,\"team\":\"\\\"A\\\"\",\"ball\":0,\"goal\":0},"
               "{\"type\":\"reset\",\"tick\":4}]}"));
    assert_null(strstr(next(&f, NULL), "events"));
    stop(&f);
}

static void hits_come_only_on_request(void **state) {
    (void)state;
    fixture f;
    start(&f, STATE_ROUNDED, false);
    state_stream_note(f.stream, 1, &both);
    assert_int_equal(count(next(&f, NULL), "\"hit\""), 0);
    assert_int_equal(count(f.out.data, "\"type\":\"goal\""), 1);
    stop(&f);
}

static void a_flood_of_hits_is_counted_and_hides_no_goal(void **state) {
    (void)state;
    fixture f;
    start(&f, STATE_ROUNDED, true);
    const carom_report hit_alone = {.world = {&hit, 1}};
    for (int i = 0; i < STATE_EVENTS_MAX + 4; i++) state_stream_note(f.stream, 1, &hit_alone);
    state_stream_note(f.stream, 2, &both);
    assert_int_equal(count(next(&f, NULL), "\"hit\""), STATE_EVENTS_MAX);
    assert_int_equal(count(f.out.data, "\"type\":\"goal\""), 1);
    assert_int_equal(count(f.out.data, "\"events_dropped\":5}"), 1);

    state_stream_keep_all_events(f.stream);
    for (int i = 0; i < STATE_EVENTS_MAX + 4; i++) state_stream_note(f.stream, 3, &hit_alone);
    assert_int_equal(count(next(&f, NULL), "\"hit\""), STATE_EVENTS_MAX + 4);
    assert_int_equal(count(f.out.data, "events_dropped"), 0);
    stop(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rounded_state_is_as_documented),
        cmocka_unit_test(an_exact_state_has_every_digit_and_the_hash),
        cmocka_unit_test(an_ended_game_shows_its_match),
        cmocka_unit_test(events_wait_for_the_next_state_and_come_once),
        cmocka_unit_test(hits_come_only_on_request),
        cmocka_unit_test(a_flood_of_hits_is_counted_and_hides_no_goal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
