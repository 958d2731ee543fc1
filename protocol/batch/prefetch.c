// Fetching games from memory ahead of their steps.
//
// A thousand games do not fit in the cache, and each pointer of a game leads to the next. So every
// game that is stepped brings each of the next few one pointer closer.
#include "core/bots/bot.h"
#include "core/world/world.h"
#include "protocol/batch/local.h"

enum { LINE_BYTES = 64, FETCH_BYTES_MAX = 1024, DEPTH = 5 };

static ALWAYS_INLINE void fetch(const void *start, size_t size) {
    for (size_t at = 0; start && at < size && at < FETCH_BYTES_MAX; at += LINE_BYTES) {
        __builtin_prefetch((const char *)start + at);
    }
}

#define FETCH_ARRAY(array) fetch((array).items, (array).count * sizeof *(array).items)

static ALWAYS_INLINE void fetch_bodies(const carom_world *world) {
    FETCH_ARRAY(world->balls);
    FETCH_ARRAY(world->properties);
    FETCH_ARRAY(world->bats);
    FETCH_ARRAY(world->sensors);
}

static ALWAYS_INLINE void fetch_game(const batch_game *game, const carom_random *random,
                                     int depth) {
    const carom_sim *sim = game->sim;
    if (depth == 0) {
        fetch(sim, sizeof *sim);
        fetch(random, 1);
        fetch(game->ball_ids, 1);
        return;
    }
    if (depth == 1) {
        fetch(sim->game, sizeof *sim->game);
        fetch(sim->seats, sim->scene->bat_count * sizeof *sim->seats);
        fetch(random->state, 1);
        return;
    }
    if (depth == 2) {
        fetch(sim->game->world, sizeof *sim->game->world);
        fetch(sim->game->balls, 1);
        fetch(sim->game->seated, 1);
    }
    if (depth == 3) fetch_bodies(sim->game->world);

    const carom_bot *bot = sim->seats[sim->scene->bat_count - 1].bot;
    if (bot && depth == 2) fetch(bot, sizeof *bot);
    if (!bot || depth == 2 || !bot->prediction.world) return;
    if (depth == 3) {
        fetch(bot->prediction.world, sizeof *bot->prediction.world);
        fetch(bot->prediction.ring + bot->prediction.first, 4 * sizeof *bot->prediction.ring);
        fetch(bot->balls, sizeof *bot->balls);
        fetch(bot->bats, sim->scene->bat_count * sizeof *bot->bats);
    }
    if (depth == 4) fetch_bodies(bot->prediction.world);
}

void batch_prefetch(const carom_batch *batch, size_t first, size_t end) {
    for (int depth = 0; depth < DEPTH; depth++) {
        const size_t game = first + DEPTH - 1 - (size_t)depth;
        if (game < end) fetch_game(&batch->games[game], batch->def.randoms[game], depth);
    }
}
