// Balls on a surface, or among zones. Their acceleration changes within a tick, so their path is
// cut into legs. A leg is the chord of one phase of traction.h, on one ground.
#ifndef CAROM_SOLVER_LEGS_H
#define CAROM_SOLVER_LEGS_H

#include "core/solver/discs.h"
#include "core/solver/traction.h"

typedef enum leg_state {
    LEG_SMOOTH,  ///< On smooth ground it follows an ordinary path, until it meets a zone's edge.
    LEG_RUNNING, ///< Its path is a leg, and its true velocity is the one at the leg's end.
    LEG_BETWEEN, ///< Its path has its true velocity, and awaits the next leg.
    LEG_SETTLED, ///< It has had its forces and its surface for the whole step.
} leg_state;

typedef struct leg {
    carom_vec2 force; ///< The acceleration that it has everywhere.
    gait start;
    phase phase;
    double spinning;
    double end; ///< The time at which the phase is over.
    leg_state state;
} leg;

/// In the queue of impacts, the end of a leg is a wall with this id.
#define END_OF_LEG INT32_MIN

static inline bool is_on_leg(const step *s, uint32_t slot) {
    return s->has_legs && s->legs.items[slot].state == LEG_RUNNING;
}

// The rest may be called only if the step `has_legs`.

/// For a path that is being restarted at `position`, reports the zones that it has crossed, and
/// gives the ball the velocity and the rotation that it has there.
void carom_leg_stop(step *s, uint32_t slot, carom_vec2 position);

/// Sets a ball out on its next leg, if it is between two.
void carom_leg_start(step *s, uint32_t slot);

/// Replaces a leg that has only just started by one path to the end of the step.
void carom_leg_settle(step *s, uint32_t slot);

/// Call this whenever a disc's path has changed. It starts a leg, and queues the end of it.
void carom_leg_follow(step *s, uint32_t slot);

/// Call this at the end of a leg, after restarting the path.
void carom_leg_end(step *s, uint32_t slot);

// A ball with resting contacts has no legs. It keeps the surface on which it began the step.

static inline carom_surface first_surface(const step *s, uint32_t slot) {
    const carom_world *world = s->world;
    return world->zones.count > 0 ? world->grounds.items[s->discs.items[slot].body].surface
                                  : world->surface;
}

/// Lets that surface act on a velocity, and on the ball's roll, for a substep of `time`.
void carom_surface_rub(step *s, uint32_t slot, carom_vec2 *velocity, double time);

#endif
