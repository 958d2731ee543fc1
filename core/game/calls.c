// A referee's calls: taking them as inputs, and running their clocks.
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

const game_calls *carom_game_calls(const carom_game *game) {
    return &game->calls;
}

const model_ball *carom_game_ball_model(const carom_game *game, size_t index) {
    return game->balls[index].def;
}

bool carom_game_seed(const carom_game *game, uint64_t *seed) {
    if (game->state.seeded) *seed = game->state.random;
    return game->state.seeded;
}

// ---- Texts and signals --------------------------------------------------------------------------

static void clear_text(call_text *text) {
    free(text->bytes);
    *text = (call_text){0};
}

carom_status carom_text_splice(call_text *text, size_t at, size_t removed, input_text added,
                               size_t capacity) {
    if (at > text->size || removed > text->size - at) return CAROM_OUT_OF_RANGE;
    const size_t tail = text->size - at - removed, size = at + added.size + tail;
    if (size >= capacity) return CAROM_OUT_OF_RANGE;
    if (size == 0) {
        clear_text(text);
        return CAROM_OK;
    }
    char *bytes = text->bytes && size <= text->size ? text->bytes : realloc(text->bytes, size + 1);
    if (!bytes) return CAROM_NO_MEMORY;
    memmove(bytes + at + added.size, bytes + at + removed, tail);
    if (added.size > 0) memcpy(bytes + at, added.bytes, added.size);
    bytes[size] = '\0';
    *text = (call_text){bytes, (uint32_t)size, UINT64_C(0xcbf29ce484222325)}; // FNV-1a.
    for (size_t i = 0; i < size; i++) {
        text->digest = (text->digest ^ (uint8_t)bytes[i]) * UINT64_C(0x100000001b3);
    }
    return CAROM_OK;
}

static carom_status replace_text(call_text *text, input_text with, size_t capacity) {
    return carom_text_splice(text, 0, text->size, with, capacity);
}

/// Copies `text` up to its first tab, and moves it past that.
static bool take_name(input_text *text, char name[CALL_NAME_SIZE]) {
    size_t length = 0;
    while (length < text->size && text->bytes[length] != '\t') length++;
    if (length >= CALL_NAME_SIZE) return false;
    memset(name, 0, CALL_NAME_SIZE);
    if (text->size == 0) return true;
    memcpy(name, text->bytes, length);
    length += length < text->size;
    *text = (input_text){text->bytes + length, text->size - length};
    return true;
}

bool carom_calls_signal(carom_game *game, game_signal signal) {
    game_calls *calls = &game->calls;
    return calls->signals.count - calls->reported < CALL_SIGNALS_MAX &&
           ARRAY_PUSH(calls->signals, signal);
}

// ---- Inputs -------------------------------------------------------------------------------------

static carom_status set_turn(carom_game *game, const game_input *input) {
    const carom_model *scene = game->scene;
    const size_t count = input->on ? scene->bat_count : scene->team_count;
    const bool is_everyone = !input->on && input->id == CAROM_NO_TEAM;
    if (!is_everyone && (size_t)input->id >= count) return CAROM_NO_SUCH_ID;
    if (game->state.phase == CAROM_PHASE_OVER) return CAROM_OK;
    carom_hand_put_down(game);
    game->state.turn = input->on ? scene->bats[input->id].team : input->id;
    game->state.shot = (game_shot){0};
    game->calls.has_turn_bat = input->on;
    game->calls.turn_bat = input->on ? input->id : 0;
    game->calls.turn_is_spent = false;
    carom_turns_show_bats(game);
    return CAROM_OK;
}

static carom_status park_ball(carom_game *game, const game_input *input) {
    carom_ball ball;
    carom_status status = carom_ball_get(game->world, input->id, &ball);
    if (status != CAROM_OK) return status;
    status = carom_ball_set_presence(game->world, ball.id, input->on ? CAROM_HELD : CAROM_OUT);
    if (status != CAROM_OK) return status;
    carom_hand_forget(game, ball.id);
    return carom_ball_place(game->world, ball.id, ball.position, carom_vec(0.0, 0.0));
}

static carom_status show_message(game_calls *calls, const game_input *input) {
    const carom_status status = replace_text(&calls->message, input->text, CALL_MESSAGE_SIZE);
    if (status == CAROM_OK) calls->message_ticks = input->text.size ? (uint32_t)input->score : 0;
    return status;
}

static carom_status set_view(game_calls *calls, const game_input *input) {
    if (!vec_in_range(input->point) || !vec_in_range(input->corner)) return CAROM_OUT_OF_RANGE;
    calls->has_view = input->on;
    calls->view = box_between(input->point, input->corner);
    return CAROM_OK;
}

static void drop_timer(game_calls *calls, size_t index) {
    call_timer *timer = &calls->timers.items[index];
    calls->timers.count -= 1;
    memmove(timer, timer + 1, (calls->timers.count - index) * sizeof *timer);
}

static carom_status set_timer(game_calls *calls, const game_input *input) {
    call_timer timer = {.ticks = (uint32_t)input->score, .visible = input->on};
    input_text name = input->text;
    if (!take_name(&name, timer.name)) return CAROM_OUT_OF_RANGE;
    for (size_t i = calls->timers.count; i-- > 0;) {
        if (strcmp(calls->timers.items[i].name, timer.name) == 0) drop_timer(calls, i);
    }
    if (timer.ticks == 0) return CAROM_OK;
    if (calls->timers.count == CALL_TIMERS_MAX) return CAROM_OUT_OF_RANGE;
    return ARRAY_PUSH(calls->timers, timer) ? CAROM_OK : CAROM_NO_MEMORY;
}

static carom_status play_effect(carom_game *game, const game_input *input) {
    game_signal effect = {SIGNAL_EFFECT, NO_ID, NO_ID, .has_point = input->on, input->point};
    input_text text = input->text;
    const bool is_taken = vec_in_range(input->point) && take_name(&text, effect.name) &&
                          take_name(&text, effect.text) && carom_calls_signal(game, effect);
    return is_taken ? CAROM_OK : CAROM_OUT_OF_RANGE;
}

static carom_status set_lives(carom_game *game, const game_input *input) {
    if (!game->scene->has_rules || game->scene->rules.lives == 0) return CAROM_UNSUPPORTED;
    if (input->score < 0) return CAROM_OUT_OF_RANGE;
    game->state.lives = input->score;
    return CAROM_OK;
}

static carom_status edit_memo(game_calls *calls, const game_input *input) {
    const carom_status status = carom_text_splice(
        &calls->memo, (uint32_t)input->id, (uint32_t)input->score, input->text, CALL_MEMO_SIZE);
    if (status == CAROM_OK && input->on) calls->memo_is_old = false;
    return status;
}

carom_status carom_calls_input(carom_game *game, const game_input *input) {
    game_calls *calls = &game->calls;
    switch (input->type) {
    case CAROM_INPUT_TURN:
        return set_turn(game, input);
    case CAROM_INPUT_HAND:
        return carom_hand_give(game, input);
    case CAROM_INPUT_PARK:
        return park_ball(game, input);
    case CAROM_INPUT_MESSAGE:
        return show_message(calls, input);
    case CAROM_INPUT_CARD:
        return replace_text(&calls->card, input->text, CALL_CARD_SIZE);
    case CAROM_INPUT_VIEW:
        return set_view(calls, input);
    case CAROM_INPUT_TIMER:
        return set_timer(calls, input);
    case CAROM_INPUT_EFFECT:
        return play_effect(game, input);
    case CAROM_INPUT_COUNTDOWN:
        return carom_match_interrupt(game, (uint32_t)input->score);
    case CAROM_INPUT_LIVES:
        return set_lives(game, input);
    case CAROM_INPUT_CLOCK:
        calls->clock_is_stopped = !input->on;
        return CAROM_OK;
    case CAROM_INPUT_DRAW:
        carom_match_end(game, CAROM_NO_TEAM);
        return CAROM_OK;
    case CAROM_INPUT_MEMO:
        return edit_memo(calls, input);
    default:
        return CAROM_UNSUPPORTED;
    }
}

// ---- Steps and restarts -------------------------------------------------------------------------

void carom_calls_begin_step(game_calls *calls) {
    calls->early = calls->signals.count - calls->reported;
    if (calls->reported == 0) return;
    game_signal *signals = calls->signals.items;
    calls->signals.count -= calls->reported;
    memmove(signals, signals + calls->reported, calls->signals.count * sizeof *signals);
    calls->reported = 0;
}

static void run_timers(carom_game *game) {
    game_calls *calls = &game->calls;
    for (size_t i = 0; i < calls->timers.count;) {
        call_timer *timer = &calls->timers.items[i];
        if (--timer->ticks > 0) {
            i++;
            continue;
        }
        game_signal signal = {SIGNAL_TIMER, NO_ID, NO_ID};
        memcpy(signal.name, timer->name, sizeof signal.name);
        carom_calls_signal(game, signal);
        drop_timer(calls, i);
    }
}

void carom_calls_end_step(carom_game *game) {
    game_calls *calls = &game->calls;
    if (game->state.phase != CAROM_PHASE_WAITING) run_timers(game);
    if (calls->message_ticks > 0 && --calls->message_ticks == 0) clear_text(&calls->message);
    calls->reported = calls->signals.count;
}

void carom_calls_end_play(game_calls *calls) {
    calls->has_turn_bat = calls->turn_is_spent = false;
    calls->shot = (watched_shot){0};
    calls->hand = (ball_in_hand){0};
    calls->timers.count = 0;
}

void carom_calls_restart(game_calls *calls, bool keeps_memo) {
    carom_calls_end_play(calls);
    clear_text(&calls->message);
    clear_text(&calls->card);
    if (!keeps_memo) clear_text(&calls->memo);
    calls->memo_is_old = calls->memo.size > 0;
    calls->message_ticks = 0;
    calls->has_view = calls->clock_is_stopped = false;
    calls->signals.count = calls->reported;
}

void carom_calls_release(game_calls *calls) {
    carom_calls_restart(calls, false);
    free(calls->timers.items);
    free(calls->signals.items);
}
