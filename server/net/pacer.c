#include "server/net/pacer.h"

#include <math.h>
#include <time.h>

enum {
    NS_PER_MS = 1000000,
    SOCKETS_TURN_NS = 2 * NS_PER_MS, ///< How long sockets may keep a due tick waiting.
    WINDOW_NS = 250 * NS_PER_MS,
    BUSY_INPUTS_PER_S = 2000,
};

static void advance(tick_pacer *pacer) {
    pacer->due_ns = hub_advance(pacer->service->hub);
    pacer->advanced_ns = uv_hrtime();
}

void pacer_yield(tick_pacer *pacer) {
    const uint64_t now_ns = uv_hrtime();
    const uint64_t since_ns =
        pacer->due_ns > pacer->advanced_ns ? pacer->due_ns : pacer->advanced_ns;
    if (now_ns > since_ns && now_ns - since_ns > SOCKETS_TURN_NS) advance(pacer);
}

static uint64_t thread_cpu_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000u + (uint64_t)time.tv_nsec;
}

static void begin_window(tick_pacer *pacer, uint64_t now_ns, uint64_t cpu_ns) {
    pacer->window_ns = now_ns;
    pacer->window_cpu_ns = cpu_ns;
    pacer->window_inputs = pacer->service->stats.inputs;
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
    pacer->busy = 1e9 * (stats->inputs - pacer->window_inputs) / span_ns > BUSY_INPUTS_PER_S;
    begin_window(pacer, now_ns, cpu_ns);
}

/// Waking for each input costs more than handling it, and no input counts before its tick. So a
/// busy server sleeps through their arrival, and reads them all just before that tick.
static void gather_input(const tick_pacer *pacer, uint64_t now_ns) {
    const uint64_t until_tick_ns = pacer->due_ns - now_ns;
    const uint64_t nap_ns = until_tick_ns < pacer->gather_ns ? until_tick_ns : pacer->gather_ns;
    nanosleep(&(struct timespec){.tv_nsec = (long)nap_ns}, NULL);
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
    uint64_t now_ns = pacer->advanced_ns;
    measure_load(pacer, now_ns);

    const uint64_t due_ns = sockets_unsettled(pacer->sockets) ? now_ns : pacer->due_ns;
    if (pacer->busy && pacer->gather_ns > 0 && due_ns > now_ns &&
        !hub_has_lockstep(pacer->service->hub)) {
        gather_input(pacer, now_ns);
        now_ns = uv_hrtime();
    }
    set_alarm(pacer, due_ns, now_ns);
}

void pacer_start(tick_pacer *pacer, net_service *service, socket_set *sockets, double gather_ms) {
    *pacer = (tick_pacer){
        .service = service,
        .sockets = sockets,
        .gather_ns = (uint64_t)(gather_ms * NS_PER_MS),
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
