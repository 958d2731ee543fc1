#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>
#include <string.h>

#include "protocol/scene/scene.h"

#define EVERY_KEY "tests/data/every-key.json"
#define BALL "{'x':5,'y':5,'radius':1"

/// Reads a scene of size 10 by 10 with these further members, where ' stands for ".
static bool read_with(const char *members, const carom_scene_limits *limits, carom_model *scene,
                      json_error *error) {
    buffer text = {0};
    buffer_printf(&text, "{'size':[10,10],%s}", members);
    for (char *c = text.data; (c = strchr(c, '\''));) *c = '"';
    const bool read = scene_parse(text.data, text.length, limits, scene, error);
    buffer_release(&text);
    return read;
}

static void expect_refusals(const char *const cases[][3], size_t count) {
    for (size_t i = 0; i < count; i++) {
        carom_model scene;
        json_error error;
        if (read_with(cases[i][0], NULL, &scene, &error)) fail_msg("accepted: %s", cases[i][0]);
        if (strcmp(error.place, cases[i][1]) != 0 || !strstr(error.cause, cases[i][2])) {
            fail_msg("%s gave %s: %s", cases[i][0], error.place, error.cause);
        }
        assert_null(scene.balls);
    }
}

static void bad_values_are_refused_by_place(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"'balls':[" BALL ",'mass':0}]", "balls[0].mass", "above 0, not 0"},
        {"'balls':[" BALL ",'mass':'huge'}]", "balls[0].mass", "\"infinite\""},
        {"'balls':[" BALL ",'vx':1e999}]", "balls[0].vx", "too large"},
        {"'balls':[" BALL ",'vx':'3'}]", "balls[0].vx", "a number, not text"},
        {"'balls':[" BALL ",'damping':1.5}]", "balls[0].damping", "at most 1"},
        {"'balls':[" BALL ",'mas':1}]", "balls[0].mas", "did you mean \"mass\"?"},
        {"'balls':[" BALL ",'r':1}]", "balls[0].r", "\"radius\""},
        {"'balls':[" BALL ",'x':1}]", "balls[0].x", "twice"},
        {"'balls':[" BALL ",'color':'red'}]", "balls[0].color", "#rrggbb"},
        {"'balls':[" BALL ",'mask':['a',1]}]", "balls[0].mask[1]", "text"},
        {"'balls':[" BALL "},{'x':1,'y':1}]", "balls[1].radius", "missing"},
        {"'balls':[" BALL "}," BALL ",'id':0}]", "balls[1].id", "above 0"},
        {"'balls':{}", "balls", "a list, not an object"},
        {"'tickRate':1", "tickRate", "\"tick_rate\""},
        {"'tick_rate':-1", "tick_rate", "-1"},
        {"'gravity':[1,2,3]", "gravity", "not a list of 3"},
        {"'gravity':[1,null]", "gravity[1]", "not null"},
        {"'solver':'fast'", "solver", "\"continuous\" or \"discrete\""},
        {"'wormholes':[],'carom':2", "carom", "newer"},
        {"'teams':[{'name':'a'},{'name':'a'}]", "teams[1].name", "teams[0]"},
        {"'goals':[{'from':[1,1],'to':[2,2],'team':''}]", "goals[0].team", "empty"},
        {"'goals':[{'from':[1,1],'to':[1,1],'team':'a'}]", "goals[0].to", "length"},
        {"'walls':[{'from':[1,1],'to':[1,1],'through':[2,2]}]", "walls[0].through", "two arcs"},
        {"'bats':[" BALL ",'area':[9,0,1,9]}]", "bats[0].area", "left less than right"},
        {"'markings':[{'shape':'line','x':1}]", "markings[0].from", "missing"},
        {"'markings':[{'shape':'circle','to':[1,1]}]", "markings[0].to", "\"shape\""},
        {"'markings':[{'shape':'circle','x':1,'y':1}]", "markings[0].radius", "above 0"},
        {"'\\u001b[2J':1", "?[2J", "unknown key"},
    };
    expect_refusals(cases, sizeof cases / sizeof *cases);
}

static void bad_starts_are_refused_by_name(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"'balls':[{'x':9.5,'y':5,'radius':1}]", "balls[0]", "right border"},
        {"'balls':[{'x':5,'y':-50,'radius':1}]", "balls[0]", "top border"},
        {"'balls':[" BALL "}],'walls':[{'from':[5,0],'to':[5,9]}]", "balls[0]", "walls[0]"},
        {"'match':{},'balls':[" BALL "}],'bricks':[{'box':[5,5,7,7]}]", "balls[0]", "bricks[0]"},
        {"'balls':[" BALL "},{'x':6,'y':5,'radius':1}]", "balls[1]", "balls[0]"},
        {"'bats':[" BALL ",'area':[4,0,5.5,9]}]", "bats[0].area", "does not fit"},
        {"'bats':[" BALL ",'area':[0,0,5,9]}]", "bats[0]", "outside its area"},
        {"'solver':'discrete','gravity':[0,1]", "gravity", "discrete"},
        {"'solver':'discrete','balls':[" BALL ",'damping':0.5}]", "balls[0].damping", "discrete"},
    };
    expect_refusals(cases, sizeof cases / sizeof *cases);
}

static void fair_starts_are_accepted(void **state) {
    (void)state;
    static const char *const cases[] = {
        "'balls':[{'x':1,'y':1,'radius':1},{'x':2.9999999999,'y':1,'radius':1}]",
        "'border':false,'balls':[{'x':-50,'y':1,'radius':1}]",
        "'balls':[" BALL "}," BALL ",'mask':[]}]",
        "'balls':[{'x':0,'y':0,'radius':1,'mass':'infinite'}]",
        "'solver':'discrete','balls':[" BALL "}],'bats':[{'x':0,'y':0,'radius':9}]",
        "'$schema':'scene.schema.json'",
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        carom_model scene;
        json_error error;
        if (!read_with(cases[i], NULL, &scene, &error)) fail_msg("%s: %s", cases[i], error.cause);
        carom_model_release(&scene);
    }
}

static void limits_are_kept(void **state) {
    (void)state;
    const carom_scene_limits limits = {
        .bytes = 200, .bodies = 2, .things = 3, .attracting_balls = 1, .tick_rate = 100};
    static const char *const cases[][2] = {
        {"'balls':[0,0],'bats':[0]", "3 balls and bats is over the limit of 2"},
        {"'walls':[0,0],'markings':[0,0]", "limit of 3"},
        {"'attraction':1,'balls':[0,0]", "limit of 1"},
        {"'tick_rate':101", "limit of 100"},
    };
    carom_model scene;
    json_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(read_with(cases[i][0], &limits, &scene, &error));
        assert_true(error.over_limit);
        assert_non_null(strstr(error.cause, cases[i][1]));
    }
    assert_false(scene_parse_file(EVERY_KEY, &limits, &scene, &error));
    assert_string_equal(error.cause, "longer than the limit of 200 bytes");
    assert_false(scene_parse_file("/dev/zero", &limits, &scene, &error));
    assert_true(error.over_limit);
    assert_false(scene_parse_file("tests", NULL, &scene, &error));
    assert_string_equal(error.cause, "cannot be read: Is a directory");
}

static void the_wire_form_has_what_clients_rely_on(void **state) {
    (void)state;
    carom_model scene;
    json_error error;
    assert_true(read_with("'goals':[{'from':[1,1],'to':[1,2],'team':'b'}],'balls':[" BALL "}],"
                          "'bats':[{'x':2,'y':2,'radius':1,'team':'a'}]",
                          NULL, &scene, &error));
    char *text = carom_model_write(&scene, CAROM_SCENE_COMPACT);
    for (char *c = text; (c = strchr(c, '"'));) *c = '\'';
    assert_string_equal(text, "{'carom':1,'size':[10,10],'border':true,'tick_rate':60,"
                              "'teams':[{'name':'a'},{'name':'b'}],"
                              "'balls':[{'id':0,'x':5,'y':5,'radius':1,'vx':0,'vy':0}],"
                              "'bats':[{'x':2,'y':2,'radius':1,'team':'a'}],'walls':[],"
                              "'goals':[{'from':[1,1],'to':[1,2],'team':'b'}]}");
    free(text);
    carom_model_release(&scene);
}

static void every_key_survives_writing(void **state) {
    (void)state;
    carom_model first, second;
    json_error error;
    if (!scene_parse_file(EVERY_KEY, NULL, &first, &error)) fail_msg("%s", error.cause);
    char *compact = carom_model_write(&first, CAROM_SCENE_COMPACT);
    assert_true(scene_parse(compact, strlen(compact), NULL, &second, &error));
    char *readable = carom_model_write(&second, CAROM_SCENE_READABLE);

    buffer file = {0};
    json_error cause;
    assert_true(scene_slurp(EVERY_KEY, 10000, &file, &cause));
    assert_string_equal(readable, file.data);
    assert_true(second.balls[0].body.position.y == 30.000000000000004);
    assert_int_equal(second.balls[0].body.layers.mask, 1 | 4);
    assert_int_equal(second.balls[1].body.layers.group, 1);
    assert_int_equal(second.bats[0].team, 1);

    buffer_release(&file);
    free(compact);
    free(readable);
    carom_model_release(&first);
    carom_model_release(&second);
}

static bool read_ball(const carom_model *scene, const char *text, model_ball *ball,
                      json_error *error) {
    struct cJSON *value = json_parse(text, strlen(text), JSON_5, 4, error);
    const bool read = scene_ball_from_json(value, scene, ball, error);
    json_release(value);
    return read;
}

static void an_added_ball_may_name_the_scenes_layers(void **state) {
    (void)state;
    carom_model scene;
    json_error refusal;
    assert_true(scene_parse_file(EVERY_KEY, NULL, &scene, &refusal));
    model_ball ball;
    json_error error;
    assert_true(read_ball(&scene, BALL ",group:['puck']}", &ball, &error));
    assert_true(ball.body.layers.group == 2 && ball.body.mass == 1 && ball.scores);
    assert_false(read_ball(&scene, BALL ",group:['new']}", &ball, &error));
    assert_string_equal(error.place, "ball.group[0]");
    carom_model_release(&scene);
}

static void names_run_out_with_a_reason(void **state) {
    (void)state;
    buffer layers = {0}, teams = {0};
    buffer_puts(&layers, "'balls':[" BALL ",'group':[");
    buffer_puts(&teams, "'goals':[");
    for (int i = 0; i < 40; i++) {
        buffer_printf(&layers, "'%d',", i);
        buffer_printf(&teams, "{'from':[0,0],'to':[1,1],'team':'%d'},", i);
    }
    buffer_puts(&layers, "]}]");
    buffer_puts(&teams, "]");
    const char *const cases[][3] = {{layers.data, "balls[0].group[30]", "at most 31 layers"},
                                    {teams.data, "goals[16].team", "at most 16 teams"}};
    expect_refusals(cases, 2);
    buffer_release(&layers);
    buffer_release(&teams);
}

static void long_lists_are_read_whole(void **state) {
    (void)state;
    buffer members = {0};
    buffer_puts(&members, "'border':false,'walls':[");
    for (int i = 0; i < 1500; i++) buffer_printf(&members, "{'from':[%d,9],'to':[0,9]},", i);
    buffer_puts(&members, "],'title':'between','balls':[");
    for (int i = 0; i < 3000; i++) buffer_printf(&members, "{'x':%d,'y':0,'radius':1},", 2 * i);
    buffer_puts(&members, "  ]");

    carom_model scene;
    json_error error;
    assert_true(read_with(members.data, NULL, &scene, &error));
    assert_true(scene.wall_count == 1500 && scene.walls[1499].body.from.x == 1499);
    assert_true(scene.ball_count == 3000 && scene.balls[2999].body.position.x == 5998);
    assert_string_equal(scene.title, "between");
    carom_model_release(&scene);

    members.data[members.length - 2] = '7';
    const char *const cases[][3] = {{members.data, "balls[3000]", "an object, not a number"}};
    expect_refusals(cases, 1);
    buffer_release(&members);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_lists_are_read_whole),
        cmocka_unit_test(bad_values_are_refused_by_place),
        cmocka_unit_test(bad_starts_are_refused_by_name),
        cmocka_unit_test(fair_starts_are_accepted),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(the_wire_form_has_what_clients_rely_on),
        cmocka_unit_test(every_key_survives_writing),
        cmocka_unit_test(an_added_ball_may_name_the_scenes_layers),
        cmocka_unit_test(names_run_out_with_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
