// A game's rule script, in Lua. docs/rules.md says what a script can do.
//
// A script stands outside its game: it reads events and gives inputs. Its `state` goes in as an
// input too, so a game's snapshot holds all that there is. Restore one, and the script follows.
//
// Nothing here is global, so different games may be on different threads. Every function also
// takes a game whose scene names no script, and then costs nothing.
#ifndef CAROM_RULES_RULES_H
#define CAROM_RULES_RULES_H

#include "core/bots/script.h"
#include "core/game/calls.h"
#include "protocol/json/json.h"

enum {
    RULES_SOURCE_MAX = 1 << 20,
    RULES_MEMORY_MAX = 8 << 20,
    RULES_WORK_MAX = 1000000, ///< Instructions in one call of a function below.
    RULES_NAME_SIZE = 65,
};

typedef struct rules rules;

/// Compiles the text of the script that a scene names, and keeps it in the scene.
bool rules_attach(carom_model *scene, byte_run source, json_error *error);

/// Whoever has the game. Any member may be zero.
typedef struct rules_host {
    void *context;
    carom_status (*apply)(void *context, const game_input *input); ///< For carom_game_input.
    void (*print)(void *context, const char *line);
    uint64_t seed;  ///< Of math.random, unless a reset has seeded the game.
    int bodies_max; ///< By default, as for a scene.
} rules_host;

/// The game must outlive its rules. Returns NULL if out of memory. No Lua runs yet.
rules *rules_create(carom_game *game, const rules_host *host);
void rules_destroy(rules *rules);

// Those below return false if the script fails. After that they do nothing, until rules_start.

/// Runs `on_start` if it is due. Call it on a new game, and after a restart or a reset. It gives a
/// script that has failed another try, unless the match is over.
bool rules_start(rules *rules);

/// Whether a step must report hits.
bool rules_want_hits(const rules *rules);

/// Tells the script of the step that has just been taken. Its inputs spoil `report`, so be done
/// with that first.
bool rules_after_step(rules *rules, const carom_report *report);

/// The same for a game that follows another: `events` is the JSON list of a state, or "".
bool rules_hear(rules *rules, const char *events);

/// A step and then the script, for callers that need only the game afterwards. Both must succeed.
bool rules_step(rules *rules, carom_scratch *scratch);

typedef struct rules_occupant {
    int32_t id; ///< 0 for nobody, and -1 for a bot.
    char name[RULES_NAME_SIZE];
} rules_occupant;

/// Says who has a seat. A change is an event, once rules_start has been called.
bool rules_seat(rules *rules, carom_id bat, const rules_occupant *occupant);

/// `bat` is -1 for a spectator.
bool rules_chat(rules *rules, const rules_occupant *from, carom_id bat, const char *text);

/// Asks the script's `advice`, if it has one, once rules_start has been called.
bool rules_advise(rules *rules, carom_id bat, bot_advice *advice);

/// As carom_bot_from_model, but the bot runs the scene's script in what it tries.
carom_status rules_make_bot(const carom_model *scene, carom_id bat, carom_strength strength,
                            uint64_t seed, carom_bot **bot);

/// The file, the line and the cause of the failure, or NULL if there is none.
const char *rules_error(const rules *rules);

/// The work that the script has done in all, in instructions. It is the same on every run.
uint64_t rules_work(const rules *rules);

/// The bytes that its Lua holds.
size_t rules_memory(const rules *rules);

#endif
