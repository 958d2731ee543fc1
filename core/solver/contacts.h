// Resting contacts. Impacts alone cannot hold up a pile: they come ever faster and never end.
// Bodies that touch slowly are joined by soft constraints instead, which decide where each ball is
// to go in this step. The sweep still does the moving.
#ifndef CAROM_SOLVER_CONTACTS_H
#define CAROM_SOLVER_CONTACTS_H

#include "core/solver/discs.h"

typedef struct contact {
    carom_vec2 normal; ///< From `b` toward `a`.
    double gap;        ///< At the start of the step. Below 0 they overlap.
    double impulse;    ///< Over a whole tick.
    carom_vec2 grip;   ///< The same of its friction.
    uint32_t a, b;     ///< Slots. `a` is a ball, and `b` is NO_SLOT for a wall.
    int32_t other;     ///< As in a warm_start.
    uint8_t kind;
    uint8_t part; ///< Of a wall.
    uint8_t colour;
    bool elastic;
    bool pressed; ///< False between two balls that merely fall side by side.
} contact;

/// A disc, or at the last index all the walls, as the constraints see it.
typedef struct solver_body {
    carom_vec2 velocity, shift;
    carom_vec2 dv; ///< What the forces add to its velocity in a substep.
    double inverse_mass;
    uint32_t colours; ///< A bit for the colour of each of its constraints.
} solver_body;

typedef struct contact_set {
    ARRAY_OF(contact) resting;      ///< In order of the index of `a`.
    ARRAY_OF(uint32_t) firsts;      ///< By ball index: its first resting contact, and then the end.
    ARRAY_OF(contact) penetrations; ///< Overlaps that no constraint will undo.
    ARRAY_OF(struct near_wall) near_walls;
    ARRAY_OF(uint32_t) islands; ///< By slot: another slot that it rests with.
    ARRAY_OF(solver_body) bodies;
    ARRAY_OF(struct constraint) constraints;
    ARRAY_OF(struct rotor) rotors;
    ARRAY_OF(struct grip) grips;
    ARRAY_OF(uint32_t) curved; ///< The constraints against arcs.
    double half_dv_max;        ///< The most speed that forces give any ball in half a tick.
} contact_set;

static inline double smaller_radius(const step *s, const contact *c) {
    return c->b == NO_SLOT ? s->paths.radius[c->a]
                           : lesser(s->paths.radius[c->a], s->paths.radius[c->b]);
}

/// Whether a constraint, and not the sweep, keeps the ball `slot` from `other`.
bool carom_contacts_hold(const step *s, uint32_t slot, carom_kind kind, int32_t other);

/// How deep a ball has sunk into the walls that it rests on, or -1 if there are none.
double carom_contacts_sunk(const step *s, uint32_t slot);

#endif
