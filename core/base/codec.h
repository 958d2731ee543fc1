// The byte codec of snapshots, hashes and recordings. One function describes a layout for every
// use: each pass_* writes the value that it is given, or reads one, and returns whichever it was.
#ifndef CAROM_BASE_CODEC_H
#define CAROM_BASE_CODEC_H

#include <string.h>

#include "core/base/random.h"
#include "core/carom.h"

typedef enum codec_mode {
    CODEC_MEASURE, ///< Only counts and digests.
    CODEC_WRITE,   ///< Stores in `out` what fits in `size`, and counts everything.
    CODEC_APPEND,  ///< Hands the bytes to `append`.
    CODEC_READ,    ///< Takes them from `in`, and gives zeros once that has run out.
} codec_mode;

typedef struct codec {
    codec_mode mode;
    const uint8_t *in;
    uint8_t *out; ///< Or whatever `append` needs.
    void (*append)(void *out, const void *bytes, size_t size);
    size_t size, at;
    uint64_t digest; ///< Of the numbers so far, as docs/snapshots.md defines it.
    bool is_game;    ///< A game's digest mixes them in another way than a world's.
    bool ran_out, is_wrong;
} codec;

static inline codec codec_reading(const void *bytes, size_t size) {
    return (codec){CODEC_READ, .in = bytes, .size = size};
}

static inline bool codec_reads(const codec *c) {
    return c->mode == CODEC_READ;
}

static inline bool codec_is_sound(const codec *c) {
    return !c->ran_out && !c->is_wrong;
}

static inline void codec_require(codec *c, bool condition) {
    c->is_wrong |= !condition;
}

/// These two leave the digest alone. The first returns where the bytes are, or NULL if cut short.
const void *carom_codec_bytes(codec *c, const void *bytes, size_t size);
uint64_t carom_codec_number(codec *c, uint64_t value, size_t width);

/// An unsigned little-endian number of `width` bytes.
static inline uint64_t pass_fixed(codec *c, uint64_t value, size_t width) {
    if (c->mode == CODEC_MEASURE) {
        c->at += width;
    } else {
        value = carom_codec_number(c, value, width);
    }
    const uint64_t mixed = c->digest ^ value, product = mixed * GOLDEN_GAMMA;
    c->digest = c->is_game ? scramble(mixed) + width : product ^ product >> 29;
    return value;
}

static inline void pass_expected(codec *c, uint64_t value, size_t width) {
    codec_require(c, pass_fixed(c, value, width) == value);
}

static inline uint32_t pass_u32(codec *c, uint32_t value) {
    return (uint32_t)pass_fixed(c, value, 4);
}

static inline int32_t pass_i32(codec *c, int32_t value) {
    return (int32_t)pass_u32(c, (uint32_t)value);
}

static inline double pass_double(codec *c, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = pass_fixed(c, bits, sizeof bits);
    memcpy(&value, &bits, sizeof bits);
    return value;
}

static inline carom_vec2 pass_vec(codec *c, carom_vec2 v) {
    const double x = pass_double(c, v.x);
    return carom_vec(x, pass_double(c, v.y));
}

/// The numbers of a ball, from its radius to its top speed, as every layout has them.
static inline void pass_ball_numbers(codec *c, carom_ball_def *def) {
    def->radius = pass_double(c, def->radius);
    def->mass = pass_double(c, def->mass);
    def->force = pass_vec(c, def->force);
    def->damping = pass_double(c, def->damping);
    def->restitution = pass_double(c, def->restitution);
    def->max_speed = pass_double(c, def->max_speed);
}

/// All of a joint but its ends.
static inline void pass_joint_numbers(codec *c, carom_joint_def *def) {
    def->min_length = pass_double(c, def->min_length);
    def->max_length = pass_double(c, def->max_length);
    def->stiffness = pass_double(c, def->stiffness);
    def->damper = pass_double(c, def->damper);
    def->tag = pass_fixed(c, def->tag, 8);
}

static inline void pass_joint(codec *c, carom_joint_def *def) {
    def->from = pass_i32(c, def->from);
    def->to = pass_i32(c, def->to);
    def->from_point = pass_vec(c, def->from_point);
    def->to_point = pass_vec(c, def->to_point);
    pass_joint_numbers(c, def);
}

/// A part of a snapshot that is left out unless it is needed, so that what does not use a feature
/// keeps its bytes and its hash. Lists of these are in order of tag, and end with a tag of 0.
typedef struct section {
    uint8_t tag;
    bool (*is_needed)(const void *subject);
    void (*pass)(codec *c, void *subject);
} section;

static inline bool sections_are_needed(const section *list, const void *subject) {
    while (list->tag && !list->is_needed(subject)) list++;
    return list->tag != 0;
}

/// Passes the sections that are needed, or that are there to read. An unknown one is wrong.
codec carom_pass_sections(codec c, const section *list, void *subject);

/// Going through a copy lets the compiler see that the mode stays as it is.
static inline void pass_sections(codec *c, const section *list, void *subject) {
    const codec after = carom_pass_sections(*c, list, subject);
    c->at = after.at, c->digest = after.digest;
    c->ran_out = after.ran_out, c->is_wrong = after.is_wrong;
}

#endif
