// Joints, as the other phases see them. Like resting contacts, they decide where each of their
// balls is to go in this step, and the sweep does the moving. So no joint pulls a ball through
// anything. linkage.h has what lies inside.
#ifndef CAROM_SOLVER_JOINTS_H
#define CAROM_SOLVER_JOINTS_H

#include "core/solver/discs.h"

struct bounce;
struct solver_body;

static inline bool is_jointed(const step *s, uint32_t slot) {
    return slot != NO_SLOT && s->discs.items[slot].jointing != UNJOINTED;
}

/// A spring that is too quick for the substeps to follow hardly stretches at all.
static inline bool acts_as_rod(const carom_world *world, const joint *j, double inverse_mass) {
    const double quickest = 0.5 * JOINT_SUBSTEPS_MAX * world->def.tick_rate;
    return j->def.stiffness == INFINITY || j->def.stiffness * inverse_mass > square(quickest);
}

/// Groups the joints into linkages, False if out of memory.
bool carom_linkages_find(step *s);
void carom_linkages_destroy(struct linkage_set *set);

// The rest may be called only if the step `has_joints`.

/// Once the contacts are known, notes which linkages touch something, and marks all as resting.
void carom_linkages_rest(step *s);

/// Calls `join` for pairs of slots, so as to connect all the balls of each linkage.
void carom_linkages_connect(step *s, void (*join)(step *, uint32_t, uint32_t));

/// Whether a rigid joint keeps two balls from overlapping. Their paths may still cut a little way
/// into each other, so they meet only at their cores.
bool carom_joints_keep_apart(const step *s, uint32_t a, uint32_t b);

/// Finds the path of every jointed ball that is awake, unless its linkage touches something.
void carom_joints_swing(step *s);

// ---- In the substeps of the resting contacts ----------------------------------------------------

/// How many substeps the linkages that touch something need, or 0 if there are none.
uint32_t carom_joints_substeps(const step *s);

typedef enum joint_stage {
    JOINTS_PULL,   ///< The springs act, after the other forces, and then the rods.
    JOINTS_HOLD,   ///< The rods act again, after the contacts.
    JOINTS_ARRIVE, ///< The last half of a substep's pull.
    JOINTS_FINISH,
} joint_stage;

/// Does a stage of the substep `index` of `count`.
void carom_joints_substep(step *s, struct solver_body *bodies, joint_stage stage, uint32_t index,
                          uint32_t count);

// ---- In and after the sweep ---------------------------------------------------------------------

/// Call this before and after an impact changes velocities, with -1 and then 1.
void carom_joints_account(step *s, const struct bounce *hit, double sign);

/// Passes what has been done to the two sides of an impact on through their rods.
void carom_joints_transmit(step *s, const struct bounce *hit);

/// The same, and then returns the share that the rods would leave of a change of `change` in the
/// speed at which the two sides part.
double carom_joints_brace(step *s, const struct bounce *hit, double change);

/// After bracing, the kinetic energy that a blow of `change` would add to the two sides.
double carom_joints_gain(step *s, const struct bounce *hit, double change);

/// Finds new paths, to the end of the step, for the linkages on the two sides.
void carom_joints_swing_again(step *s, const struct bounce *hit);

/// Call this if the two sides stay in touch for the rest of the step.
void carom_joints_note_landing(step *s, const struct bounce *hit);

/// Takes a ball whose path has been changed by way of a rod. Returns false if there are no more.
bool carom_joints_take_moved(step *s, uint32_t *slot);

/// Puts right the velocities of linkages that did not go where they were meant to, and stores what
/// each joint must remember.
void carom_joints_finish(step *s);

#endif
