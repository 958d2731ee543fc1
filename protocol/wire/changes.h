// The balls of a changes stream: the path that its readers know for each, and what they are owed.
#ifndef CAROM_WIRE_CHANGES_H
#define CAROM_WIRE_CHANGES_H

#include "core/base/array.h"
#include "core/carom.h"
#include "protocol/buffer.h"
#include "protocol/json/decimal.h"

typedef struct changes {
    ARRAY_OF(struct path) paths; ///< In id order.
    bool started;                ///< Whether a state has been written.
    uint64_t tick;               ///< When the world was last looked at.
    double tick_rate;
    double tolerance; ///< How far a path may be off, in position or in velocity.
    decimal_grid motion, acceleration, angle;
} changes;

changes changes_create(const carom_world_def *world);
void changes_release(changes *known);

/// Appends the members of the stream's next state: `paths`, and `gone` or `complete` if they apply.
void changes_write_next(changes *known, const carom_world *world, buffer *out);

/// Appends the members of a complete state. Its reader can follow the stream from there.
void changes_write_complete(changes *known, const carom_world *world, buffer *out);

#endif
