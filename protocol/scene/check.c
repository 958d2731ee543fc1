// The checks that look at more than one value: what the solver can do, and where things start.
// The library refuses such scenes too, but cannot say which key to change.
#include "core/base/numeric.h"
#include "protocol/scene/tables.h"

/// Bodies that overlap by less than this share of a radius are touching.
#define TOUCH_TOLERANCE 1e-9

// ---- The discrete solver ------------------------------------------------------------------------

static const char *beyond_discrete_scene(const carom_model *scene) {
    if (!scene->world.border) return "border";
    if (scene->world.gravity.x != 0 || scene->world.gravity.y != 0) return "gravity";
    if (scene->world.attraction != 0) return "attraction";
    if (scene->has_rules) return "match";
    if (scene->wall_count > 0) return "walls";
    if (!surface_is_smooth(scene->surface)) return "surface";
    if (scene->zone_count > 0) return "zones";
    if (scene->booster_count > 0) return "boosters";
    if (scene->joint_count > 0) return "joints";
    if (scene->flipper_count > 0) return "flippers";
    if (scene->pocket_count > 0) return "pockets";
    return scene->brick_count > 0 ? "bricks" : NULL;
}

static bool refuse_for_discrete(field_reader *reader, const char *key) {
    return fields_fail(reader, key,
                       "the discrete solver cannot do this; use \"solver\": \"continuous\"");
}

bool scene_check_ball_for_solver(field_reader *reader, const carom_model *scene,
                                 const ball_definition *ball) {
    const bool discrete = scene->world.solver == CAROM_SOLVER_DISCRETE;
    const char *key = discrete ? carom_body_beyond_discrete(CAROM_BALL, ball) : NULL;
    return !key || refuse_for_discrete(reader, key);
}

bool scene_check_solver(field_reader *reader, const carom_model *scene) {
    if (scene->world.solver != CAROM_SOLVER_DISCRETE) return true;
    const char *key = beyond_discrete_scene(scene);
    if (key) return refuse_for_discrete(reader, key);
    for (size_t i = 0; i < scene->ball_count; i++) {
        key = carom_body_beyond_discrete(CAROM_BALL, &scene->balls[i].body);
        if (key) return refuse_for_discrete(at_item(reader, "balls", i), key);
    }
    for (size_t i = 0; i < scene->bat_count; i++) {
        key = carom_body_beyond_discrete(CAROM_BAT, &scene->bats[i].body);
        if (key) return refuse_for_discrete(at_item(reader, "bats", i), key);
    }
    return true;
}

// ---- The start ----------------------------------------------------------------------------------

static bool check_bat_area(field_reader *reader, const carom_model *scene, size_t index) {
    const bat_definition *bat = &scene->bats[index].body;
    const carom_box area = bat_area(&scene->world, bat);
    const char *name = bat->has_area ? "its area" : "the scene";
    const double reach = bat->radius * (1 - TOUCH_TOLERANCE);
    const carom_vec2 extent = {reach + 0.5 * fabs(bat->span.x), reach + 0.5 * fabs(bat->span.y)};
    const double width = area.right - area.left, height = area.bottom - area.top;
    const bool disc_fits = fmin(width, height) >= 2 * reach;
    if (disc_fits && (width < 2 * extent.x || height < 2 * extent.y)) {
        return fields_fail(at_item(reader, "bats", index), "span",
                           "the paddle does not fit in %s, which is %g by %g", name, width, height);
    }
    if (!disc_fits) {
        return fields_fail(at_item(reader, "bats", index), bat->has_area ? "area" : "radius",
                           "a bat of radius %g does not fit in %s, which is %g by %g", bat->radius,
                           name, width, height);
    }
    const carom_vec2 at = bat->position;
    if (fmin(at.x - area.left, area.right - at.x) < extent.x ||
        fmin(at.y - area.top, area.bottom - at.y) < extent.y) {
        return fields_fail(at_item(reader, "bats", index), NULL,
                           "starts outside %s: the whole %s must be within [%g, %g, %g, %g]", name,
                           vec_is_zero(bat->span) ? "disc" : "paddle", area.left, area.top,
                           area.right, area.bottom);
    }
    return true;
}

static const char *list_of(carom_kind kind) {
    static const char *const lists[] = {"balls", "bats", "walls", "flippers"};
    return lists[kind];
}

static bool refuse_overlap(field_reader *reader, const carom_model *scene, carom_overlap overlap) {
    static const char *const edges[] = {"top", "right", "bottom", "left"};
    if (overlap.kind == overlap.other_kind && overlap.id < overlap.other) {
        // The later of two is likelier to be the one that was just added.
        overlap = (carom_overlap){overlap.kind, overlap.kind, overlap.other, overlap.id};
    }
    at_item(reader, list_of(overlap.kind), (size_t)overlap.id);
    if (overlap.other < 0) {
        return fields_fail(reader, NULL, "starts outside the %s border; the scene is %g by %g",
                           edges[CAROM_BORDER_TOP - overlap.other], scene->world.size.x,
                           scene->world.size.y);
    }
    // The four sides of each brick follow the scene's own walls.
    const size_t other = (size_t)overlap.other;
    const bool brick = overlap.other_kind == CAROM_WALL && other >= scene->wall_count;
    return fields_fail(reader, NULL, "starts overlapping %s[%zu]",
                       brick ? "bricks" : list_of(overlap.other_kind),
                       brick ? (other - scene->wall_count) / 4 : other);
}

static carom_status find_overlap(const carom_model *scene, carom_overlap *overlap, bool *found) {
    // Under match rules the balls wait for a serve, and touch nothing until then.
    carom_model unruled = *scene;
    unruled.has_rules = false;
    carom_game *game = NULL;
    carom_status status = carom_game_from_model(&unruled, &game);
    if (status != CAROM_OK) return status;
    if (scene->world.solver == CAROM_SOLVER_CONTINUOUS) {
        status = carom_world_find_overlap(carom_game_world(game), overlap, found);
    }
    carom_game_destroy(game);
    return status;
}

bool scene_check_start(field_reader *reader, const carom_model *scene) {
    for (size_t i = 0; scene->world.solver == CAROM_SOLVER_CONTINUOUS && i < scene->bat_count;
         i++) {
        if (!check_bat_area(reader, scene, i)) return false;
    }
    carom_overlap overlap;
    bool found = false;
    const carom_status status = find_overlap(scene, &overlap, &found);
    if (status != CAROM_OK) {
        return fields_fail(reader, NULL, "the physics refuses it: %s", carom_status_text(status));
    }
    return !found || refuse_overlap(reader, scene, overlap);
}
