// The records of a .carom file, to bytes and back. docs/recordings.md states the format, which
// every later release must read: numbers are never reused, and fields are only added at the end.
#ifndef CAROM_RECORDING_RECORDING_H
#define CAROM_RECORDING_RECORDING_H

#include "core/game/model.h"
#include "protocol/buffer.h"

enum {
    RECORDING_FORMAT = 1,
    RECORDING_MAGIC_SIZE = 8,
    RECORDING_ID_SIZE = 48,     ///< Holds the name of a file, less ".carom".
    RECORDING_TRAILER_SIZE = 12 ///< The last bytes of a finished file, which lead to its end.
};

typedef enum record_type {
    RECORD_HEAD = 1,
    RECORD_SCENE = 2,
    RECORD_ROOM = 3,
    RECORD_KEYFRAME = 4,
    RECORD_INPUT = 5,
    RECORD_OUTCOME = 6,
    RECORD_TICK = 7,
    RECORD_END = 8,
    RECORD_OPTIONAL = 128, ///< A reader skips unknown types from here up, and stops at lower ones.
    RECORD_CLOCK = 130,
} record_type;

/// Bytes that belong to somebody else.
typedef struct span {
    const char *data;
    size_t size;
} span;

static inline span span_of(const buffer *bytes) {
    return (span){bytes->data, bytes->length};
}

typedef struct record {
    record_type type;
    span body;
} record;

typedef enum record_status {
    RECORD_READ,
    RECORD_NONE,    ///< The bytes end between two records.
    RECORD_CUT,     ///< They end within one.
    RECORD_DAMAGED, ///< A checksum or a value is wrong.
    RECORD_FOREIGN, ///< They are not a recording.
    RECORD_TOO_NEW, ///< They are of a later format.
} record_status;

/// Takes the next record off `rest`, if it is whole and its checksums hold.
record_status record_take(span *rest, record *out);

/// The same, without summing the body, for bytes that record_take has passed.
record_status record_retake(span *rest, record *out);

void record_put(buffer *out, record_type type, span body);

// Each record_put_* appends a whole record. Each record_read_* takes a body, and returns false if
// it is malformed. Spans that are read point into the body.

typedef struct record_head {
    uint64_t format, physics;
    uint64_t started_ms; ///< Since 1970.
    bool unlisted;
    char previous[RECORDING_ID_SIZE]; ///< The file that this one continues, or "".
} record_head;

/// These two deal with the magic bytes too.
void record_put_head(buffer *out, record_head head);
record_status record_take_head(span *rest, record_head *head);

typedef struct record_keyframe {
    bool is_break; ///< It need not follow from the records before it.
    uint64_t tick, hash;
    span snapshot;
} record_keyframe;

void record_put_keyframe(buffer *out, const carom_game *game, bool is_break);
bool record_read_keyframe(span body, record_keyframe *keyframe);

void record_put_input(buffer *out, const game_input *input);

/// An input that adds a ball will point to `ball`.
bool record_read_input(span body, game_input *input, input_payload *payload);

/// Whether a record that could not be read is of a type, or a kind of input, from a later release.
bool record_is_too_new(record refused);

/// The events of the next tick, and the match after it, less its clocks.
void record_put_outcome(buffer *out, const carom_game *game, const carom_report *report);

/// Appends carom_game_event structs to `events`.
bool record_read_outcome(span body, size_t team_count, carom_match *match, buffer *events);

/// The part of a game's hash that every tick stores.
static inline uint16_t record_short_hash(uint64_t hash) {
    return (uint16_t)hash;
}

/// A tick's targets are gathered first, with record_gather_target.
void record_gather_target(buffer *targets, const game_input *target);
void record_put_tick(buffer *out, uint64_t hash, span targets);
bool record_read_tick(span body, uint16_t *short_hash, span *targets);
bool record_take_target(span *targets, game_input *target);

/// The time of day at the last tick, in ms since 1970. Ticks do not tell it, since rooms pause.
void record_put_clock(buffer *out, uint64_t time_ms);
bool record_read_clock(span body, uint64_t *time_ms);

typedef enum recording_fate {
    RECORDING_FINISHED = 0,  ///< The room is gone.
    RECORDING_CONTINUED = 1, ///< It goes on in the file `next`.
    RECORDING_MOVED = 2,     ///< It went to another server.
} recording_fate;

typedef struct record_end {
    recording_fate fate;
    char next[RECORDING_ID_SIZE];
    span summary; ///< JSON, so that a list needs only the two ends of each file.
} record_end;

/// `offset` is where in the file this record will start.
void record_put_end(buffer *out, record_end end, uint64_t offset);
bool record_read_end(span body, record_end *end);

/// Where the end record starts, if a file with this trailer has one.
uint64_t record_end_offset(const char trailer[RECORDING_TRAILER_SIZE]);

#endif
