#include "protocol/wire/commands.h"

#include <string.h>

#include "protocol/scene/scene.h"
#include "protocol/wire/calls.h"

bool command_check_status(carom_status status, const char *place, refusal *refusal) {
    const error_code code = status == CAROM_NO_MEMORY ? ERROR_SERVER_BUSY : ERROR_BAD_MESSAGE;
    return status == CAROM_OK || refuse(refusal, code, place, "%s", carom_status_text(status));
}

/// A ball put beyond the border would be lost for good.
static bool check_inside(const carom_model *scene, carom_vec2 at, double radius, const char *place,
                         refusal *refusal) {
    const carom_vec2 size = scene->world.size;
    const bool inside =
        at.x >= radius && at.x <= size.x - radius && at.y >= radius && at.y <= size.y - radius;
    return inside || !scene->world.border ||
           refuse(refusal, ERROR_BAD_MESSAGE, place, "the ball must be inside the border");
}

static bool resolve_new_ball(command *command, const command_context *context, refusal *refusal) {
    const size_t balls = carom_world_ball_count(carom_game_world(context->game));
    const int limit = context->bodies_max;
    if (balls + context->scene->bat_count >= (size_t)limit) {
        return refuse(refusal, ERROR_OVER_LIMIT, NULL, "a room's limit is %d bodies", limit);
    }
    model_ball *ball = &command->payload.ball;
    return scene_ball_from_json(command->json, context->scene, ball, &refusal->why) &&
           check_inside(context->scene, ball->body.position, ball->body.radius, "ball", refusal);
}

static bool resolve_place(command *command, const command_context *context, refusal *refusal) {
    carom_ball ball;
    const carom_status found =
        carom_ball_get(carom_game_world(context->game), command->input.id, &ball);
    return command_check_status(found, "ball", refusal) &&
           check_inside(context->scene, command->input.point, ball.radius, NULL, refusal);
}

static bool resolve_ball_change(command *command, const command_context *context,
                                refusal *refusal) {
    const carom_model *scene = context->scene;
    model_ball *ball = &command->payload.ball;
    const carom_status found = carom_game_get_ball(context->game, command->input.id, ball);
    if (!command_check_status(found, "ball", refusal) ||
        !scene_change_ball(command->json, scene, ball, &refusal->why)) {
        return false;
    }
    const carom_vec2 middle = carom_scale(scene->world.size, 0.5);
    return check_inside(scene, middle, ball->body.radius, "radius", refusal);
}

static bool resolve_bat_change(command *command, const command_context *context, refusal *refusal) {
    const size_t bat = (size_t)command->input.id;
    if (bat >= context->scene->bat_count)
        return command_check_status(CAROM_NO_SUCH_ID, "bat", refusal);
    command->payload.bat = carom_world_bat_def_at(carom_game_world(context->game), bat);
    return scene_change_bat(command->json, context->scene, &command->payload.bat, &refusal->why);
}

static bool resolve_new_joint(command *command, const command_context *context, refusal *refusal) {
    const int limit = context->bodies_max;
    if (carom_world_joint_count(carom_game_world(context->game)) >= (size_t)limit) {
        return refuse(refusal, ERROR_OVER_LIMIT, NULL, "a room's limit is %d joints", limit);
    }
    return scene_joint_from_json(command->json, &command->payload.joint, &refusal->why);
}

bool command_resolve_team(command *command, const command_context *context, refusal *refusal) {
    command->input.id = CAROM_NO_TEAM;
    for (size_t team = 0; team < context->scene->team_count; team++) {
        if (strcmp(context->scene->teams[team].name, command->team) == 0)
            command->input.id = (carom_id)team;
    }
    return !*command->team || command->input.id != CAROM_NO_TEAM ||
           refuse(refusal, ERROR_BAD_MESSAGE, command->kind->subject, "the scene has no such team");
}

static bool keep_json(field_reader *reader, const struct cJSON *value, void *member) {
    (void)reader;
    *(const struct cJSON **)member = value;
    return true;
}

static const field_custom kept_json = {.read = keep_json};

#define NEEDS(key, kind, member, ...) FIELD_REQUIRED(command, key, kind, member, __VA_ARGS__)
#define MAY_HAVE(key, kind, member, ...) FIELD_OPTIONAL(command, key, kind, member, __VA_ARGS__)
#define GIVEN(flag) FIELD_GIVEN(command, flag)
#define SECONDS FIELD_RANGE(0, 1e6)
#define FIELDS(...)                                                                                \
    { FIELD_ROWS(command, ((const field[]){__VA_ARGS__})) }

// clang-format off
const command_kind command_kinds[] = {
    {"restart", .input = CAROM_INPUT_RESTART},
    {"add_ball", CAROM_INPUT_ADD_BALL,
     FIELDS(NEEDS("ball", FIELD_CUSTOM, json, .custom = &kept_json)),
     .subject = "ball", .resolve = resolve_new_ball},
    {"place_ball", CAROM_INPUT_PLACE_BALL,
     FIELDS(NEEDS("ball", FIELD_INT, input.id, FIELD_ID),
            NEEDS("x", FIELD_NUMBER, input.point.x),
            NEEDS("y", FIELD_NUMBER, input.point.y),
            MAY_HAVE("vx", FIELD_NUMBER, input.velocity.x),
            MAY_HAVE("vy", FIELD_NUMBER, input.velocity.y)),
     .subject = "ball", .resolve = resolve_place},
    {"remove_ball", CAROM_INPUT_REMOVE_BALL,
     FIELDS(NEEDS("ball", FIELD_INT, input.id, FIELD_ID)), .subject = "ball"},
    {"switch_wall", CAROM_INPUT_SWITCH_WALL,
     FIELDS(NEEDS("wall", FIELD_INT, input.id, FIELD_ID), NEEDS("enabled", FIELD_BOOL, input.on)),
     .subject = "wall"},
    {"push_ball", CAROM_INPUT_PUSH_BALL,
     FIELDS(NEEDS("ball", FIELD_INT, input.id, FIELD_ID),
            NEEDS("impulse", FIELD_VEC2, input.velocity)),
     .subject = "ball"},
    {"push_bat", CAROM_INPUT_PUSH_BAT,
     FIELDS(NEEDS("bat", FIELD_INT, input.id, FIELD_ID),
            NEEDS("impulse", FIELD_VEC2, input.velocity)),
     .subject = "bat"},
    {"set_ball", CAROM_INPUT_SET_BALL, FIELDS(NEEDS("ball", FIELD_INT, input.id, FIELD_ID)),
     .subject = "ball", .resolve = resolve_ball_change, .is_open = true},
    {"set_bat", CAROM_INPUT_SET_BAT, FIELDS(NEEDS("bat", FIELD_INT, input.id, FIELD_ID)),
     .subject = "bat", .resolve = resolve_bat_change, .is_open = true},
    {"place_bat", CAROM_INPUT_PLACE_BAT,
     FIELDS(NEEDS("bat", FIELD_INT, input.id, FIELD_ID),
            NEEDS("x", FIELD_NUMBER, input.point.x),
            NEEDS("y", FIELD_NUMBER, input.point.y)),
     .subject = "bat"},
    {"add_joint", CAROM_INPUT_ADD_JOINT,
     FIELDS(NEEDS("joint", FIELD_CUSTOM, json, .custom = &kept_json)),
     .subject = "joint", .resolve = resolve_new_joint},
    {"remove_joint", CAROM_INPUT_REMOVE_JOINT,
     FIELDS(NEEDS("joint", FIELD_INT, input.id, FIELD_ID)), .subject = "joint"},
    {"switch_zone", CAROM_INPUT_SWITCH_ZONE,
     FIELDS(NEEDS("zone", FIELD_INT, input.id, FIELD_ID), NEEDS("enabled", FIELD_BOOL, input.on)),
     .subject = "zone"},
    {"set_gravity", CAROM_INPUT_GRAVITY,
     FIELDS(NEEDS("gravity", FIELD_VEC2, input.point)), .subject = "gravity"},
    {"set_score", CAROM_INPUT_SCORE,
     FIELDS(NEEDS("team", FIELD_TEXT, team, .min = 1),
            NEEDS("score", FIELD_INT, input.score, FIELD_RANGE(-1e9, 1e9))),
     .subject = "team", .resolve = command_resolve_team},
    {"end", CAROM_INPUT_END,
     FIELDS(MAY_HAVE("winner", FIELD_TEXT, team, .min = 1),
            MAY_HAVE("draw", FIELD_BOOL, call.draw)),
     .subject = "winner", .resolve = call_resolve_end},
    {"set_lives", CAROM_INPUT_LIVES,
     FIELDS(NEEDS("lives", FIELD_INT, input.score, FIELD_RANGE(0, 1e6))), .subject = "lives"},
    {"switch_clock", CAROM_INPUT_CLOCK,
     FIELDS(NEEDS("enabled", FIELD_BOOL, input.on)), .subject = "enabled"},
    {"set_turn", CAROM_INPUT_TURN,
     FIELDS(MAY_HAVE("team", FIELD_TEXT, team, .min = 1),
            MAY_HAVE("bat", FIELD_INT, call.bat, FIELD_ID, GIVEN(call.has_bat))),
     .subject = "team", .resolve = call_resolve_turn},
    {"give_ball", CAROM_INPUT_HAND,
     FIELDS(NEEDS("ball", FIELD_INT, input.id, FIELD_ID),
            MAY_HAVE("bat", FIELD_INT, call.bat, FIELD_ID, GIVEN(call.has_bat)),
            MAY_HAVE("area", FIELD_BOX, call.box, GIVEN(call.has_box)),
            MAY_HAVE("from", FIELD_VEC2, input.point, GIVEN(input.on)),
            MAY_HAVE("to", FIELD_VEC2, input.corner, GIVEN(call.has_to))),
     .subject = "ball", .resolve = call_resolve_hand},
    {"park_ball", CAROM_INPUT_PARK,
     FIELDS(NEEDS("ball", FIELD_INT, input.id, FIELD_ID)), .subject = "ball"},
    {"hold_ball", CAROM_INPUT_PARK,
     FIELDS(NEEDS("ball", FIELD_INT, input.id, FIELD_ID)),
     .subject = "ball", .resolve = call_resolve_hold},
    {"count_down", CAROM_INPUT_COUNTDOWN,
     FIELDS(NEEDS("seconds", FIELD_NUMBER, call.seconds, SECONDS)),
     .resolve = call_resolve_countdown},
    {"set_timer", CAROM_INPUT_TIMER,
     FIELDS(NEEDS("name", FIELD_TEXT, call.name, .min = 1),
            NEEDS("seconds", FIELD_NUMBER, call.seconds, SECONDS),
            MAY_HAVE("visible", FIELD_BOOL, input.on)),
     .resolve = call_resolve_timer},
    {"show_message", CAROM_INPUT_MESSAGE,
     FIELDS(MAY_HAVE("text", FIELD_TEXT, call.message),
            MAY_HAVE("seconds", FIELD_NUMBER, call.seconds, SECONDS)),
     .resolve = call_resolve_message},
    {"show_card", CAROM_INPUT_CARD,
     FIELDS(MAY_HAVE("title", FIELD_TEXT, call.title),
            MAY_HAVE("rows", FIELD_CUSTOM, call.rows, .custom = &kept_json)),
     .resolve = call_resolve_card},
    {"set_view", CAROM_INPUT_VIEW,
     FIELDS(MAY_HAVE("box", FIELD_BOX, call.box, GIVEN(call.has_box))),
     .subject = "box", .resolve = call_resolve_view},
    {"play_effect", CAROM_INPUT_EFFECT,
     FIELDS(NEEDS("name", FIELD_TEXT, call.name, .min = 1),
            MAY_HAVE("text", FIELD_TEXT, call.caption),
            MAY_HAVE("x", FIELD_NUMBER, input.point.x, GIVEN(input.on)),
            MAY_HAVE("y", FIELD_NUMBER, input.point.y, GIVEN(call.has_to))),
     .resolve = call_resolve_effect},
    {0},
};
// clang-format on

const command_kind *command_find(const char *name) {
    const command_kind *kind = command_kinds;
    while (kind->name && strcmp(kind->name, name) != 0) kind++;
    return kind->name ? kind : NULL;
}

static bool read_fields(command *command, const command_kind *kind, const struct cJSON *json,
                        field_reader reader) {
    memset(command, 0, sizeof *command);
    command->kind = kind;
    command->input.type = kind->input;
    command->json = json;
    return fields_read(&reader, &kind->fields, json, command);
}

bool command_read(command *command, const command_kind *kind, const struct cJSON *json,
                  json_error *error) {
    return read_fields(command, kind, json, (field_reader){.error = error});
}

bool command_read_strictly(command *command, const command_kind *kind, const struct cJSON *json,
                           json_error *error) {
    return read_fields(command, kind, json, (field_reader){error, .strict = !kind->is_open});
}

bool command_resolve(command *command, const command_context *context, refusal *refusal) {
    command->input.payload = &command->payload;
    refusal->code = ERROR_BAD_MESSAGE;
    return !command->kind->resolve || command->kind->resolve(command, context, refusal);
}
