// /metrics, in the text format of Prometheus.
#include "server/api/handlers.h"

#include "core/carom.h"

#include <inttypes.h>

static void declare(buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void put_counter(buffer *out, const char *name, double value, const char *help) {
    declare(out, name, "counter", help);
    buffer_printf(out, "%s %.15g\n", name, value);
}

static void put_gauge(buffer *out, const char *name, double value, const char *help) {
    declare(out, name, "gauge", help);
    buffer_printf(out, "%s %.15g\n", name, value);
}

static void put_tick_times(buffer *out, const hub_stats *stats) {
    const char *name = "carom_tick_duration_seconds";
    declare(out, name, "histogram", "Time to step one room and send its states.");
    uint64_t count = 0;
    for (int i = 0; i < HUB_TICK_BUCKETS; i++) {
        count += stats->tick_times[i];
        buffer_printf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, hub_tick_bounds_ns[i] / 1e9,
                      count);
    }
    count += stats->tick_times[HUB_TICK_BUCKETS];
    buffer_printf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    buffer_printf(out, "%s_sum %.9f\n", name, stats->tick_time_ns / 1e9);
    buffer_printf(out, "%s_count %" PRIu64 "\n", name, count);
}

static void put_budgets(buffer *out, const hub_stats *stats) {
    static const char *const names[] = {"impacts",  "sweep",  "predictions",
                                        "contacts", "joints", "attraction"};
    const char *name = "carom_spent_budgets_total";
    declare(out, name, "counter", "Times that a step ran into a limit on its work.");
    for (int budget = 0; budget < HUB_BUDGETS; budget++) {
        buffer_printf(out, "%s{budget=\"%s\"} %" PRIu64 "\n", name, names[budget],
                      stats->spent_budgets[budget]);
    }
}

static void put_hub(buffer *out, const hub_stats *stats) {
    put_gauge(out, "carom_rooms", stats->rooms, "Rooms, the sleeping ones included.");
    put_gauge(out, "carom_sleeping_rooms", stats->sleeping_rooms, "Rooms with nobody connected.");
    put_gauge(out, "carom_clients", stats->clients, "TCP and WebSocket clients.");
    put_counter(out, "carom_messages_total", stats->messages, "Messages received.");
    put_counter(out, "carom_ticks_total", stats->ticks, "Ticks run, in all rooms.");
    put_counter(out, "carom_worker_ticks_total", stats->worker_ticks,
                "Ticks of costly rooms, which workers took.");
    put_counter(out, "carom_late_ticks_total", stats->late_ticks,
                "Ticks of other rooms, begun more than one period after they were due.");
    put_counter(out, "carom_dropped_ticks_total", stats->dropped_ticks,
                "Ticks given up after a stall.");
    put_counter(out, "carom_states_total", stats->states, "States sent.");
    put_counter(out, "carom_skipped_states_total", stats->skipped_states,
                "States held back from slow readers.");
    put_tick_times(out, stats);
    put_budgets(out, stats);

    declare(out, "carom_refusals_total", "counter", "Errors sent to clients.");
    for (int code = 0; code < ERROR_COUNT; code++) {
        buffer_printf(out, "carom_refusals_total{code=\"%s\"} %" PRIu64 "\n", error_name(code),
                      stats->refusals[code]);
    }
}

static void put_network(buffer *out, const net_service *service) {
    const net_stats *net = &service->stats;
    put_gauge(out, "carom_load_ratio", net->load, "The share of one core that ticks need.");
    put_gauge(out, "carom_connections", net->connections, "Open connections, HTTP included.");
    put_gauge(out, "carom_buffered_bytes", net_buffered_bytes(service),
              "Memory in backlogs and unfinished messages.");
    put_counter(out, "carom_received_bytes_total", net->bytes_in, "Bytes read from clients.");
    put_counter(out, "carom_sent_bytes_total", net->bytes_out, "Bytes written to clients.");
    put_counter(out, "carom_connects_total", net->accepted, "Connections accepted.");

    declare(out, "carom_disconnects_total", "counter", "Connections ended.");
    for (int reason = 0; reason < END_COUNT; reason++) {
        buffer_printf(out, "carom_disconnects_total{reason=\"%s\"} %" PRIu64 "\n",
                      end_reason_names[reason], net->ended[reason]);
    }
    declare(out, "carom_http_responses_total", "counter", "HTTP requests answered.");
    for (int digit = 1; digit <= 5; digit++) {
        buffer_printf(out, "carom_http_responses_total{status=\"%dxx\"} %" PRIu64 "\n", digit,
                      net->responses[digit]);
    }
}

static void put_recordings(buffer *out, const recorder_stats *stats) {
    put_gauge(out, "carom_recordings", stats->files, "Recordings on the disk.");
    put_gauge(out, "carom_recorded_bytes", stats->bytes, "Their size, against the quota.");
    put_gauge(out, "carom_unwritten_bytes", stats->unwritten_bytes, "Waiting for the disk.");
    put_gauge(out, "carom_failing_recordings", stats->failing, "Rooms whose last write failed.");
    put_counter(out, "carom_recording_gaps_total", stats->gaps,
                "Times that a room went unrecorded, since too much was waiting.");
    put_counter(out, "carom_dropped_recordings_total", stats->dropped,
                "Recordings that the quota removed.");
    put_counter(out, "carom_recovered_rooms_total", stats->recovered,
                "Rooms that came back at start-up.");
}

static void put_fleet(buffer *out, fleet_stats stats) {
    put_gauge(out, "carom_fleet_member", stats.is_member,
              "1 while Redis answers and knows of all of this node's rooms.");
    put_counter(out, "carom_redis_failures_total", stats.redis_failures, "Failures of Redis.");
    put_counter(out, "carom_redirects_total", stats.redirects, "Clients sent to another node.");
    put_counter(out, "carom_checkpoints_total", stats.checkpoints, "Checkpoints of rooms.");
    put_counter(out, "carom_checkpoint_bytes_total", stats.checkpoint_bytes, "Their size.");
    put_counter(out, "carom_arrived_rooms_total", stats.rooms_arrived,
                "Rooms taken over from another node.");
    put_counter(out, "carom_handed_over_rooms_total", stats.rooms_handed_over,
                "Rooms handed over to another node.");
    put_counter(out, "carom_lost_rooms_total", stats.rooms_lost,
                "Rooms stopped here, since another node had come to own them.");
}

static double seconds(uv_timeval_t time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void put_process(buffer *out) {
    declare(out, "carom_build_info", "gauge", "Always 1, with the versions as labels.");
    buffer_printf(out, "carom_build_info{version=\"%s\",physics=\"%d\"} 1\n", CAROM_VERSION,
                  CAROM_PHYSICS_REVISION);
    uv_rusage_t usage;
    if (uv_getrusage(&usage) == 0) {
        put_counter(out, "process_cpu_seconds_total",
                    seconds(usage.ru_utime) + seconds(usage.ru_stime), "User and system CPU time.");
    }
    size_t resident;
    if (uv_resident_set_memory(&resident) == 0) {
        put_gauge(out, "process_resident_memory_bytes", resident, "Resident memory.");
    }
}

void get_metrics(http_request *request) {
    const api_server *api = api_of(request);
    buffer body = {0};
    put_hub(&body, hub_get_stats(hub_of(request)));
    put_network(&body, &api->http.net);
    if (api->recorder) put_recordings(&body, recorder_get_stats(api->recorder));
    if (api->fleet) put_fleet(&body, fleet_get_stats(api->fleet));
    put_process(&body);
    http_respond_buffer(request, 200, "text/plain; version=0.0.4; charset=utf-8", &body);
}
