#include "protocol/wire/view.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/fields.h"
#include "protocol/scene/scene.h"
#include "protocol/wire/state.h"

/// A ball or a bat, as a state gives it.
typedef struct body {
    carom_id id;
    carom_vec2 position, velocity;
    bool held, present;
} body;

static const field body_rows[] = {
    {"id", FIELD_INT, FIELD_AT(body, id), FIELD_ID, .required = true},
    {"x", FIELD_NUMBER, FIELD_AT(body, position.x)},
    {"y", FIELD_NUMBER, FIELD_AT(body, position.y)},
    {"vx", FIELD_NUMBER, FIELD_AT(body, velocity.x)},
    {"vy", FIELD_NUMBER, FIELD_AT(body, velocity.y)},
    {"held", FIELD_BOOL, FIELD_AT(body, held)},
    {"present", FIELD_BOOL, FIELD_AT(body, present)},
};
static const field_table body_table = {FIELD_ROWS(body, body_rows)};

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const cJSON *first_item(const cJSON *object, const char *key) {
    const cJSON *list = member(object, key);
    return list ? list->child : NULL;
}

void view_release(view *game) {
    carom_model_release(&game->scene);
    free(game->balls);
    free(game->bats);
    free(game->brick_hits);
    *game = (view){0};
}

bool view_read_scene(view *game, const char *text, size_t size, json_error *error) {
    view_release(game);
    cJSON *root = json_parse(text, size, JSON_STRICT, JSON_DEPTH_MAX, error);
    const bool read = root && scene_from_running_game(member(root, "scene"), &game->scene, error);
    cJSON_Delete(root);
    if (!read) return false;
    game->balls = calloc(game->scene.ball_count + 1, sizeof *game->balls);
    game->bats = calloc(game->scene.bat_count + 1, sizeof *game->bats);
    game->brick_hits = calloc(game->scene.brick_count + 1, sizeof *game->brick_hits);
    game->seen =
        (carom_view){.balls = game->balls, .bats = game->bats, .brick_hits = game->brick_hits};
    if (game->balls && game->bats && game->brick_hits) return true;
    return fields_fail(&(field_reader){.error = error}, NULL, "out of memory");
}

/// The state's balls and the scene's are both in id order.
static bool read_balls(view *game, const cJSON *state, field_reader *reader) {
    const carom_model *scene = &game->scene;
    size_t known = 0;
    game->seen.ball_count = 0;
    for (const cJSON *item = first_item(state, "balls"); item; item = item->next, known++) {
        body ball = {0};
        if (!fields_read(reader, &body_table, item, &ball)) return false;
        while (known < scene->ball_count && scene->balls[known].id != ball.id) known++;
        if (known == scene->ball_count) {
            return fields_fail(reader, "balls", "ball %d is not in the scene", ball.id);
        }
        const ball_definition *def = &scene->balls[known].body;
        game->balls[game->seen.ball_count++] = (carom_ball){
            .id = ball.id,
            .presence = ball.held ? CAROM_HELD : CAROM_IN_PLAY,
            .position = ball.position,
            .velocity = ball.velocity,
            .radius = def->radius,
            .inverse_mass = 1 / def->mass,
        };
    }
    return true;
}

static bool read_bats(view *game, const cJSON *state, field_reader *reader) {
    size_t count = 0;
    const cJSON *item = first_item(state, "bats");
    for (; item && count < game->scene.bat_count; item = item->next, count++) {
        body bat = {.present = true};
        if (!fields_read(reader, &body_table, item, &bat)) return false;
        game->bats[count] = (carom_bat){
            .id = bat.id,
            .present = bat.present,
            .position = bat.position,
            .velocity = bat.velocity,
            .radius = game->scene.bats[count].body.radius,
        };
    }
    game->seen.bat_count = count;
    return (!item && count == game->scene.bat_count) ||
           fields_fail(reader, "bats", "they are not the scene's");
}

static bool read_bricks(view *game, const cJSON *state, field_reader *reader) {
    static const field hits = {"bricks", FIELD_INT, .size = sizeof(int32_t)};
    const cJSON *item = first_item(state, "bricks");
    for (size_t i = 0; item && i < game->scene.brick_count; item = item->next, i++) {
        if (!fields_read_value(reader, &hits, item, &game->brick_hits[i])) return false;
    }
    return true;
}

static int find_team(const carom_model *scene, const cJSON *name) {
    for (size_t i = 0; cJSON_IsString(name) && i < scene->team_count; i++) {
        if (strcmp(scene->teams[i].name, name->valuestring) == 0) return (int)i;
    }
    return CAROM_NO_TEAM;
}

static bool read_match(view *game, const cJSON *state, field_reader *reader) {
    static const field phase = {"phase", FIELD_CHOICE, FIELD_AT(carom_view, phase),
                                .choices = state_phase_names};
    static const field points = {"score", FIELD_INT, .size = sizeof(int32_t)};

    const cJSON *match = member(state, "match"), *score = member(state, "score");
    game->seen.phase = CAROM_PHASE_PLAYING;
    game->seen.turn = find_team(&game->scene, member(match, "turn"));
    game->winner = find_team(&game->scene, member(match, "winner"));
    for (size_t i = 0; i < game->scene.team_count; i++) {
        const cJSON *value = member(score, game->scene.teams[i].name);
        if (value && !fields_read_value(reader, &points, value, &game->score[i])) return false;
    }
    return !match || fields_read_value(reader, &phase, member(match, "phase"), &game->seen);
}

bool view_read_state(view *game, const char *text, size_t size, json_error *error) {
    field_reader reader = {.error = error};
    cJSON *state = json_parse(text, size, JSON_STRICT, JSON_DEPTH_MAX, error);
    const bool read = state && read_balls(game, state, &reader) &&
                      read_bats(game, state, &reader) && read_bricks(game, state, &reader) &&
                      read_match(game, state, &reader);
    cJSON_Delete(state);
    return read;
}
