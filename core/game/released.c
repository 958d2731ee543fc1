// The released structs, to the engine's model and back. When the model grows, only `fits` changes.
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

// Both sides have the same members, so these copy either way: from `from` to `to`.
// clang-format off
#define COPY(member) memcpy(&to.member, &from->member, sizeof to.member)
#define COPY_LIST(items, count, source) \
    COPY(count), to.items = carom_duplicate(source, to.count, sizeof *to.items, &ok)
#define CONVERT_LIST(items, count, convert) \
    COPY_LIST(items, count, NULL); \
    for (size_t i = 0; ok && i < to.count; i++) to.items[i] = convert(&from->items[i])
#define COPY_SCENE(way) \
    COPY(world), COPY(title), COPY(description), COPY(colors), COPY(has_rules), COPY(rules); \
    COPY(vary), COPY(teams), COPY(team_count), COPY(layers), COPY(layer_count); \
    COPY_LIST(goals, goal_count, from->goals), COPY_LIST(pockets, pocket_count, from->pockets); \
    COPY_LIST(bricks, brick_count, from->bricks); \
    COPY_LIST(markings, marking_count, from->markings); \
    CONVERT_LIST(balls, ball_count, way##_ball); \
    CONVERT_LIST(bats, bat_count, way##_bat); \
    CONVERT_LIST(walls, wall_count, way##_wall)
// clang-format on

static model_ball import_ball(const carom_scene_ball *from) {
    model_ball to = carom_model_ball_defaults();
    to.body = carom_ball_import(&from->body);
    COPY(id), COPY(scores), COPY(color);
    return to;
}

static model_bat import_bat(const carom_scene_bat *from) {
    model_bat to = carom_model_bat_defaults();
    to.body = carom_bat_import(&from->body);
    COPY(team), COPY(color);
    return to;
}

static model_wall import_wall(const carom_scene_wall *from) {
    model_wall to = carom_model_wall_defaults();
    COPY(body), COPY(visible), COPY(color);
    return to;
}

static carom_scene_ball export_ball(const model_ball *from) {
    carom_scene_ball to = {carom_ball_export(&from->body), from->id, from->scores};
    COPY(color);
    return to;
}

static carom_scene_bat export_bat(const model_bat *from) {
    carom_scene_bat to = {carom_bat_export(&from->body), from->team};
    COPY(color);
    return to;
}

static carom_scene_wall export_wall(const model_wall *from) {
    carom_scene_wall to = {from->body, from->visible};
    COPY(color);
    return to;
}

carom_status carom_model_create(const carom_scene *scene, carom_model **model) {
    const carom_scene *from = scene;
    carom_model to = carom_model_defaults();
    bool ok = true;
    COPY_SCENE(import);
    *model = ok ? carom_duplicate(&to, 1, sizeof to, &ok) : NULL;
    if (!ok) carom_model_release(&to);
    return ok ? CAROM_OK : CAROM_NO_MEMORY;
}

/// Whether a carom_scene can hold all of a model.
static bool fits(const carom_model *model) {
    if (*model->how_to_play || model->has_lobby) return false;
    if (model->has_experiment || model->measurement_count > 0 || model->time_scale != 1.0)
        return false;
    if (model->zone_count > 0 || model->joint_count > 0 || model->flipper_count > 0 ||
        model->button_count > 1 || !surface_is_smooth(model->surface) || model->booster_count > 0 ||
        model->border_friction != 1.0 || *model->script_name || model->match.manual ||
        model->match.team_size > 0) {
        return false;
    }
    for (size_t i = 0; i < model->wall_count; i++) {
        if (model->walls[i].friction != 1.0 || *model->walls[i].name) return false;
    }
    for (size_t i = 0; i < model->ball_count; i++) {
        const model_ball *ball = &model->balls[i];
        if (carom_ball_is_extended(&ball->body) || ball->striped || *ball->label || *ball->name)
            return false;
    }
    for (size_t i = 0; i < model->bat_count; i++) {
        const carom_bat_def first = carom_bat_export(&model->bats[i].body);
        const bat_definition kept = carom_bat_import(&first);
        if (carom_body_count_changes(CAROM_BAT, &model->bats[i].body, &kept) > 0) return false;
    }
    return true;
}

carom_status carom_model_export(const carom_model *model, carom_scene *scene) {
    const carom_model *from = model;
    carom_scene to = *scene = carom_scene_defaults();
    if (!fits(model)) return CAROM_UNSUPPORTED;
    bool ok = true;
    COPY_SCENE(export);
    if (!ok) carom_scene_release(&to);
    *scene = to;
    return ok ? CAROM_OK : CAROM_NO_MEMORY;
}

carom_scene carom_scene_defaults(void) {
    const carom_model usual = carom_model_defaults(), *from = &usual;
    carom_scene to = {0};
    COPY(world), COPY(rules), COPY(layers), COPY(layer_count);
    return to;
}

carom_scene_ball carom_scene_ball_defaults(void) {
    const model_ball usual = carom_model_ball_defaults();
    return export_ball(&usual);
}

carom_scene_bat carom_scene_bat_defaults(void) {
    const model_bat usual = carom_model_bat_defaults();
    return export_bat(&usual);
}

carom_scene_wall carom_scene_wall_defaults(void) {
    const model_wall usual = carom_model_wall_defaults();
    return export_wall(&usual);
}

void carom_scene_release(carom_scene *scene) {
    void *lists[] = {scene->balls,   scene->bats,   scene->walls,   scene->goals,
                     scene->pockets, scene->bricks, scene->markings};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]);
    *scene = carom_scene_defaults();
}

// ---- Games --------------------------------------------------------------------------------------

carom_status carom_game_create(const carom_scene *scene, carom_game **game) {
    carom_model *model = NULL;
    *game = NULL;
    carom_status status = carom_model_create(scene, &model);
    if (status == CAROM_OK) status = carom_game_from_model(model, game);
    if (status == CAROM_OK) {
        (*game)->source = scene;
        (*game)->own_scene = model;
    } else {
        carom_model_destroy(model);
    }
    return status;
}

const carom_scene *carom_game_scene(const carom_game *game) {
    return game->source;
}

carom_status carom_game_describe(const carom_game *game, carom_scene *scene) {
    carom_model model;
    *scene = carom_scene_defaults();
    carom_status status = carom_game_describe_model(game, &model);
    if (status == CAROM_OK) status = carom_model_export(&model, scene);
    carom_model_release(&model);
    return status;
}

carom_status carom_game_apply(carom_game *game, const carom_input *input) {
    if ((unsigned)input->type > CAROM_INPUT_END) return CAROM_UNSUPPORTED;
    game_input own = {input->type, input->id,    input->on,      input->score,
                      input->seed, input->point, input->velocity};
    model_ball ball;
    if (input->type == CAROM_INPUT_ADD_BALL && input->ball) {
        ball = import_ball(input->ball);
        own.ball = &ball;
    }
    return carom_game_input(game, &own);
}
