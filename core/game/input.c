// Inputs: every way to change a game between two steps.
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

static bool is_index(carom_id id, size_t count) {
    return id >= 0 && (size_t)id < count;
}

/// Makes the list of balls the scene's again. The order of balls can sway a step, and ids only
/// rise, so every ball from the first missing one onward is added anew.
static carom_status restore_balls(carom_game *game) {
    const carom_model *scene = game->scene;
    const size_t count = game->ball_count;
    size_t kept = 0;
    while (kept < count && kept < scene->ball_count &&
           game->balls[kept].def == &scene->balls[kept]) {
        kept++;
    }
    for (size_t i = kept; i < scene->ball_count; i++) {
        const carom_status status = carom_game_add_ball(game, &scene->balls[i]);
        if (status == CAROM_OK) continue;
        while (game->ball_count > count) carom_game_drop_ball(game, game->ball_count - 1);
        return status;
    }
    for (size_t i = count; i > kept; i--) carom_game_drop_ball(game, i - 1);
    return CAROM_OK;
}

static carom_status restart(carom_game *game, const game_input *input) {
    const carom_model *scene = game->scene;
    const carom_status status = restore_balls(game);
    if (status != CAROM_OK) return status;
    if (input->type == CAROM_INPUT_RESET) {
        game->state.seeded = true;
        game->state.random = scramble(input->seed);
        carom_world_release_buttons(game->world);
    }
    carom_world_set_gravity(game->world, scene->world.gravity);
    for (size_t i = 0; i < scene->wall_count; i++) {
        carom_wall_set_enabled(game->world, (carom_id)i, scene->walls[i].body.enabled);
    }
    for (size_t i = 0; i < scene->brick_count; i++) {
        carom_game_set_brick(game, i, scene->bricks[i].hits);
    }
    for (size_t i = 0; i < scene->zone_count; i++) {
        carom_zone_set_enabled(game->world, (carom_id)i, scene->zones[i].body.enabled);
    }
    carom_edit_undo(game);
    carom_world_lower_flippers(game->world);
    carom_calls_restart(&game->calls, input->type == CAROM_INPUT_RESTART);
    carom_serve_set_table(game);
    carom_match_open(game);
    // The world has had room for these since it was built.
    return carom_game_join_balls(game);
}

static carom_status seat_bat(carom_game *game, const game_input *input) {
    if (!is_index(input->id, game->scene->bat_count)) return CAROM_NO_SUCH_ID;
    game->seated[input->id] = input->on;
    carom_turns_show_bat(game, (size_t)input->id);
    return CAROM_OK;
}

static carom_status add_ball(carom_game *game, const game_input *input) {
    if (!input->ball || !carom_scene_ball_is_valid(game->scene, input->ball)) {
        return CAROM_OUT_OF_RANGE;
    }
    model_ball *def = malloc(sizeof *def);
    if (!def) return CAROM_NO_MEMORY;
    *def = *input->ball;
    const carom_status status = carom_game_add_ball(game, def);
    if (status == CAROM_OK) {
        game->balls[game->ball_count - 1].added = def;
    } else {
        free(def);
    }
    return status;
}

static carom_status place_ball(carom_game *game, const game_input *input) {
    game_ball *ball = carom_game_find_ball(game, input->id);
    if (!ball) return CAROM_NO_SUCH_ID;
    const carom_status status =
        carom_ball_place(game->world, ball->id, input->point, input->velocity);
    if (status != CAROM_OK) return status;
    carom_ball_set_presence(game->world, ball->id, CAROM_IN_PLAY);
    carom_hand_forget(game, ball->id);
    ball->idle_ticks = ball->stranded_ticks = 0;
    return CAROM_OK;
}

static carom_status remove_ball(carom_game *game, const game_input *input) {
    const game_ball *ball = carom_game_find_ball(game, input->id);
    if (!ball) return CAROM_NO_SUCH_ID;
    carom_game_drop_ball(game, (size_t)(ball - game->balls));
    return CAROM_OK;
}

static carom_status switch_wall(carom_game *game, const game_input *input) {
    // The walls of bricks come after the scene's, and are not the caller's to switch.
    if (!is_index(input->id, game->scene->wall_count)) return CAROM_NO_SUCH_ID;
    return carom_wall_set_enabled(game->world, input->id, input->on);
}

static carom_status set_score(carom_game *game, const game_input *input) {
    if (!is_index(input->id, game->scene->team_count)) return CAROM_NO_SUCH_ID;
    game->state.score[input->id] = input->score;
    return CAROM_OK;
}

static carom_status end_match(carom_game *game, const game_input *input) {
    const bool by_score = input->id == CAROM_NO_TEAM;
    if (!by_score && !is_index(input->id, game->scene->team_count)) return CAROM_NO_SUCH_ID;
    carom_match_end(game, by_score ? carom_match_leader(game) : input->id);
    return CAROM_OK;
}

/// For inputs that may change what carom_game_describe_model says.
static carom_status edited(carom_game *game, carom_status status) {
    if (status == CAROM_OK) game->is_edited = true;
    return status;
}

carom_status carom_game_input(carom_game *game, const game_input *input) {
    game->spot_tests_left = SPOT_TESTS_MAX;
    // The classic lesson has one ball, which is always in play.
    const bool is_lesson = game->scene->world.solver == CAROM_SOLVER_DISCRETE;
    switch (input->type) {
    case CAROM_INPUT_TARGET:
        return carom_bat_set_target(game->world, input->id, input->point);
    case CAROM_INPUT_CONTROLS:
        return carom_controls_apply(game, input->id, &input->controls);
    case CAROM_INPUT_PRESENT:
        return seat_bat(game, input);
    case CAROM_INPUT_RESTART:
    case CAROM_INPUT_RESET:
        return edited(game, restart(game, input));
    case CAROM_INPUT_ADD_BALL:
        return is_lesson ? CAROM_UNSUPPORTED : edited(game, add_ball(game, input));
    case CAROM_INPUT_PLACE_BALL:
        return place_ball(game, input);
    case CAROM_INPUT_REMOVE_BALL:
        return is_lesson ? CAROM_UNSUPPORTED : edited(game, remove_ball(game, input));
    case CAROM_INPUT_SWITCH_WALL:
        return edited(game, switch_wall(game, input));
    case CAROM_INPUT_GRAVITY:
        return edited(game, carom_world_set_gravity(game->world, input->point));
    case CAROM_INPUT_SCORE:
        return set_score(game, input);
    case CAROM_INPUT_END:
        return end_match(game, input);
    case CAROM_INPUT_PUSH_BALL:
        return carom_edit_push_ball(game, input->id, input->velocity);
    case CAROM_INPUT_PUSH_BAT:
        return carom_edit_push_bat(game, input->id, input->velocity);
    case CAROM_INPUT_SET_BALL:
        return edited(game, carom_ball_redefine(game->world, input->id, &input->ball->body));
    case CAROM_INPUT_SET_BAT:
        return edited(game, carom_edit_set_bat(game, input->id, input->bat));
    case CAROM_INPUT_PLACE_BAT:
        return carom_bat_place(game->world, input->id, input->point);
    case CAROM_INPUT_ADD_JOINT:
        if (!carom_scene_joint_is_valid(input->joint)) return CAROM_OUT_OF_RANGE;
        return edited(game, carom_edit_add_joint(game, input->joint, NULL));
    case CAROM_INPUT_REMOVE_JOINT:
        return edited(game, carom_joint_remove(game->world, input->id));
    case CAROM_INPUT_SWITCH_ZONE:
        return edited(game, carom_zone_set_enabled(game->world, input->id, input->on));
    default:
        return carom_calls_input(game, input);
    }
}

carom_status carom_game_control(carom_game *game, carom_id bat, const carom_controls *controls) {
    game_input input = {CAROM_INPUT_CONTROLS, bat};
    memcpy(&input.controls, controls, (size_t)lesser(controls->size, sizeof *controls));
    return carom_game_input(game, &input);
}
