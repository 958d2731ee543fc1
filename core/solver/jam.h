// Jams: balls that touch, and whose impacts, taken one at a time, would never end.
#ifndef CAROM_SOLVER_JAM_H
#define CAROM_SOLVER_JAM_H

#include "core/solver/step.h"

typedef struct slot_list {
    const uint32_t *slots;
    uint32_t count;
} slot_list;

/// Settles at once all the impacts among a ball and those that touch it, directly or through
/// others. Bats that touch them stop. Returns the discs whose paths it has changed, which last
/// until the next call. It leaves a jam of like masses alone: the resting contacts clear that
/// within a few ticks.
slot_list carom_jam_solve(step *s, uint32_t slot);

#endif
