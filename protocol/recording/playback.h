// Plays a recording that is in memory. Its bytes are not trusted.
#ifndef CAROM_RECORDING_PLAYBACK_H
#define CAROM_RECORDING_PLAYBACK_H

#include "protocol/recording/summary.h"
#include "protocol/wire/state.h"

/// The largest file that is read.
#define RECORDING_SIZE_MAX ((size_t)1 << 31)

/// Callers may read all of this. It must not be moved while it is open.
typedef struct playback {
    // What the file holds, which is known once it is open.
    record_head head;
    span scene_json;
    carom_model scene;
    recording_summary summary;
    span records;       ///< The sound ones, from the first keyframe on.
    size_t sound_size;  ///< Where in the file they end.
    record_status stop; ///< Why they end there: RECORD_NONE if that is the end of the file.
    bool has_end;
    record_end end;

    // Where it has got to.
    carom_game *game;
    uint64_t tick;
    span room_json;
    bool follows;      ///< A hash has differed, so it loads each keyframe and checks no more.
    carom_match match; ///< While it follows: as recorded, with the game's own clocks.
    char problem[384]; ///< Why the last call failed.

    bool was_reset;
    span rest, first_room_json;
    buffer events; ///< The recorded ones of this tick.
    carom_scratch *scratch;
    state_stream *stream;
    bool hits;
} playback;

/// Reads as much of `file` as is sound, and stands at its first tick. The bytes must outlive the
/// playback. Close it afterwards, on failure too; `stop` then says what kind of failure it was.
bool playback_open(playback *p, span file);
void playback_close(playback *p);

/// From now on, each step's events go to a new stream, which playback_write_state writes.
bool playback_watch(playback *p, state_format format, bool hits);
void playback_write_state(playback *p, buffer *out);

typedef enum playback_result {
    PLAYBACK_TICK,    ///< It is at the next recorded tick, as clients saw it. Some may be missing.
    PLAYBACK_DIFFERS, ///< Likewise, but this revision recorded another hash. It now follows.
    PLAYBACK_END,     ///< The game is as the room last stood, with any inputs after the last tick.
    PLAYBACK_FAILED,
} playback_result;

playback_result playback_step(playback *p);

/// Goes to the last keyframe before `tick`, or else the first, unless it is already between that
/// and `tick`. Step on from there.
bool playback_seek(playback *p, uint64_t tick);

/// Plays to the end, by the shortest way.
bool playback_finish(playback *p);

#endif
