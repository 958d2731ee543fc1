// Putting balls in play: where they wait, and how they leave.
#include "core/game/game.h"
#include "core/world/cover.h"

static const carom_vec2 STILL = {0.0, 0.0};

bool carom_serve_applies(const carom_game *game, const game_ball *ball) {
    return ball->def->scores && carom_scene_can_strike(game->scene, ball->def);
}

static carom_vec2 vary(carom_game *game, carom_vec2 value, carom_vec2 range) {
    if (!game->state.seeded) return value;
    // Two statements, since the order in which arguments are evaluated is up to the compiler.
    value.x += random_within(&game->state.random, range.x);
    value.y += random_within(&game->state.random, range.y);
    return value;
}

/// The unit vector from a ball's start to the goal of the side that gets the serve, or zero.
static carom_vec2 serve_direction(const carom_game *game, const game_ball *ball) {
    if (game->state.serve_goal == NO_GOAL || !carom_serve_applies(game, ball)) return STILL;
    const carom_goal *goal = &game->scene->goals[game->state.serve_goal];
    return unit(carom_sub(goal_middle(goal), ball->def->body.position));
}

static carom_vec2 serve_spot(carom_game *game, const game_ball *ball) {
    const carom_model *scene = game->scene;
    const ball_definition *body = &ball->def->body;
    if (!carom_scene_can_strike(scene, ball->def)) return body->position;
    carom_vec2 spot = body->position;
    if (game->state.serve_goal != NO_GOAL) {
        spot = add_scaled(spot, serve_direction(game, ball), scene->rules.serve.offset);
    }
    spot = vary(game, spot, scene->vary.ball);
    if (!scene->world.border || distance(spot, body->position) == 0.0) return spot;
    const double r = body->radius;
    return box_nearest((carom_box){r, r, scene->world.size.x - r, scene->world.size.y - r}, spot);
}

static carom_vec2 serve_velocity(carom_game *game, const game_ball *ball) {
    const carom_model *scene = game->scene;
    carom_vec2 velocity = ball->def->body.velocity;
    if (!carom_scene_can_strike(scene, ball->def)) return velocity;
    if (scene->has_rules) {
        const carom_serve *serve = &scene->rules.serve;
        const carom_vec2 aimed = carom_scale(serve_direction(game, ball), serve->speed);
        if (carom_length(aimed) > 0.0) velocity = aimed;
        const double sideways = random_within(&game->state.random, serve->spread);
        velocity = add_scaled(velocity, perpendicular(unit(velocity)), sideways);
    }
    return vary(game, velocity, scene->vary.velocity);
}

static void put(carom_game *game, game_ball *ball, carom_vec2 position, carom_vec2 velocity,
                carom_presence presence) {
    carom_ball_place(game->world, ball->id, position, velocity);
    carom_ball_set_presence(game->world, ball->id, presence);
    ball->idle_ticks = ball->stranded_ticks = ball->pinned_ticks = 0;
    ball->team = CAROM_NO_TEAM;
}

static void serve_at(carom_game *game, game_ball *ball, carom_vec2 spot) {
    put(game, ball, spot, serve_velocity(game, ball), CAROM_IN_PLAY);
    carom_ball_set_rotation(game->world, ball->id, ball_rotation(&ball->def->body));
}

static void place_bats(carom_game *game) {
    const carom_model *scene = game->scene;
    for (size_t i = 0; i < scene->bat_count; i++) {
        const carom_vec2 start = vary(game, scene->bats[i].body.position, scene->vary.bat);
        carom_bat_place(game->world, (carom_id)i, start);
    }
}

void carom_serve_set_table(carom_game *game) {
    game->state.serve_goal = NO_GOAL;
    place_bats(game);
    for (size_t i = 0; i < game->ball_count; i++)
        serve_at(game, &game->balls[i], serve_spot(game, &game->balls[i]));
}

void carom_serve_prepare(carom_game *game, game_ball *ball) {
    if (!is_post(&ball->def->body)) put(game, ball, serve_spot(game, ball), STILL, CAROM_HELD);
}

static bool play_goes_on_without(const carom_game *game, const game_ball *ball) {
    for (size_t i = 0; i < game->ball_count; i++) {
        const game_ball *other = &game->balls[i];
        if (other != ball && carom_serve_applies(game, other) &&
            carom_world_ball_at(game->world, i).presence == CAROM_IN_PLAY) {
            return true;
        }
    }
    return false;
}

void carom_serve_again(carom_game *game, game_ball *ball) {
    const carom_model *scene = game->scene;
    if (scene->has_rules && (scene->rules.turns || carom_match_is_decided(game))) {
        // It waits for the next turn, if there is one.
        carom_serve_prepare(game, ball);
    } else if (!scene->has_rules || play_goes_on_without(game, ball)) {
        const size_t index = (size_t)(ball - game->balls);
        serve_at(game, ball, carom_spot_find(game, index, serve_spot(game, ball)));
        carom_game_emit(game, CAROM_GAME_SERVE, CAROM_NO_TEAM, ball->id, NO_ID);
    } else {
        if (scene->rules.serve.bats) place_bats(game);
        carom_serve_prepare(game, ball);
        carom_match_count_down(game, scene->rules.pause_s);
    }
}

/// A bat that stands on a held ball steps back for the serve. It keeps its target and so strikes at
/// once, except in a game of turns, where that would waste the shot.
static void clear_bats_off(carom_game *game, const game_ball *ball, const carom_ball *body) {
    const carom_model *scene = game->scene;
    for (size_t i = 0; i < scene->bat_count; i++) {
        const bat_definition *def = &scene->bats[i].body;
        // A paddle counts as the disc on its span that is nearest to the ball.
        carom_bat bat = carom_world_bat_at(game->world, i);
        const carom_vec2 offset = carom_bat_span_offset(game->world, bat.id, body->position);
        bat.position = carom_add(bat.position, offset);
        const double reach = bat.radius + body->radius;
        const bool is_solid = def->control != CAROM_BAT_CUE && def->control != CAROM_BAT_BUTTONS;
        if (!bat.present || !is_solid || !layers_meet(def->layers, ball->def->body.layers) ||
            distance(bat.position, body->position) >= reach) {
            continue;
        }
        carom_vec2 away = unit(carom_sub(bat.position, body->position));
        const carom_vec2 spot = carom_sub(add_scaled(body->position, away, reach), offset);
        const bool fits = distance(box_nearest(carom_scene_bat_range(scene, i), spot), spot) == 0.0;
        if (!fits || carom_length(away) == 0.0)
            away = unit(carom_sub(def->position, body->position));
        // The paddle's far end must clear the ball too, if it goes along its span.
        const double overhang = carom_dot(offset, away) + 0.5 * fabs(carom_dot(def->span, away));
        const carom_vec2 clear =
            carom_sub(add_scaled(body->position, away, 1.01 * reach + overhang), offset);
        if (scene->rules.turns) {
            carom_bat_place(game->world, bat.id, clear);
        } else {
            carom_bat_step_aside(game->world, bat.id, clear);
        }
    }
}

void carom_serve_held_balls(carom_game *game) {
    // After the break, a turn starts with the balls lying as they are.
    const bool at_rest = game->scene->rules.turns && game->state.opened;
    if (!at_rest) carom_spot_clear_held(game);
    for (size_t i = 0; i < game->ball_count; i++) {
        game_ball *ball = &game->balls[i];
        const carom_ball body = carom_world_ball_at(game->world, i);
        if (body.presence != CAROM_HELD || hand_holds(&game->calls.hand, ball->id)) continue;
        if (at_rest && body.inverse_mass > 0.0) {
            put(game, ball, body.position, STILL, CAROM_IN_PLAY);
        } else {
            serve_at(game, ball, body.position);
        }
        if (carom_scene_can_strike(game->scene, ball->def)) {
            clear_bats_off(game, ball, &body);
            carom_game_emit(game, CAROM_GAME_SERVE, CAROM_NO_TEAM, ball->id, NO_ID);
        }
    }
}

void carom_serve_hold_all(carom_game *game) {
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball body = carom_world_ball_at(game->world, i);
        if (body.presence == CAROM_IN_PLAY && !is_post(&game->balls[i].def->body)) {
            put(game, &game->balls[i], body.position, STILL, CAROM_HELD);
        }
    }
}
