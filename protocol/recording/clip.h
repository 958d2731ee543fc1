// A recording as JSON or CSV, for players that have no solver: what it is, and its states in short
// runs.
#ifndef CAROM_RECORDING_CLIP_H
#define CAROM_RECORDING_CLIP_H

#include "protocol/recording/playback.h"

typedef enum recording_exactness { EXACT_NO, EXACT_YES, EXACT_UNKNOWN } recording_exactness;

/// Whether this release plays the recording as it was played. One of another physics revision must
/// be stepped through to tell, until `is_late`. A later call goes on from `checked_tick`, at first
/// 0.
recording_exactness recording_check(playback *p, uint64_t *checked_tick,
                                    bool (*is_late)(void *timer), void *timer);

/// What a description says that the file alone does not.
typedef struct recording_notes {
    const char *id, *next; ///< `next` is "" if no file continues it.
    recording_exactness exactness;
} recording_notes;

/// Appends an object with the summary, the files before and after, its goals and its matches.
void recording_describe(const playback *p, const recording_notes *notes, buffer *out);

typedef struct clip_request {
    uint64_t from, to; ///< Ticks, both included.
    uint64_t every;
    size_t size_max;              ///< The clip ends with the state that passes this.
    bool (*is_late)(void *timer); ///< It also ends once this is true, perhaps with no state.
    void *timer;
} clip_request;

/// Appends an object with `messages` as a client gets them: `scene`, `players` and `state`.
bool recording_write_clip(playback *p, const clip_request *request, buffer *out);

/// Appends the same ticks as a table. It is whole only if the playback has come to the last of
/// them.
bool recording_write_csv(playback *p, const clip_request *request, buffer *out);

#endif
