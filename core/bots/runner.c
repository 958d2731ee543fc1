// Playing a runner on a pitch. Whoever of a team can be at the ball first goes round behind it and
// kicks. Of the rest, the one nearest to their goal keeps it, and the others spread out in support.
#include "core/bots/bot.h"

/// How long it keeps to one aim.
static const double AIM_S = 0.5;

/// Once the ball has got nowhere for this long, it is played any way at all.
static const double STUCK_S = 1.5;

/// The room that it leaves as it goes round the ball, in the sum of their radii.
static const double BERTH = 1.3;

/// It is behind the ball within this cosine of its aim.
static const double LINED_UP = 0.85;

/// A move is one of so many directions, as on a thumb stick, so that most ticks need no input.
static const double MOVE_STEPS = 4.0;

/// What a runner knows in one tick.
typedef struct play {
    carom_bot *bot;
    const carom_view *view;
    carom_bat self;
    carom_ball ball;
    double reach, top_speed, glide_s;
} play;

// ---- Running ------------------------------------------------------------------------------------

static carom_vec2 rounded_move(carom_vec2 move) {
    return carom_vec(round(move.x * MOVE_STEPS) / MOVE_STEPS,
                     round(move.y * MOVE_STEPS) / MOVE_STEPS);
}

/// The move that takes it to `place`, going round any wall. It runs through unless it `stops`.
static carom_vec2 run_to(const play *p, carom_vec2 place, bool stops) {
    carom_bot *bot = p->bot;
    const bot_journey journey = {box_nearest(bot->range, place), bot->bat->radius, bot->bat->layers,
                                 bot->range};
    const carom_vec2 next = carom_route_heading(bot, &bot->bat_route, &journey, p->self.position);
    const carom_vec2 way = carom_sub(next, p->self.position);
    const double length = carom_length(way);
    double speed = p->top_speed;
    if (stops && vec_equal(next, journey.to)) {
        speed = fmin(speed, sqrt(bot->bat->acceleration * fmax(length - 0.2 * p->reach, 0.0)));
    }
    // Asking for more than the top speed leaves some of the move for going on, once it is at speed.
    const carom_vec2 change = carom_sub(carom_scale(unit(way), 1.3 * speed), p->self.velocity);
    const carom_vec2 move =
        rounded_move(limit_length(carom_scale(change, 4.0 / p->top_speed), 1.0));
    return carom_scale(limit_length(move, 1.0), 0.999 * bot->skill.effort);
}

static double seconds_to(const play *p, const carom_bat *bat, carom_vec2 point) {
    const carom_vec2 drift = add_scaled(bat->position, bat->velocity, p->glide_s);
    const double far = fmax(distance(drift, point) - p->reach, 0.0) / p->top_speed + p->glide_s;
    return fmin(far, 2.0 * fmax(distance(bat->position, point) - p->reach, 0.0) / p->top_speed);
}

/// Where it can first meet the ball. One that is at its feet needs no foresight.
static carom_vec2 meeting_place(const play *p) {
    const carom_bot *bot = p->bot;
    const double gap = distance(p->self.position, p->ball.position) - p->reach;
    if (gap < p->reach) {
        return add_scaled(p->ball.position, p->ball.velocity,
                          (0.3 * p->reach + gap) / p->top_speed);
    }
    size_t ticks = 0;
    while (ticks + 3 < bot->prediction.count &&
           seconds_to(p, &p->self, predicted_at(&bot->prediction, ticks).position) >
               (double)ticks * bot->dt) {
        ticks += 3;
    }
    return predicted_at(&bot->prediction, ticks).position;
}

// ---- On the ball --------------------------------------------------------------------------------

static bool is_stuck(const play *p, double seconds) {
    return p->bot->run.stuck_ticks * p->bot->dt > seconds;
}

static void keep_aim(const play *p, carom_vec2 ball) {
    carom_bot *bot = p->bot;
    if (bot->run.aim_ticks-- > 0) return;
    bot->run.aim_ticks = carom_scene_ticks(bot->scene, AIM_S);
    const bot_shot shot = carom_aim(bot, p->view, ball);
    const double error = is_stuck(p, STUCK_S) ? random_within(&bot->random, 1.8) : shot.wobble;
    bot->run.aim = carom_add(ball, turned(carom_sub(shot.point, ball), error));
}

static carom_vec2 chase(const play *p) {
    const carom_vec2 ball = meeting_place(p);
    keep_aim(p, ball);
    const carom_vec2 onward = unit(carom_sub(p->bot->run.aim, ball));
    const carom_vec2 way = carom_sub(ball, p->self.position), toward = unit(way);
    const double length = carom_length(way), lined_up = carom_dot(toward, onward);
    if (lined_up > LINED_UP) return run_to(p, add_scaled(ball, onward, -0.7 * p->reach), false);
    const carom_vec2 behind = add_scaled(ball, onward, -1.1 * p->reach);
    if (distance_to_segment(ball, p->self.position, behind) > p->reach) {
        return run_to(p, behind, false);
    }
    // It goes along the tangent to the berth, on the side that is nearer to the back of the ball.
    const double sine = fmin(BERTH * p->reach / length, 1.0);
    const double side = carom_cross(toward, onward) > 0.0 ? -1.0 : 1.0;
    const carom_vec2 tangent = add_scaled(carom_scale(toward, sqrt(1.0 - sine * sine)),
                                          perpendicular(toward), side * sine);
    return run_to(p, add_scaled(p->self.position, tangent, fmax(length, p->reach)), false);
}

static bool heads_into(const carom_goal *goal, carom_vec2 from, carom_vec2 heading, double length) {
    return carom_intersect(from, add_scaled(from, heading, length), goal->from, goal->to).meet;
}

static bool is_pressed(const play *p) {
    for (size_t i = 0; i < p->view->bat_count; i++) {
        const carom_bat *bat = &p->view->bats[i];
        if (carom_bot_is_rival(p->bot, bat) &&
            distance(bat->position, p->ball.position) < 2.5 * p->reach)
            return true;
    }
    return false;
}

/// It kicks a ball that would go in or go where it aims, and under pressure any that goes forward.
static bool should_kick(const play *p) {
    carom_bot *bot = p->bot;
    const carom_vec2 at = p->ball.position, line = carom_sub(at, p->self.position);
    const kick_definition kick = bot->bat->kick;
    if (kick.impulse == 0.0 || carom_length(line) - p->reach >= kick.reach) return false;
    const carom_vec2 velocity =
        add_scaled(p->ball.velocity, unit(line), kick.impulse * p->ball.inverse_mass);
    const carom_vec2 heading = turned(unit(velocity), random_bell(&bot->random, bot->skill.wobble));
    for (size_t i = 0; i < bot->scene->goal_count; i++) {
        const carom_goal *goal = &bot->scene->goals[i];
        if (heads_into(goal, at, heading, 0.6 * bot->table_length)) return goal->team == bot->team;
    }
    const double aimed = carom_dot(heading, unit(carom_sub(bot->run.aim, at)));
    const bool hurries = is_pressed(p) || bot->prediction.threatens || !bot->run.chases;
    return is_stuck(p, STUCK_S) || aimed > (hurries ? 0.3 : 0.96 - 2.0 * bot->skill.wobble);
}

// ---- Roles --------------------------------------------------------------------------------------

static bool is_mate(const play *p, const carom_bat *bat) {
    return carom_bot_is_other(p->bot, bat) && !carom_bot_is_rival(p->bot, bat);
}

/// How soon a runner could play the ball forward. Team-mates all work it out alike, and so agree.
static double seconds_to_play(const play *p, const carom_bat *bat) {
    const carom_vec2 ball = add_scaled(p->ball.position, p->ball.velocity, 0.3);
    const carom_goal *own = p->bot->own_goal;
    if (!own) return seconds_to(p, bat, ball);
    const double ahead =
        carom_dot(unit(carom_sub(bat->position, ball)), unit(carom_sub(ball, goal_middle(own))));
    return seconds_to(p, bat, ball) + (1.0 + ahead) * 1.5 * p->reach / p->top_speed;
}

static bool is_first_to_ball(const play *p) {
    const double own = seconds_to_play(p, &p->self) - (p->bot->run.chases ? 0.1 : 0.0);
    for (size_t i = 0; i < p->view->bat_count; i++) {
        const carom_bat *bat = &p->view->bats[i];
        if (!is_mate(p, bat)) continue;
        // A team-mate who stands about is not waited for.
        const bool is_idle =
            is_stuck(p, STUCK_S) && carom_length(bat->velocity) < 0.1 * p->top_speed;
        if (!is_idle && seconds_to_play(p, bat) < own) return false;
    }
    return true;
}

/// How many team-mates are nearer to their own goal, leaving out the one who is on the ball.
static size_t rank_from_goal(const play *p, carom_vec2 goal) {
    size_t rank = 0;
    double soonest = INFINITY;
    bool chaser_is_nearer = false;
    for (size_t i = 0; i < p->view->bat_count; i++) {
        const carom_bat *bat = &p->view->bats[i];
        if (!is_mate(p, bat)) continue;
        const bool is_nearer = distance(bat->position, goal) < distance(p->self.position, goal);
        rank += is_nearer;
        if (seconds_to_play(p, bat) < soonest) chaser_is_nearer = is_nearer;
        soonest = fmin(soonest, seconds_to_play(p, bat));
    }
    return rank - chaser_is_nearer;
}

static carom_vec2 keep_goal(const play *p, carom_vec2 goal) {
    if (p->bot->prediction.threatens) return meeting_place(p);
    const carom_vec2 out = carom_sub(p->ball.position, goal);
    return add_scaled(goal, out, clamp(carom_length(out) / p->bot->table_length - 0.1, 0.2, 0.5));
}

/// The others take turns to go ahead of the ball and to stay behind it, toward the middle.
static carom_vec2 support(const play *p) {
    const carom_bot *bot = p->bot;
    if (!bot->own_goal) return bot->bat->position;
    const carom_vec2 goal = goal_middle(bot->own_goal), ball = p->ball.position;
    const size_t rank = rank_from_goal(p, goal);
    if (rank == 0) return keep_goal(p, goal);
    const carom_vec2 up = unit(carom_sub(carom_scale(bot->scene->world.size, 0.5), goal));
    const double aside = carom_cross(up, carom_sub(ball, goal)), step = 0.1 * bot->table_length;
    const double ahead = rank % 2 == 1 ? -step : step;
    const double depth = clamp(carom_dot(carom_sub(ball, goal), up) + ahead, step, 7.0 * step);
    const double across = aside - copysign(0.5 * step * (double)(rank + 1), aside);
    return add_scaled(add_scaled(goal, up, depth), perpendicular(up), across);
}

static void watch_progress(const play *p) {
    bot_run *run = &p->bot->run;
    run->stuck_ticks += 1;
    if (distance(run->ball_at, p->ball.position) < p->reach) return;
    run->ball_at = p->ball.position;
    run->stuck_ticks = 0;
}

carom_controls carom_runner_play(carom_bot *bot, const carom_view *view) {
    carom_controls controls = {sizeof controls, CAROM_CONTROL_MOVE | CAROM_CONTROL_BUTTONS};
    const size_t index = carom_bot_choose_ball(bot, view);
    if (index == view->ball_count || view->phase != CAROM_PHASE_PLAYING ||
        !view->bats[bot->id].present || bot->bat->acceleration == 0.0) {
        bot->prediction.count = 0;
        bot->run = (bot_run){0};
        return controls;
    }
    carom_bot_watch(bot, view, index);
    // Damping at the rate d holds it to a / d, and it glides on for 1 / d seconds' worth.
    const double glide_s = 1.0 / fmax(damping_rate(bot, bot->bat->damping), 1.0);
    const double top_speed = fmin(bot->bat->max_speed, bot->bat->acceleration * glide_s);
    if (top_speed == 0.0) return controls;
    const play p = {bot,
                    view,
                    view->bats[bot->id],
                    view->balls[index],
                    bot->bat->radius + view->balls[index].radius,
                    top_speed,
                    fmin(glide_s, 0.4)};
    watch_progress(&p);
    bot->run.chases = is_first_to_ball(&p);
    if (!bot->run.chases) keep_aim(&p, p.ball.position);
    controls.move = bot->run.chases ? chase(&p) : run_to(&p, support(&p), true);
    // A kick is armed by a press, so the button is let go after each try.
    const bool is_held = carom_world_buttons_at(bot->game->world, (size_t)bot->id) != 0;
    controls.buttons = !is_held && should_kick(&p) ? 1U << CAROM_BUTTON_KICK : 0;
    return controls;
}
