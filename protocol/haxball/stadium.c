#include "protocol/haxball/stadium.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

#include "protocol/haxball/model.h"
#include "protocol/scene/scene.h"
#include "protocol/scene/warnings.h"

/// Editors keep notes of their own in a stadium, which may nest deeper than the format does.
enum { STADIUM_DEPTH_MAX = 64 };

static void append_warnings(buffer *out, const stadium *place) {
#define APPEND_NOTE(name, what, fate) {(what), (fate)},
    static const struct {
        const char *what, *fate;
    } texts[NOTE_COUNT] = {STADIUM_NOTES(APPEND_NOTE)};
    for (int note = 0; note < NOTE_COUNT; note++) {
        if (place->notes[note] == 0) continue;
        buffer_printf(out, "%s: %zu %s\n", texts[note].what, place->notes[note], texts[note].fate);
    }
}

/// The draft is written out and read back. That checks it as any file is checked, and makes a
/// stadium that is served directly the very scene that `carom import` prints.
static bool convert(stadium *place, const carom_scene_limits *limits, carom_model *scene,
                    json_error *error) {
    carom_model draft;
    buffer text = {0};
    stadium_lay_out(place);
    const bool built = stadium_build(place, &draft);
    if (built) scene_append(&text, &draft, CAROM_SCENE_COMPACT);
    carom_model_release(&draft);
    *error = (json_error){.cause = "out of memory"};
    const bool converted =
        built && !text.failed && scene_parse(text.data, text.length, limits, scene, error);
    buffer_release(&text);
    return converted;
}

bool stadium_import(const char *bytes, size_t size, stadium_players players,
                    const carom_scene_limits *limits, carom_model *scene, buffer *warnings,
                    json_error *error) {
    *scene = carom_model_defaults();
    if (size > STADIUM_BYTES_MAX) return scene_refuse_size(error, STADIUM_BYTES_MAX);
    cJSON *root = json_parse(bytes, size, JSON_5, STADIUM_DEPTH_MAX, error);
    stadium place = {.as_bats = players == STADIUM_BATS};
    const bool imported =
        root && stadium_read(root, &place, error) && convert(&place, limits, scene, error);
    if (imported) {
        append_warnings(warnings, &place);
        scene_append_warning_lines(warnings, scene);
    }
    cJSON_Delete(root);
    free(place.barriers);
    free(place.discs);
    free(place.goals);
    free(place.joints);
    return imported;
}
