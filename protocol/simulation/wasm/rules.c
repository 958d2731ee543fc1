// WebAssembly has no Lua. No script can be attached, so the other functions never get any rules.
#include "protocol/rules/rules.h"

bool rules_attach(carom_model *scene, byte_run source, json_error *error) {
    (void)scene, (void)source;
    *error = (json_error){.place = "rules", .cause = "scripts do not run in WebAssembly"};
    return false;
}

rules *rules_create(carom_game *game, const rules_host *host) {
    (void)game, (void)host;
    return NULL;
}

void rules_destroy(rules *rules) {
    (void)rules;
}

bool rules_start(rules *rules) {
    return !rules;
}

bool rules_want_hits(const rules *rules) {
    return rules;
}

bool rules_after_step(rules *rules, const carom_report *report) {
    (void)report;
    return !rules;
}

bool rules_seat(rules *rules, carom_id bat, const rules_occupant *occupant) {
    (void)bat, (void)occupant;
    return !rules;
}

const char *rules_error(const rules *rules) {
    (void)rules;
    return NULL;
}

carom_status rules_make_bot(const carom_model *scene, carom_id bat, carom_strength strength,
                            uint64_t seed, carom_bot **bot) {
    return carom_bot_from_model(scene, bat, strength, seed, bot);
}
