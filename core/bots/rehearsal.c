// Trying moves while the game goes on. Each runs on the copy for as many ticks as the budget
// allows, and the best so far is the one that the bot plays.
#include "core/bots/bot.h"

/// A bot's errors double after this much play, so that even the best lose a ball in the end.
static const double TIRING_S = 60.0;

static carom_controls controls_at(const carom_bot *bot, const bot_move *move,
                                  const carom_game *game, uint64_t tick) {
    carom_controls controls = {sizeof controls, CAROM_CONTROL_BUTTONS};
    controls.buttons = tick >= move->press && tick < move->release ? move->buttons : 0;
    if (bot->bat->control == CAROM_BAT_BUTTONS) return controls;
    controls.given |= CAROM_CONTROL_TARGET;
    controls.target = tick >= move->swing && tick < move->recover ? move->through : move->stand;
    if (bot->bat->control == CAROM_BAT_RUN) return controls;
    const carom_vec2 at = carom_world_bat_at(game->world, (size_t)bot->id).position;
    const double speed = tick >= move->swing && tick < move->recover ? move->speed : bot->top_speed;
    controls.given = CAROM_CONTROL_TARGET;
    controls.target = carom_add(at, limit_length(carom_sub(controls.target, at), speed * bot->dt));
    return controls;
}

void carom_rehearsal_begin(carom_bot *bot, bot_move fallback) {
    bot_rehearsal *rehearsal = &bot->rehearsal;
    const double tiredness = 1.0 + (double)bot->game->state.played_ticks * bot->dt / TIRING_S;
    rehearsal->best = fallback;
    rehearsal->best.worth = -INFINITY;
    rehearsal->is_trying = false;
    rehearsal->tries = 0;
    rehearsal->slip = random_bell(&bot->random, tiredness * bot->skill.slip);
    rehearsal->lag_ticks = (int)round(
        clamp(random_bell(&bot->random, tiredness * bot->skill.timing_s) / bot->dt, -99, 99));
}

bool carom_rehearsal_step(carom_bot *bot) {
    const carom_game *copy = bot->trial.game;
    const carom_controls controls = controls_at(bot, &bot->rehearsal.tried, copy, tick_of(copy));
    carom_trial_control(bot, bot->id, &controls);
    return carom_trial_step(bot);
}

void carom_rehearsal_judge(carom_bot *bot, double worth) {
    bot_rehearsal *rehearsal = &bot->rehearsal;
    const bot_move *tried = &rehearsal->tried;
    const uint64_t now = tick_of(bot->game);
    const bool is_late = (tried->swing < now && tried->swing < tried->recover) ||
                         (tried->press < now && tried->buttons != 0);
    rehearsal->is_trying = false;
    if (is_late || worth <= rehearsal->best.worth) return;
    rehearsal->best = *tried;
    rehearsal->best.worth = worth;
}

bool carom_rehearsal_is_open(const carom_bot *bot) {
    const bot_rehearsal *rehearsal = &bot->rehearsal;
    const bot_move *best = &rehearsal->best;
    const uint64_t tick = carom_rehearsal_tick(bot);
    const bool has_begun = (tick >= best->swing && best->swing < best->recover) ||
                           (tick >= best->press && best->buttons != 0);
    return may_think(bot) && !has_begun &&
           (rehearsal->is_trying || rehearsal->tries < bot->skill.tries);
}

uint64_t carom_rehearsal_tick(const carom_bot *bot) {
    const int64_t tick = (int64_t)tick_of(bot->game) - bot->rehearsal.lag_ticks;
    return tick > 0 ? (uint64_t)tick : 0;
}

carom_controls carom_rehearsal_play(const carom_bot *bot) {
    bot_move move = bot->rehearsal.best;
    const carom_vec2 slip =
        carom_scale(perpendicular(unit(bot->gravity)), bot->rehearsal.slip * bot->bat->radius);
    move.stand = carom_add(move.stand, slip);
    move.through = carom_add(move.through, slip);
    return controls_at(bot, &move, bot->game, carom_rehearsal_tick(bot));
}
