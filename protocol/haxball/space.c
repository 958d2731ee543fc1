// Distances in a stadium, and searches for free space.
#include <stdlib.h>

#include "protocol/haxball/model.h"

/// A start is clear by this much, which is more than rounding the scene's numbers can take away.
#define GAP 1e-3

/// After so many distances, about a tenth of a second, searches give up.
enum { WORK_MAX = 8000000 };

enum { SPOTS_PER_RING = 24, GRID_SIDE = 160 };

static double distance(carom_vec2 a, carom_vec2 b) {
    return carom_length(carom_sub(a, b));
}

carom_vec2 nearest_on_segment(carom_vec2 from, carom_vec2 to, carom_vec2 point) {
    const carom_vec2 along = carom_sub(to, from);
    const double t = carom_dot(carom_sub(point, from), along) / carom_dot(along, along);
    return carom_add(from, carom_scale(along, fmax(0, fmin(t, 1))));
}

/// The nearest point of the circle is on the arc if it lies on the arc's side of the chord.
static double arc_distance(const barrier *arc, carom_vec2 point) {
    const double radius = distance(arc->from, arc->centre), out = distance(point, arc->centre);
    const carom_vec2 nearest =
        carom_add(arc->centre, carom_scale(carom_sub(point, arc->centre), radius / fmax(out, GAP)));
    if (carom_cross(carom_sub(arc->to, arc->from), carom_sub(nearest, arc->from)) < 0) {
        return fabs(out - radius);
    }
    return fmin(distance(point, arc->from), distance(point, arc->to));
}

double barrier_distance(const barrier *wall, carom_vec2 point) {
    switch (wall->kind) {
    case BARRIER_LINE:
        return distance(point, nearest_on_segment(wall->from, wall->to, point));
    case BARRIER_ARC:
        return arc_distance(wall, point);
    case BARRIER_PLANE:
        return carom_dot(wall->normal, point) - wall->distance;
    default:
        return distance(point, wall->from);
    }
}

/// Narrows [first, last] to where start + t step lies between two values (Liang and Barsky).
static void narrow(double start, double step, double least, double most, double span[2]) {
    if (step == 0) {
        if (start < least || start > most) span[1] = -INFINITY;
        return;
    }
    const double a = (least - start) / step, b = (most - start) / step;
    span[0] = fmax(span[0], fmin(a, b));
    span[1] = fmin(span[1], fmax(a, b));
}

bool barrier_clip(barrier *wall, carom_box box) {
    const carom_vec2 middle = carom_vec((box.left + box.right) / 2, (box.top + box.bottom) / 2);
    if (wall->kind == BARRIER_POINT) return box_holds(box, wall->from, 0);
    if (wall->kind == BARRIER_ARC) {
        return arc_distance(wall, middle) <= distance(middle, carom_vec(box.left, box.top));
    }
    const bool endless = wall->kind == BARRIER_PLANE;
    const carom_vec2 start = endless ? carom_scale(wall->normal, wall->distance) : wall->from;
    const carom_vec2 step =
        endless ? carom_vec(-wall->normal.y, wall->normal.x) : carom_sub(wall->to, wall->from);
    double span[2] = {endless ? -INFINITY : 0, endless ? INFINITY : 1};
    narrow(start.x, step.x, box.left, box.right, span);
    narrow(start.y, step.y, box.top, box.bottom, span);
    if (!(span[0] < span[1])) return false;
    if (endless || span[0] > 0) wall->from = carom_add(start, carom_scale(step, span[0]));
    if (endless || span[1] < 1) wall->to = carom_add(start, carom_scale(step, span[1]));
    return true;
}

static bool stops(const barrier *wall, const disc *body) {
    return !wall->dropped && layers_meet(wall->layers, body->layers);
}

double stadium_clearance(stadium *place, const disc *body, carom_vec2 point) {
    double least = INFINITY;
    for (const barrier *wall = place->barriers; wall < place->barriers + place->barrier_count;
         wall++) {
        if (stops(wall, body)) least = fmin(least, barrier_distance(wall, point));
    }
    place->work += place->barrier_count;
    return least;
}

// ---- Free spots ---------------------------------------------------------------------------------

static bool overlaps(const disc *body, carom_vec2 point, const disc *other) {
    return other != body && other->placed && !other->dropped &&
           layers_meet(body->layers, other->layers) &&
           distance(point, other->position) < body->radius + other->radius + GAP;
}

static bool is_free(stadium *place, const disc *body, carom_vec2 point) {
    place->work += place->disc_count;
    for (size_t i = 0; i < place->disc_count; i++) {
        if (overlaps(body, point, &place->discs[i])) return false;
    }
    for (size_t i = 0; i < place->player_count; i++) {
        if (overlaps(body, point, &place->players[i])) return false;
    }
    return stadium_clearance(place, body, point) >= body->radius + GAP;
}

static carom_vec2 nearest_inside(carom_box box, carom_vec2 point, double radius) {
    const carom_box inner = box_grown(box, -radius - GAP);
    return carom_vec(fmax(inner.left, fmin(point.x, inner.right)),
                     fmax(inner.top, fmin(point.y, inner.bottom)));
}

/// Planes are endlessly deep, so HaxBall's first tick brings whatever is behind one to its front.
static carom_vec2 before_planes(const stadium *place, const disc *body) {
    carom_vec2 point = body->position;
    for (const barrier *wall = place->barriers; wall < place->barriers + place->barrier_count;
         wall++) {
        if (wall->kind != BARRIER_PLANE || !stops(wall, body)) continue;
        const double depth = body->radius + 2 * GAP - barrier_distance(wall, point);
        if (depth > 0) point = carom_add(point, carom_scale(wall->normal, depth));
    }
    return point;
}

static bool try_ring(stadium *place, disc *body, carom_box box, carom_vec2 centre, double radius) {
    for (int i = 0; i < (radius > 0 ? SPOTS_PER_RING : 1); i++) {
        const double angle = 2 * M_PI * i / SPOTS_PER_RING;
        const carom_vec2 spot =
            carom_add(centre, carom_scale(carom_vec(cos(angle), sin(angle)), radius));
        if (!box_holds(box, spot, body->radius) || !is_free(place, body, spot)) continue;
        body->position = spot;
        return true;
    }
    return false;
}

bool stadium_find_spot(stadium *place, disc *body, carom_box box, int rings) {
    const carom_vec2 centre = nearest_inside(box, before_planes(place, body), body->radius);
    body->position = nearest_inside(box, body->position, body->radius);
    // The first rings only part things that touch. Later ones spread out ever faster.
    double radius = 0;
    for (int ring = 0; ring <= rings; ring++) {
        if (try_ring(place, body, box, centre, radius)) return true;
        if (place->work > WORK_MAX) break;
        radius = ring == 0 ? 4 * GAP : radius + fmax(body->radius / 4, radius / 8);
    }
    return false;
}

void stadium_make_room(stadium *place, const disc *body) {
    for (barrier *wall = place->barriers; wall < place->barriers + place->barrier_count; wall++) {
        if (!stops(wall, body) || barrier_distance(wall, body->position) >= body->radius + GAP)
            continue;
        wall->dropped = true;
        place->notes[NOTE_NO_ROOM]++;
    }
    for (disc *other = place->discs; other < place->discs + place->disc_count; other++) {
        if (other == place->ball || !overlaps(body, body->position, other)) continue;
        other->dropped = true;
        place->notes[NOTE_NO_ROOM]++;
    }
}

// ---- Reach --------------------------------------------------------------------------------------

typedef struct flood {
    bool seen[GRID_SIDE * GRID_SIDE];
    int queue[GRID_SIDE * GRID_SIDE], count;
} flood;

static void visit(flood *cells, int column, int row) {
    if (column < 0 || column >= GRID_SIDE || row < 0 || row >= GRID_SIDE) return;
    const int cell = row * GRID_SIDE + column;
    if (!cells->seen[cell]) cells->queue[cells->count++] = cell;
    cells->seen[cell] = true;
}

// The flood errs toward yes: it takes the player to be a cell's width smaller than it is.
bool stadium_can_reach_ball(stadium *place, int team) {
    const disc *player = &place->players[team], *ball = place->ball;
    const carom_box area = place->areas[team];
    const double step = fmax(area.right - area.left, area.bottom - area.top) / GRID_SIDE;
    flood *cells = calloc(1, sizeof *cells);
    if (!cells) return true;
    visit(cells, (int)((player->position.x - area.left) / step),
          (int)((player->position.y - area.top) / step));

    bool reached = false;
    for (int next = 0; next < cells->count && !reached; next++) {
        const int column = cells->queue[next] % GRID_SIDE, row = cells->queue[next] / GRID_SIDE;
        const carom_vec2 at =
            carom_vec(area.left + (column + 0.5) * step, area.top + (row + 0.5) * step);
        if (!box_holds(area, at, 0) ||
            stadium_clearance(place, player, at) < player->radius - step) {
            continue;
        }
        reached = distance(at, ball->position) < player->radius + ball->radius + step ||
                  place->work > WORK_MAX;
        visit(cells, column - 1, row);
        visit(cells, column + 1, row);
        visit(cells, column, row - 1);
        visit(cells, column, row + 1);
    }
    free(cells);
    return reached;
}
