// Scenes as data: their defaults, their checks, and facts that follow from them.
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

carom_model carom_model_defaults(void) {
    return (carom_model){
        .world = carom_world_defaults(),
        .rules = carom_rules_defaults(),
        .layers = {"default"},
        .layer_count = 1,
        .buttons = {[CAROM_BUTTON_KICK] = {"kick"}},
        .button_count = 1,
        .time_scale = 1.0,
        .border_friction = 1.0,
    };
}

model_ball carom_model_ball_defaults(void) {
    return (model_ball){.body = BALL_DEFAULTS, .scores = true};
}

model_bat carom_model_bat_defaults(void) {
    return (model_bat){.body = BAT_DEFAULTS, .team = CAROM_NO_TEAM};
}

model_wall carom_model_wall_defaults(void) {
    return (model_wall){.body = carom_wall_defaults(), .visible = true, .friction = 1.0};
}

model_zone carom_model_zone_defaults(void) {
    model_zone zone = {0};
    carom_zone_defaults(&zone.body, sizeof zone.body);
    return zone;
}

model_joint carom_model_joint_defaults(void) {
    model_joint joint = {.visible = true};
    carom_joint_defaults(&joint.body, sizeof joint.body);
    return joint;
}

model_flipper carom_model_flipper_defaults(void) {
    model_flipper flipper = {0};
    carom_flipper_defaults(&flipper.body, sizeof flipper.body);
    return flipper;
}

carom_brick carom_brick_defaults(void) {
    return (carom_brick){.hits = 1, .points = 1};
}

carom_rules carom_rules_defaults(void) {
    return (carom_rules){.countdown_s = 3.0, .pause_s = 1.0, .overtime = true, .free_after_s = 5.0};
}

uint32_t carom_model_groups(const carom_model *model) {
    uint32_t groups = carom_model_ball_defaults().body.layers.group;
    for (size_t i = 0; i < model->ball_count; i++) groups |= model->balls[i].body.layers.group;
    for (size_t i = 0; i < model->bat_count; i++) groups |= model->bats[i].body.layers.group;
    for (size_t i = 0; i < model->wall_count; i++) groups |= model->walls[i].body.layers.group;
    for (size_t i = 0; i < model->booster_count; i++)
        groups |= model->boosters[i].shape.layers.group;
    for (size_t i = 0; i < model->flipper_count; i++)
        groups |= model->flippers[i].body.layers.group;
    return groups;
}

void carom_model_release(carom_model *model) {
#define FREE_LIST(type, items, count) free(model->items);
    EACH_MODEL_LIST(FREE_LIST)
    *model = carom_model_defaults();
}

void carom_model_destroy(carom_model *model) {
    if (model) carom_model_release(model);
    free(model);
}

static carom_status find_body(const carom_model *model, carom_kind kind, size_t index, void **def) {
    if (kind != CAROM_BALL && kind != CAROM_BAT) return CAROM_UNSUPPORTED;
    if (index >= (kind == CAROM_BALL ? model->ball_count : model->bat_count)) {
        return CAROM_NO_SUCH_ID;
    }
    *def = kind == CAROM_BALL ? (void *)&model->balls[index].body : &model->bats[index].body;
    return CAROM_OK;
}

carom_status carom_model_get(const carom_model *model, carom_kind kind, size_t index,
                             carom_property property, double *value) {
    void *def = NULL;
    const carom_status status = find_body(model, kind, index, &def);
    return def ? carom_body_get(kind, def, property, value) : status;
}

carom_status carom_model_set(carom_model *model, carom_kind kind, size_t index,
                             carom_property property, double value) {
    void *def = NULL;
    const carom_status status = find_body(model, kind, index, &def);
    return def ? carom_body_set(kind, def, property, value, model->world.solver) : status;
}

// ---- Checks -------------------------------------------------------------------------------------
// The world checks the bodies. These cover the rest, for scenes that a program has filled in.

static bool are_amounts(carom_vec2 v) {
    return is_amount(v.x) && is_amount(v.y);
}

static bool is_box(carom_box box) {
    return vec_in_range(carom_vec(box.left, box.top)) &&
           vec_in_range(carom_vec(box.right, box.bottom)) && box.left < box.right &&
           box.top < box.bottom;
}

static bool is_team(const carom_model *scene, int team) {
    return team >= 0 && (size_t)team < scene->team_count;
}

static bool rules_are_valid(const carom_rules *rules) {
    return rules->points >= 0 && rules->lives >= 0 && rules->players >= 0 &&
           is_amount(rules->time_s) && is_amount(rules->countdown_s) && is_amount(rules->pause_s) &&
           is_amount(rules->free_after_s) && is_amount(rules->idle_s) &&
           is_amount(rules->rest_speed) && are_amounts(rules->pace) &&
           is_amount(rules->serve.offset) && is_amount(rules->serve.speed) &&
           is_amount(rules->serve.spread) && (!rules->has_field || is_box(rules->field));
}

carom_status carom_scene_validate(const carom_model *scene) {
    bool valid = scene->team_count <= CAROM_TEAMS_MAX && are_amounts(scene->vary.ball) &&
                 are_amounts(scene->vary.velocity) && are_amounts(scene->vary.bat) &&
                 (!scene->has_rules || rules_are_valid(&scene->rules));
    for (size_t i = 0; i < scene->bat_count; i++) {
        valid &= scene->bats[i].team == CAROM_NO_TEAM || is_team(scene, scene->bats[i].team);
    }
    for (size_t i = 0; i < scene->goal_count; i++) valid &= is_team(scene, scene->goals[i].team);
    for (size_t i = 0; i < scene->brick_count; i++) {
        valid &= scene->bricks[i].hits > 0 && is_box(scene->bricks[i].box);
    }
    if (!valid) return CAROM_OUT_OF_RANGE;

    const bool is_match = scene->has_rules || scene->brick_count > 0 || scene->pocket_count > 0;
    return is_match && scene->world.solver == CAROM_SOLVER_DISCRETE ? CAROM_UNSUPPORTED : CAROM_OK;
}

static bool is_color(const carom_color color) {
    if (!memchr(color, '\0', sizeof(carom_color))) return false;
    const size_t length = strlen(color);
    return length == 0 || ((length == 4 || length == 7 || length == 9) && color[0] == '#' &&
                           strspn(color + 1, "0123456789abcdefABCDEF") == length - 1);
}

bool carom_scene_ball_is_valid(const carom_model *scene, const model_ball *ball) {
    return carom_body_check(CAROM_BALL, &ball->body, scene->world.solver) == CAROM_OK &&
           is_color(ball->color) && memchr(ball->label, '\0', sizeof ball->label);
}

bool carom_scene_joint_is_valid(const model_joint *joint) {
    return is_color(joint->color);
}

// ---- Facts --------------------------------------------------------------------------------------

bool carom_scene_team_has_bats(const carom_model *scene, int team) {
    for (size_t i = 0; i < scene->bat_count; i++) {
        if (scene->bats[i].team == team) return true;
    }
    return false;
}

bool carom_scene_seat_meets(const carom_model *scene, size_t bat, const model_ball *ball) {
    for (size_t i = 0; i < scene->flipper_count; i++) {
        const carom_flipper_def *flipper = &scene->flippers[i].body;
        if (flipper->bat == (carom_id)bat && layers_meet(flipper->layers, ball->body.layers))
            return true;
    }
    return layers_meet(scene->bats[bat].body.layers, ball->body.layers);
}

bool carom_scene_can_strike(const carom_model *scene, const model_ball *ball) {
    if (isinf(ball->body.mass)) return false;
    for (size_t i = 0; i < scene->bat_count; i++) {
        if (carom_scene_seat_meets(scene, i, ball)) return true;
    }
    return false;
}

int32_t carom_scene_farthest_goal(const carom_model *scene, carom_vec2 point) {
    int32_t farthest = NO_GOAL;
    double most = -1.0;
    for (size_t i = 0; i < scene->goal_count; i++) {
        const double length = distance(goal_middle(&scene->goals[i]), point);
        if (length > most) farthest = (int32_t)i;
        most = fmax(most, length);
    }
    return farthest;
}

uint32_t carom_scene_ticks(const carom_model *scene, double seconds) {
    if (seconds <= 0.0) return 0;
    return (uint32_t)clamp(floor(seconds * scene->world.tick_rate + 0.5), 1.0, UINT32_MAX);
}

// ---- The scene of a running game ----------------------------------------------------------------

void *carom_duplicate(const void *items, size_t count, size_t size, bool *ok) {
    if (count == 0) return NULL;
    void *copy = calloc(count, size);
    if (!copy) *ok = false;
    return copy && items ? memcpy(copy, items, count * size) : copy;
}

carom_status carom_game_describe_model(const carom_game *game, carom_model *model) {
    bool ok = true;
    *model = *game->scene;
    model->balls = NULL;
    model->ball_count = game->ball_count;
    model->joints = NULL;
    model->joint_count = carom_world_joint_count(game->world);
#define DUPLICATE_LIST(type, items, count)                                                         \
    model->items = carom_duplicate(model->items, model->count, sizeof(type), &ok);
    EACH_MODEL_LIST(DUPLICATE_LIST)
    if (!ok) {
        carom_model_release(model);
        return CAROM_NO_MEMORY;
    }
    model->world.gravity = carom_world_gravity(game->world);
    for (size_t i = 0; i < model->ball_count; i++) {
        model->balls[i] = *game->balls[i].def;
        model->balls[i].id = game->balls[i].id;
    }
    for (size_t i = 0; i < model->wall_count; i++) {
        model->walls[i].body.enabled = carom_wall_is_enabled(game->world, (carom_id)i);
    }
    carom_edit_describe(game, model);
    return CAROM_OK;
}

uint64_t carom_game_scene_version(const carom_game *game) {
    return carom_game_current_layout(game) ^ game->first_layout;
}

bool carom_game_is_edited(const carom_game *game) {
    return game->is_edited;
}

void carom_game_digest_edits(carom_game *game) {
    game->layout = carom_game_current_layout(game);
    game->is_edited = false;
}
