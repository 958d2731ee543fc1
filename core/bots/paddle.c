// Playing a flat paddle: it waits where the ball will cross its line, and takes the ball off centre
// on the side that it wants it to go to.
#include "core/bots/bot.h"

/// How far from the paddle's middle the bot dares to take a ball, as a share of the way to an end.
static const double DARING = 0.7;

/// A ball that it has watched for long is judged well, so it also places the paddle this many times
/// its skill's slip wrong, in half lengths.
static const double SLIPS = 5.0;

static double half_length(const carom_bot *bot) {
    return 0.5 * carom_length(bot->bat->span);
}

/// Finds where the ball's centre will be when it first comes to the paddle's face.
static bool find_arrival(const carom_bot *bot, carom_vec2 *arrival) {
    const bot_prediction *prediction = &bot->prediction;
    const carom_vec2 home = bot->bat->position, across = perpendicular(unit(bot->bat->span));
    const double reach = bot->bat->radius + prediction->def.radius;
    carom_vec2 last = predicted_at(prediction, 0).position;
    const double side = carom_dot(carom_sub(last, home), across) < 0.0 ? -1.0 : 1.0;
    for (size_t ticks = 1; ticks < prediction->count; ticks++) {
        const carom_vec2 next = predicted_at(prediction, ticks).position;
        const double before = side * carom_dot(carom_sub(last, home), across) - reach;
        const double after = side * carom_dot(carom_sub(next, home), across) - reach;
        if (after <= 0.0 && after < before) {
            *arrival =
                add_scaled(last, carom_sub(next, last), fmax(before, 0.0) / (before - after));
            return true;
        }
        last = next;
    }
    return false;
}

/// Where along the paddle to take the ball, from -1 to 1. Against a rival, that is toward the end
/// of the table that they have left open.
static double choose_offset(carom_bot *bot, const carom_view *view, carom_vec2 arrival) {
    const carom_vec2 along = unit(bot->bat->span);
    const bot_shot shot = carom_aim(bot, view, arrival);
    const double lean = carom_dot(unit(carom_sub(shot.point, arrival)), along) + shot.wobble;
    return bot->skill.power * clamp(1.5 * lean + random_within(&bot->random, 0.2), -DARING, DARING);
}

/// A paddle that waited at the end of its range would take the ball alike each time, and a rally
/// could repeat for ever. So it stands a random way in.
static double within_range(carom_bot *bot, carom_vec2 arrival, double offset) {
    const carom_vec2 along = unit(bot->bat->span);
    const carom_vec2 place = add_scaled(arrival, along, -offset * half_length(bot));
    const double excess = carom_dot(carom_sub(place, box_nearest(bot->range, place)), along);
    if (excess == 0.0) return offset;
    return offset + excess / half_length(bot) +
           copysign(random_between(&bot->random, 0.0, 0.2), excess);
}

static carom_vec2 choose_place(carom_bot *bot, const carom_view *view) {
    const size_t index = carom_bot_choose_ball(bot, view);
    if (index == view->ball_count || view->phase != CAROM_PHASE_PLAYING) {
        bot->prediction.count = 0;
        return bot->bat->position;
    }
    carom_bot_watch(bot, view, index);
    const carom_vec2 home = bot->bat->position, along = unit(bot->bat->span);
    carom_vec2 arrival;
    if (!find_arrival(bot, &arrival)) {
        bot->stroke.planned = false;
        const carom_vec2 later = predicted_at(&bot->prediction, bot->prediction.count - 1).position;
        return add_scaled(home, along, 0.5 * carom_dot(carom_sub(later, home), along));
    }
    if (!bot->stroke.planned) {
        bot->stroke.planned = true;
        bot->offset = within_range(bot, arrival, choose_offset(bot, view, arrival));
        bot->offset += random_bell(&bot->random, SLIPS * bot->skill.slip);
    }
    const double way = carom_dot(carom_sub(arrival, home), along) - bot->offset * half_length(bot);
    return add_scaled(home, along, way);
}

carom_vec2 carom_paddle_play(carom_bot *bot, const carom_view *view) {
    const carom_vec2 way = carom_sub(box_nearest(bot->range, choose_place(bot, view)), bot->hand);
    return carom_add(bot->hand, limit_length(way, bot->top_speed * bot->dt));
}
