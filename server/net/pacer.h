// The rhythm of the event loop: it runs the hub when ticks are due, and sleeps in between.
#ifndef CAROM_PACER_H
#define CAROM_PACER_H

#include "server/net/service.h"
#include "server/net/sockets.h"

typedef struct tick_pacer {
    net_service *service;
    socket_set *sockets;
    uv_prepare_t turn;
    uv_timer_t alarm;
    uint64_t poll_ns;
    uint64_t due_ns;   ///< When the hub wants to run next.
    uint64_t yield_ns; ///< From when socket events count as keeping it waiting.

    /// The clock and the counters, as they were when the present measurement of load began.
    uint64_t window_ns, window_cpu_ns, window_messages, window_ticking_ns;
} tick_pacer;

/// A busy server leaves input unread for up to `gather_ms`, but never past the next tick.
void pacer_start(tick_pacer *pacer, net_service *service, socket_set *sockets, double gather_ms);

/// Lets an overdue tick cut into a long run of socket events.
void pacer_yield(tick_pacer *pacer);

void pacer_stop(tick_pacer *pacer);

#endif
