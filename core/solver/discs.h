// The discs and their paths during one step, which is what every phase works on.
#ifndef CAROM_SOLVER_DISCS_H
#define CAROM_SOLVER_DISCS_H

#include "core/solver/grid.h"
#include "core/solver/tolerances.h"
#include "core/world/impacts.h"
#include "core/world/world.h"

// A disc is a ball in play or a bat that is present. For the length of a step each has a slot, and
// slots are in the grid's order, so that neighbours lie together in memory.

enum disc_flags {
    DISC_BAT = 1 << 0,
    DISC_FIXED = 1 << 1,     ///< A ball of infinite mass.
    DISC_SPECIAL = 1 << 2,   ///< A ball that is not plain, so its properties count.
    DISC_DELTA = 1 << 3,     ///< Its `delta` has been filled in.
    DISC_RESTING = 1 << 4,   ///< It has a resting contact.
    DISC_ASLEEP = 1 << 5,    ///< So has all that it rests on, and none of it has moved for a while.
    DISC_FROZEN = 1 << 6,    ///< It stands still for the rest of the step.
    DISC_FAST = 1 << 7,      ///< It may go too far from its cell to be found there.
    DISC_COLLIDING = 1 << 8, ///< A bat has touched it.
    DISC_HANDLED = 1 << 9,   ///< A bat has given it an impulse.
    DISC_WOKEN = 1 << 10,    ///< It has lost a support, or rests on something that is moving.
    DISC_AWAKE = 1 << 11,    ///< It stands for an island that cannot sleep.
    DISC_MET = 1 << 12,      ///< It has met another disc.
    DISC_PRESSED = 1 << 13,  ///< It stands for an island that something presses together.
    DISC_UNJAMMED = 1 << 14, ///< It has been solved as part of a jam, and has a second budget.
    DISC_JAM_SEEN = 1 << 15, ///< Its jam has been looked at.
};

enum jointing {
    UNJOINTED,
    JOINTED,
    JOINTED_FREELY, ///< Its linkage touches nothing, and has already been given its paths.
};

typedef struct disc {
    uint32_t body;       ///< The index of a ball, or the count of balls plus the id of a bat.
    uint32_t touched_by; ///< The bats that have struck it in this step, as in ball_properties.
    uint16_t flags;
    uint16_t impacts; ///< How often its path has changed, which tells stale predictions.
    uint8_t level;    ///< Of the grid.
    uint8_t strikes;  ///< How often bats have struck it or, if it is a bat, it has given way.
    uint8_t jointing;
} disc;

/// Each disc is on a straight path, which passed (x, y) at the time `since`. The fields are arrays
/// by slot, so that vector instructions can load several neighbours at once.
typedef struct paths {
    double *x, *y, *vx, *vy, *since, *radius;
} paths;

/// A path has a ball's mean velocity. Under a force, its true velocity differs from that by `early`
/// at the start of the step and by `late` at the end, and changes evenly in between.
typedef struct delta {
    carom_vec2 early, late;
} delta;

/// Work is counted, never timed, so that it is the same on every machine.
enum { WORK_PER_TEST = 16, WORK_PER_PREDICTION = 160, WORK_BASE = 3000000, WORK_PER_DISC = 500 };

/// Looking at every disc once is allowed this many budgets, or a crowded world would never get to
/// move at all.
enum { FIRST_LOOK_FACTOR = 8 };

typedef ARRAY_OF(struct impact) impact_queue;

/// What the phases share. It lies in the caller's scratch.
struct step {
    carom_world *world;
    bool report_hits;
    bool out_of_memory;
    double now;           ///< Seconds since the start of the step.
    uint64_t work;        ///< In units of about one test of a pair of discs.
    uint32_t impacts_max; ///< Each disc's budget of impacts.
    carom_box free_box;   ///< A disc within it can touch no wall.
    bool forced;          ///< Whether any ball feels a force.
    bool seeks_overlaps;  ///< Whether the step began with a reason to expect them.
    bool seeks_contacts;
    bool has_joints;
    bool has_capsules;     ///< Whether any bat may be a paddle or a flipper.
    uint32_t runner_count; ///< How many of the last balls stand in for bats. See stand_ins.h.
    bool has_legs;         ///< Whether there is a surface or a zone. See legs.h.
    bool lacks_grounds;    ///< Whether there were too many zones to find what each ball lies on.
    bool unsettled;        ///< What the world's flag will be after this step.

    carom_vec2 lost_momentum; ///< The momentum that forces would have given to balls that froze.

    size_t disc_room; ///< What the arrays by slot and by body have room for.
    ARRAY_OF(disc) discs;
    ARRAY_OF(delta) deltas;
    ARRAY_OF(carom_rotation) rotations; ///< By ball index. See friction.h.
    ARRAY_OF(double) path_numbers;
    paths paths;
    ARRAY_OF(uint32_t) slots; ///< By body; NO_SLOT for one that takes no part.

    grid grid;

    // Only the phases that include these types' headers can look inside.
    struct contact_set *contacts;
    ARRAY_OF(struct leg) legs;
    impact_queue queue;
    struct jam *jam;
    struct linkage_set *joints;
    ARRAY_OF(struct kick) kicks;

    uint64_t spent[CAROM_BUDGET_ATTRACTION + 1]; ///< Over all steps so far.

    ARRAY_OF(carom_event) events, spare_events;
    ARRAY_OF(impact_record) impact_records;
    bool events_unsorted;
};

#define NO_SLOT UINT32_MAX

/// Fewer discs than this fit in the processor's own cache, and need not be fetched ahead.
enum { CACHED_DISCS = 4096 };

/// The work after which a phase of the step gives up.
static inline uint64_t work_budget(const step *s) {
    return WORK_BASE + (uint64_t)WORK_PER_DISC * s->discs.count;
}

/// Finds the next wall that a search's box may touch. Up to half of the budget, that is every wall
/// whose box it meets: a step changes course at a quarter and at half, so until then the count is
/// part of the physics. From there on, strips rule most of them out, for 1 each or for nothing.
static inline bool next_wall(step *s, tree_search *search, int32_t *id) {
    if (search->next >= search->tree->nodes.count) return false;
    if (s->work <= work_budget(s) / 2) return tree_next(search, id);
    return carom_tree_next_by_strip(search, id, &s->work);
}

static inline bool disc_is(const step *s, uint32_t slot, unsigned flags) {
    return s->discs.items[slot].flags & flags;
}

/// Whether impulses move it.
static inline bool is_movable(const step *s, uint32_t slot) {
    return !disc_is(s, slot, DISC_BAT | DISC_FIXED);
}

static inline bool is_resting_ball(const step *s, uint32_t slot) {
    return (s->discs.items[slot].flags & (DISC_RESTING | DISC_BAT | DISC_FIXED)) == DISC_RESTING;
}

static inline ball *ball_of(const step *s, uint32_t slot) {
    return &s->world->balls.items[s->discs.items[slot].body];
}

static inline ball_properties *properties_of(const step *s, uint32_t slot) {
    return &s->world->properties.items[s->discs.items[slot].body];
}

static inline uint32_t bat_id_of(const step *s, uint32_t slot) {
    return s->discs.items[slot].body - s->world->balls.count;
}

static inline bat *bat_of(const step *s, uint32_t slot) {
    return &s->world->bats.items[bat_id_of(s, slot)];
}

/// Turns a bat's id into that of the ball that stands in for it, which is below 0, and back.
static inline carom_id runner_id(carom_id id) {
    return -1 - id;
}

static inline bool is_runner(const step *s, uint32_t slot) {
    return disc_is(s, slot, DISC_SPECIAL) && ball_of(s, slot)->id < 0;
}

static inline const bat *runner_of(const step *s, uint32_t slot) {
    return &s->world->bats.items[runner_id(ball_of(s, slot)->id)];
}

static inline carom_layers layers_of(const step *s, uint32_t slot) {
    if (disc_is(s, slot, DISC_BAT)) return bat_of(s, slot)->layers;
    return disc_is(s, slot, DISC_SPECIAL) ? properties_of(s, slot)->layers : DEFAULT_LAYERS;
}

static inline double inverse_mass_of(const step *s, uint32_t slot) {
    return disc_is(s, slot, DISC_BAT) ? 0.0 : ball_of(s, slot)->inverse_mass;
}

static inline carom_vec2 velocity_of(const step *s, uint32_t slot) {
    return carom_vec(s->paths.vx[slot], s->paths.vy[slot]);
}

static inline bool is_moving(const step *s, uint32_t slot) {
    return !vec_is_zero(velocity_of(s, slot));
}

static inline void set_velocity(step *s, uint32_t slot, carom_vec2 velocity) {
    s->paths.vx[slot] = velocity.x;
    s->paths.vy[slot] = velocity.y;
}

/// Where the disc's present path starts.
static inline carom_vec2 origin_of(const step *s, uint32_t slot) {
    return carom_vec(s->paths.x[slot], s->paths.y[slot]);
}

static inline carom_vec2 position_at(const step *s, uint32_t slot, double time) {
    return add_scaled(origin_of(s, slot), velocity_of(s, slot), time - s->paths.since[slot]);
}

/// For a pass over the slots in order, starts to fetch the ball of a later one from memory.
static ALWAYS_INLINE void fetch_ball_ahead(const step *s, uint32_t slot) {
    enum { SLOTS_AHEAD = 16 };
    if (slot + SLOTS_AHEAD >= s->discs.count) return;
    // A ball may straddle two lines of the cache.
    const ball *b = ball_of(s, slot + SLOTS_AHEAD);
    __builtin_prefetch(&b->position);
    __builtin_prefetch(&b->flags);
}

/// Starts to fetch a disc and its path from memory.
static ALWAYS_INLINE void fetch_path(const step *s, uint32_t slot) {
    __builtin_prefetch(&s->discs.items[slot]);
    __builtin_prefetch(&s->paths.x[slot]);
    __builtin_prefetch(&s->paths.y[slot]);
    __builtin_prefetch(&s->paths.vx[slot]);
    __builtin_prefetch(&s->paths.vy[slot]);
    __builtin_prefetch(&s->paths.since[slot]);
    __builtin_prefetch(&s->paths.radius[slot]);
}

static inline carom_vec2 true_velocity_at(const step *s, uint32_t slot, double time) {
    if (!disc_is(s, slot, DISC_DELTA)) return velocity_of(s, slot);
    const delta *k = &s->deltas.items[slot];
    const double share = time * s->world->def.tick_rate;
    return add_scaled(add_scaled(velocity_of(s, slot), k->early, 1.0 - share), k->late, share);
}

/// The disc's delta, which starts at none.
static inline delta *delta_of(step *s, uint32_t slot) {
    if (!disc_is(s, slot, DISC_DELTA)) s->deltas.items[slot] = (delta){{0.0, 0.0}, {0.0, 0.0}};
    s->discs.items[slot].flags |= DISC_DELTA;
    return &s->deltas.items[slot];
}

/// Changes where a ball goes in this step, and leaves its true velocity as it is.
static inline void add_drift(step *s, uint32_t slot, carom_vec2 drift) {
    delta *k = delta_of(s, slot);
    k->early = carom_sub(k->early, drift);
    k->late = carom_sub(k->late, drift);
    set_velocity(s, slot, carom_add(velocity_of(s, slot), drift));
}

#endif
