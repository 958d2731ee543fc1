// The calls of a script or an outside referee: whose turn it is, who has a ball in hand, which
// timers run, and what is showing. They come as inputs and lie in snapshots, like all of a game.
#ifndef CAROM_GAME_CALLS_H
#define CAROM_GAME_CALLS_H

#include "core/base/array.h"
#include "core/game/model.h"

/// Recordings hold the numbers. A region is the box between the input's `point` and `corner`.
enum {
    CAROM_INPUT_TURN = 20,      ///< To the bat `id` if `on`, or else the team `id`, if any.
    CAROM_INPUT_HAND = 21,      ///< The ball `id` to the bat `score`, in a region; a line if `on`.
    CAROM_INPUT_PARK = 22,      ///< Takes the ball `id` off the table, or if `on` holds it.
    CAROM_INPUT_MESSAGE = 23,   ///< Shows `text` for `score` ticks, or with 0 until the next.
    CAROM_INPUT_CARD = 24,      ///< Shows `text`: a title, then a line a row, with tabs in between.
    CAROM_INPUT_VIEW = 25,      ///< Shows a region if `on`, or else the whole table.
    CAROM_INPUT_TIMER = 26,     ///< Sets the timer `text` to `score` ticks. It shows if `on`.
    CAROM_INPUT_EFFECT = 27,    ///< `text` is a name, a tab and a caption. At `point` if `on`.
    CAROM_INPUT_COUNTDOWN = 28, ///< Holds the balls for `score` ticks.
    CAROM_INPUT_LIVES = 29,     ///< Sets the lives to `score`.
    CAROM_INPUT_DRAW = 30,      ///< Ends the match with no winner.
    /// Puts `text` in place of `score` bytes of the memo, from `id` on. With `on`, the memo is of
    /// this match from now on.
    CAROM_INPUT_MEMO = 31,
    CAROM_INPUT_CLOCK = 32, ///< Stops the match's clock, or if `on` lets it run.
};

enum {
    CALL_NAME_SIZE = 32,
    CALL_MESSAGE_SIZE = 256,
    CALL_CARD_SIZE = 1024,
    CALL_MEMO_SIZE = 65536,
    CALL_TIMERS_MAX = 8,
    CALL_SIGNALS_MAX = 1024, ///< That may wait for a step.
    ANY_BAT = -1,
};

/// Snapshots hold the numbers.
typedef enum signal_type {
    SIGNAL_PLAY,
    SIGNAL_SHOT,
    SIGNAL_REST,
    SIGNAL_PLACE,
    SIGNAL_PRESS,
    SIGNAL_RELEASE,
    SIGNAL_TIMER,
    SIGNAL_EFFECT,
    SIGNAL_TYPES,
} signal_type;

/// An event that a carom_game_event has no room for. One that an input causes is reported by the
/// next step. Ids that do not apply are -1.
typedef struct game_signal {
    signal_type type;
    carom_id bat, ball;
    uint8_t button;
    bool has_point;
    carom_vec2 point;
    char name[CALL_NAME_SIZE], text[CALL_NAME_SIZE];
} game_signal;

typedef struct call_text {
    char *bytes; ///< With a NUL after them, or NULL if there are none.
    uint32_t size;
    uint64_t digest;
} call_text;

typedef struct call_timer {
    char name[CALL_NAME_SIZE];
    uint32_t ticks;
    bool visible;
} call_timer;

typedef struct ball_in_hand {
    bool is_given, is_line;
    carom_id ball, bat;  ///< ANY_BAT is whoever has the turn.
    carom_vec2 from, to; ///< The ends of the line, or the least and the greatest corner.
} ball_in_hand;

typedef struct watched_shot {
    bool rolling;
    carom_id bat, ball;
    uint32_t ticks, still_ticks;
} watched_shot;

/// All zeros is a game in which nothing has been called.
typedef struct game_calls {
    bool has_turn_bat, turn_is_spent, has_view, clock_is_stopped;
    bool memo_is_old; ///< The match has been restarted since the memo was begun.
    carom_id turn_bat;
    uint32_t message_ticks;
    watched_shot shot;
    ball_in_hand hand;
    carom_box view;
    call_text message, card;
    call_text memo; ///< What a script remembers. It means nothing to the game.
    ARRAY_OF(call_timer) timers;
    ARRAY_OF(game_signal) signals; ///< Those of the last step, then those that wait for the next.
    uint32_t early;                ///< How many of the last step's came from inputs before it.
    uint32_t reported;             ///< How many are of the last step.
} game_calls;

const game_calls *carom_game_calls(const carom_game *game);

/// The one seat that has the turn, or ANY_BAT.
carom_id carom_game_turn_bat(const carom_game *game);

/// Why the shot or the placing in these controls would be refused now, or NULL if it would not.
/// `field` becomes "shot" or "place".
const char *carom_game_fault(const carom_game *game, carom_id bat, const carom_controls *controls,
                             const char **field);

/// Whether a ball could lie at `spot`: on the table, and clear of balls, walls and pockets.
bool carom_game_spot_is_free(const carom_game *game, carom_id ball, carom_vec2 spot);

/// What the scene, or the input that added it, says of the ball at an index of the world.
const model_ball *carom_game_ball_model(const carom_game *game, size_t index);

/// Where the game's generator of chance stands, if a reset has seeded it.
bool carom_game_seed(const carom_game *game, uint64_t *seed);

/// The nearest whole number of ticks, and at least one for any time above 0.
uint32_t carom_scene_ticks(const carom_model *scene, double seconds);

#endif
