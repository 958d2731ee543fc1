// Bots play whole matches of the built-in games, which tries the rules and the solver too.
#include "tests/support/table.h"

#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
enum { MATCHES = 10 };
#else
enum { MATCHES = 100 };
#endif

enum { MATCH_TICKS_MAX = 15 * 60 * 60 };

static void assert_balls_on_table(const table *t) {
    const carom_vec2 size = t->scene.world.size;
    for (size_t i = 0; i < t->scene.ball_count; i++) {
        const carom_vec2 at = table_ball(t, i).position;
        if (!(at.x > 0.0 && at.x < size.x && at.y > 0.0 && at.y < size.y)) {
            fail_msg("ball %zu is lost at (%g, %g)", i, at.x, at.y);
        }
    }
}

/// Plays one match, with a strength for each of two teams, and returns the winner.
static int play(table *t, carom_strength first, carom_strength second, uint64_t seed) {
    table_apply(t, RESET, .seed = seed);
    for (size_t bat = 0; bat < t->scene.bat_count; bat++) {
        table_seat_bot(t, (carom_id)bat, t->scene.bats[bat].team == 0 ? first : second, seed);
    }
    for (int tick = 0; table_match(t).phase != CAROM_PHASE_OVER; tick += 4) {
        if (tick > MATCH_TICKS_MAX) fail_msg("the match with seed %d never ends", (int)seed);
        table_step(t, 4);
        assert_balls_on_table(t);
    }
    return table_match(t).winner;
}

/// Most matches are hard against easy, on each side in turn; every tenth is between equals.
static void play_many(table *t, int matches) {
    int unequal = 0, hard_wins = 0;
    for (int match = 0; match < matches; match++) {
        const int hard = match % 2;
        if (match % 10 == 9) {
            const carom_strength both = (carom_strength)(match / 10 % 3);
            assert_int_not_equal(play(t, both, both, match), CAROM_NO_TEAM);
            continue;
        }
        unequal += 1;
        hard_wins += play(t, hard == 0 ? CAROM_BOT_HARD : CAROM_BOT_EASY,
                          hard == 1 ? CAROM_BOT_HARD : CAROM_BOT_EASY, match) == hard;
    }
    assert_in_range(hard_wins, unequal * 8 / 10, unequal);
    // The rule that frees a ball would hide a stuck one, so it must hardly ever be needed.
    const int points = t->counts[CAROM_GAME_GOAL] + t->counts[CAROM_GAME_POCKET];
    assert_in_range(t->counts[CAROM_GAME_FREED], 0, 1 + points / 100);
    table_close(t);
}

static void bots_finish_air_hockey(void **state) {
    (void)state;
    play_many(table_open_built_in("air-hockey"), MATCHES);
}

static void bots_finish_doubles(void **state) {
    (void)state;
    play_many(table_open_built_in("doubles"), MATCHES);
}

static void bots_finish_pong(void **state) {
    (void)state;
    play_many(table_open_built_in("pong"), MATCHES);
}

static void bots_finish_pool(void **state) {
    (void)state;
    play_many(table_open_built_in("pool"), MATCHES);
}

/// A slow, damped ball, slow bats that go anywhere, and goals between posts, at another scale.
static void bots_score_on_a_football_pitch(void **state) {
    (void)state;
    play_many(
        table_open("{'size':[8.4,4],'match':{'points':2,'idle':20,'serve':{'bats':true}},"
                   "'vary':{'ball':[0.1,0.5]},'balls':[{'x':4.2,'y':2,'radius':0.1,'damping':0.55,"
                   "'restitution':0.5,'group':['ball']},"
                   "{'x':0.5,'y':1.36,'radius':0.08,'mass':'infinite'},"
                   "{'x':0.5,'y':2.64,'radius':0.08,'mass':'infinite'},"
                   "{'x':7.9,'y':1.36,'radius':0.08,'mass':'infinite'},"
                   "{'x':7.9,'y':2.64,'radius':0.08,'mass':'infinite'}],"
                   "'bats':[{'x':2.5,'y':2,'radius':0.15,'team':'red','max_speed':4},"
                   "{'x':5.9,'y':2,'radius':0.15,'team':'blue','max_speed':4}],"
                   "'walls':[{'from':[0.5,0.3],'to':[7.9,0.3],'mask':['ball']},"
                   "{'from':[0.5,3.7],'to':[7.9,3.7],'mask':['ball']},"
                   "{'from':[0.5,0.3],'to':[0.5,1.36],'mask':['ball']},"
                   "{'from':[0.5,2.64],'to':[0.5,3.7],'mask':['ball']},"
                   "{'from':[7.9,0.3],'to':[7.9,1.36],'mask':['ball']},"
                   "{'from':[7.9,2.64],'to':[7.9,3.7],'mask':['ball']}],"
                   "'goals':[{'from':[7.9,1.36],'to':[7.9,2.64],'team':'red'},"
                   "{'from':[0.5,1.36],'to':[0.5,2.64],'team':'blue'}]}"),
        9);
}

/// People lunge as no bot does: straight through the ball, pinning it to walls and to each other.
static void wild_play_loses_no_ball(void **state) {
    (void)state;
    const char *const names[] = {"air-hockey", "doubles", "pong", "pool", "playground"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        table *t = table_open_built_in(names[i]);
        const int ticks = t->scene.has_rules ? 100 * MATCHES : 3 * MATCHES; // A crowd is costly.
        for (int tick = 0; tick < ticks; tick++) {
            for (carom_id bat = 0; (size_t)bat < t->scene.bat_count; bat++) {
                if (tick % (7 + 4 * bat) != 0) continue;
                const carom_vec2 aside = carom_vec(tick % 61 - 30, tick % 47 - 23);
                const carom_vec2 way =
                    carom_sub(table_ball(t, 0).position, table_bat(t, bat).position);
                const carom_vec2 past = carom_add(carom_scale(way, tick % 3), aside);
                table_apply(t, TARGET, .id = bat,
                            .point = carom_add(table_ball(t, 0).position, past));
            }
            if (table_match(t).phase == CAROM_PHASE_OVER) table_apply(t, RESTART, .id = 0);
            table_step(t, 1);
            assert_balls_on_table(t);
        }
        table_close(t);
    }
}

static void a_hard_bot_clears_the_wall(void **state) {
    (void)state;
    table *t = table_open_built_in("breakout");
    table_seat_bot(t, 0, CAROM_BOT_HARD, 1);
    table_step_until(t, CAROM_GAME_OVER, MATCH_TICKS_MAX);
    assert_int_equal(table_match(t).winner, 0);
    assert_int_equal(table_match(t).score[0], 10 * (7 + 5 + 3 + 2 + 1));
    table_close(t);
}

static double rounded(double value) {
    return round(value * 100.0) / 100.0;
}

/// As over a network: the bot has only a view, with rounded numbers, two ticks late.
static void a_bot_wins_from_a_late_and_rounded_view(void **state) {
    (void)state;
    enum { LAG = 2 };
    table *t = table_open_built_in("air-hockey");
    table_seat_bot(t, 1, CAROM_BOT_EASY, 1);
    carom_bot *remote;
    assert_int_equal(carom_bot_from_model(&t->scene, 0, CAROM_BOT_HARD, 1, &remote), CAROM_OK);
    carom_vec2 sent[LAG] = {{140, 300}, {140, 300}};
    for (int tick = 0; tick < MATCH_TICKS_MAX && table_match(t).phase != CAROM_PHASE_OVER; tick++) {
        carom_ball ball = table_ball(t, 0);
        ball.position = carom_vec(rounded(ball.position.x), rounded(ball.position.y));
        ball.velocity = carom_vec(rounded(ball.velocity.x), rounded(ball.velocity.y));
        const carom_bat bats[] = {table_bat(t, 0), table_bat(t, 1)};
        const carom_view view = {&ball, bats, 1, 2, table_match(t).phase, CAROM_NO_TEAM, NULL};
        table_apply(t, TARGET, .point = sent[tick % LAG]);
        sent[tick % LAG] = carom_bot_think(remote, &view);
        table_step(t, 1);
    }
    assert_int_equal(table_match(t).winner, 0);
    carom_bot_destroy(remote);
    table_close(t);
}

/// Where a beginner on the left wants the bat, for a ball seen `late_s` ago. They foresee no
/// bounce, and leave home only for a ball that is in their half and behind them or slow.
static carom_vec2 beginner_aim(const table *t, carom_ball seen, double late_s) {
    const carom_vec2 ball = carom_add(seen.position, carom_scale(seen.velocity, late_s));
    const carom_vec2 home = t->scene.bats[0].body.position, bat = table_bat(t, 0).position;
    const bool is_theirs = ball.x < 0.5 * t->scene.world.size.x && fabs(seen.velocity.x) < 300.0;
    if (!is_theirs) return carom_vec(home.x, ball.y);
    return bat.x < ball.x - 20.0 ? ball : carom_vec(ball.x - 90.0, ball.y);
}

/// The beginner is a quarter of a second late, and has a slow hand that wanders.
static int beginner_wins(const char *name, carom_strength strength, int matches) {
    enum { LATE = 15 };
    const double hand_step = 12.0;
    table *t = table_open_built_in(name);
    int wins = 0;
    for (int match = 0; match < matches; match++) {
        table_apply(t, RESET, .seed = match);
        table_seat_bot(t, 1, strength, match);
        carom_ball seen[LATE] = {0};
        for (int tick = 0; tick < MATCH_TICKS_MAX && table_match(t).phase != CAROM_PHASE_OVER;
             tick++) {
            const carom_vec2 bat = table_bat(t, 0).position;
            carom_vec2 way = carom_sub(beginner_aim(t, seen[tick % LATE], LATE / 60.0), bat);
            way.y += 45.0 * sin(0.05 * tick + match);
            way = carom_scale(way, fmin(1.0, hand_step / carom_length(way)));
            seen[tick % LATE] = table_ball(t, 0);
            table_apply(t, TARGET, .point = carom_add(bat, way));
            table_step(t, 1);
        }
        wins += table_match(t).winner == 0;
    }
    table_close(t);
    return wins;
}

static void a_beginner_beats_the_easy_bot_and_not_the_hard_one(void **state) {
    (void)state;
    const char *const names[] = {"pong", "air-hockey"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_in_range(beginner_wins(names[i], CAROM_BOT_EASY, 20), 12, 20);
        assert_int_equal(beginner_wins(names[i], CAROM_BOT_HARD, 2), 0);
    }
}

static void a_bot_finds_a_ball_in_every_other_scene(void **state) {
    (void)state;
    const char *const names[] = {"classic", "sandbox", "playground", "gas",
                                 "cradle",  "orbits",  "ball-pit"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        table *t = table_open_built_in(names[i]);
        assert_true(strlen(t->scene.title) > 0 && strlen(t->scene.description) > 0);
        table_seat_bot(t, 0, CAROM_BOT_HARD, 1);
        bool struck = false;
        for (int tick = 0; tick < 600 && !struck; tick++) {
            table_step(t, 1);
            for (size_t b = 0; b < t->scene.ball_count; b++) struck |= table_ball(t, b).handled;
        }
        if (!struck) fail_msg("the bot struck nothing in %s", names[i]);
        assert_balls_on_table(t);
        table_close(t);
    }
}

static void a_bot_needs_a_bat_and_a_strength(void **state) {
    (void)state;
    table *t = table_open_built_in("pong");
    carom_bot *bot;
    assert_int_equal(carom_bot_from_model(&t->scene, 2, CAROM_BOT_EASY, 0, &bot), CAROM_NO_SUCH_ID);
    assert_int_equal(carom_bot_from_model(&t->scene, 0, CAROM_BOT_HARD + 1, 0, &bot),
                     CAROM_OUT_OF_RANGE);
    table_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bots_finish_air_hockey),
        cmocka_unit_test(bots_finish_doubles),
        cmocka_unit_test(bots_finish_pong),
        cmocka_unit_test(bots_finish_pool),
        cmocka_unit_test(bots_score_on_a_football_pitch),
        cmocka_unit_test(wild_play_loses_no_ball),
        cmocka_unit_test(a_hard_bot_clears_the_wall),
        cmocka_unit_test(a_bot_wins_from_a_late_and_rounded_view),
        cmocka_unit_test(a_beginner_beats_the_easy_bot_and_not_the_hard_one),
        cmocka_unit_test(a_bot_finds_a_ball_in_every_other_scene),
        cmocka_unit_test(a_bot_needs_a_bat_and_a_strength),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
