#include "server/net/pacer.h"

#include "server/workers.h"

#include <math.h>

enum {
    NS_PER_MS = 1000000,
    ROOMS_TURN_NS = NS_PER_MS,       ///< How long ticks may keep the other sockets waiting.
    SOCKETS_TURN_NS = 2 * NS_PER_MS, ///< How long sockets may keep a due tick waiting.
    WINDOW_NS = 250 * NS_PER_MS,
    BUSY_MESSAGES_PER_S = 2000,
};

static uint64_t earlier(uint64_t a_ns, uint64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

static uint64_t later(uint64_t a_ns, uint64_t b_ns) {
    return a_ns > b_ns ? a_ns : b_ns;
}

/// Polls a room's players and runs it, one room after another, so that each socket is still in the
/// cache when its state is sent.
static void advance(tick_pacer *pacer) {
    hub *hub = pacer->service->hub;
    const uint64_t start_ns = uv_hrtime();
    uint64_t end_ns = start_ns;
    client_link *link = NULL;
    do {
        for (; link; link = hub_next_poll(hub)) sockets_poll(link, end_ns);
        pacer->due_ns = hub_advance(hub);
        end_ns = uv_hrtime();
    } while (pacer->due_ns <= end_ns && end_ns - start_ns < ROOMS_TURN_NS &&
             (link = hub_next_poll(hub)));
    // After a long tick the sockets get as long, or a room that is always due would starve them.
    pacer->yield_ns = later(pacer->due_ns, end_ns + (end_ns - start_ns));
}

void pacer_yield(tick_pacer *pacer) {
    const uint64_t now_ns = uv_hrtime();
    if (now_ns > pacer->yield_ns && now_ns - pacer->yield_ns > SOCKETS_TURN_NS) advance(pacer);
}

static void begin_window(tick_pacer *pacer, uint64_t now_ns, uint64_t cpu_ns) {
    pacer->window_ns = now_ns;
    pacer->window_cpu_ns = cpu_ns;
    pacer->window_messages = hub_get_stats(pacer->service->hub)->messages;
    pacer->window_ticking_ns = hub_get_stats(pacer->service->hub)->realtime_ns;
}

static void measure_load(tick_pacer *pacer, uint64_t now_ns) {
    const double span_ns = (double)(now_ns - pacer->window_ns);
    if (span_ns < WINDOW_NS) return;
    net_stats *stats = &pacer->service->stats;
    const uint64_t cpu_ns = thread_cpu_ns();

    // A trainer or a flood takes whatever time is left over, and gives it back when ticks need it.
    // That must not keep new rooms out, so no more is counted than real-time ticks and as much
    // again, which covers reading their inputs.
    const uint64_t ticking_ns =
        hub_get_stats(pacer->service->hub)->realtime_ns - pacer->window_ticking_ns;
    const double used_ns = fmin((double)(cpu_ns - pacer->window_cpu_ns), 2.0 * (double)ticking_ns);
    stats->load = used_ns / span_ns;
    hub_set_load(pacer->service->hub, stats->load);

    // A quiet server can afford to answer at once. On a busy one, a tick must come well within the
    // time that input may stay unread, or each late one would have its players watched again.
    const uint64_t messages = hub_get_stats(pacer->service->hub)->messages - pacer->window_messages;
    const bool busy = 1e9 * (double)messages / span_ns > BUSY_MESSAGES_PER_S;
    hub_set_polling(pacer->service->hub, busy ? pacer->poll_ns * 4 / 5 : 0);
    begin_window(pacer, now_ns, cpu_ns);
}

static void on_alarm(uv_timer_t *alarm) {
    (void)alarm; // Its work is done by ending the wait: on_turn comes next.
}

/// libuv counts whole milliseconds, so its timer only wakes us, and is set anew on each turn from
/// the hub's absolute deadline. Nothing adds up, and so nothing drifts.
static void set_alarm(tick_pacer *pacer, uint64_t due_ns, uint64_t now_ns) {
    if (due_ns == HUB_NEVER) {
        uv_timer_stop(&pacer->alarm);
        return;
    }
    const uint64_t wait_ms = due_ns > now_ns ? (due_ns - now_ns + NS_PER_MS - 1) / NS_PER_MS : 0;
    uv_update_time(pacer->service->loop);
    uv_timer_start(&pacer->alarm, on_alarm, wait_ms, 0);
}

/// Runs just before the loop polls its sockets.
static void on_turn(uv_prepare_t *turn) {
    tick_pacer *pacer = turn->data;
    sockets_settle(pacer->sockets);
    if (uv_is_closing((uv_handle_t *)turn)) return;
    advance(pacer);
    const uint64_t now_ns = uv_hrtime();
    measure_load(pacer, now_ns);

    // Players whose tick is merely overdue are about to be read anyway.
    const uint64_t watch_ns =
        sockets_watch_again(pacer->sockets, earlier(now_ns, pacer->due_ns), pacer->poll_ns);
    const uint64_t due_ns = sockets_unsettled(pacer->sockets) ? now_ns : pacer->due_ns;
    set_alarm(pacer, earlier(due_ns, watch_ns), now_ns);
}

void pacer_start(tick_pacer *pacer, net_service *service, socket_set *sockets, double gather_ms) {
    *pacer = (tick_pacer){
        .service = service,
        .sockets = sockets,
        .poll_ns = (uint64_t)(gather_ms * NS_PER_MS),
        .due_ns = HUB_NEVER,
    };
    begin_window(pacer, uv_hrtime(), thread_cpu_ns());
    uv_timer_init(service->loop, &pacer->alarm);
    uv_prepare_init(service->loop, &pacer->turn);
    pacer->turn.data = pacer;
    uv_prepare_start(&pacer->turn, on_turn);
}

void pacer_stop(tick_pacer *pacer) {
    uv_close((uv_handle_t *)&pacer->turn, NULL);
    uv_close((uv_handle_t *)&pacer->alarm, NULL);
}
