// Solving the resting contacts, by soft constraints in substeps (after Erin Catto's "soft step").
// Each substep starts from the impulses of the last, pushes overlaps apart, moves, and then
// relaxes: it solves again without the push, so that the push leaves no speed behind.
#include "core/solver/constraints.h"
#include "core/solver/lanes.h"
#include "core/solver/legs.h"
#include "core/solver/pairs.h"
#include "core/solver/phases.h"

// A damped oscillator of frequency w and damping ratio z, stepped implicitly by h, asks for the
// impulse
//     -m (a / (1 + a)) (v + gap w / (2 z + h w)) - impulse so far / (1 + a),  a = h w (2 z + h w).
// Here w is a quarter of the rate of substeps, so h w = pi / 2.
#define SOFT_ANGLE 1.5707963267948966
#define DAMPING_RATIO 5.0
#define SOFT_A (SOFT_ANGLE * (2.0 * DAMPING_RATIO + SOFT_ANGLE))
static const double PUSH_SHARE = SOFT_ANGLE / (2.0 * DAMPING_RATIO + SOFT_ANGLE);
static const double MASS_SHARE = SOFT_A / (1.0 + SOFT_A);
static const double LEAK_SHARE = 1.0 / (1.0 + SOFT_A);

/// The arches of a pile bear many times the weight above them, so a constraint stiffens as it nears
/// this depth, up to 1 / SOFTNESS_MIN times. A much heavier ball would ring on such constraints, so
/// masses must be within LIKE_MASS_RATIO.
static const double FIRM_DEPTH = 0.04, SOFTNESS_MIN = 0.2;

/// Substeps are doubled, which makes the constraints four times as stiff, while a ball would fall
/// more than FALL_DEPTH of its radius in one, and the work allows. A constraint is only as stiff as
/// its lighter ball, so the fall counts for more where masses differ beyond LIKE_MASS_RATIO.
enum { SUBSTEPS_LEAST = 12, SUBSTEPS_MOST = 48, SUBSTEPS_MOST_MIXED = 192 };
enum { TOTAL_SUBSTEPS_MAX = 200000 };
static const double FALL_DEPTH = 1e-4;

static inline bool is_awake(const step *s, const contact *c) {
    return is_solved(s, c->a) && (c->b == NO_SLOT || is_solved(s, c->b));
}

/// Of the heaviest ball on constraints to the lightest.
static double mass_ratio(const step *s) {
    double least = INFINITY, most = 0.0;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (!is_solved(s, slot) || !is_movable(s, slot)) continue;
        least = lesser(least, inverse_mass_of(s, slot));
        most = greater(most, inverse_mass_of(s, slot));
    }
    return most / least;
}

static uint32_t count_substeps(const step *s, uint32_t constraints, double ratio) {
    double fall_squared = 0.0;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (!is_solved(s, slot) || !disc_is(s, slot, DISC_DELTA)) continue;
        const double each =
            length_squared(s->deltas.items[slot].late) / square(s->paths.radius[slot]);
        fall_squared = greater(fall_squared, each);
    }
    const double fall = sqrt(fall_squared) * s->world->dt * greater(ratio / LIKE_MASS_RATIO, 1.0);
    const uint32_t most = ratio > LIKE_MASS_RATIO ? SUBSTEPS_MOST_MIXED : SUBSTEPS_MOST;
    uint32_t substeps = SUBSTEPS_LEAST;
    while (fall > FALL_DEPTH * substeps * substeps && substeps < most &&
           constraints <= TOTAL_SUBSTEPS_MAX / (2 * substeps)) {
        substeps *= 2;
    }
    return substeps;
}

static void prepare_bodies(const solver *v) {
    const step *s = v->s;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        solver_body *body = &v->bodies[slot];
        *body = (solver_body){.inverse_mass = 0.0};
        if (!is_solved(s, slot)) continue;
        body->velocity = true_velocity_at(s, slot, 0.0);
        body->inverse_mass = inverse_mass_of(s, slot);
        if (!disc_is(s, slot, DISC_DELTA)) continue;
        body->dv = carom_scale(s->deltas.items[slot].late, 2.0 / v->substeps);
    }
    v->bodies[s->discs.count] = (solver_body){.inverse_mass = 0.0};
}

/// Gives a contact the first colour that neither of its balls has yet, or the last colour.
static uint8_t choose_colour(const solver *v, uint32_t a, uint32_t b) {
    solver_body *first = &v->bodies[a], *second = &v->bodies[b];
    const int colour = __builtin_ctz(~(first->colours | second->colours) | 1U << (COLOURS - 1));
    if (first->inverse_mass > 0.0) first->colours |= 1U << colour;
    if (second->inverse_mass > 0.0) second->colours |= 1U << colour;
    return (uint8_t)colour;
}

// Constraints of one colour share no ball. Solving them colour by colour lets the processor work on
// several at once, where each would otherwise wait for the last.
static void prepare_constraints(solver *v, bool firm) {
    contact_set *set = v->s->contacts;
    const uint32_t ground = v->s->discs.count;
    uint32_t *const next = v->colour_ends; // Each starts at its colour's start, and is counted up.
    for (contact *c = set->resting.items; c < set->resting.items + set->resting.count; c++) {
        if (!is_awake(v->s, c)) continue;
        c->colour = choose_colour(v, c->a, c->b == NO_SLOT ? ground : c->b);
        next[c->colour + 1] += 1;
    }
    for (int colour = 1; colour < COLOURS; colour++) next[colour] += next[colour - 1];

    set->curved.count = 0;
    for (uint32_t i = 0; i < set->resting.count; i++) {
        const contact *c = &set->resting.items[i];
        if (!is_awake(v->s, c)) continue;
        const uint32_t b = c->b == NO_SLOT ? ground : c->b, at = next[c->colour]++;
        const double mass = 1.0 / (v->bodies[c->a].inverse_mass + v->bodies[b].inverse_mass);
        const double firming = firm ? 1.0 / (FIRM_DEPTH * smaller_radius(v->s, c)) : 0.0;
        v->constraints[at] =
            (constraint){c->normal, c->gap, c->impulse / v->substeps, mass, firming, c->a, b, i};
        if (c->part == PART_CONCAVE || c->part == PART_CONVEX)
            set->curved.items[set->curved.count++] = at;
    }
}

/// Applies a share of a substep's forces, and of the impulses that last balanced them.
static void accelerate(const solver *v, double share) {
    for (uint32_t slot = 0; slot < v->s->discs.count; slot++) {
        solver_body *body = &v->bodies[slot];
        body->velocity = add_scaled(body->velocity, body->dv, share);
    }
    if (v->roughness != SMOOTH) {
        carom_grips_warm(v, share);
        return;
    }
    for (const constraint *c = v->constraints; c < v->constraints + v->count; c++) {
        solver_body *a = &v->bodies[c->a], *b = &v->bodies[c->b];
        apply_impulse(&a->velocity, a->inverse_mass, &b->velocity, b->inverse_mass, c->normal,
                      share * c->impulse);
    }
}

/// The same, and then the surface, which resists whatever they have left unbalanced.
static void advance(const solver *v, double share) {
    accelerate(v, share);
    for (uint32_t slot = 0; v->s->has_legs && slot < v->s->discs.count; slot++) {
        solver_body *body = &v->bodies[slot];
        if (body->inverse_mass > 0.0) carom_surface_rub(v->s, slot, &body->velocity, share * v->h);
    }
}

/// What a pass of solving asks of a constraint: by index 0 if it is open, and by 1 if it has sunk.
/// Choosing by index needs no branch, and one there could not be predicted.
typedef struct softness {
    double mass_shares[2], leaks[2], rates[2];
    double push_speed_max;
} softness;

static ALWAYS_INLINE softness softness_of(const solver *v, bool push) {
    const double rate = 1.0 / v->h;
    return (softness){
        .mass_shares = {1.0, push ? MASS_SHARE : 1.0},
        .leaks = {0.0, push ? LEAK_SHARE / MASS_SHARE : 0.0},
        .rates = {rate, PUSH_SHARE * rate},
        .push_speed_max = push ? v->s->contacts->half_dv_max * SUBSTEPS_LEAST / v->substeps : 0.0,
    };
}

// Bodies that are still apart may close the gap in this substep, but no more. Those that overlap
// are pushed apart by what the constraint asks beyond the load that it already bears. That speed is
// capped, or a deep overlap would throw them, and the cap shrinks as the substeps multiply.
static ALWAYS_INLINE void solve_one(solver_body *bodies, constraint *c, const softness *k) {
    solver_body *a = &bodies[c->a], *b = &bodies[c->b];
    const double gap = c->gap + carom_dot(carom_sub(a->shift, b->shift), c->normal);
    const double parting = carom_dot(carom_sub(a->velocity, b->velocity), c->normal);
    const int sunk = gap < 0.0;
    const double borne =
        k->leaks[sunk] * greater(1.0 + gap * c->firming, SOFTNESS_MIN) * c->impulse;
    const double soft_impulse =
        lesser(-c->mass * k->rates[sunk] * gap - borne, c->mass * k->push_speed_max);
    const double wanted = c->impulse + k->mass_shares[sunk] * (soft_impulse - c->mass * parting);
    const double impulse = 0.5 * (wanted + fabs(wanted)); // A constraint never pulls.
    apply_impulse(&a->velocity, a->inverse_mass, &b->velocity, b->inverse_mass, c->normal,
                  impulse - c->impulse);
    c->impulse = impulse;
}

#ifdef WITH_AVX2
WITH_AVX2 static ALWAYS_INLINE __m256d choose(const double *both, __m256d second) {
    return _mm256_blendv_pd(four_of(both[0]), four_of(both[1]), second);
}

/// The same for four constraints of one colour.
WITH_AVX2 static ALWAYS_INLINE void solve_four(solver_body *bodies, constraint *first,
                                               const softness *k, bool push) {
    constraint *const c[] = FOUR_FROM(first);
    solver_body *const a[] = FOUR_AT(bodies, c, a), *const b[] = FOUR_AT(bodies, c, b);
    const four_vecs normal = GATHER(c, normal), state = GATHER(c, gap), build = GATHER(c, mass);
    const __m256d before = state.y, mass = build.x, firming = build.y;

    const __m256d gap = state.x + four_along(GATHER(a, shift), GATHER(b, shift), normal);
    const __m256d parting = four_along(GATHER(a, velocity), GATHER(b, velocity), normal);
    // With no push, only an open gap has a say.
    __m256d asked = _mm256_min_pd(-mass * k->rates[0] * gap, four_of(0.0)) - mass * parting;
    if (push) {
        const __m256d sunk = _mm256_cmp_pd(gap, four_of(0.0), _CMP_LT_OQ);
        const __m256d borne = choose(k->leaks, sunk) *
                              _mm256_max_pd(1.0 + gap * firming, four_of(SOFTNESS_MIN)) * before;
        const __m256d soft_impulse =
            _mm256_min_pd(-mass * choose(k->rates, sunk) * gap - borne, mass * k->push_speed_max);
        asked = choose(k->mass_shares, sunk) * (soft_impulse - mass * parting);
    }
    const __m256d impulse = _mm256_max_pd(before + asked, four_of(0.0)), change = impulse - before;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const __m128d along = _mm_loadu_pd(&c[i]->normal.x), each = _mm_set1_pd(change[i]);
        double *velocity_a = &a[i]->velocity.x, *velocity_b = &b[i]->velocity.x;
        _mm_storeu_pd(velocity_a, _mm_loadu_pd(velocity_a) + along * (each * a[i]->inverse_mass));
        _mm_storeu_pd(velocity_b, _mm_loadu_pd(velocity_b) - along * (each * b[i]->inverse_mass));
        c[i]->impulse = impulse[i];
    }
}

/// Solves all colours but the last, whose constraints may share balls. Returns where it stopped.
WITH_AVX2 static ALWAYS_INLINE constraint *solve_colours(const solver *v, bool push) {
    const softness k = softness_of(v, push);
    solver_body *const bodies = v->bodies;
    constraint *c = v->constraints;
    for (int colour = 0; colour < COLOURS - 1; colour++) {
        const constraint *end = v->constraints + v->colour_ends[colour];
        for (; end - c >= 4; c += 4) solve_four(bodies, c, &k, push);
        for (; c < end; c++) solve_one(bodies, c, &k);
    }
    return c;
}

WITH_AVX2 static constraint *solve_avx2(const solver *v, bool push) {
    return push ? solve_colours(v, true) : solve_colours(v, false);
}
#endif

static ALWAYS_INLINE void solve(const solver *v, bool push) {
    const softness k = softness_of(v, push);
    solver_body *const bodies = v->bodies;
    constraint *c = v->constraints, *const end = c + v->count;
#ifdef WITH_AVX2
    if (v->count > FEW_CONSTRAINTS && has_avx2()) c = solve_avx2(v, push);
#endif
    for (; c < end; c++) solve_one(bodies, c, &k);
}

// Other contacts keep one normal for the whole step. On an arc, that would feed a swinging ball
// energy. Inside one, the ball is turned with the normal, since pushing it round would slow it.
static void follow_arc(const solver *v, constraint *c) {
    const step *s = v->s;
    solver_body *body = &v->bodies[c->a];
    const wall *w = &s->world->walls.items[s->contacts->resting.items[c->contact].other];
    const wall_point nearest = carom_wall_nearest(w, carom_add(origin_of(s, c->a), body->shift));
    const double cosine = carom_dot(c->normal, nearest.normal);
    if (nearest.part == PART_END || cosine <= 0.0) return;
    const double gap = nearest.distance - s->paths.radius[c->a];
    if (nearest.part == PART_CONCAVE && c->impulse > 0.0) {
        body->velocity = add_scaled(carom_scale(body->velocity, cosine), turn_left(body->velocity),
                                    -carom_cross(c->normal, nearest.normal));
    }
    c->normal = nearest.normal;
    c->gap = gap - carom_dot(body->shift, nearest.normal);
}

static void move(const solver *v) {
    const contact_set *set = v->s->contacts;
    for (uint32_t slot = 0; slot < v->s->discs.count; slot++) {
        solver_body *body = &v->bodies[slot];
        body->shift = add_scaled(body->shift, body->velocity, v->h);
    }
    if (v->roughness != SMOOTH) carom_grips_turn(v);
    for (uint32_t i = 0; i < set->curved.count; i++)
        follow_arc(v, &v->constraints[set->curved.items[i]]);
}

static void solve_joints(const solver *v, joint_stage stage, uint32_t index) {
    if (v->s->has_joints) carom_joints_substep(v->s, v->bodies, stage, index, v->substeps);
}

// Half of the forces at each end, as in the step as a whole, keeps a ball on a slope on its
// parabola. Joints come before the contacts, to pass their load on, and after, to keep their
// lengths.
static void substep(const solver *v, uint32_t index) {
    advance(v, index == 0 ? 0.5 : 1.0);
    solve_joints(v, JOINTS_PULL, index);
    solve(v, true);
    solve_joints(v, JOINTS_HOLD, index);
    move(v);
    if (index + 1 == v->substeps) {
        advance(v, 0.5);
        solve_joints(v, JOINTS_ARRIVE, index);
    }
    if (v->roughness == SMOOTH) {
        solve(v, false);
    } else {
        carom_grips_relax(v);
    }
}

static void store(const solver *v) {
    step *s = v->s;
    for (const constraint *c = v->constraints; c < v->constraints + v->count; c++) {
        s->contacts->resting.items[c->contact].impulse =
            lesser(c->impulse * v->substeps, IMPULSE_MAX);
    }
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        const solver_body *body = &v->bodies[slot];
        if (body->inverse_mass == 0.0) continue;
        carom_vec2 mean = vec_into_range(carom_scale(body->shift, s->world->def.tick_rate));
        if (disc_is(s, slot, DISC_SPECIAL))
            mean = limit_length(mean, properties_of(s, slot)->max_speed);
        // The constraints have already taken up what it had at the start, and an impact must not
        // find it again.
        const carom_vec2 late = carom_sub(vec_into_range(body->velocity), mean);
        *delta_of(s, slot) = (delta){late, late};
        set_velocity(s, slot, mean);
        carom_grid_follow(s, slot);
    }
}

bool carom_constraints_solve(step *s) {
    contact_set *set = s->contacts;
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->resting.count; i++) count += is_awake(s, &set->resting.items[i]);
    const uint32_t joint_substeps = s->has_joints ? carom_joints_substeps(s) : 0;
    if (count == 0 && joint_substeps == 0) return true;
    if (!ARRAY_RESERVE(set->bodies, (size_t)s->discs.count + 1) ||
        !ARRAY_RESERVE(set->constraints, set->resting.capacity) ||
        !ARRAY_RESERVE(set->curved, set->resting.capacity)) {
        return false;
    }
    const double ratio = mass_ratio(s);
    const uint32_t substeps = (uint32_t)greater(count_substeps(s, count, ratio), joint_substeps);
    solver v = {s,     set->bodies.items, set->constraints.items,
                count, substeps,          s->world->dt / substeps};
    prepare_bodies(&v);
    prepare_constraints(&v, ratio <= LIKE_MASS_RATIO);
    if (s->world->features & FEATURE_FRICTION && !carom_grips_prepare(&v)) return false;
    for (uint32_t i = 0; i < substeps; i++) substep(&v, i);
    solve_joints(&v, JOINTS_FINISH, substeps);
    if (v.roughness != SMOOTH) carom_grips_store(&v);
    store(&v);
    return true;
}
