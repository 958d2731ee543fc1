// A seat's controls on their way to the next step.
#ifndef CAROM_WORLD_CONTROLS_H
#define CAROM_WORLD_CONTROLS_H

#include "core/carom.h"

enum { CONTROLS_KNOWN = CAROM_CONTROL_TARGET | CAROM_CONTROL_BUTTONS };

static inline carom_controls controls_toward(carom_vec2 target) {
    return (carom_controls){sizeof(carom_controls), CAROM_CONTROL_TARGET, .target = target};
}

/// Adds `later` to the controls that wait for a step, which start as all zeros. The latest value of
/// each wins, but presses are latched, so that one shorter than a tick is not lost.
static inline void controls_merge(carom_controls *waiting, const carom_controls *later) {
    waiting->size = sizeof *waiting;
    waiting->given |= later->given;
    if (later->given & CAROM_CONTROL_TARGET) waiting->target = later->target;
    if (later->given & CAROM_CONTROL_BUTTONS) {
        waiting->buttons = later->buttons;
        waiting->pressed |= later->buttons | later->pressed;
    }
}

/// Lets go of every button, and forgets the presses.
void carom_world_release_buttons(carom_world *world);

#endif
