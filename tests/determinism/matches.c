// Whole matches between bots, which take the rules and the bots through every build too.
#include "tests/determinism/matches.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/support/worlds.h"

enum { TICKS_MAX = 20000 };

/// Prints the hash of the last tick, one of all the ticks and events, and how the match went.
static void play(const char *name, const carom_scene *scene, carom_strength second) {
    carom_game *game = NULL;
    carom_bot *bots[2] = {NULL, NULL};
    carom_scratch *scratch = carom_scratch_create();
    MUST(carom_game_create(scene, &game));
    MUST(carom_game_apply(game, &(carom_input){.type = CAROM_INPUT_RESET, .seed = 7}));
    for (carom_id i = 0; i < (carom_id)scene->bat_count; i++)
        MUST(carom_bot_create(scene, i, i == 0 ? CAROM_BOT_HARD : second, 11, &bots[i]));
    uint64_t seen = 0;
    int ticks = 0;
    for (; ticks < TICKS_MAX && carom_game_match(game).phase != CAROM_PHASE_OVER; ticks++) {
        for (carom_id i = 0; i < (carom_id)scene->bat_count; i++) {
            const carom_input target = {CAROM_INPUT_TARGET, i,
                                        .point = carom_bot_play(bots[i], game)};
            MUST(carom_game_apply(game, &target));
        }
        carom_report report;
        MUST(carom_game_step(game, scratch, false, &report));
        seen = (seen ^ carom_game_hash(game)) * 0x100000001b3 + report.event_count;
    }
    const carom_match match = carom_game_match(game);
    printf("%-10s %016" PRIx64 " %016" PRIx64 " %d:%d in %d ticks\n", name, carom_game_hash(game),
           seen, match.score[0], match.score[1], ticks);
    for (int i = 0; i < 2; i++) carom_bot_destroy(bots[i]);
    carom_game_destroy(game);
    carom_scratch_destroy(scratch);
}

static carom_scene table(carom_scene_ball *balls, size_t ball_count, carom_scene_bat *bats,
                         size_t bat_count) {
    carom_scene scene = carom_scene_defaults();
    scene.world = table_def(800, 600);
    scene.has_rules = true;
    scene.rules = carom_rules_defaults();
    scene.vary = (carom_variation){{3, 3}, {0, 0}, {5, 5}};
    scene.balls = balls;
    scene.ball_count = ball_count;
    scene.bats = bats;
    scene.team_count = scene.bat_count = bat_count;
    for (size_t i = 0; i < ball_count; i++) {
        balls[i] = carom_scene_ball_defaults();
        balls[i].body = ball_def(400 + 45 * (double)i, 300 + 25 * (double)(i % 2), 0, 0, 15);
        balls[i].body.max_speed = 1500;
    }
    for (size_t i = 0; i < bat_count; i++) {
        bats[i] = carom_scene_bat_defaults();
        bats[i].body = bat_def(i == 0 ? 100 : 700, 300, 30);
        bats[i].body.max_speed = 1200;
        bats[i].team = (int)i;
    }
    return scene;
}

static void play_hockey(void) {
    carom_scene_ball puck;
    carom_scene_bat bats[2];
    carom_goal goals[] = {{{780, 150}, {780, 450}, 0}, {{20, 150}, {20, 450}, 1}};
    carom_scene scene = table(&puck, 1, bats, 2);
    puck.body.damping = 0.8;
    scene.goals = goals;
    scene.goal_count = 2;
    scene.rules.points = 5;
    scene.rules.serve = (carom_serve){60, 100, 80, true};
    play("hockey", &scene, CAROM_BOT_EASY);
}

static void play_bricks(void) {
    carom_scene_ball ball;
    carom_scene_bat bat;
    carom_brick bricks[8];
    carom_scene scene = table(&ball, 1, &bat, 1);
    ball.body.velocity = carom_vec(-300, 170);
    for (int i = 0; i < 8; i++) {
        bricks[i] = carom_brick_defaults();
        bricks[i].box = (carom_box){700, 75.0 * i, 740, 75.0 * i + 70};
        bricks[i].hits = 1 + i % 2;
    }
    scene.bricks = bricks;
    scene.brick_count = 8;
    scene.rules.lives = 3;
    scene.rules.has_field = true;
    scene.rules.field = (carom_box){30, 0, 800, 600};
    scene.rules.pace = carom_vec(120, 40);
    scene.rules.time_s = 60;
    play("bricks", &scene, CAROM_BOT_HARD);
}

static void play_pool(void) {
    carom_scene_ball balls[6];
    carom_scene_bat bats[2];
    carom_pocket pockets[] = {{{0, 0}, 70}, {{800, 0}, 70}, {{0, 600}, 70}, {{800, 600}, 70}};
    carom_scene scene = table(balls, 6, bats, 2);
    for (int i = 0; i < 6; i++) balls[i].body.damping = 0.4;
    balls[0].scores = false;
    scene.pockets = pockets;
    scene.pocket_count = 4;
    scene.rules.turns = true;
    scene.rules.points = 3;
    scene.rules.idle_s = 10;
    play("pool", &scene, CAROM_BOT_MEDIUM);
}

void play_matches(void) {
    play_hockey();
    play_bricks();
    play_pool();
}
