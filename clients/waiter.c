#include "clients/waiter.h"

#include <math.h>
#include <signal.h>

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    waiter *clock = handle->loop->data;
    clock->interrupted = clock->expired = true;
}

static void on_time(uv_timer_t *timer) {
    ((waiter *)timer->loop->data)->expired = true;
    // A timer that is due already runs before the poll, which must not block after it.
    uv_stop(timer->loop);
}

int waiter_init(waiter *clock) {
    static const int numbers[WAITER_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};
    *clock = (waiter){0};
    const int status = uv_loop_init(&clock->loop);
    if (status < 0) return status;
    clock->loop.data = clock;
    uv_timer_init(&clock->loop, &clock->timer);
    for (int i = 0; i < WAITER_SIGNAL_COUNT; i++) {
        uv_signal_init(&clock->loop, &clock->signals[i]);
        uv_signal_start(&clock->signals[i], on_signal, numbers[i]);
    }
    return 0;
}

void waiter_release(waiter *clock) {
    uv_close((uv_handle_t *)&clock->timer, NULL);
    for (int i = 0; i < WAITER_SIGNAL_COUNT; i++) uv_close((uv_handle_t *)&clock->signals[i], NULL);
    uv_run(&clock->loop, UV_RUN_DEFAULT);
    uv_loop_close(&clock->loop);
}

void waiter_start(waiter *clock, double seconds) {
    clock->expired = false;
    uv_update_time(&clock->loop);
    uv_timer_start(&clock->timer, on_time, (uint64_t)ceil(seconds * 1000), 0);
}

bool waiter_turn(waiter *clock) {
    if (clock->expired) return false;
    uv_run(&clock->loop, UV_RUN_ONCE);
    return true;
}
