// What changes a simulation between two steps: seats, controls and commands.
#include <cjson/cJSON.h>
#include <limits.h>
#include <string.h>

#include "protocol/simulation/local.h"
#include "protocol/wire/commands.h"
#include "protocol/wire/controls.h"

static bool check_bat(carom_sim *sim, int32_t bat) {
    const bool exists = bat >= 0 && (size_t)bat < sim->scene->bat_count;
    return exists || sim_check(sim, CAROM_NO_SUCH_ID, "bat");
}

carom_status sim_apply(carom_sim *sim, const game_input *input) {
    const carom_status status = carom_game_input(sim->game, input);
    if (status != CAROM_OK) return status;
    if (sim->observer.applied) sim->observer.applied(sim->observer.context, input);
    const bool restarts = input->type == CAROM_INPUT_RESTART || input->type == CAROM_INPUT_RESET;
    if (restarts && sim->options & CAROM_SIM_STATES) {
        state_stream_note_reset(sim->stream, carom_world_tick(carom_game_world(sim->game)));
    }
    return CAROM_OK;
}

// ---- Seats --------------------------------------------------------------------------------------

static bool assign_seat(carom_sim *sim, int32_t bat, int32_t player) {
    carom_bot *bot = NULL;
    if (player >= CAROM_SIM_EASY_BOT) {
        const carom_strength strength = (carom_strength)(player - CAROM_SIM_EASY_BOT);
        const carom_status status =
            rules_make_bot(sim->scene, bat, strength, sim->seed + (uint64_t)bat, &bot);
        if (!sim_check(sim, status, "bat")) return false;
    }
    carom_bot_destroy(sim->seats[bat].bot);
    sim->seats[bat] = (sim_seat){player, bot};
    return true;
}

bool sim_renew_bots(carom_sim *sim) {
    for (size_t i = 0; i < sim->scene->bat_count; i++) {
        if (!assign_seat(sim, (int32_t)i, sim->seats[i].player)) return false;
    }
    return true;
}

bool carom_sim_seat(carom_sim *sim, int32_t bat, int32_t player) {
    if (player < CAROM_SIM_NOBODY || player > CAROM_SIM_HARD_BOT) {
        return sim_check(sim, CAROM_OUT_OF_RANGE, "player");
    }
    const game_input input = {CAROM_INPUT_PRESENT, bat, .on = player != CAROM_SIM_NOBODY};
    return check_bat(sim, bat) && assign_seat(sim, bat, player) &&
           sim_check(sim, sim_apply(sim, &input), "bat") && sim_settle_rules(sim);
}

bool carom_sim_reset(carom_sim *sim, uint64_t seed) {
    const game_input input = {CAROM_INPUT_RESET, .seed = seed};
    if (!sim_check(sim, sim_apply(sim, &input), NULL)) return false;
    sim->seed = seed;
    return sim_renew_bots(sim) && sim_settle_rules(sim);
}

// ---- Controls -----------------------------------------------------------------------------------

static bool apply_controls(carom_sim *sim, int32_t bat, const carom_controls *controls) {
    const game_input input = controls_input(bat, controls);
    const char *place = controls->given & CAROM_CONTROL_SHOT ? "shot" : "controls";
    return sim_check(sim, sim_apply(sim, &input), place);
}

static bool is_whole(double value, double most) {
    return value >= 0.0 && value <= most && value == floor(value);
}

bool carom_sim_control(carom_sim *sim, int32_t bat, const double *controls) {
    const double *row = controls;
    carom_controls given = {sizeof given};
    if (!isnan(row[CAROM_SIM_TARGET_X])) {
        given.given |= CAROM_CONTROL_TARGET;
        given.target = carom_vec(row[CAROM_SIM_TARGET_X], row[CAROM_SIM_TARGET_Y]);
    }
    if (!isnan(row[CAROM_SIM_MOVE_X])) {
        given.given |= CAROM_CONTROL_MOVE;
        given.move = carom_vec(row[CAROM_SIM_MOVE_X], row[CAROM_SIM_MOVE_Y]);
    }
    if (!isnan(row[CAROM_SIM_BUTTONS])) {
        if (!is_whole(row[CAROM_SIM_BUTTONS], UINT32_MAX)) {
            return sim_check(sim, CAROM_OUT_OF_RANGE, "buttons");
        }
        given.given |= CAROM_CONTROL_BUTTONS;
        given.buttons = (uint32_t)row[CAROM_SIM_BUTTONS];
    }
    if (!isnan(row[CAROM_SIM_SHOT_BALL])) {
        if (!is_whole(row[CAROM_SIM_SHOT_BALL], INT32_MAX)) {
            return sim_check(sim, CAROM_NO_SUCH_ID, "shot");
        }
        given.given |= CAROM_CONTROL_SHOT;
        given.shot = (carom_shot){(carom_id)row[CAROM_SIM_SHOT_BALL],
                                  {row[CAROM_SIM_SHOT_VX], row[CAROM_SIM_SHOT_VY]},
                                  {row[CAROM_SIM_SHOT_SIDE], row[CAROM_SIM_SHOT_TOP]}};
    }
    return check_bat(sim, bat) && apply_controls(sim, bat, &given);
}

int32_t carom_sim_button(const carom_sim *sim, const char *name) {
    const size_t bit = model_find_button(sim->scene, name);
    return bit < sim->scene->button_count ? (int32_t)bit : -1;
}

// ---- Messages -----------------------------------------------------------------------------------

typedef struct bat_message {
    carom_id bat;
    carom_controls controls;
    controls_form form;
} bat_message;

static bool obey_bat(carom_sim *sim, const cJSON *json) {
    static const field rows[] = {
        FIELD_REQUIRED(bat_message, "bat", FIELD_INT, bat, FIELD_ID),
        CONTROLS_FIELDS(bat_message, controls, form),
    };
    static const field_table table = {FIELD_ROWS(bat_message, rows)};
    json_error why;
    field_reader reader = {.error = &why};
    bat_message message = {0};
    if (!fields_read(&reader, &table, json, &message) ||
        !controls_finish(&reader, &message.form, &message.controls)) {
        return sim_fail(sim, &why);
    }
    if (!check_bat(sim, message.bat)) return false;
    if (!controls_resolve(&message.form, sim->scene, message.bat, &message.controls, &why)) {
        return sim_fail(sim, &why);
    }
    return apply_controls(sim, message.bat, &message.controls);
}

static bool obey_reset(carom_sim *sim, const cJSON *json) {
    static const field rows[] = {
        {"seed", FIELD_INT64, .size = sizeof(int64_t), FIELD_RANGE(0, 0x1p53), .nullable = true}};
    static const field_table table = {FIELD_ROWS(int64_t, rows)};
    json_error why;
    int64_t seed = 0;
    return fields_read(&(field_reader){.error = &why}, &table, json, &seed)
               ? carom_sim_reset(sim, (uint64_t)seed)
               : sim_fail(sim, &why);
}

static bool obey_host(carom_sim *sim, const command_kind *kind, const cJSON *json) {
    const command_context context = {.game = sim->game, .scene = sim->scene, .bodies_max = INT_MAX};
    command order;
    refusal refused;
    if (!command_read(&order, kind, json, &refused.why) ||
        !command_resolve(&order, &context, &refused)) {
        return sim_fail(sim, &refused.why);
    }
    if (!sim_check(sim, sim_apply(sim, &order.input), kind->subject)) return false;
    return kind->input != CAROM_INPUT_RESTART || sim_settle_rules(sim);
}

static bool obey(carom_sim *sim, const cJSON *json) {
    const char *type = json_message_type(json);
    const command_kind *kind = type ? command_find(type) : NULL;
    if (kind) return obey_host(sim, kind, json);
    if (type && strcmp(type, "bat") == 0) return obey_bat(sim, json);
    if (type && strcmp(type, "reset") == 0) return obey_reset(sim, json);
    json_error why;
    fields_fail(&(field_reader){.error = &why}, "type",
                "must be \"bat\", \"reset\" or one of a host's commands");
    return sim_fail(sim, &why);
}

bool carom_sim_command(carom_sim *sim, const char *message, size_t size) {
    json_error why;
    cJSON *json = json_parse(message, size, JSON_STRICT, JSON_DEPTH_MAX, &why);
    const bool obeyed = json ? obey(sim, json) : sim_fail(sim, &why);
    json_release(json);
    return obeyed;
}
