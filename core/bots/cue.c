// Playing a cue. While it seems to study the table, the bot tries shots on a copy of the game.
// Then it shows its aim, and plays the best of them, a little off.
#include "core/bots/cue.h"

#include <stdlib.h>

/// How long it tries shots for, and then how long it shows its aim.
static const double STUDY_S = 1.8, AIM_S = 0.7;

/// A pool ball's radius, in table lengths.
static const double USUAL_RADIUS = 0.01;

/// What is added to a shot's gain, where a point is 1. Nearing the goal is worth up to NEARING.
static const double KEEPING_TURN = 0.4, GIVING_HAND = -0.5, NEARING = 0.45, STIRRING = 0.02;

/// How often a shot that would be the best is played.
enum { CHECKS = 3 };

// ---- Reading the table --------------------------------------------------------------------------

static carom_controls controls_of(const bot_cue *cue, const stroke *s) {
    return (carom_controls){
        .size = sizeof(carom_controls),
        .given = CAROM_CONTROL_SHOT | (cue->hand.is_given ? CAROM_CONTROL_PLACE : 0),
        .shot = {cue->ball.id, carom_scale(s->heading, s->speed)},
        .place = s->from,
    };
}

static bool may_strike(const carom_bot *bot, carom_id ball) {
    const carom_controls shot = {sizeof shot, CAROM_CONTROL_SHOT, .shot.ball = ball};
    const char *field = NULL;
    return !carom_game_fault(bot->game, bot->id, &shot, &field);
}

/// The ball in hand, or else one that does not score, or else the nearest. NULL if there is none.
static const carom_ball *choose_ball(const carom_bot *bot, const carom_view *view) {
    const carom_ball *best = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < view->ball_count; i++) {
        const carom_ball *ball = &view->balls[i];
        if (!may_strike(bot, ball->id)) continue;
        if (hand_holds(&bot->game->calls.hand, ball->id)) return ball;
        const double cost = distance(ball->position, view->bats[bot->id].position) +
                            (bot->game->balls[i].def->scores ? 4.0 * bot->table_length : 0.0);
        if (cost < least) best = ball;
        least = fmin(least, cost);
    }
    return best;
}

// ---- Trying them --------------------------------------------------------------------------------

/// Large balls forgive more, so the error grows with them, and each strength misses as often.
static double tremor(const carom_bot *bot) {
    return bot->skill.tremor *
           clamp(bot->cue->ball.radius / (USUAL_RADIUS * bot->table_length), 1.0, 2.5);
}

/// A hand errs more in pace than in line.
static stroke off_by(stroke s, double line, double pace) {
    s.heading = turned(s.heading, line);
    s.speed *= 1.0 + 4.0 * pace;
    return s;
}

/// From 0 at the destination down to -1.
static double nearness(carom_bot *bot, carom_vec2 point) {
    const double length = carom_route_length(bot, bot->ball_route, point);
    return isinf(length) ? -1.0 : -length / (length + 0.2 * bot->table_length);
}

/// A shot that would be the best is played again, as far off to each side as the bot's hand may
/// be. It is worth the mean, so that a fluke counts for little.
static void weigh(carom_bot *bot, double worth, bool pays) {
    bot_cue *cue = bot->cue;
    cue->pays = pays && (cue->pays || cue->checks == 0);
    cue->checks += 1;
    cue->tried.worth += (worth - cue->tried.worth) / cue->checks;
    const bool is_better = cue->tried.worth > cue->best.worth;
    if (is_better && bot->skill.checks && cue->checks < CHECKS) return;
    cue->checks = 0;
    if (is_better) cue->best = cue->tried;
    // Pots are tried in order of ease, so the first that pays is the likeliest to come off.
    if (is_better && cue->pays) cue->stage = CUE_SURE;
}

/// The ball of the pot that is being tried.
static carom_ball object_in_copy(const carom_bot *bot) {
    carom_ball object = {.presence = CAROM_OUT};
    carom_ball_get(bot->trial.game->world, bot->cue->pots[bot->cue->pots_tried - 1].object.id,
                   &object);
    return object;
}

static void judge(carom_bot *bot) {
    bot_cue *cue = bot->cue;
    const carom_game *copy = bot->trial.game;
    const double gain = carom_trial_gain(bot);
    const bool keeps_turn = copy->state.turn == bot->game->state.turn;
    const bool gives_hand = copy->calls.hand.is_given && !carom_hand_is_of(copy, bot->id);
    double worth = gain;
    if (cue->has_destination) worth += NEARING * nearness(bot, cue->last_seen);
    if (!bot->trial.advice.has_place) {
        worth += KEEPING_TURN * keeps_turn + GIVING_HAND * gives_hand +
                 STIRRING * cue->tried.speed / carom_cue_full_speed(bot);
    }
    weigh(bot, worth, gain > 0.0 && (keeps_turn || copy->state.phase == CAROM_PHASE_OVER));

    if (cue->is_new_pot && object_in_copy(bot).presence != CAROM_IN_PLAY) cue->is_new_pot = false;
}

static void begin_trial(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    if (cue->checks == 0) {
        cue->tried = carom_cue_next_stroke(bot, view);
        cue->tried.worth = 0.0;
        cue->departure = carom_vec(0.0, 0.0);
        if (cue->tries++ == 0) cue->best = cue->tried;
        if (cue->tries == 1) cue->best.worth = -INFINITY;
    }
    const double side = cue->checks == 0 ? 0.0 : cue->checks % 2 ? 1.5 : -1.5;
    const stroke s = off_by(cue->tried, side * tremor(bot), side * bot->skill.tremor);
    const carom_controls shot = controls_of(cue, &s);
    cue->is_trying = carom_trial_rewind(bot) && carom_trial_control(bot, bot->id, &shot);
    cue->last_seen = cue->tried.from;
    if (!cue->is_trying) cue->checks = 0;
}

static void continue_trial(carom_bot *bot) {
    bot_cue *cue = bot->cue;
    const carom_game *copy = bot->trial.game;
    cue->is_trying = carom_trial_step(bot);
    if (!cue->is_trying) cue->checks = 0;
    if (!cue->is_trying) return;
    if (!copy->calls.shot.rolling) {
        cue->is_trying = false;
        judge(bot);
        return;
    }
    carom_ball ball;
    if (carom_ball_get(copy->world, cue->ball.id, &ball) == CAROM_OK)
        cue->last_seen = ball.position;
    if (cue->is_new_pot && vec_is_zero(cue->departure))
        cue->departure = unit(object_in_copy(bot).velocity);
}

/// The ball goes to the script's place or a goal, or with nothing else to pot to the nearest
/// pocket.
static void find_destination(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    const game_calls *calls = &bot->game->calls;
    bot_journey *journey = &cue->journey;
    *journey = (bot_journey){
        .radius = cue->ball.radius, body_of(bot, cue->ball.id)->layers, table_box(bot)};
    cue->has_destination = carom_trial_destination(bot, cue->ball.position, &journey->to);
    bool is_alone = !cue->has_destination;
    for (size_t i = 0; i < view->ball_count; i++) is_alone &= !is_object(bot, &view->balls[i]);
    for (size_t i = 0; is_alone && i < bot->scene->pocket_count; i++) {
        const carom_vec2 pocket = bot->scene->pockets[i].centre, from = cue->ball.position;
        if (i == 0 || distance(from, pocket) < distance(from, journey->to)) journey->to = pocket;
        cue->has_destination = true;
    }
    const carom_box both = box_between(cue->ball.position, journey->to);
    if (calls->has_view && box_is_inside(&both, &calls->view)) journey->bounds = calls->view;
}

/// Obstacles may move, so shots are tried from the tick at which the real one will be played.
static void foresee(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    const carom_game *copy = bot->trial.game;
    if (tick_of(copy) < cue->shot_tick && carom_trial_step(bot)) return;
    const bool is_ready = carom_trial_start_from(bot, copy);
    cue->stage = !is_ready ? CUE_SURE : cue->has_destination ? CUE_ROUTING : CUE_SEARCHING;
    if (!cue->has_destination) carom_cue_find_pots(bot, view);
}

static void study(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    while (may_think(bot) && cue->stage != CUE_SURE) {
        if (cue->stage == CUE_FORESEEING) {
            foresee(bot, view);
        } else if (cue->stage == CUE_ROUTING) {
            if (!carom_route_plan(bot, &bot->ball_route, &cue->journey)) return;
            cue->stage = CUE_SEARCHING;
        } else if (cue->is_trying) {
            continue_trial(bot);
        } else {
            begin_trial(bot, view);
        }
    }
}

// ---- A turn -------------------------------------------------------------------------------------

static void begin_turn(carom_bot *bot, const carom_view *view, const carom_ball *ball) {
    bot_cue *cue = bot->cue;
    const ball_in_hand *hand = &bot->game->calls.hand;
    *cue = (bot_cue){.ball = *ball, .hand = hand_holds(hand, ball->id) ? *hand : (ball_in_hand){0}};
    cue->aim_tick = tick_of(bot->game) + carom_scene_ticks(bot->scene, STUDY_S);
    cue->shot_tick = cue->aim_tick + carom_scene_ticks(bot->scene, AIM_S);
    cue->stage = carom_trial_start_from(bot, bot->game) ? CUE_FORESEEING : CUE_SURE;
    find_destination(bot, view);
    cue->best =
        (stroke){ball->position, carom_vec(1.0, 0.0), .speed = 0.5 * carom_cue_full_speed(bot)};
}

/// Others see the aim as a target behind the ball, which draws back as the power grows.
static carom_controls show_aim(carom_bot *bot, const carom_view *view) {
    const stroke *best = &bot->cue->best;
    const double back =
        (2.0 + 6.0 * sqrt(best->speed / carom_cue_full_speed(bot))) * bot->cue->ball.radius;
    const carom_vec2 target = add_scaled(best->from, best->heading, -back);
    const bool shows = bot->cue->tries > 0 && !vec_equal(target, view->bats[bot->id].target);
    return shows ? controls_toward(target) : (carom_controls){sizeof(carom_controls)};
}

static carom_controls shoot(carom_bot *bot) {
    bot_cue *cue = bot->cue;
    const double line = random_bell(&bot->random, tremor(bot));
    const stroke s = off_by(cue->best, line, random_bell(&bot->random, bot->skill.tremor));
    cue->stage = CUE_IDLE;
    carom_controls controls = controls_of(cue, &s);
    controls.given = CAROM_CONTROL_SHOT;
    return controls;
}

static bool is_still_its_shot(const carom_bot *bot) {
    const bot_cue *cue = bot->cue;
    return cue && cue->stage != CUE_IDLE && may_strike(bot, cue->ball.id) &&
           hand_holds(&bot->game->calls.hand, cue->ball.id) == cue->hand.is_given;
}

carom_controls carom_cue_play(carom_bot *bot, const carom_view *view) {
    const carom_controls nothing = {sizeof nothing};
    if (!is_still_its_shot(bot)) {
        if (bot->cue) bot->cue->stage = CUE_IDLE;
        const bool waits = !view->bats[bot->id].present || bot->game->calls.shot.rolling;
        const carom_ball *ball = waits ? NULL : choose_ball(bot, view);
        if (ball && !bot->cue) bot->cue = malloc(sizeof *bot->cue);
        if (!ball || !bot->cue) return nothing;
        begin_turn(bot, view, ball);
    }
    bot_cue *cue = bot->cue;
    const uint64_t now = tick_of(bot->game);
    if (now >= cue->shot_tick) return shoot(bot);
    if (now < cue->aim_tick) {
        study(bot, view);
        return nothing;
    }
    carom_controls controls = show_aim(bot, view);
    carom_ball ball;
    carom_ball_get(bot->game->world, cue->ball.id, &ball);
    if (cue->hand.is_given && distance(ball.position, cue->best.from) > 1e-3 * ball.radius &&
        carom_game_spot_is_free(bot->game, ball.id, cue->best.from)) {
        controls.given |= CAROM_CONTROL_PLACE;
        controls.place = cue->best.from;
    }
    return controls;
}
