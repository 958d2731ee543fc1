// Readers written from docs/protocol.md rebuild the changes stream, and are held to the exact one.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/scene/scene.h"
#include "protocol/wire/state.h"

enum { IDS_MAX = 1024, READERS = 4 };
enum { ID, X, Y, VX, VY, FLAGS, AX, AY, AGE, SPIN, ANGLE, ROLL_X, ROLL_Y, PATH_SIZE };

typedef struct reader {
    bool following;
    bool known[IDS_MAX];
    double paths[IDS_MAX][PATH_SIZE], began[IDS_MAX];
} reader;

typedef struct rig {
    carom_model scene;
    carom_game *game;
    carom_scratch *scratch;
    state_stream *changes, *exact, *full;
    double quantum;
    reader readers[READERS];
    size_t changes_bytes, full_bytes;
    unsigned short seed[3];
    buffer text;
} rig;

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static double number(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(member(object, key));
}

static void take(reader *client, const cJSON *state) {
    if (cJSON_IsTrue(member(state, "complete"))) memset(client->known, 0, sizeof client->known);
    const cJSON *item;
    cJSON_ArrayForEach(item, member(state, "gone")) client->known[item->valueint] = false;
    cJSON_ArrayForEach(item, member(state, "paths")) {
        const int id = item->child->valueint;
        for (int i = 0; i < PATH_SIZE; i++) {
            const cJSON *value = cJSON_GetArrayItem(item, i);
            client->paths[id][i] = value ? value->valuedouble : 0;
        }
        client->began[id] = number(state, "tick") - client->paths[id][AGE];
        client->known[id] = true;
    }
}

static void compare(const rig *r, const reader *client, const cJSON *exact) {
    int known = 0;
    for (int id = 0; id < IDS_MAX; id++) known += client->known[id];
    assert_int_equal(known, cJSON_GetArraySize(member(exact, "balls")));
    const cJSON *ball;
    cJSON_ArrayForEach(ball, member(exact, "balls")) {
        const int id = (int)number(ball, "id");
        const double *p = client->paths[id], half = r->quantum / 2;
        const double t = (number(exact, "tick") - client->began[id]) / r->scene.world.tick_rate;
        assert_true(client->known[id]);
        assert_true(fabs(p[X] + p[VX] * t + p[AX] * t * t / 2 - number(ball, "x")) <= half);
        assert_true(fabs(p[Y] + p[VY] * t + p[AY] * t * t / 2 - number(ball, "y")) <= half);
        assert_true(fabs(p[VX] + p[AX] * t - number(ball, "vx")) <= half);
        assert_true(fabs(p[VY] + p[AY] * t - number(ball, "vy")) <= half);
        const cJSON *spin = member(ball, "spin"), *roll = member(ball, "roll");
        if (spin) {
            assert_true(fabs(p[SPIN] - spin->valuedouble) <= 5e-5);
            assert_true(fabs(p[ANGLE] + p[SPIN] * t - number(ball, "angle")) <= 5e-5);
        }
        if (roll) {
            assert_true(fabs(p[ROLL_X] - roll->child->valuedouble) <= half);
            assert_true(fabs(p[ROLL_Y] - roll->child->next->valuedouble) <= half);
        }
        assert_int_equal(p[FLAGS], 8 * (spin != NULL) + 16 * (roll != NULL) +
                                       cJSON_IsTrue(member(ball, "colliding")) +
                                       2 * cJSON_IsTrue(member(ball, "handled")) +
                                       4 * cJSON_IsTrue(member(ball, "held")));
    }
}

static cJSON *parse_text(rig *r) {
    cJSON *state = cJSON_Parse(r->text.data);
    assert_non_null(state);
    buffer_clear(&r->text);
    return state;
}

/// Gives the state in `text` to those of these readers who follow, and checks what they then know.
static void deliver(rig *r, reader *first, int count) {
    cJSON *state = parse_text(r);
    state_stream_next(r->exact, r->game, NULL, &r->text);
    cJSON *exact = parse_text(r);
    for (reader *client = first; client < first + count; client++) {
        if (!client->following) continue;
        take(client, state);
        compare(r, client, exact);
    }
    cJSON_Delete(state);
    cJSON_Delete(exact);
}

static void catch_up(rig *r, reader *client) {
    client->following = true;
    state_stream_catch_up(r->changes, r->game, NULL, &r->text);
    deliver(r, client, 1);
}

static void broadcast(rig *r) {
    state_stream_next(r->full, r->game, NULL, &r->text);
    r->full_bytes += r->text.length;
    buffer_clear(&r->text);
    state_stream_next(r->changes, r->game, NULL, &r->text);
    r->changes_bytes += r->text.length;
    deliver(r, r->readers, READERS);
}

static void step(rig *r) {
    carom_report report;
    assert_int_equal(carom_game_step(r->game, r->scratch, false, &report), CAROM_OK);
}

/// Takes over `json`, and has one reader from the start.
static rig *start(buffer *json, double quantum) {
    rig *r = calloc(1, sizeof *r);
    json_error error;
    if (!scene_parse(json->data, json->length, NULL, &r->scene, &error)) {
        fail_msg("%s: %s", error.place, error.cause);
    }
    assert_int_equal(carom_game_from_model(&r->scene, &r->game), CAROM_OK);
    r->scratch = carom_scratch_create();
    r->changes = state_stream_create(&r->scene, STATE_CHANGES, false);
    r->exact = state_stream_create(&r->scene, STATE_EXACT, false);
    r->full = state_stream_create(&r->scene, STATE_ROUNDED, false);
    r->quantum = quantum;
    buffer_release(json);
    catch_up(r, &r->readers[0]);
    return r;
}

/// Discs that cover a fifth of a square and move half a radius a tick. `more` is more members.
static rig *start_gas(int row, double scale, double quantum, const char *more) {
    const double pitch = scale * sqrt(M_PI * 0.25 * 0.25 / 0.2);
    unsigned short seed[3] = {7};
    buffer json = {0};
    buffer_printf(&json, "{%s\"size\":[%.17g,%.17g],\"balls\":[", more, row * pitch, row * pitch);
    for (int i = 0; i < row * row; i++) {
        const double angle = 2 * M_PI * erand48(seed);
        const div_t cell = div(i, row);
        buffer_printf(&json, "{\"x\":%.17g,\"y\":%.17g,\"vx\":%.17g,\"vy\":%.17g,\"radius\":%g},",
                      (cell.rem + 0.5) * pitch, (cell.quot + 0.5) * pitch, 7.5 * scale * cos(angle),
                      7.5 * scale * sin(angle), 0.25 * scale);
    }
    buffer_puts(&json, "]}");
    return start(&json, quantum);
}

static rig *start_scene(const char *text, double quantum) {
    buffer json = {0};
    buffer_puts(&json, text);
    return start(&json, quantum);
}

static void stop(rig *r) {
    state_stream_destroy(r->changes);
    state_stream_destroy(r->exact);
    state_stream_destroy(r->full);
    carom_scratch_destroy(r->scratch);
    carom_game_destroy(r->game);
    carom_model_release(&r->scene);
    buffer_release(&r->text);
    free(r);
}

static void play(rig *r, int ticks) {
    for (int i = 0; i < ticks; i++) {
        step(r);
        broadcast(r);
    }
}

static void the_gas_is_at_least_four_times_smaller(void **state) {
    (void)state;
    const char *const forces[] = {"", "\"gravity\":[0,1.7],"};
    for (int i = 0; i < 2; i++) {
        rig *r = start_gas(20, 1, 1e-4, forces[i]);
        play(r, 90);
        print_message("%.1f times smaller\n", (double)r->full_bytes / (double)r->changes_bytes);
        assert_true(r->full_bytes >= 4 * r->changes_bytes);
        stop(r);
    }
}

static void paths_carry_spin_and_roll(void **state) {
    (void)state;
    rig *r = start_scene(
        "{\"size\":[800,600],\"surface\":{\"sliding\":90,\"rolling\":20,\"spinning\":2},\"balls\":["
        "{\"x\":50,\"y\":50,\"vx\":300,\"vy\":-90,\"radius\":9,\"friction\":0.3,\"rolls\":true},"
        "{\"x\":99,\"y\":300,\"radius\":5,\"spin\":7},{\"x\":400,\"y\":400,\"radius\":5}]}",
        1e-3);
    play(r, 400);
    assert_int_equal(r->readers[0].paths[0][FLAGS], 24);
    assert_int_equal(r->readers[0].paths[1][FLAGS], 8);
    assert_int_equal(r->readers[0].paths[2][FLAGS], 0);
    stop(r);
}

static void steady_forces_and_rest_cost_nothing(void **state) {
    (void)state;
    rig *r = start_scene(
        "{\"size\":[800,600],\"gravity\":[0,9.81],\"balls\":[{\"x\":50,\"y\":50,\"radius\":5},"
        "{\"x\":99,\"y\":50,\"radius\":5,\"mass\":3,\"force\":[7,0]},"
        "{\"x\":400,\"y\":50,\"radius\":5,\"vx\":3,\"mass\":\"infinite\"},"
        "{\"x\":700,\"y\":595,\"radius\":5,\"restitution\":0}]}",
        1e-3);
    play(r, 60);
    for (int i = 0; i < 120; i++) {
        step(r);
        state_stream_next(r->changes, r->game, NULL, &r->text);
        assert_non_null(strstr(r->text.data, "\"paths\":[],"));
        deliver(r, r->readers, 1);
    }
    stop(r);
}

static void curved_paths_and_odd_scales_stay_right(void **state) {
    (void)state;
    rig *rigs[] = {
        start_gas(4, 1, 1e-5, "\"attraction\":3,"),
        start_gas(4, 1e-6, 1e-11, "\"tick_rate\":144,"),
        start_gas(4, 1e7, 1e2, "\"gravity\":[0,1e8],"),
        start_scene("{\"size\":[2,1],\"border\":false,\"balls\":[{\"x\":0,\"y\":0,\"vx\":3,"
                    "\"radius\":0.1,\"damping\":0.3},{\"x\":9,\"y\":9,\"vy\":1e12,\"radius\":1}]}",
                    1e-5),
    };
    for (size_t i = 0; i < sizeof rigs / sizeof *rigs; i++) {
        play(rigs[i], 200);
        stop(rigs[i]);
    }
}

static int pick(rig *r, int count) {
    return (int)(erand48(r->seed) * count);
}

/// Acts as a restless host and player. Inputs that the game refuses change nothing.
static void meddle(rig *r) {
    static const carom_input_type types[] = {
        CAROM_INPUT_ADD_BALL, CAROM_INPUT_REMOVE_BALL, CAROM_INPUT_PLACE_BALL, CAROM_INPUT_TARGET,
        CAROM_INPUT_ADD_BALL, CAROM_INPUT_REMOVE_BALL, CAROM_INPUT_GRAVITY,    CAROM_INPUT_RESTART,
    };
    const carom_world *world = carom_game_world(r->game);
    const int count = (int)carom_world_ball_count(world);
    model_ball ball = carom_model_ball_defaults();
    ball.body.radius = 8;
    ball.body.position = carom_vec(20 + pick(r, 260), 20 + pick(r, 160));
    ball.body.velocity = carom_vec(pick(r, 400) - 200, pick(r, 400) - 200);
    game_input input = {types[pick(r, pick(r, 8) == 0 ? 8 : 7)], .point = ball.body.position,
                        .velocity = ball.body.velocity, .ball = &ball};
    if (input.type != CAROM_INPUT_TARGET && count > 0) {
        input.id = carom_world_ball_at(world, (size_t)pick(r, count)).id;
    }
    carom_game_input(r->game, &input);
}

static void everyone_stays_right_through_joins_skips_and_changes(void **state) {
    (void)state;
    for (int period = 1; period <= 13; period += 4) {
        rig *r = start_scene(
            "{\"size\":[300,200],\"match\":{\"countdown\":0.1},"
            "\"bats\":[{\"x\":40,\"y\":40,\"radius\":20}],"
            "\"pockets\":[{\"x\":150,\"y\":180,\"radius\":40}],"
            "\"balls\":[{\"x\":150,\"y\":100,\"vx\":90,\"radius\":8},"
            "{\"x\":200,\"y\":50,\"vy\":70,\"radius\":8},{\"x\":250,\"y\":50,\"radius\":8}]}",
            1e-3);
        r->seed[0] = (unsigned short)period;
        for (int tick = 1; tick <= 1000; tick++) {
            step(r);
            for (int turn = 0; turn < 2; turn++) {
                if (pick(r, 6) == 0) meddle(r);
                reader *client = &r->readers[1 + pick(r, READERS - 1)];
                if (pick(r, 4) == 0) client->following = false;
                if (pick(r, 2) == 0 && !client->following) catch_up(r, client);
            }
            if (tick % period == 0) broadcast(r);
        }
        stop(r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gas_is_at_least_four_times_smaller),
        cmocka_unit_test(paths_carry_spin_and_roll),
        cmocka_unit_test(steady_forces_and_rest_cost_nothing),
        cmocka_unit_test(curved_paths_and_odd_scales_stay_right),
        cmocka_unit_test(everyone_stays_right_through_joins_skips_and_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
