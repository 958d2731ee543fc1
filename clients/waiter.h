// Lets a client be written as straight-line code, by running the loop only while it waits.
#ifndef CAROM_WAITER_H
#define CAROM_WAITER_H

#include <stdbool.h>
#include <uv.h>

enum { WAITER_SIGNAL_COUNT = 3 };

typedef struct waiter {
    uv_loop_t loop;
    uv_timer_t timer;
    uv_signal_t signals[WAITER_SIGNAL_COUNT];
    bool expired;
    /// A signal asked the program to stop. That ends the present wait, so that it can clean up.
    bool interrupted;
} waiter;

/// Returns 0, or a libuv error.
int waiter_init(waiter *clock);

/// Every other handle on the loop must be closing or closed.
void waiter_release(waiter *clock);

/// Starts a wait, to be used as: while (!done && waiter_turn(clock)).
void waiter_start(waiter *clock, double seconds);

/// Blocks until something happens. Returns false, without blocking, if the wait is over.
bool waiter_turn(waiter *clock);

#endif
