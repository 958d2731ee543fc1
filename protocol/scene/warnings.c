#include "protocol/scene/warnings.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/game/game.h"
#include "core/geometry/wall.h"
#include "protocol/json/json.h"

/// Bodies and walls looked at, in all.
enum { TESTS_MAX = 1 << 21 };

/// A strip of the table matters once it is this share of the table wide.
static const double STRIP_SHARE = 0.1;

/// A team guards a goal if it starts within this share of its rivals' distance from it.
static const double GUARD_SHARE = 0.5;

typedef struct review {
    const carom_model *scene;
    scene_warnings *found;
    scene_warning spare; ///< Takes those that there is no room for.
    size_t tests;
} review;

__attribute__((format(printf, 6, 7))) static scene_warning *warn(review *r, const char *code,
                                                                 const char *list, size_t index,
                                                                 const char *key,
                                                                 const char *format, ...) {
    scene_warnings *found = r->found;
    scene_warning *w =
        found->count < SCENE_WARNINGS_MAX ? &found->items[found->count++] : &r->spare;
    *w = (scene_warning){.code = code};
    snprintf(w->path, sizeof w->path, "%s[%zu]%s", list, index, key);
    char text[sizeof w->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_excerpt(w->message, sizeof w->message, text); // Names may hold line breaks.
    return w;
}

// ---- Names --------------------------------------------------------------------------------------

static void check_team_name(review *r, const char *list, size_t index, int team) {
    const size_t declared = r->scene->team_count - r->scene->implied_team_count;
    if (declared == 0 || team < (int)declared) return;
    const char *name = r->scene->teams[team].name;
    scene_warning *w = warn(r, "unknown_team", list, index, ".team",
                            "\"%s\" is not one of the teams, so it makes another.", name);
    snprintf(w->name, sizeof w->name, "%s", name);
}

static void check_mask(review *r, const char *list, size_t index, uint32_t mask, uint32_t groups) {
    for (size_t bit = 0; mask != UINT32_MAX && bit < r->scene->layer_count; bit++) {
        if (!((mask & ~groups) >> bit & 1)) continue;
        const char *name = r->scene->layers[bit];
        scene_warning *w = warn(r, "unknown_layer", list, index, ".mask",
                                "Nothing has the layer \"%s\" in its group.", name);
        snprintf(w->name, sizeof w->name, "%s", name);
    }
}

static void check_names(review *r) {
    const carom_model *s = r->scene;
    const uint32_t groups = carom_model_groups(s);
    for (size_t i = 0; i < s->bat_count; i++) check_team_name(r, "bats", i, s->bats[i].team);
    for (size_t i = 0; i < s->goal_count; i++) check_team_name(r, "goals", i, s->goals[i].team);
    for (size_t i = 0; i < s->ball_count; i++)
        check_mask(r, "balls", i, s->balls[i].body.layers.mask, groups);
    for (size_t i = 0; i < s->bat_count; i++)
        check_mask(r, "bats", i, s->bats[i].body.layers.mask, groups);
    for (size_t i = 0; i < s->wall_count; i++)
        check_mask(r, "walls", i, s->walls[i].body.layers.mask, groups);
    for (size_t i = 0; i < s->flipper_count; i++)
        check_mask(r, "flippers", i, s->flippers[i].body.layers.mask, groups);
    for (size_t i = 0; i < s->zone_count; i++)
        check_mask(r, "zones", i, s->zones[i].body.mask, groups);
}

// ---- Keys that need another ---------------------------------------------------------------------

static void check_growth(review *r, const char *list, size_t index, double growth, double limit) {
    if (growth == 1.0 || limit < INFINITY) return;
    warn(r, "no_effect", list, index, ".growth", "This does nothing without a \"max_speed\".");
}

static void check_idle_keys(review *r) {
    const carom_model *s = r->scene;
    for (size_t i = 0; i < s->ball_count; i++) {
        const ball_definition *ball = &s->balls[i].body;
        check_growth(r, "balls", i, ball->growth, ball->max_speed);
        if (ball->rolls || vec_is_zero(ball->roll)) continue;
        warn(r, "no_effect", "balls", i, ".roll", "This does nothing without \"rolls\": true.");
    }
    for (size_t i = 0; i < s->bat_count; i++)
        check_growth(r, "bats", i, s->bats[i].body.growth, s->bats[i].body.max_speed);
    for (size_t i = 0; i < s->joint_count; i++) {
        const carom_joint_def *joint = &s->joints[i].body;
        if (joint->damper == 0.0 || joint->stiffness < INFINITY) continue;
        warn(r, "no_effect", "joints", i, ".damper",
             "A rigid joint does not stretch. Give it a \"stiffness\", or 0 for a damper alone.");
    }
}

// ---- Teams --------------------------------------------------------------------------------------

static bool has_goal(const carom_model *s, int team) {
    for (size_t i = 0; i < s->goal_count; i++) {
        if (s->goals[i].team == team) return true;
    }
    return false;
}

/// Whether a team has goals and rivals, and one of its own bats starts nearest to each such goal.
static bool guards_its_goals(review *r, int team) {
    const carom_model *s = r->scene;
    for (size_t i = 0; i < s->goal_count; i++) {
        if (s->goals[i].team != team) continue;
        const carom_vec2 middle = carom_scale(carom_add(s->goals[i].from, s->goals[i].to), 0.5);
        double own = INFINITY;
        double rival = INFINITY;
        for (size_t bat = 0; bat < s->bat_count; bat++) {
            if (s->bats[bat].team == CAROM_NO_TEAM) continue;
            double *nearest = s->bats[bat].team == team ? &own : &rival;
            *nearest = lesser(*nearest, distance(s->bats[bat].body.position, middle));
        }
        r->tests += s->bat_count;
        if (rival == INFINITY || own >= GUARD_SHARE * rival || r->tests > TESTS_MAX) return false;
    }
    return has_goal(s, team);
}

/// With lives, the players are against the table, and need neither rivals nor goals.
static void check_teams(review *r) {
    const carom_model *s = r->scene;
    if (s->has_rules && s->rules.lives > 0) return;
    const bool needs_goals = s->pocket_count == 0 && s->brick_count == 0 &&
                             (s->goal_count > 0 || (s->has_rules && s->rules.points > 0));
    for (int team = 0; needs_goals && team < (int)s->team_count; team++) {
        if (!carom_scene_team_has_bats(s, team) || has_goal(s, team)) continue;
        warn(r, "team_cannot_score", "teams", (size_t)team, "",
             "\"%s\" cannot score: no goal counts for it.", s->teams[team].name);
    }
    for (int team = 0; team < (int)s->team_count; team++) {
        if (!guards_its_goals(r, team)) continue;
        warn(r, "own_goal", "teams", (size_t)team, "",
             "\"%s\" scores in the goal that it guards. A goal's team is the one that attacks it.",
             s->teams[team].name);
    }
    const bool has_sides = s->team_count > 1 || (s->goal_count > 1 && !s->rules.play_on);
    bool one_team = has_sides && s->bat_count > 1 && s->bats[0].team != CAROM_NO_TEAM;
    for (size_t i = 1; one_team && i < s->bat_count; i++)
        one_team = s->bats[i].team == s->bats[0].team;
    if (one_team) {
        warn(r, "one_team", "bats", s->bat_count - 1, ".team",
             "Every bat plays for \"%s\", so nobody plays against it.",
             s->teams[s->bats[0].team].name);
    }
}

// ---- Places -------------------------------------------------------------------------------------

static carom_box table_of(const carom_model *s) {
    return (carom_box){0.0, 0.0, s->world.size.x, s->world.size.y};
}

static carom_vec2 middle_of(carom_box box) {
    return carom_vec((box.left + box.right) / 2, (box.top + box.bottom) / 2);
}

static double past_border(const carom_model *s, const ball_definition *ball, carom_vec2 at) {
    const carom_box range = box_grown(table_of(s), -ball->radius);
    return s->world.border ? distance(box_nearest(range, at), at) : 0.0;
}

/// How far a ball at this point would be inside the border or a wall. A one-sided wall counts only
/// if the ball starts on the side that it stops.
static double depth_at(review *r, const ball_definition *ball, carom_vec2 at) {
    const carom_model *s = r->scene;
    double depth = past_border(s, ball, at);
    r->tests += 1 + s->wall_count;
    for (size_t i = 0; i < s->wall_count; i++) {
        const wall w = carom_wall_make(&s->walls[i].body);
        if (w.enabled && layers_meet(w.layers, ball->layers) &&
            carom_wall_nearest(&w, ball->position).solid) {
            depth = greater(depth, ball->radius - carom_wall_nearest(&w, at).distance);
        }
    }
    return depth;
}

/// A point that is some way inside a wall has no free neighbour within that distance, so the search
/// can leap along the goal by the depth.
static bool fits_on_goal(review *r, const ball_definition *ball, const carom_goal *goal) {
    const double length = distance(goal->from, goal->to);
    const carom_vec2 along = unit(carom_sub(goal->to, goal->from));
    for (double at = 0.0; at <= length;) {
        const double depth = depth_at(r, ball, add_scaled(goal->from, along, at));
        if (depth <= 1e-9 * ball->radius || r->tests > TESTS_MAX) return true;
        at += greater(depth, 0.01 * ball->radius);
    }
    return false;
}

/// Whether there are balls for a goal or a pocket, and none of them can get to it.
static bool is_unreachable(review *r, const carom_goal *goal, const carom_pocket *pocket) {
    const carom_model *s = r->scene;
    bool any = false;
    for (size_t i = 0; i < s->ball_count; i++) {
        const ball_definition *ball = &s->balls[i].body;
        if (++r->tests > TESTS_MAX) return false;
        if (!s->balls[i].scores || is_post(ball)) continue;
        if (goal ? fits_on_goal(r, ball, goal)
                 : past_border(s, ball, pocket->centre) < pocket->radius) {
            return false;
        }
        any = true;
    }
    return any;
}

static void check_places(review *r) {
    const carom_model *s = r->scene;
    const carom_box table = table_of(s);
    for (size_t i = 0; s->world.solver == CAROM_SOLVER_CONTINUOUS && i < s->goal_count; i++) {
        if (!is_unreachable(r, &s->goals[i], NULL)) continue;
        warn(r, "goal_unreachable", "goals", i, "",
             "No ball's centre can reach this goal. Keep it more than a ball's radius from the "
             "border and the walls.");
    }
    for (size_t i = 0; i < s->pocket_count; i++) {
        if (!is_unreachable(r, NULL, &s->pockets[i])) continue;
        warn(r, "pocket_unreachable", "pockets", i, "",
             "No ball's centre can reach this pocket. Make it larger, or move it in.");
    }
    for (size_t i = 0; i < s->brick_count; i++) {
        const carom_vec2 middle = middle_of(s->bricks[i].box);
        if (vec_equal(box_nearest(table, middle), middle)) continue;
        warn(r, "brick_off_table", "bricks", i, "",
             "This brick is off the table, which is %g by %g.", table.right, table.bottom);
    }
}

// ---- Reach --------------------------------------------------------------------------------------

/// Whether a ball could roll from its start to a point without meeting a wall or a goal.
static bool rolls_to(const carom_model *s, const ball_definition *ball, carom_vec2 to) {
    const probe way = {ball->position, carom_sub(to, ball->position), ball->radius};
    bool open = true;
    for (size_t i = 0; open && i < s->wall_count; i++) {
        const wall w = carom_wall_make(&s->walls[i].body);
        open = !w.enabled || !layers_meet(w.layers, ball->layers) || carom_wall_time(&w, &way) > 1;
    }
    for (size_t i = 0; open && i < s->goal_count; i++)
        open = !carom_intersect(ball->position, to, s->goals[i].from, s->goals[i].to).meet;
    return open;
}

/// A goal may stand in the way of the middle of a box, so it tries nine points of it.
static bool rolls_into(const carom_model *s, const ball_definition *ball, carom_box box) {
    static const double SHARES[] = {0.5, 0.1, 0.9};
    for (size_t i = 0; i < 9; i++) {
        const carom_vec2 to = carom_vec(box.left + SHARES[i % 3] * (box.right - box.left),
                                        box.top + SHARES[i / 3] * (box.bottom - box.top));
        if (rolls_to(s, ball, to)) return true;
    }
    return false;
}

/// Looks along each side of the table for a strip where the match's ball could come to rest, and
/// that no bat's area covers.
static void check_reach(review *r) {
    const carom_model *s = r->scene;
    if (!s->has_rules || !s->world.border || s->rules.has_field || s->rules.turns ||
        s->ball_count == 0 || s->bat_count == 0 || s->balls[0].body.damping == 1.0 ||
        !vec_is_zero(s->rules.pace) || !vec_is_zero(s->world.gravity)) {
        return;
    }
    const carom_box table = table_of(s);
    carom_box areas = bat_area(&s->world, &s->bats[0].body);
    for (size_t i = 1; i < s->bat_count; i++)
        areas = box_union(areas, bat_area(&s->world, &s->bats[i].body));
    const carom_box strips[] = {{0.0, 0.0, areas.left, table.bottom},
                                {0.0, 0.0, table.right, areas.top},
                                {areas.right, 0.0, table.right, table.bottom},
                                {0.0, areas.bottom, table.right, table.bottom}};
    for (size_t i = 0; i < sizeof strips / sizeof *strips; i++) {
        const carom_box strip = strips[i];
        if (strip.right - strip.left < STRIP_SHARE * table.right ||
            strip.bottom - strip.top < STRIP_SHARE * table.bottom ||
            !rolls_into(s, &s->balls[0].body, strip)) {
            continue;
        }
        scene_warning *w = warn(r, "out_of_reach", "balls", 0, "",
                                "It can stop in [%g, %g, %g, %g], where no bat's area reaches.",
                                strip.left, strip.top, strip.right, strip.bottom);
        w->has_box = true;
        w->box = strip;
    }
}

// ---- The list -----------------------------------------------------------------------------------

void scene_find_warnings(const carom_model *scene, scene_warnings *found) {
    review r = {scene, found};
    found->count = 0;
    check_names(&r);
    check_idle_keys(&r);
    // A script or a referee may score for any team, and put a ball anywhere.
    const bool is_refereed = *scene->script_name || scene->match.manual;
    if (!is_refereed) check_teams(&r);
    check_places(&r);
    if (!is_refereed) check_reach(&r);
}

void scene_append_warning_lines(buffer *out, const carom_model *scene) {
    scene_warnings found;
    scene_find_warnings(scene, &found);
    for (size_t i = 0; i < found.count; i++)
        buffer_printf(out, "%s: %s\n", found.items[i].path, found.items[i].message);
}

void scene_append_warnings(buffer *out, const scene_warnings *found) {
    buffer_puts(out, "[");
    for (size_t i = 0; i < found->count; i++) {
        const scene_warning *w = &found->items[i];
        buffer_printf(out, "%s{\"code\":\"%s\",\"path\":\"%s\",\"message\":", i ? "," : "", w->code,
                      w->path);
        json_append_string(out, w->message);
        if (*w->name) {
            buffer_puts(out, ",\"name\":");
            json_append_string(out, w->name);
        }
        if (w->has_box) {
            buffer_printf(out, ",\"box\":[%.17g,%.17g,%.17g,%.17g]", w->box.left, w->box.top,
                          w->box.right, w->box.bottom);
        }
        buffer_puts(out, "}");
    }
    buffer_puts(out, "]");
}
