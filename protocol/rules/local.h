// What the files of rules/ share. Lua raises errors by longjmp, so a function that takes a
// lua_State keeps what it allocates in the `rules`, and never in its own variables.
#ifndef CAROM_RULES_LOCAL_H
#define CAROM_RULES_LOCAL_H

#include <lauxlib.h>
#include <lua.h>

#include "protocol/rules/rules.h"
#include "protocol/wire/commands.h"
#include "protocol/wire/state.h"

enum {
    NESTING_MAX = 16,   ///< Of the tables that leave Lua.
    COMMAND_WORK = 200, ///< What a command counts as, in instructions.
};

struct rules {
    carom_game *game;
    const carom_model *scene;
    rules_host host;
    rules_occupant *seats; ///< NULL until somebody is seated.

    lua_State *lua; ///< NULL until it is needed, and after a failure.
    size_t memory;
    uint64_t work, work_max; ///< Of the call in progress.
    uint64_t work_before;
    bool is_running, is_loading, has_begun;
    bool has_on_tick, has_on_event;
    char *error; ///< From malloc; `has_failed` with none means that there was no memory for it.
    bool has_failed, advice_has_failed;

    uint64_t random;
    bool has_memo; ///< `state` is as the memo with this digest has it.
    uint64_t memo_digest;
    uint64_t fingerprint; ///< Of `state` when it was last saved.

    // Working space.
    state_stream *stream;
    buffer text, events;
    struct cJSON *json;
};

static inline rules *rules_of(lua_State *L) {
    return *(rules **)lua_getextraspace(L);
}

// rules.c

/// Brings `state` in line with the game, which may have been restored since the last call.
void rules_recall(lua_State *L);

/// As rules_start, and recalls `state` at once. The work of later calls then does not depend on
/// what the script did before its game was restored.
bool rules_resume(rules *rules);

// sandbox.c

/// Runs `body`, with `argument` as its light userdata, in the script's Lua and within its limits.
/// If there is no Lua yet, an empty one is made. A failure closes it.
bool sandbox_call(rules *rules, lua_CFunction body, void *argument);
void sandbox_close(rules *rules);

/// Notes a failure. Returns false.
bool sandbox_fail(rules *rules, const char *place, const char *cause);

/// Counts work, and raises an error once there has been too much.
void sandbox_charge(lua_State *L, uint64_t work);

/// Compiles a text, whose errors name `file`, and leaves the function or the error on the stack.
int sandbox_load_text(lua_State *L, byte_run source, const char *file);

// library.c

/// Opens what a script may use of Lua's own library, and `game`.
void library_open(lua_State *L);

/// Pushes a table through which a script reaches the globals, and which guards them once loaded.
void library_push_environment(lua_State *L);

// game.c and commands.c

void game_open(lua_State *L);

/// Adds the commands to the table on top of the stack.
void commands_open(lua_State *L);
carom_status commands_apply(rules *rules, const game_input *input);

typedef enum thing_kind { THING_BALL, THING_WALL, THING_ZONE, THING_KINDS } thing_kind;

/// The first index from `from` on whose thing has this name, or -1.
ptrdiff_t thing_find(const rules *rules, thing_kind kind, const char *name, size_t from);

// values.c

typedef struct table_key {
    const char *text; ///< NULL unless it is a string, which the table keeps alive.
    size_t size;
    int type;
    bool is_integer;
    lua_Integer integer; ///< Or a boolean.
    lua_Number number;
} table_key;

/// Raises an error if the value cannot be put in order.
table_key key_read(lua_State *L, int index);
int key_compare(const void *first, const void *second);
void key_push(lua_State *L, const table_key *key);

enum { FEW_KEYS = 32 };

/// Returns the keys of a table in order: in `few` if they fit, or else in a userdata. Either way,
/// it pushes one value.
table_key *keys_in_order(lua_State *L, int table, table_key few[FEW_KEYS], size_t *count);

/// Parses text that this program has written, and pushes its value.
void value_push_json(lua_State *L, const buffer *text);

/// Turns the table at `index` into an object, which lasts until the next call of either.
struct cJSON *value_to_json(lua_State *L, int index);

/// Raises an error that says where a table is wrong.
int value_refuse(lua_State *L, const char *function, const json_error *error);

// memo.c

/// Writes `random` and the table at `index` into the working text.
void memo_write(lua_State *L, int index, uint64_t random);

/// A number that changes when what memo_write would write does. It sorts nothing, so it is quicker.
uint64_t memo_fingerprint(lua_State *L, int index, uint64_t random);

/// Pushes the table of a memo, and returns its `random`.
uint64_t memo_read(lua_State *L, const call_text *memo);

/// Makes the working text the game's memo, with an input that holds only what differs.
void memo_store(lua_State *L, bool begins_match);

#endif
