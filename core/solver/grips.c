// Friction in resting contacts. Pushing an overlap apart is no real motion, so friction acts only
// in the pass that relaxes. Its warm start bears the load in the other.
#include "core/solver/constraints.h"
#include "core/solver/friction.h"
#include "core/solver/lanes.h"

static double contact_friction(const step *s, const contact *c) {
    return c->b == NO_SLOT ? wall_friction(s, c->a, c->other) : pair_friction(s, c->a, c->b);
}

static void prepare_rotors(const solver *v) {
    const step *s = v->s;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        const rim own = rim_of(s, is_solved(s, slot) ? slot : NO_SLOT);
        v->rotors[slot] = (rotor){own.speed, 0.0, own.inverse_mass,
                                  own.rolls ? &rotation_of(s, slot)->roll : NULL};
    }
    v->rotors[s->discs.count] = (rotor){.roll = NULL};
}

bool carom_grips_prepare(solver *v) {
    contact_set *set = v->s->contacts;
    if (!ARRAY_RESERVE(set->rotors, (size_t)v->s->discs.count + 1) ||
        !ARRAY_RESERVE(set->grips, set->resting.capacity)) {
        return false;
    }
    v->rotors = set->rotors.items;
    v->grips = set->grips.items;
    prepare_rotors(v);
    for (uint32_t i = 0; i < v->count; i++) {
        const constraint *c = &v->constraints[i];
        contact *source = &set->resting.items[c->contact];
        const rotor *a = &v->rotors[c->a], *b = &v->rotors[c->b];
        const double friction = contact_friction(v->s, source);
        if (friction == 0.0) source->grip = carom_vec(0.0, 0.0);
        v->grips[i] = (grip){carom_scale(source->grip, 1.0 / v->substeps),
                             1.0 / (1.0 / c->mass + a->inverse_mass + b->inverse_mass), friction};
        const roughness own = friction == 0.0 ? SMOOTH : a->roll || b->roll ? ROUGH_SPHERES : ROUGH;
        if (own > v->roughness) v->roughness = own;
    }
    return true;
}

static ALWAYS_INLINE void apply(const solver *v, const constraint *c, double push, carom_vec2 rub,
                                bool spheres) {
    solver_body *a = &v->bodies[c->a], *b = &v->bodies[c->b];
    rotor *rim_a = &v->rotors[c->a], *rim_b = &v->rotors[c->b];
    const carom_vec2 normal = c->normal;
    const carom_vec2 impulse = add_scaled(carom_scale(normal, push), turn_left(normal), rub.x);
    a->velocity = add_scaled(a->velocity, impulse, a->inverse_mass);
    b->velocity = add_scaled(b->velocity, impulse, -b->inverse_mass);
    rim_a->speed += rub.x * rim_a->inverse_mass;
    rim_b->speed += rub.x * rim_b->inverse_mass;
    if (!spheres) return;
    if (rim_a->roll) *rim_a->roll = add_scaled(*rim_a->roll, normal, rub.y * rim_a->inverse_mass);
    if (rim_b->roll) *rim_b->roll = add_scaled(*rim_b->roll, normal, rub.y * rim_b->inverse_mass);
}

static ALWAYS_INLINE void warm(solver v, double share, bool spheres) {
    for (uint32_t i = 0; i < v.count; i++) {
        const constraint *c = &v.constraints[i];
        apply(&v, c, share * c->impulse, carom_scale(v.grips[i].impulse, share), spheres);
    }
}

void carom_grips_warm(const solver *v, double share) {
    if (v->roughness == ROUGH) {
        warm(*v, share, false);
    } else {
        warm(*v, share, true);
    }
}

// On discs, neither impulse changes the speed that the other acts on, so both come from one look.
static ALWAYS_INLINE void relax(solver v, uint32_t begin, uint32_t end, bool spheres) {
    const double rate = 1.0 / v.h;
    for (uint32_t i = begin; i < end; i++) {
        constraint *c = &v.constraints[i];
        grip *g = &v.grips[i];
        const solver_body *a = &v.bodies[c->a], *b = &v.bodies[c->b];
        const rotor *rim_a = &v.rotors[c->a], *rim_b = &v.rotors[c->b];
        const carom_vec2 relative = carom_sub(a->velocity, b->velocity);
        const double gap = c->gap + carom_dot(carom_sub(a->shift, b->shift), c->normal);
        const double parting = carom_dot(relative, c->normal) + 0.5 * (gap + fabs(gap)) * rate;
        const double wanted = c->impulse - c->mass * parting, load = 0.5 * (wanted + fabs(wanted));

        carom_vec2 slip = {carom_dot(relative, turn_left(c->normal)) + rim_a->speed + rim_b->speed};
        if (spheres && rim_a->roll) slip.y += carom_dot(*rim_a->roll, c->normal);
        if (spheres && rim_b->roll) slip.y += carom_dot(*rim_b->roll, c->normal);
        const carom_vec2 before = {g->impulse.x, spheres ? g->impulse.y : 0.0};
        const carom_vec2 rub = friction_impulse(before, slip, g->mass, g->friction * load);
        apply(&v, c, load - c->impulse, carom_sub(rub, before), spheres);
        c->impulse = load;
        g->impulse = rub;
    }
}

#ifdef WITH_AVX2
/// The same for four constraints of one colour, between discs.
WITH_AVX2 static ALWAYS_INLINE void relax_four(const solver *v, uint32_t first, double rate) {
    constraint *const c[] = FOUR_FROM(v->constraints + first);
    grip *const g[] = FOUR_FROM(v->grips + first);
    const solver_body *const a[] = FOUR_AT(v->bodies, c, a), *const b[] = FOUR_AT(v->bodies, c, b);
    const rotor *const rim_a[] = FOUR_AT(v->rotors, c, a), *const rim_b[] =
                                                               FOUR_AT(v->rotors, c, b);
    const four_vecs normal = GATHER(c, normal), state = GATHER(c, gap), build = GATHER(g, mass);
    const four_vecs own = GATHER(a, velocity), other = GATHER(b, velocity);

    const __m256d gap = state.x + four_along(GATHER(a, shift), GATHER(b, shift), normal);
    const __m256d parting =
        four_along(own, other, normal) + _mm256_max_pd(gap, four_of(0.0)) * rate;
    const __m256d load = _mm256_max_pd(state.y - GATHER(c, mass).x * parting, four_of(0.0));
    const __m256d slip = four_along(own, other, (four_vecs){normal.y, -normal.x}) +
                         GATHER(rim_a, speed).x + GATHER(rim_b, speed).x;
    const __m256d before = GATHER(g, impulse).x, limit = build.y * load;
    const __m256d rub = _mm256_min_pd(_mm256_max_pd(before - build.x * slip, -limit), limit);
    const __m256d push = load - state.y, change = rub - before;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        apply(v, c[i], push[i], carom_vec(change[i], 0.0), false);
        c[i]->impulse = load[i];
        g[i]->impulse = carom_vec(rub[i], 0.0);
    }
}

/// Relaxes all colours but the last, whose constraints may share balls. Returns where it stopped.
WITH_AVX2 static uint32_t relax_avx2(solver v) {
    const double rate = 1.0 / v.h;
    uint32_t i = 0;
    for (int colour = 0; colour < COLOURS - 1; colour++) {
        const uint32_t end = v.colour_ends[colour];
        for (; i + 4 <= end; i += 4) relax_four(&v, i, rate);
        relax(v, i, end, false);
        i = end;
    }
    return i;
}
#endif

void carom_grips_relax(const solver *v) {
    if (v->roughness != ROUGH) {
        relax(*v, 0, v->count, true);
        return;
    }
    uint32_t done = 0;
#ifdef WITH_AVX2
    if (v->count > FEW_CONSTRAINTS && has_avx2()) done = relax_avx2(*v);
#endif
    relax(*v, done, v->count, false);
}

void carom_grips_turn(const solver *v) {
    const double h = v->h;
    for (rotor *each = v->rotors, *end = each + v->s->discs.count; each < end; each++)
        each->travel += each->speed * h;
}

void carom_grips_store(const solver *v) {
    const step *s = v->s;
    for (uint32_t i = 0; i < v->count; i++) {
        // Adding to 0 clears the sign of a zero, which a snapshot with no friction in it loses.
        const carom_vec2 impulse =
            add_scaled(carom_vec(0.0, 0.0), v->grips[i].impulse, v->substeps);
        s->contacts->resting.items[v->constraints[i].contact].grip =
            carom_vec(clamp(impulse.x, -IMPULSE_MAX, IMPULSE_MAX),
                      clamp(impulse.y, -IMPULSE_MAX, IMPULSE_MAX));
    }
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        const rotor *own = &v->rotors[slot];
        if (own->inverse_mass == 0.0 || friction_of(s, slot) == 0.0) continue;
        carom_rotation *rotation = rotation_of(s, slot);
        rotation->spin = own->speed / s->paths.radius[slot];
        rotation->angle += own->travel / s->paths.radius[slot] - rotation->spin * s->world->dt;
    }
}
