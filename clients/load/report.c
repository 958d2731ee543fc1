#include <inttypes.h>

#include "clients/load/load.h"
#include "protocol/json/decimal.h"

// Past this share of a core, delays in this process show up in the figures.
#define CPU_SHARE_WARNING 0.9

void load_report_write_text(const load_report *report, buffer *out) {
    const double seconds = report->seconds;
    buffer_printf(out, "clients      %" PRId64 " in %" PRId64 " room%s, for %.1f s\n",
                  report->clients, report->rooms, report->rooms == 1 ? "" : "s", seconds);
    buffer_printf(out, "states       %.0f a second, of %.0f due; %" PRId64 " skipped; %.2f MB/s\n",
                  (double)report->states / seconds, (double)report->clients * report->tick_rate,
                  report->skipped_states, (double)report->bytes / seconds / 1e6);
    buffer_printf(out, "inputs       %.0f a second\n", (double)report->inputs / seconds);
    if (report->acks > 0) {
        buffer_printf(out, "latency      p50 %.1f ms, p99 %.1f ms, max %.1f ms (a tick is %.1f)\n",
                      report->latency_p50_ms, report->latency_p99_ms, report->latency_max_ms,
                      1000 / report->tick_rate);
    }
    buffer_printf(out, "late ticks   %" PRId64 " of %" PRId64 "\n", report->late_ticks,
                  report->ticks);
    buffer_printf(out,
                  "connections  %" PRId64 " errors, %" PRId64 " drops, %" PRId64 " redirects\n",
                  report->errors, report->drops, report->redirects);
    buffer_printf(out, "own CPU      %.0f%% of a core%s\n", 100 * report->cpu_share,
                  report->cpu_share > CPU_SHARE_WARNING ? ": too busy to measure well" : "");
}

void load_report_write_json(const load_report *report, buffer *out) {
    const struct {
        const char *key;
        double value;
    } members[] = {
        {"rooms", (double)report->rooms},
        {"clients", (double)report->clients},
        {"seconds", report->seconds},
        {"tick_rate", report->tick_rate},
        {"states", (double)report->states},
        {"states_per_second", (double)report->states / report->seconds},
        {"skipped_states", (double)report->skipped_states},
        {"bytes", (double)report->bytes},
        {"inputs", (double)report->inputs},
        {"acks", (double)report->acks},
        {"latency_p50_ms", report->latency_p50_ms},
        {"latency_p99_ms", report->latency_p99_ms},
        {"latency_max_ms", report->latency_max_ms},
        {"ticks", (double)report->ticks},
        {"late_ticks", (double)report->late_ticks},
        {"errors", (double)report->errors},
        {"drops", (double)report->drops},
        {"redirects", (double)report->redirects},
        {"cpu_share", report->cpu_share},
    };
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        buffer_printf(out, "%s\"%s\":", i == 0 ? "{" : ",", members[i].key);
        decimal_put(out, decimal_grid_of(3), members[i].value);
    }
    buffer_puts(out, "}\n");
}
