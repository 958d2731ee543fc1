// The course of a load test: join, warm up, measure, leave.
#include "clients/load/load.h"

#include <math.h>
#include <sys/resource.h>

#include "clients/load/clients.h"
#include "clients/waiter.h"
#include "protocol/json/json.h"

#define HOUSEKEEPING_S 0.25
#define JOIN_PATIENCE_S 10.0
#define LEAVE_PATIENCE_S 2.0

enum {
    JOINING_MAX = 64, // At once, so that the server's listen queue does not overflow.
    SPARE_DESCRIPTORS = 128,
};

typedef struct load {
    const load_settings *settings;
    waiter clock;
    load_clients group;
    uv_timer_t input_timer;
    uv_idle_t spinner; ///< Stands in for the input_timer under `spin`.
    double first_input_s;
    int64_t inputs_due; ///< So far, over all the players.
} load;

static double now_s(void) {
    return (double)uv_hrtime() / 1e9;
}

static double cpu_s(void) {
    uv_rusage_t usage = {0};
    uv_getrusage(&usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static bool complain(const char *text) {
    char clean[1024];
    json_excerpt(clean, sizeof clean, text);
    fprintf(stderr, "carom load: %s\n", clean);
    return false;
}

static bool allow_descriptors(int64_t sockets) {
    struct rlimit limit;
    const rlim_t needed = (rlim_t)sockets + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= needed) return true;
    limit.rlim_cur = needed;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0) return true;
    fprintf(stderr, "carom load: this needs %llu open files, but the limit (ulimit -Hn) is %llu\n",
            (unsigned long long)needed, (unsigned long long)limit.rlim_max);
    return false;
}

/// The players take turns at an even pace, which spreads their inputs over the tick.
static void send_inputs(load *test) {
    const int64_t players = test->group.player_count;
    const double rounds = (now_s() - test->first_input_s) * test->settings->input_rate;
    const int64_t due = (int64_t)(rounds * (double)players);
    // After a stall of its own, this process must not flood the server to catch up.
    if (test->inputs_due < due - players) test->inputs_due = due - players;
    while (test->inputs_due < due)
        load_clients_send_input(&test->group, test->inputs_due++ % players);
}

static void on_input_timer(uv_timer_t *input_timer) {
    send_inputs(input_timer->data);
}

static void on_spin(uv_idle_t *spinner) {
    send_inputs(spinner->data);
}

static void show_progress(const load *test, const char *unit, double done, double total) {
    test->settings->progress(test->settings->context, unit, (uint64_t)done, (uint64_t)total);
}

static bool connect_all(load *test) {
    load_clients *all = &test->group;
    int64_t dialled = 0, welcomed = -1;
    do {
        for (; dialled < all->count && dialled < all->welcomed + JOINING_MAX; dialled++) {
            load_clients_connect(all, dialled);
        }
        if (welcomed == all->welcomed) continue;
        welcomed = all->welcomed;
        show_progress(test, "client", (double)welcomed, (double)all->count);
        waiter_start(&test->clock, JOIN_PATIENCE_S);
    } while (welcomed < all->count && !all->fault[0] && !test->clock.interrupted &&
             waiter_turn(&test->clock));

    if (welcomed == all->count) return true;
    show_progress(test, "client", 1, 1);
    if (test->clock.interrupted) return complain("interrupted");
    return complain(all->fault[0] ? all->fault : "the server has stopped answering joins");
}

static void keep_going(load *test, double seconds, bool with_progress) {
    const double start_s = now_s();
    double passed_s = 0;
    while (passed_s < seconds && !test->clock.interrupted) {
        if (with_progress) show_progress(test, "second", passed_s, ceil(seconds));
        load_clients_reconnect(&test->group);
        waiter_start(&test->clock, fmin(HOUSEKEEPING_S, seconds - passed_s));
        while (waiter_turn(&test->clock)) continue;
        passed_s = now_s() - start_s;
    }
    if (with_progress) show_progress(test, "second", 1, 1);
}

static void measure(load *test) {
    const load_settings *settings = test->settings;
    load_clients *all = &test->group;
    settings->started(settings->context);
    all->counts = (load_report){.errors = all->counts.errors,
                                .drops = all->counts.drops,
                                .redirects = all->counts.redirects};
    all->latency = (histogram){0};
    const double start_s = now_s(), start_cpu_s = cpu_s();
    keep_going(test, settings->seconds, true);

    load_report report = all->counts;
    report.seconds = now_s() - start_s;
    report.cpu_share = (cpu_s() - start_cpu_s) / report.seconds;
    report.tick_rate = all->tick_rate;
    report.rooms = settings->rooms;
    report.clients = all->count;
    report.acks = all->latency.count;
    report.latency_p50_ms = histogram_quantile_ms(&all->latency, 0.5);
    report.latency_p99_ms = histogram_quantile_ms(&all->latency, 0.99);
    report.latency_max_ms = histogram_quantile_ms(&all->latency, 1);
    settings->finished(settings->context, &report);
}

static bool exercise(load *test) {
    test->first_input_s = now_s();
    if (test->settings->spin) {
        uv_idle_start(&test->spinner, on_spin);
    } else if (test->group.player_count > 0) {
        uv_timer_start(&test->input_timer, on_input_timer, 1, 1);
    }
    keep_going(test, test->settings->warmup_s, false);
    if (test->clock.interrupted) return complain("interrupted");
    measure(test);
    return !test->group.fault[0] || complain(test->group.fault);
}

static void leave_all(load *test) {
    uv_close((uv_handle_t *)&test->input_timer, NULL);
    uv_close((uv_handle_t *)&test->spinner, NULL);
    load_clients_leave(&test->group);
    waiter_start(&test->clock, LEAVE_PATIENCE_S);
    while (!load_clients_are_gone(&test->group) && waiter_turn(&test->clock)) continue;
    load_clients_release(&test->group);
}

bool load_run(const load_settings *settings) {
    load test = {.settings = settings};
    const int status = waiter_init(&test.clock);
    if (status < 0) return complain(uv_strerror(status));
    uv_timer_init(&test.clock.loop, &test.input_timer);
    uv_idle_init(&test.clock.loop, &test.spinner);
    test.input_timer.data = test.spinner.data = &test;

    const bool ready =
        load_clients_init(&test.group, settings, &test.clock.loop) || complain("out of memory");
    const bool passed =
        ready && allow_descriptors(test.group.count) && connect_all(&test) && exercise(&test);
    leave_all(&test);
    waiter_release(&test.clock);
    return passed;
}
