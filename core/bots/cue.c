// Playing a cue. While it seems to study the table, the bot tries shots on a copy: the pots that
// look easiest, then chance shots and variations of the best. It plays the best, a little off.
#include "core/bots/bot.h"

#include <stdlib.h>

/// How long it tries shots for, and then how long it shows its aim.
static const double STUDY_S = 1.8, AIM_S = 0.7;

/// The hardest shot of a cue with no `max_speed`, in table lengths a second.
static const double FULL_POWER = 3.0;

/// A pool ball's radius, in table lengths.
static const double USUAL_RADIUS = 0.01;

/// The least cosine of a pot's cut.
static const double CUT_MIN = 0.15;

/// What is added to a shot's gain, where a point is 1. Nearing the goal is worth up to NEARING.
static const double KEEPING_TURN = 0.4, GIVING_HAND = -0.5, NEARING = 0.45, STIRRING = 0.02;

enum { POTS_MAX = 40, SPOTS_ON_LINE = 7, CHECKS = 3 };

typedef struct stroke {
    carom_vec2 from; ///< Where the ball lies, or is placed.
    carom_vec2 heading, tip;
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
    const pot *pot;       ///< If the shot is a first try at one.
    carom_vec2 departure; ///< The way that its ball set off.
};

// ---- Reading the table --------------------------------------------------------------------------

static carom_controls controls_of(const bot_cue *cue, const stroke *s) {
    return (carom_controls){
        .size = sizeof(carom_controls),
        .given = CAROM_CONTROL_SHOT | (cue->hand.is_given ? CAROM_CONTROL_PLACE : 0),
        .shot = {cue->ball.id, carom_scale(s->heading, s->speed), s->tip},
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

static const ball_definition *body_of(const carom_bot *bot, carom_id ball) {
    return &carom_game_find_ball(bot->game, ball)->def->body;
}

static bool is_object(const carom_bot *bot, const carom_ball *ball) {
    const carom_id struck = bot->cue->ball.id;
    return ball->id != struck && ball->presence == CAROM_IN_PLAY &&
           layers_meet(body_of(bot, ball->id)->layers, body_of(bot, struck)->layers) &&
           !carom_ball_is_scenery(bot->game, ball);
}

static double full_speed(const carom_bot *bot) {
    return isinf(bot->bat->max_speed) ? FULL_POWER * bot->table_length : bot->bat->max_speed;
}

/// Roughly the speed at which a ball runs this far. Slowing at a, that is sqrt(2 a length), and a
/// sphere first loses k / (1 + k) of it in starting to roll.
static double speed_for(const carom_bot *bot, double length) {
    const ball_definition *ball = body_of(bot, bot->cue->ball.id);
    const carom_surface surface = bot->scene->surface;
    const double braking = ball->rolls ? surface.rolling : surface.sliding;
    const double speed = sqrt(2.0 * braking * length) * (ball->rolls ? 1.4 : 1.0) +
                         damping_rate(bot, ball->damping) * length;
    return speed > 0.0 ? fmin(speed, full_speed(bot)) : 0.5 * full_speed(bot);
}

// ---- Pots ---------------------------------------------------------------------------------------

/// Where the struck ball must be, to send the object along `onward`.
static carom_vec2 ghost_of(const bot_cue *cue, const carom_ball *object, carom_vec2 onward) {
    return add_scaled(object->position, onward, -(object->radius + cue->ball.radius));
}

static void rank_pot(bot_cue *cue, pot found) {
    size_t at = cue->pot_count;
    if (at == POTS_MAX && found.ease <= cue->pots[--at].ease) return;
    cue->pot_count = at + 1;
    for (; at > 0 && cue->pots[at - 1].ease < found.ease; at--) cue->pots[at] = cue->pots[at - 1];
    cue->pots[at] = found;
}

/// The places from which to try a pot: where the ball lies, or else those that its hand allows.
static size_t list_spots(const bot_cue *cue, carom_vec2 ghost, carom_vec2 onward,
                         carom_vec2 spots[SPOTS_ON_LINE]) {
    const ball_in_hand *hand = &cue->hand;
    const size_t count = !hand->is_given ? 1 : hand->is_line ? SPOTS_ON_LINE : 2;
    for (size_t i = 0; i < count; i++) {
        const double share = (double)i / (SPOTS_ON_LINE - 1), back = 6.0 - 3.5 * (double)i;
        const carom_vec2 wanted =
            hand->is_line ? add_scaled(hand->from, carom_sub(hand->to, hand->from), share)
                          : add_scaled(ghost, onward, -back * cue->ball.radius);
        spots[i] = hand->is_given ? carom_hand_nearest(hand, wanted) : cue->ball.position;
    }
    return count;
}

/// An error in the aim grows with the way to the ball and again with the way to the pocket, and
/// more so in a thin cut.
static void find_pot(carom_bot *bot, const carom_view *view, pot found) {
    bot_cue *cue = bot->cue;
    const carom_ball *object = &found.object;
    const carom_vec2 onward = unit(carom_sub(found.mouth, object->position));
    const carom_vec2 ghost = ghost_of(cue, object, onward);
    const double second = distance(object->position, found.mouth) + 4.0 * object->radius;
    carom_vec2 spots[SPOTS_ON_LINE];
    for (size_t i = list_spots(cue, ghost, onward, spots); i-- > 0;) {
        const double cut = carom_dot(unit(carom_sub(ghost, spots[i])), onward);
        const double ease = cut / ((distance(spots[i], ghost) + 8.0 * object->radius) * second);
        if (cut < CUT_MIN || ease <= found.ease) continue;
        bot->work += 1 + view->ball_count / 4;
        if (!carom_aim_is_clear(view, &cue->ball, object->id, spots[i], ghost) ||
            (cue->hand.is_given && !carom_game_spot_is_free(bot->game, cue->ball.id, spots[i]))) {
            continue;
        }
        found.ease = ease;
        found.from = spots[i];
    }
    if (found.ease > 0.0) rank_pot(cue, found);
}

static void find_pots(carom_bot *bot, const carom_view *view) {
    const carom_model *scene = bot->scene;
    for (size_t i = 0; i < view->ball_count && i < POCKET_BALLS_MAX; i++) {
        const carom_ball *object = &view->balls[i];
        if (!is_object(bot, object)) continue;
        const carom_ball as_object = {bot->cue->ball.id, .radius = object->radius};
        for (size_t p = 0; p < scene->pocket_count && p < POCKETS_MAX; p++) {
            pot found = {*object};
            bot->work += 2;
            if (carom_aim_find_mouth(scene, &scene->pockets[p], object, &found.mouth) &&
                carom_aim_is_clear(view, &as_object, object->id, object->position, found.mouth)) {
                find_pot(bot, view, found);
            }
        }
    }
}

// ---- Shots to try -------------------------------------------------------------------------------

static stroke stroke_for_pot(carom_bot *bot, const pot *p, carom_vec2 onward) {
    const carom_vec2 way = carom_sub(ghost_of(bot->cue, &p->object, onward), p->from);
    const double cut = fmax(carom_dot(unit(way), onward), CUT_MIN);
    const double length = carom_length(way) + distance(p->object.position, p->mouth) / square(cut);
    const double spare = random_between(&bot->random, 2.0, 5.0);
    return (stroke){p->from, unit(way), .speed = speed_for(bot, spare * length)};
}

/// Friction between the balls throws the object off its line, so a pot that failed is tried once
/// more, aimed off by as much the other way, and struck another way.
static stroke stroke_again(carom_bot *bot, const pot *p) {
    const carom_vec2 wanted = unit(carom_sub(p->mouth, p->object.position));
    stroke s =
        stroke_for_pot(bot, p, unit(carom_sub(carom_scale(wanted, 2.0), bot->cue->departure)));
    s.speed = bot->cue->tried.speed;
    return s;
}

static carom_vec2 any_spot(carom_bot *bot) {
    const bot_cue *cue = bot->cue;
    const ball_in_hand *hand = &cue->hand;
    if (!hand->is_given) return cue->ball.position;
    const double x = random_between(&bot->random, 0.0, 1.0);
    const double y = hand->is_line ? x : random_between(&bot->random, 0.0, 1.0);
    const carom_vec2 span = carom_sub(hand->to, hand->from);
    const carom_vec2 spot = carom_add(hand->from, carom_vec(x * span.x, y * span.y));
    return carom_game_spot_is_free(bot->game, cue->ball.id, spot) ? spot : cue->ball.position;
}

/// A shot along the route, or else at some ball. The later the try, the wilder it is.
static stroke chance_stroke(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    const double power = random_between(&bot->random, 0.3, 1.0);
    stroke s = {any_spot(bot), carom_vec(1.0, 0.0), .speed = square(power) * full_speed(bot)};
    double spread = M_PI;
    const carom_ball *ball = NULL;
    for (int i = 0; i < 8 && !(ball && is_object(bot, ball)); i++) {
        ball = &view->balls[random_bits(&bot->random) % view->ball_count];
    }
    if (cue->has_destination) {
        const carom_vec2 to = carom_route_heading(bot, &bot->ball_route, &cue->journey, s.from);
        const double length = fmax(distance(s.from, cue->journey.to), distance(s.from, to));
        s.heading = unit(carom_sub(to, s.from));
        if (cue->tries % 3 != 2) s.speed = speed_for(bot, (0.6 + 2.0 * square(power)) * length);
        spread = fmin(0.02 * cue->tries * (cue->tries % 4), M_PI);
    } else if (is_object(bot, ball) && cue->tries % 5 != 4) {
        s.heading = unit(carom_sub(ball->position, s.from));
        spread = fmin((ball->radius + cue->ball.radius) / distance(ball->position, s.from), 1.0);
    }
    s.heading = turned(s.heading, random_within(&bot->random, spread));
    return s;
}

/// With nothing on, as at a break, the first thought is to hit the nearest ball full and hard.
static stroke smash(carom_bot *bot, const carom_view *view) {
    stroke s = {any_spot(bot), carom_vec(1.0, 0.0), .speed = full_speed(bot)};
    double least = INFINITY;
    for (size_t i = 0; i < view->ball_count; i++) {
        const carom_vec2 way = carom_sub(view->balls[i].position, s.from);
        if (!is_object(bot, &view->balls[i]) || carom_length(way) >= least) continue;
        least = carom_length(way);
        s.heading = unit(way);
    }
    return s;
}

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

static stroke vary_best(carom_bot *bot) {
    stroke s = bot->cue->best;
    const double scale = square(random_between(&bot->random, 0.2, 1.0));
    s.heading = turned(s.heading, random_bell(&bot->random, 0.06 * scale));
    s.speed = fmin(s.speed * (1.0 + random_bell(&bot->random, 0.2 * scale)), full_speed(bot));
    return s;
}

static stroke next_stroke(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    const pot *last = cue->pot;
    cue->pot = NULL;
    if (last && !vec_is_zero(cue->departure)) return stroke_again(bot, last);
    if (cue->pots_tried < cue->pot_count) {
        const pot *p = cue->pot = &cue->pots[cue->pots_tried++];
        return stroke_for_pot(bot, p, unit(carom_sub(p->mouth, p->object.position)));
    }
    if (cue->tries == 0 && !cue->has_destination) return smash(bot, view);
    const bool refines = cue->has_destination && cue->tries >= 4 && cue->tries % 2 == 0;
    return refines ? vary_best(bot) : chance_stroke(bot, view);
}

// ---- Trying them --------------------------------------------------------------------------------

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
    if (is_better && bot->skill.banks && cue->checks < CHECKS) return;
    cue->checks = 0;
    if (is_better) cue->best = cue->tried;
    // Pots are tried in order of ease, so the first that pays is the likeliest to come off.
    if (is_better && cue->pays) cue->stage = CUE_SURE;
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
                 STIRRING * cue->tried.speed / full_speed(bot);
    }
    weigh(bot, worth, gain > 0.0 && (keeps_turn || copy->state.phase == CAROM_PHASE_OVER));

    carom_ball object;
    const bool dropped =
        cue->pot && (carom_ball_get(copy->world, cue->pot->object.id, &object) != CAROM_OK ||
                     object.presence != CAROM_IN_PLAY);
    if (dropped) cue->pot = NULL;
}

static void begin_trial(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    if (cue->checks == 0) {
        cue->tried = next_stroke(bot, view);
        cue->tried.worth = 0.0;
        cue->departure = carom_vec(0.0, 0.0);
        if (cue->tries++ == 0) cue->best = cue->tried;
        if (cue->tries == 1) cue->best.worth = -INFINITY;
    }
    const double side = cue->checks == 0 ? 0.0 : cue->checks % 2 ? 1.0 : -1.0;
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
    if (cue->pot && vec_is_zero(cue->departure) &&
        carom_ball_get(copy->world, cue->pot->object.id, &ball) == CAROM_OK) {
        cue->departure = unit(ball.velocity);
    }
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
    if (!cue->has_destination) find_pots(bot, view);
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
    cue->best = (stroke){ball->position, carom_vec(1.0, 0.0), .speed = 0.5 * full_speed(bot)};
}

/// Others see the aim as a target behind the ball, which draws back as the power grows.
static carom_controls show_aim(carom_bot *bot, const carom_view *view) {
    const stroke *best = &bot->cue->best;
    const double back = (2.0 + 6.0 * sqrt(best->speed / full_speed(bot))) * bot->cue->ball.radius;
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
