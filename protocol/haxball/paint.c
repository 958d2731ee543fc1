// The parts of a stadium that are only to be seen.
#include "protocol/haxball/build.h"

#define LINE_WIDTH 3.0

static carom_marking *paint(builder out, carom_shape shape, const char *color) {
    carom_marking *marking = &out.scene->markings[out.scene->marking_count++];
    *marking = (carom_marking){.shape = shape, .width = LINE_WIDTH};
    set_color(marking->color, color);
    return marking;
}

carom_marking *paint_line(builder out, carom_vec2 from, carom_vec2 to, const char *color) {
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

void paint_backdrop(builder out) {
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

void paint_discs(builder out) {
    const stadium *place = out.place;
    for (const disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        if (body->dropped || body->live) continue;
        carom_marking *circle = paint_circle(out, body->position, body->radius, "#000000");
        circle->width = 2;
        if (strcmp(body->color, STADIUM_CLEAR) == 0) continue;
        set_color(circle->fill, body->color[0] ? body->color : "#ffffff");
    }
}
