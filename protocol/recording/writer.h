// Follows a game and turns what happens to it into records. It knows no file.
#ifndef CAROM_RECORDING_WRITER_H
#define CAROM_RECORDING_WRITER_H

#include "protocol/recording/recording.h"

/// Set `game`, leave the rest zero, and begin with recording_write_start or recording_write_break.
/// Each function appends whole records to `out`, and sets `out->failed` if memory runs out.
typedef struct recording_writer {
    const carom_game *game;
    buffer targets; ///< For the coming tick.
    uint64_t tick, keyframe_tick;
    size_t keyframe_size;
    carom_match match; ///< As last written.
    bool has_match;
} recording_writer;

void recording_writer_release(recording_writer *writer);

/// All that a file starts with. `room` is the JSON of room_state.h.
void recording_write_start(recording_writer *writer, record_head head, span room, buffer *out);

/// Takes up the game as it stands, whatever was or was not written before.
void recording_write_break(recording_writer *writer, span room, buffer *out);

/// Call these after each input that the game took, and after each step. A target waits for the
/// next call, to share its record. The second returns whether the score or the phase changed.
void recording_write_input(recording_writer *writer, const game_input *input, buffer *out);
bool recording_write_step(recording_writer *writer, const carom_report *report, buffer *out);

#endif
