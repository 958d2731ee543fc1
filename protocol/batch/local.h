// What the sources of a batch share.
#ifndef CAROM_BATCH_LOCAL_H
#define CAROM_BATCH_LOCAL_H

#include "protocol/batch/batch.h"
#include "protocol/simulation/local.h"

typedef struct episode_recorder episode_recorder;

/// What a cue could do when the game was last observed.
typedef struct cue_chance {
    carom_id ball; ///< That it may strike, or -1.
    bool in_hand;
    carom_box area; ///< Where a ball in hand may go.
} cue_chance;

typedef struct batch_game {
    carom_sim *sim;
    const carom_task *task;
    carom_match match;   ///< As last observed.
    carom_id *ball_ids;  ///< Of the balls that are observed, as the last reset left them.
    cue_chance *chances; ///< For each bat, if any is a cue.
    episode_recorder *recorder;
    buffer state;
    bool has_state; ///< `state` is of the last step.
} batch_game;

/// A thread's own memory.
typedef struct batch_worker {
    carom_batch *batch;
    carom_scratch *scratch;
    double *numbers; ///< Room for an observation, or an action.
} batch_worker;

struct carom_batch {
    carom_batch_def def;
    batch_game *games;
    batch_worker *workers;
    buffer bytes;

    // The job at hand.
    void (*job)(batch_worker *worker, size_t game);
    const bool *mask;
    _Atomic size_t next_game;
    _Atomic int32_t first_failed;
};

static inline size_t seat_row(const carom_batch_def *def, size_t game, size_t seat) {
    return game * (size_t)def->seats + seat;
}

// episode.c

void episode_reset(batch_worker *worker, size_t index);
void episode_step(batch_worker *worker, size_t index);

/// Writes the game's `state`, as it is now. Returns false if memory ran out.
bool episode_keep_state(batch_game *game);

// observation.c

/// Notes the ids of the balls that an episode will observe.
void observation_find_balls(batch_game *game);

/// Writes each seat's observation and standing, from `match` and `chances`.
void observation_write(batch_worker *worker, size_t index);

// action.c

/// Brings `chances` up to date. Returns whether a seat that is not a bot's can shoot.
bool action_find_chances(batch_game *game);

/// Sets the controls that a seat holds for the coming step.
void action_hold(batch_game *game, size_t bat, const double *action);

// sharing.c

/// Returns false if out of memory.
bool sharing_start(batch_game *game);

/// Call this whenever the game has new bots. They can then think only while they are lent scratch,
/// which NULL takes back.
void sharing_adopt_bots(batch_game *game);
void sharing_lend_scratch(batch_game *game, carom_scratch *scratch);

// prefetch.c

/// The games from `first` up to `end` come next, and no other thread may have them.
void batch_prefetch(const carom_batch *batch, size_t first, size_t end);

// recorder.c

episode_recorder *episode_recorder_create(carom_sim *sim);
void episode_recorder_destroy(episode_recorder *recorder);

/// Finishes the file so far, which becomes the previous one. Nothing is recorded until the start.
void episode_recorder_finish(episode_recorder *recorder);
void episode_recorder_start(episode_recorder *recorder);
void episode_recorder_note_step(episode_recorder *recorder, const carom_report *report);

#endif
