// Planning a stroke, and moving the bat through it.
#include "core/bots/bot.h"

/// How long the bat is in its swing before the contact.
static const double SWING_S = 0.05;

/// The room that a bat leaves as it goes around a ball, in the sum of their radii.
static const double BERTH = 1.15;

enum { FOLLOW_THROUGH_TICKS = 2, DIG_TRIES = 12, CORNER_WAYS = 16 };

/// The share of a tick for which a tap is on the ball.
static const double TAP_SHARE = 0.02;

static int swing_ticks(const carom_bot *bot) {
    return (int)clamp(SWING_S / bot->dt + 0.5, 1.0, 64.0);
}

static double reach(const carom_bot *bot) {
    return bot->bat->radius + bot->prediction.def.radius;
}

static double gap_to_range(const carom_bot *bot, carom_vec2 point) {
    return distance(box_nearest(bot->range, point), point);
}

carom_vec2 carom_stroke_start(const carom_bot *bot, const bot_stroke *stroke) {
    return add_scaled(stroke->contact, stroke->normal, -stroke->speed * swing_ticks(bot) * bot->dt);
}

// ---- Moving -------------------------------------------------------------------------------------

static bool ball_is_between(const carom_bot *bot, carom_vec2 ball, carom_vec2 place) {
    const carom_vec2 way = carom_sub(place, bot->hand);
    return carom_dot(way, carom_sub(ball, bot->hand)) > 0.0 &&
           carom_dot(way, carom_sub(ball, place)) < 0.0 &&
           distance_to_segment(ball, bot->hand, place) < BERTH * reach(bot);
}

/// A point ahead on the tangent to the berth around the ball, on its left or right by `side`.
static carom_vec2 way_around(const carom_bot *bot, carom_vec2 ball, double side) {
    const double length = distance(ball, bot->hand), berth = 1.05 * BERTH * reach(bot);
    const carom_vec2 toward = unit(carom_sub(ball, bot->hand));
    const double sine = length > berth ? berth / length : 1.0;
    const double ahead = length > berth ? sqrt(1.0 - sine * sine) : -0.3;
    const carom_vec2 heading =
        add_scaled(carom_scale(toward, ahead), perpendicular(toward), side * sine);
    return add_scaled(bot->hand, heading, fmax(length * ahead, 0.5 * berth));
}

static carom_vec2 step_toward(const carom_bot *bot, carom_vec2 place) {
    const carom_vec2 way = carom_sub(box_nearest(bot->range, place), bot->hand);
    return add_scaled(bot->hand, unit(way), fmin(carom_length(way), bot->top_speed * bot->dt));
}

carom_vec2 carom_stroke_walk(const carom_bot *bot, carom_vec2 place) {
    const bot_prediction *prediction = &bot->prediction;
    if (prediction->count < 2) return step_toward(bot, place);
    const carom_vec2 ball = predicted_at(prediction, 1).position;
    const bool is_coming =
        carom_dot(predicted_at(prediction, 1).velocity, carom_sub(bot->hand, ball)) > 0.0;
    // There is no stepping aside for a ball that is on its way in.
    if ((prediction->threatens && is_coming) || !ball_is_between(bot, ball, place))
        return step_toward(bot, place);
    const double turn = carom_cross(carom_sub(ball, bot->hand), carom_sub(place, bot->hand));
    const carom_vec2 near = way_around(bot, ball, turn < 0.0 ? -1.0 : 1.0);
    const carom_vec2 far = way_around(bot, ball, turn < 0.0 ? 1.0 : -1.0);
    return step_toward(bot, gap_to_range(bot, near) <= gap_to_range(bot, far) ? near : far);
}

carom_vec2 carom_stroke_play(carom_bot *bot) {
    bot_stroke *stroke = &bot->stroke;
    const int left = --stroke->ticks;
    stroke->planned = left > (stroke->is_tap ? 0 : -FOLLOW_THROUGH_TICKS);
    if (left >= swing_ticks(bot)) return carom_stroke_walk(bot, carom_stroke_start(bot, stroke));
    return step_toward(
        bot, add_scaled(stroke->contact, stroke->normal, -stroke->speed * left * bot->dt));
}

// ---- Planning -----------------------------------------------------------------------------------

/// A bat on a rail meets the ball between two ticks, so the contact may slide along the ball's way
/// by up to a tick. Returns whether it then lies in the bat's range.
static bool fit_contact(const carom_bot *bot, carom_vec2 velocity, carom_vec2 *contact) {
    const carom_vec2 short_by = carom_sub(box_nearest(bot->range, *contact), *contact);
    const double square = carom_dot(short_by, short_by), closing = carom_dot(velocity, short_by);
    if (square == 0.0) return true;
    if (closing * bot->dt < square) return false;
    *contact = add_scaled(*contact, velocity, square / closing);
    return gap_to_range(bot, *contact) < 0.01 * reach(bot);
}

static bool has_time(const carom_bot *bot, const bot_stroke *stroke) {
    const carom_vec2 start = box_nearest(bot->range, carom_stroke_start(bot, stroke));
    const bool detour = ball_is_between(bot, predicted_at(&bot->prediction, 0).position, start);
    const double way = distance(bot->hand, start) + (detour ? 2.0 * reach(bot) : 0.0);
    const int swing = stroke->speed > 0.0 ? swing_ticks(bot) : 0;
    return way <= bot->top_speed * bot->dt * (stroke->ticks - swing);
}

static bot_stroke stroke_along(const carom_bot *bot, size_t ticks, carom_vec2 normal,
                               double speed) {
    const bot_sample ball = predicted_at(&bot->prediction, ticks);
    bot_stroke stroke = {.ticks = (int)ticks, .normal = normal, .speed = speed};
    stroke.contact = add_scaled(ball.position, normal, -reach(bot));
    stroke.planned = speed > carom_dot(ball.velocity, normal) &&
                     fit_contact(bot, ball.velocity, &stroke.contact);
    return stroke;
}

// A bat moving at u along the normal n turns a ball's velocity v into w = v + (1 + e)(u - v.n) n.
// So for a wanted w, n lies along w - v, and u = v.n + |w - v| / (1 + e).
static bot_stroke stroke_for(const carom_bot *bot, size_t ticks, bot_shot shot) {
    const ball_definition *def = &bot->prediction.def;
    const bot_sample ball = predicted_at(&bot->prediction, ticks);
    const double e =
        fmin(def->restitution * bot->bat->restitution, isinf(def->max_speed) ? 1.0 : 4.0);
    carom_vec2 heading = unit(carom_sub(shot.point, ball.position));
    heading = unit(add_scaled(heading, perpendicular(heading), shot.wobble));

    const double hardest = bot->skill.power * fmin(def->max_speed, (1.0 + e) * bot->top_speed);
    const double wanted = fmin(shot.speed, hardest);
    // The last of these needs no swing: the ball's own speed is turned about.
    const double speeds[] = {wanted, 0.6 * wanted, e * carom_length(ball.velocity)};
    for (size_t i = 0; i < 3; i++) {
        const carom_vec2 change = carom_sub(carom_scale(heading, speeds[i]), ball.velocity);
        const carom_vec2 normal = unit(change);
        const double u = carom_dot(ball.velocity, normal) + carom_length(change) / (1.0 + e);
        if (u > 1.001 * bot->top_speed) continue;
        const bot_stroke stroke = stroke_along(bot, ticks, normal, i == 2 ? 0.0 : fmax(u, 0.0));
        const double cramp = gap_to_range(bot, carom_stroke_start(bot, &stroke));
        const bool has_room = cramp <= 0.5 * stroke.speed * SWING_S + 0.01 * reach(bot);
        const bool is_firm = i < 2 || speeds[i] > 0.2 * wanted;
        if (stroke.planned && has_room && is_firm && has_time(bot, &stroke)) return stroke;
    }
    return (bot_stroke){0};
}

/// Gets in the ball's way, at the point of its path where the bat is least late.
static bot_stroke block(const carom_bot *bot) {
    bot_stroke best = {0};
    double least = INFINITY;
    for (size_t ticks = 1; ticks < bot->prediction.count; ticks++) {
        const carom_vec2 back =
            carom_scale(unit(predicted_at(&bot->prediction, ticks).velocity), -1.0);
        bot_stroke stroke = stroke_along(bot, ticks, back, 0.0);
        // By the edge of its range the bat cannot meet the ball squarely, but can still meet it.
        const double miss = gap_to_range(bot, stroke.contact);
        stroke.contact = box_nearest(bot->range, stroke.contact);
        const double late = distance(bot->hand, stroke.contact) - bot->top_speed * bot->dt * ticks;
        const double cost = fmax(late, 0.0) + miss;
        if (miss > 0.7 * reach(bot) || cost >= least) continue;
        best = stroke;
        best.planned = true;
        least = cost;
    }
    return best;
}

/// Whether walls stop the ball in all but a quarter of the directions, as in a square corner.
static bool is_cornered(carom_bot *bot, carom_vec2 ball) {
    const ball_definition *def = &bot->prediction.def;
    const carom_box inside = box_grown(table_box(bot), -0.9 * def->radius);
    int open = 0;
    for (int i = 0; i < CORNER_WAYS; i++) {
        const carom_vec2 to =
            add_scaled(ball, carom_direction(2.0 * M_PI * i / CORNER_WAYS), 4.0 * def->radius);
        open += (!bot->scene->world.border || vec_equal(box_nearest(inside, to), to)) &&
                carom_route_is_open(bot, def->layers, 0.9 * def->radius, ball, to);
    }
    return open <= CORNER_WAYS / 4 + 1;
}

/// A bat that follows through pins a ball in a corner. So it strikes at full speed as a tick ends,
/// and is on its way back by the time that the ball is.
static bot_stroke as_tap(const carom_bot *bot, bot_stroke stroke) {
    stroke.is_tap = true;
    stroke.speed = bot->top_speed;
    stroke.ticks += stroke.planned ? swing_ticks(bot) : 0;
    stroke.contact = add_scaled(stroke.contact, stroke.normal, TAP_SHARE * stroke.speed * bot->dt);
    return stroke;
}

/// Plays a ball that lies too awkwardly for a proper shot, from whichever side there is room.
/// The more strokes have failed, the less it matters where the ball goes.
static bot_stroke dig_out(carom_bot *bot, size_t ticks, bot_shot shot) {
    const carom_vec2 ball = predicted_at(&bot->prediction, ticks).position;
    const carom_vec2 wanted = unit(carom_sub(shot.point, ball));
    bot_stroke best = {0};
    double most = -INFINITY;
    for (int i = 0; i <= DIG_TRIES; i++) {
        // The first try is straight out from the range, which fits if anything does.
        const carom_box *r = &bot->range;
        carom_vec2 normal = carom_sub(ball, box_nearest(*r, ball));
        if (i > 0 || carom_length(normal) == 0.0) {
            normal.x = random_within(&bot->random, 1.0);
            normal.y = random_within(&bot->random, 1.0);
        }
        const bot_stroke stroke = stroke_along(bot, ticks, unit(normal), 0.5 * bot->top_speed);
        const double worth = carom_dot(stroke.normal, wanted) +
                             random_within(&bot->random, 0.5 * fmin(bot->misses, 6.0));
        if (!stroke.planned || worth <= most || !has_time(bot, &stroke)) continue;
        best = stroke;
        most = worth;
    }
    return bot->misses > 0 && is_cornered(bot, ball) ? as_tap(bot, best) : best;
}

bot_stroke carom_stroke_plan(carom_bot *bot, const carom_view *view, size_t horizon) {
    const bot_prediction *prediction = &bot->prediction;
    const size_t end = horizon < prediction->count ? horizon : prediction->count;
    const size_t patience = (size_t)clamp(0.4 / bot->dt, 1.0, 1e3);
    size_t first = 0, last = 0;
    bot_shot shot = {0};
    for (size_t ticks = 1; ticks < end; ticks++) {
        const carom_vec2 ball = predicted_at(prediction, ticks).position;
        const double way = distance(bot->hand, ball) - reach(bot);
        if (way > bot->top_speed * bot->dt * ticks || gap_to_range(bot, ball) > 2.0 * reach(bot)) {
            continue;
        }
        if (first == 0) shot = carom_aim(bot, view, ball);
        first = first ? first : ticks;
        last = ticks;
        // After a few misses most strokes are digs, since a wall may be in the bat's way.
        const bool digs = bot->misses >= 2 && bot->misses % 3 != 1;
        const bot_stroke stroke = digs ? (bot_stroke){0} : stroke_for(bot, ticks, shot);
        if (stroke.planned) return stroke;
    }
    if (prediction->threatens) return block(bot);
    if (first == 0) return (bot_stroke){0};
    return dig_out(bot, first + patience < last ? first + patience : last, shot);
}
