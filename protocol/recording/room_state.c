#include "protocol/recording/room_state.h"

#include <cjson/cJSON.h>
#include <nettle/base16.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/fields.h"

enum { HASH_DIGITS = 2 * TOKEN_HASH_SIZE, NESTING_MAX = 8 };

static bool read_hash(field_reader *reader, const cJSON *value, void *hash) {
    const char *digits = cJSON_GetStringValue(value);
    if (!digits || strlen(digits) != HASH_DIGITS) {
        return fields_wrong_type(reader, "a SHA-256 hash", value);
    }
    struct base16_decode_ctx decoder;
    base16_decode_init(&decoder);
    size_t size = 0;
    return base16_decode_update(&decoder, &size, hash, HASH_DIGITS, digits) ||
           fields_fail(reader, NULL, "must be hexadecimal");
}

static void write_hash(field_writer *writer, const void *hash) {
    char digits[HASH_DIGITS + 1] = {0};
    base16_encode_update(digits, TOKEN_HASH_SIZE, hash);
    json_append_string(writer->out, digits);
}

static const field_custom hash_custom = {.read = read_hash, .write = write_hash};

#define COUNTING FIELD_RANGE(0, INT32_MAX / 2)

static const field settings_rows[] = {
    {"room", FIELD_TEXT, FIELD_AT(room_settings, name), .min = 1, .required = true},
    {"scene", FIELD_TEXT, FIELD_AT(room_settings, scene_name)},
    {"unlisted", FIELD_BOOL, FIELD_AT(room_settings, unlisted)},
    {"clock", FIELD_CHOICE, FIELD_AT(room_settings, clock), .choices = room_clock_names},
    {"bots", FIELD_CHOICE, FIELD_AT(room_settings, bots), .choices = room_bots_names,
     .required = true},
    {"timeout", FIELD_NUMBER, FIELD_AT(room_settings, timeout_s), FIELD_RANGE(0, 1e6)},
    {"origin", FIELD_TEXT, FIELD_AT(room_settings, origin)},
    {"idle", FIELD_NUMBER, FIELD_AT(room_settings, idle_s), FIELD_RANGE(0, 1e6)},
    {"locked", FIELD_BOOL, FIELD_AT(room_settings, locked)},
    {"password", FIELD_TEXT, FIELD_AT(room_settings, password)},
};
static const field_table settings_table = {FIELD_ROWS(room_settings, settings_rows)};

static const field member_rows[] = {
    {"id", FIELD_INT, FIELD_AT(stored_member, id), FIELD_RANGE(1, INT32_MAX / 2), .required = true},
    {"name", FIELD_TEXT, FIELD_AT(stored_member, name)},
    {"token_hash", FIELD_CUSTOM, FIELD_AT(stored_member, token_hash), .custom = &hash_custom,
     .required = true},
    {"queue", FIELD_INT, FIELD_AT(stored_member, queue), COUNTING},
    {"person", FIELD_TEXT, FIELD_AT(stored_member, person.fingerprint)},
    {"proven", FIELD_BOOL, FIELD_AT(stored_member, person.is_proven)},
    {"verified", FIELD_BOOL, FIELD_AT(stored_member, person.is_verified)},
    {"fixed_name", FIELD_BOOL, FIELD_AT(stored_member, person.has_fixed_name)},
    {"program", FIELD_BOOL, FIELD_AT(stored_member, person.is_program)},
    {"muted", FIELD_BOOL, FIELD_AT(stored_member, is_muted)},
};
static const field_table member_table = {FIELD_ROWS(stored_member, member_rows)};

static const field seat_rows[] = {
    {"bat", FIELD_INT, FIELD_AT(stored_seat, bat), COUNTING, .required = true},
    {"member", FIELD_INT, FIELD_AT(stored_seat, member), COUNTING, .required = true},
};
static const field_table seat_table = {FIELD_ROWS(stored_seat, seat_rows)};

static const field sanction_rows[] = {
    {"id", FIELD_INT, FIELD_AT(sanction, id), COUNTING},
    {"name", FIELD_TEXT, FIELD_AT(sanction, name)},
    {"person", FIELD_TEXT, FIELD_AT(sanction, fingerprint)},
    {"ban", FIELD_BOOL, FIELD_AT(sanction, is_ban)},
};
static const field_table sanction_table = {FIELD_ROWS(sanction, sanction_rows)};

static const field history_rows[] = {
    {"bat", FIELD_INT, FIELD_AT(seat_history, bat), COUNTING, .required = true},
    {"person", FIELD_TEXT, FIELD_AT(seat_history, fingerprint)},
    {"stalled_ms", FIELD_INT64, FIELD_AT(seat_history, stalled_ms), COUNTING},
};
static const field_table history_table = {FIELD_ROWS(seat_history, history_rows)};

static const field state_rows[] = {
    {"settings", FIELD_OBJECT, FIELD_AT(room_state, settings), .table = &settings_table,
     .required = true},
    {"host", FIELD_INT, FIELD_AT(room_state, host), COUNTING},
    {"last_member", FIELD_INT, FIELD_AT(room_state, last_member_id), COUNTING},
    {"paused", FIELD_BOOL, FIELD_AT(room_state, paused)},
    {"members", FIELD_LIST, FIELD_AT(room_state, members), FIELD_COUNT(room_state, member_count),
     .table = &member_table},
    {"seats", FIELD_LIST, FIELD_AT(room_state, seats), FIELD_COUNT(room_state, seat_count),
     .table = &seat_table},
    {"sanctions", FIELD_LIST, FIELD_AT(room_state, sanctions),
     FIELD_COUNT(room_state, sanction_count), .table = &sanction_table, .max = SANCTIONS_MAX},
    {"played", FIELD_LIST, FIELD_AT(room_state, histories), FIELD_COUNT(room_state, history_count),
     .table = &history_table},
    {"run_by_people", FIELD_BOOL, FIELD_AT(room_state, is_run_by_people)},
    {"secret", FIELD_TEXT, FIELD_AT(room_state, secret)},
    {"match", FIELD_OBJECT, FIELD_AT(room_state, match), .table = &match_record_table},
    {"recording", FIELD_TEXT, FIELD_AT(room_state, recording)},
};
static const field_table state_table = {FIELD_ROWS(room_state, state_rows)};

void room_state_write(const room_state *state, buffer *out) {
    fields_write(&(field_writer){.out = out}, &state_table, state);
}

bool room_state_read(room_state *state, const char *text, size_t length, json_error *error) {
    *state = (room_state){0};
    cJSON *tree = json_parse(text, length, JSON_STRICT, NESTING_MAX, error);
    const bool read =
        tree && fields_read(&(field_reader){.error = error}, &state_table, tree, state);
    cJSON_Delete(tree);
    return read;
}

void room_state_release(room_state *state) {
    free(state->members);
    free(state->seats);
    free(state->sanctions);
    free(state->histories);
    match_clear(&state->match);
    *state = (room_state){0};
}
