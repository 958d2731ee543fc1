// Playing a ball that falls, as in volleyball. The bot picks moments of the ball's flight at which
// it could be under it, and tries ways to meet it then: standing, swinging or jumping.
#include "core/bots/bot.h"

/// How long a trial follows the ball after the contact.
static const double FLIGHT_S = 2.5;

/// A pointer's swing before the contact; and the earliest that a runner jumps before it.
static const double SWING_S = 0.06, JUMP_S = 0.45;

/// What a ball that a rival can return is worth, where a point is 1.
static const double RETURNED = 0.2;

static double reach(const carom_bot *bot) {
    return bot->bat->radius + bot->prediction.def.radius;
}

static carom_vec2 ball_after(const carom_bot *bot, size_t ticks) {
    return foreseen_at(&bot->prediction, ticks).position;
}

/// The ticks of the flight, from now, in which the bot could meet the ball. None if `last` is 0.
typedef struct window {
    size_t first, last;
} window;

/// A runner's ends as the ball comes down to its head.
static window find_window(const carom_bot *bot) {
    const carom_vec2 up = carom_scale(unit(bot->gravity), -1.0);
    const bool runs = bot->bat->control == CAROM_BAT_RUN;
    window found = {0};
    for (size_t ticks = 1; ticks < bot->prediction.count; ticks++) {
        const bot_sample ball = foreseen_at(&bot->prediction, ticks);
        if (distance(box_nearest(bot->range, ball.position), ball.position) > 0.9 * reach(bot)) {
            continue;
        }
        if (found.last + 1 != ticks || found.first == 0) found.first = ticks;
        found.last = ticks;
        const double height = carom_dot(carom_sub(ball.position, bot->run.ground), up);
        if (runs && height < 0.9 * reach(bot) && carom_dot(ball.velocity, up) < 0.0) break;
    }
    return found;
}

static bool is_mates_ball(const carom_bot *bot, const carom_view *view, carom_vec2 ball) {
    const double own = distance(view->bats[bot->id].position, ball);
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_bat *bat = &view->bats[i];
        const carom_box range = carom_scene_bat_range(bot->scene, i);
        if (carom_bot_is_other(bot, bat) && !carom_bot_is_rival(bot, bat) &&
            distance(box_nearest(range, ball), ball) < reach(bot) &&
            distance(bat->position, ball) < own) {
            return true;
        }
    }
    return false;
}

// ---- Moves to try -------------------------------------------------------------------------------

/// The level direction from the ball toward where it should go.
static carom_vec2 forward_from(const carom_bot *bot, carom_vec2 ball) {
    const carom_vec2 level = perpendicular(unit(bot->gravity));
    carom_vec2 place;
    if (!carom_trial_destination(bot, ball, &place))
        place = carom_scale(bot->scene->world.size, 0.5);
    return carom_scale(level, carom_dot(carom_sub(place, ball), level) < 0.0 ? -1.0 : 1.0);
}

/// A runner's place on the ground below `point`.
static carom_vec2 below(const carom_bot *bot, carom_vec2 point) {
    const carom_vec2 down = unit(bot->gravity);
    return add_scaled(point, down, carom_dot(carom_sub(bot->run.ground, point), down));
}

/// A runner jumps when its target is above it. A game's script may have a button for that instead.
static bot_move runners_move(carom_bot *bot, window w) {
    const uint64_t now = tick_of(bot->game);
    const bool jumps = bot->rehearsal.tries % 3 != 0;
    const double most = fmin(JUMP_S / bot->dt, (double)(w.last - w.first));
    const size_t ticks = w.last - (jumps ? (size_t)random_between(&bot->random, 0.0, most) : 0);
    const carom_vec2 ball = ball_after(bot, ticks);
    const double back = random_between(&bot->random, -0.1, 0.75) * reach(bot);
    bot_move move = {below(bot, add_scaled(ball, forward_from(bot, ball), -back))};
    move.end = now + ticks + carom_scene_ticks(bot->scene, FLIGHT_S);
    if (!jumps) return move;
    // The earlier it meets the ball, the higher that is, and the longer the jump takes.
    const double lead =
        fmin((double)(w.last - ticks) * random_between(&bot->random, 0.5, 1.3) + 2.0,
             (double)ticks - 1.0);
    move.through = add_scaled(move.stand, unit(bot->gravity), -bot->table_length);
    move.press = move.swing = now + ticks - (size_t)lead;
    move.release = move.recover = now + ticks + 2;
    move.buttons = 1U << (random_bits(&bot->random) % bot->scene->button_count);
    return move;
}

static bot_move pointers_move(carom_bot *bot, window w) {
    const size_t swing = carom_scene_ticks(bot->scene, SWING_S);
    const double share = sqrt(random_between(&bot->random, 0.0, 1.0));
    const size_t ticks = w.first + (size_t)(share * (double)(w.last - w.first));
    const carom_vec2 ball = ball_after(bot, ticks);
    const carom_vec2 lean = carom_direction(random_between(&bot->random, -0.1, 1.4));
    const carom_vec2 normal =
        add_scaled(carom_scale(unit(bot->gravity), -lean.x), forward_from(bot, ball), lean.y);
    const carom_vec2 contact = add_scaled(ball, normal, -reach(bot));
    const double speed = square(random_between(&bot->random, 0.2, 1.0)) * bot->top_speed;
    const double stroke = speed * (double)swing * bot->dt;
    const uint64_t at = tick_of(bot->game) + ticks;
    return (bot_move){add_scaled(contact, normal, -stroke),
                      add_scaled(contact, normal, stroke),
                      speed,
                      .swing = ticks > swing ? at - swing : at,
                      .recover = at + swing,
                      .end = at + carom_scene_ticks(bot->scene, FLIGHT_S)};
}

static bot_move vary_best(carom_bot *bot) {
    bot_move move = bot->rehearsal.best;
    const carom_vec2 shift = carom_scale(perpendicular(unit(bot->gravity)),
                                         random_bell(&bot->random, 0.12 * reach(bot)));
    move.stand = carom_add(move.stand, shift);
    move.through = carom_add(move.through, shift);
    return move;
}

// ---- Trying them --------------------------------------------------------------------------------

/// In the copy, everyone else stays where they are.
static bool begin_trial(carom_bot *bot, const carom_view *view, window w) {
    bot_rehearsal *rehearsal = &bot->rehearsal;
    if (!carom_trial_start_from(bot, bot->game)) return false;
    for (size_t i = 0; i < view->bat_count; i++) {
        const carom_controls stay = controls_toward(view->bats[i].position);
        if (carom_bot_is_other(bot, &view->bats[i])) carom_trial_control(bot, (carom_id)i, &stay);
    }
    const bool runs = bot->bat->control == CAROM_BAT_RUN;
    const bool refines = rehearsal->tries % 4 == 3 && isfinite(rehearsal->best.worth);
    rehearsal->tried = refines ? vary_best(bot) : (runs ? runners_move : pointers_move)(bot, w);
    return true;
}

static bool rival_has_touched(const carom_bot *bot, const carom_view *view) {
    const carom_events events = bot->trial.report.world;
    for (size_t i = 0; i < events.count; i++) {
        const carom_event *event = &events.items[i];
        if (event->type == CAROM_EVENT_HIT && event->with == CAROM_BAT &&
            carom_bot_is_rival(bot, &view->bats[event->other])) {
            return true;
        }
    }
    return false;
}

static double nearest_rival(const carom_bot *bot, const carom_view *view, carom_vec2 point) {
    double least = bot->table_length;
    for (size_t i = 0; i < view->bat_count; i++) {
        if (carom_bot_is_rival(bot, &view->bats[i]))
            least = fmin(least, distance(view->bats[i].position, point));
    }
    return least;
}

/// A point is the better the faster a rival would have to be to stop it. A loss is the better the
/// later it comes, since the bot may yet play the ball again.
static void continue_trial(carom_bot *bot, const carom_view *view) {
    const carom_game *copy = bot->trial.game;
    carom_ball ball = {0};
    carom_ball_get(copy->world, bot->prediction.ball, &ball);
    bot->rehearsal.is_trying = carom_rehearsal_step(bot);
    if (!bot->rehearsal.is_trying) return;
    const double seconds =
        FLIGHT_S - ((double)bot->rehearsal.tried.end - (double)tick_of(copy)) * bot->dt;
    if (rival_has_touched(bot, view) && seconds > 0.0) {
        carom_rehearsal_judge(bot, RETURNED);
    } else if (carom_trial_has_scored(bot) || seconds >= FLIGHT_S) {
        const double gain = clamp(carom_trial_gain(bot), -1.0, 1.0);
        const double pace = nearest_rival(bot, view, ball.position) / bot->table_length /
                            (0.2 + fmax(seconds, 0.0));
        carom_rehearsal_judge(bot, gain + (gain > 0.0 ? pace : 0.03 * seconds));
    }
}

static void rehearse(carom_bot *bot, const carom_view *view) {
    bot_rehearsal *rehearsal = &bot->rehearsal;
    if (!carom_rehearsal_is_open(bot)) return;
    const window w = find_window(bot);
    if (w.last == 0) return;
    const carom_vec2 landing = ball_after(bot, w.last);
    const bool runs = bot->bat->control == CAROM_BAT_RUN;
    if (rehearsal->tries == 0 && is_mates_ball(bot, view, landing)) return;
    // A runner that does not yet see the ball come down only gets under it.
    if (runs && w.last + 1 == bot->prediction.count && !bot->prediction.ends) {
        rehearsal->best.stand = below(bot, landing);
        return;
    }
    while (carom_rehearsal_is_open(bot)) {
        if (rehearsal->is_trying) {
            continue_trial(bot, view);
        } else {
            rehearsal->is_trying = begin_trial(bot, view, w);
            rehearsal->tries += 1;
        }
    }
}

/// With nothing to play it waits at its start, or under a ball that hangs on its side.
static bot_move wait_for(const carom_bot *bot, const carom_ball *ball) {
    const bool is_serve = ball && ball->presence == CAROM_HELD &&
                          bot->bat->control == CAROM_BAT_RUN &&
                          vec_equal(box_nearest(bot->range, ball->position), ball->position);
    const carom_vec2 place = is_serve ? ball->position : bot->bat->position;
    return (bot_move){bot->bat->control == CAROM_BAT_RUN ? below(bot, place) : place};
}

carom_controls carom_lob_play(carom_bot *bot, const carom_view *view) {
    const carom_bat *self = &view->bats[bot->id];
    const bool stands = carom_dot(self->velocity, bot->gravity) == 0.0;
    const bool is_lower = carom_dot(carom_sub(self->position, bot->run.ground), bot->gravity) > 0.0;
    if (stands || is_lower) bot->run.ground = self->position;

    const size_t index = carom_bot_choose_ball(bot, view);
    const carom_ball *ball = index < view->ball_count ? &view->balls[index] : NULL;
    if (!ball || ball->presence != CAROM_IN_PLAY || view->phase != CAROM_PHASE_PLAYING ||
        !self->present) {
        bot->prediction.count = 0;
        carom_rehearsal_begin(bot, wait_for(bot, ball));
        bot->rehearsal.slip = 0.0;
        return carom_rehearsal_play(bot);
    }
    carom_bot_watch(bot, view, index);
    const bool has_missed = bot->rehearsal.tries > 0 &&
                            tick_of(bot->game) + carom_scene_ticks(bot->scene, FLIGHT_S - 0.3) >
                                bot->rehearsal.best.end &&
                            isfinite(bot->rehearsal.best.worth);
    if (bot->calm_ticks == 0 || has_missed) carom_rehearsal_begin(bot, wait_for(bot, ball));
    // A copy of the game would tell it of a turn that it has not had time to see.
    if (bot->prediction.doubt_ticks == 0) rehearse(bot, view);
    return carom_rehearsal_play(bot);
}
