// The commands with which a host changes a game. They know no room, so anything that has a game and
// a JSON object can give one. To add one, add a row to `command_kinds`.
#ifndef CAROM_WIRE_COMMANDS_H
#define CAROM_WIRE_COMMANDS_H

#include "core/game/calls.h"
#include "protocol/json/fields.h"
#include "protocol/wire/errors.h"

/// Why a command or any other request is turned down.
typedef struct refusal {
    error_code code;
    json_error why;
} refusal;

/// Fills in a refusal with a formatted cause, about the field `place` unless that is NULL. Is
/// false.
#define refuse(refusal, error_code, place, ...)                                                    \
    ((refusal)->code = (error_code),                                                               \
     fields_fail(&(field_reader){.error = &(refusal)->why}, place, __VA_ARGS__))

/// The fields of a referee's calls that are not simply those of their inputs.
typedef struct call_fields {
    bool has_bat, has_box, has_to, draw;
    carom_id bat;
    double seconds;
    carom_box box;
    const struct cJSON *rows;
    char name[CALL_NAME_SIZE], caption[CALL_NAME_SIZE], title[CAROM_NAME_SIZE];
    union {
        char message[CALL_MESSAGE_SIZE];
        char text[CALL_CARD_SIZE]; ///< What the input points at, if it had to be put together.
    };
} call_fields;

typedef struct command {
    const struct command_kind *kind;
    game_input input;

    // Fields that mean nothing without the scene. command_resolve brings them into `input`.
    char team[CAROM_NAME_SIZE];
    const struct cJSON *json; ///< The whole command, or the one thing that it adds.
    union {
        input_payload payload;
        call_fields call;
    };
} command;

typedef struct command_context {
    const carom_game *game;
    const carom_model *scene;
    int bodies_max;
} command_context;

typedef struct command_kind {
    const char *name;
    unsigned input; ///< The type of its game_input.
    field_table fields;
    const char *subject; ///< The field to blame if the game refuses the input, or NULL.
    bool (*resolve)(command *command, const command_context *context, refusal *refusal);
    bool is_open; ///< `resolve` reads more fields than the table has.
} command_kind;

/// Ends with a row that has no name.
extern const command_kind command_kinds[];

/// Returns NULL if there is no such command.
const command_kind *command_find(const char *name);

/// Reads a command's fields from `json`, which must last until it is resolved.
bool command_read(command *command, const command_kind *kind, const struct cJSON *json,
                  json_error *error);

/// The same, but refuses fields that the command does not have.
bool command_read_strictly(command *command, const command_kind *kind, const struct cJSON *json,
                           json_error *error);

/// The `resolve` of a command whose `team`, if it has one, becomes its input's id.
bool command_resolve_team(command *command, const command_context *context, refusal *refusal);

/// Checks the command against the game as it is now, and completes its `input` for applying.
bool command_resolve(command *command, const command_context *context, refusal *refusal);

/// Returns whether `status` is CAROM_OK, and otherwise refuses the field `place`, which may be
/// NULL.
bool command_check_status(carom_status status, const char *place, refusal *refusal);

#endif
