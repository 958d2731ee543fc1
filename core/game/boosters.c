// Boosters: lines that stop nothing, and throw whatever touches them onward. They act between
// steps, so the world and its promises know nothing of them.
#include <stdlib.h>

#include "core/game/game.h"
#include "core/geometry/wall.h"

/// Returns whether the booster has changed the velocity of a disc that has just made this move.
static bool boost(const model_booster *booster, const wall *line, const probe *move,
                  carom_vec2 *velocity) {
    const wall_point before = carom_wall_nearest(line, move->position);
    if (before.distance <= move->radius) return false;
    const double share = carom_wall_time(line, move);
    if (!(share <= 1.0)) return false;
    const carom_vec2 touching = add_scaled(move->position, move->velocity, share);
    const carom_vec2 outward = carom_wall_nearest(line, touching).normal;
    const double speed = -carom_dot(*velocity, outward);
    if (speed <= 0.0) return false;
    const double boosted = greater(booster->factor * speed, booster->speed);
    *velocity = vec_into_range(add_scaled(*velocity, outward, speed - boosted));
    return true;
}

static bool boost_by_any(const carom_game *game, size_t body, carom_layers layers, carom_vec2 to,
                         double radius, carom_vec2 *velocity) {
    const carom_vec2 from = game->booster_starts[body];
    if (vec_equal(from, to)) return false;
    const probe move = {from, carom_sub(to, from), radius};
    const carom_box swept = box_grown(box_between(from, to), radius);
    bool boosted = false;
    for (size_t i = 0; i < game->scene->booster_count; i++) {
        const wall *line = &game->booster_lines[i];
        if (boxes_meet(&swept, &line->box) && layers_meet(layers, line->layers))
            boosted |= boost(&game->scene->boosters[i], line, &move, velocity);
    }
    return boosted;
}

carom_status carom_boosters_start(carom_game *game) {
    const carom_model *scene = game->scene;
    const size_t bats = scene->bat_count, count = bats + game->ball_count;
    if (!game->booster_lines) {
        game->booster_lines = malloc(scene->booster_count * sizeof(wall));
        if (!game->booster_lines) return CAROM_NO_MEMORY;
        for (size_t i = 0; i < scene->booster_count; i++)
            game->booster_lines[i] = carom_wall_make(&scene->boosters[i].shape);
    }
    if (count > game->booster_start_capacity) {
        carom_vec2 *starts = realloc(game->booster_starts, count * sizeof *starts);
        if (!starts) return CAROM_NO_MEMORY;
        game->booster_starts = starts;
        game->booster_start_capacity = count;
    }
    for (size_t i = 0; i < count; i++) {
        game->booster_starts[i] = i < bats ? carom_world_bat_at(game->world, i).position
                                           : carom_world_ball_at(game->world, i - bats).position;
    }
    return CAROM_OK;
}

void carom_boosters_finish(carom_game *game) {
    const size_t bats = game->scene->bat_count;
    for (size_t i = 0; i < bats; i++) {
        if (game->scene->bats[i].body.control != CAROM_BAT_RUN) continue;
        carom_bat bat = carom_world_bat_at(game->world, i);
        const carom_layers layers = carom_world_bat_def_at(game->world, i).layers;
        if (boost_by_any(game, i, layers, bat.position, bat.radius, &bat.velocity))
            carom_bat_set_velocity(game->world, bat.id, bat.velocity);
    }
    for (size_t i = 0; i < game->ball_count; i++) {
        ball_definition ball = carom_world_ball_def_at(game->world, i);
        if (ball.mass < INFINITY &&
            boost_by_any(game, bats + i, ball.layers, ball.position, ball.radius, &ball.velocity)) {
            carom_ball_set_velocity(game->world, game->balls[i].id,
                                    limit_length(ball.velocity, ball.max_speed));
        }
    }
}
