#include "protocol/wire/request.h"

#include <cjson/cJSON.h>
#include <string.h>

#include "core/world/controls.h"
#include "protocol/scene/scene.h"
#include "protocol/wire/fast_path.h"

const char *const room_clock_names[] = {"realtime", "lockstep", NULL};
const char *const room_bots_names[] = {"easy", "medium", "hard", "none", "default", NULL};
static const char *const role_names[] = {"player", "spectator", NULL};
static const char *const stream_names[] = {"full", "changes", NULL};
static const char *const op_names[] = {"orient", "intersect", "reflect", NULL};

// ---- Fields that are not plain values

static bool read_scene_choice(field_reader *reader, const cJSON *value, void *member) {
    static const field name = {"scene", FIELD_TEXT, FIELD_AT(scene_choice, name)};
    scene_choice *choice = member;
    if (cJSON_IsString(value)) return fields_read_value(reader, &name, value, choice);
    choice->object = value;
    return cJSON_IsObject(value) || fields_wrong_type(reader, "a name or a scene object", value);
}

/// Returns false if the value, as JSON, does not fit.
static bool copy_as_json(const cJSON *value, char *json, size_t size) {
    buffer text = {0};
    json_append_value(&text, value);
    const bool fits = !text.failed && text.length < size;
    if (fits) memcpy(json, text.data, text.length + 1);
    buffer_release(&text);
    return fits;
}

static bool read_data(field_reader *reader, const cJSON *value, void *member) {
    return copy_as_json(value, member, REQUEST_DATA_MAX + 1) ||
           fields_fail(reader, NULL, "must be at most %d bytes", REQUEST_DATA_MAX);
}

static const field_custom scene_custom = {.read = read_scene_choice};
static const field_custom data_custom = {.read = read_data};

// ---- The fields of each request

#define NEEDS(key, kind, member, ...) FIELD_REQUIRED(request, key, kind, member, __VA_ARGS__)
#define MAY_HAVE(key, kind, member, ...) FIELD_OPTIONAL(request, key, kind, member, __VA_ARGS__)
#define WHOLE FIELD_RANGE(0, 0x1p53)
#define TICKS FIELD_RANGE(1, REQUEST_TICKS_MAX)

static bool read_command_list(field_reader *reader, const cJSON *value, void *member) {
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, "a list of commands", value);
    *(const cJSON **)member = value;
    return json_list_length(value) <= REQUEST_BATCH_MAX ||
           fields_fail(reader, NULL, "the limit is %d commands", REQUEST_BATCH_MAX);
}

static const field_custom command_list = {.read = read_command_list};

static const field bat_rows[] = {
    CONTROLS_FIELDS(request, bat.controls, bat.form),
    MAY_HAVE("seq", FIELD_INT64, bat.seq, WHOLE),
    MAY_HAVE("bat", FIELD_INT, bat.bat, FIELD_ID),
    MAY_HAVE("ticks", FIELD_INT, bat.ticks, TICKS),
};
static const field join_rows[] = {
    MAY_HAVE("room", FIELD_TEXT, join.room, .min = 1),
    MAY_HAVE("name", FIELD_TEXT, join.name),
    MAY_HAVE("role", FIELD_CHOICE, join.role, .choices = role_names),
    MAY_HAVE("queue", FIELD_BOOL, join.queue),
    MAY_HAVE("token", FIELD_TEXT, join.token, FIELD_GIVEN(request, join.has_token)),
    MAY_HAVE("identity", FIELD_TEXT, join.identity, .min = 16),
    MAY_HAVE("jwt", FIELD_TEXT, join.jwt),
    MAY_HAVE("password", FIELD_TEXT, join.password),
    MAY_HAVE("team", FIELD_TEXT, join.team, .min = 1),
    MAY_HAVE("program", FIELD_BOOL, join.is_program),
    MAY_HAVE("heartbeat", FIELD_BOOL, join.has_heartbeat),
    MAY_HAVE("create", FIELD_BOOL, join.may_create),
    MAY_HAVE("bats", FIELD_INT, join.bats, FIELD_RANGE(1, 1000)),
    MAY_HAVE("exact", FIELD_BOOL, join.exact),
    MAY_HAVE("hits", FIELD_BOOL, join.hits),
    MAY_HAVE("stream", FIELD_CHOICE, join.stream, .choices = stream_names),
    MAY_HAVE("rate", FIELD_NUMBER, join.rate, FIELD_POSITIVE),
    MAY_HAVE("key", FIELD_TEXT, join.key),
    MAY_HAVE("admin", FIELD_TEXT, join.admin),
    MAY_HAVE("scene", FIELD_CUSTOM, join.scene, .custom = &scene_custom),
    MAY_HAVE("unlisted", FIELD_BOOL, join.unlisted),
    MAY_HAVE("clock", FIELD_CHOICE, join.clock, .choices = room_clock_names),
    MAY_HAVE("bots", FIELD_CHOICE, join.bots, .choices = room_bots_names),
    MAY_HAVE("timeout", FIELD_NUMBER, join.timeout_s, FIELD_RANGE(0, 1e6)),
};
static const field reset_rows[] = {MAY_HAVE("seed", FIELD_INT64, seed, WHOLE)};
static const field data_rows[] = {
    NEEDS("data", FIELD_CUSTOM, data.json, .custom = &data_custom),
    MAY_HAVE("to", FIELD_INT, data.to, FIELD_RANGE(1, INT32_MAX)),
};
static const field rooms_rows[] = {
    MAY_HAVE("key", FIELD_TEXT, admin.key),
    MAY_HAVE("admin", FIELD_TEXT, admin.admin),
};
static const field close_rows[] = {
    NEEDS("room", FIELD_TEXT, admin.room),
    NEEDS("admin", FIELD_TEXT, admin.admin),
};
static const field geometry_rows[] = {NEEDS("op", FIELD_CHOICE, geometry.op, .choices = op_names)};
static const field point_rows[] = {
    NEEDS("a", FIELD_VEC2, geometry.a),
    NEEDS("b", FIELD_VEC2, geometry.b),
    NEEDS("c", FIELD_VEC2, geometry.c),
    NEEDS("d", FIELD_VEC2, geometry.d),
};
static const field reflect_rows[] = {
    NEEDS("direction", FIELD_VEC2, geometry.direction),
    NEEDS("normal", FIELD_VEC2, geometry.normal),
};
static const field step_rows[] = {MAY_HAVE("ticks", FIELD_INT, ticks, TICKS)};
static const field speed_rows[] = {NEEDS("speed", FIELD_NUMBER, speed, FIELD_RANGE(0.01, 1))};
static const field batch_rows[] = {
    {"commands", FIELD_CUSTOM, .offset = offsetof(request, commands), .required = true,
     .custom = &command_list},
};
static const field player_rows[] = {NEEDS("player", FIELD_INT, player, FIELD_ID)};
static const field away_rows[] = {MAY_HAVE("away", FIELD_BOOL, on)};
static const field name_rows[] = {NEEDS("name", FIELD_TEXT, new_name)};
static const field chat_rows[] = {NEEDS("text", FIELD_TEXT, text, .min = 1)};
static const field team_rows[] = {
    MAY_HAVE("team", FIELD_TEXT, team.team, .min = 1),
    MAY_HAVE("player", FIELD_INT, team.player, FIELD_RANGE(1, INT32_MAX)),
    MAY_HAVE("swap", FIELD_INT, team.swap, FIELD_RANGE(1, INT32_MAX)),
};
static const field mute_rows[] = {
    NEEDS("player", FIELD_INT, mute.player, FIELD_ID),
    MAY_HAVE("muted", FIELD_BOOL, mute.muted),
};
static const field lock_rows[] = {MAY_HAVE("locked", FIELD_BOOL, on)};
static const field password_rows[] = {NEEDS("password", FIELD_TEXT, password)};
static const field idle_rows[] = {NEEDS("seconds", FIELD_NUMBER, seconds, FIELD_RANGE(0, 86400))};
static const field bots_rows[] = {NEEDS("bots", FIELD_CHOICE, bots, .choices = room_bots_names)};

static void init_bat(void *object) {
    ((request *)object)->bat = (bat_request){.seq = -1, .bat = -1, .ticks = 1};
}

static bool check_bat(field_reader *reader, void *object) {
    bat_request *bat = &((request *)object)->bat;
    return controls_finish(reader, &bat->form, &bat->controls);
}

static void init_join(void *object) {
    ((request *)object)->join = (join_request){.may_create = true,
                                               .bats = 1,
                                               .scene = {.name = "sandbox"},
                                               .bots = BOTS_BY_SCENE,
                                               .timeout_s = -1};
}

static void init_step(void *object) {
    ((request *)object)->ticks = 1;
}

static void init_on(void *object) {
    ((request *)object)->on = true;
}

static void init_mute(void *object) {
    ((request *)object)->mute.muted = true;
}

static bool check_team(field_reader *reader, void *object) {
    const team_request *move = &((request *)object)->team;
    return !*move->team || move->swap == 0 ||
           fields_fail(reader, "swap", "does not go with \"team\"");
}

static bool read_operands(field_reader *reader, void *object) {
    static const field_table tables[] = {
        [GEOMETRY_ORIENT] = {.rows = point_rows, .row_count = 3},
        [GEOMETRY_INTERSECT] = {FIELD_ROWS(request, point_rows)},
        [GEOMETRY_REFLECT] = {FIELD_ROWS(request, reflect_rows)},
    };
    request *request = object;
    const geometry_request *query = &request->geometry;
    if (!fields_read(reader, &tables[query->op], request->tree, request)) return false;
    return query->op != GEOMETRY_REFLECT || carom_length(query->normal) > 0 ||
           fields_fail(reader, "normal", "must have some length");
}

const request_kind request_kinds[] = {
    [REQUEST_BAT].fields = {FIELD_ROWS(request, bat_rows), .init = init_bat, .check = check_bat},
    [REQUEST_JOIN].fields = {FIELD_ROWS(request, join_rows), .init = init_join},
    [REQUEST_ROOMS].fields = {FIELD_ROWS(request, rooms_rows)},
    [REQUEST_CLOSE].fields = {FIELD_ROWS(request, close_rows)},
    [REQUEST_GEOMETRY].fields = {FIELD_ROWS(request, geometry_rows), .check = read_operands},
    [REQUEST_DATA].fields = {FIELD_ROWS(request, data_rows)},
    [REQUEST_RESET].fields = {FIELD_ROWS(request, reset_rows)},
    [REQUEST_STEP].fields = {FIELD_ROWS(request, step_rows), .init = init_step},
    [REQUEST_SPEED].fields = {FIELD_ROWS(request, speed_rows)},
    [REQUEST_BATCH].fields = {FIELD_ROWS(request, batch_rows)},
    [REQUEST_AWAY].fields = {FIELD_ROWS(request, away_rows), .init = init_on},
    [REQUEST_NAME].fields = {FIELD_ROWS(request, name_rows)},
    [REQUEST_CHAT].fields = {FIELD_ROWS(request, chat_rows)},
    [REQUEST_TEAM].fields = {FIELD_ROWS(request, team_rows), .check = check_team},
    [REQUEST_KICK].fields = {FIELD_ROWS(request, player_rows)},
    [REQUEST_BAN].fields = {FIELD_ROWS(request, player_rows)},
    [REQUEST_UNBAN].fields = {FIELD_ROWS(request, player_rows)},
    [REQUEST_HOST].fields = {FIELD_ROWS(request, player_rows)},
    [REQUEST_MUTE].fields = {FIELD_ROWS(request, mute_rows), .init = init_mute},
    [REQUEST_LOCK].fields = {FIELD_ROWS(request, lock_rows), .init = init_on},
    [REQUEST_PASSWORD].fields = {FIELD_ROWS(request, password_rows)},
    [REQUEST_IDLE].fields = {FIELD_ROWS(request, idle_rows)},
    [REQUEST_BOTS].fields = {FIELD_ROWS(request, bots_rows)},
    [REQUEST_COMMAND].from = FROM_HOST,
#define X(type, word, who) [REQUEST_##type].name = #word, [REQUEST_##type].from = (who),
    REQUEST_MAP(X)
#undef X
};

// ---- Reading

static bool read_id(field_reader *reader, const cJSON *tree, char id[REQUEST_ID_SIZE]) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(tree, "id");
    if (!value || cJSON_IsNull(value)) return true;
    if (cJSON_IsNumber(value) && !isfinite(value->valuedouble))
        return fields_fail(reader, "id", "must be finite");
    return copy_as_json(value, id, REQUEST_ID_SIZE) ||
           fields_fail(reader, "id", "must be under %d bytes", REQUEST_ID_SIZE);
}

void request_find_id(const char *text, size_t length, char id[REQUEST_ID_SIZE]) {
    json_error error;
    cJSON *tree = json_parse_top_level(text, length);
    id[0] = '\0';
    read_id(&(field_reader){.error = &error}, tree, id);
    cJSON_Delete(tree);
}

static bool read_fields(field_reader *reader, request *request) {
    if (!cJSON_IsObject(request->tree)) {
        return fields_wrong_type(reader, "an object with a \"type\"", request->tree);
    }
    request->name = json_message_type(request->tree);
    if (!request->name) return fields_fail(reader, "type", "must be given, as text");
    for (request->type = 0; request->type < REQUEST_COMMAND; request->type++) {
        const request_kind *kind = &request_kinds[request->type];
        if (strcmp(request->name, kind->name) != 0) continue;
        if (kind->fields.init) kind->fields.init(request);
        return fields_read(reader, &kind->fields, request->tree, request);
    }
    const command_kind *kind = command_find(request->name);
    if (kind) return command_read(&request->command, kind, request->tree, reader->error);
    char excerpt[40];
    json_excerpt(excerpt, sizeof excerpt, request->name);
    return fields_fail(reader, "type", "\"%s\" is not a type of message", excerpt);
}

bool request_read(request *request, const char *text, size_t length, int nesting_max,
                  refusal *refusal) {
    request->id[0] = '\0';
    request->type = REQUEST_BAT;
    request->name = "bat";
    request->tree = NULL;
    if (fast_path_read_bat(text, length, &request->bat)) return true;

    memset(request, 0, sizeof *request);
    request->tree = json_parse(text, length, JSON_STRICT, nesting_max, &refusal->why);
    refusal->code = request->tree ? ERROR_BAD_MESSAGE : ERROR_BAD_JSON;
    if (!request->tree) request_find_id(text, length, request->id);
    field_reader reader = {.error = &refusal->why};
    return request->tree && read_id(&reader, request->tree, request->id) &&
           read_fields(&reader, request);
}

void request_release(request *request) {
    cJSON_Delete(request->tree);
    request->tree = NULL;
}

bool request_read_command(const cJSON *json, command *command, refusal *refusal) {
    const char *type = cJSON_IsObject(json) ? json_message_type(json) : NULL;
    const command_kind *kind = type ? command_find(type) : NULL;
    if (!kind) return refuse(refusal, ERROR_BAD_MESSAGE, "type", "must be one of the commands");
    refusal->code = ERROR_BAD_MESSAGE;
    return command_read(command, kind, json, &refusal->why);
}

bool request_read_scene(const join_request *join, const carom_scene_limits *limits,
                        carom_model *scene, refusal *refusal) {
    if (scene_from_json(join->scene.object, limits, scene, &refusal->why)) return true;
    refusal->code = refusal->why.over_limit ? ERROR_OVER_LIMIT : ERROR_BAD_MESSAGE;
    return false;
}
