// Keeps a game's episode, and the one before it, as the bytes of recordings.
#include <stdlib.h>
#include <time.h>

#include "protocol/batch/local.h"
#include "protocol/recording/summary.h"
#include "protocol/recording/writer.h"

struct episode_recorder {
    recording_writer writer;
    recording_summary summary;
    buffer open, previous; ///< `open` is empty between episodes.
};

static void note_input(void *context, const game_input *input) {
    episode_recorder *recorder = context;
    if (recorder->open.length > 0) recording_write_input(&recorder->writer, input, &recorder->open);
}

episode_recorder *episode_recorder_create(carom_sim *sim) {
    episode_recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) return NULL;
    recorder->writer.game = sim->game;
    recorder->summary.scene = sim->scene;
    recorder->summary.settings = (room_settings){.name = "training"};
    sim->observer = (sim_observer){note_input, recorder};
    return recorder;
}

void episode_recorder_destroy(episode_recorder *recorder) {
    if (!recorder) return;
    recording_writer_release(&recorder->writer);
    buffer_release(&recorder->open);
    buffer_release(&recorder->previous);
    free(recorder);
}

void episode_recorder_start(episode_recorder *recorder) {
    recording_summary *summary = &recorder->summary;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    summary->started_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    summary->first_tick = carom_world_tick(carom_game_world(recorder->writer.game));
    summary->match = carom_game_match(recorder->writer.game);

    buffer room = {0};
    room_state_write(&(room_state){summary->settings}, &room);
    const record_head head = {RECORDING_FORMAT, CAROM_PHYSICS_REVISION, summary->started_ms};
    recording_write_start(&recorder->writer, head, span_of(&room), &recorder->open);
    recorder->open.failed |= room.failed;
    buffer_release(&room);
}

void episode_recorder_note_step(episode_recorder *recorder, const carom_report *report) {
    if (recording_write_step(&recorder->writer, report, &recorder->open)) {
        recorder->summary.match = recorder->writer.match;
    }
}

static void write_file(episode_recorder *recorder, buffer *out) {
    buffer summary = {0};
    recorder->summary.last_tick = recorder->writer.tick;
    recording_summary_write(&recorder->summary, &summary);
    buffer_clear(out);
    buffer_append(out, recorder->open.data, recorder->open.length);
    record_put_end(out, (record_end){RECORDING_FINISHED, .summary = span_of(&summary)},
                   out->length);
    out->failed |= summary.failed || recorder->open.failed;
    buffer_release(&summary);
}

void episode_recorder_finish(episode_recorder *recorder) {
    if (recorder->open.length > 0) write_file(recorder, &recorder->previous);
    buffer_clear(&recorder->open);
}

const char *carom_batch_recording(carom_batch *batch, int32_t game, bool previous, size_t *size) {
    episode_recorder *recorder = batch->games[game].recorder;
    if (!recorder || recorder->open.length == 0) return NULL;
    if (!previous) write_file(recorder, &batch->bytes);
    const buffer *file = previous ? &recorder->previous : &batch->bytes;
    *size = file->length;
    return file->failed || file->length == 0 ? NULL : file->data;
}
