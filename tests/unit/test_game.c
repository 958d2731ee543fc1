// Games as a server uses them: inputs, resets, descriptions, hashes and snapshots.
#include "tests/support/table.h"

#include <stdlib.h>
#include <string.h>

enum { SNAPSHOT_MAX = 1 << 14 };

static const char *const GAMES[] = {"air-hockey", "doubles", "pong", "breakout", "pool"};
#define GAME_COUNT (sizeof GAMES / sizeof *GAMES)

static const char YARD[] =
    "{'size':[100,60],'gravity':[0,5],'walls':[{'from':[30,40],'to':[70,45]}],"
    "'balls':[{'x':50,'y':30,'vx':70,'radius':2},{'x':20,'y':20,'vy':9,'radius':3},"
    "{'x':70,'y':20,'radius':2}],'bats':[{'x':5,'y':5,'radius':4}],"
    "'goals':[{'from':[90,0],'to':[90,60],'team':'a'},{'from':[0,1],'to':[1,0],'team':'b'}]}";

static void add_ball(table *t, double x, double y) {
    carom_scene_ball ball = carom_scene_ball_defaults();
    ball.body.position = carom_vec(x, y);
    ball.body.radius = 1.5;
    strcpy(ball.color, "#12345678");
    table_apply(t, ADD_BALL, .ball = &ball);
}

static void seat_bots(table *t, uint64_t seed) {
    for (size_t bat = 0; bat < t->scene.bat_count; bat++) {
        table_seat_bot(t, (carom_id)bat, CAROM_BOT_MEDIUM, seed);
    }
}

static void assert_same_balls(const carom_world *a, const carom_world *b) {
    assert_int_equal(carom_world_ball_count(a), carom_world_ball_count(b));
    for (size_t i = 0; i < carom_world_ball_count(a); i++) {
        const carom_ball p = carom_world_ball_at(a, i), q = carom_world_ball_at(b, i);
        assert_memory_equal(&p.position, &q.position, sizeof p.position);
        assert_memory_equal(&p.velocity, &q.velocity, sizeof p.velocity);
    }
}

static void without_rules_a_game_is_its_world(void **state) {
    (void)state;
    table *t = table_open(YARD);
    carom_world *world;
    assert_int_equal(carom_world_create(&t->scene.world, &world), CAROM_OK);
    for (size_t i = 0; i < 3; i++) carom_world_add_ball_def(world, &t->scene.balls[i].body, NULL);
    carom_world_add_bat_def(world, &t->scene.bats[0].body, NULL);
    carom_world_add_wall(world, &t->scene.walls[0].body, NULL);
    carom_world_add_goal(world, t->scene.goals[0].from, t->scene.goals[0].to, NULL);
    size_t crossings = 0;
    for (int tick = 0; tick < 600; tick++) {
        carom_events events;
        assert_int_equal(carom_world_step(world, t->scratch, false, &events), CAROM_OK);
        crossings += events.count;
        table_step(t, 1);
    }
    assert_same_balls(world, carom_game_world(t->game));
    assert_true(crossings > 1);
    assert_int_equal(table_match(t).score[0], crossings);
    carom_world_destroy(world);
    table_close(t);
}

static void the_description_follows_the_inputs(void **state) {
    (void)state;
    table *t = table_open(YARD);
    table_apply(t, TARGET, .point = {9, 9});
    assert_int_equal(carom_game_scene_version(t->game), 0);
    add_ball(t, 10, 50);
    const uint64_t version = carom_game_scene_version(t->game);
    table_apply(t, REMOVE_BALL, .id = 1);
    table_apply(t, SWITCH_WALL, .id = 0, .on = false);
    table_apply(t, GRAVITY, .point = {1, 2});
    assert_true(version != 0 && carom_game_scene_version(t->game) != version);

    carom_scene scene;
    assert_int_equal(carom_game_describe(t->game, &scene), CAROM_OK);
    assert_int_equal(scene.ball_count, 3);
    assert_true(scene.balls[0].id == 0 && scene.balls[1].id == 2 && scene.balls[2].id == 3);
    assert_string_equal(scene.balls[2].color, "#12345678");
    assert_false(scene.walls[0].body.enabled);
    assert_at(scene.world.gravity, 1, 2);
    carom_scene_release(&scene);
    table_close(t);
}

static void a_restart_undoes_everything_but_time(void **state) {
    (void)state;
    table *t = table_open(YARD), *fresh = table_open(YARD);
    add_ball(t, 10, 50);
    table_apply(t, REMOVE_BALL, .id = 1);
    table_apply(t, SWITCH_WALL, .id = 0, .on = false);
    table_apply(t, GRAVITY, .point = {1, 2});
    table_apply(t, TARGET, .point = {50, 30});
    table_step(t, 100);
    table_apply(t, END, .id = 1);
    table_apply(t, RESTART, .id = 0);
    assert_true(table_match(t).score[0] == 0 && table_match(t).winner == CAROM_NO_TEAM);
    assert_true(table_ball(t, 0).id == 0 && table_ball(t, 1).id == 4 && table_ball(t, 2).id == 5);
    table_step(t, 600);
    table_step(fresh, 600);
    assert_int_equal(carom_world_tick(carom_game_world(t->game)), 700);
    assert_same_balls(carom_game_world(t->game), carom_game_world(fresh->game));
    table_close(t);
    table_close(fresh);
}

static void a_refused_input_changes_nothing(void **state) {
    (void)state;
    table *t = table_open(YARD);
    const uint64_t hash = carom_game_hash(t->game);
    const carom_scene_ball flat = carom_scene_ball_defaults();
    assert_int_equal(table_try(t, TARGET, .id = 1), CAROM_NO_SUCH_ID);
    assert_int_equal(table_try(t, PRESENT, .id = -1), CAROM_NO_SUCH_ID);
    assert_int_equal(table_try(t, PLACE_BALL, .id = 3), CAROM_NO_SUCH_ID);
    assert_int_equal(table_try(t, REMOVE_BALL, .id = 3), CAROM_NO_SUCH_ID);
    assert_int_equal(table_try(t, SWITCH_WALL, .id = 1), CAROM_NO_SUCH_ID);
    assert_int_equal(table_try(t, SCORE, .id = 2), CAROM_NO_SUCH_ID);
    assert_int_equal(table_try(t, END, .id = 2), CAROM_NO_SUCH_ID);
    assert_int_equal(table_try(t, ADD_BALL, .ball = &flat), CAROM_OUT_OF_RANGE);
    assert_int_equal(table_try(t, GRAVITY, .point = {NAN, 0}), CAROM_OUT_OF_RANGE);
    assert_int_equal(table_try(t, PLACE_BALL, .point = {INFINITY, 0}), CAROM_OUT_OF_RANGE);
    table_apply(t, PRESENT, .on = false);
    table_apply(t, PRESENT, .on = true);
    assert_int_equal(carom_game_hash(t->game), hash);
    table_close(t);
}

static void the_lesson_refuses_what_it_cannot_do(void **state) {
    (void)state;
    table *t = table_open_built_in("classic");
    carom_scene_ball second = carom_scene_ball_defaults();
    second.body.radius = 1.0;
    assert_int_equal(table_try(t, ADD_BALL, .ball = &second), CAROM_UNSUPPORTED);
    assert_int_equal(table_try(t, REMOVE_BALL, .id = 0), CAROM_UNSUPPORTED);
    assert_int_equal(table_try(t, GRAVITY, .point = {0, 1}), CAROM_UNSUPPORTED);
    table_apply(t, TARGET, .point = {99, 99});
    table_step(t, 10);
    table_apply(t, RESTART, .id = 0);
    table_step(t, 1);
    assert_at(table_ball(t, 0).position, 412, 303);
    assert_at(table_bat(t, 0).position, 0, 0);
    table_close(t);
}

static void a_referee_sets_the_score_and_ends_the_match(void **state) {
    (void)state;
    table *t = table_open(YARD);
    table_apply(t, SCORE, .id = 1, .score = 4);
    table_apply(t, END, .id = CAROM_NO_TEAM);
    assert_true(table_match(t).phase == CAROM_PHASE_OVER && table_match(t).winner == 1);
    table_step(t, 600);
    assert_true(t->counts[CAROM_GAME_OVER] == 1 && table_match(t).score[0] == 0);
    table_close(t);

    t = table_open_built_in("air-hockey");
    table_apply(t, SCORE, .id = 0, .score = 7);
    assert_int_equal(table_step_until(t, CAROM_GAME_OVER, 9), 1);
    assert_int_equal(table_match(t).winner, 0);
    table_close(t);
}

static void a_seed_gives_one_episode_whatever_came_before(void **state) {
    (void)state;
    for (size_t i = 0; i < GAME_COUNT; i++) {
        table *fresh = table_open_built_in(GAMES[i]), *used = table_open_built_in(GAMES[i]);
        seat_bots(used, 1);
        table_step(used, 1234);
        table_apply(used, REMOVE_BALL, .id = 0);
        table_apply(used, RESET, .seed = 8);
        const carom_vec2 other_start = table_ball(used, 0).position;
        table *const both[] = {fresh, used};
        for (size_t j = 0; j < 2; j++) {
            table_apply(both[j], RESET, .seed = 7);
            assert_true(carom_length(carom_sub(table_ball(both[j], 0).position, other_start)) > 0);
            seat_bots(both[j], 2);
            for (int tick = 0; tick < 2000; tick++) {
                assert_int_not_equal(table_match(both[j]).phase, CAROM_PHASE_COUNTDOWN);
                table_step(both[j], 1);
            }
        }
        assert_same_balls(carom_game_world(fresh->game), carom_game_world(used->game));
        table_close(fresh);
        table_close(used);
    }
}

static void a_reset_keeps_within_the_ranges(void **state) {
    (void)state;
    table *t =
        table_open("{'size':[100,60],'balls':[{'x':50,'y':30,'vx':7,'radius':1}],'bats':[{'x':"
                   "9,'y':9,'radius':1}],'vary':{'ball':[4,0],'velocity':[0,2],'bat':[0,3]}}");
    double ball = 0.0, speed = 0.0, bat = 0.0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        table_apply(t, RESET, .seed = seed);
        assert_true(table_ball(t, 0).position.y == 30.0 && table_ball(t, 0).velocity.x == 7.0);
        ball = fmax(ball, fabs(table_ball(t, 0).position.x - 50.0));
        speed = fmax(speed, fabs(table_ball(t, 0).velocity.y));
        bat = fmax(bat, fabs(table_bat(t, 0).position.y - 9.0));
    }
    assert_true(ball > 3.6 && ball <= 4.0 && speed > 1.8 && speed <= 2.0 && bat > 2.7 &&
                bat <= 3.0);
    table_close(t);
}

/// Moves a game into another by way of a snapshot.
static void copy_game(const table *from, table *to) {
    uint8_t bytes[SNAPSHOT_MAX];
    const size_t size = carom_game_snapshot(from->game, bytes, sizeof bytes);
    assert_int_equal(carom_game_snapshot(from->game, NULL, 0), size);
    assert_in_range(size, 1, sizeof bytes);
    assert_int_equal(carom_game_restore(to->game, bytes, size), CAROM_OK);
    assert_int_equal(carom_game_scene_version(to->game), carom_game_scene_version(from->game));
}

/// The copy also asks for hits, which must change nothing.
static void a_restored_match_goes_on_bit_for_bit(void **state) {
    (void)state;
    for (size_t i = 0; i < GAME_COUNT; i++) {
        table *t = table_open_built_in(GAMES[i]), *copy = table_open_built_in(GAMES[i]);
        copy->hits = true;
        seat_bots(t, 3);
        for (int round = 0; round < 20; round++) {
            if (round == 12) add_ball(t, 300, 300);
            if (round == 16) table_apply(t, REMOVE_BALL, .id = 0);
            table_step(t, 97);
            copy_game(t, copy);
            for (int tick = 0; tick < 150; tick++) {
                for (carom_id bat = 0; (size_t)bat < t->scene.bat_count; bat++) {
                    const carom_vec2 target = carom_bot_play(t->bots[bat], t->game);
                    table_apply(t, TARGET, .id = bat, .point = target);
                    table_apply(copy, TARGET, .id = bat, .point = target);
                }
                assert_int_equal(carom_game_step(t->game, t->scratch, false, &t->report), CAROM_OK);
                table_step(copy, 1);
                assert_int_equal(carom_game_hash(copy->game), carom_game_hash(t->game));
            }
        }
        table_close(t);
        table_close(copy);
    }
}

static void a_damaged_snapshot_is_refused_and_changes_nothing(void **state) {
    (void)state;
    table *t = table_open_built_in("pool"), *other = table_open_built_in("pong");
    add_ball(t, 300, 300);
    table_apply(t, REMOVE_BALL, .id = 2);
    uint8_t bytes[SNAPSHOT_MAX];
    const size_t size = carom_game_snapshot(t->game, bytes, sizeof bytes);
    const size_t own_size = size - carom_world_snapshot(carom_game_world(t->game), NULL, 0);
    assert_int_equal(carom_game_restore(other->game, bytes, size), CAROM_BAD_SNAPSHOT);

    table_apply(t, REMOVE_BALL, .id = 3);
    const uint64_t hash = carom_game_hash(t->game);
    for (size_t cut = 0; cut < size; cut++) {
        assert_int_equal(carom_game_restore(t->game, bytes, cut), CAROM_BAD_SNAPSHOT);
    }
    for (size_t bit = 0; bit < 8 * own_size; bit++) {
        bytes[bit / 8] ^= 1U << (bit % 8);
        assert_int_equal(carom_game_restore(t->game, bytes, size), CAROM_BAD_SNAPSHOT);
        bytes[bit / 8] ^= 1U << (bit % 8);
    }
    // Each half is sound, but they are of different moments.
    const size_t mixed = own_size + carom_world_snapshot(carom_game_world(t->game),
                                                         bytes + own_size, sizeof bytes - own_size);
    assert_int_equal(carom_game_restore(t->game, bytes, mixed), CAROM_BAD_SNAPSHOT);
    assert_int_equal(carom_game_hash(t->game), hash);
    table_close(t);
    table_close(other);
}

/// Recordings hold these bytes, so they must load for ever. Never change them.
static void a_snapshot_of_version_1_loads(void **state) {
    (void)state;
    static const char scene[] =
        "{'size':[100,60],'tick_rate':10,'match':{'lives':3,'time':60},'bricks':[{'box':[1,1,9,9],'"
        "hits':2}],"
        "'balls':[{'x':50,'y':30,'radius':1},{'x':60,'y':30,'radius':1}],'bats':[{'x':20,'y':20,'"
        "radius':2,'team':'a'},"
        "{'x':80,'y':20,'radius':2,'team':'a'}],'goals':[{'from':[90,0],'to':[90,60],'team':'b'}]}";
    static const char hex[] =
        "0102000000020000000000000001000000000000000100000002000000010000000000000001000000000000"
        "0000003e40000000000000494000000000000000000000000000000000000000000000f83f000000000000f0"
        "3f00000000000000000000000000000000000000000000f03f000000000000f03f000000000000f07f010000"
        "00ffffffff012331323334353637380104ffff020000000000000007000000000000000a0000000000000015"
        "7c4a7fb979379efbffffff01000000010001000000ff0000000000000000ff000000000000000047f9fe4f42"
        "096071";
    table *t = table_open(scene);
    uint8_t bytes[SNAPSHOT_MAX];
    size_t size = 0;
    for (; hex[2 * size]; size++) {
        bytes[size] = (uint8_t)strtoul((char[]){hex[2 * size], hex[2 * size + 1], '\0'}, NULL, 16);
    }
    size += carom_world_snapshot(carom_game_world(t->game), bytes + size, sizeof bytes - size);
    assert_int_equal(carom_game_restore(t->game, bytes, size), CAROM_OK);

    const carom_match match = table_match(t);
    assert_true(match.phase == CAROM_PHASE_COUNTDOWN && match.countdown_s == 0.7);
    assert_true(match.lives == 2 && match.score[0] == -5 && match.score[1] == 1 &&
                match.clock_s == 59.0);
    assert_true(carom_game_bat_is_seated(t->game, 0) && !carom_game_bat_is_seated(t->game, 1));
    assert_int_equal(carom_game_brick_hits(t->game, 0), 1);
    carom_scene described;
    assert_int_equal(carom_game_describe(t->game, &described), CAROM_OK);
    assert_at(described.balls[0].body.position, 60, 30);
    assert_string_equal(described.balls[1].color, "#12345678");
    carom_scene_release(&described);
    table_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_rules_a_game_is_its_world),
        cmocka_unit_test(the_description_follows_the_inputs),
        cmocka_unit_test(a_restart_undoes_everything_but_time),
        cmocka_unit_test(a_refused_input_changes_nothing),
        cmocka_unit_test(the_lesson_refuses_what_it_cannot_do),
        cmocka_unit_test(a_referee_sets_the_score_and_ends_the_match),
        cmocka_unit_test(a_seed_gives_one_episode_whatever_came_before),
        cmocka_unit_test(a_reset_keeps_within_the_ranges),
        cmocka_unit_test(a_restored_match_goes_on_bit_for_bit),
        cmocka_unit_test(a_damaged_snapshot_is_refused_and_changes_nothing),
        cmocka_unit_test(a_snapshot_of_version_1_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
