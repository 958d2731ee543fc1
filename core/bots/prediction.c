// Foreseeing a ball's path. The real solver does it, so arcs, layers, damping and gravity all
// count. While the ball keeps to the path, that costs one step of a one-ball world a tick.
#include "core/bots/bot.h"

#include <stdlib.h>

static const double HORIZON_S = 1.25;
enum { SAMPLES_MAX = 512 };

/// Obstacles that never move are part of the table.
static carom_status add_posts(carom_world *world, const carom_model *scene) {
    carom_status status = CAROM_OK;
    for (size_t i = 0; i < scene->ball_count && status == CAROM_OK; i++) {
        if (is_post(&scene->balls[i].body)) {
            status = carom_world_add_ball_def(world, &scene->balls[i].body, NULL);
        }
    }
    return status;
}

carom_status carom_prediction_create(carom_bot *bot) {
    bot_prediction *prediction = &bot->prediction;
    prediction->stand_in = prediction->ball = NO_ID;
    prediction->capacity = (size_t)clamp(HORIZON_S / bot->dt, 8.0, SAMPLES_MAX);
    prediction->ring = calloc(prediction->capacity, sizeof *prediction->ring);
    prediction->scratch = carom_scratch_create();
    if (!prediction->ring || !prediction->scratch) return CAROM_NO_MEMORY;

    carom_world_def def = bot->scene->world;
    def.solver = CAROM_SOLVER_CONTINUOUS;
    carom_status status = carom_world_create(&def, &prediction->world);
    if (status == CAROM_OK) status = carom_table_build(prediction->world, bot->scene);
    if (status == CAROM_OK) status = add_posts(prediction->world, bot->scene);
    return status;
}

void carom_prediction_destroy(bot_prediction *prediction) {
    if (prediction->world) carom_world_destroy(prediction->world);
    if (prediction->scratch) carom_scratch_destroy(prediction->scratch);
    free(prediction->ring);
}

static void append(carom_bot *bot, const carom_ball *ball) {
    bot_prediction *prediction = &bot->prediction;
    prediction->ring[(prediction->first + prediction->count++) % prediction->capacity] =
        (bot_sample){ball->position, ball->velocity, prediction->error};
    prediction->error = carom_scale(prediction->error, 1.0 / (1.0 + bot->dt / bot->skill.settle_s));
}

static void extend(carom_bot *bot) {
    const carom_model *scene = bot->scene;
    bot_prediction *prediction = &bot->prediction;
    while (!prediction->ends && prediction->count < prediction->capacity) {
        bot->work += 1;
        carom_events events;
        carom_ball ball;
        if (carom_world_step(prediction->world, prediction->scratch, false, &events) != CAROM_OK ||
            carom_ball_get(prediction->world, prediction->stand_in, &ball) != CAROM_OK) {
            return;
        }
        append(bot, &ball);
        prediction->threatens = scene->has_rules && is_out_of_field(&scene->rules, ball.position);
        prediction->ends = prediction->threatens;
        for (size_t i = 0; i < events.count && !prediction->ends; i++) {
            if (events.items[i].type != CAROM_EVENT_GOAL) continue;
            prediction->ends = true;
            prediction->threatens = scene->goals[events.items[i].other].team != bot->team;
        }
    }
}

/// The faster a ball, the less sure the bot is of its line. The skill gives the error, in the sum
/// of the two radii, for a ball that crosses the table in a second.
static carom_vec2 misjudge(carom_bot *bot, const carom_ball *ball) {
    const double size =
        (bot->bat->radius + 0.5 * carom_length(bot->bat->span) + ball->radius) / bot->table_length;
    return carom_scale(perpendicular(ball->velocity),
                       random_bell(&bot->random, bot->skill.misjudge * size));
}

static void change_ball(carom_bot *bot, const carom_view *view, size_t index) {
    bot_prediction *prediction = &bot->prediction;
    const carom_ball *ball = &view->balls[index];
    if (prediction->stand_in != NO_ID) carom_ball_remove(prediction->world, prediction->stand_in);
    prediction->ball = ball->id;
    prediction->def = carom_bot_ball_def(bot, view, index)->body;
    prediction->def.position = ball->position;
    if (ball->radius > 0.0) prediction->def.radius = ball->radius;
    if (prediction->def.radius == 0.0) prediction->def.radius = 1.0; // Nobody has said.
    if (carom_world_add_ball_def(prediction->world, &prediction->def, &prediction->stand_in) !=
        CAROM_OK) {
        prediction->stand_in = NO_ID;
    }
}

static void look(carom_bot *bot, const carom_view *view, size_t index) {
    bot_prediction *prediction = &bot->prediction;
    const carom_ball *ball = &view->balls[index];
    if (prediction->ball != ball->id) change_ball(bot, view, index);
    for (size_t i = 0; view->brick_hits && i < bot->scene->brick_count; i++) {
        carom_table_show_brick(prediction->world, bot->scene, i, view->brick_hits[i] > 0);
    }
    prediction->first = prediction->count = 0;
    prediction->doubt_ticks = 0;
    prediction->threatens = false;
    prediction->ends = carom_ball_place(prediction->world, prediction->stand_in, ball->position,
                                        ball->velocity) != CAROM_OK;
    if (bot->game && carom_world_may_turn(bot->game->world)) {
        carom_ball_set_rotation(prediction->world, prediction->stand_in,
                                carom_world_rotation_at(bot->game->world, index));
    }
    prediction->error = misjudge(bot, ball);
    append(bot, ball);
    extend(bot);
}

/// The tolerance is loose enough for the rounded numbers that a network client sees.
static bool is_on_path(const carom_bot *bot, const carom_ball *ball) {
    const bot_sample *expected = &bot->prediction.ring[bot->prediction.first];
    const double tolerance = 0.2 * bot->prediction.def.radius;
    return distance(expected->position, ball->position) < tolerance &&
           distance(expected->velocity, ball->velocity) * HORIZON_S < 5.0 * tolerance;
}

bool carom_prediction_follow(carom_bot *bot, const carom_view *view, size_t index) {
    bot_prediction *prediction = &bot->prediction;
    if (prediction->ball == view->balls[index].id && prediction->count > 1) {
        prediction->first = (prediction->first + 1) % prediction->capacity;
        prediction->count -= 1;
        if (prediction->doubt_ticks > 0 || !is_on_path(bot, &view->balls[index]))
            prediction->doubt_ticks++;
        if (prediction->doubt_ticks == 0) extend(bot);
        if (prediction->doubt_ticks * bot->dt <= bot->skill.reaction_s) return false;
    }
    look(bot, view, index);
    return true;
}
