#include "protocol/wire/controls.h"

#include <cjson/cJSON.h>

static const field shot_rows[] = {
    FIELD_REQUIRED(carom_shot, "ball", FIELD_INT, ball, FIELD_ID),
    FIELD_REQUIRED(carom_shot, "velocity", FIELD_VEC2, velocity),
    FIELD_OPTIONAL(carom_shot, "tip", FIELD_VEC2, tip),
};

static bool check_shot(field_reader *reader, void *object) {
    const carom_vec2 tip = ((carom_shot *)object)->tip;
    return tip_is_valid(tip) ||
           fields_fail(reader, "tip", "must be at most %g radii from the centre, not %g",
                       CAROM_TIP_MAX, carom_length(tip));
}

const field_table controls_shot_table = {FIELD_ROWS(carom_shot, shot_rows), .check = check_shot};

static bool read_buttons(field_reader *reader, const cJSON *value, void *member) {
    if (!cJSON_IsArray(value)) return fields_wrong_type(reader, "a list of names", value);
    size_t index = 0;
    for (const cJSON *item = value->child; item; item = item->next, index++) {
        if (index == CAROM_BUTTONS_MAX) {
            return fields_fail(reader, NULL, "may name at most %d buttons", CAROM_BUTTONS_MAX);
        }
        if (cJSON_IsString(item)) continue;
        fields_enter_index(reader, index);
        return fields_wrong_type(reader, "the name of a button", item);
    }
    ((controls_form *)member)->buttons = value;
    return true;
}

const field_custom controls_buttons = {.read = read_buttons};

bool controls_finish(field_reader *reader, const controls_form *form, carom_controls *controls) {
    controls->size = sizeof *controls;
    controls->given =
        (form->has_x ? CAROM_CONTROL_TARGET : 0) | (form->has_move ? CAROM_CONTROL_MOVE : 0) |
        (form->buttons ? CAROM_CONTROL_BUTTONS : 0) | (form->has_shot ? CAROM_CONTROL_SHOT : 0) |
        (form->has_place ? CAROM_CONTROL_PLACE : 0);
    if (form->has_x != form->has_y || controls->given == 0) {
        return fields_fail(reader, form->has_x ? "y" : "x", "is missing");
    }
    return !form->has_x || !form->has_move ||
           fields_fail(reader, "move", "replaces a target, so it does not go with \"x\" and \"y\"");
}

bool controls_resolve(const controls_form *form, const carom_model *scene, carom_id bat,
                      carom_controls *controls, json_error *error) {
    for (const cJSON *name = form->buttons ? form->buttons->child : NULL; name; name = name->next) {
        const size_t bit = model_find_button(scene, name->valuestring);
        if (bit < scene->button_count) controls->buttons |= UINT32_C(1) << bit;
    }
    const carom_bat_kind kind = scene->bats[bat].body.control;
    const bool bad_shot = form->has_shot && kind != CAROM_BAT_CUE;
    if (!bad_shot && (!form->has_move || kind == CAROM_BAT_RUN)) return true;
    return fields_fail(&(field_reader){.error = error}, bad_shot ? "shot" : "move",
                       "is for a bat whose control is \"%s\", and that of bat %d is not",
                       bad_shot ? "cue" : "run", bat);
}
