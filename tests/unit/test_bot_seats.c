// Bots in the seats that a target is not enough for, and on tables that are hard to get round.
// `make bench-matches` plays many more matches than these.
#include "core/bots/memory.h"
#include "tests/support/contest.h"

enum { EASY = CAROM_BOT_EASY, MEDIUM = CAROM_BOT_MEDIUM, HARD = CAROM_BOT_HARD };

/// A step is never broken off, so the rare one with hundreds of impacts is let pass.
static void assert_within_budget(const contest *c) {
    assert_true(c->work > 0);
    assert_in_range(c->overruns, 0, c->ticks / 1000);
}

static void assert_hard_beats_easy(const char *name, int team_size, int matches) {
    contest *c = contest_open_built_in(name);
    for (int seed = 0; seed < matches; seed++) {
        const int side = seed % 2;
        contest_begin(c, team_size, side ? EASY : HARD, side ? HARD : EASY, seed);
        const carom_match match = contest_finish(c);
        assert_int_equal(match.phase, CAROM_PHASE_OVER);
        assert_int_equal(match.winner, side);
        assert_within_budget(c);
    }
    assert_int_equal(c->refusals, 0);
    contest_close(c);
}

static void hard_beats_easy_with_a_cue(void **state) {
    (void)state;
    assert_hard_beats_easy("eight-ball", 1, 1);
    assert_hard_beats_easy("carrom", 2, 1);
    assert_hard_beats_easy("minigolf", 1, 1);
}

static void hard_beats_easy_as_a_runner(void **state) {
    (void)state;
    assert_hard_beats_easy("football", 1, 2);
    assert_hard_beats_easy("football", 4, 1);
    assert_hard_beats_easy("volley", 1, 1);
}

static void flipping_scores_more_than_watching(void **state) {
    (void)state;
    contest *c = contest_open_built_in("pinball");
    contest_begin(c, 1, NO_BOT, NO_BOT, 1);
    const int32_t unplayed = contest_finish(c).score[0];
    contest_begin(c, 1, HARD, NO_BOT, 1);
    const carom_match match = contest_finish(c);
    assert_int_equal(match.phase, CAROM_PHASE_OVER);
    assert_in_range(match.score[0], 2 * unplayed, INT32_MAX);
    assert_within_budget(c);
    contest_close(c);
}

static void replace_by_saved_copy(contest *c, carom_id bat, uint64_t seed) {
    const size_t size = carom_bot_save(c->bots[bat], NULL, 0);
    void *bytes = test_malloc(size);
    carom_bot_save(c->bots[bat], bytes, size);
    carom_bot_destroy(c->bots[bat]);
    assert_int_equal(rules_make_bot(&c->scene, bat, CAROM_BOT_MEDIUM, seed, &c->bots[bat]),
                     CAROM_OK);
    assert_int_equal(carom_bot_restore(c->bots[bat], bytes, size), CAROM_OK);
    test_free(bytes);
}

static void a_seed_plays_the_same_even_if_saved_in_mid_thought(void **state) {
    (void)state;
    const char *const names[] = {"eight-ball", "minigolf", "football", "volley", "pinball", "pong"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        uint64_t hashes[2], work[2];
        for (int run = 0; run < 2; run++) {
            contest *c = contest_open_built_in(names[i]);
            contest_begin(c, 1, MEDIUM, MEDIUM, 3);
            while (c->ticks < 600) {
                contest_step(c);
                if (run == 1 && c->ticks % 23 == 0) replace_by_saved_copy(c, 0, 3);
            }
            hashes[run] = carom_game_hash(c->game);
            work[run] = c->work;
            contest_close(c);
        }
        assert_int_equal(hashes[0], hashes[1]);
        assert_int_equal(work[0], work[1]);
    }
}

// ---- Games that no bot was written for ----------------------------------------------------------

/// The first team's bot must win within so many seconds, against nobody or somebody who is idle.
static void assert_wins(const char *scene, const char *script, int strength, int seconds) {
    contest *c = contest_open(scene, script);
    for (int seed = 0; seed < 3; seed++) {
        contest_begin(c, 1, strength, NO_BOT, seed);
        while (c->ticks < 60 * seconds && carom_game_match(c->game).phase != CAROM_PHASE_OVER) {
            contest_step(c);
        }
        if (carom_game_match(c->game).winner != 0)
            fail_msg("seed %d: no win in %d s", seed, seconds);
    }
    contest_close(c);
}

/// Every ball is dropped on the bot's own side.
static void a_pointer_plays_under_gravity(void **state) {
    (void)state;
    assert_wins("{'size':[800,500],'gravity':[0,700],'match':{'points':5},"
                "'balls':[{'x':250,'y':120,'radius':16,'max_speed':900}],"
                "'bats':[{'x':100,'y':440,'radius':36,'team':'left','area':[0,200,395,500]},"
                "{'x':700,'y':440,'radius':36,'team':'right','area':[405,200,800,500]}],"
                "'walls':[{'from':[400,500],'to':[400,320]}],"
                "'goals':[{'from':[400,478],'to':[800,478],'team':'left'},"
                "{'from':[0,478],'to':[400,478],'team':'right'}]}",
                NULL, HARD, 60);
}

#define MAZE(bat)                                                                                  \
    "{'size':[800,400],'match':{'points':1,'free_after':0},"                                       \
    "'balls':[{'x':400,'y':60,'radius':12,'damping':0.4}],"                                        \
    "'bats':[{'x':100,'y':60,'radius':20,'team':'left'" bat "}],"                                  \
    "'walls':[{'from':[250,0],'to':[250,300]},{'from':[250,300],'to':[120,300]},"                  \
    "{'from':[550,400],'to':[550,110]}],"                                                          \
    "'goals':[{'from':[780,250],'to':[780,380],'team':'left'}]}"

static void a_bot_finds_the_way_round_walls(void **state) {
    (void)state;
    assert_wins(MAZE(""), NULL, EASY, 30);
    assert_wins(MAZE(""), NULL, HARD, 10);
    assert_wins(MAZE(",'control':'run','acceleration':500,'damping':0.1,'restitution':0.3,"
                     "'kick':{'reach':4,'impulse':300}"),
                NULL, HARD, 60);
    assert_wins(MAZE(",'control':'cue','max_speed':600"), NULL, HARD, 60);
}

static void a_big_bat_gets_a_ball_out_of_a_square_corner(void **state) {
    (void)state;
    assert_wins("{'size':[800,400],'match':{'points':1,'free_after':0},"
                "'balls':[{'x':12.5,'y':12.5,'radius':12,'damping':0.6,'restitution':0.6}],"
                "'bats':[{'x':200,'y':200,'radius':40,'team':'left'}],"
                "'goals':[{'from':[780,120],'to':[780,280],'team':'left'}]}",
                NULL, HARD, 10);
}

static const char TWO_POCKETS[] =
    "{'size':[400,400],'rules':'own','surface':{'sliding':300},'match':{'manual':true},"
    "'balls':[{'x':200,'y':200,'radius':10}],"
    "'bats':[{'x':10,'y':10,'radius':2,'control':'cue','team':'solo','max_speed':600}],"
    "'pockets':[{'x':200,'y':120,'radius':25},{'x':60,'y':340,'radius':25}]}";

/// The near pocket is the wrong one, which only the script knows.
#define FAR_POCKET_WINS                                                                            \
    "function on_event(event) if event.type == 'pocket' then "                                     \
    "game.end_match(event.pocket == 1 and {winner = 'solo'} or {draw = true}) end end "

static void a_script_says_which_shot_is_best(void **state) {
    (void)state;
    assert_wins(TWO_POCKETS, FAR_POCKET_WINS "function advice() return {to = {60, 340}} end", HARD,
                6);
}

static void bad_advice_is_named_and_stops_no_bot(void **state) {
    (void)state;
    contest *c =
        contest_open(TWO_POCKETS, FAR_POCKET_WINS "function advice() return {score = 'high'} end");
    contest_begin(c, 1, HARD, NO_BOT, 1);
    assert_int_equal(contest_finish(c).phase, CAROM_PHASE_OVER);
    bot_advice advice;
    assert_false(rules_advise(c->rules, 0, &advice));
    assert_string_equal(rules_error(c->rules), "own.lua: advice: score must be a number");
    contest_close(c);
}

static void a_bot_finds_out_what_a_button_does(void **state) {
    (void)state;
    assert_wins("{'size':[200,400],'rules':'own','gravity':[0,500],'buttons':['wave','fire'],"
                "'match':{'manual':true,'points':1},"
                "'balls':[{'x':100,'y':390,'radius':10,'restitution':0}],"
                "'zones':[{'x':100,'y':100,'radius':30}],"
                "'bats':[{'x':10,'y':10,'radius':2,'control':'buttons','team':'solo'}]}",
                "function on_event(event) "
                "if event.type == 'press' and event.button == 'fire' then "
                "game.push_ball{ball = 0, impulse = {0, -600}} end "
                "if event.type == 'enter' then game.set_score{team = 'solo', score = 1} end end",
                MEDIUM, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_beats_easy_with_a_cue),
        cmocka_unit_test(hard_beats_easy_as_a_runner),
        cmocka_unit_test(flipping_scores_more_than_watching),
        cmocka_unit_test(a_seed_plays_the_same_even_if_saved_in_mid_thought),
        cmocka_unit_test(a_pointer_plays_under_gravity),
        cmocka_unit_test(a_bot_finds_the_way_round_walls),
        cmocka_unit_test(a_big_bat_gets_a_ball_out_of_a_square_corner),
        cmocka_unit_test(a_script_says_which_shot_is_best),
        cmocka_unit_test(bad_advice_is_named_and_stops_no_bot),
        cmocka_unit_test(a_bot_finds_out_what_a_button_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
