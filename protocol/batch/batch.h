// Many games stepped at once, from and into a caller's arrays, for training. The Python package
// calls this through ctypes, and clients/python/carom/envs/engine.py repeats the structs. The two
// are always shipped together, so neither is a stable interface.
//
// A game here gives the numbers that a lockstep room gives to the same package.
#ifndef CAROM_BATCH_BATCH_H
#define CAROM_BATCH_BATCH_H

#include "protocol/simulation/simulation.h"

typedef struct carom_batch carom_batch;

/// How a bat's seat sees the table, and what its action means. It has the members of Python's Side.
typedef struct carom_seat {
    const int32_t *bats;          ///< Every bat, in the order that it sees them.
    const double *offset, *scale; ///< Each number becomes (number - offset) * scale, cut to 1.
    const int32_t *buttons;       ///< The bits that the last numbers of an action press.
    int32_t observation_size, action_size, button_count;
    double mirror[2], middle[2], reach[2], shot_speed;
} carom_seat;

/// What all the games on one scene share.
typedef struct carom_task {
    const carom_sim *original; ///< It lends its scene and its script.
    const carom_seat *sides;   ///< One for each bat.
    const int32_t *turning;    ///< For each ball that is observed: 1 adds its spin, 2 its roll too.
    int32_t ball_count;
    bool sees_table, sees_match; ///< Bricks, spin and flippers; turn, score and lives.
    bool waits;                  ///< A step lasts until a seat that is not a bot's can shoot.
    double score_sign;           ///< -1 where the lowest score wins.
    int64_t max_ticks;           ///< Of an episode.
} carom_task;

/// A stream of random numbers: the first members of NumPy's bitgen_t.
typedef struct carom_random {
    void *state;
    uint64_t (*next_uint64)(void *state);
    uint32_t (*next_uint32)(void *state);
    double (*next_double)(void *state);
} carom_random;

/// All arrays are the caller's, and must outlive the batch, as must the tasks.
typedef struct carom_batch_def {
    int32_t games, threads, ticks_per_step;
    int32_t seats;  ///< The first so many bats take their actions from the caller.
    int32_t others; ///< Who has the rest: a bot, or with CAROM_SIM_CALLER random actions.
    int32_t observation_size, action_size; ///< The lengths of rows. A side may use less.
    uint32_t options;                      ///< Of each simulation.
    bool ends_at_point, records;
    int64_t max_steps;

    // One item for each game.
    const carom_task *const *tasks;
    const carom_random *const *randoms;
    bool *terminated, *truncated; ///< A step resets a game that has either.
    int64_t *steps, *ticks;       ///< Of its episode so far.

    // A row for each seat of each game.
    const double *actions;
    float *observations;
    double *rewards;
    int64_t *standings; ///< Its team's score, the best other, whether it is over, whether it won.
    double *hits;       ///< With CAROM_SIM_HITS: how often it struck a ball, and the impulse.
} carom_batch_def;

/// Returns NULL if out of memory. Reset every game before the first step.
carom_batch *carom_batch_create(const carom_batch_def *def);
void carom_batch_destroy(carom_batch *batch);

/// For commands, and for the cause of a failure.
carom_sim *carom_batch_sim(carom_batch *batch, int32_t game);

/// These return the first game that failed, or -1. Such a game is truncated, and the rest are not
/// held up by it. A step does nothing, and returns CAROM_BATCH_BAD_ACTION, unless all are finite.
int32_t carom_batch_reset(carom_batch *batch, const bool *mask);
int32_t carom_batch_step(carom_batch *batch);
enum { CAROM_BATCH_BAD_ACTION = -2 };

/// The `state` message of a game's last step. It has events only with CAROM_SIM_STATES.
const char *carom_batch_state(carom_batch *batch, int32_t game);

/// All of a game that is not in the caller's arrays, with what its bots have in mind. Only the same
/// build can read it. The bytes last until the next call; NULL means that memory ran out.
const char *carom_batch_save(carom_batch *batch, int32_t game, size_t *size);
bool carom_batch_restore(carom_batch *batch, int32_t game, const char *bytes, size_t size);

/// A whole .carom file of a game's episode so far, or of the one before it. The bytes last until
/// the next call. Returns NULL if there is no such episode, or memory ran out.
const char *carom_batch_recording(carom_batch *batch, int32_t game, bool previous, size_t *size);

#endif
