// The life of a batch, and sharing its games out among threads.
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "protocol/batch/local.h"

enum {
    THREADS_MAX = 256,
    SHARES_PER_THREAD = 8, ///< Games differ in cost, so threads take them a few at a time.
};

static bool has_cue(const carom_model *scene) {
    for (size_t bat = 0; bat < scene->bat_count; bat++) {
        if (scene->bats[bat].body.control == CAROM_BAT_CUE) return true;
    }
    return false;
}

/// As in a room, bots fill each team only up to its `team_size`. The first reset makes them.
static void offer_seats(carom_sim *sim, size_t first, int32_t player) {
    const carom_model *scene = sim->scene;
    int counts[1 + CAROM_TEAMS_MAX] = {0};
    for (size_t bat = 0; bat < scene->bat_count; bat++) {
        const int place = ++counts[scene->bats[bat].team - CAROM_NO_TEAM];
        const bool is_spare = scene->match.team_size > 0 && place > scene->match.team_size;
        if (bat < first) continue;
        sim->seats[bat].player = is_spare ? CAROM_SIM_NOBODY : player;
        sim_apply(sim, &(game_input){CAROM_INPUT_PRESENT, (carom_id)bat, .on = !is_spare});
    }
}

static bool make_game(const carom_batch_def *def, batch_game *game) {
    const carom_task *task = game->task;
    const size_t bats = task->original->scene->bat_count;
    game->sim = sim_share(task->original, def->options);
    game->ball_ids = calloc((size_t)task->ball_count + 1, sizeof *game->ball_ids);
    const bool needs_chances = has_cue(task->original->scene);
    if (needs_chances) game->chances = calloc(bats, sizeof *game->chances);
    if (!game->sim || !game->ball_ids || (needs_chances && !game->chances)) return false;
    if (def->others != CAROM_SIM_CALLER) offer_seats(game->sim, (size_t)def->seats, def->others);
    if (def->records) game->recorder = episode_recorder_create(game->sim);
    return sharing_start(game) && (!def->records || game->recorder);
}

static bool make_worker(carom_batch *batch, batch_worker *worker) {
    const size_t room = (size_t)batch->def.observation_size + (size_t)batch->def.action_size;
    *worker = (batch_worker){batch, carom_scratch_create(), calloc(room + 1, sizeof(double))};
    return worker->scratch && worker->numbers;
}

carom_batch *carom_batch_create(const carom_batch_def *def) {
    carom_batch *batch = calloc(1, sizeof *batch);
    if (!batch) return NULL;
    batch->def = *def;
    batch->def.threads = (int32_t)fmin(def->threads, fmin(def->games, THREADS_MAX));
    batch->games = calloc((size_t)def->games, sizeof *batch->games);
    batch->workers = calloc((size_t)batch->def.threads, sizeof *batch->workers);
    bool made = batch->games && batch->workers;
    for (int32_t i = 0; made && i < batch->def.threads; i++) {
        made = make_worker(batch, &batch->workers[i]);
    }
    for (int32_t i = 0; made && i < def->games; i++) {
        batch->games[i].task = def->tasks[i];
        made = make_game(def, &batch->games[i]);
    }
    if (made) return batch;
    carom_batch_destroy(batch);
    return NULL;
}

void carom_batch_destroy(carom_batch *batch) {
    if (!batch) return;
    for (int32_t i = 0; batch->games && i < batch->def.games; i++) {
        episode_recorder_destroy(batch->games[i].recorder);
        carom_sim_destroy(batch->games[i].sim);
        free(batch->games[i].ball_ids);
        free(batch->games[i].chances);
        buffer_release(&batch->games[i].state);
    }
    for (int32_t i = 0; batch->workers && i < batch->def.threads; i++) {
        carom_scratch_destroy(batch->workers[i].scratch);
        free(batch->workers[i].numbers);
    }
    free(batch->games);
    free(batch->workers);
    buffer_release(&batch->bytes);
    free(batch);
}

carom_sim *carom_batch_sim(carom_batch *batch, int32_t game) {
    return batch->games[game].sim;
}

const char *carom_batch_state(carom_batch *batch, int32_t game) {
    batch_game *found = &batch->games[game];
    if (found->has_state) return found->state.data;
    return episode_keep_state(found) ? found->state.data : NULL;
}

// ---- Threads ------------------------------------------------------------------------------------

static void *work(void *context) {
    batch_worker *worker = context;
    carom_batch *batch = worker->batch;
    const size_t count = (size_t)batch->def.games;
    const size_t share = 1 + count / ((size_t)batch->def.threads * SHARES_PER_THREAD);
    for (size_t first = 0; (first = atomic_fetch_add(&batch->next_game, share)) < count;) {
        const size_t end = first + share < count ? first + share : count;
        for (size_t i = first; i < end; i++) {
            if (!batch->mask) batch_prefetch(batch, i + 1, end);
            if (!batch->mask || batch->mask[i]) batch->job(worker, i);
        }
    }
    return NULL;
}

/// Threads last for one job. That costs some 20 microseconds, but leaves none to spin while the
/// caller thinks, and none for a fork to lose. If one cannot start, the others do its share.
static int32_t run(carom_batch *batch, void (*job)(batch_worker *, size_t), const bool *mask) {
    pthread_t threads[THREADS_MAX];
    int32_t started = 1;
    batch->job = job;
    batch->mask = mask;
    batch->next_game = 0;
    batch->first_failed = INT32_MAX;
    while (started < batch->def.threads &&
           pthread_create(&threads[started], NULL, work, &batch->workers[started]) == 0) {
        started++;
    }
    work(&batch->workers[0]);
    while (--started > 0) pthread_join(threads[started], NULL);
    return batch->first_failed == INT32_MAX ? -1 : batch->first_failed;
}

int32_t carom_batch_reset(carom_batch *batch, const bool *mask) {
    return run(batch, episode_reset, mask);
}

int32_t carom_batch_step(carom_batch *batch) {
    const carom_batch_def *def = &batch->def;
    const size_t count = seat_row(def, (size_t)def->games, 0) * (size_t)def->action_size;
    bool finite = true;
    for (size_t i = 0; i < count; i++) finite &= fabs(def->actions[i]) < INFINITY;
    return finite ? run(batch, episode_step, NULL) : CAROM_BATCH_BAD_ACTION;
}
