#include "core/game/observed.h"

#include <stdlib.h>
#include <string.h>

#include "core/game/game.h"

static bool ids_rise(const carom_id *ids, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (ids[i] <= ids[i - 1]) return false;
    }
    return true;
}

carom_status carom_game_keep_ids(carom_game *game) {
    const carom_model *scene = game->scene;
    carom_id *balls = calloc(scene->ball_count + scene->joint_count + 1, sizeof *balls);
    if (!balls) return CAROM_NO_MEMORY;
    carom_id *joints = balls + scene->ball_count;
    for (size_t i = 0; i < scene->ball_count; i++) balls[i] = scene->balls[i].id;
    for (size_t i = 0; i < scene->joint_count; i++) joints[i] = scene->joints[i].id;
    const bool sound = ids_rise(balls, scene->ball_count) && ids_rise(joints, scene->joint_count);
    if (sound) {
        for (size_t i = 0; i < scene->ball_count; i++) game->balls[i].id = balls[i];
        carom_world_renumber_balls(game->world, balls);
        carom_world_renumber_joints(game->world, joints);
        game->first_layout = game->layout = carom_game_layout(game);
    }
    free(balls);
    return sound ? CAROM_OK : CAROM_OUT_OF_RANGE;
}

static void adopt_match(carom_game *game, const carom_match *match) {
    const carom_model *scene = game->scene;
    const bool timed = scene->has_rules && scene->rules.time_s > 0.0;
    game_state *state = &game->state;
    *state = (game_state){
        .phase = match->phase,
        .countdown_ticks = carom_scene_ticks(scene, match->countdown_s),
        .played_ticks = carom_scene_ticks(
            scene, timed ? fmax(scene->rules.time_s - match->clock_s, 0.0) : match->clock_s),
        .random = state->random,
        .seeded = state->seeded,
        .opened = match->phase == CAROM_PHASE_PLAYING || match->clock_s != scene->rules.time_s,
        .serve_goal = state->serve_goal,
        .winner = match->winner,
        .turn = match->turn,
        .lives = match->lives,
    };
    memcpy(state->score, match->score, sizeof state->score);
}

/// Under rules with turns, a bat is also absent while it waits, and all are while a shot rolls.
static void adopt_seats(carom_game *game) {
    game_state *state = &game->state;
    const bool has_turns = state->turn != CAROM_NO_TEAM && state->phase != CAROM_PHASE_WAITING;
    bool any_present = false;
    for (size_t i = 0; i < game->scene->bat_count; i++) {
        const bool present = carom_world_bat_at(game->world, i).present;
        game->seated[i] = present || has_turns;
        any_present |= present;
    }
    state->shot.rolling = has_turns && state->phase == CAROM_PHASE_PLAYING && !any_present;
}

static void adopt_calls(game_calls *calls, const observed_game *observed) {
    const observed_hand *hand = &observed->hand;
    carom_calls_end_play(calls);
    calls->has_turn_bat = observed->has_turn_bat;
    calls->turn_bat = observed->turn_bat;
    calls->has_view = observed->has_view;
    calls->view = observed->view;
    if (!observed->has_hand) return;
    calls->hand = (ball_in_hand){true, hand->is_line, hand->ball, hand->bat, hand->from, hand->to};
    if (hand->is_line) return;
    calls->hand.from = carom_vec(hand->area.left, hand->area.top);
    calls->hand.to = carom_vec(hand->area.right, hand->area.bottom);
}

void carom_game_adopt_seats(carom_game *game, const carom_id *bats, size_t count) {
    memset(game->seated, 0, game->scene->bat_count * sizeof *game->seated);
    for (size_t i = 0; i < count; i++) {
        if ((size_t)bats[i] < game->scene->bat_count) game->seated[bats[i]] = true;
    }
}

void carom_game_adopt_restart(carom_game *game) {
    carom_calls_restart(&game->calls, true);
}

void carom_game_adopt(carom_game *game, const observed_game *observed) {
    carom_world_adopt(game->world, &observed->world);
    adopt_match(game, &observed->match);
    adopt_calls(&game->calls, observed);
    adopt_seats(game);
    for (size_t i = 0; i < game->ball_count; i++) {
        game_ball *ball = &game->balls[i];
        *ball = (game_ball){ball->def, ball->added, ball->id, .team = CAROM_NO_TEAM};
    }
    for (size_t i = 0; observed->brick_hits && i < game->scene->brick_count; i++) {
        carom_game_set_brick(game, i, observed->brick_hits[i]);
    }
}
