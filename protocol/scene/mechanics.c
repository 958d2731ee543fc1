// The keys of surfaces, zones, joints, flippers and kicks.
#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/numeric.h"
#include "protocol/scene/tables.h"

#define NUMBER_SCHEMA "{\"type\": \"number\", \"minimum\": -1e+32, \"maximum\": 1e+32}"
#define AMOUNT_SCHEMA "{\"type\": \"number\", \"minimum\": 0, \"maximum\": 1e+32}"
#define PAIR_SCHEMA(item)                                                                          \
    "{\"type\": \"array\", \"minItems\": 2, \"maxItems\": 2, \"items\": " item "}"

static const field point_row = {.kind = FIELD_VEC2};

static const char *comma(const field_writer *writer) {
    return writer->readable ? ", " : ",";
}

static bool read_inertia(field_reader *reader, const cJSON *value, void *member) {
    return scene_mass.read(reader, value, member);
}

static void write_inertia(field_writer *writer, const void *member) {
    scene_mass.write(writer, member);
}

const field_custom scene_inertia = {
    read_inertia, write_inertia,
    "\"default\": 0.5, \"anyOf\": [{\"type\": \"number\", \"exclusiveMinimum\": 0, "
    "\"maximum\": 1e+32}, {\"const\": \"infinite\"}]"};

static const field kick_rows[] = {
    {"reach", KEY_AMOUNT, FIELD_AT(kick_definition, reach), .required = true,
     .help = "A ball is kicked once the gap to it is less than this."},
    {"impulse", FIELD_NUMBER, FIELD_POSITIVE, FIELD_AT(kick_definition, impulse), .required = true,
     .help = "The momentum that the ball gains, along the line of centres."},
};

const field_table scene_kick_table = {FIELD_ROWS(kick_definition, kick_rows)};

// ---- Surfaces and zones -------------------------------------------------------------------------

static const field surface_rows[] = {
    {"sliding", KEY_AMOUNT, FIELD_AT(carom_surface, sliding),
     .help = "The deceleration of a puck, or of a sphere that slips."},
    {"rolling", KEY_AMOUNT, FIELD_AT(carom_surface, rolling),
     .help = "The deceleration of a sphere that rolls."},
    {"spinning", KEY_AMOUNT, FIELD_AT(carom_surface, spinning),
     .help = "The deceleration of spin, in radians a second squared."},
};

const field_table scene_surface_table = {FIELD_ROWS(carom_surface, surface_rows)};

/// `member` is a zone's `point_count`.
static model_zone *zone_of(const void *member) {
    return (model_zone *)((const char *)member - offsetof(model_zone, body.point_count));
}

static bool encloses_something(const carom_vec2 *points, size_t count) {
    size_t second = 1;
    while (second < count && vec_equal(points[second], points[0])) second++;
    for (size_t i = second + 1; i < count; i++) {
        if (carom_orient(points[0], points[second], points[i]) != 0) return true;
    }
    return false;
}

static bool read_points(field_reader *reader, const cJSON *value, void *member) {
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, "a list of [x, y]", value);
    const size_t count = json_list_length(value);
    if (count < 3 || count > CAROM_ZONE_POINTS_MAX) {
        return fields_fail(reader, NULL, "a polygon needs from 3 to %d corners, not %zu",
                           CAROM_ZONE_POINTS_MAX, count);
    }
    carom_model *scene = ((scene_context *)reader->context)->growing;
    const size_t first = scene->zone_point_count;
    carom_vec2 *points = realloc(scene->zone_points, (first + count) * sizeof *points);
    if (!points) return fields_fail(reader, NULL, "out of memory");
    scene->zone_points = points;
    for (const cJSON *item = value->child; item; item = item->next) {
        fields_enter_index(reader, scene->zone_point_count - first);
        if (!fields_read_value(reader, &point_row, item, &points[scene->zone_point_count++])) {
            return false;
        }
        fields_leave(reader);
    }
    zone_of(member)->first_point = first;
    zone_of(member)->body.point_count = count;
    return encloses_something(points + first, count) ||
           fields_fail(reader, NULL, "the corners are all in line, so nothing is inside");
}

static void write_points(field_writer *writer, const void *member) {
    const carom_model *scene = ((const scene_context *)writer->context)->scene;
    const model_zone *zone = zone_of(member);
    for (size_t i = 0; i < zone->body.point_count; i++) {
        buffer_puts(writer->out, i == 0 ? "[" : comma(writer));
        fields_write_value(writer, &point_row, &scene->zone_points[zone->first_point + i]);
    }
    buffer_puts(writer->out, "]");
}

_Static_assert(CAROM_ZONE_POINTS_MAX == 256, "the schema gives the most corners");
static const field_custom points_value = {
    read_points, write_points,
    "\"type\": \"array\", \"minItems\": 3, \"maxItems\": 256, \"items\": " PAIR_SCHEMA(
        NUMBER_SCHEMA)};

static bool is_circle(const void *zone) {
    return ((const model_zone *)zone)->body.point_count == 0;
}

static const field zone_rows[] = {
    {"points", FIELD_CUSTOM, FIELD_AT(model_zone, body.point_count), .custom = &points_value,
     .help = "The corners of a polygon, in order."},
    {"x", FIELD_NUMBER, FIELD_AT(model_zone, body.centre.x), .required = true, .applies = is_circle,
     .help = "The centre of a circle, from the left edge."},
    {"y", FIELD_NUMBER, FIELD_AT(model_zone, body.centre.y), .required = true, .applies = is_circle,
     .help = "The centre of a circle, from the top edge."},
    {"radius", FIELD_NUMBER, FIELD_AT(model_zone, body.radius), FIELD_POSITIVE, .required = true,
     .applies = is_circle, .help = "The radius of a circle."},
    {"name", FIELD_TEXT, FIELD_AT(model_zone, name), .help = "What its events call it."},
    {"surface", FIELD_OBJECT, FIELD_AT(model_zone, body.surface),
     FIELD_GIVEN(model_zone, body.has_surface), .table = &scene_surface_table,
     .help = "Takes the place of the surface under it."},
    {"gravity", FIELD_VEC2, FIELD_AT(model_zone, body.gravity),
     .help = "An acceleration that is added inside it, as of a slope or a fan."},
    {"enabled", FIELD_BOOL, FIELD_AT(model_zone, body.enabled),
     .help = "Whether it is there at the start. A host can switch it."},
    COLOR("color", model_zone, color, "Its colour."),
    {"mask", FIELD_CUSTOM, FIELD_AT(model_zone, body.mask), .custom = &scene_layers,
     .help = "The layers that it acts on. By default, all."},
};

static void init_zone(void *zone) {
    *(model_zone *)zone = carom_model_zone_defaults();
}

const field_table scene_zone_table = {
    FIELD_ROWS(model_zone, zone_rows), .init = init_zone,
    .schema = "\"if\": {\"required\": [\"points\"]}, \"then\": {\"properties\": {\"x\": false, "
              "\"y\": false, \"radius\": false}}, \"else\": {\"required\": [\"x\", \"y\", "
              "\"radius\"]}"};

// ---- Joints -------------------------------------------------------------------------------------

enum { NO_ID = -1 };

static bool read_end(field_reader *reader, const cJSON *value, carom_id *ball, carom_vec2 *point) {
    static const field id_row = {.kind = FIELD_INT, .size = sizeof *ball, FIELD_ID};
    if (cJSON_IsNumber(value)) return fields_read_value(reader, &id_row, value, ball);
    return cJSON_IsArray(value) ? fields_read_value(reader, &point_row, value, point)
                                : fields_wrong_type(reader, "a ball's id or a point [x, y]", value);
}

static void write_end(field_writer *writer, carom_id ball, carom_vec2 point) {
    const carom_model *scene = ((const scene_context *)writer->context)->scene;
    if (ball == CAROM_FIXED) {
        fields_write_value(writer, &point_row, &point);
    } else {
        json_append_number(writer->out, scene->balls[ball].id);
    }
}

static bool read_from(field_reader *reader, const cJSON *value, void *member) {
    carom_joint_def *joint = member;
    return read_end(reader, value, &joint->from, &joint->from_point);
}

static bool read_to(field_reader *reader, const cJSON *value, void *member) {
    carom_joint_def *joint = member;
    return read_end(reader, value, &joint->to, &joint->to_point);
}

static void write_from(field_writer *writer, const void *member) {
    const carom_joint_def *joint = member;
    write_end(writer, joint->from, joint->from_point);
}

static void write_to(field_writer *writer, const void *member) {
    const carom_joint_def *joint = member;
    write_end(writer, joint->to, joint->to_point);
}

#define END_SCHEMA                                                                                 \
    "\"anyOf\": [{\"type\": \"integer\", \"minimum\": 0}, " PAIR_SCHEMA(NUMBER_SCHEMA) "]"
static const field_custom from_value = {read_from, write_from, END_SCHEMA};
static const field_custom to_value = {read_to, write_to, END_SCHEMA};

static bool read_length(field_reader *reader, const cJSON *value, void *member) {
    static const field one = {.kind = FIELD_NUMBER, FIELD_NOT_NEGATIVE};
    static const field two = {.kind = FIELD_VEC2, FIELD_NOT_NEGATIVE};
    const bool is_range = cJSON_IsArray(value);
    if (!is_range && !cJSON_IsNumber(value)) {
        return fields_wrong_type(reader, "a number or [min, max]", value);
    }
    carom_vec2 range = {0};
    if (!fields_read_value(reader, is_range ? &two : &one, value, &range)) return false;
    carom_joint_def *joint = member;
    joint->min_length = range.x;
    joint->max_length = is_range ? range.y : range.x;
    return joint->min_length <= joint->max_length ||
           fields_fail(reader, NULL, "must be [min, max], with min no more than max");
}

static void write_length(field_writer *writer, const void *member) {
    const carom_joint_def *joint = member;
    if (joint->min_length == joint->max_length) {
        json_append_number(writer->out, joint->min_length);
    } else {
        fields_write_value(writer, &point_row, &(carom_vec2){joint->min_length, joint->max_length});
    }
}

static const field_custom length_value = {
    read_length, write_length, "\"anyOf\": [" AMOUNT_SCHEMA ", " PAIR_SCHEMA(AMOUNT_SCHEMA) "]"};

static bool omit_id(const field_writer *writer) {
    return ((const scene_context *)writer->context)->omit_ids;
}

static const field joint_rows[] = {
    {"id", FIELD_INT, FIELD_AT(model_joint, id), FIELD_RANGE(0, 1e9), .omit = omit_id,
     .help = "Its id in the game that the server is describing. A new game numbers from 0."},
    {"from", FIELD_CUSTOM, FIELD_AT(model_joint, body), .custom = &from_value, .required = true,
     .help = "One end: a ball's id, or a fixed point."},
    {"to", FIELD_CUSTOM, FIELD_AT(model_joint, body), .custom = &to_value, .required = true,
     .help = "The other end."},
    {"length", FIELD_CUSTOM, FIELD_AT(model_joint, body), .custom = &length_value, .always = true,
     .help = "A rod's length, or [min, max]. By default, the distance at the start."},
    {"stiffness", KEY_AMOUNT, FIELD_AT(model_joint, body.stiffness),
     .help = "Force for each unit of stretch, which makes it a spring. By default it is rigid."},
    {"damper", KEY_AMOUNT, FIELD_AT(model_joint, body.damper),
     .help = "Force for each unit of the speed of stretching."},
    {"visible", FIELD_BOOL, FIELD_AT(model_joint, visible), .help = "Whether it is drawn."},
    COLOR("color", model_joint, color, "Its colour."),
};

static void init_joint(void *object) {
    model_joint *joint = object;
    *joint = carom_model_joint_defaults();
    joint->id = NO_ID;
}

static bool check_joint(field_reader *reader, void *object) {
    const carom_joint_def *joint = &((model_joint *)object)->body;
    return joint->from != joint->to ||
           fields_fail(reader, "to", "%s",
                       joint->to == CAROM_FIXED ? "at least one end of a joint must be a ball"
                                                : "a ball cannot be joined to itself");
}

const field_table scene_joint_table = {FIELD_ROWS(model_joint, joint_rows), .init = init_joint,
                                       .check = check_joint};

static int compare_ids(const void *id, const void *ball) {
    const carom_id a = *(const carom_id *)id, b = ((const model_ball *)ball)->id;
    return (a > b) - (a < b);
}

/// Turns a ball's id into its index, and gives its place at the start.
static bool link_end(const carom_model *scene, carom_id *end, carom_vec2 *place) {
    if (*end == CAROM_FIXED) return true;
    if (scene->ball_count == 0) return false;
    const model_ball *ball =
        bsearch(end, scene->balls, scene->ball_count, sizeof *scene->balls, compare_ids);
    if (!ball) return false;
    *end = (carom_id)(ball - scene->balls);
    *place = ball->body.position;
    return true;
}

static bool link_joint(field_reader *reader, const carom_model *scene, size_t index) {
    model_joint *joint = &scene->joints[index];
    carom_joint_def *def = &joint->body;
    const carom_id before = index > 0 ? joint[-1].id : NO_ID;
    if (joint->id == NO_ID) joint->id = before + 1;
    if (joint->id <= before) {
        return fields_fail(at_item(reader, "joints", index), "id",
                           "must be above %d, the id before it", before);
    }
    carom_vec2 from = def->from_point, to = def->to_point;
    const bool has_from = link_end(scene, &def->from, &from);
    if (!has_from || !link_end(scene, &def->to, &to)) {
        return fields_fail(at_item(reader, "joints", index), has_from ? "to" : "from",
                           "there is no ball %d", has_from ? def->to : def->from);
    }
    if (def->min_length < 0) {
        def->min_length = def->max_length =
            fmin(carom_length(carom_sub(from, to)), CAROM_MAGNITUDE_MAX);
    }
    return true;
}

// ---- Buttons and flippers -----------------------------------------------------------------------

static bool read_button(field_reader *reader, const cJSON *value, void *member) {
    static const field row = {.kind = FIELD_TEXT, .size = CAROM_NAME_SIZE, .min = 1};
    carom_model *scene = ((scene_context *)reader->context)->growing;
    model_button button;
    if (!fields_read_value(reader, &row, value, button.name)) return false;
    const size_t bit = model_find_button(scene, button.name);
    if (bit == CAROM_BUTTONS_MAX) {
        return fields_fail(reader, NULL, "a scene may have at most %d buttons, \"kick\" included",
                           CAROM_BUTTONS_MAX);
    }
    if (bit == scene->button_count) scene->buttons[scene->button_count++] = button;
    *(uint32_t *)member = (uint32_t)bit;
    return true;
}

static void write_button(field_writer *writer, const void *member) {
    const carom_model *scene = ((const scene_context *)writer->context)->scene;
    json_append_string(writer->out, scene->buttons[*(const uint32_t *)member].name);
}

#define BUTTON_SCHEMA "\"type\": \"string\", \"minLength\": 1, \"maxLength\": 63"
static const field_custom button_value = {read_button, write_button, BUTTON_SCHEMA};

static bool read_buttons(field_reader *reader, const cJSON *value, void *member) {
    (void)member;
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, "a list of names", value);
    const size_t count = json_list_length(value);
    if (count > CAROM_BUTTONS_MAX) {
        return fields_fail(reader, NULL, "has %zu items; the limit is %d", count,
                           CAROM_BUTTONS_MAX);
    }
    json_cursor cursor = json_list_begin(value);
    bool read = true;
    for (size_t i = 0; read && i < count; i++) {
        uint32_t bit = 0;
        fields_enter_index(reader, i);
        read = read_button(reader, json_list_next(&cursor), &bit);
        fields_leave(reader);
    }
    json_list_end(&cursor);
    return read;
}

static void write_buttons(field_writer *writer, const void *member) {
    for (uint32_t bit = 1; bit < *(const size_t *)member; bit++) {
        buffer_puts(writer->out, bit == 1 ? "[" : comma(writer));
        write_button(writer, &bit);
    }
    buffer_puts(writer->out, "]");
}

const field_custom scene_buttons = {
    read_buttons, write_buttons,
    "\"type\": \"array\", \"maxItems\": 32, \"items\": {" BUTTON_SCHEMA "}"};

#define FLIPPER_ANGLE FIELD_RANGE(-CAROM_FLIPPER_ANGLE_MAX, CAROM_FLIPPER_ANGLE_MAX)

static const field flipper_rows[] = {
    {"x", FIELD_NUMBER, FIELD_AT(model_flipper, body.pivot.x), .required = true,
     .help = "Its pivot, from the left edge."},
    {"y", FIELD_NUMBER, FIELD_AT(model_flipper, body.pivot.y), .required = true,
     .help = "Its pivot, from the top edge."},
    {"length", FIELD_NUMBER, FIELD_AT(model_flipper, body.length), FIELD_POSITIVE, .required = true,
     .help = "From the pivot to the centre of its tip."},
    {"radius", FIELD_NUMBER, FIELD_AT(model_flipper, body.radius), FIELD_POSITIVE, .required = true,
     .help = "Half its thickness."},
    {"rest", FIELD_NUMBER, FIELD_AT(model_flipper, body.rest), FLIPPER_ANGLE, .required = true,
     .help = "Its angle at rest, in radians clockwise from pointing right."},
    {"raised", FIELD_NUMBER, FIELD_AT(model_flipper, body.raised), FLIPPER_ANGLE, .required = true,
     .help = "Its angle while the button is held."},
    {"speed", FIELD_NUMBER, FIELD_AT(model_flipper, body.speed), FIELD_POSITIVE, .required = true,
     .help = "How fast it turns, in radians a second."},
    {"bat", FIELD_INT, FIELD_AT(model_flipper, body.bat), FIELD_ID, .required = true,
     .help = "The seat that works it."},
    {"button", FIELD_CUSTOM, FIELD_AT(model_flipper, body.button), .custom = &button_value,
     .required = true, .help = "The name of the button that raises it."},
    {"restitution", KEY_AMOUNT, FIELD_AT(model_flipper, body.restitution),
     .help = RESTITUTION_HELP},
    {"friction", KEY_AMOUNT, FIELD_AT(model_flipper, body.friction), .help = FRICTION_HELP},
    COLOR("color", model_flipper, color, "Its colour. By default, its bat's."),
    LAYERS(model_flipper),
};

static void init_flipper(void *flipper) {
    *(model_flipper *)flipper = carom_model_flipper_defaults();
}

const field_table scene_flipper_table = {FIELD_ROWS(model_flipper, flipper_rows),
                                         .init = init_flipper};

bool scene_link_mechanics(field_reader *reader, carom_model *scene) {
    for (size_t i = 0; i < scene->joint_count; i++) {
        if (!link_joint(reader, scene, i)) return false;
    }
    for (size_t i = 0; i < scene->flipper_count; i++) {
        const carom_id bat = scene->flippers[i].body.bat;
        if ((size_t)bat < scene->bat_count) continue;
        return fields_fail(at_item(reader, "flippers", i), "bat", "there is no bat %d", bat);
    }
    return true;
}
