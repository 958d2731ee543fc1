// Properties by id, controls, and the sections of snapshots that hold them.
#include "tests/support/table.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/codec.h"
#include "core/game/game.h"
#include "core/world/world.h"
#include "protocol/carom_scene.h"

#define OK(call) assert_int_equal(call, CAROM_OK)

enum { FORMAT_AT = 4, ROOM = 1024 };

static const char SCENE[] =
    "{\"size\":[100,100],\"balls\":[{\"x\":50,\"y\":50,\"vx\":9,\"radius\":2}],"
    "\"bats\":[{\"x\":10,\"y\":50,\"radius\":5}]}";

static carom_model *read_model(void) {
    carom_model *model = NULL;
    carom_scene_error error;
    assert_true(carom_model_read(SCENE, strlen(SCENE), NULL, &model, &error));
    return model;
}

static carom_world *make_world(carom_solver solver) {
    carom_world_def def = carom_world_defaults();
    carom_ball_def ball = carom_ball_defaults();
    carom_bat_def bat = carom_bat_defaults();
    def.size = carom_vec(100, 100), def.solver = solver;
    ball.position = carom_vec(50, 50), ball.radius = 2;
    bat.position = carom_vec(10, 50), bat.radius = 5;
    carom_world *world = NULL;
    OK(carom_world_create(&def, &world));
    OK(carom_world_add_ball(world, &ball, NULL));
    OK(carom_world_add_bat(world, &bat, NULL));
    return world;
}

static void step(carom_world *world) {
    carom_scratch *scratch = carom_scratch_create();
    OK(carom_world_step(world, scratch, false, &(carom_events){0}));
    carom_scratch_destroy(scratch);
}

/// Loads one world's snapshot into another, and returns its format.
static int copy_world(const carom_world *from, carom_world *to) {
    uint8_t bytes[ROOM];
    OK(carom_world_restore(to, bytes, carom_world_snapshot(from, bytes, sizeof bytes)));
    assert_int_equal(carom_world_hash(to), carom_world_hash(from));
    return bytes[FORMAT_AT];
}

// This walks every id, so a new property is covered with no edit here.
static void every_property_is_hashed_and_comes_back_from_a_snapshot(void **state) {
    (void)state;
    int found = 0;
    for (int i = 0; i < 2 * 256; i++) {
        const carom_kind kind = i % 2 ? CAROM_BAT : CAROM_BALL;
        const carom_property id = (carom_property)i / 2;
        carom_world *world = make_world(CAROM_SOLVER_CONTINUOUS);
        carom_world *copy = make_world(CAROM_SOLVER_CONTINUOUS);
        double was = 0, now = 0;
        if (carom_world_get(world, kind, 0, id, &was) == CAROM_OK) {
            found++;
            assert_int_equal(carom_world_set(world, kind, 0, id, NAN), CAROM_OUT_OF_RANGE);
            assert_int_equal(carom_world_set(world, kind, 0, id, 1e33), CAROM_OUT_OF_RANGE);
            assert_int_equal(carom_world_hash(world), carom_world_hash(copy));
            double value = 0.0;
            while (value == was || carom_world_set(world, kind, 0, id, value) != CAROM_OK) {
                assert_true((value += 0.5) <= 2.0);
            }
            assert_int_not_equal(carom_world_hash(world), carom_world_hash(copy));
            copy_world(world, copy);
            OK(carom_world_get(copy, kind, 0, id, &now));
            assert_true(now == value);
            OK(carom_world_set(world, kind, 0, id, was));
            assert_int_equal(copy_world(world, copy), 1);
            OK(carom_world_get(copy, kind, 0, id, &now));
            assert_true(now == was);
        }
        carom_world_destroy(world);
        carom_world_destroy(copy);
    }
    assert_true(found >= 14);
}

static void a_smaller_bat_reaches_farther_in_a_restored_world_too(void **state) {
    (void)state;
    carom_world *world = make_world(CAROM_SOLVER_CONTINUOUS);
    carom_world *copy = make_world(CAROM_SOLVER_CONTINUOUS);
    OK(carom_world_set(world, CAROM_BAT, 0, CAROM_PROPERTY_RADIUS, 1));
    OK(carom_bat_set_target(world, 0, carom_vec(0, 50)));
    assert_int_equal(copy_world(world, copy), 2);
    step(copy);
    assert_at(carom_world_bat_at(copy, 0).position, 1, 50);
    carom_world_destroy(world);
    carom_world_destroy(copy);
}

static void what_a_body_or_a_solver_lacks_is_refused(void **state) {
    (void)state;
    carom_world *w = make_world(CAROM_SOLVER_DISCRETE);
    OK(carom_world_set(w, CAROM_BALL, 0, CAROM_PROPERTY_MASS, 3));
    assert_int_equal(carom_world_set(w, CAROM_BALL, 0, CAROM_PROPERTY_DAMPING, 0.5),
                     CAROM_UNSUPPORTED);
    assert_int_equal(carom_world_set(w, CAROM_BAT, 0, 255, 1), CAROM_UNSUPPORTED);
    assert_int_equal(carom_world_set(w, CAROM_BAT, 1, CAROM_PROPERTY_RADIUS, 1), CAROM_NO_SUCH_ID);
    carom_world_destroy(w);
}

static void a_snapshot_tells_a_press_from_a_button_that_is_only_held(void **state) {
    (void)state;
    carom_world *world = make_world(CAROM_SOLVER_CONTINUOUS);
    carom_world *copy = make_world(CAROM_SOLVER_CONTINUOUS);
    carom_controls controls = {sizeof controls, CAROM_CONTROL_BUTTONS, .buttons = 1};
    OK(carom_bat_control(world, 0, &controls));
    copy_world(world, copy);
    controls.buttons = 0;
    OK(carom_bat_control(copy, 0, &controls));
    assert_int_equal(bat_buttons(copy, copy->bats.items), 1);
    step(world);
    copy_world(world, copy);
    OK(carom_bat_control(copy, 0, &controls));
    assert_int_equal(bat_buttons(copy, copy->bats.items), 0);
    carom_world_destroy(world);
    carom_world_destroy(copy);
}

static void a_short_press_counts_for_one_step(void **state) {
    (void)state;
    carom_world *world = make_world(CAROM_SOLVER_CONTINUOUS);
    carom_world *copy = make_world(CAROM_SOLVER_CONTINUOUS);
    carom_controls controls = {sizeof controls, CAROM_CONTROL_BUTTONS, .buttons = 3};
    OK(carom_bat_control(world, 0, &controls));
    controls.buttons = 2;
    OK(carom_bat_control(world, 0, &controls));
    assert_int_equal(copy_world(world, copy), 2);
    assert_int_equal(bat_buttons(copy, copy->bats.items), 3);
    step(copy);
    assert_int_equal(bat_buttons(copy, copy->bats.items), 2);
    controls.buttons = 0;
    OK(carom_bat_control(copy, 0, &controls));
    assert_int_equal(copy_world(copy, world), 1);
    assert_int_equal(bat_buttons(world, world->bats.items), 0);
    controls.given = 1U << 31;
    assert_int_equal(carom_bat_control(world, 0, &controls), CAROM_UNSUPPORTED);
    carom_world_destroy(world);
    carom_world_destroy(copy);
}

static void a_model_is_changed_by_id_and_played(void **state) {
    (void)state;
    carom_model *model = read_model();
    assert_int_equal(carom_model_set(model, CAROM_BALL, 0, CAROM_PROPERTY_RADIUS, 1e-31),
                     CAROM_OUT_OF_RANGE);
    assert_int_equal(carom_model_get(model, CAROM_BAT, 1, 0, &(double){0}), CAROM_NO_SUCH_ID);
    OK(carom_model_set(model, CAROM_BALL, 0, CAROM_PROPERTY_FORCE_Y, 7));
    char *text = carom_model_write(model, CAROM_SCENE_COMPACT);
    assert_non_null(strstr(text, "\"force\":[0,7]"));
    free(text);

    carom_game *game = NULL;
    double force = 0;
    OK(carom_game_from_model(model, &game));
    const carom_world *world = carom_game_world(game);
    OK(carom_world_get(world, CAROM_BALL, 0, CAROM_PROPERTY_FORCE_Y, &force));
    assert_true(force == 7);
    OK(carom_game_control(
        game, 0, &(carom_controls){sizeof(carom_controls), CAROM_CONTROL_BUTTONS, .buttons = 4}));
    assert_int_equal(bat_buttons(world, world->bats.items), 4);
    OK(carom_game_apply(game, &(carom_input){.type = CAROM_INPUT_RESET}));
    assert_int_equal(bat_buttons(world, world->bats.items), 0);
    carom_game_destroy(game);
    carom_model_destroy(model);
}

static void a_game_is_edited_between_steps_until_it_restarts(void **state) {
    (void)state;
    table *t = table_open("{'size':[100,100],'balls':[{'x':50,'y':50,'radius':2}],"
                          "'zones':[{'x':50,'y':50,'radius':20,'gravity':[0,60]}]}");
    OK(carom_game_set(t->game, CAROM_BALL, 0, CAROM_PROPERTY_MASS, 4));
    OK(carom_game_set_velocity(t->game, 0, carom_vec(1, 0)));
    OK(carom_game_push_ball(t->game, 0, carom_vec(8, 0)));
    OK(carom_game_switch_zone(t->game, 0, false));
    assert_int_equal(carom_game_push_ball(t->game, 1, carom_vec(8, 0)), CAROM_NO_SUCH_ID);
    carom_scratch *scratch = carom_scratch_create();
    OK(carom_game_step(t->game, scratch, false, &(carom_report){0}));
    carom_scratch_destroy(scratch);
    const carom_vec2 velocity = carom_world_ball_at(carom_game_world(t->game), 0).velocity;
    assert_true(velocity.x == 3 && velocity.y == 0);

    carom_joint_def rod;
    carom_id joint = 0;
    carom_joint_defaults(&rod, sizeof rod);
    rod.to = 0;
    OK(carom_game_add_joint(t->game, &rod, &joint));
    OK(carom_game_remove_joint(t->game, joint));
    assert_int_equal(carom_game_remove_joint(t->game, joint), CAROM_NO_SUCH_ID);
    OK(carom_game_add_joint(t->game, &rod, &joint));
    assert_int_equal(carom_world_joint_count(carom_game_world(t->game)), 1);

    OK(carom_game_apply(t->game, &(carom_input){.type = CAROM_INPUT_RESTART}));
    const carom_world *world = carom_game_world(t->game);
    double mass = 0;
    OK(carom_world_get(world, CAROM_BALL, 0, CAROM_PROPERTY_MASS, &mass));
    assert_true(mass == 1);
    assert_int_equal(carom_world_joint_count(world), 0);
    table_close(t);
}

static void a_snapshot_cannot_bring_in_a_ball_that_the_world_refuses(void **state) {
    (void)state;
    table *t = table_open("{'size':[100,100]}");
    carom_scene_ball ball = carom_scene_ball_defaults();
    ball.body.radius = 1;
    table_apply(t, ADD_BALL, .ball = &ball);
    t->game->balls[0].added->body.radius = 1e-31;
    uint8_t bytes[ROOM];
    const size_t size = carom_game_snapshot(t->game, bytes, sizeof bytes);
    assert_int_equal(carom_game_restore(t->game, bytes, size), CAROM_BAD_SNAPSHOT);
    table_close(t);
}

static bool always(const void *subject) {
    return subject != NULL;
}

static void pass_word(codec *c, void *word) {
    *(uint32_t *)word = pass_u32(c, *(uint32_t *)word);
}

static void only_known_sections_of_the_right_length_are_read(void **state) {
    (void)state;
    static const section known[] = {{3, always, pass_word}, {5, always, pass_word}, {0}};
    static const struct {
        uint8_t bytes[19];
        bool is_sound;
    } cases[] = {
        {{5, 4, 0, 0, 0, 7, 0, 0, 0, 0}, true},
        {{4, 4, 0, 0, 0, 7, 0, 0, 0, 0}, false},
        {{5, 5, 0, 0, 0, 7, 0, 0, 0, 0}, false},
        {{5, 4, 0, 0, 0, 7, 0, 0, 0, 3, 4}, false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        codec c = codec_reading(cases[i].bytes, sizeof cases[i].bytes);
        uint32_t word = 0;
        pass_sections(&c, known, &word);
        assert_int_equal(codec_is_sound(&c) && word == 7, cases[i].is_sound);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_property_is_hashed_and_comes_back_from_a_snapshot),
        cmocka_unit_test(a_smaller_bat_reaches_farther_in_a_restored_world_too),
        cmocka_unit_test(what_a_body_or_a_solver_lacks_is_refused),
        cmocka_unit_test(a_snapshot_tells_a_press_from_a_button_that_is_only_held),
        cmocka_unit_test(a_short_press_counts_for_one_step),
        cmocka_unit_test(a_model_is_changed_by_id_and_played),
        cmocka_unit_test(a_game_is_edited_between_steps_until_it_restarts),
        cmocka_unit_test(a_snapshot_cannot_bring_in_a_ball_that_the_world_refuses),
        cmocka_unit_test(only_known_sections_of_the_right_length_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
