// A runner moves as a ball does, and a flipper strikes as a bat does, so the phases know them only
// as those. For the length of a step, a world that has a runner gets one more ball for each of its
// bats, in play for those that run. Each flipper gets one more bat. They follow the world's own.
#ifndef CAROM_SOLVER_STAND_INS_H
#define CAROM_SOLVER_STAND_INS_H

#include "core/solver/discs.h"

/// Returns false, and adds none, if it is out of memory.
bool carom_stand_ins_add(step *s);

/// The same for a query, whose step has a shallow copy of `world`. That gets bodies of its own,
/// which must be freed even if this fails.
bool carom_stand_ins_add_to_copy(step *s, const carom_world *world);
void carom_stand_ins_free_copy(carom_world *copy);

/// If the step was made, stores its outcome in the runners and flippers, and names them in events.
void carom_stand_ins_remove(step *s, bool stepped);

#endif
