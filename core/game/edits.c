// Inputs that change the bodies and joints of a game in play, and how far a game has come from its
// scene through them.
#include "core/base/codec.h"
#include "core/game/game.h"

#include <stdlib.h>

// ---- Balls and bats -----------------------------------------------------------------------------

carom_status carom_edit_push_ball(carom_game *game, carom_id id, carom_vec2 impulse) {
    carom_ball ball;
    const carom_status status = carom_ball_get(game->world, id, &ball);
    if (status != CAROM_OK) return status;
    if (!vec_in_range(impulse)) return CAROM_OUT_OF_RANGE;
    const carom_vec2 velocity = add_scaled(ball.velocity, impulse, ball.inverse_mass);
    return carom_ball_set_velocity(game->world, id, velocity);
}

carom_status carom_edit_push_bat(carom_game *game, carom_id id, carom_vec2 impulse) {
    double mass = 0.0;
    const carom_status status =
        carom_world_get(game->world, CAROM_BAT, id, CAROM_PROPERTY_MASS, &mass);
    if (status != CAROM_OK) return status;
    if (!vec_in_range(impulse)) return CAROM_OUT_OF_RANGE;
    const carom_vec2 velocity = carom_world_bat_at(game->world, (size_t)id).velocity;
    return carom_bat_set_velocity(game->world, id, add_scaled(velocity, impulse, 1.0 / mass));
}

carom_status carom_edit_set_bat(carom_game *game, carom_id id, const bat_definition *def) {
    if (id < 0 || (size_t)id >= game->scene->bat_count) return CAROM_NO_SUCH_ID;
    const char *cause = NULL;
    if (def->control != game->scene->bats[id].body.control || carom_bat_misfit(def, &cause)) {
        return CAROM_UNSUPPORTED;
    }
    return carom_bat_redefine(game->world, id, def);
}

void carom_edit_undo(carom_game *game) {
    for (size_t i = 0; i < game->ball_count; i++) {
        carom_ball_redefine(game->world, game->balls[i].id, &game->balls[i].def->body);
    }
    for (size_t i = 0; i < game->scene->bat_count; i++) {
        carom_bat_redefine(game->world, (carom_id)i, &game->scene->bats[i].body);
    }
}

// ---- Joints -------------------------------------------------------------------------------------
// A joint's looks travel in its tag, which snapshots hold: the digits of its colour, how many there
// are, and whether it is hidden.

enum { DIGIT_COUNT_SHIFT = 32, HIDDEN_SHIFT = 36 };

carom_status carom_edit_add_joint(carom_game *game, const model_joint *joint, carom_id *id) {
    carom_joint_def def = joint->body;
    const uint64_t digit_count = *joint->color ? strlen(joint->color) - 1 : 0;
    def.tag = (digit_count ? strtoull(joint->color + 1, NULL, 16) & UINT32_MAX : 0) |
              digit_count << DIGIT_COUNT_SHIFT | (uint64_t)!joint->visible << HIDDEN_SHIFT;
    return carom_world_add_joint(game->world, &def, id);
}

static model_joint joint_at(const carom_game *game, size_t index) {
    model_joint joint = carom_model_joint_defaults();
    joint.id = carom_world_joint_at(game->world, index, &joint.body);
    const uint64_t tag = joint.body.tag;
    const int digit_count = (int)(tag >> DIGIT_COUNT_SHIFT & 15);
    for (int i = 0; digit_count <= 8 && i < digit_count; i++) {
        joint.color[0] = '#';
        joint.color[digit_count - i] = "0123456789abcdef"[tag >> 4 * i & 15];
    }
    joint.visible = !(tag >> HIDDEN_SHIFT & 1);
    return joint;
}

static carom_id index_of_ball(const carom_game *game, carom_id id) {
    return id == CAROM_FIXED ? id : (carom_id)(carom_game_find_ball(game, id) - game->balls);
}

// ---- What has changed ---------------------------------------------------------------------------

void carom_edit_describe(const carom_game *game, carom_model *model) {
    for (size_t i = 0; i < model->ball_count; i++) {
        const ball_definition now = carom_world_ball_def_at(game->world, i), *from = &now;
        ball_definition *to = &model->balls[i].body;
        EACH_BALL_PROPERTY(COPY_PROPERTY)
        to->layers = from->layers;
    }
    for (size_t i = 0; i < model->bat_count; i++) {
        model->bats[i].body = carom_world_bat_def_at(game->world, i);
    }
    for (size_t i = 0; i < model->zone_count; i++) {
        model->zones[i].body.enabled = carom_zone_is_enabled(game->world, (carom_id)i);
    }
    for (size_t i = 0; i < model->joint_count; i++) {
        model->joints[i] = joint_at(game, i);
        carom_joint_def *def = &model->joints[i].body;
        def->from = index_of_ball(game, def->from);
        def->to = index_of_ball(game, def->to);
    }
}

void carom_edit_digest(const carom_game *game, codec *c) {
    const carom_model *scene = game->scene;
    for (size_t i = 0; i < game->ball_count; i++) {
        const ball_definition *first = &game->balls[i].def->body;
        ball_definition now = carom_world_ball_def_at(game->world, i);
        if (balls_are_alike(&now, first)) continue;
        now.spin = first->spin, now.angle = first->angle, now.roll = first->roll;
        pass_fixed(c, i, 4);
        carom_pass_changes(c, CAROM_BALL, &now, first, scene->world.solver);
    }
    for (size_t i = 0; i < scene->bat_count; i++) {
        bat_definition now = carom_world_bat_def_at(game->world, i);
        if (bats_are_alike(&now, &scene->bats[i].body)) continue;
        pass_fixed(c, i, 4);
        carom_pass_changes(c, CAROM_BAT, &now, &scene->bats[i].body, scene->world.solver);
    }
    for (size_t i = 0; i < scene->zone_count; i++) {
        pass_fixed(c, carom_zone_is_enabled(game->world, (carom_id)i), 1);
    }
    for (size_t i = 0; i < carom_world_joint_count(game->world); i++) {
        model_joint joint = joint_at(game, i);
        pass_i32(c, joint.id);
        pass_joint(c, &joint.body);
    }
}
