#include "core/geometry/capsule.h"

wall carom_spine_make(carom_vec2 from, carom_vec2 to) {
    return carom_wall_make(&(carom_wall_def){from, to, .enabled = true});
}

// ---- Spines that do not turn --------------------------------------------------------------------
// A spine first touches a wall with one of its own ends, or on one of the wall's corners: its ends,
// and the points at which an arc is parallel to the spine.

enum { CORNERS_MAX = 4 };

static int list_corners(const wall *w, const wall *spine, carom_vec2 corners[CORNERS_MAX]) {
    int count = 0;
    corners[count++] = w->from;
    if (w->shape != WALL_POST) corners[count++] = w->to;
    for (int side = -1; wall_is_arc(w) && side <= 1; side += 2) {
        const carom_vec2 point = add_scaled(w->centre, turn_left(spine->along), side * w->radius);
        if (carom_wall_nearest(w, point).part != PART_END) corners[count++] = point;
    }
    return count;
}

/// Lists how far along the spine its line crosses the wall's line or circle.
static int list_crossings(const wall *w, const wall *spine, double distances[2]) {
    if (wall_is_arc(w)) {
        const carom_vec2 offset = carom_sub(w->centre, spine->from);
        const double inside = square(w->radius) - square(carom_cross(offset, spine->along));
        if (inside < 0.0) return 0;
        distances[0] = carom_dot(offset, spine->along) - sqrt(inside);
        distances[1] = carom_dot(offset, spine->along) + sqrt(inside);
        return 2;
    }
    const double sine = carom_cross(spine->along, w->along);
    if (w->shape == WALL_POST || sine == 0.0) return 0;
    distances[0] = carom_cross(carom_sub(w->from, spine->from), w->along) / sine;
    return 1;
}

static void try_point(const wall *w, carom_vec2 middle, carom_vec2 point, spine_point *best) {
    const wall_point nearest = carom_wall_nearest(w, point);
    if (nearest.distance < best->nearest.distance)
        *best = (spine_point){carom_sub(point, middle), nearest};
}

spine_point carom_spine_nearest(const wall *w, carom_vec2 middle, carom_vec2 half) {
    spine_point best = {half, carom_wall_nearest(w, carom_add(middle, half))};
    if (vec_is_zero(half)) return best;
    const wall spine = carom_spine_make(carom_sub(middle, half), carom_add(middle, half));
    try_point(w, middle, spine.from, &best);
    carom_vec2 corners[CORNERS_MAX];
    for (int i = list_corners(w, &spine, corners); i-- > 0;)
        try_point(w, middle, carom_wall_nearest(&spine, corners[i]).point, &best);
    double distances[2];
    for (int i = list_crossings(w, &spine, distances); i-- > 0;) {
        if (distances[i] > 0.0 && distances[i] < spine.length)
            try_point(w, middle, add_scaled(spine.from, spine.along, distances[i]), &best);
    }
    return best;
}

static bool passes_through(const wall *w, const probe *p) {
    if (!wall_is_one_sided(w)) return false;
    const wall_point nearest = carom_wall_nearest(w, p->position);
    return !nearest.solid || carom_dot(p->velocity, nearest.normal) > 0.0;
}

double carom_capsule_time(const wall *w, const probe *p, carom_vec2 half) {
    if (vec_is_zero(half)) return carom_wall_time(w, p);
    const wall spine = carom_spine_make(carom_sub(p->position, half), carom_add(p->position, half));
    probe each = *p;
    each.position = spine.from;
    double time = carom_wall_time(w, &each);
    each.position = spine.to;
    time = lesser(time, carom_wall_time(w, &each));
    if (passes_through(w, p)) return time;

    carom_vec2 corners[CORNERS_MAX];
    each.velocity = carom_scale(p->velocity, -1.0);
    for (int i = list_corners(w, &spine, corners); i-- > 0;) {
        each.position = corners[i];
        time = lesser(time, carom_wall_time(&spine, &each));
    }
    return time;
}

// ---- Spines that turn ---------------------------------------------------------------------------

enum { SWING_ROUNDS = 64 };

/// What rounding may leave of an approach, as a share of the speeds that make it up.
static const double SPEED_ROUNDING = 1e-14;

// Conservative advancement, to second order. Seen from the spine, which then stands still, a probe
// at p with the velocity v has an acceleration of at most a = 2 |w| |v| + w^2 |p|: Coriolis and
// centrifugal. A capsule is convex, so a gap g that closes at c stays above g - c t - a t^2 / 2,
// and nothing can touch before the root of that. Where the probe skims the capsule those roots
// would be tiny, so a round may also take as long as the last term needs to reach the slop.
double carom_swing_time(const swing *w, const probe *p, unsigned *rounds) {
    const double speed = carom_length(p->velocity), rate = fabs(w->rate);
    const double farthest = carom_length(p->position) + speed * w->duration + p->radius;
    const double bend = rate * (2.0 * speed + rate * farthest);
    const double creep = p->creep + SPEED_ROUNDING * (speed + rate * w->length);
    const double skim = sqrt(2.0 * w->slop / bend);
    double time = 0.0;
    for (int round = 0; round < SWING_ROUNDS && time < w->duration; round++, ++*rounds) {
        const carom_vec2 along = carom_direction(w->angle + w->rate * time);
        const carom_vec2 at = add_scaled(p->position, p->velocity, time);
        const carom_vec2 foot = carom_scale(along, clamp(carom_dot(at, along), 0.0, w->length));
        const carom_vec2 offset = carom_sub(at, foot);
        const double distance = carom_length(offset), gap = greater(distance - p->radius, 0.0);
        const double closing = carom_dot(carom_sub(turning_velocity(foot, w->rate), p->velocity),
                                         direction_of(offset, distance));
        const double root = sqrt(closing * closing + 2.0 * bend * gap);
        if (closing <= creep) {
            time += greater((root - closing) / bend, skim);
        } else if (gap > p->graze) {
            time += greater(2.0 * gap / (root + closing), lesser(skim, gap / closing));
        } else {
            return time;
        }
    }
    return time < w->duration ? time : INFINITY;
}
