// Turns a stadium that has been laid out into a scene, in the scene's units.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/haxball/model.h"

#define TICK_RATE 60.0

/// A pointer asks for more than a keyboard does: at a player's own pace a bat feels stuck.
#define BAT_PACE 3.0
#define BAT_SPEED_MIN 150.0
#define BAT_SPEED_MAX 1500.0
#define BAT_BOUNCE_MIN 0.5

/// A disc's top speed, as a multiple of a bat's. With one, a bounce above 1 takes effect.
#define DISC_PACE 4.0

#define LINE_WIDTH 3.0

enum { BACKDROP_MARKINGS_MAX = 8 };

typedef struct builder {
    stadium *place;
    carom_model *scene;
} builder;

// ---- Units --------------------------------------------------------------------------------------

/// Rounds to nine digits. The file stays readable, and differences between maths libraries go.
static double tidy(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.8e", value);
    return strtod(text, NULL) + 0.0;
}

static carom_vec2 tidy_vector(carom_vec2 v, double factor) {
    return carom_vec(tidy(v.x * factor), tidy(v.y * factor));
}

static double snap(double length) {
    return rint(length * 1e6) / 1e6 + 0.0;
}

static carom_vec2 locate(builder out, carom_vec2 point) {
    return carom_vec(snap(point.x - out.place->frame.left), snap(point.y - out.place->frame.top));
}

static void set_color(carom_color color, const char *value) {
    snprintf(color, sizeof(carom_color), "%s", value);
}

// ---- Paint --------------------------------------------------------------------------------------

static carom_marking *paint(builder out, carom_shape shape, const char *color) {
    carom_marking *marking = &out.scene->markings[out.scene->marking_count++];
    *marking = (carom_marking){.shape = shape, .width = LINE_WIDTH};
    set_color(marking->color, color);
    return marking;
}

static carom_marking *paint_line(builder out, carom_vec2 from, carom_vec2 to, const char *color) {
    carom_marking *line = paint(out, CAROM_SHAPE_LINE, color);
    line->from = locate(out, from);
    line->to = locate(out, to);
    return line;
}

static carom_marking *paint_circle(builder out, carom_vec2 at, double radius, const char *color) {
    carom_marking *circle = paint(out, CAROM_SHAPE_CIRCLE, color);
    circle->at = locate(out, at);
    circle->radius = radius;
    return circle;
}

/// A rink's goal lines run from board to board, so they are shorter where the corners curve in.
static void paint_goal_lines(builder out, double corner, const char *color) {
    const backdrop *rink = &out.place->backdrop;
    if (rink->goal_line == 0 || rink->goal_line >= rink->half_size.x) return;
    const double inward = fmax(0, corner - rink->goal_line);
    const double x = rink->half_size.x - rink->goal_line;
    const double y = rink->half_size.y - corner + sqrt(corner * corner - inward * inward);
    paint_line(out, carom_vec(-x, -y), carom_vec(-x, y), color);
    paint_line(out, carom_vec(x, -y), carom_vec(x, y), color);
}

static void paint_backdrop(builder out) {
    const backdrop *from = &out.place->backdrop;
    const bool hockey = from->kind == BACKDROP_HOCKEY;
    const bool colored = from->color[0] && strcmp(from->color, STADIUM_CLEAR) != 0;
    set_color(out.scene->colors.background, hockey ? "#4a4d52" : colored ? from->color : "#718c5a");
    set_color(out.scene->colors.walls, "#000000");
    set_color(out.scene->colors.balls, "#ffffff");
    if (from->kind == BACKDROP_NONE) return;

    const char *lines = hockey ? "#e9cc6e" : "#c7e6bd";
    const carom_vec2 half = from->half_size;
    if (half.x > 0 && half.y > 0) {
        carom_marking *pitch = paint_line(out, carom_scale(half, -1), half, lines);
        pitch->shape = CAROM_SHAPE_RECT;
        pitch->radius = fmin(from->corner_radius, fmin(half.x, half.y));
        set_color(pitch->fill, hockey ? "#5b5f66" : "#668a4e");
        paint_line(out, carom_vec(0, -half.y), carom_vec(0, half.y), lines)->dashed = hockey;
        if (hockey) paint_goal_lines(out, pitch->radius, lines);
    }
    if (from->circle_radius > 0) paint_circle(out, carom_vec(0, 0), from->circle_radius, lines);
}

// ---- Bats and balls -----------------------------------------------------------------------------

/// Fast enough to feel direct, and to send the ball off as a kick on the run would.
static double bat_speed(const stadium *place, double bounce) {
    const double kicked = place->run_speed + place->kick_strength * place->ball->inverse_mass;
    const double striking = kicked / (1 + bounce * place->ball->bounce);
    const double speed = TICK_RATE * fmax(BAT_PACE * place->run_speed, striking);
    return rint(fmax(BAT_SPEED_MIN, fmin(speed, BAT_SPEED_MAX)));
}

static void add_bat(builder out, int team) {
    static const carom_team teams[] = {{"red", "#e56e56"}, {"blue", "#5689e5"}};
    const disc *player = &out.place->players[team];
    const carom_box area = out.place->areas[team];
    const carom_vec2 first = locate(out, carom_vec(area.left, area.top));
    const carom_vec2 last = locate(out, carom_vec(area.right, area.bottom));

    model_bat bat = carom_model_bat_defaults();
    bat.team = team;
    bat.body.position = locate(out, player->position);
    bat.body.radius = player->radius;
    bat.body.area = (carom_box){first.x, first.y, last.x, last.y};
    bat.body.has_area = true;
    bat.body.restitution = fmax(player->bounce, BAT_BOUNCE_MIN);
    bat.body.max_speed = bat_speed(out.place, bat.body.restitution);
    bat.body.layers = player->layers;
    out.place->notes[NOTE_DEAD_BAT] = player->bounce < BAT_BOUNCE_MIN;
    out.scene->teams[out.scene->team_count++] = teams[team];
    out.scene->bats[out.scene->bat_count++] = bat;
}

static void add_ball(builder out, const disc *from) {
    model_ball ball = carom_model_ball_defaults();
    ball.id = (carom_id)out.scene->ball_count;
    ball.scores = from == out.place->ball || (from->layers.group & FLAG_SCORE);
    // HaxBall outlines a transparent disc. Here it would be a game with no ball to be seen.
    const bool hidden = from == out.place->ball && strcmp(from->color, STADIUM_CLEAR) == 0;
    if (!hidden) set_color(ball.color, from->color);
    ball_definition *body = &ball.body;
    body->position = locate(out, from->position);
    body->velocity = tidy_vector(from->speed, TICK_RATE);
    body->radius = from->radius;
    body->restitution = from->bounce;
    body->layers = from->layers;
    body->mass = INFINITY;
    if (from->inverse_mass > 0) {
        body->mass = tidy(1 / from->inverse_mass);
        body->force = tidy_vector(from->gravity, body->mass * TICK_RATE * TICK_RATE);
        body->damping = tidy(pow(from->damping, TICK_RATE));
        body->max_speed = fmax(DISC_PACE * out.scene->bats[0].body.max_speed,
                               ceil(2 * carom_length(body->velocity)));
    }
    out.scene->balls[out.scene->ball_count++] = ball;
}

static void add_discs(builder out) {
    const stadium *place = out.place;
    add_ball(out, place->ball);
    for (const disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        if (!body->dropped && body != place->ball && body->live) add_ball(out, body);
    }
}

static void paint_discs(builder out) {
    const stadium *place = out.place;
    for (const disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        if (body->dropped || body->live) continue;
        carom_marking *circle = paint_circle(out, body->position, body->radius, "#000000");
        circle->width = 2;
        if (strcmp(body->color, STADIUM_CLEAR) == 0) continue;
        set_color(circle->fill, body->color[0] ? body->color : "#ffffff");
    }
}

// ---- Walls and goals ----------------------------------------------------------------------------

static bool differ_on(carom_layers body, carom_layers a, carom_layers b) {
    return layers_collide(body, a) && !layers_collide(body, b);
}

/// Whether something that moves is stopped by a wall in the layers `a`, but not by one in `b`.
static bool stops_more(const carom_model *scene, carom_layers a, carom_layers b) {
    for (size_t i = 0; i < scene->bat_count; i++) {
        if (differ_on(scene->bats[i].body.layers, a, b)) return true;
    }
    for (size_t i = 0; i < scene->ball_count; i++) {
        const ball_definition *ball = &scene->balls[i].body;
        if (isfinite(ball->mass) && differ_on(ball->layers, a, b)) return true;
    }
    return false;
}

static bool is_solid(const carom_model *scene, const barrier *wall) {
    return stops_more(scene, wall->layers, (carom_layers){0, 0});
}

static bool bars_kick_off(const stadium *place, carom_layers layers) {
    for (int team = 0; team < TEAM_COUNT; team++) {
        const carom_layers playing = place->players[team].layers;
        const carom_layers waiting = {playing.group, FLAG_RED_KO | FLAG_BLUE_KO};
        if (differ_on(layers, waiting, playing)) return true;
    }
    return false;
}

/// Vertexes are left out, since they are only the ends of a barrier's segments.
static void count_kick_off_barriers(stadium *place) {
    for (size_t i = 0; i < place->barrier_count; i++) {
        const barrier *wall = &place->barriers[i];
        place->notes[NOTE_KICK_OFF] +=
            wall->kind != BARRIER_POINT && bars_kick_off(place, wall->layers);
    }
    for (const disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        const bool fixed = body->inverse_mass == 0 && !body->dropped;
        place->notes[NOTE_KICK_OFF] += fixed && bars_kick_off(place, body->layers);
    }
}

/// Our walls have round ends, so most vertexes of solid segments have nothing left to do.
static void drop_covered_vertexes(builder out) {
    barrier *all = out.place->barriers;
    for (const barrier *wall = all; wall < all + out.place->barrier_count; wall++) {
        const bool is_segment = wall->kind == BARRIER_LINE || wall->kind == BARRIER_ARC;
        if (!is_segment || wall->dropped || wall->side != CAROM_SIDE_BOTH) continue;
        for (int end = 0; end < 2; end++) {
            barrier *vertex = &all[wall->ends[end]];
            if (!stops_more(out.scene, vertex->layers, wall->layers)) vertex->dropped = true;
        }
    }
}

static void add_wall(builder out, const barrier *from) {
    model_wall wall = carom_model_wall_defaults();
    wall.visible = from->visible;
    if (from->visible) set_color(wall.color, from->color);
    wall.body.from = locate(out, from->from);
    wall.body.to = locate(out, from->to);
    wall.body.is_arc = from->kind == BARRIER_ARC;
    if (wall.body.is_arc) wall.body.through = locate(out, from->through);
    wall.body.side = from->side;
    wall.body.restitution = from->bounce;
    // A mask that shuts nothing out is left unsaid.
    wall.body.layers.group = from->layers.group;
    if (stops_more(out.scene, wall.body.layers, from->layers)) wall.body.layers = from->layers;
    out.scene->walls[out.scene->wall_count++] = wall;
}

static void add_barrier(builder out, barrier wall) {
    stadium *place = out.place;
    const bool solid = is_solid(out.scene, &wall);
    if (!solid && !wall.visible) return;
    if (!barrier_clip(&wall, place->frame)) {
        // A plane out there is no loss: the border stands in for it.
        place->notes[NOTE_OUT_OF_VIEW] += wall.kind != BARRIER_PLANE;
    } else if (solid) {
        add_wall(out, &wall);
    } else {
        carom_marking *line =
            paint_line(out, wall.from, wall.to, wall.color[0] ? wall.color : "#000000");
        line->is_arc = wall.kind == BARRIER_ARC;
        if (line->is_arc) line->through = locate(out, wall.through);
    }
}

static void add_goals(builder out) {
    const stadium *place = out.place;
    bool owned[TEAM_COUNT] = {false, false};
    for (const stadium_goal *goal = place->goals; goal < place->goals + place->goal_count; goal++) {
        barrier line = {.kind = BARRIER_LINE, .from = goal->from, .to = goal->to};
        if (goal->dropped || !barrier_clip(&line, place->frame)) continue;
        owned[goal->owner] = true;
        out.scene->goals[out.scene->goal_count++] =
            (carom_goal){locate(out, line.from), locate(out, line.to), 1 - goal->owner};
    }
    if (!owned[TEAM_RED] || !owned[TEAM_BLUE]) return;
    // Three goals or three minutes, as a HaxBall room has it by default.
    carom_rules *rules = &out.scene->rules;
    out.scene->has_rules = true;
    rules->points = 3;
    rules->time_s = 180;
    rules->bots = true;
    rules->idle_s = 20;
    rules->serve.bats = true;
}

static void trim(carom_layers *layers, uint32_t groups) {
    if (layers->mask != UINT32_MAX) layers->mask &= groups;
}

/// Stadiums name flags that nothing has, which in a scene would look like a slip of the pen.
static void trim_masks(carom_model *scene) {
    const uint32_t groups = carom_model_groups(scene);
    for (size_t i = 0; i < scene->ball_count; i++) trim(&scene->balls[i].body.layers, groups);
    for (size_t i = 0; i < scene->bat_count; i++) trim(&scene->bats[i].body.layers, groups);
    for (size_t i = 0; i < scene->wall_count; i++) trim(&scene->walls[i].body.layers, groups);
}

bool stadium_build(stadium *place, carom_model *scene) {
    const size_t markings = BACKDROP_MARKINGS_MAX + place->barrier_count + place->disc_count;
    *scene = carom_model_defaults();
    scene->bats = calloc(TEAM_COUNT, sizeof *scene->bats);
    scene->balls = calloc(place->disc_count, sizeof *scene->balls);
    scene->walls = calloc(place->barrier_count + 1, sizeof *scene->walls);
    scene->goals = calloc(place->goal_count + 1, sizeof *scene->goals);
    scene->markings = calloc(markings, sizeof *scene->markings);
    if (!scene->bats || !scene->balls || !scene->walls || !scene->goals || !scene->markings) {
        return false;
    }
    const builder out = {place, scene};
    snprintf(scene->title, sizeof scene->title, "%s", place->name);
    scene->world.size = locate(out, carom_vec(place->frame.right, place->frame.bottom));
    for (scene->layer_count = 0; scene->layer_count < FLAG_COUNT; scene->layer_count++) {
        snprintf(scene->layers[scene->layer_count], CAROM_NAME_SIZE, "%s",
                 stadium_flag_names[scene->layer_count]);
    }

    for (int team = 0; team < TEAM_COUNT; team++) add_bat(out, team);
    add_discs(out);
    add_goals(out);
    paint_backdrop(out);
    count_kick_off_barriers(place);
    drop_covered_vertexes(out);
    for (size_t i = 0; i < place->barrier_count; i++) {
        if (!place->barriers[i].dropped) add_barrier(out, place->barriers[i]);
    }
    paint_discs(out);
    trim_masks(scene);
    return true;
}
