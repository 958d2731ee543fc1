// Scenes as data: their defaults, their checks, and facts that follow from them.
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

carom_scene carom_scene_defaults(void) {
    return (carom_scene){
        .world = carom_world_defaults(),
        .rules = carom_rules_defaults(),
        .layers = {"default"},
        .layer_count = 1,
    };
}

carom_scene_ball carom_scene_ball_defaults(void) {
    return (carom_scene_ball){.body = carom_ball_defaults(), .scores = true};
}

carom_scene_bat carom_scene_bat_defaults(void) {
    return (carom_scene_bat){.body = carom_bat_defaults(), .team = CAROM_NO_TEAM};
}

carom_scene_wall carom_scene_wall_defaults(void) {
    return (carom_scene_wall){.body = carom_wall_defaults(), .visible = true};
}

carom_brick carom_brick_defaults(void) {
    return (carom_brick){.hits = 1, .points = 1};
}

carom_rules carom_rules_defaults(void) {
    return (carom_rules){.countdown_s = 3.0, .pause_s = 1.0, .overtime = true, .free_after_s = 5.0};
}

void carom_scene_release(carom_scene *scene) {
    free(scene->balls);
    free(scene->bats);
    free(scene->walls);
    free(scene->goals);
    free(scene->pockets);
    free(scene->bricks);
    free(scene->markings);
    *scene = carom_scene_defaults();
}

// ---- Checks -------------------------------------------------------------------------------------
// The world checks the bodies. These cover the rest, for scenes that a program has filled in.

static bool is_amount(double value) {
    return value >= 0.0 && value <= CAROM_MAGNITUDE_MAX;
}

static bool are_amounts(carom_vec2 v) {
    return is_amount(v.x) && is_amount(v.y);
}

static bool is_vector(carom_vec2 v) {
    return is_amount(fabs(v.x)) && is_amount(fabs(v.y));
}

static bool is_box(carom_box box) {
    return is_vector(carom_vec(box.left, box.top)) && is_vector(carom_vec(box.right, box.bottom)) &&
           box.left < box.right && box.top < box.bottom;
}

static bool is_team(const carom_scene *scene, int team) {
    return team >= 0 && (size_t)team < scene->team_count;
}

static bool rules_are_valid(const carom_rules *rules) {
    return rules->points >= 0 && rules->lives >= 0 && rules->players >= 0 &&
           is_amount(rules->time_s) && is_amount(rules->countdown_s) && is_amount(rules->pause_s) &&
           is_amount(rules->free_after_s) && is_amount(rules->idle_s) &&
           is_amount(rules->rest_speed) && are_amounts(rules->pace) &&
           is_amount(rules->serve.offset) && is_amount(rules->serve.speed) &&
           is_amount(rules->serve.spread) && (!rules->has_field || is_box(rules->field));
}

carom_status carom_scene_validate(const carom_scene *scene) {
    bool valid = scene->team_count <= CAROM_TEAMS_MAX && are_amounts(scene->vary.ball) &&
                 are_amounts(scene->vary.velocity) && are_amounts(scene->vary.bat) &&
                 (!scene->has_rules || rules_are_valid(&scene->rules));
    for (size_t i = 0; i < scene->bat_count; i++) {
        valid &= scene->bats[i].team == CAROM_NO_TEAM || is_team(scene, scene->bats[i].team);
    }
    for (size_t i = 0; i < scene->goal_count; i++) valid &= is_team(scene, scene->goals[i].team);
    for (size_t i = 0; i < scene->brick_count; i++) {
        valid &= scene->bricks[i].hits > 0 && is_box(scene->bricks[i].box);
    }
    if (!valid) return CAROM_OUT_OF_RANGE;

    const bool is_match = scene->has_rules || scene->brick_count > 0 || scene->pocket_count > 0;
    return is_match && scene->world.solver == CAROM_SOLVER_DISCRETE ? CAROM_UNSUPPORTED : CAROM_OK;
}

static bool is_color(const carom_color color) {
    if (!memchr(color, '\0', sizeof(carom_color))) return false;
    const size_t length = strlen(color);
    return length == 0 || ((length == 4 || length == 7 || length == 9) && color[0] == '#' &&
                           strspn(color + 1, "0123456789abcdefABCDEF") == length - 1);
}

bool carom_scene_ball_is_valid(const carom_scene_ball *ball) {
    const carom_ball_def *body = &ball->body;
    return is_vector(body->position) && is_vector(body->velocity) && is_vector(body->force) &&
           is_amount(body->radius) && body->radius > 0.0 && body->mass > 0.0 &&
           body->damping > 0.0 && body->damping <= 1.0 && is_amount(body->restitution) &&
           body->max_speed >= 0.0 && is_color(ball->color);
}

// ---- Facts --------------------------------------------------------------------------------------

carom_box carom_scene_bat_range(const carom_scene *scene, size_t bat) {
    const carom_bat_def *def = &scene->bats[bat].body;
    const carom_box whole = {0.0, 0.0, scene->world.size.x, scene->world.size.y};
    carom_box area = def->has_area ? def->area : whole;
    if (scene->world.border) {
        const carom_vec2 low = nearest_in_box(whole, carom_vec(area.left, area.top));
        const carom_vec2 high = nearest_in_box(whole, carom_vec(area.right, area.bottom));
        area = (carom_box){low.x, low.y, high.x, high.y};
    }
    const double x = fmin(def->radius, 0.5 * (area.right - area.left));
    const double y = fmin(def->radius, 0.5 * (area.bottom - area.top));
    return (carom_box){area.left + x, area.top + y, area.right - x, area.bottom - y};
}

bool carom_scene_team_has_bats(const carom_scene *scene, int team) {
    for (size_t i = 0; i < scene->bat_count; i++) {
        if (scene->bats[i].team == team) return true;
    }
    return false;
}

bool carom_scene_can_strike(const carom_scene *scene, const carom_scene_ball *ball) {
    if (isinf(ball->body.mass)) return false;
    for (size_t i = 0; i < scene->bat_count; i++) {
        if (layers_meet(scene->bats[i].body.layers, ball->body.layers)) return true;
    }
    return false;
}

int32_t carom_scene_farthest_goal(const carom_scene *scene, carom_vec2 point) {
    int32_t farthest = NO_GOAL;
    double most = -1.0;
    for (size_t i = 0; i < scene->goal_count; i++) {
        const double length = distance(goal_middle(&scene->goals[i]), point);
        if (length > most) farthest = (int32_t)i;
        most = fmax(most, length);
    }
    return farthest;
}

uint32_t carom_scene_ticks(const carom_scene *scene, double seconds) {
    if (seconds <= 0.0) return 0;
    return (uint32_t)clamp(floor(seconds * scene->world.tick_rate + 0.5), 1.0, UINT32_MAX);
}

// ---- The scene of a running game ----------------------------------------------------------------

/// Allocates `count` items, copied from `items` unless that is NULL. Clears `ok` on failure.
static void *duplicate(const void *items, size_t count, size_t size, bool *ok) {
    if (count == 0) return NULL;
    void *copy = calloc(count, size);
    if (!copy) *ok = false;
    return copy && items ? memcpy(copy, items, count * size) : copy;
}

carom_status carom_game_describe(const carom_game *game, carom_scene *scene) {
    const carom_scene *from = game->scene;
    bool ok = true;
    *scene = *from;
    scene->ball_count = game->ball_count;
    scene->balls = duplicate(NULL, game->ball_count, sizeof *from->balls, &ok);
    scene->bats = duplicate(from->bats, from->bat_count, sizeof *from->bats, &ok);
    scene->walls = duplicate(from->walls, from->wall_count, sizeof *from->walls, &ok);
    scene->goals = duplicate(from->goals, from->goal_count, sizeof *from->goals, &ok);
    scene->pockets = duplicate(from->pockets, from->pocket_count, sizeof *from->pockets, &ok);
    scene->bricks = duplicate(from->bricks, from->brick_count, sizeof *from->bricks, &ok);
    scene->markings = duplicate(from->markings, from->marking_count, sizeof *from->markings, &ok);
    if (!ok) {
        carom_scene_release(scene);
        return CAROM_NO_MEMORY;
    }
    scene->world.gravity = carom_world_gravity(game->world);
    for (size_t i = 0; i < scene->ball_count; i++) {
        scene->balls[i] = *game->balls[i].def;
        scene->balls[i].id = game->balls[i].id;
    }
    for (size_t i = 0; i < scene->wall_count; i++) {
        scene->walls[i].body.enabled = carom_wall_is_enabled(game->world, (carom_id)i);
    }
    return CAROM_OK;
}

uint64_t carom_game_scene_version(const carom_game *game) {
    return game->layout ^ game->first_layout;
}
