// What each reported hit did to the bodies in it, which a carom_event has no room for.
#ifndef CAROM_WORLD_IMPACTS_H
#define CAROM_WORLD_IMPACTS_H

#include "core/carom.h"

typedef struct body_motion {
    carom_vec2 velocity;
    double spin;
} body_motion;

/// In each pair the first is the hit's `ball`. The second is its `other`, if that is a ball.
typedef struct impact_record {
    double time, impulse; ///< The hit's own, by which it can be found.
    body_motion before[2], after[2];
} impact_record;

typedef struct impact_records {
    const impact_record *items;
    size_t count;
} impact_records;

/// Those of the last step, in the order of its hits and bumps. They last as long as its events.
impact_records carom_scratch_impacts(const carom_scratch *scratch);

#endif
