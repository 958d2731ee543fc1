// A game under test, with short ways to drive it. Every function fails the test on an error.
#ifndef CAROM_TESTS_TABLE_H
#define CAROM_TESTS_TABLE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/game/model.h"

enum { TABLE_BOTS_MAX = 4, TABLE_EVENT_TYPES = CAROM_GAME_OVER + 1 };

typedef struct table {
    carom_model scene;
    carom_game *game;
    carom_scratch *scratch;
    carom_bot *bots[TABLE_BOTS_MAX]; ///< By bat; NULL where no bot plays.
    bool hits;
    carom_report report;                      ///< Of the last step.
    int counts[TABLE_EVENT_TYPES];            ///< Of all events so far, by type.
    carom_game_event last[TABLE_EVENT_TYPES]; ///< The latest of each type.
} table;

/// Opens a scene that is written with ' in place of ".
table *table_open(const char *json);
table *table_open_built_in(const char *name);
void table_close(table *t);

void table_seat_bot(table *t, carom_id bat, carom_strength strength, uint64_t seed);
void table_step(table *t, int ticks);

/// Steps until there is an event of this type, and returns how many ticks that took.
int table_step_until(table *t, carom_game_event_type type, int most_ticks);

#define table_try(t, kind, ...)                                                                    \
    carom_game_apply((t)->game, &(carom_input){.type = CAROM_INPUT_##kind, __VA_ARGS__})
#define table_apply(t, kind, ...) assert_int_equal(table_try(t, kind, __VA_ARGS__), CAROM_OK)

carom_match table_match(const table *t);
carom_ball table_ball(const table *t, size_t index);
carom_bat table_bat(const table *t, size_t index);

#define assert_at(point, x_, y_)                                                                   \
    do {                                                                                           \
        const carom_vec2 got_ = (point);                                                           \
        if (!(fabs(got_.x - (x_)) < 1e-6 && fabs(got_.y - (y_)) < 1e-6)) {                         \
            fail_msg("%s is (%g, %g), not (%s, %s)", #point, got_.x, got_.y, #x_, #y_);            \
        }                                                                                          \
    } while (0)

#endif
