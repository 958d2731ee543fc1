// What the sources of the flat interface share.
#ifndef CAROM_SIMULATION_LOCAL_H
#define CAROM_SIMULATION_LOCAL_H

#include "core/base/array.h"
#include "protocol/json/fields.h"
#include "protocol/simulation/simulation.h"
#include "protocol/wire/state.h"

typedef struct sim_seat {
    int32_t player;
    carom_bot *bot;
} sim_seat;

/// A row of CAROM_SIM_EVENTS.
typedef struct sim_event {
    double type, tick, ball, other, team, with, impulse;
} sim_event;

struct carom_sim {
    carom_model scene;
    uint32_t options;
    uint64_t seed; ///< Of the last reset.
    carom_game *game;
    carom_scratch *scratch;
    sim_seat *seats;
    ARRAY_OF(sim_event) events;
    state_stream *stream;
    buffer text, error;
};

/// These keep the cause of a failure for carom_sim_error. `place` may be NULL.
bool sim_fail(carom_sim *sim, const json_error *why);
bool sim_check(carom_sim *sim, carom_status status, const char *place);

/// Gives each seat that a bot plays a new one, which knows nothing of the game so far.
bool sim_renew_bots(carom_sim *sim);

#endif
