// Sleep. Balls that rest on each other or are joined form an island, and an island whose balls have
// all been calm for a while is not solved. Islands are found afresh in each step, so all that a
// world need keep is each ball's count of calm ticks, and the warm-start impulses.
#include "core/solver/contacts.h"
#include "core/solver/friction.h"
#include "core/solver/joints.h"
#include "core/solver/legs.h"
#include "core/solver/phases.h"

enum { SLEEP_TICKS = 30 };

/// A ball is calm while it moves less than this share of its radius in a tick, and slower than this
/// share of what its forces add in a tick. The second keeps it from dozing off on a gentle slope.
static const double CALM_DEPTH = 2e-4, CALM_DV = 0.02;

static uint32_t island_of(uint32_t *islands, uint32_t slot) {
    while (islands[slot] != slot) slot = islands[slot] = islands[islands[slot]];
    return slot;
}

/// How fast a rough ball's surface moves about its centre. A smooth one may spin in its sleep.
static double rubbing_speed_squared(const step *s, uint32_t slot) {
    if (disc_is(s, slot, DISC_BAT) || friction_of(s, slot) == 0.0) return 0.0;
    return square(rotation_of(s, slot)->spin * s->paths.radius[slot]);
}

/// Whether a ball is a sphere whose roll would push it along the table.
static bool has_traction(const step *s, uint32_t slot) {
    const ball_properties *own = properties_of(s, slot);
    return s->has_legs && own->rolls && own->inertia < INFINITY &&
           first_surface(s, slot).sliding > 0.0;
}

static void join(step *s, uint32_t slot, uint32_t other) {
    uint32_t *islands = s->contacts->islands.items;
    const uint32_t a = island_of(islands, slot), b = island_of(islands, other);
    islands[a > b ? a : b] = a > b ? b : a;
}

static void join_islands(step *s, const contact *c) {
    if (c->b == NO_SLOT) return;
    if (is_movable(s, c->a) && is_movable(s, c->b)) {
        join(s, c->a, c->b);
        return;
    }
    const uint32_t moved = is_movable(s, c->a) ? c->a : c->b, mover = moved == c->a ? c->b : c->a;
    if (is_moving(s, mover) || rubbing_speed_squared(s, mover) > 0.0)
        s->discs.items[moved].flags |= DISC_WOKEN;
}

// Balls that fall freely together must meet as they would without gravity, and not come to rest.
static void release_falling_islands(step *s) {
    const contact_set *set = s->contacts;
    for (const contact *c = set->resting.items; c < set->resting.items + set->resting.count; c++) {
        const uint32_t slot = is_movable(s, c->a) ? c->a : c->b;
        if (c->pressed) s->discs.items[island_of(set->islands.items, slot)].flags |= DISC_PRESSED;
    }
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (is_resting_ball(s, slot) && !is_jointed(s, slot) &&
            !disc_is(s, island_of(set->islands.items, slot), DISC_PRESSED))
            s->discs.items[slot].flags &= ~DISC_RESTING;
    }
}

bool carom_sleep_settle(step *s) {
    contact_set *set = s->contacts;
    if (s->world->def.attraction != 0.0) return true; // Any ball's motion changes every force.
    if (!ARRAY_RESERVE(set->islands, s->discs.count)) return false;
    uint32_t *islands = set->islands.items;
    for (uint32_t slot = 0; slot < s->discs.count; slot++) islands[slot] = slot;
    for (uint32_t i = 0; i < set->resting.count; i++) join_islands(s, &set->resting.items[i]);
    if (s->has_joints) carom_linkages_connect(s, join);
    release_falling_islands(s);

    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (!is_resting_ball(s, slot)) continue;
        if (ball_of(s, slot)->calm_ticks >= SLEEP_TICKS && !disc_is(s, slot, DISC_WOKEN)) continue;
        s->discs.items[island_of(islands, slot)].flags |= DISC_AWAKE;
    }
    for (uint32_t slot = 0; slot < s->discs.count; slot++) {
        if (!is_resting_ball(s, slot) || disc_is(s, island_of(islands, slot), DISC_AWAKE)) continue;
        s->discs.items[slot].flags = (s->discs.items[slot].flags & ~DISC_DELTA) | DISC_ASLEEP;
        set_velocity(s, slot, carom_vec(0.0, 0.0));
        if (friction_of(s, slot) > 0.0) rotation_of(s, slot)->spin = 0.0;
        if (has_traction(s, slot)) rotation_of(s, slot)->roll = carom_vec(0.0, 0.0);
    }
    return true;
}

static bool is_calm(const step *s, uint32_t slot) {
    const carom_world *world = s->world;
    if (!is_resting_ball(s, slot) || disc_is(s, slot, DISC_WOKEN)) return false;
    if (disc_is(s, slot, DISC_ASLEEP) && !disc_is(s, slot, DISC_DELTA) &&
        s->discs.items[slot].impacts == 0) {
        return true;
    }
    const ball *b = ball_of(s, slot);
    const carom_vec2 acceleration = ball_acceleration(world, s->discs.items[slot].body);
    const double limit = lesser(square(CALM_DEPTH * b->radius * world->def.tick_rate),
                                square(CALM_DV * world->dt) * length_squared(acceleration));
    const carom_vec2 travel = carom_sub(position_at(s, slot, world->dt), b->position);
    return length_squared(travel) < limit * square(world->dt) &&
           length_squared(true_velocity_at(s, slot, world->dt)) < limit &&
           rubbing_speed_squared(s, slot) < limit &&
           (!has_traction(s, slot) || length_squared(rotation_of(s, slot)->roll) < limit);
}

static void store_warm_starts(step *s) {
    carom_world *world = s->world;
    world->warm_starts.count = 0;
    for (uint32_t i = 0; i < s->contacts->resting.count; i++) {
        const contact *c = &s->contacts->resting.items[i];
        // The impulses of a jam never balanced, and would throw its balls in the next step.
        if (c->impulse <= 0.0 || disc_is(s, c->a, DISC_UNJAMMED)) continue;
        world->warm_starts.items[world->warm_starts.count++] = (warm_start){
            s->discs.items[c->a].body, c->other, (carom_kind)c->kind, c->impulse, c->grip};
    }
}

/// Whether a disc ends the step just as it began it.
static bool is_unchanged(const step *s, uint32_t slot) {
    const disc *d = &s->discs.items[slot];
    if (d->impacts > 0 || d->flags & (DISC_DELTA | DISC_WOKEN)) return false;
    if (d->flags & DISC_BAT) return vec_is_zero(velocity_of(s, slot));
    if (has_rotations(s) && s->world->rotations.items[d->body].spin != 0.0) return false;
    const ball *b = ball_of(s, slot);
    return vec_is_zero(b->velocity) && b->touch_ticks == 0 &&
           !(b->flags & (BALL_PLACED | BALL_JAMMED)) &&
           (b->calm_ticks == 0 || d->flags & DISC_ASLEEP);
}

bool carom_sleep_remember(step *s) {
    carom_world *world = s->world;
    bool unchanged = !s->unsettled && !s->seeks_overlaps && world->def.attraction == 0.0;
    for (uint32_t slot = 0; unchanged && slot < s->discs.count; slot++)
        unchanged = is_unchanged(s, slot);
    if (!s->seeks_contacts) return unchanged;
    store_warm_starts(s);
    for (uint32_t i = 0; i < world->balls.count; i++) {
        const uint32_t slot = s->slots.items[i];
        uint8_t *calm_ticks = &world->balls.items[i].calm_ticks;
        if (slot == NO_SLOT || !is_calm(s, slot)) {
            *calm_ticks = 0;
        } else if (*calm_ticks < SLEEP_TICKS) {
            *calm_ticks += 1;
        }
    }
    return unchanged;
}
