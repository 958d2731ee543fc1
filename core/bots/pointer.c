// What a pointer bat does in each tick: pick a ball, then strike it or stand guard.
#include "core/bots/bot.h"

/// How far ahead it plans while the ball is the other side's to play.
static const double WARY_HORIZON_S = 0.45;

/// After this long it stops leaving a ball to a partner.
static const double COURTESY_S = 1.5;

/// The pause between searches for a stroke.
static const double RETHINK_S = 0.06;

/// How often the bat may be held up in one place before a detour, and how long that lasts on
/// average.
enum { BLOCKS_MAX = 3 };
static const double DETOUR_S = 0.4;

static bool can_reach(const carom_bot *bot, carom_id bat, carom_vec2 ball) {
    const carom_box range = carom_scene_bat_range(bot->scene, (size_t)bat);
    return distance(box_nearest(range, ball), ball) <
           bot->scene->bats[bat].body.radius + bot->prediction.def.radius;
}

/// A bat that keeps falling behind in one place is up against a wall or in a scrum. The bot then
/// backs off to one side for a while, and comes again from there.
static void note_block(carom_bot *bot, carom_vec2 at) {
    bot->blocks = distance(at, bot->blocked_at) < 0.5 * bot->bat->radius ? bot->blocks + 1 : 0;
    bot->blocked_at = at;
    bot->minds_walls |= bot->prediction.count > 0 &&
                        !carom_route_is_open(bot, bot->bat->layers, 0.0, at,
                                             foreseen_at(&bot->prediction, 0).position);
    if (bot->blocks < BLOCKS_MAX) return;
    const carom_vec2 ahead = unit(carom_sub(bot->hand, at));
    const double side = random_within(&bot->random, 1.0) < 0.0 ? -1.0 : 1.0;
    const double seconds = DETOUR_S * (1.0 + random_within(&bot->random, 0.8));
    const carom_vec2 heading = add_scaled(carom_scale(ahead, -0.5), perpendicular(ahead), side);
    bot->detour = add_scaled(at, heading, fmin(bot->top_speed * seconds, 12.0 * bot->bat->radius));
    bot->detour_ticks = carom_scene_ticks(bot->scene, seconds);
    bot->blocks = 0;
}

/// Keeps the hand within a few ticks' travel of the bat, which may lag, be blocked, or be moved.
/// Returns NULL unless the bat is on the table.
static const carom_bat *find_bat(carom_bot *bot, const carom_view *view) {
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        if (bat->id != bot->id) continue;
        const double leash = 4.0 * bot->top_speed * bot->dt;
        if (bat->present && distance(bat->position, bot->hand) > leash) {
            note_block(bot, bat->position);
            bot->hand = bat->position;
        }
        return bat->present ? bat : NULL;
    }
    return NULL;
}

// ---- Deciding -----------------------------------------------------------------------------------

static bool is_rivals_ball(const carom_bot *bot, const carom_view *view, carom_vec2 ball) {
    if (can_reach(bot, bot->id, ball)) return false;
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        if (carom_bot_is_rival(bot, bat) && can_reach(bot, bat->id, ball)) return true;
    }
    return false;
}

static bool is_partners_ball(const carom_bot *bot, const carom_view *view, carom_vec2 ball) {
    if (bot->prediction.threatens || bot->calm_ticks * bot->dt > COURTESY_S) return false;
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        if (carom_bot_is_other(bot, bat) && !carom_bot_is_rival(bot, bat) &&
            can_reach(bot, bat->id, ball) &&
            distance(bat->position, ball) < distance(bot->hand, ball)) {
            return true;
        }
    }
    return false;
}

static void plan(carom_bot *bot, const carom_view *view) {
    const bool wary = is_rivals_ball(bot, view, predicted_at(&bot->prediction, 0).position);
    const size_t horizon =
        wary ? (size_t)fmin(WARY_HORIZON_S / bot->dt, 1e3) : bot->prediction.capacity;
    bot->stroke = carom_stroke_plan(bot, view, horizon);
    if (bot->stroke.planned && is_partners_ball(bot, view, bot->stroke.contact)) {
        bot->stroke.planned = false;
    }
    bot->rest_ticks = carom_scene_ticks(bot->scene, RETHINK_S);
}

/// Where to be with no stroke in view: on the way to a ball that is too far off to plan for, or
/// else between the ball and the goal, as far out as the scene starts the bat.
static carom_vec2 station(const carom_bot *bot, const carom_view *view) {
    const bot_prediction *prediction = &bot->prediction;
    const carom_vec2 now = predicted_at(prediction, 0).position;
    const carom_vec2 later = predicted_at(prediction, prediction->count - 1).position;
    if (!bot->own_goal) return later;
    const carom_vec2 goal = goal_middle(bot->own_goal);
    if (view->phase == CAROM_PHASE_PLAYING && can_reach(bot, bot->id, now) &&
        can_reach(bot, bot->id, later) && !is_partners_ball(bot, view, later)) {
        const double behind = 1.5 * (bot->bat->radius + prediction->def.radius);
        return add_scaled(later, unit(carom_sub(goal, later)), behind);
    }
    const double out = fmin(distance(bot->bat->position, goal), 0.6 * distance(now, goal));
    return add_scaled(goal, unit(carom_sub(now, goal)), out);
}

static void back_off(carom_bot *bot) {
    bot->detour = add_scaled(bot->hand, bot->stroke.normal, -bot->top_speed * DETOUR_S);
    bot->detour_ticks = carom_scene_ticks(bot->scene, DETOUR_S);
}

/// Finds the next point on the way round a wall that lies between the bat and the ball.
static bool find_way_round(carom_bot *bot, carom_vec2 bat, carom_vec2 ball, carom_vec2 *next) {
    if (!bot->minds_walls || bot->prediction.threatens) return false;
    const bot_journey journey = {box_nearest(bot->range, ball), bot->bat->radius, bot->bat->layers,
                                 bot->range};
    *next = carom_route_heading(bot, &bot->bat_route, &journey, bat);
    return !vec_equal(*next, journey.to);
}

carom_vec2 carom_pointer_play(carom_bot *bot, const carom_view *view) {
    const size_t index = carom_bot_choose_ball(bot, view);
    const bool has_turn = view->turn != CAROM_NO_TEAM && view->turn == bot->team;
    const bool is_live = view->phase == CAROM_PHASE_PLAYING;
    const bool may_play = view->turn == CAROM_NO_TEAM ? is_live : has_turn;
    const carom_bat *bat = find_bat(bot, view);
    if (!bat || index == view->ball_count || !may_play) {
        bot->prediction.count = 0;
        bot->misses = 0;
        bot->stroke.planned = false;
        return carom_stroke_walk(bot, bot->bat->position);
    }
    carom_bot_watch(bot, view, index);
    carom_vec2 next;
    if (find_way_round(bot, bat->position, view->balls[index].position, &next)) {
        bot->stroke.planned = false;
        bot->detour_ticks = 0;
        return carom_stroke_walk(bot, next);
    }
    if (bot->detour_ticks > 0 && !bot->prediction.threatens) {
        bot->detour_ticks -= 1;
        bot->stroke.planned = false;
        return carom_stroke_walk(bot, bot->detour);
    }
    bot->detour_ticks = 0;
    if (!bot->stroke.planned && bot->rest_ticks == 0) plan(bot, view);
    if (bot->rest_ticks > 0) bot->rest_ticks -= 1;
    if (!bot->stroke.planned) return carom_stroke_walk(bot, station(bot, view));
    if (!is_live) return carom_stroke_walk(bot, carom_stroke_start(bot, &bot->stroke));

    const carom_vec2 target = carom_stroke_play(bot);
    if (!bot->stroke.planned) {
        // It knows without delay what its own stroke did.
        bot->misses += 1;
        if (bot->stroke.is_tap) back_off(bot);
        bot->prediction.count = 0;
    }
    return target;
}
