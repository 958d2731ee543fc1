// Loads a server with rooms of players and spectators, and measures what they receive.
#ifndef CAROM_LOAD_H
#define CAROM_LOAD_H

#include <stdint.h>

#include "clients/address.h"
#include "protocol/buffer.h"

struct load_report;

typedef struct load_settings {
    address server;                     ///< Resolved.
    int64_t rooms, players, spectators; ///< The last two are for each room.
    const char *scene, *key;
    bool changes;      ///< Ask for the changes stream.
    bool spin;         ///< Never sleep, so that each input is sent at its own moment.
    double input_rate; ///< For each player, a second.
    double warmup_s, seconds;

    /// Called now and then while clients join and while they are measured, and once as each of
    /// those ends, with `done` equal to `total`.
    void (*progress)(void *context, const char *unit, uint64_t done, uint64_t total);
    /// Called as measuring starts.
    void (*started)(void *context);
    /// Called as it ends, while the clients are still connected.
    void (*finished)(void *context, const struct load_report *report);
    void *context;
} load_settings;

typedef struct load_report {
    double seconds, tick_rate;
    int64_t rooms, clients;
    int64_t states, bytes, inputs;
    int64_t skipped_states;
    int64_t ticks, late_ticks; ///< As one client of each room saw them.
    int64_t acks;
    double latency_p50_ms, latency_p99_ms, latency_max_ms; ///< NaN if there were no acks.
    int64_t errors, drops, redirects;
    double cpu_share; ///< Of one core, used by this process.
} load_report;

/// Returns false, with the cause on standard error, if a client was refused, got an error or was
/// dropped. There is no report unless all of them joined.
bool load_run(const load_settings *settings);

void load_report_write_text(const load_report *report, buffer *out);
void load_report_write_json(const load_report *report, buffer *out);

#endif
