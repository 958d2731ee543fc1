// Whether a runner stands on something. This goes by positions alone and remembers no contact, so a
// client that predicts from a state comes to the same answer.
#ifndef CAROM_SOLVER_FOOTING_H
#define CAROM_SOLVER_FOOTING_H

#include "core/world/world.h"

/// True at the bottom of its area, and on top of a wall, a ball or another bat.
bool carom_has_footing(const carom_world *world, const bat *runner);

#endif
