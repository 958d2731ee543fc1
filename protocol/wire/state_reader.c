#include "protocol/wire/state_reader.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "core/game/observed.h"
#include "protocol/json/fields.h"
#include "protocol/wire/state.h"

// The reader's context is the game.
static const carom_model *scene_of(const field_reader *reader) {
    return carom_game_model(reader->context);
}

// ---- Bodies -------------------------------------------------------------------------------------

#define BODY_FIELDS(type)                                                                          \
    FIELD_REQUIRED(type, "id", FIELD_INT, id, FIELD_ID),                                           \
        FIELD_REQUIRED(type, "x", FIELD_NUMBER, position.x),                                       \
        FIELD_REQUIRED(type, "y", FIELD_NUMBER, position.y),                                       \
        FIELD_OPTIONAL(type, "vx", FIELD_NUMBER, velocity.x),                                      \
        FIELD_OPTIONAL(type, "vy", FIELD_NUMBER, velocity.y)

static const field ball_rows[] = {
    BODY_FIELDS(observed_ball),
    FIELD_OPTIONAL(observed_ball, "spin", FIELD_NUMBER, rotation.spin),
    FIELD_OPTIONAL(observed_ball, "angle", FIELD_NUMBER, rotation.angle),
    FIELD_OPTIONAL(observed_ball, "roll", FIELD_VEC2, rotation.roll),
    FIELD_OPTIONAL(observed_ball, "held", FIELD_BOOL, held),
};

static bool check_ball_id(field_reader *reader, const char *key, carom_id id) {
    carom_ball ball;
    return carom_ball_get(carom_game_world(reader->context), id, &ball) == CAROM_OK ||
           fields_fail(reader, key, "the scene has no ball %d", id);
}

static bool check_ball(field_reader *reader, void *object) {
    return check_ball_id(reader, "id", ((const observed_ball *)object)->id);
}

static const field_table ball_table = {FIELD_ROWS(observed_ball, ball_rows), .check = check_ball};

static bool read_buttons(field_reader *reader, const cJSON *value, void *member) {
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, "a list of names", value);
    const carom_model *scene = scene_of(reader);
    for (const cJSON *name = value->child; name; name = name->next) {
        if (!cJSON_IsString(name)) return fields_wrong_type(reader, "a list of names", name);
        const size_t bit = model_find_button(scene, name->valuestring);
        if (bit < scene->button_count) *(uint32_t *)member |= UINT32_C(1) << bit;
    }
    return true;
}

static const field_custom buttons = {.read = read_buttons};

static const field bat_rows[] = {
    BODY_FIELDS(observed_bat),
    FIELD_OPTIONAL(observed_bat, "present", FIELD_BOOL, present),
    FIELD_OPTIONAL(observed_bat, "target", FIELD_VEC2, target,
                   FIELD_GIVEN(observed_bat, has_target)),
    FIELD_OPTIONAL(observed_bat, "move", FIELD_VEC2, move),
    FIELD_OPTIONAL(observed_bat, "buttons", FIELD_CUSTOM, buttons, .custom = &buttons),
    FIELD_OPTIONAL(observed_bat, "armed", FIELD_BOOL, armed),
};

static void init_bat(void *object) {
    *(observed_bat *)object = (observed_bat){.present = true};
}

static bool check_bat_id(field_reader *reader, const char *key, carom_id id) {
    return (size_t)id < scene_of(reader)->bat_count ||
           fields_fail(reader, key, "the scene has no bat %d", id);
}

static bool check_bat(field_reader *reader, void *object) {
    return check_bat_id(reader, "id", ((const observed_bat *)object)->id);
}

static const field_table bat_table = {FIELD_ROWS(observed_bat, bat_rows), .init = init_bat,
                                      .check = check_bat};

static const field flipper_rows[] = {
    FIELD_REQUIRED(observed_flipper, "angle", FIELD_NUMBER, angle)};
static const field_table flipper_table = {FIELD_ROWS(observed_flipper, flipper_rows)};

// ---- The match ----------------------------------------------------------------------------------

static bool read_team(field_reader *reader, const cJSON *value, void *member) {
    const carom_model *scene = scene_of(reader);
    for (size_t i = 0; cJSON_IsString(value) && i < scene->team_count; i++) {
        if (strcmp(scene->teams[i].name, value->valuestring) != 0) continue;
        *(int *)member = (int)i;
        return true;
    }
    return fields_wrong_type(reader, "the name of one of the scene's teams", value);
}

static const field_custom team = {.read = read_team};

static const field match_rows[] = {
    FIELD_REQUIRED(carom_match, "phase", FIELD_CHOICE, phase, .choices = state_phase_names),
    FIELD_OPTIONAL(carom_match, "clock", FIELD_NUMBER, clock_s, FIELD_NOT_NEGATIVE),
    FIELD_OPTIONAL(carom_match, "countdown", FIELD_NUMBER, countdown_s, FIELD_NOT_NEGATIVE),
    FIELD_OPTIONAL(carom_match, "lives", FIELD_INT, lives, FIELD_ID),
    FIELD_OPTIONAL(carom_match, "turn", FIELD_CUSTOM, turn, .custom = &team),
    FIELD_OPTIONAL(carom_match, "winner", FIELD_CUSTOM, winner, .custom = &team),
};

static void init_match(void *object) {
    *(carom_match *)object =
        (carom_match){CAROM_PHASE_PLAYING, .winner = CAROM_NO_TEAM, .turn = CAROM_NO_TEAM};
}

static const field_table match_table = {FIELD_ROWS(carom_match, match_rows), .init = init_match};

static bool read_score(field_reader *reader, const cJSON *value, void *member) {
    static const field points = {"score", FIELD_INT, .size = sizeof(int32_t)};
    if (!cJSON_IsObject(value)) return fields_wrong_type(reader, "an object", value);
    const carom_model *scene = scene_of(reader);
    for (size_t i = 0; i < scene->team_count; i++) {
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(value, scene->teams[i].name);
        if (item && !fields_read_value(reader, &points, item, (int32_t *)member + i)) return false;
    }
    return true;
}

static bool read_bricks(field_reader *reader, const cJSON *value, void *member) {
    const carom_model *scene = scene_of(reader);
    if (!cJSON_IsArray(value) || json_list_length(value) != scene->brick_count) {
        return fields_fail(reader, NULL, "must list the scene's %zu bricks", scene->brick_count);
    }
    int32_t *hits = *(int32_t **)member = calloc(scene->brick_count + 1, sizeof *hits);
    if (!hits) return fields_fail(reader, NULL, "out of memory");
    const carom_brick *brick = scene->bricks;
    for (const cJSON *item = value->child; item; item = item->next, brick++, hits++) {
        const field left = {"hits", FIELD_INT, .size = sizeof *hits, FIELD_RANGE(0, brick->hits)};
        if (!fields_read_value(reader, &left, item, hits)) return false;
    }
    return true;
}

static const field_custom score = {.read = read_score}, bricks = {.read = read_bricks};

static const field hand_rows[] = {
    FIELD_REQUIRED(observed_hand, "ball", FIELD_INT, ball, FIELD_ID),
    FIELD_OPTIONAL(observed_hand, "bat", FIELD_INT, bat, FIELD_ID),
    FIELD_OPTIONAL(observed_hand, "area", FIELD_BOX, area),
    FIELD_OPTIONAL(observed_hand, "from", FIELD_VEC2, from, FIELD_GIVEN(observed_hand, is_line)),
    FIELD_OPTIONAL(observed_hand, "to", FIELD_VEC2, to),
};

static void init_hand(void *object) {
    *(observed_hand *)object = (observed_hand){.bat = ANY_BAT};
}

static bool check_hand(field_reader *reader, void *object) {
    const observed_hand *hand = object;
    return check_ball_id(reader, "ball", hand->ball) &&
           (hand->bat == ANY_BAT || check_bat_id(reader, "bat", hand->bat));
}

static const field_table hand_table = {FIELD_ROWS(observed_hand, hand_rows), .init = init_hand,
                                       .check = check_hand};

// ---- States -------------------------------------------------------------------------------------

#define LIST(key, items, count, item_table)                                                        \
    FIELD_OPTIONAL(observed_game, key, FIELD_LIST, world.items,                                    \
                   FIELD_COUNT(observed_game, world.count), .table = &(item_table))

static const field state_rows[] = {
    FIELD_OPTIONAL(observed_game, "tick", FIELD_INT64, world.tick, FIELD_RANGE(0, 0x1p53)),
    LIST("balls", balls, ball_count, ball_table),             // NOLINT(bugprone-sizeof-expression)
    LIST("bats", bats, bat_count, bat_table),                 // NOLINT(bugprone-sizeof-expression)
    LIST("flippers", flippers, flipper_count, flipper_table), // NOLINT(bugprone-sizeof-expression)
    FIELD_OPTIONAL(observed_game, "match", FIELD_OBJECT, match, .table = &match_table),
    FIELD_OPTIONAL(observed_game, "score", FIELD_CUSTOM, match.score, .custom = &score),
    FIELD_OPTIONAL(observed_game, "bricks", FIELD_CUSTOM, brick_hits, .custom = &bricks),
    FIELD_OPTIONAL(observed_game, "turn_bat", FIELD_INT, turn_bat, FIELD_ID,
                   FIELD_GIVEN(observed_game, has_turn_bat)),
    FIELD_OPTIONAL(observed_game, "hand", FIELD_OBJECT, hand, .table = &hand_table,
                   FIELD_GIVEN(observed_game, has_hand)),
    FIELD_OPTIONAL(observed_game, "view", FIELD_BOX, view, FIELD_GIVEN(observed_game, has_view)),
};

static bool check_state(field_reader *reader, void *object) {
    const size_t count = scene_of(reader)->flipper_count;
    const observed_game *observed = object;
    if (observed->has_turn_bat && !check_bat_id(reader, "turn_bat", observed->turn_bat))
        return false;
    return observed->world.flipper_count <= count ||
           fields_fail(reader, "flippers", "the scene has only %zu", count);
}

static const field_table state_table = {FIELD_ROWS(observed_game, state_rows),
                                        .check = check_state};

bool state_read(carom_game *game, const cJSON *state, json_error *error) {
    field_reader reader = {.error = error, .context = game};
    observed_game observed = {0};
    init_match(&observed.match);
    init_hand(&observed.hand);
    observed.match.lives = carom_game_match(game).lives;
    const bool read = fields_read(&reader, &state_table, state, &observed);
    if (read) carom_game_adopt(game, &observed);
    free(observed.world.balls);
    free(observed.world.bats);
    free(observed.world.flippers);
    free(observed.brick_hits);
    return read;
}
