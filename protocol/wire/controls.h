// A seat's controls as JSON, in a `bat` message or a line of an input file.
#ifndef CAROM_WIRE_CONTROLS_H
#define CAROM_WIRE_CONTROLS_H

#include "core/game/model.h"
#include "protocol/json/fields.h"

/// What reading leaves for controls_finish and controls_resolve.
typedef struct controls_form {
    bool has_x, has_y, has_move, has_shot, has_place;
    const struct cJSON *buttons; ///< Their names mean nothing without the scene.
} controls_form;

extern const field_table controls_shot_table;
extern const field_custom controls_buttons;

// NOLINTBEGIN(bugprone-macro-parentheses): `controls` and `form` name members.
// clang-format off
#define CONTROLS_FIELDS(type, controls, form) \
    {"x", FIELD_NUMBER, FIELD_AT(type, controls.target.x), FIELD_GIVEN(type, form.has_x)}, \
    {"y", FIELD_NUMBER, FIELD_AT(type, controls.target.y), FIELD_GIVEN(type, form.has_y)}, \
    FIELD_OPTIONAL(type, "move", FIELD_VEC2, controls.move, FIELD_GIVEN(type, form.has_move)), \
    FIELD_OPTIONAL(type, "place", FIELD_VEC2, controls.place, FIELD_GIVEN(type, form.has_place)), \
    FIELD_OPTIONAL(type, "buttons", FIELD_CUSTOM, form, .custom = &controls_buttons), \
    FIELD_OPTIONAL(type, "shot", FIELD_OBJECT, controls.shot, FIELD_GIVEN(type, form.has_shot), \
                   .table = &controls_shot_table)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

/// Once those rows are read, checks them against each other and says which controls are given.
bool controls_finish(field_reader *reader, const controls_form *form, carom_controls *controls);

/// Completes the controls for one of a scene's bats. Buttons that the scene does not have do
/// nothing, as on a gamepad.
bool controls_resolve(const controls_form *form, const carom_model *scene, carom_id bat,
                      carom_controls *controls, json_error *error);

#endif
