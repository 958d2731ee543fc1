#include "protocol/recording/match.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Past this many who have departed, the earliest of them are forgotten.
enum { DEPARTED_MAX = 32 };

void match_clear(match_record *match) {
    free(match->players);
    *match = (match_record){0};
}

// ---- Who plays ----------------------------------------------------------------------------------

/// A stored record is not trusted to fit its scene.
static int team_of(const carom_model *scene, carom_id bat) {
    return (size_t)bat < scene->bat_count ? scene->bats[bat].team : CAROM_NO_TEAM;
}

/// A person counts once for each team that they have played on, and a bot once for each bat.
static match_player *find_player(const match_record *match, const carom_model *scene, int32_t id,
                                 carom_id bat) {
    for (size_t i = 0; i < match->player_count; i++) {
        match_player *player = &match->players[i];
        if (player->id != id) continue;
        if (id ? team_of(scene, player->bat) == team_of(scene, bat) : player->bat == bat) {
            return player;
        }
    }
    return NULL;
}

static void forget_earliest_departed(match_record *match) {
    size_t departed = 0, kept = 0;
    for (size_t i = 0; i < match->player_count; i++) departed += match->players[i].departed;
    for (size_t i = 0; i < match->player_count; i++) {
        if (match->players[i].departed && departed-- > DEPARTED_MAX) continue;
        match->players[kept++] = match->players[i];
    }
    match->player_count = kept;
}

/// Without memory it changes nothing, and so is tried again after the next step.
static void note_players(match_record *match, const match_view *view) {
    const carom_model *scene = carom_game_model(view->game);
    match_player *players =
        realloc(match->players, (match->player_count + scene->bat_count + 1) * sizeof *players);
    if (!players) return;
    match->players = players;
    match->seating_version = view->seating_version;
    for (size_t i = 0; i < match->player_count; i++) players[i].departed = true;
    for (carom_id bat = 0; bat < (carom_id)scene->bat_count; bat++) {
        int32_t id = 0;
        const char *name = view->holder(view->room, bat, &id);
        if (!name && !carom_game_bat_is_seated(view->game, bat)) continue;
        match_player *player = find_player(match, scene, id, bat);
        if (player && !player->departed) continue; // One person may hold several bats.
        if (!player) player = &players[match->player_count++];
        *player = (match_player){.id = id, .bat = bat};
        snprintf(player->name, sizeof player->name, "%s", name ? name : "Bot");
    }
    forget_earliest_departed(match);
}

// ---- From start to end --------------------------------------------------------------------------

void match_note_end(match_record *match, const match_view *view) {
    match->last_tick = view->tick;
    match->winner = view->now.phase == CAROM_PHASE_OVER ? view->now.winner : CAROM_NO_TEAM;
    match->team_count = carom_game_model(view->game)->team_count;
    memcpy(match->score, view->now.score, sizeof match->score);
}

static match_stage stage_in(carom_phase phase, match_stage was) {
    if (phase == CAROM_PHASE_OVER) return MATCH_FINISHED;
    if (phase == CAROM_PHASE_PLAYING || was == MATCH_PLAYING) return MATCH_PLAYING;
    return phase == CAROM_PHASE_COUNTDOWN ? MATCH_STARTING : MATCH_NONE;
}

bool match_follow(match_record *match, const match_view *view) {
    const match_stage was = match->stage, stage = stage_in(view->now.phase, was);
    const bool is_reseated =
        stage == MATCH_PLAYING && match->seating_version != view->seating_version;
    if (stage == was && !is_reseated) return false;
    // A crash can take the game back to before its end, and then it is still the same match.
    const bool is_past = was == MATCH_FINISHED && view->tick > match->last_tick;
    if (is_past || stage == MATCH_NONE) match_clear(match);
    if (match->stage == MATCH_NONE && stage != MATCH_NONE) match->first_tick = view->tick;
    match->stage = stage;
    // If an input ends the match, as when a player forfeits, its players are those of the last
    // step.
    if (stage >= MATCH_PLAYING && (view->has_stepped || was != MATCH_PLAYING)) {
        note_players(match, view);
    }
    if (stage == MATCH_FINISHED) match_note_end(match, view);
    return true;
}

// ---- As clients get it --------------------------------------------------------------------------

static void put_team(buffer *out, const char *lead, const carom_model *scene, int team) {
    buffer_puts(out, lead);
    if (team >= 0 && (size_t)team < scene->team_count) {
        json_append_string(out, scene->teams[team].name);
    } else {
        buffer_puts(out, "null");
    }
}

static void put_player(buffer *out, const carom_model *scene, const match_player *player) {
    buffer_printf(out, player->id ? "{\"id\":%" PRId32 : "{\"id\":null", player->id);
    buffer_puts(out, ",\"name\":");
    json_append_string(out, player->name);
    buffer_printf(out, ",\"bat\":%" PRId32, player->bat);
    put_team(out, ",\"team\":", scene, team_of(scene, player->bat));
    buffer_puts(out, player->departed ? ",\"departed\":true}" : "}");
}

void match_write_facts(const match_record *match, const carom_model *scene, buffer *out) {
    put_team(out, "\"winner\":", scene, match->winner);
    buffer_puts(out, ",\"score\":{");
    for (int team = 0; team < (int)scene->team_count; team++) {
        put_team(out, team ? "," : "", scene, team);
        buffer_printf(out, ":%" PRId32, match->score[team]);
    }
    buffer_puts(out, "},\"players\":[");
    for (size_t i = 0; i < match->player_count; i++) {
        if (i > 0) buffer_puts(out, ",");
        put_player(out, scene, &match->players[i]);
    }
    buffer_printf(out, "],\"first_tick\":%" PRIu64 ",\"last_tick\":%" PRIu64 ",\"recording\":",
                  match->first_tick, match->last_tick);
    if (*match->recording) {
        json_append_string(out, match->recording);
    } else {
        buffer_puts(out, "null");
    }
}

// ---- As a room stores it ------------------------------------------------------------------------

static const field player_rows[] = {
    {"id", FIELD_INT, FIELD_AT(match_player, id), FIELD_ID},
    {"bat", FIELD_INT, FIELD_AT(match_player, bat), FIELD_ID},
    {"name", FIELD_TEXT, FIELD_AT(match_player, name)},
    {"departed", FIELD_BOOL, FIELD_AT(match_player, departed)},
};
static const field_table player_table = {FIELD_ROWS(match_player, player_rows)};

static const field score_rows[] = {{"points", FIELD_INT, .size = sizeof(int32_t)}};
static const field_table score_table = {FIELD_ROWS(int32_t, score_rows)};

static const char *const stage_names[] = {"none", "starting", "playing", "finished", NULL};

static const field match_rows[] = {
    {"stage", FIELD_CHOICE, FIELD_AT(match_record, stage), .choices = stage_names},
    {"first_tick", FIELD_INT64, FIELD_AT(match_record, first_tick)},
    {"last_tick", FIELD_INT64, FIELD_AT(match_record, last_tick)},
    {"players", FIELD_LIST, FIELD_AT(match_record, players),
     FIELD_COUNT(match_record, player_count), .table = &player_table},
    {"winner", FIELD_INT, FIELD_AT(match_record, winner)},
    {"score", FIELD_LIST, FIELD_AT(match_record, score), FIELD_COUNT(match_record, team_count),
     .table = &score_table, .in_place = true, .max = CAROM_TEAMS_MAX},
    {"recording", FIELD_TEXT, FIELD_AT(match_record, recording)},
};
const field_table match_record_table = {FIELD_ROWS(match_record, match_rows)};
