// What a referee has called, as every state shows it.
#include <string.h>

#include "protocol/wire/calls.h"

const char *const signal_names[SIGNAL_TYPES] = {
    [SIGNAL_PLAY] = "play",   [SIGNAL_SHOT] = "shot",     [SIGNAL_REST] = "rest",
    [SIGNAL_PLACE] = "place", [SIGNAL_PRESS] = "press",   [SIGNAL_RELEASE] = "release",
    [SIGNAL_TIMER] = "timer", [SIGNAL_EFFECT] = "effect",
};

static void put_id(buffer *out, const char *lead, carom_id id) {
    if (id < 0) return;
    decimal_put_text(out, lead);
    decimal_put_integer(out, id);
}

static void put_string(buffer *out, const char *lead, const char *text) {
    decimal_put_text(out, lead);
    json_append_string(out, text);
}

static void put_numbers(buffer *out, const char *lead, decimal_grid grid, const double *numbers,
                        size_t count) {
    decimal_put_text(out, lead);
    for (size_t i = 0; i < count; i++) {
        decimal_put_text(out, i == 0 ? "[" : ",");
        decimal_put(out, grid, numbers[i]);
    }
    decimal_put_text(out, "]");
}

static void put_point(buffer *out, const char *lead, decimal_grid grid, carom_vec2 point) {
    put_numbers(out, lead, grid, (const double[]){point.x, point.y}, 2);
}

static void put_box(buffer *out, const char *lead, decimal_grid grid, carom_box box) {
    put_numbers(out, lead, grid, (const double[]){box.left, box.top, box.right, box.bottom}, 4);
}

void signal_write(const game_signal *signal, const carom_model *scene, decimal_grid length,
                  buffer *out) {
    put_id(out, ",\"bat\":", signal->bat);
    put_id(out, ",\"ball\":", signal->ball);
    if (signal->type == SIGNAL_PRESS || signal->type == SIGNAL_RELEASE) {
        put_string(out, ",\"button\":", scene->buttons[signal->button].name);
    }
    if (*signal->name) put_string(out, ",\"name\":", signal->name);
    if (*signal->text) put_string(out, ",\"text\":", signal->text);
    if (signal->has_point) put_point(out, ",\"point\":", length, signal->point);
}

static void put_hand(buffer *out, const ball_in_hand *hand, decimal_grid length) {
    decimal_put_text(out, ",\"hand\":{\"ball\":");
    decimal_put_integer(out, hand->ball);
    put_id(out, ",\"bat\":", hand->bat);
    if (hand->is_line) {
        put_point(out, ",\"from\":", length, hand->from);
        put_point(out, ",\"to\":", length, hand->to);
    } else {
        put_box(out, ",\"area\":", length, box_between(hand->from, hand->to));
    }
    decimal_put_text(out, "}");
}

static void put_card(buffer *out, const call_text *card) {
    char cells[CALL_CARD_SIZE];
    memcpy(cells, card->bytes, card->size + 1);
    const char *lead = ",\"card\":{\"title\":";
    bool has_rows = false;
    for (char *cell = cells; lead;) {
        char *end = cell;
        while (*end && *end != '\n' && (*end != '\t' || !has_rows)) end++;
        const char after = *end;
        *end = '\0';
        put_string(out, lead, cell);
        lead = !after ? NULL : after == '\t' ? "," : has_rows ? "],[" : ",\"rows\":[[";
        has_rows |= after == '\n';
        cell = end + 1;
    }
    decimal_put_text(out, has_rows ? "]]}" : ",\"rows\":[]}");
}

static void put_timers(buffer *out, const game_calls *calls, double tick_rate, decimal_grid clock) {
    bool has_any = false;
    for (size_t i = 0; i < calls->timers.count; i++) {
        const call_timer *timer = &calls->timers.items[i];
        if (!timer->visible) continue;
        put_string(out, has_any ? "," : ",\"timers\":{", timer->name);
        decimal_put_text(out, ":");
        decimal_put(out, clock, timer->ticks / tick_rate);
        has_any = true;
    }
    if (has_any) decimal_put_text(out, "}");
}

void calls_write(const carom_game *game, decimal_grid length, decimal_grid clock, buffer *out) {
    const game_calls *calls = carom_game_calls(game);
    if (calls->has_turn_bat) put_id(out, ",\"turn_bat\":", carom_game_turn_bat(game));
    if (calls->hand.is_given) put_hand(out, &calls->hand, length);
    if (calls->message.size > 0) put_string(out, ",\"message\":", calls->message.bytes);
    if (calls->card.size > 0) put_card(out, &calls->card);
    if (calls->has_view) put_box(out, ",\"view\":", length, calls->view);
    if (calls->timers.count > 0) {
        put_timers(out, calls, carom_game_model(game)->world.tick_rate, clock);
    }
}
