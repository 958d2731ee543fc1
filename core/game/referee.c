// Keeping play alive: no ball may stay out of the field, out of reach, pinned or crawling.
#include "core/game/game.h"

/// A ball has got away once it is this many of its radii from where it was struck.
static const double PIN_RADII = 6.0;

/// With no `idle` limit, a ball may be pinned for this many times `free_after`.
static const double PIN_PATIENCE = 4.0;

static double gap_to_flippers(const carom_model *scene, size_t bat, const carom_ball *body) {
    double least = INFINITY;
    for (size_t i = 0; i < scene->flipper_count; i++) {
        const carom_flipper_def *flipper = &scene->flippers[i].body;
        if (flipper->bat != (carom_id)bat) continue;
        const double reach = flipper->length + flipper->radius + body->radius;
        least = fmin(least, distance(flipper->pivot, body->position) - reach);
    }
    return least;
}

/// How far the ball is from the nearest place where the seat could touch it; below 0 within reach.
static double gap_to_bat(const carom_game *game, size_t bat, const carom_ball *body) {
    const carom_model *scene = game->scene;
    const bat_definition *def = &scene->bats[bat].body;
    if (def->control == CAROM_BAT_CUE) return -body->radius;
    const double to_flippers = gap_to_flippers(scene, bat, body);
    if (def->control == CAROM_BAT_BUTTONS) {
        // Flippers wait for a ball to come to them, so one that is moving is not lost to them.
        const bool comes = carom_length(body->velocity) > carom_scene_rest_speed(scene);
        return comes ? -body->radius : to_flippers;
    }
    const carom_box range = carom_scene_bat_range(scene, bat);
    const carom_vec2 half = {0.5 * fabs(def->span.x), 0.5 * fabs(def->span.y)};
    const carom_box swept = {range.left - half.x, range.top - half.y, range.right + half.x,
                             range.bottom + half.y};
    const double gap = distance(box_nearest(swept, body->position), body->position);
    return lesser(gap - body->radius - def->radius, to_flippers);
}

typedef struct bat_gap {
    carom_id bat;
    double gap;
} bat_gap;

/// The seated bat that can get closest to the ball, or NO_ID. CAROM_NO_TEAM stands for any team.
static bat_gap closest_bat(const carom_game *game, int team, const game_ball *ball,
                           const carom_ball *body) {
    bat_gap closest = {NO_ID, INFINITY};
    for (size_t i = 0; i < game->scene->bat_count && closest.gap >= 0.0; i++) {
        const model_bat *bat = &game->scene->bats[i];
        if (!game->seated[i] || (team != CAROM_NO_TEAM && bat->team != team) ||
            !carom_scene_seat_meets(game->scene, i, ball->def)) {
            continue;
        }
        const double gap = gap_to_bat(game, i, body);
        if (gap < closest.gap) closest = (bat_gap){(carom_id)i, gap};
    }
    return closest;
}

static bool is_stranded(const carom_game *game, const game_ball *ball, const carom_ball *body) {
    const bat_gap closest = closest_bat(game, CAROM_NO_TEAM, ball, body);
    return closest.bat != NO_ID && closest.gap >= 0.0;
}

bool carom_referee_has_shot(const carom_game *game, int team) {
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball body = carom_world_ball_at(game->world, i);
        if (body.presence == CAROM_OUT || body.inverse_mass == 0.0) continue;
        if (closest_bat(game, team, &game->balls[i], &body).gap < 0.0) return true;
    }
    return false;
}

/// Serves a ball to the other side, or under turns to the team that plays next. If it would lie
/// out of their reach, it is moved to the nearest place where they can get at it.
static void free_ball(carom_game *game, size_t index, carom_vec2 stuck_at) {
    const carom_model *scene = game->scene;
    const bool turns = scene->rules.turns;
    game_ball *ball = &game->balls[index];
    carom_game_emit(game, CAROM_GAME_FREED, CAROM_NO_TEAM, ball->id, NO_ID);
    game->state.serve_goal = carom_scene_farthest_goal(scene, stuck_at);
    game->state.shot.fouled = turns; // The ball comes back with the next turn.
    carom_serve_again(game, ball);

    const bool is_sent = carom_length(ball->def->body.velocity) > 0.0 ||
                         (scene->rules.serve.speed > 0.0 && scene->goal_count > 0);
    if (is_sent && !turns) return;
    const carom_ball body = carom_world_ball_at(game->world, index);
    bat_gap closest = {NO_ID};
    if (turns) closest = closest_bat(game, carom_turns_next(scene, game->state.turn), ball, &body);
    if (closest.bat == NO_ID) closest = closest_bat(game, CAROM_NO_TEAM, ball, &body);
    const carom_id bat = closest.bat;
    if (bat == NO_ID || scene->bats[bat].body.control == CAROM_BAT_BUTTONS || closest.gap < 0.0)
        return;
    const carom_vec2 spot = box_nearest(carom_scene_bat_range(scene, (size_t)bat), body.position);
    carom_ball_place(game->world, ball->id, carom_spot_find(game, index, spot), body.velocity);
}

static bool has_run_out(const carom_model *scene, uint32_t ticks, double limit_s) {
    return limit_s > 0.0 && ticks >= carom_scene_ticks(scene, limit_s);
}

/// Whether bats have been striking the ball for too long without getting it anywhere.
static bool is_pinned(const carom_model *scene, game_ball *ball, const carom_ball *body) {
    const carom_rules *rules = &scene->rules;
    const double limit_s = rules->idle_s > 0.0 ? rules->idle_s : PIN_PATIENCE * rules->free_after_s;
    if (ball->pinned_ticks > 0) {
        const bool stays = distance(body->position, ball->pinned_at) < PIN_RADII * body->radius;
        ball->pinned_ticks = stays ? ball->pinned_ticks + 1 : 0;
    } else if (body->handled && !rules->turns && limit_s > 0.0) {
        ball->pinned_ticks = 1;
        ball->pinned_at = body->position;
    }
    return body->handled && has_run_out(scene, ball->pinned_ticks, limit_s);
}

static bool is_stuck(const carom_game *game, game_ball *ball, const carom_ball *body) {
    const carom_model *scene = game->scene;
    // A shot may take its time, and under turns the idle limit is the shot clock.
    if (game->state.shot.rolling) return false;
    const bool stranded = !body->colliding && is_stranded(game, ball, body);
    ball->stranded_ticks = stranded ? ball->stranded_ticks + 1 : 0;
    ball->idle_ticks = body->handled || scene->rules.turns ? 0 : ball->idle_ticks + 1;
    return is_pinned(scene, ball, body) ||
           has_run_out(scene, ball->stranded_ticks, scene->rules.free_after_s) ||
           has_run_out(scene, ball->idle_ticks, scene->rules.idle_s);
}

static double at_least(double speed, double least) {
    return fabs(speed) >= least ? speed : speed < 0.0 ? -least : least;
}

static void keep_pace(carom_game *game, const carom_ball *body) {
    const carom_vec2 pace = game->scene->rules.pace, now = body->velocity;
    // While a bat is on the ball, speeding it up could drive it back into the bat.
    if (body->colliding || (fabs(now.x) >= pace.x && fabs(now.y) >= pace.y)) return;
    carom_vec2 paced = carom_vec(at_least(now.x, pace.x), at_least(now.y, pace.y));
    // The ball is turned, where its speed allows, so that the pace does not feed it energy.
    const double spare = carom_dot(now, now);
    if (fabs(now.x) >= pace.x) {
        paced.x = copysign(sqrt(fmax(spare - paced.y * paced.y, pace.x * pace.x)), now.x);
    } else if (fabs(now.y) >= pace.y) {
        paced.y = copysign(sqrt(fmax(spare - paced.x * paced.x, pace.y * pace.y)), now.y);
    }
    carom_rotation rotation;
    carom_ball_get_rotation(game->world, body->id, &rotation);
    carom_ball_place(game->world, body->id, body->position, paced);
    carom_ball_set_rotation(game->world, body->id, rotation);
}

void carom_referee_watch(carom_game *game) {
    const carom_model *scene = game->scene;
    for (size_t i = 0; i < game->ball_count; i++) {
        game_ball *ball = &game->balls[i];
        const carom_ball body = carom_world_ball_at(game->world, i);
        if (body.presence != CAROM_IN_PLAY || body.inverse_mass == 0.0) continue;
        const bool is_watched = scene->rules.turns ? carom_scene_can_strike(scene, ball->def)
                                                   : carom_serve_applies(game, ball);
        if (is_out_of_field(&scene->rules, body.position)) {
            carom_score_loss(game, ball);
        } else if (is_watched && is_stuck(game, ball, &body)) {
            free_ball(game, i, body.position);
        } else if (is_watched && !scene->rules.turns) {
            keep_pace(game, &body);
        }
    }
}
