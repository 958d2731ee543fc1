// The flat interface: a whole game behind functions of numbers, bytes and one handle, for languages
// that cannot use C's structs. docs/simulation.md describes it.
//
// There is no global state: different simulations may be used from different threads. A function
// that fails changes nothing, returns false or NULL, and leaves its cause in carom_sim_error.
#ifndef CAROM_SIMULATION_SIMULATION_H
#define CAROM_SIMULATION_SIMULATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct carom_sim carom_sim;

enum carom_sim_option {
    CAROM_SIM_HITS = 1 << 0,    ///< Report every impact as an event.
    CAROM_SIM_STATES = 1 << 1,  ///< Keep events for carom_sim_state.
    CAROM_SIM_RUNNING = 1 << 2, ///< The scene is from a `welcome`, and its balls keep their ids.
};

/// Starts at tick 0, with every seat the caller's. `scene` is JSON, and needs no terminator. On
/// failure the cause is written to `error`, cut to `error_size` bytes with its NUL.
carom_sim *carom_sim_create(const char *scene, size_t size, uint32_t options, char *error,
                            size_t error_size);
void carom_sim_destroy(carom_sim *sim);

/// The name of the rule script that the scene asks for, or "".
const char *carom_sim_script(const carom_sim *sim);

/// Starts that script, given its Lua text. Until then the game has no referee. It can be given only
/// once, and never in WebAssembly. If it fails later, so does every step until a reset.
bool carom_sim_attach(carom_sim *sim, const char *source, size_t size);

/// Why the last call that failed did, such as "ball: no such id". It lasts until the next failure.
const char *carom_sim_error(const carom_sim *sim);

// ---- Inputs -------------------------------------------------------------------------------------

/// The columns of a bat's controls. One whose first column is NaN is not given.
enum carom_sim_control {
    CAROM_SIM_TARGET_X,
    CAROM_SIM_TARGET_Y,
    CAROM_SIM_MOVE_X,
    CAROM_SIM_MOVE_Y,
    CAROM_SIM_BUTTONS, ///< A bit for each, numbered by carom_sim_button.
    CAROM_SIM_SHOT_BALL,
    CAROM_SIM_SHOT_VX,
    CAROM_SIM_SHOT_VY,
    CAROM_SIM_SHOT_SIDE,
    CAROM_SIM_SHOT_TOP,
    CAROM_SIM_CONTROL_COLUMNS,
};

bool carom_sim_control(carom_sim *sim, int32_t bat, const double *controls);

/// The bit of a button, or -1 if the scene has none of that name.
int32_t carom_sim_button(const carom_sim *sim, const char *name);

/// Applies a message as a client would send it: any of a host's commands, a `reset`, or a `bat`
/// message that names its `bat`.
bool carom_sim_command(carom_sim *sim, const char *message, size_t size);

/// Starts a new match, as the message `reset` does. Bots start anew from the same seed.
bool carom_sim_reset(carom_sim *sim, uint64_t seed);

enum carom_sim_player {
    CAROM_SIM_NOBODY, ///< The bat is off the table.
    CAROM_SIM_CALLER,
    CAROM_SIM_EASY_BOT,
    CAROM_SIM_MEDIUM_BOT,
    CAROM_SIM_HARD_BOT,
};

bool carom_sim_seat(carom_sim *sim, int32_t bat, int32_t player);

/// Plays `ticks` ticks, with the bots thinking before each. If one fails, those before it stand.
bool carom_sim_step(carom_sim *sim, uint32_t ticks);

// ---- Reading ------------------------------------------------------------------------------------

/// Tables of doubles, with these columns. Phases, presences and kinds are numbered as in carom.h.
enum carom_sim_table {
    CAROM_SIM_BALLS,    ///< id, presence, x, y, vx, vy, spin, angle, roll x, roll y
    CAROM_SIM_BATS,     ///< id, present, x, y, vx, vy
    CAROM_SIM_FLIPPERS, ///< angle
    CAROM_SIM_BRICKS,   ///< hits left
    CAROM_SIM_SCORES,   ///< score, for each team
    CAROM_SIM_MATCH,    ///< One row: tick, phase, clock, countdown, winner, turn, lives
    CAROM_SIM_TOTALS,   ///< One row: kinetic energy, potential energy, momentum x, momentum y
    CAROM_SIM_EVENTS,   ///< Of the last call to step: type, tick, ball, other, team, with, impulse
};

/// The first column of CAROM_SIM_EVENTS. A later column that does not apply is -1.
enum carom_sim_event {
    CAROM_SIM_GOAL, ///< These seven are those of carom_game_event_type.
    CAROM_SIM_POCKET,
    CAROM_SIM_BRICK,
    CAROM_SIM_SERVE,
    CAROM_SIM_FREED,
    CAROM_SIM_LIFE,
    CAROM_SIM_OVER,
    CAROM_SIM_HIT = 100,
    CAROM_SIM_ENTER,
    CAROM_SIM_LEAVE,
    CAROM_SIM_KICK,
    CAROM_SIM_BUMP, ///< As a hit, but `ball` is the id of a runner.
};

/// Returns 0 if there is no such table.
size_t carom_sim_columns(int32_t table);

/// Writes as many whole rows as fit in `capacity` doubles, and returns how many rows there are.
size_t carom_sim_read(const carom_sim *sim, int32_t table, double *rows, size_t capacity);

uint64_t carom_sim_hash(const carom_sim *sim);

/// These return JSON that lasts until the next call of either: an exact `state` message with the
/// events since the last, and the scene as commands have left it.
const char *carom_sim_state(carom_sim *sim);
const char *carom_sim_scene(carom_sim *sim);

// ---- Saving and loading -------------------------------------------------------------------------

/// As carom_game_snapshot and carom_game_restore. A snapshot does not hold what bots have in mind.
size_t carom_sim_save(const carom_sim *sim, void *bytes, size_t capacity);
bool carom_sim_restore(carom_sim *sim, const void *bytes, size_t size);

/// Takes on a `state` message of the same scene, rounded or exact. Balls and bats that it leaves
/// out are off the table. Play goes on close to the original's, but not bit for bit.
bool carom_sim_load(carom_sim *sim, const char *state, size_t size);

#endif
