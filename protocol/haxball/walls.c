// Segments, vertexes and planes, as walls and boosters.
#include "core/base/numeric.h"
#include "protocol/haxball/build.h"

/// A vertex with a bounce of its own stands this far proud of its segment, and so is met first.
#define END_INSET 0.05

static const carom_layers NO_LAYERS = {0, 0};

static bool differ_on(carom_layers body, carom_layers a, carom_layers b) {
    return layers_meet(body, a) && !layers_meet(body, b);
}

/// Whether something that moves is stopped by a wall in the layers `a`, but not by one in `b`.
static bool stops_more(builder out, carom_layers a, carom_layers b) {
    const carom_model *scene = out.scene;
    for (int team = 0; team < TEAM_COUNT; team++) {
        if (differ_on(player_reach(out.place, &out.place->players[team]), a, b)) return true;
    }
    for (size_t i = 0; i < scene->ball_count; i++) {
        const ball_definition *ball = &scene->balls[i].body;
        if (isfinite(ball->mass) && differ_on(ball->layers, a, b)) return true;
    }
    return false;
}

static bool is_solid(builder out, const barrier *wall) {
    return stops_more(out, wall->layers, NO_LAYERS);
}

static bool bars_kick_off(const stadium *place, carom_layers layers) {
    for (int team = 0; team < TEAM_COUNT; team++) {
        const carom_layers playing = place->players[team].layers;
        const carom_layers waiting = {playing.group, FLAGS_KICK_OFF};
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

// ---- Ends ---------------------------------------------------------------------------------------
// HaxBall's segment has no ends of its own, and leaves those to its vertexes. Our walls have round
// ones.

static bool is_segment(const barrier *wall) {
    return (wall->kind == BARRIER_LINE || wall->kind == BARRIER_ARC) && !wall->dropped;
}

/// Moves the end that lies on a vertex along the segment, by a third of its chord at most.
static void shorten(barrier *wall, const barrier *vertex, double length) {
    const bool is_first = vec_equal(wall->from, vertex->from);
    if (!is_first && !vec_equal(wall->to, vertex->from)) return;
    carom_vec2 *end = is_first ? &wall->from : &wall->to;
    const carom_vec2 chord = carom_sub(is_first ? wall->to : wall->from, *end);
    length = fmin(length, carom_length(chord) / 3);
    if (wall->kind == BARRIER_LINE) {
        *end = add_scaled(*end, chord, length / carom_length(chord));
        return;
    }
    const carom_vec2 out = carom_sub(*end, wall->centre);
    const double angle = (is_first ? length : -length) / carom_length(out);
    *end =
        add_scaled(add_scaled(wall->centre, out, cos(angle)), carom_vec(-out.y, out.x), sin(angle));
}

/// Whether anything else that stops the ball or a player is so near an end that a gap would open.
static bool closes_a_gap(builder out, barrier *wall, const barrier *vertex) {
    stadium *place = out.place;
    const disc *const movers[] = {place->ball, &place->players[0], &place->players[1]};
    bool is_near = false;
    wall->dropped = true;
    for (size_t i = 0; i < sizeof movers / sizeof(disc *); i++) {
        is_near |= layers_meet(movers[i]->layers, wall->layers) &&
                   stadium_clearance(place, movers[i], vertex->from) < 2 * movers[i]->radius;
    }
    wall->dropped = false;
    return is_near;
}

static void finish_end(builder out, barrier *wall, barrier *vertex) {
    stadium *place = out.place;
    const bool is_capped = !stops_more(out, wall->layers, vertex->layers);
    const bool differs = is_solid(out, vertex) && vertex->bounce != wall->bounce;
    if (!is_capped && !closes_a_gap(out, wall, vertex)) {
        place->notes[NOTE_OPEN_END]++;
        // So a ball whose centre passes the end is not touched, as in HaxBall.
        if (!place->as_bats) shorten(wall, vertex, place->ball->radius);
    }
    if (differs && !place->as_bats) {
        if (is_capped) shorten(wall, vertex, END_INSET);
        vertex->is_needed = true;
    } else if (wall->side == CAROM_SIDE_BOTH && !stops_more(out, vertex->layers, wall->layers)) {
        place->notes[NOTE_END_BOUNCE] += differs;
        vertex->is_covered = true;
    }
}

/// Most vertexes of solid segments have nothing left to do.
static void finish_ends(builder out) {
    barrier *all = out.place->barriers, *last = all + out.place->barrier_count;
    for (barrier *wall = all; wall < last; wall++) {
        for (int end = 0; end < 2 && is_segment(wall) && is_solid(out, wall); end++) {
            if (!all[wall->ends[end]].dropped) finish_end(out, wall, &all[wall->ends[end]]);
        }
    }
    for (barrier *vertex = all; vertex < last; vertex++) {
        vertex->dropped |= vertex->is_covered && !vertex->is_needed;
    }
}

// ---- Boosters -----------------------------------------------------------------------------------
// Where two bounces multiply to less than -1, HaxBall holds a disc at the barrier and multiplies
// its inward speed in each tick, until one tick takes its centre through. Between -1 and 0 the disc
// just stays there, as at a wall with no bounce.

static carom_wall_def shape_of(builder out, const barrier *from) {
    carom_wall_def shape = carom_wall_defaults();
    shape.from = locate(out, from->from);
    shape.to = locate(out, from->to);
    shape.is_arc = from->kind == BARRIER_ARC;
    if (shape.is_arc) shape.through = locate(out, from->through);
    shape.side = from->side;
    shape.layers = from->layers;
    return shape;
}

/// Adds boosters for the players and for the other discs, and returns the layers that the barrier
/// still stops. `depth` is how far behind it the middle lies.
static uint32_t add_boosters(builder out, const barrier *from, double depth) {
    const disc *const movers[] = {&out.place->players[0], out.place->ball};
    const uint32_t masks[] = {FLAG_RED | FLAG_BLUE, ~(uint32_t)(FLAG_RED | FLAG_BLUE)};
    uint32_t stopped = from->layers.mask;
    for (size_t i = 0; i < 2; i++) {
        const double factor = -from->bounce * movers[i]->bounce;
        model_booster booster = {shape_of(out, from), .factor = tidy(factor)};
        booster.shape.layers.mask &= masks[i];
        if (factor * movers[i]->damping <= 1 || !stops_more(out, booster.shape.layers, NO_LAYERS)) {
            continue;
        }
        // Nothing gets through a plane, which is endlessly deep.
        if (from->kind == BARRIER_PLANE || out.scene->booster_count == BOOSTERS_MAX) {
            out.place->notes[NOTE_NEGATIVE_BOUNCE]++;
            break;
        }
        const double through = TICK_RATE * (movers[i]->radius + depth);
        booster.speed = rint(fmin(through * sqrt(fmin(factor, 4)), TOP_SPEED));
        out.scene->boosters[out.scene->booster_count++] = booster;
        stopped &= ~masks[i];
    }
    return stopped;
}

/// A round booster is two half circles, which act only from outside.
static void make_disc_boost(builder out, const disc *body) {
    carom_layers *layers = &out.scene->balls[body->id].body.layers;
    const carom_layers own = *layers;
    for (int side = -1; side <= 1; side += 2) {
        const double reach = side * body->radius;
        const barrier half = {.kind = BARRIER_ARC,
                              .from = carom_add(body->position, carom_vec(-reach, 0)),
                              .through = carom_add(body->position, carom_vec(0, -reach)),
                              .to = carom_add(body->position, carom_vec(reach, 0)),
                              .side = CAROM_SIDE_LEFT,
                              .bounce = body->bounce,
                              .layers = own};
        layers->mask = add_boosters(out, &half, body->radius);
    }
}

// ---- Walls --------------------------------------------------------------------------------------

static void add_wall(builder out, const barrier *from) {
    model_wall wall = carom_model_wall_defaults();
    wall.visible = from->visible;
    if (from->visible) set_color(wall.color, from->color);
    wall.body = shape_of(out, from);
    wall.body.restitution = fmax(from->bounce, 0);
    // A mask that shuts nothing out is left unsaid.
    const carom_layers open = {from->layers.group, UINT32_MAX};
    if (!stops_more(out, open, from->layers)) wall.body.layers = open;
    out.scene->walls[out.scene->wall_count++] = wall;
}

static void add_barrier(builder out, barrier wall) {
    stadium *place = out.place;
    if (!is_solid(out, &wall) && !wall.visible) return;
    if (!barrier_clip(&wall, place->frame)) {
        // A plane out there is no loss: the border stands in for it.
        place->notes[NOTE_OUT_OF_VIEW] += wall.kind != BARRIER_PLANE;
        return;
    }
    if (wall.bounce < 0) wall.layers.mask = add_boosters(out, &wall, 0);
    if (is_solid(out, &wall)) {
        add_wall(out, &wall);
    } else if (wall.visible) {
        carom_marking *line =
            paint_line(out, wall.from, wall.to, wall.color[0] ? wall.color : "#000000");
        line->is_arc = wall.kind == BARRIER_ARC;
        if (line->is_arc) line->through = locate(out, wall.through);
    }
}

void add_barriers(builder out) {
    stadium *place = out.place;
    if (place->as_bats) count_kick_off_barriers(place);
    finish_ends(out);
    for (size_t i = 0; i < place->barrier_count; i++) {
        if (!place->barriers[i].dropped) add_barrier(out, place->barriers[i]);
    }
    for (const disc *body = place->discs; body < place->discs + place->disc_count; body++) {
        if (body->dropped || !body->live || body->bounce >= 0) continue;
        if (body->inverse_mass == 0 && vec_is_zero(body->speed)) {
            make_disc_boost(out, body);
        } else {
            place->notes[NOTE_NEGATIVE_BOUNCE] += stops_more(out, body->layers, NO_LAYERS);
        }
    }
}
