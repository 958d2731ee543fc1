// A recording as JSON, for players that have no solver: what it is, and its states in short runs.
#ifndef CAROM_RECORDING_CLIP_H
#define CAROM_RECORDING_CLIP_H

#include "protocol/recording/playback.h"

/// Appends an object with the summary, the files before and after, and the ticks of its goals.
void recording_describe(const playback *p, buffer *out);

typedef struct clip_request {
    uint64_t from, to; ///< Ticks, both included.
    uint64_t every;
    size_t size_max;              ///< The clip ends with the state that passes this.
    bool (*is_late)(void *timer); ///< It also ends once this is true, perhaps with no state.
    void *timer;
} clip_request;

/// Appends an object with `messages` as a client gets them: `scene`, `players` and `state`.
bool recording_write_clip(playback *p, const clip_request *request, buffer *out);

#endif
