// The life of a game: building its world from a scene, keeping its lists, and stepping it.
#include "core/game/game.h"

#include <stdlib.h>
#include <string.h>

// ---- Balls, bricks and events -------------------------------------------------------------------

static int compare_ids(const void *id, const void *ball) {
    const carom_id a = *(const carom_id *)id, b = ((const game_ball *)ball)->id;
    return (a > b) - (a < b);
}

game_ball *carom_game_find_ball(const carom_game *game, carom_id id) {
    if (game->ball_count == 0) return NULL;
    return bsearch(&id, game->balls, game->ball_count, sizeof *game->balls, compare_ids);
}

carom_status carom_game_reserve_balls(carom_game *game, size_t capacity) {
    game_ball *balls = realloc(game->balls, capacity * sizeof *balls);
    if (!balls) return CAROM_NO_MEMORY;
    game->balls = balls;
    game->ball_capacity = capacity;
    return CAROM_OK;
}

carom_status carom_game_add_ball(carom_game *game, const model_ball *def) {
    carom_status status = CAROM_OK;
    if (game->ball_count == game->ball_capacity) {
        status = carom_game_reserve_balls(game, 2 * game->ball_capacity + 1);
    }
    game_ball ball = {.def = def, .team = CAROM_NO_TEAM};
    if (status == CAROM_OK) status = carom_world_add_ball_def(game->world, &def->body, &ball.id);
    if (status == CAROM_OK) game->balls[game->ball_count++] = ball;
    return status;
}

void carom_game_drop_ball(carom_game *game, size_t index) {
    game_ball *ball = &game->balls[index];
    carom_hand_forget(game, ball->id);
    carom_ball_remove(game->world, ball->id);
    free(ball->added);
    game->ball_count -= 1;
    memmove(ball, ball + 1, (game->ball_count - index) * sizeof *ball);
}

void carom_table_show_brick(carom_world *world, const carom_model *scene, size_t brick,
                            bool solid) {
    const size_t first = scene->wall_count + brick * WALLS_PER_BRICK;
    for (size_t wall = first; wall < first + WALLS_PER_BRICK; wall++) {
        carom_wall_set_enabled(world, (carom_id)wall, solid);
    }
}

void carom_game_set_brick(carom_game *game, size_t brick, int32_t hits) {
    game->brick_hits[brick] = hits;
    carom_table_show_brick(game->world, game->scene, brick, hits > 0);
}

void carom_game_emit(carom_game *game, carom_game_event_type type, int team, carom_id ball,
                     carom_id other) {
    if (game->event_count == game->event_capacity) {
        const size_t capacity = 2 * game->event_capacity + 4;
        carom_game_event *events = realloc(game->events, capacity * sizeof *events);
        if (!events) {
            game->events_lost = true;
            return;
        }
        game->events = events;
        game->event_capacity = capacity;
    }
    game->events[game->event_count++] = (carom_game_event){type, team, ball, other};
}

// ---- Building -----------------------------------------------------------------------------------

static carom_status add_brick(carom_world *world, carom_box box) {
    const carom_vec2 corners[WALLS_PER_BRICK] = {
        {box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}};
    carom_status status = CAROM_OK;
    for (size_t i = 0; i < WALLS_PER_BRICK && status == CAROM_OK; i++) {
        carom_wall_def wall = carom_wall_defaults();
        wall.from = corners[i];
        wall.to = corners[(i + 1) % WALLS_PER_BRICK];
        status = carom_world_add_wall(world, &wall, NULL);
    }
    return status;
}

carom_status carom_table_build(carom_world *world, const carom_model *scene) {
    carom_status status = carom_world_set_surface(world, scene->surface);
    if (status == CAROM_OK) {
        status = carom_wall_set_friction(world, CAROM_BORDER_TOP, scene->border_friction);
    }
    for (size_t i = 0; i < scene->zone_count && status == CAROM_OK; i++) {
        carom_zone_def zone = scene->zones[i].body;
        if (zone.point_count > 0) zone.points = &scene->zone_points[scene->zones[i].first_point];
        status = carom_world_add_zone(world, &zone, NULL);
    }
    for (size_t i = 0; i < scene->wall_count && status == CAROM_OK; i++) {
        status = carom_world_add_wall(world, &scene->walls[i].body, NULL);
        if (status == CAROM_OK) {
            status = carom_wall_set_friction(world, (carom_id)i, scene->walls[i].friction);
        }
    }
    for (size_t i = 0; i < scene->brick_count && status == CAROM_OK; i++) {
        status = add_brick(world, scene->bricks[i].box);
    }
    for (size_t i = 0; i < scene->goal_count && status == CAROM_OK; i++) {
        status = carom_world_add_goal(world, scene->goals[i].from, scene->goals[i].to, NULL);
    }
    for (size_t i = 0; i < scene->pocket_count && status == CAROM_OK; i++) {
        const carom_pocket *pocket = &scene->pockets[i];
        status = carom_world_add_pocket(world, pocket->centre, pocket->radius, NULL);
    }
    return status;
}

carom_status carom_game_make_lists(carom_game *game) {
    const carom_model *scene = game->scene;
    // One spare item each, since an empty allocation may be NULL.
    game->seated = calloc(scene->bat_count + 1, sizeof *game->seated);
    game->brick_hits = calloc(scene->brick_count + 1, sizeof *game->brick_hits);
    if (!game->seated || !game->brick_hits) return CAROM_NO_MEMORY;
    for (size_t i = 0; i < scene->bat_count; i++) game->seated[i] = true;
    for (size_t i = 0; i < scene->brick_count; i++) game->brick_hits[i] = scene->bricks[i].hits;
    return carom_game_reserve_balls(game, scene->ball_count + 1);
}

void carom_game_free_lists(carom_game *game) {
    for (size_t i = 0; i < game->ball_count; i++) free(game->balls[i].added);
    free(game->balls);
    free(game->seated);
    free(game->brick_hits);
    free(game->events);
    free(game->booster_lines);
    free(game->booster_starts);
    carom_calls_release(&game->calls);
}

carom_status carom_game_join_balls(carom_game *game) {
    carom_status status = CAROM_OK;
    carom_world_clear_joints(game->world);
    for (size_t i = 0; i < game->scene->joint_count && status == CAROM_OK; i++) {
        model_joint joint = game->scene->joints[i];
        carom_joint_def *def = &joint.body;
        if (def->from != CAROM_FIXED) def->from = game->balls[def->from].id;
        if (def->to != CAROM_FIXED) def->to = game->balls[def->to].id;
        status = carom_edit_add_joint(game, &joint, NULL);
    }
    return status;
}

static carom_status build(carom_game *game) {
    const carom_model *scene = game->scene;
    carom_status status = carom_game_make_lists(game);
    if (status == CAROM_OK) status = carom_world_create(&scene->world, &game->world);
    if (status == CAROM_OK) status = carom_table_build(game->world, scene);
    for (size_t i = 0; i < scene->ball_count && status == CAROM_OK; i++) {
        status = carom_game_add_ball(game, &scene->balls[i]);
    }
    for (size_t i = 0; i < scene->bat_count && status == CAROM_OK; i++) {
        status = carom_world_add_bat_def(game->world, &scene->bats[i].body, NULL);
    }
    for (size_t i = 0; i < scene->flipper_count && status == CAROM_OK; i++) {
        status = carom_world_add_flipper(game->world, &scene->flippers[i].body, NULL);
    }
    return status == CAROM_OK ? carom_game_join_balls(game) : status;
}

carom_status carom_game_from_model(const carom_model *model, carom_game **game) {
    *game = NULL;
    carom_status status = carom_scene_validate(model);
    if (status != CAROM_OK) return status;
    carom_game *made = calloc(1, sizeof *made);
    if (!made) return CAROM_NO_MEMORY;
    made->scene = model;
    status = build(made);
    if (status != CAROM_OK) {
        carom_game_destroy(made);
        return status;
    }
    made->first_layout = made->layout = carom_game_layout(made);
    carom_match_open(made);
    *game = made;
    return CAROM_OK;
}

void carom_game_destroy(carom_game *game) {
    if (!game) return;
    if (game->world) carom_world_destroy(game->world);
    carom_game_free_lists(game);
    carom_model_destroy(game->own_scene);
    free(game);
}

// ---- Reading and stepping -----------------------------------------------------------------------

const carom_world *carom_game_world(const carom_game *game) {
    return game->world;
}

const carom_model *carom_game_model(const carom_game *game) {
    return game->scene;
}

bool carom_game_bat_is_seated(const carom_game *game, carom_id bat) {
    return bat >= 0 && (size_t)bat < game->scene->bat_count && game->seated[bat];
}

int carom_game_brick_hits(const carom_game *game, size_t brick) {
    return brick < game->scene->brick_count ? game->brick_hits[brick] : 0;
}

static void announce_end(carom_game *game) {
    if (!game->state.unannounced) return;
    game->state.unannounced = false;
    carom_game_emit(game, CAROM_GAME_OVER, game->state.winner, NO_ID, NO_ID);
}

carom_status carom_game_step(carom_game *game, carom_scratch *scratch, bool hits,
                             carom_report *report) {
    const carom_model *scene = game->scene;
    // Hits break bricks, and tell whose ball it was that fell into a pocket.
    const bool rules_need_hits = scene->brick_count > 0 || scene->pocket_count > 0;
    *report = (carom_report){0};
    game->event_count = 0;
    game->events_lost = false;
    game->spot_tests_left = SPOT_TESTS_MAX;
    if (game->is_edited) carom_game_digest_edits(game);
    carom_calls_begin_step(&game->calls);

    if (scene->has_rules) carom_match_check_seats(game);
    carom_status status = scene->booster_count > 0 ? carom_boosters_start(game) : CAROM_OK;
    if (status == CAROM_OK)
        status = carom_world_step(game->world, scratch, hits || rules_need_hits, &report->world);
    if (status != CAROM_OK) return status;
    if (scene->booster_count > 0) carom_boosters_finish(game);
    game->impacts = carom_scratch_impacts(scratch);
    const bool was_playing = game->state.phase == CAROM_PHASE_PLAYING;
    game->state.played_ticks += was_playing && !game->calls.clock_is_stopped;
    if (scene->has_rules && !was_playing) carom_match_wait(game);
    if (was_playing) carom_score_events(game, report->world);
    if (scene->has_rules) carom_match_judge(game);
    carom_shot_watch(game);
    carom_calls_end_step(game);
    announce_end(game);

    report->events = game->events;
    report->event_count = game->event_count;
    return game->events_lost ? CAROM_NO_MEMORY : CAROM_OK;
}

impact_records carom_game_impacts(const carom_game *game) {
    return game->impacts;
}
