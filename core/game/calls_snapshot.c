// The section of a game's snapshot that holds a referee's calls. docs/snapshots.md gives the
// layout.
#include "core/base/codec.h"
#include "core/game/game.h"

static bool pass_flag(codec *c, bool flag) {
    return pass_fixed(c, flag, 1) != 0;
}

static carom_vec2 pass_point(codec *c, carom_vec2 point) {
    point = pass_vec(c, point);
    codec_require(c, vec_in_range(point));
    return point;
}

static carom_id pass_bat(codec *c, const carom_model *scene, carom_id bat, carom_id least) {
    bat = pass_i32(c, bat);
    codec_require(c, bat >= least && bat < (carom_id)scene->bat_count);
    return bat;
}

static void pass_name(codec *c, char name[CALL_NAME_SIZE]) {
    const size_t length = pass_fixed(c, strlen(name), 1);
    codec_require(c, length < CALL_NAME_SIZE);
    for (size_t i = 0; i < length && codec_is_sound(c); i++) {
        name[i] = (char)pass_fixed(c, (uint8_t)name[i], 1);
    }
}

/// A hash takes in the text's digest, so it costs the same however long the text is.
static void pass_text(codec *c, call_text *text, size_t capacity) {
    const uint32_t size = pass_u32(c, text->size);
    if (size == 0) return;
    const char *bytes = carom_codec_bytes(c, text->bytes, size);
    if (codec_reads(c) && codec_is_sound(c)) {
        codec_require(c, carom_text_splice(text, 0, text->size, (input_text){bytes, size},
                                           capacity) == CAROM_OK);
    }
    pass_expected(c, text->digest, 8);
}

static watched_shot pass_shot(codec *c, const carom_model *scene, watched_shot shot) {
    if (!(shot.rolling = pass_flag(c, shot.rolling))) return shot;
    shot.bat = pass_bat(c, scene, shot.bat, 0);
    shot.ball = pass_i32(c, shot.ball);
    shot.ticks = pass_u32(c, shot.ticks);
    shot.still_ticks = pass_u32(c, shot.still_ticks);
    return shot;
}

static ball_in_hand pass_hand(codec *c, const carom_model *scene, ball_in_hand hand) {
    if (!(hand.is_given = pass_flag(c, hand.is_given))) return hand;
    hand.is_line = pass_flag(c, hand.is_line);
    hand.ball = pass_i32(c, hand.ball);
    hand.bat = pass_bat(c, scene, hand.bat, ANY_BAT);
    hand.from = pass_point(c, hand.from);
    hand.to = pass_point(c, hand.to);
    return hand;
}

static carom_box pass_box(codec *c, carom_box box) {
    const carom_vec2 least = pass_point(c, carom_vec(box.left, box.top));
    return box_between(least, pass_point(c, carom_vec(box.right, box.bottom)));
}

static void pass_timers(codec *c, game_calls *calls) {
    const size_t count = pass_fixed(c, calls->timers.count, 1);
    codec_require(c, count <= CALL_TIMERS_MAX);
    for (size_t i = 0; i < count && codec_is_sound(c); i++) {
        call_timer timer = codec_reads(c) ? (call_timer){0} : calls->timers.items[i];
        pass_name(c, timer.name);
        timer.ticks = pass_u32(c, timer.ticks);
        timer.visible = pass_flag(c, timer.visible);
        codec_require(c, timer.ticks > 0);
        if (codec_reads(c)) codec_require(c, ARRAY_PUSH(calls->timers, timer));
    }
}

static void pass_waiting_signals(codec *c, const carom_model *scene, game_calls *calls) {
    const size_t count = pass_u32(c, calls->signals.count - calls->reported);
    codec_require(c, count <= CALL_SIGNALS_MAX);
    for (size_t i = 0; i < count && codec_is_sound(c); i++) {
        game_signal signal = {0};
        if (!codec_reads(c)) signal = calls->signals.items[calls->reported + i];
        const uint64_t type = pass_fixed(c, signal.type, 1);
        signal.type = type < SIGNAL_TYPES ? (signal_type)type : SIGNAL_PLAY;
        signal.bat = pass_bat(c, scene, signal.bat, NO_ID);
        signal.ball = pass_i32(c, signal.ball);
        signal.button = (uint8_t)pass_fixed(c, signal.button, 1);
        signal.has_point = pass_flag(c, signal.has_point);
        if (signal.has_point) signal.point = pass_point(c, signal.point);
        pass_name(c, signal.name);
        pass_name(c, signal.text);
        codec_require(c, type < SIGNAL_TYPES && signal.button < CAROM_BUTTONS_MAX);
        if (codec_reads(c)) codec_require(c, ARRAY_PUSH(calls->signals, signal));
    }
}

bool carom_calls_are_made(const void *subject) {
    const game_calls *calls = &((const carom_game *)subject)->calls;
    return calls->memo.size > 0 || calls->has_turn_bat || calls->turn_is_spent || calls->has_view ||
           calls->shot.rolling || calls->hand.is_given || calls->message.size > 0 ||
           calls->card.size > 0 || calls->timers.count > 0 || calls->clock_is_stopped ||
           calls->signals.count > calls->reported;
}

void carom_calls_pass(codec *c, void *subject) {
    carom_game *game = subject;
    const carom_model *scene = game->scene;
    game_calls calls = game->calls;
    calls.has_turn_bat = pass_flag(c, calls.has_turn_bat);
    if (calls.has_turn_bat) calls.turn_bat = pass_bat(c, scene, calls.turn_bat, 0);
    calls.turn_is_spent = pass_flag(c, calls.turn_is_spent);
    calls.shot = pass_shot(c, scene, calls.shot);
    calls.hand = pass_hand(c, scene, calls.hand);
    calls.has_view = pass_flag(c, calls.has_view);
    if (calls.has_view) calls.view = pass_box(c, calls.view);
    calls.message_ticks = pass_u32(c, calls.message_ticks);
    pass_text(c, &calls.message, CALL_MESSAGE_SIZE);
    pass_text(c, &calls.card, CALL_CARD_SIZE);
    calls.memo_is_old = pass_flag(c, calls.memo_is_old);
    pass_text(c, &calls.memo, CALL_MEMO_SIZE);
    calls.clock_is_stopped = pass_flag(c, calls.clock_is_stopped);
    pass_timers(c, &calls);
    pass_waiting_signals(c, scene, &calls);
    if (codec_reads(c)) game->calls = calls;
}
