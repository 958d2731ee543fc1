// Thinking of shots for a cue to try.
#include "core/bots/cue.h"

/// The hardest shot of a cue with no `max_speed`, in table lengths a second.
static const double FULL_POWER = 3.0;

/// The least cosine of a pot's cut.
static const double CUT_MIN = 0.15;

enum { SPOTS_ON_LINE = 7 };

double carom_cue_full_speed(const carom_bot *bot) {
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
    return speed > 0.0 ? fmin(speed, carom_cue_full_speed(bot)) : 0.5 * carom_cue_full_speed(bot);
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

void carom_cue_find_pots(carom_bot *bot, const carom_view *view) {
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
    stroke s = {any_spot(bot), carom_vec(1.0, 0.0),
                .speed = square(power) * carom_cue_full_speed(bot)};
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
    stroke s = {any_spot(bot), carom_vec(1.0, 0.0), .speed = carom_cue_full_speed(bot)};
    double least = INFINITY;
    for (size_t i = 0; i < view->ball_count; i++) {
        const carom_vec2 way = carom_sub(view->balls[i].position, s.from);
        if (!is_object(bot, &view->balls[i]) || carom_length(way) >= least) continue;
        least = carom_length(way);
        s.heading = unit(way);
    }
    return s;
}

static stroke vary_best(carom_bot *bot) {
    stroke s = bot->cue->best;
    const double scale = square(random_between(&bot->random, 0.2, 1.0));
    s.heading = turned(s.heading, random_bell(&bot->random, 0.06 * scale));
    s.speed =
        fmin(s.speed * (1.0 + random_bell(&bot->random, 0.2 * scale)), carom_cue_full_speed(bot));
    return s;
}

stroke carom_cue_next_stroke(carom_bot *bot, const carom_view *view) {
    bot_cue *cue = bot->cue;
    const bool has_missed = cue->is_new_pot && !vec_is_zero(cue->departure);
    cue->is_new_pot = !has_missed && cue->pots_tried < cue->pot_count;
    if (has_missed) return stroke_again(bot, &cue->pots[cue->pots_tried - 1]);
    if (cue->is_new_pot) {
        const pot *p = &cue->pots[cue->pots_tried++];
        return stroke_for_pot(bot, p, unit(carom_sub(p->mouth, p->object.position)));
    }
    if (cue->tries == 0 && !cue->has_destination) return smash(bot, view);
    const bool refines = cue->has_destination && cue->tries >= 4 && cue->tries % 2 == 0;
    return refines ? vary_best(bot) : chance_stroke(bot, view);
}
