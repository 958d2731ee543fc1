// Playing a seat that has only buttons. The bot looks a little ahead with none pressed. If a ball
// will come by a flipper, it tries moments to flip; and if nothing moves, it tries the other
// buttons, which finds a plunger.
#include "core/bots/bot.h"

#include "core/world/world.h"

/// How far it looks ahead, and how often.
static const double LOOK_S = 0.9, LOOK_EVERY_S = 0.25;

/// How long it holds a flipper, and the longest that it holds any other button.
static const double FLIP_S = 0.15, HOLD_S = 1.5;

/// A ball that is by a flipper later than this after a release has come back.
static const double AWAY_S = 0.4;

/// What sending a ball up the whole table is worth, where a point is 1, and what losing one is.
static const double RISE = 8.0, DRAINED = -1000.0;

static uint64_t ticks_in(const carom_bot *bot, double seconds) {
    return carom_scene_ticks(bot->scene, seconds);
}

static double height_of(const carom_bot *bot, carom_vec2 point) {
    return -carom_dot(point, unit(bot->gravity));
}

static uint32_t flipper_buttons(const carom_bot *bot) {
    uint32_t buttons = 0;
    for (size_t i = 0; i < bot->scene->flipper_count; i++) {
        const carom_flipper_def *flipper = &bot->scene->flippers[i].body;
        if (flipper->bat == bot->id) buttons |= 1U << flipper->button;
    }
    return buttons;
}

static bool is_loose(const carom_game *game, const carom_ball *ball) {
    return ball->presence == CAROM_IN_PLAY && !carom_ball_is_scenery(game, ball);
}

/// The buttons of the flippers that a ball of the copy is about to come within the sweep of.
static uint32_t buttons_in_reach(const carom_bot *bot) {
    const carom_game *copy = bot->trial.game;
    uint32_t buttons = 0;
    for (size_t i = 0; i < copy->ball_count; i++) {
        const carom_ball ball = carom_world_ball_at(copy->world, i);
        const double lead = 3.0 * bot->dt * carom_length(ball.velocity);
        for (size_t f = 0; ball.presence == CAROM_IN_PLAY && f < bot->scene->flipper_count; f++) {
            const carom_flipper_def *flipper = &bot->scene->flippers[f].body;
            const double half = 0.5 * flipper->length, near = half + ball.radius + flipper->radius;
            if (flipper->bat != bot->id ||
                distance(ball.position, flipper->pivot) > half + near + lead)
                continue;
            const carom_vec2 middle = add_scaled(
                flipper->pivot, carom_direction(0.5 * (flipper->rest + flipper->raised)), half);
            const bool is_under =
                height_of(bot, ball.position) < height_of(bot, flipper->pivot) - ball.radius &&
                height_of(bot, ball.position) < height_of(bot, flipper_tip(flipper, flipper->rest));
            if (distance(ball.position, middle) < near + lead && !is_under && is_loose(copy, &ball))
                buttons |= 1U << flipper->button;
        }
    }
    return buttons;
}

// ---- Looking ahead ------------------------------------------------------------------------------

static bool has_ball_moved(const carom_bot *bot, const carom_view *view) {
    for (size_t i = 0; i < view->ball_count; i++) {
        const carom_ball *now = &view->balls[i];
        carom_ball later;
        if (carom_ball_get(bot->trial.game->world, now->id, &later) == CAROM_OK &&
            distance(now->position, later.position) > now->radius && is_loose(bot->game, now)) {
            return true;
        }
    }
    return false;
}

static void begin_look(carom_bot *bot) {
    const uint64_t now = tick_of(bot->game);
    carom_rehearsal_begin(bot, (bot_move){0});
    bot->chance = (bot_chance){.next_look = now + ticks_in(bot, LOOK_EVERY_S),
                               .last = now + ticks_in(bot, LOOK_S)};
    bot->rehearsal.tried = (bot_move){0};
    bot->chance.is_looking = carom_trial_start_from(bot, bot->game);
}

/// With no flipper to work, any other button may do some good.
static void offer_other_buttons(carom_bot *bot) {
    const uint32_t all = (uint32_t)((UINT64_C(1) << bot->scene->button_count) - 1);
    bot_chance *chance = &bot->chance;
    chance->buttons = all & ~flipper_buttons(bot);
    chance->first = tick_of(bot->game) + ticks_in(bot, LOOK_S);
    chance->last = chance->first + ticks_in(bot, LOOK_EVERY_S);
}

static void continue_look(carom_bot *bot, const carom_view *view) {
    bot_chance *chance = &bot->chance;
    const carom_game *copy = bot->trial.game;
    chance->is_looking = carom_rehearsal_step(bot);
    if (!chance->is_looking) return;
    const uint32_t buttons = buttons_in_reach(bot);
    const uint64_t tick = tick_of(copy);
    if (buttons && !chance->buttons) {
        // Trials need not play the way there again.
        chance->first = tick;
        chance->is_looking = carom_trial_start_from(bot, copy);
    }
    chance->buttons |= buttons;
    if (buttons) chance->last = tick;
    if (buttons ? tick < chance->first + ticks_in(bot, LOOK_S) : tick < chance->last) return;
    chance->is_looking = false;
    if (!chance->buttons && (!flipper_buttons(bot) || !has_ball_moved(bot, view)))
        offer_other_buttons(bot);
}

// ---- Trying presses -----------------------------------------------------------------------------

/// Each of the buttons in turn.
static uint32_t nth_button(uint32_t buttons, uint32_t n) {
    for (n %= (uint32_t)__builtin_popcount(buttons); n > 0; n--) buttons &= buttons - 1;
    return buttons & -buttons;
}

/// The golden ratio spreads any number of tries evenly over the time.
static bool begin_trial(carom_bot *bot) {
    bot_chance *chance = &bot->chance;
    bot_move *move = &bot->rehearsal.tried;
    const uint32_t tries = bot->rehearsal.tries;
    const uint64_t soon = tick_of(bot->game) + 2,
                   first = chance->first > soon ? chance->first : soon;
    if (first > chance->last) return false;
    const double share = fmod(0.55 + 0.6180339887498949 * tries, 1.0);
    *move = (bot_move){.buttons = nth_button(chance->buttons, tries)};
    move->press = first + (uint64_t)(share * (double)(chance->last - first + 1));
    const bool flips = move->buttons & flipper_buttons(bot);
    const double hold_s = flips ? FLIP_S : HOLD_S * sqrt(random_between(&bot->random, 0.0, 1.0));
    move->release = move->press + 1 + ticks_in(bot, hold_s);
    move->end = move->release + ticks_in(bot, bot->skill.foresight_s);
    chance->highest = -INFINITY;
    return carom_trial_rewind(bot);
}

/// The height of the lowest pivot, less so many of its flipper's lengths.
static double flippers_height(const carom_bot *bot, double lengths) {
    double least = INFINITY;
    for (size_t i = 0; i < bot->scene->flipper_count; i++) {
        const carom_flipper_def *flipper = &bot->scene->flippers[i].body;
        least = fmin(least, height_of(bot, flipper->pivot) - lengths * flipper->length);
    }
    return least;
}

static void continue_trial(carom_bot *bot) {
    const carom_game *copy = bot->trial.game;
    const bot_move *move = &bot->rehearsal.tried;
    bot->rehearsal.is_trying = carom_rehearsal_step(bot);
    if (!bot->rehearsal.is_trying || tick_of(copy) < move->release) return;
    double lowest = INFINITY;
    for (size_t i = 0; i < copy->ball_count; i++) {
        const carom_ball ball = carom_world_ball_at(copy->world, i);
        if (is_loose(copy, &ball)) lowest = fmin(lowest, height_of(bot, ball.position));
    }
    const bool drains = flipper_buttons(bot) && lowest < flippers_height(bot, 1.0);
    const bool is_above_flippers = lowest > flippers_height(bot, 0.0);
    const bool is_back = tick_of(copy) > move->release + ticks_in(bot, AWAY_S) &&
                         is_above_flippers && buttons_in_reach(bot);
    if (isfinite(lowest)) bot->chance.highest = fmax(bot->chance.highest, lowest);
    if (!drains && !is_back && tick_of(copy) < move->end) return;
    const double rise = fmax(bot->chance.highest / bot->table_length, -2.0);
    carom_rehearsal_judge(bot, carom_trial_gain(bot) + RISE * rise + DRAINED * drains);
}

carom_controls carom_flippers_play(carom_bot *bot, const carom_view *view) {
    bot_chance *chance = &bot->chance;
    bot_rehearsal *rehearsal = &bot->rehearsal;
    if (view->phase != CAROM_PHASE_PLAYING || !view->bats[bot->id].present) {
        *chance = (bot_chance){0};
        rehearsal->best = (bot_move){0};
        return carom_rehearsal_play(bot);
    }
    const uint64_t now = tick_of(bot->game);
    const bool is_done = rehearsal->best.buttons
                             ? carom_rehearsal_tick(bot) > rehearsal->best.release
                         : chance->buttons ? now > chance->last
                                           : now >= chance->next_look;
    if (is_done && !chance->is_looking && may_think(bot)) begin_look(bot);
    while (chance->is_looking && may_think(bot)) continue_look(bot, view);
    while (!chance->is_looking && chance->buttons && carom_rehearsal_is_open(bot)) {
        if (rehearsal->is_trying) {
            continue_trial(bot);
        } else {
            rehearsal->is_trying = begin_trial(bot);
            rehearsal->tries += 1;
        }
    }
    return carom_rehearsal_play(bot);
}
