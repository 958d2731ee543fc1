#include "core/bots/memory.h"

#include <stdlib.h>

#include "core/bots/cue.h"

/// Saves to `out`, restores from `in`, or with neither measures.
typedef struct transfer {
    uint8_t *out;
    const uint8_t *in;
    size_t at, size;
    carom_status status;
} transfer;

static bool has_room(transfer *t, size_t size) {
    const bool fits = t->at <= t->size && size <= t->size - t->at;
    if (t->in && !fits) t->status = CAROM_BAD_SNAPSHOT;
    return fits && t->status == CAROM_OK;
}

static void pass(transfer *t, void *bytes, size_t size) {
    if (size > 0 && has_room(t, size)) {
        if (t->in) memcpy(bytes, t->in + t->at, size);
        if (t->out) memcpy(t->out + t->at, bytes, size);
    }
    t->at += size;
}

#define PASS(t, member) pass(t, &(member), sizeof(member))

static void pass_world(transfer *t, carom_world *world) {
    size_t size = t->in ? 0 : carom_world_snapshot(world, NULL, 0);
    PASS(t, size);
    if (has_room(t, size)) {
        if (t->in) t->status = carom_world_restore(world, t->in + t->at, size);
        if (t->out) carom_world_snapshot(world, t->out + t->at, size);
    }
    t->at += size;
}

static void pass_prediction(transfer *t, bot_prediction *prediction) {
    if (!prediction->world) return;
    bot_prediction copy = *prediction;
    PASS(t, copy);
    copy.world = prediction->world;
    copy.scratch = prediction->scratch;
    copy.ring = prediction->ring;
    if (t->in) *prediction = copy;
    pass(t, copy.ring, copy.capacity * sizeof *copy.ring);
    pass_world(t, copy.world);
}

/// Passes a plain struct that a bot allocates once it needs it, and returns where it is.
static void *pass_optional(transfer *t, void *part, size_t size) {
    bool exists = part != NULL;
    PASS(t, exists);
    if (exists && !part) part = malloc(size);
    if (exists && !part) t->status = CAROM_NO_MEMORY;
    if (exists && part) pass(t, part, size);
    return part;
}

static void pass_game(transfer *t, carom_game *game) {
    size_t size = t->in ? 0 : carom_game_snapshot(game, NULL, 0);
    PASS(t, size);
    if (has_room(t, size)) {
        if (t->in) t->status = carom_game_restore(game, t->in + t->at, size);
        if (t->out) carom_game_snapshot(game, t->out + t->at, size);
    }
    t->at += size;
}

/// A trial may be halfway through.
static void pass_trial(transfer *t, carom_bot *bot) {
    bot_trial *trial = &bot->trial;
    uint32_t size = trial->start.count;
    PASS(t, size);
    if (size == 0 || t->status != CAROM_OK) return;
    if (t->in) {
        if (!carom_trial_open(bot) || !ARRAY_FIT(trial->start, size)) t->status = CAROM_NO_MEMORY;
        if (t->status != CAROM_OK) return;
        trial->start.count = size;
    }
    pass(t, trial->start.items, size);
    PASS(t, trial->advice);
    PASS(t, trial->lead);
    PASS(t, trial->lives);
    PASS(t, trial->tally);
    pass_game(t, trial->game);
    if (t->in && bot->script) bot->script->resume(trial->script);
}

static void pass_bot(transfer *t, carom_bot *bot) {
    PASS(t, bot->random);
    PASS(t, bot->work);
    PASS(t, bot->stroke);
    PASS(t, bot->hand);
    PASS(t, bot->rest_ticks);
    PASS(t, bot->calm_ticks);
    PASS(t, bot->misses);
    PASS(t, bot->blocked_at);
    PASS(t, bot->blocks);
    PASS(t, bot->detour);
    PASS(t, bot->detour_ticks);
    PASS(t, bot->scene_version);
    PASS(t, bot->allowance);
    PASS(t, bot->gravity);
    PASS(t, bot->offset);
    PASS(t, bot->minds_walls);
    PASS(t, bot->wall_changes);
    PASS(t, bot->rehearsal);
    PASS(t, bot->chance);
    PASS(t, bot->run);
    pass_prediction(t, &bot->prediction);
    pass_trial(t, bot);
    bot_cue *cue = pass_optional(t, bot->cue, sizeof *cue);
    bot_route *ball_route = pass_optional(t, bot->ball_route, sizeof *ball_route);
    bot_route *bat_route = pass_optional(t, bot->bat_route, sizeof *bat_route);
    if (!t->in) return;
    bot->cue = cue;
    bot->ball_route = ball_route;
    bot->bat_route = bat_route;
}

size_t carom_bot_save(const carom_bot *bot, void *bytes, size_t capacity) {
    transfer t = {.out = bytes, .size = capacity};
    pass_bot(&t, (carom_bot *)bot);
    return t.at;
}

carom_status carom_bot_restore(carom_bot *bot, const void *bytes, size_t size) {
    transfer t = {.in = bytes, .size = size};
    pass_bot(&t, bot);
    return t.status;
}
