// A heavy ball that presses a light one against a wall passes on only a sliver of its momentum in
// each impact, and in each pass over the resting contacts, so neither gets anywhere. Their limit
// can be had directly: it is the set of velocities at which nothing approaches that is nearest, by
// kinetic energy, to the present one. With each velocity weighted by the root of its ball's mass,
// that is the nearest point of a polytope that has a face for each contact.
#include <stdlib.h>
#include <string.h>

#include "core/geometry/polytope.h"
#include "core/solver/impact.h"

/// A larger jam is solved a part at a time.
enum { JAM_BALLS = POLYTOPE_DIMENSIONS / 2, JAM_BATS = 16 };

/// The paths part at this share of the fastest one's speed, so that rounding starts no new impacts.
static const double PARTING_SHARE = 1e-6;

/// A chord across the inside of an arc leaves it at no more than this angle, in radians.
static const double CHORD_ANGLE_MAX = 0.02;

typedef struct jam_contact {
    uint32_t ball;    ///< A place in `slots`.
    double gap;       ///< At least 0.
    double curvature; ///< Of the ball's way round the inside of an arc, or 0.
    double weight;    ///< What turns a parting speed into a distance from the face.
    bool elastic;
} jam_contact;

typedef struct jam {
    uint32_t slots[JAM_BALLS + JAM_BATS], count; ///< The balls, and at the end the bats.
    uint32_t bats[JAM_BATS], bat_count;
    double weights[JAM_BALLS];
    jam_contact contacts[POLYTOPE_FACES];
    polytope allowed;
} jam;

/// The velocities of all the balls, weighted.
typedef union motion {
    carom_vec2 of[JAM_BALLS];
    double point[POLYTOPE_DIMENSIONS];
} motion;

// ---- Finding the contacts -----------------------------------------------------------------------

/// A ball's place in the jam, which it joins if need be, or JAM_BALLS if there is no room.
static uint32_t place_of(const step *s, jam *j, uint32_t slot) {
    uint32_t place = 0;
    while (place < j->count && j->slots[place] != slot) place++;
    if (place == j->count && place < JAM_BALLS) {
        j->slots[j->count++] = slot;
        j->weights[place] = sqrt(properties_of(s, slot)->mass);
    }
    return place;
}

/// `other` is a place, or JAM_BALLS for something that will not move.
static void add_contact(jam *j, jam_contact c, uint32_t other, carom_vec2 normal) {
    if (j->allowed.face_count == POLYTOPE_FACES) return;
    const double own = 1.0 / j->weights[c.ball];
    const double theirs = other < JAM_BALLS ? 1.0 / j->weights[other] : 0.0;
    c.weight = 1.0 / sqrt(own * own + theirs * theirs);
    c.gap = greater(c.gap, 0.0);
    motion row = {.point = {0.0}};
    row.of[c.ball] = carom_scale(normal, own * c.weight);
    if (other < JAM_BALLS) row.of[other] = carom_scale(normal, -theirs * c.weight);
    memcpy(j->allowed.faces[j->allowed.face_count].normal, row.point, sizeof row.point);
    j->contacts[j->allowed.face_count++] = c;
}

static void find_discs(step *s, jam *j, uint32_t place) {
    const uint32_t a = j->slots[place];
    carom_grid_find_near(s, a, 0, JAMMED_DEPTH * s->paths.radius[a]);
    for (uint32_t i = 0; i < s->grid.found.count; i++) {
        const uint32_t b = s->grid.found.items[i];
        const double small = lesser(s->paths.radius[a], s->paths.radius[b]);
        const double gap = gap_between(s, a, b);
        const bool crushing = disc_is(s, b, DISC_FIXED) && !vec_is_zero(velocity_of(s, b));
        if (a == b || gap > JAMMED_DEPTH * small || gap < -PASS_DEPTH * small || crushing ||
            !discs_collide(s, a, b)) {
            continue;
        }
        const uint32_t other = is_movable(s, b) ? place_of(s, j, b) : JAM_BALLS;
        if (is_movable(s, b) && (other < place || other == JAM_BALLS)) continue;
        if (disc_is(s, b, DISC_BAT) && j->bat_count < JAM_BATS) j->bats[j->bat_count++] = b;
        const jam_contact c = {place, gap, .elastic = pair_restitution(s, a, b) >= 1.0};
        add_contact(j, c, other, normal_between(s, a, b));
    }
}

static void find_walls(step *s, jam *j, uint32_t place) {
    const carom_world *world = s->world;
    const uint32_t slot = j->slots[place];
    const carom_vec2 position = position_at(s, slot, s->now);
    const double radius = s->paths.radius[slot], reach = (1.0 + JAMMED_DEPTH) * radius;
    for (carom_id side = CAROM_BORDER_TOP; has_border(s, slot) && side >= CAROM_BORDER_LEFT;
         side--) {
        const double distance = side_distance(border_of(s, slot), side, position);
        const jam_contact c = {place, distance - radius,
                               .elastic = wall_restitution(s, slot, side) >= 1.0};
        if (distance <= reach) add_contact(j, c, JAM_BALLS, border_normal(side));
    }
    tree_search search = tree_search_box(&world->wall_tree, box_around(position, reach));
    for (int32_t id = 0; next_wall(s, &search, &id);) {
        const wall *w = &world->walls.items[id];
        s->work += WORK_PER_TEST;
        if (!w->enabled || !layers_meet(layers_of(s, slot), w->layers)) continue;
        const wall_point nearest = carom_wall_nearest(w, position);
        if (!nearest.solid || nearest.distance > reach) continue;
        jam_contact c = {place, nearest.distance - radius,
                         .elastic = wall_restitution(s, slot, id) >= 1.0};
        if (nearest.part == PART_CONCAVE && w->radius > nearest.distance)
            c.curvature = 1.0 / (w->radius - nearest.distance);
        add_contact(j, c, JAM_BALLS, nearest.normal);
    }
}

// ---- Solving ------------------------------------------------------------------------------------

static motion stop_approaching(jam *j, motion m) {
    for (uint32_t i = 0; i < j->allowed.face_count; i++) j->allowed.faces[i].offset = 0.0;
    carom_polytope_project(&j->allowed, m.point);
    return m;
}

/// Whether every contact that the last projection pushed on is elastic.
static bool is_elastic(const jam *j) {
    for (uint32_t i = 0; i < j->allowed.face_count; i++) {
        if (j->allowed.faces[i].push > 0.0 && !j->contacts[i].elastic) return false;
    }
    return true;
}

static double energy_of(const jam *j, const motion *m) {
    double sum = 0.0;
    for (uint32_t i = 0; i < j->count; i++) sum += 0.5 * length_squared(m->of[i]);
    return sum;
}

/// Straight paths that meet none of the contacts again in the `time` that is left.
static motion clear_paths(jam *j, motion paths, double time) {
    const motion along = stop_approaching(j, paths);
    double speeds[JAM_BALLS], fastest = 0.0;
    for (uint32_t i = 0; i < j->count; i++) {
        speeds[i] = carom_length(along.of[i]) / j->weights[i];
        fastest = greater(fastest, speeds[i]);
    }
    for (uint32_t i = 0; i < j->allowed.face_count; i++) {
        const jam_contact *c = &j->contacts[i];
        const double angle = lesser(0.5 * speeds[c->ball] * time * c->curvature, CHORD_ANGLE_MAX);
        const double parting = PARTING_SHARE * fastest + angle * speeds[c->ball] - c->gap / time;
        j->allowed.faces[i].offset = parting * c->weight;
    }
    const double energy = energy_of(j, &paths);
    carom_polytope_project(&j->allowed, paths.point);
    // Balls with no room to part would be thrown sideways to make some.
    return energy_of(j, &paths) <= 2.0 * energy ? paths : along;
}

/// The share of their paths that keeps every ball within its speed limit. If only the one at its
/// limit were slowed, the others would run into it again.
static double share_within_limits(const step *s, const jam *j, const motion *paths) {
    double share = 1.0;
    for (uint32_t i = 0; i < j->count; i++) {
        const double limit = properties_of(s, j->slots[i])->max_speed * j->weights[i];
        const double speed = carom_length(paths->of[i]);
        if (share * speed > limit) share = limit / speed;
    }
    return share;
}

static void set_out(step *s, uint32_t slot, carom_vec2 path, carom_vec2 end) {
    path = vec_into_range(path);
    const carom_vec2 late = carom_sub(vec_into_range(end), path);
    restart_path(s, slot);
    set_velocity(s, slot, path);
    *delta_of(s, slot) = (delta){late, late};
    s->discs.items[slot].flags &= ~(DISC_FROZEN | DISC_ASLEEP);
    s->discs.items[slot].flags |= DISC_UNJAMMED | DISC_MET;
    s->discs.items[slot].strikes = 0;
}

static void solve(step *s, jam *j) {
    const double dt = s->world->dt;
    motion now = {.point = {0.0}}, paths = now, ends = now;
    for (uint32_t i = 0; i < j->count; i++) {
        const uint32_t slot = j->slots[i];
        now.of[i] = carom_scale(true_velocity_at(s, slot, s->now), j->weights[i]);
        ends.of[i] = carom_scale(true_velocity_at(s, slot, dt), j->weights[i]);
        paths.of[i] = disc_is(s, slot, DISC_FROZEN)
                          ? now.of[i]
                          : carom_scale(velocity_of(s, slot), j->weights[i]);
    }
    // An elastic jam rebounds, by twice the change that would stop it. Any other loses its
    // approach.
    const motion stopped = stop_approaching(j, now);
    const bool elastic = is_elastic(j);
    for (uint32_t i = 0; elastic && i < j->allowed.dimensions; i++) {
        paths.point[i] += 2.0 * (stopped.point[i] - now.point[i]);
        ends.point[i] += 2.0 * (stopped.point[i] - now.point[i]);
    }
    if (!elastic || s->forced) ends = stop_approaching(j, ends);
    paths = clear_paths(j, paths, dt - s->now);
    const double share = share_within_limits(s, j, &paths);
    for (uint32_t i = 0; i < j->count; i++) {
        set_out(s, j->slots[i], carom_scale(paths.of[i], share / j->weights[i]),
                carom_scale(ends.of[i], 1.0 / j->weights[i]));
    }
}

/// Friction can lock a wedge whatever the masses. So can a joint, which pulls its ball back in, and
/// a flipper, which allows few strikes and never leaves.
static bool may_lock(const step *s, const jam *j) {
    for (uint32_t i = 0; i < j->count; i++) {
        const uint32_t slot = j->slots[i];
        if (friction_of(s, slot) > 0.0 || (s->has_joints && is_jointed(s, slot))) return true;
    }
    for (uint32_t i = 0; i < j->bat_count; i++) {
        if (is_flipper(s, j->bats[i])) return true;
    }
    return false;
}

uint32_t carom_jam_solve(step *s, uint32_t slot, const uint32_t **changed) {
    if (!s->jam) s->jam = calloc(1, sizeof *s->jam);
    jam *j = s->jam;
    s->out_of_memory |= !j;
    if (!j) return 0;
    j->count = j->bat_count = j->allowed.face_count = 0;
    const uint64_t work = s->work;
    double lightest = INFINITY, heaviest = 0.0;
    for (uint32_t place = place_of(s, j, slot); place < j->count; place++) {
        find_discs(s, j, place);
        find_walls(s, j, place);
        s->discs.items[j->slots[place]].flags |= DISC_JAM_SEEN;
        lightest = lesser(lightest, j->weights[place]);
        heaviest = greater(heaviest, j->weights[place]);
    }
    // Balls of like mass that nothing locks part by themselves.
    if (!may_lock(s, j) && square(heaviest / lightest) <= LIKE_MASS_RATIO) {
        s->work = work;
        return 0;
    }
    j->allowed.dimensions = 2 * j->count;
    j->allowed.work = 0;
    solve(s, j);
    s->work += j->allowed.work * j->count / 8;
    s->unsettled = true;
    s->spent[CAROM_BUDGET_IMPACTS] += j->count;
    for (uint32_t i = 0; i < j->bat_count; i++) {
        if (disc_is(s, j->bats[i], DISC_FROZEN)) continue;
        carom_freeze(s, j->bats[i]);
        j->slots[j->count++] = j->bats[i];
    }
    *changed = j->slots;
    return j->count;
}
