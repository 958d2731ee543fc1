// Foreseeing a ball's path. The real solver does it, so arcs, layers, damping and gravity all
// count. While the ball keeps to the path, that costs one step of a one-ball world a tick.
#include "core/bots/bot.h"

#include <stdlib.h>

static const double HORIZON_S = 1.25;
enum { SAMPLES_MAX = 512 };

/// Obstacles that never move are part of the table.
static carom_status add_posts(carom_world *world, const carom_scene *scene) {
    carom_status status = CAROM_OK;
    for (size_t i = 0; i < scene->ball_count && status == CAROM_OK; i++) {
        if (is_post(&scene->balls[i].body)) {
            status = carom_world_add_ball(world, &scene->balls[i].body, NULL);
        }
    }
    return status;
}

carom_status carom_sight_create(carom_bot *bot) {
    bot_sight *sight = &bot->sight;
    sight->model = sight->ball = NO_ID;
    sight->capacity = (size_t)clamp(HORIZON_S / bot->dt, 8.0, SAMPLES_MAX);
    sight->ring = calloc(sight->capacity, sizeof *sight->ring);
    sight->scratch = carom_scratch_create();
    if (!sight->ring || !sight->scratch) return CAROM_NO_MEMORY;

    carom_world_def def = bot->scene->world;
    def.solver = CAROM_SOLVER_CONTINUOUS;
    carom_status status = carom_world_create(&def, &sight->world);
    if (status == CAROM_OK) status = carom_table_build(sight->world, bot->scene);
    if (status == CAROM_OK) status = add_posts(sight->world, bot->scene);
    return status;
}

void carom_sight_destroy(bot_sight *sight) {
    if (sight->world) carom_world_destroy(sight->world);
    if (sight->scratch) carom_scratch_destroy(sight->scratch);
    free(sight->ring);
}

static void append(carom_bot *bot, const carom_ball *ball) {
    bot_sight *sight = &bot->sight;
    sight->ring[(sight->first + sight->count++) % sight->capacity] =
        (bot_sample){ball->position, ball->velocity, sight->error};
    sight->error = carom_scale(sight->error, 1.0 / (1.0 + bot->dt / bot->skill.settle_s));
}

static void extend(carom_bot *bot) {
    const carom_scene *scene = bot->scene;
    bot_sight *sight = &bot->sight;
    while (!sight->ends && sight->count < sight->capacity) {
        carom_events events;
        carom_ball ball;
        if (carom_world_step(sight->world, sight->scratch, false, &events) != CAROM_OK ||
            carom_ball_get(sight->world, sight->model, &ball) != CAROM_OK) {
            return;
        }
        append(bot, &ball);
        sight->threatens = scene->has_rules && is_out_of_field(&scene->rules, ball.position);
        sight->ends = sight->threatens;
        for (size_t i = 0; i < events.count && !sight->ends; i++) {
            if (events.items[i].type != CAROM_EVENT_GOAL) continue;
            sight->ends = true;
            sight->threatens = scene->goals[events.items[i].other].team != bot->team;
        }
    }
}

/// The faster a ball, the less sure the bot is of its line. The skill gives the error, in the sum
/// of the two radii, for a ball that crosses the table in a second.
static carom_vec2 misjudge(carom_bot *bot, const carom_ball *ball) {
    const double size = (bot->bat->radius + ball->radius) / bot->table_length;
    return carom_scale(perpendicular(ball->velocity),
                       random_bell(&bot->random, bot->skill.misjudge * size));
}

static void change_ball(carom_bot *bot, const carom_view *view, size_t index) {
    bot_sight *sight = &bot->sight;
    const carom_ball *ball = &view->balls[index];
    if (sight->model != NO_ID) carom_ball_remove(sight->world, sight->model);
    sight->ball = ball->id;
    sight->def = carom_bot_ball_def(bot, view, index)->body;
    sight->def.position = ball->position;
    if (ball->radius > 0.0) sight->def.radius = ball->radius;
    if (carom_world_add_ball(sight->world, &sight->def, &sight->model) != CAROM_OK) {
        sight->model = NO_ID;
    }
}

static void look(carom_bot *bot, const carom_view *view, size_t index) {
    bot_sight *sight = &bot->sight;
    const carom_ball *ball = &view->balls[index];
    if (sight->ball != ball->id) change_ball(bot, view, index);
    for (size_t i = 0; view->brick_hits && i < bot->scene->brick_count; i++) {
        carom_table_show_brick(sight->world, bot->scene, i, view->brick_hits[i] > 0);
    }
    sight->first = sight->count = 0;
    sight->doubt_ticks = 0;
    sight->threatens = false;
    sight->ends =
        carom_ball_place(sight->world, sight->model, ball->position, ball->velocity) != CAROM_OK;
    sight->error = misjudge(bot, ball);
    append(bot, ball);
    extend(bot);
}

/// The tolerance is loose enough for the rounded numbers that a network client sees.
static bool is_on_path(const carom_bot *bot, const carom_ball *ball) {
    const bot_sample *expected = &bot->sight.ring[bot->sight.first];
    const double tolerance = 0.2 * bot->sight.def.radius;
    return distance(expected->position, ball->position) < tolerance &&
           distance(expected->velocity, ball->velocity) * HORIZON_S < 5.0 * tolerance;
}

bool carom_sight_follow(carom_bot *bot, const carom_view *view, size_t index) {
    bot_sight *sight = &bot->sight;
    if (sight->ball == view->balls[index].id && sight->count > 1) {
        sight->first = (sight->first + 1) % sight->capacity;
        sight->count -= 1;
        if (sight->doubt_ticks > 0 || !is_on_path(bot, &view->balls[index])) sight->doubt_ticks++;
        if (sight->doubt_ticks == 0) extend(bot);
        if (sight->doubt_ticks * bot->dt <= bot->skill.reaction_s) return false;
    }
    look(bot, view, index);
    return true;
}
