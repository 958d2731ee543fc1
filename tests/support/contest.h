// A match between bots, under the scene's script if it has one. Every function fails the test on an
// error.
#ifndef CAROM_TESTS_CONTEST_H
#define CAROM_TESTS_CONTEST_H

#include "protocol/rules/rules.h"
#include "tests/support/table.h"

enum {
    CONTEST_SEATS_MAX = 8,
    CONTEST_TICKS_MAX = 72000,
    CONTEST_TICK_WORK = 3000, ///< Half as much again as a hard bot earns in a tick.
    NO_BOT = -1, ///< In place of a strength: the seat is taken by somebody who does nothing.
};

typedef struct contest {
    carom_model scene;
    carom_game *game;
    rules *rules;
    carom_scratch *scratch;
    carom_bot *bots[CONTEST_SEATS_MAX];
    int ticks;                     ///< Of this match.
    int counts[TABLE_EVENT_TYPES]; ///< Of this match's events, by type.
    int refusals;                  ///< Of the bots' controls, in all.
    uint64_t work;                 ///< Of this match's bots.
    int overruns; ///< How often one of them has spent more than CONTEST_TICK_WORK in a tick.
} contest;

contest *contest_open_built_in(const char *name);

/// The scene is written with ' in place of ". `script` may be NULL.
contest *contest_open(const char *json, const char *script);
void contest_close(contest *c);

/// Starts a match with so many seats in each of the first two teams, and a strength for each team.
/// The other seats are left empty.
void contest_begin(contest *c, int team_size, int first, int second, uint64_t seed);
void contest_step(contest *c);

/// Plays until the match is over, or for CONTEST_TICKS_MAX.
carom_match contest_finish(contest *c);

#endif
