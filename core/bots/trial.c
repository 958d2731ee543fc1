// Trying controls on a copy of the game, and judging the outcome by the game's own rules.
#include "core/bots/bot.h"

#include <stdlib.h>

// What things count as, in units of work. A step is also charged for each body that moves.
enum {
    STEP_WORK = 2,
    JOINED_WORK = 2,
    EVENT_WORK = 8,
    BYTES_A_UNIT = 16,
    INSTRUCTIONS_A_UNIT = 10
};

/// A script that has failed is loaded anew for the next trial.
enum { FAILURE_WORK = 10000 };

/// A loss weighs this many wins, since a bot that does neither plays on.
static const double CAUTION = 3.0;

/// Gains beyond this count by their square root, so that no score outweighs a life.
static const double PLAIN_GAIN = 4.0;

void carom_trial_destroy(carom_bot *bot) {
    bot_trial *trial = &bot->trial;
    if (trial->script) bot->script->close(trial->script);
    carom_game_destroy(trial->game);
    free(trial->start.items);
}

static uint64_t instructions(const carom_bot *bot) {
    return bot->script ? bot->script->work(bot->trial.script) : 0;
}

static bot_advice ask_script(carom_bot *bot) {
    if (!bot->script) return (bot_advice){0};
    const uint64_t before = instructions(bot);
    const bot_advice advice = bot->script->advise(bot->trial.script, bot->id);
    bot->work += (instructions(bot) - before) / INSTRUCTIONS_A_UNIT;
    return advice;
}

/// The team's lead over the best of the others.
static double lead(const carom_bot *bot) {
    const carom_model *scene = bot->scene;
    const int32_t *score = bot->trial.game->state.score;
    const int own = scene->team_count == 1 ? 0 : bot->team;
    if (own == CAROM_NO_TEAM) return 0.0;
    const double sign = scene->match.lowest_wins ? -1.0 : 1.0;
    double rival = scene->team_count == 1 ? 0.0 : -INFINITY;
    for (int team = 0; team < (int)scene->team_count; team++) {
        if (team != own) rival = fmax(rival, sign * score[team]);
    }
    return sign * score[own] - rival;
}

bool carom_trial_rewind(carom_bot *bot) {
    bot_trial *trial = &bot->trial;
    bot->work += trial->start.count / BYTES_A_UNIT;
    trial->tally = 0;
    return carom_game_restore(trial->game, trial->start.items, trial->start.count) == CAROM_OK &&
           (!bot->script || bot->script->resume(trial->script));
}

bool carom_trial_open(carom_bot *bot) {
    bot_trial *trial = &bot->trial;
    if (!trial->game && carom_game_from_model(bot->scene, &trial->game) != CAROM_OK) return false;
    if (bot->script && !trial->script) trial->script = bot->script->open(trial->game);
    return !bot->script || trial->script;
}

bool carom_trial_start_from(carom_bot *bot, const carom_game *game) {
    bot_trial *trial = &bot->trial;
    if (!carom_trial_open(bot)) return false;
    const size_t size = carom_game_snapshot(game, trial->start.items, trial->start.capacity);
    if (size > trial->start.capacity) {
        if (!ARRAY_RESERVE(trial->start, size)) return false;
        carom_game_snapshot(game, trial->start.items, size);
    }
    trial->start.count = (uint32_t)size;
    if (!carom_trial_rewind(bot)) return false;
    trial->advice = ask_script(bot);
    trial->lead = lead(bot);
    trial->lives = trial->game->state.lives;
    return true;
}

bool carom_trial_control(carom_bot *bot, carom_id bat, const carom_controls *controls) {
    const game_input input = controls_input(bat, controls);
    return carom_game_input(bot->trial.game, &input) == CAROM_OK;
}

/// With a referee that it cannot run, a bot supposes that goals and pots count as they usually do.
static void keep_tally(carom_bot *bot) {
    bot_trial *trial = &bot->trial;
    for (size_t i = 0; i < trial->report.event_count; i++) {
        const carom_game_event *event = &trial->report.events[i];
        if (event->type == CAROM_GAME_GOAL) trial->tally += event->team == bot->team ? 1 : -1;
        if (event->type != CAROM_GAME_POCKET) continue;
        trial->tally += carom_game_find_ball(trial->game, event->ball)->def->scores ? 1 : -2;
    }
}

static uint64_t step_work(const bot_trial *trial) {
    const carom_world *world = trial->game->world;
    uint64_t work =
        STEP_WORK + EVENT_WORK * trial->report.world.count +
        JOINED_WORK * (trial->game->scene->flipper_count + carom_world_joint_count(world));
    for (size_t i = 0; i < trial->game->ball_count; i++) {
        work += !vec_is_zero(carom_world_ball_at(world, i).velocity);
    }
    return work + trial->game->ball_count / 8 + carom_world_bat_count(world);
}

bool carom_trial_step(carom_bot *bot) {
    bot_trial *trial = &bot->trial;
    const uint64_t before = instructions(bot);
    if (carom_game_step(trial->game, bot->prediction.scratch, true, &trial->report) != CAROM_OK) {
        return false;
    }
    bot->work += step_work(trial);
    if (!bot->script) {
        if (is_manual(bot->scene)) keep_tally(bot);
        return true;
    }
    const bool sound = bot->script->after_step(trial->script, &trial->report);
    bot->work += (instructions(bot) - before) / INSTRUCTIONS_A_UNIT + (sound ? 0 : FAILURE_WORK);
    return sound;
}

bool carom_trial_has_scored(const carom_bot *bot) {
    const bot_trial *trial = &bot->trial;
    return lead(bot) != trial->lead || trial->game->state.lives != trial->lives ||
           trial->tally != 0;
}

static double compress(double gain) {
    return fabs(gain) <= PLAIN_GAIN ? gain : copysign(sqrt(PLAIN_GAIN * fabs(gain)), gain);
}

double carom_trial_gain(carom_bot *bot) {
    const bot_trial *trial = &bot->trial;
    const game_state *state = &trial->game->state;
    const double lives = DECISIVE * (state->lives - trial->lives);
    if (trial->advice.has_score) {
        const bot_advice now = ask_script(bot);
        if (now.has_score) return lives + compress(now.score - trial->advice.score);
    }
    const bool is_won = state->phase == CAROM_PHASE_OVER && state->winner != CAROM_NO_TEAM;
    const double verdict = !is_won                      ? 0.0
                           : state->winner == bot->team ? DECISIVE
                                                        : -CAUTION * DECISIVE;
    return lives + verdict + compress(lead(bot) - trial->lead + trial->tally);
}

bool carom_trial_destination(const carom_bot *bot, carom_vec2 from, carom_vec2 *place) {
    *place = bot->trial.advice.place;
    if (bot->trial.advice.has_place) return true;
    double least = INFINITY;
    for (size_t i = 0; i < bot->scene->goal_count; i++) {
        const carom_goal *goal = &bot->scene->goals[i];
        if (goal->team != bot->team || distance(from, goal_middle(goal)) >= least) continue;
        *place = goal_middle(goal);
        least = distance(from, *place);
    }
    return least < INFINITY;
}
