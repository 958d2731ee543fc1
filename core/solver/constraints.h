// What constraints.c, which solves the resting contacts, shares with grips.c, which adds friction.
#ifndef CAROM_SOLVER_CONSTRAINTS_H
#define CAROM_SOLVER_CONSTRAINTS_H

#include "core/solver/contacts.h"

/// A contact that is awake, with `impulse` for a substep. Vector loads take `gap` and `impulse` as
/// a pair, and `mass` and `firming`.
typedef struct constraint {
    carom_vec2 normal;
    double gap, impulse, mass;
    double firming; ///< One over the depth at which it is at its stiffest, or 0.
    uint32_t a, b;
    uint32_t contact;
} constraint;

/// The friction of the constraint with the same index.
typedef struct grip {
    carom_vec2 impulse; ///< For a substep. friction.h gives its directions.
    double mass, friction;
} grip;

/// The turning of the solver_body with the same index, measured at its rim.
typedef struct rotor {
    double speed, travel;
    double inverse_mass; ///< 1 / (k m)
    carom_vec2 *roll;    ///< NULL unless it is a sphere.
} rotor;

/// How much of friction a step's contacts need.
typedef enum roughness { SMOOTH, ROUGH, ROUGH_SPHERES } roughness;

enum { COLOURS = 16 };

/// So few are solved fastest one by one.
enum { FEW_CONSTRAINTS = 32 };

typedef struct solver {
    step *s;
    solver_body *bodies;
    constraint *constraints;
    uint32_t count;
    uint32_t substeps;
    double h;
    uint32_t colour_ends[COLOURS + 1]; ///< The constraints are in order of colour.
    roughness roughness;
    rotor *rotors;
    grip *grips;
} solver;

static inline bool is_solved(const step *s, uint32_t slot) {
    return (s->discs.items[slot].flags & (DISC_RESTING | DISC_ASLEEP)) == DISC_RESTING &&
           s->discs.items[slot].jointing != JOINTED_FREELY;
}

/// Sets the last three members, once the constraints are ready. Returns false if out of memory.
bool carom_grips_prepare(solver *v);

/// Applies a share of the impulses, normal and friction, that last balanced the forces.
void carom_grips_warm(const solver *v, double share);

/// Stops each contact from closing and from slipping, as far as its friction can.
void carom_grips_relax(const solver *v);

void carom_grips_turn(const solver *v);
void carom_grips_store(const solver *v);

#endif
