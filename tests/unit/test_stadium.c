#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/haxball/stadium.h"
#include "protocol/scene/scene.h"

#define MEADOW "tests/data/stadiums/meadow.hbs"

// The latest import, which the next one replaces.
static carom_model scene;
static buffer warnings;

// tests/system/test_stadiums.py plays with runners.
static stadium_players players = STADIUM_BATS;

static int release(void **state) {
    (void)state;
    carom_model_release(&scene);
    buffer_release(&warnings);
    return 0;
}

static void import_text(const char *text) {
    json_error error;
    release(NULL);
    buffer_puts(&warnings, "");
    if (!stadium_import(text, strlen(text), players, NULL, &scene, &warnings, &error)) {
        fail_msg("%s: %s\n%s", error.place, error.cause, text);
    }
    assert_true(scene.ball_count >= 1 && scene.bat_count >= 2);
    assert_true(isfinite(scene.balls[0].body.mass));
}

/// Imports these members in a view whose centre is (400, 200) in the scene.
static void import(const char *members) {
    buffer text = {0};
    buffer_printf(&text, "{width:400,height:200,%s}", members);
    import_text(text.data);
    buffer_release(&text);
}

static void import_meadow(void) {
    buffer text = {0};
    json_error error;
    assert_true(scene_slurp(MEADOW, STADIUM_BYTES_MAX, &text, &error));
    import_text(text.data);
    buffer_release(&text);
}

static void expect_point(carom_vec2 point, double x, double y) {
    if (fabs(point.x - x) + fabs(point.y - y) > 0.02) {
        fail_msg("(%g, %g) should be (%g, %g)", point.x, point.y, x, y);
    }
}

static void expect_warning(const char *line) {
    if (!strstr(warnings.data, line)) fail_msg("no \"%s\" in:\n%s", line, warnings.data);
}

static bool collide(carom_layers a, carom_layers b) {
    return (a.group & b.mask) && (b.group & a.mask);
}

static void a_pitch_carries_over(void **state) {
    (void)state;
    import_meadow();
    expect_warning("kick-off barriers: 1 dropped\n");
    expect_warning("segment ends with a bounce of their own: 4");
    assert_string_equal(scene.title, "Meadow");
    expect_point(scene.world.size, 720, 380);
    expect_point(scene.balls[0].body.position, 360, 190);
    expect_point(scene.bats[0].body.position, 210, 190);
    assert_true(scene.bats[0].body.max_speed == 450);
    assert_int_equal(scene.ball_count, 5);
    assert_true(isinf(scene.balls[1].body.mass) && !scene.balls[1].scores);

    assert_int_equal(scene.wall_count, 12);
    assert_true(!scene.walls[0].visible && scene.walls[8].visible);
    assert_string_equal(scene.walls[8].color, "#ffffff");
    assert_true(collide(scene.walls[0].body.layers, scene.balls[0].body.layers));
    assert_false(collide(scene.walls[0].body.layers, scene.bats[0].body.layers));

    assert_true(scene.has_rules);
    expect_point(scene.goals[0].from, 60, 135);
    assert_string_equal(scene.teams[scene.goals[0].team].name, "blue");
    assert_int_equal(scene.markings[0].shape, CAROM_SHAPE_RECT);
    assert_true(scene.markings[0].radius == 60);
}

static void curves_become_arcs(void **state) {
    (void)state;
    import("vertexes:[{x:0,y:100},{x:100,y:100}],segments:[{v0:0,v1:1,curve:90,bias:5},"
           "{v0:0,v1:1,curve:-90,bias:5},{v0:0,v1:1,curve:-90,curveF:1},{v0:0,v1:1,curve:270},"
           "{v0:0,v1:1,curve:9,bias:-1},{v0:0,v1:1,curve:340}]");
    const model_wall *walls = scene.walls;
    expect_point(walls[0].body.through, 450, 300 - 20.71);
    expect_point(walls[1].body.through, 450, 300 + 20.71);
    expect_point(walls[2].body.through, 450, 300 - 20.71);
    expect_point(walls[3].body.through, 450, 300 - 120.71);
    assert_true(!walls[4].body.is_arc && !walls[5].body.is_arc);
    // The second runs the other way, so both stop what comes from above.
    expect_point(walls[1].body.from, 500, 300);
    assert_int_equal(walls[0].body.side, CAROM_SIDE_LEFT);
    assert_int_equal(walls[1].body.side, CAROM_SIDE_RIGHT);
    assert_int_equal(walls[4].body.side, CAROM_SIDE_RIGHT);
}

static void ticks_become_seconds(void **state) {
    (void)state;
    import("ballPhysics:'disc0',discs:[{speed:['2',-1],gravity:[0,.1],invMass:.5,bCoef:2,"
           "color:[255,128,0],radius:null,trait:'t'}],traits:{t:{radius:7,bCoef:1}}");
    const ball_definition *ball = &scene.balls[0].body;
    expect_point(ball->velocity, 120, -60);
    expect_point(ball->force, 0, 720);
    assert_true(ball->mass == 2 && ball->radius == 7 && ball->restitution == 2);
    assert_true(fabs(ball->damping - exp(-0.603)) < 1e-4 && isfinite(ball->max_speed));
    assert_string_equal(scene.balls[0].color, "#ff8000");
    assert_string_equal(warnings.data, "");
    assert_false(scene.has_rules);
}

static void what_touches_nothing_is_paint(void **state) {
    (void)state;
    import(
        "vertexes:[{x:0,y:50,cMask:[]},{x:90,y:50,cMask:[]},{x:50,y:-90}],"
        "segments:[{v0:0,v1:1,cGroup:['c0'],color:'0F0F0F',curve:90},{v0:0,v1:1,cMask:[],vis:0}],"
        "discs:[{cGroup:['c0'],cMask:['c0'],radius:30,color:'123456'}]");
    assert_int_equal(scene.ball_count, 1);
    assert_int_equal(scene.wall_count, 1);
    expect_point(scene.walls[0].body.to, 450, 110);
    assert_int_equal(scene.marking_count, 2);
    assert_true(scene.markings[0].is_arc);
    assert_string_equal(scene.markings[1].fill, "#123456");
}

static void each_loss_is_counted_once(void **state) {
    (void)state;
    import("joints:[{},{}],vertexes:[{x:1e307,bCoef:-1},{x:9,y:90,bCoef:-2},null],"
           "segments:[{v0:0,v1:2},{v0:-1,v1:1},{v0:0.5,v1:1},{}],planes:[{normal:[0,0]}],"
           "discs:[{radius:0},{pos:[0,-99],damping:1.1},{pos:[5000,0]}],goals:[{p1:[1,1]}]");
    expect_warning("joints: 2 dropped\n");
    expect_warning("negative bounce: 2 ");
    expect_warning("damping above 1: 1 ");
    expect_warning("radius of 0 or less: 1 ");
    expect_warning("absurd magnitudes: 1 ");
    expect_warning("vertexes do not exist: 4 ");
    expect_warning("planes with no normal: 1 ");
    expect_warning("goals with no team or no length: 1 ");
    expect_warning("outside the view: 2 ");

    import("discs:[{radius:75,invMass:0,cGroup:['redKO'],cMask:['blue']}]");
    assert_string_equal(warnings.data, "kick-off barriers: 1 dropped\n");
}

static void the_start_is_made_legal(void **state) {
    (void)state;
    import("spawnDistance:0,discs:[{},{},{}]");
    assert_int_equal(scene.ball_count, 4);
    expect_point(scene.balls[0].body.position, 400, 200);
    expect_warning("out of bounds: 5 moved");

    import("spawnDistance:900,planes:[{normal:[2,0],dist:-300,cMask:['red']}]");
    expect_point(scene.bats[0].body.position, 115, 200);
    assert_true(fabs(scene.bats[0].body.area.left - 100) < 0.02 &&
                scene.bats[1].body.area.left == 0);

    import("discs:[{radius:1e6,invMass:0}],planes:[{normal:[0,1],dist:1e5}]");
    expect_warning("no room to move: 2 dropped");
}

static void there_is_always_a_ball_to_strike(void **state) {
    (void)state;
    import("ballPhysics:{cMask:['wall']}");
    assert_true(collide(scene.balls[0].body.layers, scene.bats[1].body.layers));

    import("ballPhysics:{radius:0},discs:[{pos:[50,0],radius:8,cGroup:['ball','score']}]");
    assert_true(scene.ball_count == 1 && scene.balls[0].body.radius == 8);

    import_text("{ballPhysics:'disc0'}");
    expect_warning("no ball to play");

    import("spawnDistance:300,vertexes:[{x:-99,y:-300},{x:-99,y:300},{x:99,y:-300},{x:99,y:300}],"
           "segments:[{v0:0,v1:1},{v0:2,v1:3}]");
    expect_warning("walled off from the ball: 2 moved");
    expect_point(scene.bats[0].body.position, 350, 200);
}

static void the_frame_holds_a_pitch_larger_than_the_view(void **state) {
    (void)state;
    import("planes:[{normal:[1,0],dist:-900},{normal:[-1,0],dist:-900},{normal:[0,1],dist:-200},"
           "{normal:[0,-1],dist:-200}]");
    assert_true(scene.world.size.x > 1800 && scene.world.size.x < 1900 && scene.world.size.y > 400);
    assert_int_equal(scene.wall_count, 4);
}

static void a_giant_disc_is_a_floor(void **state) {
    (void)state;
    import("discs:[{radius:1e7,invMass:0,pos:[0,10000130],color:'945525'}]");
    assert_string_equal(warnings.data, "giant immovable discs: 1 made into straight walls\n");
    assert_true(scene.ball_count == 1 && scene.wall_count == 1 && scene.walls[0].visible);
    expect_point(scene.walls[0].body.from, 0, 330);
    expect_point(scene.walls[0].body.to, 800, 330);
    assert_true(scene.walls[0].body.restitution == 0.5);
}

static void the_ball_is_the_one_meant_and_can_be_seen(void **state) {
    (void)state;
    import("ballPhysics:['disc0'],discs:[{pos:[-50,0],color:'transparent'}]");
    assert_int_equal(scene.ball_count, 1);
    expect_point(scene.balls[0].body.position, 350, 200);
    assert_string_equal(scene.balls[0].color, "");

    import("ballPhysics:'disc1'");
    expect_warning("wrong type: 1 ");
}

static void a_long_string_is_no_number_and_no_colour(void **state) {
    (void)state;
    buffer members = {0};
    buffer_printf(&members, "ballPhysics:{radius:'%0100d',color:'%0100d'}", 7, 7);
    import(members.data);
    buffer_release(&members);
    expect_warning("wrong type: 2 ");
    assert_true(scene.balls[0].body.radius == 10);
}

static void a_bias_stops_the_ball_from_one_side(void **state) {
    (void)state;
    // The wall runs from left to right below the ball, so a positive bias pushes up.
    static const struct {
        const char *segment;
        bool stops;
    } cases[] = {{"bias:5", true},           {"bias:-5", false},
                 {"bias:5,curve:60", true},  {"bias:-5,curve:60", false},
                 {"bias:5,curve:-60", true}, {"bias:-5,curve:-60", false}};
    carom_scratch *scratch = carom_scratch_create();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char members[200];
        snprintf(members, sizeof members,
                 "ballPhysics:{speed:[0,5]},vertexes:[{x:-50,y:50},{x:50,y:50}],"
                 "segments:[{v0:0,v1:1,%s}]",
                 cases[i].segment);
        import(members);
        carom_game *game;
        carom_report report;
        assert_int_equal(carom_game_from_model(&scene, &game), CAROM_OK);
        for (int tick = 0; tick < 20; tick++) carom_game_step(game, scratch, false, &report);
        const bool stopped = carom_world_ball_at(carom_game_world(game), 0).velocity.y < 0;
        if (stopped != cases[i].stops) fail_msg("%s", cases[i].segment);
        carom_game_destroy(game);
    }
    carom_scratch_destroy(scratch);
}

static void unreadable_files_say_where(void **state) {
    (void)state;
    json_error error;
    carom_model none;
    const char *text = "{\n  name: 'a'\n  width: 1}";
    assert_false(stadium_import(text, strlen(text), STADIUM_BATS, NULL, &none, &warnings, &error));
    assert_true(error.line == 3 && error.column == 3);
    assert_false(stadium_import("[]", 2, STADIUM_BATS, NULL, &none, &warnings, &error));
    assert_string_equal(error.cause, "a stadium must be an object");
}

// ---- Wild stadiums ------------------------------------------------------------------------------

static uint32_t draw(uint64_t *seed, uint32_t count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % count;
}

static void put_number(buffer *out, uint64_t *seed, int range) {
    static const char *const odd[] = {"0",        "-1",    "1e307", "-1e307", "1e-300",
                                      "Infinity", "NaN",   "null",  "'1.5'",  "'x'",
                                      "[]",       "0.001", "1e5",   "3000"};
    if (draw(seed, 4) == 0) {
        buffer_puts(out, odd[draw(seed, sizeof odd / sizeof *odd)]);
    } else {
        buffer_printf(out, "%d",
                      (int)draw(seed, 2 * (uint32_t)abs(range)) + (range < 0 ? range : 0));
    }
}

/// Copies a pattern. L is a length, P a coordinate, N a small number and F a list of flags.
static void put(buffer *out, uint64_t *seed, const char *pattern) {
    static const char *const flags[] = {"null",     "null",    "[]",
                                        "['ball']", "['red']", "['all','kick']"};
    for (const char *c = pattern; *c; c++) {
        const int kind = c > pattern && strchr(":[,", c[-1]) ? *c : 0;
        if (kind == 'L' || kind == 'P' || kind == 'N') {
            put_number(out, seed, kind == 'L' ? 100 : kind == 'P' ? -300 : 2);
        } else if (kind == 'F') {
            buffer_puts(out, flags[draw(seed, sizeof flags / sizeof *flags)]);
        } else {
            buffer_append(out, c, 1);
        }
    }
}

static void put_wild_stadium(buffer *out, uint64_t seed) {
    static const char *const lists[][2] = {
        {"vertexes", "{x:P,y:P,cMask:F,bCoef:N},"},
        {"segments", "{v0:N,v1:N,curve:P,bias:P,bCoef:N,cMask:F},{v0:N,v1:N,curveF:N,cGroup:F},"},
        {"planes", "{normal:[P,P],dist:P,cMask:F},{normal:[0,N],dist:P,cMask:F},"},
        {"discs", "{pos:[P,P],radius:L,invMass:N,speed:[N,N],damping:N,bCoef:N,cGroup:F,cMask:F},"},
        {"joints", "{d0:0,d1:1,length:[L,L]},{d0:1,d1:2,strength:N},{d0:N,d1:N,length:L},"},
        {"redSpawnPoints", "[P,P],"},
        {"goals", "{p0:[P,P],p1:[P,P],team:'red'},{p0:[P,P],p1:[P,P],team:'blue'},"},
    };
    put(out, &seed,
        "{width:P,height:P,spawnDistance:P,bg:{type:'hockey',width:P,height:P,cornerRadius:L,"
        "goalLine:L},ballPhysics:{radius:L,invMass:N,bCoef:N,gravity:[0,N],cMask:F},"
        "playerPhysics:{radius:L,acceleration:N,damping:N,kickStrength:N,bCoef:N,invMass:N,"
        "gravity:[N,N]},");
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        buffer_printf(out, "%s:[", lists[i][0]);
        for (uint32_t n = draw(&seed, 6); n > 0; n--) put(out, &seed, lists[i][1]);
        buffer_puts(out, "],");
    }
    buffer_puts(out, "}");
}

/// Drives both bats at the ball, which must stay inside the border.
static void chase_the_ball(const char *stadium) {
    carom_game *game;
    carom_scratch *scratch = carom_scratch_create();
    scene.has_rules = false;
    assert_int_equal(carom_game_from_model(&scene, &game), CAROM_OK);
    for (int tick = 0; tick < 30; tick++) {
        const carom_vec2 at = carom_world_ball_at(carom_game_world(game), 0).position;
        if (!(at.x > 0 && at.y > 0 && at.x < scene.world.size.x && at.y < scene.world.size.y)) {
            fail_msg("the ball is at (%g, %g) in %s", at.x, at.y, stadium);
        }
        for (carom_id bat = 0; bat < 2; bat++) {
            carom_game_input(game, &(game_input){CAROM_INPUT_TARGET, bat, .point = at});
        }
        carom_report report;
        assert_int_equal(carom_game_step(game, scratch, false, &report), CAROM_OK);
    }
    carom_game_destroy(game);
    carom_scratch_destroy(scratch);
}

static void any_stadium_gives_a_scene(void **state) {
    (void)state;
    const char *more = getenv("CAROM_WILD_STADIUMS");
    const uint64_t count = more ? strtoull(more, NULL, 10) : 300;
    buffer text = {0};
    for (uint64_t seed = 0; seed < count; seed++) {
        buffer_clear(&text);
        put_wild_stadium(&text, seed);
        for (int pass = 0; pass < 2; pass++) {
            players = pass ? STADIUM_BATS : STADIUM_RUNNERS;
            import_text(text.data);
            chase_the_ball(text.data);
        }
    }
    buffer_release(&text);
}

// ---- Play ---------------------------------------------------------------------------------------

static void bots_score_and_the_ball_stays_on_the_pitch(void **state) {
    (void)state;
    import_meadow();
    carom_game *game;
    carom_bot *bots[2];
    carom_scratch *scratch = carom_scratch_create();
    assert_int_equal(carom_game_from_model(&scene, &game), CAROM_OK);
    assert_int_equal(carom_bot_from_model(&scene, 0, CAROM_BOT_HARD, 1, &bots[0]), CAROM_OK);
    assert_int_equal(carom_bot_from_model(&scene, 1, CAROM_BOT_EASY, 2, &bots[1]), CAROM_OK);

    carom_match match = carom_game_match(game);
    for (int tick = 0; tick < 60 * 180 && match.score[0] + match.score[1] < 2; tick++) {
        for (carom_id bat = 0; bat < 2; bat++) {
            const game_input input = {CAROM_INPUT_TARGET, bat,
                                      .point = carom_bot_play(bots[bat], game)};
            assert_int_equal(carom_game_input(game, &input), CAROM_OK);
        }
        carom_report report;
        assert_int_equal(carom_game_step(game, scratch, false, &report), CAROM_OK);
        const carom_vec2 at = carom_world_ball_at(carom_game_world(game), 0).position;
        const double x = fabs(at.x - 360), y = fabs(at.y - 190);
        assert_true(y < 150 && x < (y < 55 ? 343 : 300));
        match = carom_game_match(game);
    }
    assert_int_equal(match.score[0] + match.score[1], 2);
    carom_bot_destroy(bots[0]);
    carom_bot_destroy(bots[1]);
    carom_game_destroy(game);
    carom_scratch_destroy(scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pitch_carries_over),
        cmocka_unit_test(curves_become_arcs),
        cmocka_unit_test(ticks_become_seconds),
        cmocka_unit_test(what_touches_nothing_is_paint),
        cmocka_unit_test(each_loss_is_counted_once),
        cmocka_unit_test(the_start_is_made_legal),
        cmocka_unit_test(there_is_always_a_ball_to_strike),
        cmocka_unit_test(the_frame_holds_a_pitch_larger_than_the_view),
        cmocka_unit_test(a_giant_disc_is_a_floor),
        cmocka_unit_test(the_ball_is_the_one_meant_and_can_be_seen),
        cmocka_unit_test(a_long_string_is_no_number_and_no_colour),
        cmocka_unit_test(a_bias_stops_the_ball_from_one_side),
        cmocka_unit_test(unreadable_files_say_where),
        cmocka_unit_test(any_stadium_gives_a_scene),
        cmocka_unit_test(bots_score_and_the_ball_stays_on_the_pitch),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
