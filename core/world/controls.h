// A seat's controls on their way to the next step.
#ifndef CAROM_WORLD_CONTROLS_H
#define CAROM_WORLD_CONTROLS_H

#include "core/carom.h"

enum {
    CONTROLS_STEERING = CAROM_CONTROL_TARGET | CAROM_CONTROL_MOVE,
    CONTROLS_KNOWN =
        CONTROLS_STEERING | CAROM_CONTROL_BUTTONS | CAROM_CONTROL_SHOT | CAROM_CONTROL_PLACE,
};

/// A tip that a client has scaled to the limit may have been rounded past it.
static inline bool tip_is_valid(carom_vec2 tip) {
    return carom_length(tip) <= CAROM_TIP_MAX * (1.0 + 1e-9);
}

static inline carom_controls controls_toward(carom_vec2 target) {
    return (carom_controls){sizeof(carom_controls), CAROM_CONTROL_TARGET, .target = target};
}

/// Adds `later` to the controls that wait for a step, which start as all zeros. The latest value of
/// each wins, but presses are latched, so that one shorter than a tick is not lost.
static inline void controls_merge(carom_controls *waiting, const carom_controls *later) {
    waiting->size = sizeof *waiting;
    if (later->given & CONTROLS_STEERING) waiting->given &= ~(uint32_t)CONTROLS_STEERING;
    waiting->given |= later->given;
    if (later->given & CAROM_CONTROL_MOVE) waiting->move = later->move;
    if (later->given & CAROM_CONTROL_SHOT) waiting->shot = later->shot;
    if (later->given & CAROM_CONTROL_PLACE) waiting->place = later->place;
    if (later->given & CAROM_CONTROL_TARGET) waiting->target = later->target;
    if (later->given & CAROM_CONTROL_BUTTONS) {
        waiting->buttons = later->buttons;
        waiting->pressed |= later->buttons | later->pressed;
    }
}

/// The buttons that a bat's seat is holding.
uint32_t carom_world_buttons_at(const carom_world *world, size_t index);

/// Lets go of every button and move, and forgets the presses.
void carom_world_release_buttons(carom_world *world);

/// Puts every flipper at rest, striking nothing on the way.
void carom_world_lower_flippers(carom_world *world);

/// Removes every joint. Later ones are numbered from 0 again.
void carom_world_clear_joints(carom_world *world);

#endif
