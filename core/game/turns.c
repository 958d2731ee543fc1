// Taking turns: a team strikes once, the balls roll to a stop, and it goes again if it scored.
#include "core/game/game.h"

/// Balls with no damping would never stop, so a shot is cut short after this long.
static const double SHOT_MAX_S = 20.0;

/// The default `rest_speed`, in longer sides a second.
static const double REST_SHARE = 0.01;

double carom_scene_rest_speed(const carom_model *scene) {
    const double fallback = REST_SHARE * fmax(scene->world.size.x, scene->world.size.y);
    return scene->rules.rest_speed > 0.0 ? scene->rules.rest_speed : fallback;
}

carom_id carom_game_turn_bat(const carom_game *game) {
    const game_calls *calls = &game->calls;
    const bool stands =
        calls->has_turn_bat && game->scene->bats[calls->turn_bat].team == game->state.turn;
    return stands ? calls->turn_bat : ANY_BAT;
}

int carom_turns_next(const carom_model *scene, int team) {
    const int count = (int)scene->team_count;
    for (int step = 1; step <= count; step++) {
        if (carom_scene_team_has_bats(scene, (team + step) % count)) return (team + step) % count;
    }
    return CAROM_NO_TEAM;
}

void carom_turns_show_bat(carom_game *game, size_t bat) {
    const game_state *state = &game->state;
    const carom_id only = carom_game_turn_bat(game);
    const bool team_plays =
        state->turn == CAROM_NO_TEAM || state->turn == game->scene->bats[bat].team;
    const bool has_turn = state->phase == CAROM_PHASE_WAITING ||
                          (only == ANY_BAT ? team_plays : only == (carom_id)bat);
    const bool has_shot = state->shot.rolling || game->calls.turn_is_spent;
    const bool present = game->seated[bat] && has_turn && !has_shot;
    carom_bat_set_present(game->world, (carom_id)bat, present);
}

void carom_turns_show_bats(carom_game *game) {
    for (size_t i = 0; i < game->scene->bat_count; i++) carom_turns_show_bat(game, i);
}

static bool balls_are_moving(const carom_game *game) {
    const double rest = carom_scene_rest_speed(game->scene);
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball ball = carom_world_ball_at(game->world, i);
        const bool can_stop = ball.presence == CAROM_IN_PLAY && ball.inverse_mass > 0.0;
        // A sphere that stands with top or back spin is about to move.
        const carom_vec2 roll = carom_world_rotation_at(game->world, i).roll;
        if (can_stop && greater(carom_length(ball.velocity), carom_length(roll)) > rest)
            return true;
    }
    return false;
}

/// Passes the turn on from teams that can reach no ball, unless none can. Returns whether it did.
static bool pass_to_team_with_shot(carom_game *game) {
    int team = game->state.turn;
    for (size_t i = 0; i < game->scene->team_count && team != CAROM_NO_TEAM; i++) {
        if (carom_referee_has_shot(game, team)) {
            const bool passed = team != game->state.turn;
            game->state.turn = team;
            return passed;
        }
        team = carom_turns_next(game->scene, team);
    }
    return false;
}

static void begin_turn(carom_game *game) {
    game->state.shot = (game_shot){0};
    carom_serve_hold_all(game);
    // A lifted bat comes down where its player is pointing, and not where it left the table.
    for (size_t i = 0; i < game->scene->bat_count; i++) {
        const carom_bat bat = carom_world_bat_at(game->world, i);
        if (game->seated[i] && !bat.present) carom_bat_place(game->world, bat.id, bat.target);
    }
    carom_match_count_down(game, game->scene->rules.pause_s);
    carom_turns_show_bats(game);
}

static void finish_turn(carom_game *game) {
    game_state *state = &game->state;
    carom_shot_end(game);
    if (!state->shot.scored || state->shot.fouled) {
        state->turn = carom_turns_next(game->scene, state->turn);
    }
    carom_spot_clear_held(game);
    pass_to_team_with_shot(game);
    begin_turn(game);
}

void carom_turns_advance(carom_game *game) {
    const carom_model *scene = game->scene;
    game_shot *shot = &game->state.shot;
    const bool moving = balls_are_moving(game);
    shot->ticks += 1;
    if (shot->rolling) {
        if (!moving || shot->ticks >= carom_scene_ticks(scene, SHOT_MAX_S)) finish_turn(game);
    } else if (moving || shot->scored || shot->fouled) {
        shot->rolling = true;
        shot->ticks = 0;
        carom_turns_show_bats(game);
    } else if (pass_to_team_with_shot(game)) {
        begin_turn(game);
    } else if (scene->rules.idle_s > 0.0 &&
               shot->ticks >= carom_scene_ticks(scene, scene->rules.idle_s)) {
        finish_turn(game);
    }
}
