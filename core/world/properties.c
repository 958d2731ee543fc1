#include "core/world/properties.h"

#include "core/base/codec.h"
#include "core/base/numeric.h"

typedef struct property {
    carom_property id;
    property_kind kind;
    const char *key; ///< NULL ends a list.
    size_t offset;
} property;

// clang-format off
#define ROWS_double(id, kind, key, offset) {id, kind, key, offset},
#define ROWS_bool ROWS_double
#define ROWS_uint32_t ROWS_double
#define ROWS_carom_bat_kind ROWS_double
#define ROWS_kick_definition(id, kind, key, offset) \
    {id##_REACH, kind, key, offset}, {id##_IMPULSE, kind, key, (offset) + sizeof(double)},
#define ROWS_carom_vec2(id, kind, key, offset) \
    {id##_X, kind, key, offset}, {id##_Y, kind, key, (offset) + sizeof(double)},
#define BALL_ROWS(id, type, member, kind, ...) \
    ROWS_##type(CAROM_PROPERTY_##id, KIND_##kind, #member, offsetof(ball_definition, member))
#define BAT_ROWS(id, type, member, kind, ...) \
    ROWS_##type(CAROM_PROPERTY_##id, KIND_##kind, #member, offsetof(bat_definition, member))
#define LAYER_ROWS(type) \
    {CAROM_PROPERTY_GROUP, KIND_BITS, "group", offsetof(type, layers.group)}, \
    {CAROM_PROPERTY_MASK, KIND_BITS, "mask", offsetof(type, layers.mask)}

static const property ball_rows[] = {
    EACH_BALL_PROPERTY(BALL_ROWS) ROTATION_PROPERTIES(BALL_ROWS) LAYER_ROWS(ball_definition), {0}};
static const property bat_rows[] = {EACH_BAT_PROPERTY(BAT_ROWS) LAYER_ROWS(bat_definition), {0}};
// clang-format on

static const ball_definition default_ball = BALL_DEFAULTS;
static const bat_definition default_bat = BAT_DEFAULTS;

static const property *rows_of(carom_kind kind) {
    return kind == CAROM_BALL ? ball_rows : bat_rows;
}

static const property *find_row(carom_kind kind, uint64_t id) {
    const property *row = rows_of(kind);
    while (row->key && row->id != id) row++;
    return row->key ? row : NULL;
}

static double value_of(const property *row, const void *def) {
    const void *member = (const char *)def + row->offset;
    if (row->kind == KIND_FLAG) return *(const bool *)member;
    if (row->kind == KIND_CONTROL) return *(const carom_bat_kind *)member;
    return row->kind == KIND_BITS ? *(const uint32_t *)member : *(const double *)member;
}

double carom_speed_factor(double damping, double growth, double max_speed, double seconds) {
    const double factor = carom_power(damping, seconds);
    if (growth == 1.0 || max_speed == INFINITY) return factor;
    return factor / greater(carom_power(1.0 / growth, seconds), CAROM_MAGNITUDE_MIN);
}

// ---- Checks -------------------------------------------------------------------------------------

static bool is_allowed(const property *row, double value) {
    switch (row->kind) {
    case KIND_NUMBER:
    case KIND_VECTOR:
        return in_range(value);
    case KIND_AMOUNT:
    case KIND_KICK:
    case KIND_LIMIT:
        return value >= 0.0 && (in_range(value) || (row->kind == KIND_LIMIT && value == INFINITY));
    case KIND_SIZE:
    case KIND_MASS:
    case KIND_INERTIA:
        return positive_in_range(value) || (row->kind != KIND_SIZE && value == INFINITY);
    case KIND_CONTROL:
        return value == floor(clamp(value, 0.0, CAROM_BAT_BUTTONS));
    case KIND_GROWTH:
        return value >= 1.0 && in_range(value);
    case KIND_SHARE:
        return value > 0.0 && value <= 1.0;
    case KIND_FLAG:
    case KIND_BITS:
        return value == floor(clamp(value, 0.0, row->kind == KIND_FLAG ? 1.0 : UINT32_MAX));
    }
    return false;
}

/// The discrete solver knows a radius and a finite mass, and nothing else.
static bool suits_discrete(carom_kind kind, const property *row, double value) {
    const bool is_mass = kind == CAROM_BALL && row->id == CAROM_PROPERTY_MASS;
    if (row->id == CAROM_PROPERTY_RADIUS || is_mass) return value < INFINITY;
    return value == value_of(row, kind == CAROM_BALL ? (const void *)&default_ball : &default_bat);
}

const char *carom_body_beyond_discrete(carom_kind kind, const void *def) {
    if (kind == CAROM_BAT && ((const bat_definition *)def)->has_area) return "area";
    const property *row = rows_of(kind);
    while (row->key && suits_discrete(kind, row, value_of(row, def))) row++;
    return row->key;
}

const char *carom_bat_misfit(const bat_definition *def, const char **cause) {
    static const property runner_rows[] = {RUNNER_PROPERTIES(BAT_ROWS){0}};
    *cause = "only a paddle has this; add a \"span\"";
    if (def->aim > 0.0 && vec_is_zero(def->span)) return "aim";
    if (def->control == CAROM_BAT_RUN) {
        *cause = "a runner is a disc of finite mass";
        return !vec_is_zero(def->span) ? "span" : def->mass == INFINITY ? "mass" : NULL;
    }
    *cause = "only a runner has this; add \"control\": \"run\"";
    const property *row = runner_rows;
    while (row->key && value_of(row, def) == value_of(row, &default_bat)) row++;
    return row->key;
}

static bool is_area(carom_box area) {
    return in_range(area.left) && in_range(area.top) && in_range(area.right) &&
           in_range(area.bottom) && area.left <= area.right && area.top <= area.bottom;
}

carom_status carom_body_check(carom_kind kind, const void *def, carom_solver solver) {
    const ball_definition *ball = def;
    const bat_definition *bat = def;
    bool valid = kind == CAROM_BALL
                     ? vec_in_range(ball->position) && vec_in_range(ball->velocity)
                     : vec_in_range(bat->position) && (!bat->has_area || is_area(bat->area));
    for (const property *row = rows_of(kind); row->key; row++) {
        valid &= is_allowed(row, value_of(row, def));
    }
    if (!valid) return CAROM_OUT_OF_RANGE;
    const bool too_much = solver == CAROM_SOLVER_DISCRETE && carom_body_beyond_discrete(kind, def);
    return too_much ? CAROM_UNSUPPORTED : CAROM_OK;
}

// ---- By id --------------------------------------------------------------------------------------

carom_status carom_body_get(carom_kind kind, const void *def, carom_property id, double *value) {
    const property *row = find_row(kind, id);
    if (row) *value = value_of(row, def);
    return row ? CAROM_OK : CAROM_UNSUPPORTED;
}

carom_status carom_body_set(carom_kind kind, void *def, carom_property id, double value,
                            carom_solver solver) {
    const property *row = find_row(kind, id);
    if (!row) return CAROM_UNSUPPORTED;
    if (!is_allowed(row, value)) return CAROM_OUT_OF_RANGE;
    if (solver == CAROM_SOLVER_DISCRETE && !suits_discrete(kind, row, value)) {
        return CAROM_UNSUPPORTED;
    }
    void *member = (char *)def + row->offset;
    if (row->kind == KIND_FLAG) {
        *(bool *)member = value != 0.0;
    } else if (row->kind == KIND_CONTROL) {
        *(carom_bat_kind *)member = (carom_bat_kind)value;
    } else if (row->kind == KIND_BITS) {
        *(uint32_t *)member = (uint32_t)value;
    } else {
        *(double *)member = value;
    }
    return CAROM_OK;
}

size_t carom_body_count_changes(carom_kind kind, const void *def, const void *base) {
    size_t count = 0;
    for (const property *row = rows_of(kind); row->key; row++) {
        count += value_of(row, def) != value_of(row, base);
    }
    return count;
}

void carom_pass_changes(codec *c, carom_kind kind, void *def, const void *base,
                        carom_solver solver) {
    uint64_t count = pass_fixed(c, carom_body_count_changes(kind, def, base), 1);
    for (; codec_reads(c) && count > 0; count--) {
        const carom_property id = (carom_property)pass_fixed(c, 0, 1);
        codec_require(c, carom_body_set(kind, def, id, pass_double(c, 0.0), solver) == CAROM_OK);
    }
    // In order of id, so that neither the bytes nor a hash depends on the order of the lists.
    for (uint64_t id = 0; count > 0 && id <= UINT8_MAX; id++) {
        const property *row = find_row(kind, id);
        if (!row || value_of(row, def) == value_of(row, base)) continue;
        pass_fixed(c, id, 1);
        pass_double(c, value_of(row, def));
        count--;
    }
}

// ---- The first release --------------------------------------------------------------------------

#define COPY_FIRST_BAT(to, from)                                                                   \
    (to).position = (from).position, (to).radius = (from).radius, (to).has_area = (from).has_area, \
    (to).area = (from).area, (to).restitution = (from).restitution,                                \
    (to).max_speed = (from).max_speed, (to).layers = (from).layers

ball_definition carom_ball_import(const carom_ball_def *from) {
    ball_definition to = default_ball;
    to.position = from->position;
    to.velocity = from->velocity;
    COPY_FIRST_BALL_PROPERTIES(to, *from);
    return to;
}

carom_ball_def carom_ball_export(const ball_definition *from) {
    carom_ball_def to = {from->position, from->velocity};
    COPY_FIRST_BALL_PROPERTIES(to, *from);
    return to;
}

bat_definition carom_bat_import(const carom_bat_def *from) {
    bat_definition to = default_bat;
    COPY_FIRST_BAT(to, *from);
    return to;
}

carom_bat_def carom_bat_export(const bat_definition *from) {
    carom_bat_def to = {0};
    COPY_FIRST_BAT(to, *from);
    return to;
}

carom_ball_def carom_ball_defaults(void) {
    return carom_ball_export(&default_ball);
}

carom_bat_def carom_bat_defaults(void) {
    return carom_bat_export(&default_bat);
}

static ball_definition without_extension(const ball_definition *def) {
    const carom_ball_def first = carom_ball_export(def);
    return carom_ball_import(&first);
}

bool carom_ball_is_extended(const ball_definition *def) {
    const ball_definition base = without_extension(def);
    return carom_body_count_changes(CAROM_BALL, def, &base) > 0;
}

void carom_pass_ball(codec *c, ball_definition *def) {
    carom_ball_def first = carom_ball_export(def);
    first.position = pass_vec(c, first.position);
    first.velocity = pass_vec(c, first.velocity);
    pass_ball_numbers(c, &first);
    first.layers.group = pass_u32(c, first.layers.group);
    first.layers.mask = pass_u32(c, first.layers.mask);
    if (codec_reads(c)) *def = carom_ball_import(&first);
}

void carom_pass_ball_extension(codec *c, ball_definition *def, carom_solver solver) {
    const ball_definition base = without_extension(def);
    carom_pass_changes(c, CAROM_BALL, def, &base, solver);
}
