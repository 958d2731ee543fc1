// Which of the mechanics that came after the first release a scene uses.
#include "core/base/numeric.h"
#include "protocol/scene/scene.h"

static bool any_ball_turns(const carom_model *scene) {
    for (size_t i = 0; i < scene->ball_count; i++) {
        if (ball_def_turning(&scene->balls[i].body) != TURNS_NEVER) return true;
    }
    return false;
}

void scene_append_features(buffer *out, const carom_model *scene) {
    bool has_paddles = false, has_control[CAROM_BAT_BUTTONS + 1] = {false};
    for (size_t i = 0; i < scene->bat_count; i++) {
        has_paddles |= !vec_is_zero(scene->bats[i].body.span);
        has_control[scene->bats[i].body.control] = true;
    }
    const struct {
        const char *name;
        bool used;
    } features[] = {
        {"spin", any_ball_turns(scene)},        {"surface", !surface_is_smooth(scene->surface)},
        {"zones", scene->zone_count > 0},       {"boosters", scene->booster_count > 0},
        {"joints", scene->joint_count > 0},     {"paddles", has_paddles},
        {"flippers", scene->flipper_count > 0}, {"run", has_control[CAROM_BAT_RUN]},
        {"cue", has_control[CAROM_BAT_CUE]},    {"buttons", has_control[CAROM_BAT_BUTTONS]},
    };
    const char *comma = "";
    buffer_puts(out, "[");
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        if (!features[i].used) continue;
        buffer_printf(out, "%s\"%s\"", comma, features[i].name);
        comma = ",";
    }
    buffer_puts(out, "]");
}
