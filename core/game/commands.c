// The public functions for inputs that a carom_input has no room for.
#include "core/game/game.h"
#include "core/world/sized.h"

carom_status carom_game_push_ball(carom_game *game, carom_id ball, carom_vec2 impulse) {
    return carom_game_input(game, &(game_input){CAROM_INPUT_PUSH_BALL, ball, .velocity = impulse});
}

carom_status carom_game_push_bat(carom_game *game, carom_id runner, carom_vec2 impulse) {
    return carom_game_input(game, &(game_input){CAROM_INPUT_PUSH_BAT, runner, .velocity = impulse});
}

carom_status carom_game_get_ball(const carom_game *game, carom_id id, model_ball *ball) {
    const game_ball *found = carom_game_find_ball(game, id);
    if (!found) return CAROM_NO_SUCH_ID;
    *ball = carom_model_ball_defaults();
    ball->body = carom_world_ball_def_at(game->world, (size_t)(found - game->balls));
    return CAROM_OK;
}

carom_status carom_game_set_velocity(carom_game *game, carom_id ball, carom_vec2 velocity) {
    return carom_ball_set_velocity(game->world, ball, velocity);
}

carom_status carom_game_set(carom_game *game, carom_kind kind, carom_id id, carom_property property,
                            double value) {
    input_payload body;
    void *def = &body.bat;
    game_input input = {CAROM_INPUT_SET_BAT, id, .payload = &body};
    carom_status status = carom_world_get(game->world, kind, id, property, &(double){0});
    if (status != CAROM_OK) return status;
    if (kind == CAROM_BALL) {
        input.type = CAROM_INPUT_SET_BALL;
        def = &body.ball.body;
        carom_game_get_ball(game, id, &body.ball);
    } else {
        body.bat = carom_world_bat_def_at(game->world, (size_t)id);
    }
    status = carom_body_set(kind, def, property, value, game->scene->world.solver);
    return status == CAROM_OK ? carom_game_input(game, &input) : status;
}

carom_status carom_game_place_bat(carom_game *game, carom_id bat, carom_vec2 position) {
    return carom_game_input(game, &(game_input){CAROM_INPUT_PLACE_BAT, bat, .point = position});
}

carom_status carom_game_add_joint(carom_game *game, const carom_joint_def *def, carom_id *id) {
    model_joint joint = carom_model_joint_defaults();
    if (!sized_import(&joint.body, def)) return CAROM_UNSUPPORTED;
    const carom_status status =
        carom_game_input(game, &(game_input){CAROM_INPUT_ADD_JOINT, .joint = &joint});
    if (status == CAROM_OK && id) *id = carom_game_last_added(game, CAROM_INPUT_ADD_JOINT);
    return status;
}

carom_status carom_game_remove_joint(carom_game *game, carom_id joint) {
    return carom_game_input(game, &(game_input){CAROM_INPUT_REMOVE_JOINT, joint});
}

carom_status carom_game_switch_zone(carom_game *game, carom_id zone, bool enabled) {
    return carom_game_input(game, &(game_input){CAROM_INPUT_SWITCH_ZONE, zone, enabled});
}

carom_id carom_game_last_added(const carom_game *game, unsigned input_type) {
    if (input_type == CAROM_INPUT_ADD_BALL) return game->balls[game->ball_count - 1].id;
    if (input_type != CAROM_INPUT_ADD_JOINT) return NO_ID;
    carom_joint_def def = {sizeof def};
    return carom_world_joint_at(game->world, carom_world_joint_count(game->world) - 1, &def);
}
