// Runners: balls that seats steer. See stand_ins.h for how they take part in a step.
#ifndef CAROM_SOLVER_RUNNERS_H
#define CAROM_SOLVER_RUNNERS_H

#include "core/solver/discs.h"

/// Fills the place `index` among the balls with the bat `id`, in play if it is a present runner.
void carom_runner_start(carom_world *world, uint32_t id, uint32_t index);

/// Stores the outcome of the step in the bat.
void carom_runner_finish(carom_world *world, uint32_t id, uint32_t index);

/// Gives the balls the impulses of the kicks that land at the start of the step.
void carom_kicks_start(step *s);

/// Disarms the kicks that landed or were let go. If the step failed, takes them back instead.
void carom_kicks_finish(step *s, bool stepped);

#endif
