// Saving one game of a batch: a run of parts, each after its length.
#include <string.h>

#include "core/bots/memory.h"
#include "protocol/batch/local.h"

static char *open_part(buffer *out, size_t size) {
    buffer_append(out, &size, sizeof size);
    char *room = buffer_reserve(out, size);
    if (room) buffer_commit(out, size);
    return room;
}

static void put_part(buffer *out, const void *bytes, size_t size) {
    char *room = open_part(out, size);
    if (room && size > 0) memcpy(room, bytes, size);
}

/// A part that is cut short comes out empty.
static byte_run take_part(byte_run *rest) {
    size_t size = 0;
    if (rest->size < sizeof size) return NO_BYTES;
    memcpy(&size, rest->bytes, sizeof size);
    if (size > rest->size - sizeof size) return NO_BYTES;
    const byte_run part = {rest->bytes + sizeof size, size};
    *rest = (byte_run){part.bytes + size, rest->size - sizeof size - size};
    return part;
}

static bool fill(void *bytes, size_t size, byte_run part) {
    if (part.size == size && size > 0) memcpy(bytes, part.bytes, size);
    return part.size == size;
}

static size_t size_of_ids(const batch_game *game) {
    return (size_t)game->task->ball_count * sizeof *game->ball_ids;
}

static size_t size_of_chances(const batch_game *game) {
    return game->chances ? game->sim->scene->bat_count * sizeof *game->chances : 0;
}

const char *carom_batch_save(carom_batch *batch, int32_t game, size_t *size) {
    batch_game *saved = &batch->games[game];
    const carom_sim *sim = saved->sim;
    buffer *out = &batch->bytes;
    buffer_clear(out);
    const size_t game_size = carom_sim_save(sim, NULL, 0);
    char *room = open_part(out, game_size);
    if (room) carom_sim_save(sim, room, game_size);
    put_part(out, &saved->match, sizeof saved->match);
    put_part(out, saved->ball_ids, size_of_ids(saved));
    put_part(out, saved->chances, size_of_chances(saved));
    put_part(out, saved->state.data, saved->has_state ? saved->state.length : 0);
    for (size_t bat = 0; bat < sim->scene->bat_count; bat++) {
        const carom_bot *bot = sim->seats[bat].bot;
        const size_t bot_size = bot ? carom_bot_save(bot, NULL, 0) : 0;
        room = open_part(out, bot_size);
        if (room && bot) carom_bot_save(bot, room, bot_size);
    }
    *size = out->length;
    return out->failed ? NULL : out->data;
}

bool carom_batch_restore(carom_batch *batch, int32_t game, const char *bytes, size_t size) {
    batch_game *saved = &batch->games[game];
    carom_sim *sim = saved->sim;
    byte_run rest = {bytes, size};
    const byte_run snapshot = take_part(&rest);
    if (!carom_sim_restore(sim, snapshot.bytes, snapshot.size)) return false;
    bool fits = fill(&saved->match, sizeof saved->match, take_part(&rest)) &&
                fill(saved->ball_ids, size_of_ids(saved), take_part(&rest)) &&
                fill(saved->chances, size_of_chances(saved), take_part(&rest));
    const byte_run state = take_part(&rest);
    buffer_clear(&saved->state);
    if (state.size > 0) buffer_append(&saved->state, state.bytes, state.size);
    saved->has_state = saved->state.length > 0;
    for (size_t bat = 0; fits && bat < sim->scene->bat_count; bat++) {
        const byte_run mind = take_part(&rest);
        carom_bot *bot = sim->seats[bat].bot;
        fits = !bot || mind.size == 0 || carom_bot_restore(bot, mind.bytes, mind.size) == CAROM_OK;
    }
    sharing_adopt_bots(saved);
    if (saved->recorder) {
        episode_recorder_finish(saved->recorder);
        episode_recorder_start(saved->recorder);
    }
    return sim_check(sim, fits ? CAROM_OK : CAROM_BAD_SNAPSHOT, NULL) && sim_settle_rules(sim);
}
