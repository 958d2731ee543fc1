// One game's episodes: resets, steps, rewards and ends. wire.py does the same from a room's states.
#include <stdatomic.h>

#include "core/base/numeric.h"
#include "protocol/batch/local.h"

/// A step that waits for a turn gives up after this long.
static const double WAIT_MAX_S = 60.0;

/// What the events of a step add up to.
typedef struct tally {
    int lives_lost;
    bool has_point, is_over;
} tally;

bool episode_keep_state(batch_game *game) {
    buffer_clear(&game->state);
    state_stream_next(game->sim->stream, game->sim->game, NULL, &game->state);
    game->has_state = !game->state.failed;
    return game->has_state;
}

static void forget_state(batch_game *game) {
    game->has_state = false;
    if (game->sim->options & CAROM_SIM_STATES) state_stream_skip(game->sim->stream);
}

static void fail(carom_batch *batch, size_t index) {
    batch->def.truncated[index] = true;
    int32_t first = batch->first_failed;
    while ((int32_t)index < first &&
           !atomic_compare_exchange_weak(&batch->first_failed, &first, (int32_t)index)) {
    }
}

static void clear_rewards(const carom_batch_def *def, size_t index) {
    for (size_t row = seat_row(def, index, 0); row < seat_row(def, index + 1, 0); row++) {
        def->rewards[row] = def->hits[2 * row] = def->hits[2 * row + 1] = 0.0;
    }
}

void episode_reset(batch_worker *worker, size_t index) {
    const carom_batch_def *def = &worker->batch->def;
    batch_game *game = &worker->batch->games[index];
    const carom_random *random = def->randoms[index];
    def->terminated[index] = def->truncated[index] = false;
    def->steps[index] = def->ticks[index] = 0;
    clear_rewards(def, index);
    forget_state(game);
    if (game->recorder) episode_recorder_finish(game->recorder);
    // This is how NumPy draws a whole number below 2^53.
    if (!carom_sim_reset(game->sim, random->next_uint64(random->state) >> 11)) {
        fail(worker->batch, index);
    }
    sharing_adopt_bots(game);
    if (game->recorder) episode_recorder_start(game->recorder);
    game->match = carom_game_match(game->sim->game);
    observation_find_balls(game);
    if (game->chances) action_find_chances(game);
    observation_write(worker, index);
}

// ---- Steps --------------------------------------------------------------------------------------

static void hold_actions(batch_worker *worker, size_t index) {
    const carom_batch_def *def = &worker->batch->def;
    batch_game *game = &worker->batch->games[index];
    size_t bat = 0;
    for (; bat < (size_t)def->seats; bat++) {
        action_hold(game, bat, def->actions + seat_row(def, index, bat) * (size_t)def->action_size);
    }
    const carom_random *random = def->randoms[index];
    for (; def->others == CAROM_SIM_CALLER && bat < game->sim->scene->bat_count; bat++) {
        for (int32_t i = 0; i < game->task->sides[bat].action_size; i++) {
            worker->numbers[i] = 2.0 * random->next_double(random->state) - 1.0;
        }
        action_hold(game, bat, worker->numbers);
    }
}

/// The bat whose seat has struck a ball in this event, or -1.
static carom_id striker_of(const carom_model *scene, const carom_event *event) {
    if (event->type == CAROM_EVENT_KICK) return event->other;
    if (event->type != CAROM_EVENT_HIT) return -1;
    if (event->with == CAROM_FLIPPER) return scene->flippers[event->other].body.bat;
    return event->with == CAROM_BAT ? event->other : -1;
}

static void count_hits(const carom_batch_def *def, size_t index, const carom_model *scene,
                       carom_events events) {
    for (const carom_event *event = events.items; events.count > 0; event++, events.count--) {
        const carom_id bat = striker_of(scene, event);
        if (bat < 0 || bat >= def->seats) continue;
        double *hits = &def->hits[2 * seat_row(def, index, (size_t)bat)];
        hits[0] += 1.0;
        hits[1] += event->type == CAROM_EVENT_HIT ? event->impulse : 0.0;
    }
}

static void count_events(tally *sum, const carom_report *report) {
    for (size_t i = 0; i < report->event_count; i++) {
        const carom_game_event_type type = report->events[i].type;
        sum->lives_lost += type == CAROM_GAME_LIFE;
        sum->has_point |= type == CAROM_GAME_GOAL || type == CAROM_GAME_LIFE;
        sum->is_over |= type == CAROM_GAME_OVER;
    }
}

static void reward(const carom_batch_def *def, size_t index, const batch_game *game,
                   const carom_match *now, int lives_lost) {
    const carom_model *scene = game->sim->scene;
    for (size_t bat = 0; bat < (size_t)def->seats; bat++) {
        const int own = scene->bats[bat].team;
        double gained = 0.0;
        for (int team = 0; team < (int)scene->team_count; team++) {
            const double points = (double)now->score[team] - game->match.score[team];
            gained += own == team || own == CAROM_NO_TEAM ? points : -points;
        }
        def->rewards[seat_row(def, index, bat)] += game->task->score_sign * gained - lives_lost;
    }
}

/// Looks at the game as a client sees it at the end of an input. Returns whether the step is over.
static bool judge(batch_worker *worker, size_t index, tally sum, int64_t give_up_tick) {
    const carom_batch_def *def = &worker->batch->def;
    batch_game *game = &worker->batch->games[index];
    const carom_model *scene = game->sim->scene;
    const carom_match now = carom_game_match(game->sim->game);
    if (scene->has_rules && scene->rules.lives > 0) {
        sum.lives_lost = (int)greater(sum.lives_lost, game->match.lives - now.lives);
    }
    // A script scores after the state that has the goal, and may not count it at all.
    if (scene->has_rules && scene->match.manual) {
        const size_t size = scene->team_count * sizeof *now.score;
        const bool has_goal = scene->goal_count && memcmp(now.score, game->match.score, size) != 0;
        sum.has_point = scene->rules.lives > 0 ? sum.lives_lost > 0 : has_goal;
    }
    reward(def, index, game, &now, sum.lives_lost);
    game->match = now;

    const int64_t ticks = def->ticks[index];
    const bool can_shoot = game->chances && action_find_chances(game);
    const bool terminated = sum.is_over || (def->ends_at_point && sum.has_point);
    const bool is_late = ticks >= game->task->max_ticks;
    if (game->task->waits && !can_shoot && !terminated && !is_late && ticks < give_up_tick) {
        return false;
    }
    def->steps[index] += 1;
    def->terminated[index] = terminated;
    def->truncated[index] = !terminated && (is_late || def->steps[index] >= def->max_steps);
    observation_write(worker, index);
    // The script is about to change the game.
    if (game->sim->rules && def->options & CAROM_SIM_STATES) episode_keep_state(game);
    return true;
}

static bool play(batch_worker *worker, size_t index) {
    const carom_batch_def *def = &worker->batch->def;
    batch_game *game = &worker->batch->games[index];
    carom_sim *sim = game->sim;
    const int64_t give_up_tick =
        def->ticks[index] + (int64_t)(WAIT_MAX_S * sim->scene->world.tick_rate);
    for (bool is_done = false; !is_done;) {
        tally sum = {0};
        def->ticks[index] += def->ticks_per_step;
        for (int32_t left = def->ticks_per_step; left > 0; left--) {
            carom_report report;
            if (!sim_tick(sim, worker->scratch, &report)) return false;
            if (game->recorder) episode_recorder_note_step(game->recorder, &report);
            if (def->options & CAROM_SIM_HITS) count_hits(def, index, sim->scene, report.world);
            count_events(&sum, &report);
            if (left == 1) is_done = judge(worker, index, sum, give_up_tick);
            if (sim->rules && !sim_follow(sim, &report)) return false;
        }
    }
    return true;
}

void episode_step(batch_worker *worker, size_t index) {
    const carom_batch_def *def = &worker->batch->def;
    if (def->terminated[index] || def->truncated[index]) {
        episode_reset(worker, index);
        return;
    }
    batch_game *game = &worker->batch->games[index];
    clear_rewards(def, index);
    forget_state(game);
    hold_actions(worker, index);
    sharing_lend_scratch(game, worker->scratch);
    if (!play(worker, index)) fail(worker->batch, index);
    sharing_lend_scratch(game, NULL);
}
