// Turning the commands of a referee into inputs.
#include <cjson/cJSON.h>
#include <string.h>

#include "protocol/wire/calls.h"

#define WRONG(place, ...) refuse(refusal, ERROR_BAD_MESSAGE, place, __VA_ARGS__)

static input_text text_of(const char *text) {
    return (input_text){text, strlen(text)};
}

static void set_region(game_input *input, carom_box box) {
    input->point = carom_vec(box.left, box.top);
    input->corner = carom_vec(box.right, box.bottom);
}

static void set_ticks(command *command, const command_context *context) {
    const double ticks = carom_scene_ticks(context->scene, command->call.seconds);
    command->input.score = (int32_t)fmin(ticks, INT32_MAX);
}

static bool check_bat(const call_fields *call, const carom_model *scene, refusal *refusal) {
    return !call->has_bat || (size_t)call->bat < scene->bat_count ||
           WRONG("bat", "the scene has no such bat");
}

/// Tabs part the pieces of an input's text.
static bool check_name(const char *text, const char *place, refusal *refusal) {
    return !strchr(text, '\t') || WRONG(place, "must not hold a tab");
}

bool call_resolve_turn(command *command, const command_context *context, refusal *refusal) {
    const call_fields *call = &command->call;
    if (!command_resolve_team(command, context, refusal)) return false;
    if (!call->has_bat) return true;
    if (!check_bat(call, context->scene, refusal)) return false;
    if (*command->team && context->scene->bats[call->bat].team != command->input.id) {
        return WRONG("bat", "is not on that team");
    }
    command->input.id = call->bat;
    command->input.on = true;
    return true;
}

bool call_resolve_hand(command *command, const command_context *context, refusal *refusal) {
    const call_fields *call = &command->call;
    game_input *input = &command->input;
    carom_ball ball;
    const carom_status found = carom_ball_get(carom_game_world(context->game), input->id, &ball);
    if (!command_check_status(found, "ball", refusal) ||
        !check_bat(call, context->scene, refusal)) {
        return false;
    }
    if (input->on != call->has_to) return WRONG(input->on ? "to" : "from", "is missing");
    if (input->on && call->has_box) return WRONG("area", "does not go with \"from\" and \"to\"");
    const carom_vec2 size = context->scene->world.size;
    const double r = ball.radius;
    if (!input->on) {
        set_region(input, call->has_box ? call->box : (carom_box){r, r, size.x - r, size.y - r});
    }
    input->score = call->has_bat ? call->bat : ANY_BAT;
    const carom_box table = {0.0, 0.0, size.x, size.y};
    const bool is_inside = vec_equal(box_nearest(table, input->point), input->point) &&
                           vec_equal(box_nearest(table, input->corner), input->corner);
    return is_inside || !context->scene->world.border ||
           WRONG(input->on ? NULL : "area", "the ball must be inside the border");
}

bool call_resolve_hold(command *command, const command_context *context, refusal *refusal) {
    (void)context, (void)refusal;
    command->input.on = true;
    return true;
}

bool call_resolve_countdown(command *command, const command_context *context, refusal *refusal) {
    set_ticks(command, context);
    return context->scene->has_rules || WRONG(NULL, "a countdown needs a scene with a \"match\"");
}

bool call_resolve_timer(command *command, const command_context *context, refusal *refusal) {
    const game_calls *calls = carom_game_calls(context->game);
    const char *name = command->call.name;
    set_ticks(command, context);
    command->input.text = text_of(name);
    bool has_room = calls->timers.count < CALL_TIMERS_MAX || command->input.score == 0;
    for (size_t i = 0; i < calls->timers.count; i++) {
        has_room |= strcmp(calls->timers.items[i].name, name) == 0;
    }
    if (has_room) return check_name(name, "name", refusal);
    return refuse(refusal, ERROR_OVER_LIMIT, NULL, "a game's limit is %d timers", CALL_TIMERS_MAX);
}

bool call_resolve_message(command *command, const command_context *context, refusal *refusal) {
    (void)refusal;
    set_ticks(command, context);
    command->input.text = text_of(command->call.message);
    return true;
}

static void put_cell(buffer *out, const char *text) {
    for (; *text; text++) buffer_append(out, *text == '\t' || *text == '\n' ? " " : text, 1);
}

static bool put_row(buffer *out, const cJSON *row) {
    buffer_puts(out, "\n");
    for (const cJSON *cell = row->child; cell; cell = cell->next) {
        if (cell != row->child) buffer_puts(out, "\t");
        if (cJSON_IsString(cell)) {
            put_cell(out, cell->valuestring);
        } else if (cJSON_IsNumber(cell)) {
            json_append_number(out, cell->valuedouble);
        } else {
            return false;
        }
    }
    return cJSON_IsArray(row);
}

bool call_resolve_card(command *command, const command_context *context, refusal *refusal) {
    (void)context;
    const cJSON *rows = command->call.rows;
    buffer card = {0};
    bool is_sound = !rows || cJSON_IsArray(rows);
    for (const cJSON *row = rows ? rows->child : NULL; row && is_sound; row = row->next) {
        if (row == rows->child) put_cell(&card, command->call.title);
        is_sound = put_row(&card, row);
    }
    const size_t size = card.length;
    const bool fits = size < CALL_CARD_SIZE, failed = card.failed;
    if (size > 0 && fits) memcpy(command->call.text, card.data, size);
    command->input.text = (input_text){command->call.text, size};
    buffer_release(&card);
    if (failed) return command_check_status(CAROM_NO_MEMORY, NULL, refusal);
    if (!is_sound) return WRONG("rows", "must be a list of lists of texts and numbers");
    return fits || refuse(refusal, ERROR_OVER_LIMIT, "rows", "a card's limit is %d bytes",
                          CALL_CARD_SIZE - 1);
}

bool call_resolve_view(command *command, const command_context *context, refusal *refusal) {
    (void)context, (void)refusal;
    command->input.on = command->call.has_box;
    set_region(&command->input, command->call.box);
    return true;
}

bool call_resolve_effect(command *command, const command_context *context, refusal *refusal) {
    (void)context;
    call_fields *call = &command->call;
    if (command->input.on != call->has_to) return WRONG(call->has_to ? "x" : "y", "is missing");
    const size_t length = strlen(call->name);
    memcpy(call->text, call->name, length);
    call->text[length] = '\t';
    memcpy(call->text + length + 1, call->caption, sizeof call->caption);
    command->input.text = text_of(call->text);
    return check_name(call->name, "name", refusal) && check_name(call->caption, "text", refusal);
}

bool call_resolve_end(command *command, const command_context *context, refusal *refusal) {
    if (!command->call.draw) return command_resolve_team(command, context, refusal);
    command->input.type = CAROM_INPUT_DRAW;
    return !*command->team || WRONG("draw", "does not go with \"winner\"");
}
