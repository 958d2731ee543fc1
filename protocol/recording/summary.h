// What a list says of a recording: which room, who played, for how long, and the score.
#ifndef CAROM_RECORDING_SUMMARY_H
#define CAROM_RECORDING_SUMMARY_H

#include "protocol/recording/recording.h"
#include "protocol/recording/room_state.h"

enum { SUMMARY_PLAYERS_MAX = 8 };

typedef struct recording_summary {
    const carom_model *scene;
    room_settings settings;
    uint64_t started_ms, first_tick, last_tick;
    carom_match match;
    char players[SUMMARY_PLAYERS_MAX][NAME_SIZE]; ///< Who last held each of the first bats.
} recording_summary;

/// The member who holds a seat, or NULL.
const stored_member *room_state_holder(const room_state *room, const stored_seat *seat);

/// Takes the settings and the players from a room record. Returns false if it is malformed.
bool recording_summary_note_room(recording_summary *summary, span room);

/// Appends the members that name the room and its scene, with no braces around them.
void recording_summary_write_room(const recording_summary *summary, buffer *out);

/// Appends a JSON object, which has no token and no hash of one.
void recording_summary_write(const recording_summary *summary, buffer *out);

/// Whether a summary from a file is a JSON object, and so safe to pass on.
bool recording_summary_is_sound(span json);

#endif
