#include "clients/view.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "core/game/observed.h"
#include "protocol/json/fields.h"
#include "protocol/scene/scene.h"
#include "protocol/wire/state_reader.h"

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool has_type(const cJSON *object, const char *type) {
    const char *own = cJSON_GetStringValue(member(object, "type"));
    return own && strcmp(own, type) == 0;
}

static void release_game(view *seen) {
    rules_destroy(seen->rules);
    carom_game_destroy(seen->game);
    carom_model_destroy(seen->scene);
}

void view_release(view *seen) {
    release_game(seen);
    free(seen->seated.items);
    *seen = (view){0};
}

/// A script changes its scene in mid-match, and must not forget the match then.
static void carry_memo(const view *from, view *to) {
    if (!from->game || strcmp(from->scene->script_name, to->scene->script_name) != 0) return;
    const call_text *memo = &carom_game_calls(from->game)->memo;
    const game_input input = {CAROM_INPUT_MEMO, .on = true, .text = {memo->bytes, memo->size}};
    if (memo->size > 0) carom_game_input(to->game, &input);
}

static bool start_game(view *seen, const cJSON *scene, script_finder *find_script,
                       json_error *error) {
    carom_status status = CAROM_NO_MEMORY;
    seen->scene = calloc(1, sizeof *seen->scene);
    if (seen->scene) {
        if (!scene_from_running_game(scene, seen->scene, error)) return false;
        const bool has_script = *seen->scene->script_name && find_script(seen->scene);
        status = carom_game_from_model(seen->scene, &seen->game);
        if (status == CAROM_OK) status = carom_game_keep_ids(seen->game);
        if (status == CAROM_OK && has_script) seen->rules = rules_create(seen->game, NULL);
    }
    if (status == CAROM_OK) return true;
    fields_fail(&(field_reader){.error = error}, NULL, "%s", carom_status_text(status));
    return false;
}

bool view_read_scene(view *seen, const char *text, size_t size, script_finder *find_script,
                     json_error *error) {
    view next = {.seated = seen->seated};
    cJSON *root = json_parse(text, size, JSON_STRICT, JSON_DEPTH_MAX, error);
    const bool read = root && start_game(&next, member(root, "scene"), find_script, error);
    json_release(root);
    if (!read) {
        release_game(&next);
        return false;
    }
    carry_memo(seen, &next);
    if (next.rules) rules_start(next.rules);
    release_game(seen);
    *seen = next;
    return true;
}

void view_read_players(view *seen, const char *text, size_t size) {
    json_error error;
    cJSON *root = json_parse(text, size, JSON_STRICT, JSON_DEPTH_MAX, &error);
    if (has_type(root, "players")) {
        seen->seated.count = 0;
        const cJSON *player = NULL;
        cJSON_ArrayForEach(player, member(root, "players")) {
            const cJSON *bat = member(player, "bat");
            if (cJSON_IsNumber(bat) && !ARRAY_PUSH(seen->seated, bat->valueint)) break;
        }
    }
    json_release(root);
}

static bool has_restarted(const cJSON *state) {
    const cJSON *event = NULL;
    cJSON_ArrayForEach(event, member(state, "events")) {
        if (has_type(event, "reset")) return true;
    }
    return false;
}

/// If the script fails, the bot plays on with what it last knew.
static void follow_script(view *seen, const cJSON *state) {
    carom_game_adopt_seats(seen->game, seen->seated.items, seen->seated.count);
    if (has_restarted(state)) carom_game_adopt_restart(seen->game);
    char *events = cJSON_PrintUnformatted(member(state, "events"));
    if (rules_start(seen->rules)) rules_hear(seen->rules, events ? events : "");
    cJSON_free(events);
}

bool view_read_state(view *seen, const char *text, size_t size, json_error *error) {
    cJSON *state = json_parse(text, size, JSON_STRICT, JSON_DEPTH_MAX, error);
    bool read = state && state_read(seen->game, state, error);
    if (read && seen->rules) {
        // What this copy of the script does to the table is only a guess, so that is undone.
        follow_script(seen, state);
        read = state_read(seen->game, state, error);
        carom_game_adopt_seats(seen->game, seen->seated.items, seen->seated.count);
    }
    json_release(state);
    return read;
}
