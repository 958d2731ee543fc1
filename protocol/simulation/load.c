// Loading a `state` message into a simulation.
#include "protocol/simulation/local.h"
#include "protocol/wire/state_reader.h"

bool carom_sim_load(carom_sim *sim, const char *state, size_t size) {
    json_error why;
    struct cJSON *json = json_parse(state, size, JSON_STRICT, JSON_DEPTH_MAX, &why);
    const bool read = json && state_read(sim->game, json, &why);
    json_release(json);
    if (!read) return sim_fail(sim, &why);
    sim->events.count = 0;
    state_stream_skip(sim->stream);
    return sim_renew_bots(sim);
}
