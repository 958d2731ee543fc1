#include "protocol/recording/recording.h"

#include <string.h>

#include "core/base/codec.h"
#include "core/game/calls.h"

// As in PNG, the first and last bytes show up a transfer that took the file for text.
static const char MAGIC[RECORDING_MAGIC_SIZE] = {'\x89', 'C', 'A', 'R', 'O', 'M', '\r', '\n'};

enum { CHECKSUM_SIZE = 4, VARINT_SIZE_MAX = 10 };

// ---- Values -------------------------------------------------------------------------------------

static void append_to_buffer(void *out, const void *bytes, size_t size) {
    buffer_append(out, bytes, size);
}

static codec writing(buffer *out) {
    return (codec){CODEC_APPEND, .out = (void *)out, .append = append_to_buffer};
}

static codec reading(span bytes) {
    return codec_reading(bytes.data, bytes.size);
}

static span unread(const codec *c) {
    return (span){(const char *)c->in + c->at, c->size - c->at};
}

static span pass_bytes(codec *c, span bytes) {
    bytes.data = carom_codec_bytes(c, bytes.data, bytes.size);
    return c->ran_out ? (span){"", 0} : bytes;
}

/// LEB128: seven bits a byte, lowest first, with the top bit set in all but the last.
static uint64_t pass_uint(codec *c, uint64_t value) {
    uint64_t result = 0;
    for (int i = 0; i < VARINT_SIZE_MAX; i++, value >>= 7) {
        const uint64_t byte = pass_fixed(c, (value & 127) | (value > 127 ? 128 : 0), 1);
        result |= (byte & 127) << (7 * i);
        if (byte < 128) return result;
    }
    c->is_wrong = true;
    return 0;
}

/// Zigzag: 0, -1, 1, -2 and so on count as 0, 1, 2, 3.
static int32_t pass_int(codec *c, int32_t value) {
    const uint64_t coded = pass_uint(c, value < 0 ? ~((uint32_t)value << 1) : (uint32_t)value << 1);
    c->is_wrong |= coded > UINT32_MAX;
    return (int32_t)(uint32_t)(coded & 1 ? ~(coded >> 1) : coded >> 1);
}

static span pass_span(codec *c, span bytes) {
    const uint64_t size = pass_uint(c, bytes.size);
    return pass_bytes(c, (span){bytes.data, size < SIZE_MAX ? (size_t)size : SIZE_MAX});
}

static void pass_text(codec *c, char *text, size_t capacity) {
    const span passed = pass_span(c, (span){text, codec_reads(c) ? 0 : strlen(text)});
    c->is_wrong |= passed.size >= capacity;
    if (!codec_reads(c) || c->is_wrong) return;
    memcpy(text, passed.data, passed.size);
    text[passed.size] = '\0';
}

// ---- Frames -------------------------------------------------------------------------------------
// A record is its type, its body's size, a check of those two, the body, and a checksum of it all.
// Without the first check, a damaged size that points past the end would pass for a cut.

/// 32-bit FNV-1a. Each of its steps is one to one, so a change to one byte always shows.
static uint32_t checksum(const char *bytes, size_t size) {
    uint32_t sum = 0x811c9dc5;
    for (size_t i = 0; i < size; i++) sum = (sum ^ (uint8_t)bytes[i]) * 0x01000193;
    return sum;
}

/// Makes a record of what `out` holds from `start` on.
static void frame(buffer *out, size_t start, record_type type) {
    const size_t size = out->length - start;
    codec c = writing(out);
    pass_fixed(&c, type, 1);
    pass_uint(&c, size);
    if (out->failed) return;
    char *body = out->data + start, lead[1 + VARINT_SIZE_MAX + 1];
    const size_t checked = out->length - start - size;
    memcpy(lead, body + size, checked);
    lead[checked] = (char)checksum(lead, checked);

    pass_fixed(&c, 0, 1);
    if (out->failed) return;
    body = out->data + start;
    memmove(body + checked + 1, body, size);
    memcpy(body, lead, checked + 1);
    pass_fixed(&c, checksum(body, out->length - start), CHECKSUM_SIZE);
}

void record_put(buffer *out, record_type type, span body) {
    const size_t start = out->length;
    buffer_append(out, body.data, body.size);
    frame(out, start, type);
}

static record_status take(span *rest, record *out, bool verify) {
    if (rest->size == 0) return RECORD_NONE;
    codec c = reading(*rest);
    out->type = (record_type)pass_fixed(&c, 0, 1);
    const uint64_t size = pass_uint(&c, 0);
    const uint8_t check = (uint8_t)checksum(rest->data, c.at);
    const bool lead_holds = pass_fixed(&c, 0, 1) == check;
    if (c.ran_out) return RECORD_CUT;
    if (c.is_wrong || !lead_holds) return RECORD_DAMAGED;
    if (size > c.size - c.at) return RECORD_CUT;

    out->body = pass_bytes(&c, (span){NULL, (size_t)size});
    const size_t summed = c.at;
    const uint64_t sum = pass_fixed(&c, 0, CHECKSUM_SIZE);
    if (c.ran_out) return RECORD_CUT;
    if (verify && sum != checksum(rest->data, summed)) return RECORD_DAMAGED;
    *rest = unread(&c);
    return RECORD_READ;
}

record_status record_take(span *rest, record *out) {
    return take(rest, out, true);
}

record_status record_retake(span *rest, record *out) {
    return take(rest, out, false);
}

// ---- The head, the end and the clock ------------------------------------------------------------

static void pass_head(codec *c, record_head *head) {
    head->format = pass_uint(c, head->format);
    head->physics = pass_uint(c, head->physics);
    head->started_ms = pass_uint(c, head->started_ms);
    head->unlisted = pass_uint(c, head->unlisted) & 1;
    pass_text(c, head->previous, sizeof head->previous);
}

void record_put_head(buffer *out, record_head head) {
    buffer_append(out, MAGIC, sizeof MAGIC);
    const size_t start = out->length;
    codec c = writing(out);
    pass_head(&c, &head);
    frame(out, start, RECORD_HEAD);
}

record_status record_take_head(span *rest, record_head *head) {
    *head = (record_head){0};
    const size_t known = rest->size < sizeof MAGIC ? rest->size : sizeof MAGIC;
    if (known > 0 && memcmp(rest->data, MAGIC, known) != 0) return RECORD_FOREIGN;
    if (rest->size <= sizeof MAGIC) return RECORD_CUT;
    *rest = (span){rest->data + known, rest->size - known};

    record first;
    const record_status status = record_take(rest, &first);
    if (status != RECORD_READ) return status;
    if (first.type != RECORD_HEAD) return RECORD_DAMAGED;
    codec c = reading(first.body);
    pass_head(&c, head);
    if (head->format > RECORDING_FORMAT) return RECORD_TOO_NEW;
    return codec_is_sound(&c) && head->format > 0 ? RECORD_READ : RECORD_DAMAGED;
}

static void pass_end(codec *c, record_end *end) {
    end->fate = (recording_fate)pass_fixed(c, end->fate, 1);
    pass_text(c, end->next, sizeof end->next);
    end->summary = pass_span(c, end->summary);
}

void record_put_end(buffer *out, record_end end, uint64_t offset) {
    const size_t start = out->length;
    codec c = writing(out);
    pass_end(&c, &end);
    pass_fixed(&c, offset, 8);
    frame(out, start, RECORD_END);
}

bool record_read_end(span body, record_end *end) {
    *end = (record_end){0};
    codec c = reading(body);
    pass_end(&c, end);
    return codec_is_sound(&c);
}

uint64_t record_end_offset(const char trailer[RECORDING_TRAILER_SIZE]) {
    codec c = codec_reading(trailer, RECORDING_TRAILER_SIZE);
    return pass_fixed(&c, 0, 8);
}

void record_put_clock(buffer *out, uint64_t time_ms) {
    const size_t start = out->length;
    codec c = writing(out);
    pass_uint(&c, time_ms);
    frame(out, start, RECORD_CLOCK);
}

bool record_read_clock(span body, uint64_t *time_ms) {
    codec c = reading(body);
    const uint64_t read = pass_uint(&c, 0);
    if (codec_is_sound(&c)) *time_ms = read;
    return codec_is_sound(&c);
}

// ---- Keyframes ----------------------------------------------------------------------------------

static void pass_keyframe(codec *c, record_keyframe *keyframe) {
    keyframe->is_break = pass_uint(c, keyframe->is_break) & 1;
    keyframe->tick = pass_uint(c, keyframe->tick);
    keyframe->hash = pass_fixed(c, keyframe->hash, 8);
}

void record_put_keyframe(buffer *out, const carom_game *game, bool is_break) {
    const size_t start = out->length, size = carom_game_snapshot(game, NULL, 0);
    codec c = writing(out);
    pass_keyframe(&c, &(record_keyframe){.is_break = is_break,
                                         .tick = carom_world_tick(carom_game_world(game)),
                                         .hash = carom_game_hash(game)});
    pass_uint(&c, size);
    char *room = buffer_reserve(out, size);
    if (room) buffer_commit(out, carom_game_snapshot(game, room, size));
    frame(out, start, RECORD_KEYFRAME);
}

bool record_read_keyframe(span body, record_keyframe *keyframe) {
    *keyframe = (record_keyframe){0};
    codec c = reading(body);
    pass_keyframe(&c, keyframe);
    keyframe->snapshot = pass_span(&c, keyframe->snapshot);
    return codec_is_sound(&c) && keyframe->tick <= INT64_MAX / 2;
}

// ---- Inputs -------------------------------------------------------------------------------------

static void pass_ball(codec *c, model_ball *ball) {
    if (codec_reads(c)) *ball = carom_model_ball_defaults();
    carom_pass_ball(c, &ball->body);
    ball->scores = pass_uint(c, ball->scores) & 1;
    pass_text(c, ball->color, sizeof ball->color);
    // The tail is left out unless it is needed.
    if (codec_reads(c) ? c->at < c->size : model_ball_is_extended(ball)) {
        carom_pass_model_ball_extension(c, ball, CAROM_SOLVER_CONTINUOUS);
    }
}

static void pass_bat(codec *c, bat_definition *bat) {
    const bat_definition base = carom_model_bat_defaults().body;
    if (codec_reads(c)) *bat = base;
    carom_pass_changes(c, CAROM_BAT, bat, &base, CAROM_SOLVER_CONTINUOUS);
}

static void pass_added_joint(codec *c, model_joint *joint) {
    if (codec_reads(c)) *joint = carom_model_joint_defaults();
    pass_joint(c, &joint->body);
    joint->visible = pass_uint(c, joint->visible) & 1;
    pass_text(c, joint->color, sizeof joint->color);
}

static void pass_controls(codec *c, carom_controls *controls) {
    controls->size = sizeof *controls;
    controls->given = (uint32_t)pass_uint(c, controls->given);
    if (controls->given & CAROM_CONTROL_TARGET) controls->target = pass_vec(c, controls->target);
    if (controls->given & CAROM_CONTROL_BUTTONS) {
        controls->buttons = (uint32_t)pass_uint(c, controls->buttons);
        controls->pressed = (uint32_t)pass_uint(c, controls->pressed);
    }
    if (controls->given & CAROM_CONTROL_MOVE) controls->move = pass_vec(c, controls->move);
    if (controls->given & CAROM_CONTROL_SHOT) {
        controls->shot.ball = pass_int(c, controls->shot.ball);
        controls->shot.velocity = pass_vec(c, controls->shot.velocity);
        controls->shot.tip = pass_vec(c, controls->shot.tip);
    }
    if (controls->given & CAROM_CONTROL_PLACE) controls->place = pass_vec(c, controls->place);
}

enum {
    ID = 1 << 0,
    ON = 1 << 1,
    SCORE = 1 << 2,
    SEED = 1 << 3,
    POINT = 1 << 4,
    VELOCITY = 1 << 5,
    CONTROLS = 1 << 6,
    BALL = 1 << 7,
    BAT = 1 << 8,
    JOINT = 1 << 9,
    CORNER = 1 << 10,
    TEXT = 1 << 11,
};

static const unsigned fields_of[] = {
    [CAROM_INPUT_TARGET] = ID | POINT,
    [CAROM_INPUT_PRESENT] = ID | ON,
    [CAROM_INPUT_RESTART] = 0,
    [CAROM_INPUT_RESET] = SEED,
    [CAROM_INPUT_ADD_BALL] = BALL,
    [CAROM_INPUT_PLACE_BALL] = ID | POINT | VELOCITY,
    [CAROM_INPUT_REMOVE_BALL] = ID,
    [CAROM_INPUT_SWITCH_WALL] = ID | ON,
    [CAROM_INPUT_GRAVITY] = POINT,
    [CAROM_INPUT_SCORE] = ID | SCORE,
    [CAROM_INPUT_END] = ID,
    [CAROM_INPUT_CONTROLS] = ID | CONTROLS,
    [CAROM_INPUT_PUSH_BALL] = ID | VELOCITY,
    [CAROM_INPUT_PUSH_BAT] = ID | VELOCITY,
    [CAROM_INPUT_SET_BALL] = ID | BALL,
    [CAROM_INPUT_SET_BAT] = ID | BAT,
    [CAROM_INPUT_PLACE_BAT] = ID | POINT,
    [CAROM_INPUT_ADD_JOINT] = JOINT,
    [CAROM_INPUT_REMOVE_JOINT] = ID,
    [CAROM_INPUT_SWITCH_ZONE] = ID | ON,
    [CAROM_INPUT_TURN] = ID | ON,
    [CAROM_INPUT_HAND] = ID | ON | SCORE | POINT | CORNER,
    [CAROM_INPUT_PARK] = ID | ON,
    [CAROM_INPUT_MESSAGE] = SCORE | TEXT,
    [CAROM_INPUT_CARD] = TEXT,
    [CAROM_INPUT_VIEW] = ON | POINT | CORNER,
    [CAROM_INPUT_TIMER] = ON | SCORE | TEXT,
    [CAROM_INPUT_EFFECT] = ON | POINT | TEXT,
    [CAROM_INPUT_COUNTDOWN] = SCORE,
    [CAROM_INPUT_LIVES] = SCORE,
    [CAROM_INPUT_DRAW] = 0,
    [CAROM_INPUT_MEMO] = ID | ON | SCORE | TEXT,
    [CAROM_INPUT_CLOCK] = ON,
};

enum { INPUT_TYPE_COUNT = sizeof fields_of / sizeof *fields_of };

static void pass_input(codec *c, game_input *input, input_payload *payload) {
    const uint64_t type = pass_uint(c, input->type);
    c->is_wrong |= type >= INPUT_TYPE_COUNT;
    if (c->is_wrong) return;
    input->type = (unsigned)type;
    const unsigned fields = fields_of[type];
    if (fields & ID) input->id = pass_int(c, input->id);
    if (fields & ON) input->on = pass_uint(c, input->on) & 1;
    if (fields & SCORE) input->score = pass_int(c, input->score);
    if (fields & SEED) input->seed = pass_uint(c, input->seed);
    if (fields & POINT) input->point = pass_vec(c, input->point);
    if (fields & VELOCITY) input->velocity = pass_vec(c, input->velocity);
    if (fields & BALL) pass_ball(c, &payload->ball);
    if (fields & BAT) pass_bat(c, &payload->bat);
    if (fields & JOINT) pass_added_joint(c, &payload->joint);
    if (fields & CONTROLS) pass_controls(c, &input->controls);
    if (fields & CORNER) input->corner = pass_vec(c, input->corner);
    if (fields & TEXT) {
        const span text = pass_span(c, (span){input->text.bytes, input->text.size});
        input->text = (input_text){text.data, text.size};
    }
}

void record_put_input(buffer *out, const game_input *input) {
    const size_t start = out->length;
    game_input copy = *input;
    input_payload payload = {0};
    if (fields_of[input->type] & BALL) payload.ball = *input->ball;
    if (fields_of[input->type] & BAT) payload.bat = *input->bat;
    if (fields_of[input->type] & JOINT) payload.joint = *input->joint;
    codec c = writing(out);
    pass_input(&c, &copy, &payload);
    frame(out, start, RECORD_INPUT);
}

bool record_read_input(span body, game_input *input, input_payload *payload) {
    *input = (game_input){.payload = payload};
    codec c = reading(body);
    pass_input(&c, input, payload);
    return codec_is_sound(&c);
}

bool record_is_too_new(record refused) {
    if (refused.type != RECORD_INPUT) return refused.type > RECORD_END;
    codec c = reading(refused.body);
    return pass_uint(&c, 0) >= INPUT_TYPE_COUNT;
}

// ---- Outcomes -----------------------------------------------------------------------------------

static int pass_team(codec *c, int team, size_t team_count) {
    team = pass_int(c, team);
    c->is_wrong |= team < CAROM_NO_TEAM || team >= (int)team_count;
    return team;
}

static void pass_match(codec *c, carom_match *match, size_t team_count) {
    const uint64_t phase = pass_uint(c, match->phase);
    c->is_wrong |= phase > CAROM_PHASE_OVER;
    if (!c->is_wrong) match->phase = (carom_phase)phase;
    match->winner = pass_team(c, match->winner, team_count);
    match->turn = pass_team(c, match->turn, team_count);
    match->lives = pass_int(c, match->lives);
    for (size_t i = 0; i < team_count; i++) match->score[i] = pass_int(c, match->score[i]);
}

/// Returns whether this release knows the event's type.
static bool pass_event(codec *c, carom_game_event *event, size_t team_count) {
    const uint64_t type = pass_uint(c, event->type);
    if (type <= CAROM_GAME_OVER) event->type = (carom_game_event_type)type;
    event->team = pass_team(c, event->team, team_count);
    event->ball = pass_int(c, event->ball);
    event->other = pass_int(c, event->other);
    return type <= CAROM_GAME_OVER;
}

void record_put_outcome(buffer *out, const carom_game *game, const carom_report *report) {
    const size_t start = out->length, team_count = carom_game_model(game)->team_count;
    codec c = writing(out);
    carom_match match = carom_game_match(game);
    pass_match(&c, &match, team_count);
    pass_uint(&c, report->event_count);
    for (size_t i = 0; i < report->event_count; i++) {
        carom_game_event event = report->events[i];
        pass_event(&c, &event, team_count);
    }
    frame(out, start, RECORD_OUTCOME);
}

bool record_read_outcome(span body, size_t team_count, carom_match *match, buffer *events) {
    codec c = reading(body);
    carom_match read = *match;
    pass_match(&c, &read, team_count);
    for (uint64_t count = pass_uint(&c, 0); count > 0 && codec_is_sound(&c); count--) {
        carom_game_event event = {0};
        if (pass_event(&c, &event, team_count) && codec_is_sound(&c)) {
            buffer_append(events, &event, sizeof event);
        }
    }
    if (codec_is_sound(&c)) *match = read;
    return codec_is_sound(&c);
}

// ---- Ticks --------------------------------------------------------------------------------------

static void pass_target(codec *c, game_input *target) {
    target->id = pass_int(c, target->id);
    target->point = pass_vec(c, target->point);
}

void record_gather_target(buffer *targets, const game_input *target) {
    game_input copy = *target;
    codec c = writing(targets);
    pass_target(&c, &copy);
}

bool record_take_target(span *targets, game_input *target) {
    *target = (game_input){.type = CAROM_INPUT_TARGET};
    codec c = reading(*targets);
    pass_target(&c, target);
    if (codec_is_sound(&c)) *targets = unread(&c);
    return codec_is_sound(&c);
}

void record_put_tick(buffer *out, uint64_t hash, span targets) {
    const size_t start = out->length;
    codec c = writing(out);
    pass_fixed(&c, record_short_hash(hash), 2);
    pass_bytes(&c, targets);
    frame(out, start, RECORD_TICK);
}

bool record_read_tick(span body, uint16_t *short_hash, span *targets) {
    codec c = reading(body);
    *short_hash = (uint16_t)pass_fixed(&c, 0, 2);
    *targets = unread(&c);
    return codec_is_sound(&c);
}
