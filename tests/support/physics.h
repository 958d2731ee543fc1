// What the physics suites share, over the worlds of worlds.h.
#ifndef TESTS_SUPPORT_PHYSICS_H
#define TESTS_SUPPORT_PHYSICS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/support/worlds.h"

/// Fails on NaN too.
#define assert_between(value, low, high)                                                           \
    check_between((value), (low), (high), #value, __FILE__, __LINE__)
#define assert_close(value, want, tolerance)                                                       \
    assert_between(value, (want) - (tolerance), (want) + (tolerance))
void check_between(double value, double low, double high, const char *text, const char *file,
                   int line);

/// A number from the environment.
long setting(const char *name, long otherwise);

/// Steps once, with hits. The events last until the next step of any world.
carom_events step_once(carom_world *world);

/// Steps so many times, and returns how many events of one type there were.
int count_events(carom_world *world, int ticks, carom_event_type type);
void step_times(carom_world *world, int ticks);

/// A table of 100 by 100, with no border.
carom_world *open_world(double gravity);

carom_ball ball_at(const carom_world *world, size_t index);
double speed_at(const carom_world *world, size_t index);
double total_energy(const carom_world *world);
void steer(carom_world *world, carom_id bat, double x, double y);

/// The distance from a ball's edge to a bat's.
double gap_to_bat(const carom_world *world, size_t ball, size_t bat);

#endif
