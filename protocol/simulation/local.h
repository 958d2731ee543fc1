// What the sources of the flat interface share.
#ifndef CAROM_SIMULATION_LOCAL_H
#define CAROM_SIMULATION_LOCAL_H

#include "core/base/array.h"
#include "protocol/json/fields.h"
#include "protocol/rules/rules.h"
#include "protocol/simulation/simulation.h"
#include "protocol/wire/state.h"

typedef struct sim_seat {
    int32_t player;
    carom_bot *bot;
    carom_controls held; ///< Given again at each tick, as in a lockstep room.
} sim_seat;

/// A row of CAROM_SIM_EVENTS.
typedef struct sim_event {
    double type, tick, ball, other, team, with, impulse;
} sim_event;

/// Whoever must know of each input that the game has taken.
typedef struct sim_observer {
    void (*applied)(void *context, const game_input *input);
    void *context;
} sim_observer;

struct carom_sim {
    const carom_model *scene;
    carom_model *own_scene; ///< The same, unless it is another simulation's.
    uint32_t options;
    uint64_t seed; ///< Of the last reset.
    carom_game *game;
    rules *rules;           ///< NULL until there is a script to run.
    carom_scratch *scratch; ///< NULL in a simulation that shares its scene.
    sim_observer observer;
    sim_seat *seats;
    ARRAY_OF(sim_event) events;
    state_stream *stream;
    buffer text, error;
};

/// These keep the cause of a failure for carom_sim_error. `place` may be NULL.
bool sim_fail(carom_sim *sim, const json_error *why);
bool sim_check(carom_sim *sim, carom_status status, const char *place);

/// A new game on the scene and the script of `original`, which must outlive it. It is stepped with
/// sim_tick and sim_follow. Returns NULL if out of memory.
carom_sim *sim_share(const carom_sim *original, uint32_t options);

/// Every input goes through here.
carom_status sim_apply(carom_sim *sim, const game_input *input);

/// The two halves of a tick: the seats play and the game steps; then the script hears of it. A room
/// sends its state in between.
bool sim_tick(carom_sim *sim, carom_scratch *scratch, carom_report *report);
bool sim_follow(carom_sim *sim, const carom_report *report);

/// Tells the script who has each seat, and runs its `on_start` if that is due.
bool sim_settle_rules(carom_sim *sim);

/// Gives each seat that a bot plays a new one, which knows nothing of the game so far.
bool sim_renew_bots(carom_sim *sim);

#endif
