// Where the joints take their balls in a step. The method is RATTLE: half of the forces, the pulls
// that keep the rods' lengths through the move, the move, and then the other half and the pulls
// that leave no rod stretching. It is symplectic, so energy wavers but does not drift. Between two
// substeps the halves are taken together.
#include "core/solver/contacts.h"
#include "core/solver/linkage.h"

/// Substeps are chosen for the first strain. Above the second, the step is taken again with more.
/// Above the third a substep would be unstable, so its rods take energy instead of turning it.
static const double STRAIN_WANTED = 0.1, STRAIN_RETRIED = 0.3, STRAIN_MAX = 0.5;

/// In a substep, a rod should turn through no more than this angle.
static const double TURN_WANTED = 0.15;

/// A ball that nothing pushes is still if it moves less than this share of its radius in a tick.
static const double STILL_DEPTH = 1e-13;

/// Giving back lost energy multiplies what a linkage has by no more than this.
static const double GAIN_MAX = 1.25;

enum { SLIP_PASSES = 4 };

// ---- Springs ------------------------------------------------------------------------------------

// A damper takes the share x / (1 + x / 2) of the speed of stretching, which is 1 - exp(-x) to
// second order. It acts on the mean of that speed before and after the spring's own pull.
static void pull_springs(linkage *l, double time, double h) {
    EACH_SPRING(p, l) {
        node *a = p->a, *b = p->b;
        const carom_joint_def *def = &p->source->def;
        const carom_vec2 span = carom_sub(a->position, b->position);
        const double length = carom_length(span), inverse_mass = a->inverse_mass + b->inverse_mass;
        const double stretch = spring_stretch(p, length - p->source->slip);
        if (stretch == 0.0 && def->min_length < def->max_length) continue;
        const carom_vec2 normal = direction_of(span, length);
        // Very many springs on one ball could still be too quick for the substeps together.
        const double shared = a->inverse_mass * a->spring_count + b->inverse_mass * b->spring_count;
        double impulse = lesser(def->stiffness, 2.0 / (shared * h * h)) * stretch * time;
        if (def->damper > 0.0) {
            const double x = lesser(def->damper * inverse_mass * time, 2.0);
            const carom_vec2 forced = carom_sub(a->acceleration, b->acceleration);
            const carom_vec2 relative =
                add_scaled(carom_sub(a->velocity, b->velocity), forced, -0.5 * time);
            impulse +=
                (carom_dot(relative, normal) / inverse_mass - 0.5 * impulse) * x / (1.0 + 0.5 * x);
        }
        a->velocity = add_scaled(a->velocity, normal, -impulse * a->inverse_mass);
        b->velocity = add_scaled(b->velocity, normal, impulse * b->inverse_mass);
    }
}

/// Moves the ends of each stiff spring so as to take back its slip.
static void correct_springs(linkage *l) {
    bool slipped = false;
    EACH_SPRING(p, l) {
        p->planned_length = distance_between(p->a, p->b) - p->source->slip;
        slipped |= p->source->slip != 0.0;
    }
    for (int pass = 0; slipped && pass < SLIP_PASSES; pass++) {
        EACH_SPRING(p, l) {
            if (!p->stiff) continue;
            node *a = p->a, *b = p->b;
            const carom_vec2 span = carom_sub(a->position, b->position);
            const double length = carom_length(span);
            const carom_vec2 move =
                carom_scale(direction_of(span, length), (length - greater(p->planned_length, 0.0)) /
                                                            (a->inverse_mass + b->inverse_mass));
            a->position = add_scaled(a->position, move, -a->inverse_mass);
            b->position = add_scaled(b->position, move, b->inverse_mass);
        }
    }
}

// ---- What every linkage does --------------------------------------------------------------------

static void hold(linkage *l, double h) {
    const double strain = carom_rods_hold(l, h, STRAIN_MAX);
    if (strain > STRAIN_MAX) carom_rods_project(l, h);
    l->gave_way |= strain > STRAIN_MAX;
    l->strain = greater(l->strain, strain);
}

static void correct_lengths(linkage *l) {
    correct_springs(l);
    if (l->spring_count > 0) carom_rods_measure(l);
    carom_rods_correct(l);
}

static void start_nodes(const step *s, linkage *l) {
    l->strain = 0.0;
    l->gave_way = false;
    EACH_NODE(n, l) {
        if (n->slot == NO_SLOT) continue;
        n->position = position_at(s, n->slot, s->now);
        n->velocity = true_velocity_at(s, n->slot, s->now);
    }
}

// One with no anchor keeps its momentum.
void carom_linkage_take_energy(linkage *l, double excess) {
    carom_vec2 centre = {0.0, 0.0};
    double mass = 0.0, energy = 0.0;
    EACH_NODE(n, l) {
        if (l->anchored) break;
        mass += 1.0 / n->inverse_mass;
        centre = add_scaled(centre, carom_sub(n->velocity, centre), 1.0 / (n->inverse_mass * mass));
    }
    EACH_NODE(n, l) {
        if (n->inverse_mass > 0.0) energy += kinetic_energy(n, carom_sub(n->velocity, centre));
    }
    const double share =
        energy > 0.0 && excess < energy ? sqrt(lesser(1.0 - excess / energy, GAIN_MAX)) : 0.0;
    EACH_NODE(n, l) {
        if (n->inverse_mass > 0.0)
            n->velocity = add_scaled(centre, carom_sub(n->velocity, centre), share);
    }
}

// Rods that give way let their balls go where correction must fetch them back from. The speed that
// they gathered on the way was never earned.
static void forfeit_gains(const step *s, linkage *l) {
    double earned = 0.0;
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        const carom_vec2 travel = carom_sub(n->position, origin_of(s, n->slot));
        earned += kinetic_energy(n, true_velocity_at(s, n->slot, s->now)) +
                  carom_dot(n->acceleration, travel) / n->inverse_mass;
    }
    EACH_SPRING(p, l) {
        const double before =
            carom_length(carom_sub(place_of(s, p->a, s->now), place_of(s, p->b, s->now)));
        earned += spring_energy(p, before - p->source->slip) - spring_energy(p, p->planned_length);
    }
    EACH_NODE(n, l) earned -= n->inverse_mass > 0.0 ? kinetic_energy(n, n->velocity) : 0.0;
    if (earned < 0.0) carom_linkage_take_energy(l, -earned);
}

/// How many substeps would have suited the rods, now that they have had `substeps`.
static uint32_t judge_substeps(const step *s, const linkage *l, uint32_t substeps) {
    double turn_squared = 0.0;
    EACH_ROD(r, l) {
        const double across =
            square(carom_cross(r->normal, carom_sub(r->a->velocity, r->b->velocity)));
        if (r->side != 0 && across > turn_squared * square(r->length))
            turn_squared = across / square(r->length);
    }
    const double wanted = greater(substeps * sqrt(l->strain / STRAIN_WANTED),
                                  s->world->dt * sqrt(turn_squared) / TURN_WANTED);
    return (uint32_t)ceil(clamp(wanted, 1.0, JOINT_SUBSTEPS_MAX));
}

static uint32_t substeps_for(const step *s, const linkage *l) {
    const linkage_set *set = s->joints;
    const double for_rods = clamp(l->substeps_wanted, set->substeps_least, set->substeps_max);
    return (uint32_t)greater(for_rods, l->spring_substeps);
}

// ---- Linkages that touch nothing ----------------------------------------------------------------

static void pull(linkage *l, double time, double h) {
    carom_rods_measure(l);
    EACH_NODE(n, l) n->velocity = add_scaled(n->velocity, n->acceleration, time);
    pull_springs(l, time, h);
}

/// Returns false if it has given up, since more substeps may be had and would do better.
static bool try_swing(const step *s, linkage *l, uint32_t substeps) {
    const double h = (s->world->dt - s->now) / substeps;
    for (uint32_t i = 0; i < substeps; i++) {
        pull(l, i == 0 ? 0.5 * h : h, h);
        hold(l, h);
        if (l->strain > STRAIN_RETRIED && substeps < s->joints->substeps_max) return false;
        EACH_NODE(n, l) n->position = add_scaled(n->position, n->velocity, h);
    }
    pull(l, 0.5 * h, h);
    carom_rods_project(l, s->world->dt);
    return true;
}

static void set_path(step *s, const node *n) {
    const uint32_t slot = n->slot;
    const double tick_rate = s->world->def.tick_rate, left = s->world->dt - s->now;
    const carom_vec2 start = true_velocity_at(s, slot, s->now), end = vec_into_range(n->velocity);
    carom_vec2 mean =
        vec_into_range(carom_scale(carom_sub(n->position, origin_of(s, slot)), 1.0 / left));
    if (disc_is(s, slot, DISC_SPECIAL))
        mean = limit_length(mean, properties_of(s, slot)->max_speed);
    const double still = square(STILL_DEPTH * s->paths.radius[slot] * tick_rate);
    if (!disc_is(s, slot, DISC_DELTA) && length_squared(mean) + length_squared(end) < still) {
        set_velocity(s, slot, carom_vec(0.0, 0.0));
        return;
    }
    const carom_vec2 early = add_scaled(start, carom_sub(start, end), s->now / left);
    *delta_of(s, slot) = (delta){carom_sub(early, mean), carom_sub(end, mean)};
    set_velocity(s, slot, mean);
}

void carom_linkage_swing(step *s, linkage *l) {
    uint32_t substeps = substeps_for(s, l);
    for (;;) {
        start_nodes(s, l);
        s->work += (uint64_t)substeps * (l->cost + WORK_PER_TEST * (uint64_t)l->spring_count);
        const bool done = try_swing(s, l, substeps);
        l->substeps_wanted = judge_substeps(s, l, substeps);
        if (done) break;
        l->substeps_wanted = (uint32_t)clamp(l->substeps_wanted, substeps + 1, 4 * substeps);
        substeps = substeps_for(s, l);
    }
    correct_lengths(l);
    if (l->gave_way) forfeit_gains(s, l);
    EACH_NODE(n, l) {
        if (n->inverse_mass > 0.0) set_path(s, n);
    }
}

void carom_joints_swing(step *s) {
    EACH_LINKAGE(l, s) {
        EACH_NODE(n, l) {
            if (n->slot == NO_SLOT || !disc_is(s, n->slot, DISC_DELTA)) continue;
            const carom_vec2 half_dv = s->deltas.items[n->slot].late;
            n->acceleration = carom_scale(half_dv, 2.0 * s->world->def.tick_rate);
        }
        if (disc_is(s, l->nodes->slot, DISC_ASLEEP)) {
            l->mode = ASLEEP;
            EACH_SPRING(p, l) p->planned_length = distance_between(p->a, p->b) - p->source->slip;
        }
        if (l->mode != SWINGING) continue;
        carom_linkage_swing(s, l);
        EACH_NODE(n, l) {
            if (n->inverse_mass == 0.0) continue;
            s->discs.items[n->slot].jointing = JOINTED_FREELY;
            carom_grid_follow(s, n->slot);
        }
    }
}

// ---- Linkages that touch something --------------------------------------------------------------

uint32_t carom_joints_substeps(const step *s) {
    uint32_t most = 0;
    EACH_LINKAGE(l, s) {
        if (l->mode == TOUCHING && substeps_for(s, l) > most) most = substeps_for(s, l);
    }
    return most;
}

static void load_bodies(const step *s, linkage *l, const solver_body *bodies, double time) {
    EACH_NODE(n, l) {
        if (n->inverse_mass > 0.0) {
            n->position = carom_add(origin_of(s, n->slot), bodies[n->slot].shift);
            n->velocity = bodies[n->slot].velocity;
        } else if (n->slot != NO_SLOT) {
            n->position = position_at(s, n->slot, time);
        }
    }
    carom_rods_measure(l);
}

static void finish_touching(const step *s, linkage *l, solver_body *bodies, uint32_t substeps) {
    l->substeps_wanted = judge_substeps(s, l, substeps);
    correct_lengths(l);
    if (l->gave_way) forfeit_gains(s, l);
    EACH_NODE(n, l) {
        if (n->inverse_mass == 0.0) continue;
        carom_vec2 *shift = &bodies[n->slot].shift;
        *shift =
            carom_add(*shift, carom_sub(n->position, carom_add(origin_of(s, n->slot), *shift)));
    }
}

void carom_joints_substep(step *s, solver_body *bodies, joint_stage stage, uint32_t index,
                          uint32_t count) {
    const double dt = s->world->dt, h = dt / count;
    const bool at_end = stage == JOINTS_ARRIVE || stage == JOINTS_FINISH;
    EACH_LINKAGE(l, s) {
        if (l->mode != TOUCHING) continue;
        load_bodies(s, l, bodies, at_end ? dt : index * h);
        if (stage == JOINTS_PULL || stage == JOINTS_ARRIVE)
            pull_springs(l, at_end || index == 0 ? 0.5 * h : h, h);
        if (at_end) {
            carom_rods_project(l, h);
        } else {
            hold(l, h);
        }
        if (stage == JOINTS_FINISH) finish_touching(s, l, bodies, count);
        EACH_NODE(n, l) {
            if (n->inverse_mass > 0.0) bodies[n->slot].velocity = n->velocity;
        }
    }
}
