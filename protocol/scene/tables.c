// The scene format, key by key. Rows are read and written in the order given here.
#include "protocol/scene/tables.h"

#include <cjson/cJSON.h>
#include <string.h>

#include "protocol/carom_scene.h"

// clang-format off
// The key of each kind of property in core/world/properties.h.
#define KEY_NUMBER FIELD_NUMBER
#define KEY_VECTOR FIELD_VEC2
#define KEY_LIMIT KEY_AMOUNT
#define KEY_SIZE FIELD_NUMBER, FIELD_POSITIVE, .required = true
#define KEY_MASS FIELD_CUSTOM, .custom = &scene_mass
#define KEY_SHARE FIELD_NUMBER, FIELD_RANGE(0, 1), .above_min = true
#define KEY_GROWTH FIELD_NUMBER, FIELD_RANGE(1, CAROM_MAGNITUDE_MAX)
#define KEY_BITS FIELD_CUSTOM, .custom = &scene_layers
#define KEY_FLAG FIELD_BOOL
#define KEY_INERTIA FIELD_CUSTOM, .custom = &scene_inertia
#define KEY_CONTROL FIELD_CHOICE, .choices = controls
#define KEY_KICK FIELD_OBJECT, .table = &scene_kick_table
#define BALL_KEY(id, type, member, kind, initial, text) \
    {#member, KEY_##kind, FIELD_AT(model_ball, body.member), .help = (text)},
#define BAT_KEY(id, type, member, kind, initial, text) \
    {#member, KEY_##kind, FIELD_AT(model_bat, body.member), .help = (text)},

#define CENTRE(type) \
    {"x", FIELD_NUMBER, FIELD_AT(type, body.position.x), .required = true, \
     .help = "Its centre at the start, from the left edge."}, \
    {"y", FIELD_NUMBER, FIELD_AT(type, body.position.y), .required = true, \
     .help = "Its centre at the start, from the top edge."}

#define LIST(key, items, count, rows) \
    key, FIELD_LIST, .offset = offsetof(carom_model, items), FIELD_COUNT(carom_model, count), \
    .table = &(rows)
// clang-format on

// ---- Balls, bats, walls and goals ---------------------------------------------------------------

enum { NO_ID = -1 };

static const char *const controls[] = {"pointer", "run", "cue", "buttons", NULL};

static bool omit_id(const field_writer *writer) {
    return ((const scene_context *)writer->context)->omit_ids;
}

// clang-format off
static const field ball_rows[] = {
    {"id", FIELD_INT, FIELD_AT(model_ball, id), FIELD_RANGE(0, 1e9), .omit = omit_id,
     .help = "Its id in the game that the server is describing. A new game numbers from 0."},
    CENTRE(model_ball),
    DISC_PROPERTIES(BALL_KEY)
    {"vx", FIELD_NUMBER, FIELD_AT(model_ball, body.velocity.x), .always = true,
     .help = "Its velocity to the right, per second."},
    {"vy", FIELD_NUMBER, FIELD_AT(model_ball, body.velocity.y), .always = true,
     .help = "Its velocity downward, per second."},
    BALL_PROPERTIES(BALL_KEY)
    ROTATION_PROPERTIES(BALL_KEY)
    {"scores", FIELD_BOOL, FIELD_AT(model_ball, scores), .help = "Whether goals count it."},
    COLOR("color", model_ball, color, "Its colour."),
    {"striped", FIELD_BOOL, FIELD_AT(model_ball, striped),
     .help = "Whether it is drawn white, with a band of its colour."},
    {"label", FIELD_TEXT, FIELD_AT(model_ball, label), .help = "A few letters to draw on it."},
    {"name", FIELD_TEXT, FIELD_AT(model_ball, name), .help = "What a rule script calls it."},
    LAYERS(model_ball),
};

static void init_ball(void *object) {
    model_ball *ball = object;
    *ball = carom_model_ball_defaults();
    ball->id = NO_ID;
}

const field_table scene_ball_table = {FIELD_ROWS(model_ball, ball_rows), .init = init_ball};

static const field bat_rows[] = {
    CENTRE(model_bat),
    DISC_PROPERTIES(BAT_KEY)
    {"area", FIELD_BOX, FIELD_AT(model_bat, body.area),
     FIELD_GIVEN(model_bat, body.has_area),
     .help = "[left, top, right, bottom]. The whole disc stays inside. By default, all of size."},
    BAT_PROPERTIES(BAT_KEY)
    {"team", FIELD_CUSTOM, FIELD_AT(model_bat, team), .custom = &scene_team,
     .help = "The name of its team."},
    COLOR("color", model_bat, color, "Its colour. By default, its team's."),
    LAYERS(model_bat),
};
// clang-format on

static void init_bat(void *bat) {
    *(model_bat *)bat = carom_model_bat_defaults();
}

static bool check_bat(field_reader *reader, void *object) {
    const char *cause = NULL, *key = carom_bat_misfit(&((model_bat *)object)->body, &cause);
    return !key || fields_fail(reader, key, "%s", cause);
}

static const field_table bat_table = {FIELD_ROWS(model_bat, bat_rows), .init = init_bat,
                                      .check = check_bat};

// What a host can change in play.
// clang-format off
static const field ball_change_rows[] = {
    {"vx", FIELD_NUMBER, FIELD_AT(model_ball, body.velocity.x)},
    {"vy", FIELD_NUMBER, FIELD_AT(model_ball, body.velocity.y)},
    EACH_BALL_PROPERTY(BALL_KEY)
    ROTATION_PROPERTIES(BALL_KEY)
    LAYERS(model_ball),
};

static const field bat_change_rows[] = {
    EACH_BAT_PROPERTY(BAT_KEY)
    LAYERS(model_bat),
};
// clang-format on

const field_table scene_ball_change_table = {FIELD_ROWS(model_ball, ball_change_rows)};
const field_table scene_bat_change_table = {FIELD_ROWS(model_bat, bat_change_rows),
                                            .check = check_bat};

static const char *const sides[] = {"both", "left", "right", NULL};

static const field wall_rows[] = {
    {"from", FIELD_VEC2, FIELD_AT(model_wall, body.from), .required = true, .help = "One end."},
    {"to", FIELD_VEC2, FIELD_AT(model_wall, body.to), .required = true,
     .help = "The other end. If both are the same, the wall is a post."},
    {"through", FIELD_VEC2, FIELD_AT(model_wall, body.through),
     FIELD_GIVEN(model_wall, body.is_arc),
     .help = "A third point, which makes it the circular arc through all three."},
    {"side", FIELD_CHOICE, FIELD_AT(model_wall, body.side), .choices = sides,
     .help = "The side that stops bodies, as seen on a screen while walking from `from` to `to`."},
    {"restitution", KEY_AMOUNT, FIELD_AT(model_wall, body.restitution), .help = RESTITUTION_HELP},
    {"friction", KEY_AMOUNT, FIELD_AT(model_wall, friction), .help = FRICTION_HELP},
    {"enabled", FIELD_BOOL, FIELD_AT(model_wall, body.enabled),
     .help = "Whether it is there at the start. A host can switch it."},
    {"visible", FIELD_BOOL, FIELD_AT(model_wall, visible), .help = "Whether it is drawn."},
    COLOR("color", model_wall, color, "Its colour."),
    {"name", FIELD_TEXT, FIELD_AT(model_wall, name), .help = "What a rule script calls it."},
    LAYERS(model_wall),
};

static void init_wall(void *wall) {
    *(model_wall *)wall = carom_model_wall_defaults();
}

static bool same_point(carom_vec2 a, carom_vec2 b) {
    return a.x == b.x && a.y == b.y;
}

/// A wall and a booster both begin with their shape.
static bool check_wall(field_reader *reader, void *object) {
    const carom_wall_def *wall = object;
    return !wall->is_arc || !same_point(wall->from, wall->to) ||
           fields_fail(reader, "through", "an arc needs two different ends; a circle is two arcs");
}

static const field_table wall_table = {FIELD_ROWS(model_wall, wall_rows), .init = init_wall,
                                       .check = check_wall};

static const field booster_rows[] = {
    {"from", FIELD_VEC2, FIELD_AT(model_booster, shape.from), .required = true, .help = "One end."},
    {"to", FIELD_VEC2, FIELD_AT(model_booster, shape.to), .required = true,
     .help = "The other end."},
    {"through", FIELD_VEC2, FIELD_AT(model_booster, shape.through),
     FIELD_GIVEN(model_booster, shape.is_arc), .help = "A third point, which makes it an arc."},
    {"side", FIELD_CHOICE, FIELD_AT(model_booster, shape.side), .choices = sides,
     .help = "The side from which it acts, as for a wall."},
    {"factor", KEY_AMOUNT, FIELD_AT(model_booster, factor),
     .help = "What a body's speed across it is multiplied by."},
    {"speed", KEY_AMOUNT, FIELD_AT(model_booster, speed),
     .help = "The least speed across it that a body leaves with."},
    COLOR("color", model_booster, color, "Its colour. Without one it is not drawn."),
    {"group", KEY_BITS, FIELD_AT(model_booster, shape.layers.group), .help = "As for a wall."},
    {"mask", KEY_BITS, FIELD_AT(model_booster, shape.layers.mask),
     .help = "The layers that it acts on. By default, all."},
};

static void init_booster(void *booster) {
    *(model_booster *)booster = (model_booster){carom_wall_defaults(), .factor = 1.0};
}

static const field_table booster_table = {FIELD_ROWS(model_booster, booster_rows),
                                          .init = init_booster, .check = check_wall};

static const field goal_rows[] = {
    {"from", FIELD_VEC2, FIELD_AT(carom_goal, from), .required = true, .help = "One end."},
    {"to", FIELD_VEC2, FIELD_AT(carom_goal, to), .required = true, .help = "The other end."},
    {"team", FIELD_CUSTOM, FIELD_AT(carom_goal, team), .custom = &scene_team, .required = true,
     .help = "The team that gains a point when a ball's centre crosses it, either way."},
};

static bool check_goal(field_reader *reader, void *object) {
    const carom_goal *goal = object;
    return !same_point(goal->from, goal->to) ||
           fields_fail(reader, "to", "must differ from \"from\": a goal needs a length");
}

static const field_table goal_table = {FIELD_ROWS(carom_goal, goal_rows), .check = check_goal};

// ---- Looks --------------------------------------------------------------------------------------

static const field team_rows[] = {
    {"name", FIELD_TEXT, FIELD_AT(carom_team, name), .min = 1, .required = true,
     .help = "What bats, goals and the score call it."},
    COLOR("color", carom_team, color, "The colour of its bats and its score."),
};

static bool check_team(field_reader *reader, void *object) {
    const carom_team *team = object;
    const carom_model *scene = ((scene_context *)reader->context)->scene;
    for (const carom_team *other = scene->teams; other < team; other++) {
        if (strcmp(other->name, team->name) != 0) continue;
        return fields_fail(reader, "name", "teams[%td] has that name too", other - scene->teams);
    }
    return true;
}

static const field_table team_table = {FIELD_ROWS(carom_team, team_rows), .check = check_team};

static const field palette_rows[] = {
    COLOR("background", carom_palette, background, "The colour of the table."),
    COLOR("walls", carom_palette, walls, "The colour of walls that have none of their own."),
    COLOR("balls", carom_palette, balls, "The colour of balls that have none of their own."),
    COLOR("bats", carom_palette, bats, "The colour of bats that have none, nor a team with one."),
};

static const field_table palette_table = {FIELD_ROWS(carom_palette, palette_rows)};

static const field lobby_rows[] = {
    {"rank", FIELD_INT, FIELD_AT(model_lobby, rank), FIELD_ID,
     .help = "Its place in the list, from 1. Scenes without one come after, by name."},
    {"replaces", FIELD_TEXT, FIELD_AT(model_lobby, replaces),
     .help = "A scene to leave out of the lobby. That can still be joined by name."},
    {"picture", FIELD_BOX, FIELD_AT(model_lobby, picture), FIELD_GIVEN(model_lobby, has_picture),
     .help = "The part of the table that its card shows: [left, top, right, bottom]."},
};

static const field_table lobby_table = {FIELD_ROWS(model_lobby, lobby_rows)};

static const char *const shapes[] = {"line", "rect", "circle", "text", NULL};

static bool is_line(const void *marking) {
    return ((const carom_marking *)marking)->shape == CAROM_SHAPE_LINE;
}

static bool is_rect(const void *marking) {
    return ((const carom_marking *)marking)->shape == CAROM_SHAPE_RECT;
}

static bool is_text(const void *marking) {
    return ((const carom_marking *)marking)->shape == CAROM_SHAPE_TEXT;
}

static bool has_ends(const void *marking) {
    return is_line(marking) || is_rect(marking);
}

static bool has_centre(const void *marking) {
    return !has_ends(marking);
}

static bool has_radius(const void *marking) {
    return !is_line(marking) && !is_text(marking);
}

static const field marking_rows[] = {
    {"shape", FIELD_CHOICE, FIELD_AT(carom_marking, shape), .choices = shapes, .required = true,
     .help = "What is painted."},
    {"from", FIELD_VEC2, FIELD_AT(carom_marking, from), .required = true, .applies = has_ends,
     .help = "One end of a line, or a corner of a rect."},
    {"to", FIELD_VEC2, FIELD_AT(carom_marking, to), .required = true, .applies = has_ends,
     .help = "The other end, or the opposite corner."},
    {"through", FIELD_VEC2, FIELD_AT(carom_marking, through), FIELD_GIVEN(carom_marking, is_arc),
     .applies = is_line, .help = "A third point, which makes a line an arc."},
    {"x", FIELD_NUMBER, FIELD_AT(carom_marking, at.x), .required = true, .applies = has_centre,
     .help = "The centre of a circle or a text, from the left edge."},
    {"y", FIELD_NUMBER, FIELD_AT(carom_marking, at.y), .required = true, .applies = has_centre,
     .help = "The centre of a circle or a text, from the top edge."},
    {"radius", FIELD_NUMBER, FIELD_AT(carom_marking, radius), FIELD_NOT_NEGATIVE,
     .applies = has_radius, .help = "Of a circle, which needs one, or of a rect's corners."},
    {"text", FIELD_TEXT, FIELD_AT(carom_marking, text), .required = true, .applies = is_text,
     .help = "The words, as plain text."},
    {"size", FIELD_NUMBER, FIELD_AT(carom_marking, size), FIELD_POSITIVE, .required = true,
     .applies = is_text, .help = "The height of the letters."},
    {"width", FIELD_NUMBER, FIELD_AT(carom_marking, width), FIELD_NOT_NEGATIVE,
     .help = "The width of the stroke. 0 leaves it to the client."},
    COLOR("color", carom_marking, color, "The colour of the stroke or the letters."),
    COLOR("fill", carom_marking, fill, "The colour of the inside. By default it is left clear."),
    {"dashed", FIELD_BOOL, FIELD_AT(carom_marking, dashed),
     .help = "Whether the stroke is dashed."},
};

static bool check_marking(field_reader *reader, void *object) {
    const carom_marking *marking = object;
    return marking->shape != CAROM_SHAPE_CIRCLE || marking->radius > 0 ||
           fields_fail(reader, "radius", "a circle needs a radius above 0");
}

static const field_table marking_table = {
    FIELD_ROWS(carom_marking, marking_rows), .check = check_marking,
    .schema =
        "\"if\": {\"properties\": {\"shape\": {\"const\": \"circle\"}}}, \"then\": "
        "{\"required\": [\"radius\"], \"properties\": {\"radius\": {\"exclusiveMinimum\": 0}}}"};

// ---- The whole ----------------------------------------------------------------------------------

static bool read_format(field_reader *reader, const cJSON *value, void *member) {
    static const field row = {
        .kind = FIELD_INT, .size = sizeof(int), FIELD_RANGE(1, CAROM_SCENE_FORMAT)};
    (void)member;
    int format;
    return fields_read_value(reader, &row, value, &format);
}

static void write_format(field_writer *writer, const void *member) {
    (void)member;
    json_append_number(writer->out, CAROM_SCENE_FORMAT);
}

static const field_custom format_value = {read_format, write_format, "\"const\": 1"};

static const char *const solvers[] = {"continuous", "discrete", NULL};

static const field scene_rows[] = {
    {"$schema", FIELD_CUSTOM, .custom = &scene_ignored_text,
     .help = "Where a text editor finds this schema. Carom ignores it."},
    {"carom", FIELD_CUSTOM, .custom = &format_value, .always = true,
     .help = "The version of the format."},
    {"title", FIELD_TEXT, FIELD_AT(carom_model, title), .help = "Its name in the lobby."},
    {"description", FIELD_TEXT, FIELD_AT(carom_model, description),
     .help = "A sentence or two for the lobby."},
    {"how_to_play", FIELD_TEXT, FIELD_AT(carom_model, how_to_play),
     .help = "The rules, one to a line. The page shows them on a first visit, with the controls."},
    {"lobby", FIELD_OBJECT, FIELD_AT(carom_model, lobby), FIELD_GIVEN(carom_model, has_lobby),
     .table = &lobby_table, .help = "How the lobby lists it."},
    {"size", FIELD_VEC2, FIELD_AT(carom_model, world.size), FIELD_POSITIVE, .required = true,
     .help = "Width and height. The origin is the top left corner, and y grows downward."},
    {"border", FIELD_BOOL, FIELD_AT(carom_model, world.border), .always = true,
     .help = "Whether four walls of restitution 1 stand around size."},
    {"tick_rate", FIELD_NUMBER, FIELD_AT(carom_model, world.tick_rate),
     FIELD_RANGE(1e-9, CAROM_MAGNITUDE_MAX), .always = true, .help = "Steps a second."},
    {"time_scale", FIELD_NUMBER, FIELD_AT(carom_model, time_scale), FIELD_POSITIVE,
     .help = "Seconds of the scene that a room plays in each real second."},
    {"experiment", FIELD_OBJECT, FIELD_AT(carom_model, experiment),
     FIELD_GIVEN(carom_model, has_experiment), .table = &scene_experiment_table,
     .help = "A question for the lab, which opens with the scene."},
    {"solver", FIELD_CHOICE, FIELD_AT(carom_model, world.solver), .choices = solvers,
     .help = "Exact times of impact, or the classic lesson's move-then-look method."},
    {"gravity", FIELD_VEC2, FIELD_AT(carom_model, world.gravity), .help = "Uniform acceleration."},
    {"attraction", FIELD_NUMBER, FIELD_AT(carom_model, world.attraction),
     .help = "G in f = G m1 m2 / r^2, between every two balls of finite mass."},
    {"border_friction", KEY_AMOUNT, FIELD_AT(carom_model, border_friction),
     .help = "The friction of the border. A contact uses the product of two."},
    {"surface", FIELD_OBJECT, FIELD_AT(carom_model, surface), .table = &scene_surface_table,
     .help = "How a table that is seen from above slows what is on it."},
    {"buttons", FIELD_CUSTOM, FIELD_AT(carom_model, button_count), .custom = &scene_buttons,
     .help = "The names of buttons. \"kick\", and any that flippers name, are added."},
    {"colors", FIELD_OBJECT, FIELD_AT(carom_model, colors), .table = &palette_table,
     .help = "The colours of things that have none of their own."},
    {"match", FIELD_OBJECT, FIELD_AT(carom_model, match), FIELD_GIVEN(carom_model, has_rules),
     .table = &scene_match_table, .help = "The rules of a match. Without them, play just goes on."},
    {"rules", FIELD_CUSTOM, FIELD_AT(carom_model, script_name), .custom = &scene_script_name,
     .help = "The name of a Lua script: NAME.lua beside this file, or a built-in one."},
    {"vary", FIELD_OBJECT, FIELD_AT(carom_model, vary), .table = &scene_vary_table,
     .help = "How far a seeded reset may move things from their start."},
    {LIST("teams", teams, team_count, team_table), .in_place = true, .max = CAROM_TEAMS_MAX,
     .always = true, .help = "The teams. Any others that bats and goals name are added."},
    {LIST("balls", balls, ball_count, scene_ball_table), .always = true,
     .help = "Discs that the physics moves."},
    {LIST("bats", bats, bat_count, bat_table), .always = true,
     .help = "Discs that players steer: one seat each."},
    {LIST("walls", walls, wall_count, wall_table), .always = true,
     .help = "Segments and arcs with no thickness."},
    {LIST("goals", goals, goal_count, goal_table), .always = true,
     .help = "Lines that score when a ball crosses them."},
    {LIST("pockets", pockets, pocket_count, scene_pocket_table),
     .help = "Holes that take balls off the table."},
    {LIST("bricks", bricks, brick_count, scene_brick_table),
     .help = "Boxes that break after so many hits."},
    {LIST("boosters", boosters, booster_count, booster_table), .max = BOOSTERS_MAX,
     .help = "Lines that speed up the balls and runners that go through them."},
    {LIST("zones", zones, zone_count, scene_zone_table),
     .help = "Circles and polygons that act on balls inside them. Later ones lie on top."},
    {LIST("joints", joints, joint_count, scene_joint_table), .help = "Rods, ropes and springs."},
    {LIST("flippers", flippers, flipper_count, scene_flipper_table),
     .help = "Arms that turn about a pivot while a seat holds a button."},
    {LIST("measurements", measurements, measurement_count, scene_measurement_table), .max = 16,
     .help = "What the lab measures, each beside its theory."},
    {LIST("markings", markings, marking_count, marking_table),
     .help = "Paint on the table, drawn in order. Nothing collides with it."},
};

static void init_scene(void *scene) {
    *(carom_model *)scene = carom_model_defaults();
}

/// Numbers the balls that give no id.
static bool number_balls(field_reader *reader, carom_model *scene) {
    carom_id next = 0;
    for (size_t i = 0; i < scene->ball_count; i++) {
        model_ball *ball = &scene->balls[i];
        if (ball->id == NO_ID) ball->id = next;
        if (ball->id < next) {
            fields_enter(reader, "balls");
            fields_enter_index(reader, i);
            return fields_fail(reader, "id", "must be above %d, the id before it", next - 1);
        }
        next = ball->id + 1;
    }
    return true;
}

static bool check_scene(field_reader *reader, void *scene) {
    return number_balls(reader, scene) && scene_link_mechanics(reader, scene) &&
           scene_check_solver(reader, scene);
}

const field_table scene_table = {FIELD_ROWS(carom_model, scene_rows), .init = init_scene,
                                 .check = check_scene};
