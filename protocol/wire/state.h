// Writes `state` messages. They are the bulk of the traffic, so they do not go through cJSON.
#ifndef CAROM_WIRE_STATE_H
#define CAROM_WIRE_STATE_H

#include "core/game/model.h"
#include "protocol/buffer.h"

typedef enum state_format {
    STATE_ROUNDED,
    STATE_EXACT,
    STATE_CHANGES,
} state_format;

#define STATE_NO_ACK (-1)

/// What messages call each carom_phase. It ends with NULL.
extern const char *const state_phase_names[];

/// One state carries at most this many hits, and as many other events. It counts the rest in
/// `events_dropped`.
enum { STATE_EVENTS_MAX = 4096 };

/// One sequence of states, which any number of readers may share. It keeps the events that have not
/// been written yet and, for STATE_CHANGES, the paths that its readers know.
typedef struct state_stream state_stream;

/// The scene must outlive the stream. Returns NULL if out of memory.
state_stream *state_stream_create(const carom_model *scene, state_format format, bool hits);
void state_stream_destroy(state_stream *stream);

/// Lifts STATE_EVENTS_MAX, for output that no network has to carry.
void state_stream_keep_all_events(state_stream *stream);

/// From now on states show `*match` in place of the game's own. NULL undoes that.
void state_stream_show_match(state_stream *stream, const carom_match *match);

/// Keeps the events of the step that produced `tick` for the next state.
void state_stream_note(state_stream *stream, uint64_t tick, const carom_report *report);

/// The same for the step that a game has just taken, with its signals.
void state_stream_note_step(state_stream *stream, const carom_game *game,
                            const carom_report *report);

/// Appends the kept events as a list, or nothing if there are none, and forgets them.
void state_stream_take_events(state_stream *stream, buffer *out);

void state_stream_note_reset(state_stream *stream, uint64_t tick);

/// Appends the stream's next state, with no line ending. `acks` is NULL, or has one for each bat.
/// If memory ran out, here or while noting events, `out->failed` is set.
void state_stream_next(state_stream *stream, const carom_game *game, const int64_t *acks,
                       buffer *out);

/// Passes over a state that nobody would read, and so forgets its events.
void state_stream_skip(state_stream *stream);

/// Appends a state of the game as it is now, with no events, for a reader who is new or has skipped
/// some. They can follow the stream from there, and its other readers are not disturbed.
void state_stream_catch_up(state_stream *stream, const carom_game *game, const int64_t *acks,
                           buffer *out);

#endif
