// The tables that define the scene format, shared by the files that read, check and write it.
#ifndef CAROM_SCENE_TABLES_H
#define CAROM_SCENE_TABLES_H

#include "core/game/model.h"
#include "protocol/json/fields.h"

/// One bit stays unnamed, so that no list of names is the same mask as "everything".
enum { SCENE_LAYERS_MAX = CAROM_LAYERS_MAX - 1 };

/// The context of a reader or a writer of these tables.
typedef struct scene_context {
    const carom_model *scene;
    carom_model *growing; ///< The same scene, if it may gain the teams and layers that are named.
    bool omit_ids;
} scene_context;

// clang-format off
#define COLOR(key, type, member, text) \
    {key, FIELD_CUSTOM, FIELD_AT(type, member), .custom = &scene_color, .help = (text)}

#define LAYERS(type) \
    {"group", FIELD_CUSTOM, FIELD_AT(type, body.layers.group), .custom = &scene_layers, \
     .help = "The layers that it is in. By default, \"default\"."}, \
    {"mask", FIELD_CUSTOM, FIELD_AT(type, body.layers.mask), .custom = &scene_layers, \
     .help = "The layers that it collides with. By default, all."}

#define KEY_AMOUNT FIELD_NUMBER, FIELD_NOT_NEGATIVE
// clang-format on

extern const field_table scene_table, scene_ball_table, scene_ball_change_table,
    scene_bat_change_table;

// From match.c.
extern const field_table scene_match_table, scene_vary_table, scene_pocket_table, scene_brick_table;
extern const field_custom scene_script_name;

// From mechanics.c.
extern const field_table scene_surface_table, scene_zone_table, scene_joint_table,
    scene_flipper_table, scene_kick_table;
extern const field_custom scene_inertia, scene_buttons;

/// Numbers the joints, turns the ids at their ends into indices, and checks the flippers' seats.
bool scene_link_mechanics(field_reader *reader, carom_model *scene);

// From values.c.
extern const field_custom scene_color, scene_mass, scene_team, scene_layers, scene_ignored_text;

/// Steps into an item of a list. After a failure the reader is not used again, so nothing leaves.
static inline field_reader *at_item(field_reader *reader, const char *list, size_t index) {
    fields_enter(reader, list);
    fields_enter_index(reader, index);
    return reader;
}

/// Refuses what the scene's solver cannot do.
bool scene_check_solver(field_reader *reader, const carom_model *scene);
bool scene_check_ball_for_solver(field_reader *reader, const carom_model *scene,
                                 const ball_definition *ball);

/// Refuses bodies that start inside one another, or out of bounds.
bool scene_check_start(field_reader *reader, const carom_model *scene);

// experiment.c
extern const field_table scene_experiment_table, scene_measurement_table;

#endif
