// The flags of `carom serve`.
#ifndef CAROM_SERVE_SETTINGS_H
#define CAROM_SERVE_SETTINGS_H

#include "protocol/wire/voucher.h"
#include "server/fleet/fleet.h"
#include "server/net/service.h"
#include "server/options.h"
#include "server/record/recorder.h"
#include "server/rooms/hub.h"

typedef struct serve_settings {
    const char *host;
    int64_t port;
    int64_t owner; ///< The id of the process whose end stops the server, or 0.
    const char *scenes, *www, *public_url; ///< Each may be NULL.
    const char *jwt_key_path;              ///< Or NULL.
    voucher_policy vouchers;               ///< With that file's key.
    flag_list origins;
    double gather_ms;
    int workers; ///< 0 for workers_default_count.
    net_limits limits;
    recorder_config recording;
    const char *redis, *advertise; ///< As given, or NULL.
    fleet_config fleet; ///< What those two say. The advertised host and port may be left empty.
    hub_config hub;     ///< With no scenes and no outside world yet.
} serve_settings;

/// Reads the command line and the environment, and sets the log's level. Exits on wrong usage.
serve_settings serve_settings_parse(int argc, char **argv);

#endif
