#include "core/geometry/wall.h"

/// An arc that bulges by less than this share of its chord is a segment. Its centre would be so far
/// away that rounding there would outweigh the bulge.
static const double FLAT_BULGE = 1e-8;

/// Whether the ray from an arc's centre along `direction` meets the arc.
static bool arc_spans(const wall *w, carom_vec2 direction) {
    const bool after_from = carom_cross(carom_sub(w->from, w->centre), direction) >= 0.0;
    const bool before_to = carom_cross(direction, carom_sub(w->to, w->centre)) >= 0.0;
    return w->shape == WALL_MAJOR_ARC ? after_from || before_to : after_from && before_to;
}

static void bound_arc(wall *w) {
    static const carom_vec2 axes[] = {{1.0, 0.0}, {0.0, 1.0}, {-1.0, 0.0}, {0.0, -1.0}};
    for (int i = 0; i < 4; i++) {
        if (!arc_spans(w, axes[i])) continue;
        w->box = box_union(w->box, box_around(add_scaled(w->centre, axes[i], w->radius), 0.0));
    }
}

/// Turns a segment into the arc that passes `through`, unless that is as good as straight.
static void bend(wall *w, carom_vec2 through) {
    // The angle at `through` is the same all along the arc, and the centre lies half a chord times
    // its cotangent from the middle of the chord.
    const double sine = carom_orient(w->from, w->to, through);
    const double cosine = carom_dot(carom_sub(w->from, through), carom_sub(w->to, through));
    if (fabs(sine) <= 4.0 * FLAT_BULGE * fabs(cosine)) return;
    const carom_vec2 half_chord = carom_scale(carom_sub(w->to, w->from), 0.5);
    w->centre = add_scaled(carom_add(w->from, half_chord), turn_left(half_chord), -cosine / sine);
    w->radius = carom_length(carom_sub(w->from, w->centre));
    w->shape = cosine > 0.0 ? WALL_MAJOR_ARC : WALL_MINOR_ARC;
    if (sine > 0.0) {
        const wall forward = *w;
        w->from = forward.to;
        w->to = forward.from;
        w->solid_front = forward.solid_back;
        w->solid_back = forward.solid_front;
    }
    bound_arc(w);
}

wall carom_wall_make(const carom_wall_def *def) {
    const carom_vec2 chord = carom_sub(def->to, def->from);
    const double length = carom_length(chord);
    const bool is_post = length == 0.0;
    wall w = {
        .box = box_between(def->from, def->to),
        .from = def->from,
        .to = def->to,
        .along = direction_of(chord, length),
        .length = length,
        .restitution = def->restitution,
        .friction = 1.0,
        .layers = def->layers,
        .shape = is_post ? WALL_POST : WALL_SEGMENT,
        .solid_front = is_post || def->side != CAROM_SIDE_RIGHT,
        .solid_back = is_post || def->side != CAROM_SIDE_LEFT,
        .enabled = def->enabled,
    };
    if (def->is_arc && !is_post) bend(&w, def->through);
    return w;
}

// ---- Nearest points -----------------------------------------------------------------------------

static wall_point nearest_end(const wall *w, carom_vec2 position, bool solid) {
    const carom_vec2 a = carom_sub(position, w->from), b = carom_sub(position, w->to);
    const bool first = length_squared(a) <= length_squared(b);
    const carom_vec2 offset = first ? a : b;
    const double distance = carom_length(offset);
    return (wall_point){first ? w->from : w->to, direction_of(offset, distance), distance, PART_END,
                        solid};
}

wall_point carom_wall_nearest(const wall *w, carom_vec2 position) {
    const carom_vec2 offset = carom_sub(position, wall_is_arc(w) ? w->centre : w->from);
    carom_vec2 front;
    double height = 0.0;
    bool spanned = false;
    if (wall_is_arc(w)) {
        const double distance = carom_length(offset);
        front = direction_of(offset, distance);
        height = distance - w->radius;
        spanned = arc_spans(w, front);
    } else {
        const double along = carom_dot(offset, w->along);
        front = turn_left(w->along);
        height = carom_dot(offset, front);
        spanned = w->shape == WALL_SEGMENT && along >= 0.0 && along <= w->length;
    }
    const bool in_front = height >= 0.0;
    const bool solid = in_front ? w->solid_front : w->solid_back;
    if (!spanned) return nearest_end(w, position, solid);
    const wall_part curved = in_front ? PART_CONVEX : PART_CONCAVE;
    return (wall_point){add_scaled(position, front, -height),
                        carom_scale(front, in_front ? 1.0 : -1.0), fabs(height),
                        wall_is_arc(w) ? curved : PART_FLAT, solid};
}

// ---- Times of impact ----------------------------------------------------------------------------
// A disc that grazes an end may come over the face already a little inside it. Each face therefore
// also stops a disc at the moment that it comes over, so that no path slips between end and face.

/// An impact acts at the wall's nearest point. A disc that already overlaps the face, or is leaving
/// the other end, would meet this end again and again, and never be turned from it.
static bool is_hidden(const wall *w, const probe *p, carom_vec2 end) {
    const wall_point nearest = carom_wall_nearest(w, p->position);
    if (nearest.part != PART_END) return true;
    return !vec_equal(nearest.point, end) && -carom_dot(p->velocity, nearest.normal) <= p->creep;
}

static double time_to_end(const wall *w, const probe *p, carom_vec2 end) {
    const double time = time_to_circle(p, end, 0.0);
    if (time == INFINITY || w->shape == WALL_POST) return time;
    const carom_vec2 position = add_scaled(p->position, p->velocity, time);
    if (vec_equal(position, p->position) && is_hidden(w, p, end)) return INFINITY;
    if (!wall_is_one_sided(w)) return time;
    const carom_vec2 front = wall_is_arc(w) ? carom_sub(end, w->centre) : turn_left(w->along);
    const carom_vec2 solid = carom_scale(front, w->solid_front ? 1.0 : -1.0);
    const bool on_solid_side = carom_dot(carom_sub(position, end), solid) >= 0.0;
    const bool passing_through = carom_dot(p->velocity, solid) > 0.0;
    return on_solid_side && !passing_through ? time : INFINITY;
}

static double time_to_flat(const wall *w, const probe *p) {
    const carom_vec2 offset = carom_sub(p->position, w->from), front = turn_left(w->along);
    const double height = carom_dot(offset, front);
    if (height == 0.0 || !(height > 0.0 ? w->solid_front : w->solid_back)) return INFINITY;
    const double closing = carom_dot(p->velocity, front) * (height > 0.0 ? -1.0 : 1.0);
    if (closing <= p->creep) return INFINITY;

    const double time = greater(fabs(height) - p->radius, 0.0) / closing;
    const double start = carom_dot(offset, w->along), slide = carom_dot(p->velocity, w->along);
    const double along = start + slide * time;
    if (along >= 0.0 && along <= w->length) return time;
    if (along < 0.0 ? slide <= 0.0 : slide >= 0.0) return INFINITY;
    const double entry = ((along < 0.0 ? 0.0 : w->length) - start) / slide;
    return closing * entry < fabs(height) ? entry : INFINITY;
}

/// The first time from `earliest` on at which the probe's centre is over the arc, or INFINITY.
static double time_over_arc(const wall *w, const probe *p, double earliest) {
    const carom_vec2 offset = carom_sub(p->position, w->centre);
    if (arc_spans(w, add_scaled(offset, p->velocity, earliest))) return earliest;
    const bool forward = carom_cross(offset, p->velocity) > 0.0;
    const carom_vec2 ray = carom_sub(forward ? w->from : w->to, w->centre);
    const double rate = carom_cross(ray, p->velocity);
    if (forward ? rate <= 0.0 : rate >= 0.0) return INFINITY;
    const double time = carom_cross(offset, ray) / rate;
    const bool on_ray = carom_dot(add_scaled(offset, p->velocity, time), ray) > 0.0;
    // Rounding may put the crossing a hair before `earliest`. The disc is then entering all the
    // same, unless it is nearer to the other end: in that case it has been over the arc and left.
    const carom_vec2 at = add_scaled(offset, p->velocity, earliest);
    const carom_vec2 beyond = carom_sub(forward ? w->to : w->from, w->centre);
    const bool entering = carom_dot(at, ray) > 0.0 && length_squared(carom_sub(at, ray)) <=
                                                          length_squared(carom_sub(at, beyond));
    return on_ray && (time >= earliest || entering) ? greater(time, earliest) : INFINITY;
}

static double time_to_convex(const wall *w, const probe *p) {
    const double touch = time_to_circle(p, w->centre, w->radius);
    const double time = touch < INFINITY ? time_over_arc(w, p, touch) : INFINITY;
    if (time == INFINITY) return INFINITY;
    const carom_vec2 offset = add_scaled(carom_sub(p->position, w->centre), p->velocity, time);
    const bool outside = length_squared(offset) > square(w->radius);
    return outside && carom_dot(offset, p->velocity) < 0.0 ? time : INFINITY;
}

// The centre is kept within a circle. It leaves at the later root of the equation that
// time_to_circle solves or, if it never gets inside, starts to go deeper where it comes closest.
static double time_to_concave(const wall *w, const probe *p) {
    const double room = w->radius - p->radius;
    const double speed_squared = length_squared(p->velocity);
    if (room <= 0.0 || speed_squared <= square(p->creep)) return INFINITY;
    const carom_vec2 start = carom_sub(p->position, w->centre);
    const double inside = speed_squared * room * room - square(carom_cross(start, p->velocity));
    const double exit =
        (sqrt(greater(inside, 0.0)) - carom_dot(start, p->velocity)) / speed_squared;
    const double time = time_over_arc(w, p, greater(exit, 0.0));
    if (time == INFINITY) return INFINITY;
    const carom_vec2 offset = add_scaled(start, p->velocity, time);
    return length_squared(offset) < square(w->radius) ? time : INFINITY;
}

double carom_wall_time(const wall *w, const probe *p) {
    double time = time_to_end(w, p, w->from);
    if (w->shape == WALL_POST) return time;
    time = lesser(time, time_to_end(w, p, w->to));
    if (w->shape == WALL_SEGMENT) return lesser(time, time_to_flat(w, p));
    if (w->solid_front) time = lesser(time, time_to_convex(w, p));
    if (w->solid_back) time = lesser(time, time_to_concave(w, p));
    return time;
}
