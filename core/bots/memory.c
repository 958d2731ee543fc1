#include "core/bots/memory.h"

#include "core/bots/bot.h"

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
    pass_prediction(t, &bot->prediction);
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
