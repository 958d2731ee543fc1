// Resting contacts. Impacts alone cannot hold up a pile: they come ever faster and never end.
// Bodies that touch slowly are joined by stiff, damped springs instead, which decide where each
// ball is to go in this step. The sweep still does the moving.
#ifndef CAROM_SOLVER_CONTACTS_H
#define CAROM_SOLVER_CONTACTS_H

#include "core/world/world.h"

typedef struct carom_scratch step;

typedef struct contact {
    carom_vec2 normal; ///< From `b` toward `a`.
    double gap;        ///< At the start of the step. Below 0 they overlap.
    double impulse;    ///< Over a whole tick.
    uint32_t a, b;     ///< Slots. `a` is a ball, and `b` is NO_SLOT for a wall.
    int32_t other;     ///< As in a warm_start.
    uint8_t kind;
    uint8_t part; ///< Of a wall.
    uint8_t colour;
    bool elastic;
    bool pressed; ///< False between two balls that merely fall side by side.
} contact;

/// A disc, or at the last index all the walls, as the springs see it.
typedef struct sprung_body {
    carom_vec2 velocity, shift;
    carom_vec2 kick; ///< What the forces add to its velocity in a substep.
    double inverse_mass;
    uint32_t colours; ///< A bit for the colour of each of its springs.
} sprung_body;

/// A contact that is awake, with `impulse` for a substep.
typedef struct spring {
    carom_vec2 normal;
    double gap, impulse, mass;
    double firming; ///< One over the depth at which it is at its stiffest, or 0.
    uint32_t a, b;
    uint32_t contact;
} spring;

/// A wall within reach of the ball whose contacts are being found.
typedef struct near_wall {
    wall_point nearest;
    carom_id id;
} near_wall;

typedef struct contact_set {
    ARRAY_OF(contact) resting; ///< In order of the index of `a`.
    ARRAY_OF(uint32_t) firsts; ///< By ball index: its first resting contact, and then the end.
    ARRAY_OF(contact) tangles; ///< Overlaps that no spring will undo.
    ARRAY_OF(near_wall) near_walls;
    ARRAY_OF(uint32_t) islands; ///< By slot: another slot that it rests with.
    ARRAY_OF(sprung_body) bodies;
    ARRAY_OF(spring) springs;
    ARRAY_OF(uint32_t) curved; ///< The springs against arcs.
    double half_kick_max;      ///< The most speed that forces give any ball in half a tick.
} contact_set;

// ---- contacts.c ----

/// Finds the resting contacts and the tangles.
bool carom_contacts_find(step *s);

/// Whether a spring, and not the sweep, keeps the ball `slot` from `other`, as a warm_start names
/// it.
bool carom_contacts_hold(const step *s, uint32_t slot, carom_kind kind, int32_t other);

/// How deep a ball has sunk into the walls that it rests on, or -1 if there are none.
double carom_contacts_sunk(const step *s, uint32_t slot);

/// Steers tangled bodies apart, without giving them any speed.
void carom_contacts_untangle(step *s);

// ---- springs.c ----

/// Finds the path of every resting ball that is awake.
bool carom_springs_solve(step *s);

// ---- sleep.c ----

/// Stops each group of resting balls that has been calm for long enough, and lets go of each that
/// is falling freely.
bool carom_sleep_settle(step *s);

/// Stores the warm starts and the balls' calm, and says whether the step changed nothing.
bool carom_sleep_remember(step *s);

#endif
