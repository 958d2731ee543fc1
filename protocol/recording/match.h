// The facts of one match: who played, from when to when, the score and the winner. A room keeps
// them as it plays, and the same code finds them again in a recording.
#ifndef CAROM_RECORDING_MATCH_H
#define CAROM_RECORDING_MATCH_H

#include "protocol/json/fields.h"
#include "protocol/recording/recording.h"
#include "protocol/wire/request.h"

typedef enum match_stage {
    MATCH_NONE,
    MATCH_STARTING, ///< In its first countdown, so nobody has played yet.
    MATCH_PLAYING,
    MATCH_FINISHED, ///< Nothing in the record changes any more.
} match_stage;

typedef struct match_player {
    int32_t id; ///< 0 for a bot.
    carom_id bat;
    char name[NAME_SIZE];
    bool departed; ///< They have since left their seat, or their team.
} match_player;

/// All zeros is no match.
typedef struct match_record {
    match_stage stage;
    uint64_t first_tick, last_tick;
    match_player *players; ///< From malloc, in order of arrival.
    size_t player_count;
    uint64_t seating_version; ///< As of `players`. It is not stored.

    // Set when it ends.
    int winner;
    int32_t score[CAROM_TEAMS_MAX];
    size_t team_count;
    char recording[RECORDING_ID_SIZE]; ///< The file that has its end, or "".
} match_record;

/// The record as a room stores it.
extern const field_table match_record_table;

/// A room as it stands.
typedef struct match_view {
    const carom_game *game; ///< Says which bats are seated. Those that no person holds are bots'.
    carom_match now;
    uint64_t tick;
    bool has_stepped;         ///< Just now, and so with these seats.
    uint64_t seating_version; ///< Above 0, and new whenever a seat or a name may have changed.
    const void *room;

    /// Returns the name of the person who holds a bat, and sets `id`; or else returns NULL.
    const char *(*holder)(const void *room, carom_id bat, int32_t *id);
} match_view;

/// Whether a scene is played for a result, rather than watched or toyed with.
static inline bool scene_is_contest(const carom_model *scene) {
    return scene->has_rules || scene->team_count > 0;
}

/// Call it after each step, and after an input that leaves the match over. Returns whether the
/// record has changed.
bool match_follow(match_record *match, const match_view *view);

/// Notes the last tick and the score, for a match that has ended or that is listed as it stands.
void match_note_end(match_record *match, const match_view *view);

/// Frees the record's memory, and leaves it as no match.
void match_clear(match_record *match);

/// Appends `winner`, `score`, `players`, the ticks and `recording`, with no braces around them.
void match_write_facts(const match_record *match, const carom_model *scene, buffer *out);

#endif
