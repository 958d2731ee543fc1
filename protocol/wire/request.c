#include "protocol/wire/request.h"

#include <cjson/cJSON.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "protocol/json/fields.h"
#include "protocol/json/tree.h"
#include "protocol/scene/scene.h"
#include "protocol/wire/fast_path.h"

const char *const room_clock_names[] = {"realtime", "lockstep", NULL};
const char *const room_bots_names[] = {"easy", "medium", "hard", "none", "default", NULL};
static const char *const role_names[] = {"player", "spectator", NULL};
static const char *const stream_names[] = {"full", "changes", NULL};
static const char *const op_names[] = {"orient", "intersect", "reflect", NULL};

bool refuse(refusal *refusal, error_code code, const char *place, const char *format, ...) {
    char cause[2 * sizeof refusal->why.cause];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    *refusal = (struct refusal){.code = code};
    json_excerpt(refusal->why.place, sizeof refusal->why.place, place ? place : "");
    json_excerpt(refusal->why.cause, sizeof refusal->why.cause, cause);
    return false;
}

// ---- Fields that are not plain values

static bool read_scene_choice(field_reader *reader, const cJSON *value, void *member) {
    static const field name = {"scene", FIELD_TEXT, FIELD_AT(scene_choice, name)};
    scene_choice *choice = member;
    if (cJSON_IsString(value)) return fields_read_value(reader, &name, value, choice);
    choice->object = value;
    return cJSON_IsObject(value) || fields_wrong_type(reader, "a name or a scene object", value);
}

static bool keep_for_later(field_reader *reader, const cJSON *value, void *member) {
    (void)reader;
    *(const cJSON **)member = value;
    return true;
}

/// Returns false if the value, as JSON, does not fit.
static bool copy_as_json(const cJSON *value, char *json, size_t size) {
    buffer text = {0};
    tree_write(&text, value);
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
static const field_custom later_custom = {.read = keep_for_later};
static const field_custom data_custom = {.read = read_data};

// ---- The fields of each request

#define NEEDS(key, kind, member, ...)                                                              \
    { key, kind, FIELD_AT(request, member), .required = true, __VA_ARGS__ }
#define MAY_HAVE(key, kind, member, ...)                                                           \
    { key, kind, FIELD_AT(request, member), .nullable = true, __VA_ARGS__ }
#define AN_ID FIELD_RANGE(0, INT32_MAX)
#define WHOLE FIELD_RANGE(0, 0x1p53)
#define TICKS FIELD_RANGE(1, REQUEST_TICKS_MAX)

static const field bat_rows[] = {
    NEEDS("x", FIELD_NUMBER, bat.target.x),         NEEDS("y", FIELD_NUMBER, bat.target.y),
    MAY_HAVE("seq", FIELD_INT64, bat.seq, WHOLE),   MAY_HAVE("bat", FIELD_INT, bat.bat, AN_ID),
    MAY_HAVE("ticks", FIELD_INT, bat.ticks, TICKS),
};
static const field join_rows[] = {
    MAY_HAVE("room", FIELD_TEXT, join.room, .min = 1),
    MAY_HAVE("name", FIELD_TEXT, join.name),
    MAY_HAVE("role", FIELD_CHOICE, join.role, .choices = role_names),
    MAY_HAVE("queue", FIELD_BOOL, join.queue),
    MAY_HAVE("token", FIELD_TEXT, join.token, FIELD_GIVEN(request, join.has_token)),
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
static const field reset_rows[] = {MAY_HAVE("seed", FIELD_INT64, host.input.seed, WHOLE)};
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
static const field step_rows[] = {MAY_HAVE("ticks", FIELD_INT, host.ticks, TICKS)};
static const field kick_rows[] = {NEEDS("player", FIELD_INT, host.player, AN_ID)};
static const field bots_rows[] = {
    NEEDS("bots", FIELD_CHOICE, host.bots, .choices = room_bots_names)};
static const field add_rows[] = {NEEDS("ball", FIELD_CUSTOM, host.ball, .custom = &later_custom)};
static const field place_rows[] = {
    NEEDS("ball", FIELD_INT, host.input.id, AN_ID),
    NEEDS("x", FIELD_NUMBER, host.input.point.x),
    NEEDS("y", FIELD_NUMBER, host.input.point.y),
    MAY_HAVE("vx", FIELD_NUMBER, host.input.velocity.x),
    MAY_HAVE("vy", FIELD_NUMBER, host.input.velocity.y),
};
static const field remove_rows[] = {NEEDS("ball", FIELD_INT, host.input.id, AN_ID)};
static const field wall_rows[] = {
    NEEDS("wall", FIELD_INT, host.input.id, AN_ID),
    NEEDS("enabled", FIELD_BOOL, host.input.on),
};
static const field gravity_rows[] = {NEEDS("gravity", FIELD_VEC2, host.input.point)};
static const field score_rows[] = {
    NEEDS("team", FIELD_TEXT, host.team, .min = 1),
    NEEDS("score", FIELD_INT, host.input.score, FIELD_RANGE(-1e9, 1e9)),
};
static const field end_rows[] = {MAY_HAVE("winner", FIELD_TEXT, host.team, .min = 1)};

#define TABLE(rows)                                                                                \
    { FIELD_ROWS(request, rows) }

static const struct form {
    field_table table;
    carom_input_type input; ///< Of those that become an input to the game.
} forms[REQUEST_TYPE_COUNT] = {
    [REQUEST_BAT] = {TABLE(bat_rows)},
    [REQUEST_JOIN] = {TABLE(join_rows)},
    [REQUEST_RESET] = {TABLE(reset_rows), CAROM_INPUT_RESET},
    [REQUEST_DATA] = {TABLE(data_rows)},
    [REQUEST_ROOMS] = {TABLE(rooms_rows)},
    [REQUEST_CLOSE] = {TABLE(close_rows)},
    [REQUEST_GEOMETRY] = {TABLE(geometry_rows)},
    [REQUEST_STEP] = {TABLE(step_rows)},
    [REQUEST_RESTART] = {.input = CAROM_INPUT_RESTART},
    [REQUEST_KICK] = {TABLE(kick_rows)},
    [REQUEST_BOTS] = {TABLE(bots_rows)},
    [REQUEST_ADD_BALL] = {TABLE(add_rows), CAROM_INPUT_ADD_BALL},
    [REQUEST_PLACE_BALL] = {TABLE(place_rows), CAROM_INPUT_PLACE_BALL},
    [REQUEST_REMOVE_BALL] = {TABLE(remove_rows), CAROM_INPUT_REMOVE_BALL},
    [REQUEST_SWITCH_WALL] = {TABLE(wall_rows), CAROM_INPUT_SWITCH_WALL},
    [REQUEST_SET_GRAVITY] = {TABLE(gravity_rows), CAROM_INPUT_GRAVITY},
    [REQUEST_SET_SCORE] = {TABLE(score_rows), CAROM_INPUT_SCORE},
    [REQUEST_END] = {TABLE(end_rows), CAROM_INPUT_END},
};

// ---- Reading

const char *request_type_name(request_type type) {
#define X(type, name) #name,
    static const char *const names[] = {REQUEST_MAP(X)};
#undef X
    return names[type];
}

static bool read_type(field_reader *reader, request *request) {
    if (!cJSON_IsObject(request->tree)) {
        return fields_wrong_type(reader, "an object with a \"type\"", request->tree);
    }
    const char *name = tree_type(request->tree);
    if (!name) return fields_fail(reader, "type", "must be given, as text");
    for (request->type = 0; request->type < REQUEST_TYPE_COUNT; request->type++) {
        if (strcmp(name, request_type_name(request->type)) == 0) return true;
    }
    char excerpt[40];
    json_excerpt(excerpt, sizeof excerpt, name);
    return fields_fail(reader, "type", "\"%s\" is not a type of message", excerpt);
}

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

static void set_defaults(request *request) {
    switch (request->type) {
    case REQUEST_BAT:
        request->bat = (bat_request){.seq = -1, .bat = -1, .ticks = 1};
        break;
    case REQUEST_JOIN:
        request->join = (join_request){
            .bats = 1, .scene = {.name = "sandbox"}, .bots = BOTS_BY_SCENE, .timeout_s = -1};
        break;
    case REQUEST_ROOMS:
    case REQUEST_CLOSE:
        request->admin = (admin_request){0};
        break;
    case REQUEST_DATA:
        request->data.to = 0;
        break;
    default:
        request->host = (host_request){.input.type = forms[request->type].input, .ticks = 1};
    }
}

static bool read_operands(field_reader *reader, request *request) {
    static const field_table tables[] = {
        [GEOMETRY_ORIENT] = {.rows = point_rows, .row_count = 3},
        [GEOMETRY_INTERSECT] = TABLE(point_rows),
        [GEOMETRY_REFLECT] = TABLE(reflect_rows),
    };
    const geometry_request *query = &request->geometry;
    if (!fields_read(reader, &tables[query->op], request->tree, request)) return false;
    return query->op != GEOMETRY_REFLECT || carom_length(query->normal) > 0 ||
           fields_fail(reader, "normal", "must have some length");
}

bool request_read(request *request, const char *text, size_t length, int nesting_max,
                  refusal *refusal) {
    request->id[0] = '\0';
    request->type = REQUEST_BAT;
    request->tree = NULL;
    if (fast_path_read_bat(text, length, &request->bat)) return true;

    request->tree = json_parse(text, length, JSON_STRICT, nesting_max, &refusal->why);
    refusal->code = request->tree ? ERROR_BAD_MESSAGE : ERROR_BAD_JSON;
    field_reader reader = {.error = &refusal->why};
    if (!request->tree) request_find_id(text, length, request->id);
    if (!request->tree || !read_id(&reader, request->tree, request->id) ||
        !read_type(&reader, request))
        return false;
    set_defaults(request);
    return fields_read(&reader, &forms[request->type].table, request->tree, request) &&
           (request->type != REQUEST_GEOMETRY || read_operands(&reader, request));
}

void request_release(request *request) {
    cJSON_Delete(request->tree);
    request->tree = NULL;
}

bool request_read_scene(const join_request *join, const carom_scene_limits *limits,
                        carom_scene *scene, refusal *refusal) {
    if (scene_from_json(join->scene.object, limits, scene, &refusal->why)) return true;
    refusal->code = refusal->why.over_limit ? ERROR_OVER_LIMIT : ERROR_BAD_MESSAGE;
    return false;
}

bool request_read_ball(const host_request *host, const carom_scene *scene, carom_scene_ball *ball,
                       refusal *refusal) {
    refusal->code = ERROR_BAD_MESSAGE;
    return scene_ball_from_json(host->ball, scene, ball, &refusal->why);
}
