// What a bot has in mind while it has a cue's turn.
#ifndef CAROM_BOTS_CUE_H
#define CAROM_BOTS_CUE_H

#include "core/bots/bot.h"

enum { POTS_MAX = 40 };

typedef struct stroke {
    carom_vec2 from; ///< Where the ball lies, or is placed.
    carom_vec2 heading;
    double speed, worth;
} stroke;

/// A ball that looks as if it could be sent into a pocket.
typedef struct pot {
    carom_ball object;
    carom_vec2 from, mouth;
    double ease;
} pot;

typedef enum cue_stage { CUE_IDLE, CUE_FORESEEING, CUE_ROUTING, CUE_SEARCHING, CUE_SURE } cue_stage;

struct bot_cue {
    cue_stage stage;
    uint64_t aim_tick, shot_tick;
    carom_ball ball;
    ball_in_hand hand; ///< Given only if it holds that ball.
    bool has_destination;
    bot_journey journey;

    pot pots[POTS_MAX]; ///< The easiest first.
    size_t pot_count, pots_tried;
    uint32_t tries;
    stroke best, tried;

    // The trial in progress.
    bool is_trying;
    int checks;           ///< How often `tried` has been played so far.
    bool pays;            ///< Each time, it has scored and kept the turn.
    carom_vec2 last_seen; ///< The ball, while the shot was still rolling.
    bool is_new_pot;      ///< It is a first try at the last of the pots tried.
    carom_vec2 departure; ///< The way that its ball set off.
};

static inline const ball_definition *body_of(const carom_bot *bot, carom_id ball) {
    return &carom_game_find_ball(bot->game, ball)->def->body;
}

static inline bool is_object(const carom_bot *bot, const carom_ball *ball) {
    const carom_id struck = bot->cue->ball.id;
    return ball->id != struck && ball->presence == CAROM_IN_PLAY &&
           layers_meet(body_of(bot, ball->id)->layers, body_of(bot, struck)->layers) &&
           !carom_ball_is_scenery(bot->game, ball);
}

// shots.c

double carom_cue_full_speed(const carom_bot *bot);
void carom_cue_find_pots(carom_bot *bot, const carom_view *view);

/// The pots come first, and then chance shots and variations of the best so far.
stroke carom_cue_next_stroke(carom_bot *bot, const carom_view *view);

#endif
