// The phases of a step, in order. Those that return false have run out of memory.
#ifndef CAROM_SOLVER_PHASES_H
#define CAROM_SOLVER_PHASES_H

#include "core/solver/discs.h"

struct attraction_tree;

bool carom_gravitation_start(carom_world *world, struct attraction_tree *tree);
bool carom_visits_start(step *s); ///< Finds the zones of each ball, and reports any change.
bool carom_paths_start(step *s);  ///< Applies half of the forces, aims the bats, fills the grid.
bool carom_rotations_start(step *s);
bool carom_contacts_find(step *s); ///< Lists the resting contacts and the penetrations.
bool carom_sleep_settle(step *s);  ///< Stops each island that is calm, and frees each that falls.
bool carom_constraints_solve(step *s); ///< Finds the path of every resting ball that is awake.
bool carom_legs_start(step *s);        ///< Sets every other ball on a surface out on its first leg.
void carom_penetrations_push(step *s); ///< Steers overlapping bodies apart, giving no speed.
void carom_sweep(step *s);             ///< Moves every disc, one impact after another.
void carom_paths_trace(step *s);       ///< Reports what the last piece of each path crosses.
void carom_legs_finish(step *s);
bool carom_sleep_remember(step *s); ///< Stores warm starts. Returns whether nothing has changed.
void carom_velocities_correct(step *s);
void carom_paths_finish(step *s); ///< Applies the other half, and stores the outcome.
void carom_rotations_finish(step *s);
void carom_gravitation_finish(step *s, struct attraction_tree *tree);

void carom_discrete_step(step *s); ///< Stands in for all of them, in the classic lesson.

void carom_step_release(step *s);

#endif
