// A referee's calls on the wire: the second half of the commands that make them, and their place in
// a state. docs/rules.md has the meanings.
#ifndef CAROM_WIRE_CALLS_H
#define CAROM_WIRE_CALLS_H

#include "core/base/numeric.h"
#include "protocol/json/decimal.h"
#include "protocol/wire/commands.h"

// Each is the `resolve` of a row of `command_kinds`.
typedef bool call_resolver(command *command, const command_context *context, refusal *refusal);
call_resolver call_resolve_turn, call_resolve_hand, call_resolve_hold, call_resolve_countdown,
    call_resolve_timer, call_resolve_message, call_resolve_card, call_resolve_view,
    call_resolve_effect, call_resolve_end;

/// Appends the members of a state that say what has been called, each after a comma.
void calls_write(const carom_game *game, decimal_grid length, decimal_grid clock, buffer *out);

/// What the wire calls each signal_type.
extern const char *const signal_names[SIGNAL_TYPES];

/// Appends the members of a signal's event, each after a comma.
void signal_write(const game_signal *signal, const carom_model *scene, decimal_grid length,
                  buffer *out);

#endif
