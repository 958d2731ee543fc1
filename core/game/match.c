// The phases of a match: waiting for players, counting down, playing, and the end.
#include "core/game/game.h"

#include <string.h>

void carom_match_stop_balls(carom_game *game, carom_presence presence) {
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball ball = carom_world_ball_at(game->world, i);
        if (ball.presence != CAROM_IN_PLAY || carom_ball_is_scenery(game, &ball)) continue;
        carom_ball_place(game->world, ball.id, ball.position, carom_vec(0.0, 0.0));
        carom_ball_set_presence(game->world, ball.id, presence);
    }
}

/// In a manual match, balls start from where they lie. The first time they have the scene's speed.
static void release_balls(carom_game *game) {
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball ball = carom_world_ball_at(game->world, i);
        if (ball.presence != CAROM_HELD || hand_holds(&game->calls.hand, ball.id)) continue;
        carom_ball_set_presence(game->world, ball.id, CAROM_IN_PLAY);
        if (game->state.opened) continue;
        carom_ball_set_velocity(game->world, ball.id, game->balls[i].def->body.velocity);
    }
    carom_calls_signal(game, (game_signal){SIGNAL_PLAY, NO_ID, NO_ID});
}

static void start_play(carom_game *game) {
    game->state.phase = CAROM_PHASE_PLAYING;
    game->state.countdown_ticks = 0;
    (is_manual(game->scene) ? release_balls : carom_serve_held_balls)(game);
    game->state.opened = true;
}

static void count_down(carom_game *game, uint32_t ticks) {
    game_state *state = &game->state;
    state->phase = CAROM_PHASE_COUNTDOWN;
    state->countdown_ticks = state->seeded ? 0 : ticks;
    if (state->countdown_ticks == 0) start_play(game);
}

void carom_match_count_down(carom_game *game, double seconds) {
    count_down(game, carom_scene_ticks(game->scene, seconds));
}

carom_status carom_match_interrupt(carom_game *game, uint32_t ticks) {
    const carom_phase phase = game->state.phase;
    if (!game->scene->has_rules) return CAROM_UNSUPPORTED;
    if (phase == CAROM_PHASE_OVER) return CAROM_OK;
    carom_match_stop_balls(game, CAROM_HELD);
    // The wait for players ends with a countdown of its own.
    if (phase != CAROM_PHASE_WAITING) count_down(game, ticks);
    return CAROM_OK;
}

void carom_match_wait(carom_game *game) {
    game_state *state = &game->state;
    if (state->phase != CAROM_PHASE_COUNTDOWN) return;
    if (state->countdown_ticks > 1) {
        state->countdown_ticks -= 1;
    } else {
        start_play(game);
    }
}

void carom_match_open(carom_game *game) {
    const carom_model *scene = game->scene;
    game_state *state = &game->state;
    *state = (game_state){
        .phase = CAROM_PHASE_PLAYING,
        .random = state->random,
        .seeded = state->seeded,
        .serve_goal = NO_GOAL,
        .winner = CAROM_NO_TEAM,
        .turn = CAROM_NO_TEAM,
    };
    if (takes_turns(scene)) state->turn = carom_turns_next(scene, CAROM_NO_TEAM);
    carom_turns_show_bats(game);
    if (!scene->has_rules) return;
    state->lives = scene->rules.lives;
    if (is_manual(scene)) {
        carom_match_interrupt(game, carom_scene_ticks(scene, scene->rules.countdown_s));
        return;
    }
    if (scene->rules.serve.speed > 0.0 && scene->goal_count > 0) {
        state->serve_goal = (int32_t)(random_bits(&state->random) % scene->goal_count);
    }
    for (size_t i = 0; i < game->ball_count; i++) carom_serve_prepare(game, &game->balls[i]);
    carom_match_count_down(game, scene->rules.countdown_s);
}

// ---- Seats --------------------------------------------------------------------------------------

static bool has_enough_bats(const carom_game *game) {
    const carom_model *scene = game->scene;
    uint32_t teams = 0, teams_seated = 0;
    size_t seated = 0;
    for (size_t i = 0; i < scene->bat_count; i++) {
        const int team = scene->bats[i].team;
        const uint32_t bit = team == CAROM_NO_TEAM ? 0 : 1U << team;
        teams |= bit;
        teams_seated |= game->seated[i] ? bit : 0;
        seated += game->seated[i];
    }
    const bool enough = seated > 0 && seated >= (size_t)scene->rules.players;
    return (teams_seated == teams || is_manual(scene)) && (enough || seated == scene->bat_count);
}

/// Breaks off play. The score stands, and the rally or the turn will be played again.
static void suspend(carom_game *game) {
    game_state *state = &game->state;
    state->phase = CAROM_PHASE_WAITING;
    state->countdown_ticks = 0;
    state->shot = (game_shot){0};
    if (is_manual(game->scene)) {
        carom_match_stop_balls(game, CAROM_HELD);
        return;
    }
    if (game->scene->rules.turns) {
        carom_serve_hold_all(game);
        return;
    }
    for (size_t i = 0; i < game->ball_count; i++) {
        const bool in_play = carom_world_ball_at(game->world, i).presence == CAROM_IN_PLAY;
        if (in_play && carom_serve_applies(game, &game->balls[i])) {
            carom_serve_prepare(game, &game->balls[i]);
        }
    }
}

void carom_match_check_seats(carom_game *game) {
    const carom_phase phase = game->state.phase;
    // A shot that has been played needs nobody, so it is left to finish.
    if (phase == CAROM_PHASE_OVER || game->state.shot.rolling || game->calls.shot.rolling) return;
    const bool enough = has_enough_bats(game);
    if (phase == CAROM_PHASE_WAITING && enough) {
        carom_match_count_down(game, game->scene->rules.countdown_s);
    } else if (phase != CAROM_PHASE_WAITING && !enough) {
        suspend(game);
    }
    if (game->state.phase != phase) carom_turns_show_bats(game);
}

// ---- The end ------------------------------------------------------------------------------------

int carom_match_leader(const carom_game *game) {
    const bool lowest_wins = game->scene->match.lowest_wins;
    int leader = CAROM_NO_TEAM;
    int64_t best = INT64_MIN;
    for (int team = 0; team < (int)game->scene->team_count; team++) {
        const int64_t score = game->state.score[team], merit = lowest_wins ? -score : score;
        if (merit < best || (lowest_wins && score == 0)) continue;
        leader = merit > best ? team : CAROM_NO_TEAM;
        best = merit;
    }
    return leader;
}

static bool points_are_reached(const carom_game *game) {
    const int points = game->scene->rules.points;
    for (size_t team = 0; points > 0 && team < game->scene->team_count; team++) {
        if (game->state.score[team] >= points) return true;
    }
    return false;
}

static bool time_is_up(const carom_game *game) {
    const carom_model *scene = game->scene;
    const uint32_t limit = carom_scene_ticks(scene, scene->rules.time_s);
    if (limit == 0 || game->state.played_ticks < limit) return false;
    const bool tied = scene->team_count > 1 && carom_match_leader(game) == CAROM_NO_TEAM;
    return !(tied && scene->rules.overtime);
}

static bool lives_are_spent(const carom_game *game) {
    return game->scene->rules.lives > 0 && game->state.lives == 0;
}

/// With goals on the table there is more to play for, and bricks are only in the way.
static bool bricks_are_cleared(const carom_game *game) {
    for (size_t i = 0; i < game->scene->brick_count; i++) {
        if (game->brick_hits[i] > 0) return false;
    }
    return game->scene->brick_count > 0 && game->scene->goal_count == 0;
}

static bool balls_are_pocketed(const carom_game *game) {
    if (game->scene->pocket_count == 0) return false;
    bool any = false;
    for (size_t i = 0; i < game->ball_count; i++) {
        const model_ball *def = game->balls[i].def;
        if (!def->scores || isinf(def->body.mass)) continue;
        if (carom_world_ball_at(game->world, i).presence != CAROM_OUT) return false;
        any = true;
    }
    return any;
}

bool carom_match_is_decided(const carom_game *game) {
    return points_are_reached(game) || lives_are_spent(game) || time_is_up(game) ||
           (!is_manual(game->scene) && (bricks_are_cleared(game) || balls_are_pocketed(game)));
}

void carom_match_end(carom_game *game, int winner) {
    game_state *state = &game->state;
    state->phase = CAROM_PHASE_OVER;
    state->winner = winner;
    state->unannounced = true;
    state->countdown_ticks = 0;
    state->turn = CAROM_NO_TEAM;
    state->shot = (game_shot){0};
    carom_calls_end_play(&game->calls);
    carom_serve_hold_all(game);
    carom_turns_show_bats(game);
}

void carom_match_judge(carom_game *game) {
    if (game->state.phase == CAROM_PHASE_PLAYING && !is_manual(game->scene))
        carom_referee_watch(game);
    if (game->state.phase != CAROM_PHASE_OVER && carom_match_is_decided(game)) {
        carom_match_end(game, lives_are_spent(game) ? CAROM_NO_TEAM : carom_match_leader(game));
    }
    if (game->state.phase == CAROM_PHASE_PLAYING && takes_turns(game->scene)) {
        carom_turns_advance(game);
    }
}

carom_match carom_game_match(const carom_game *game) {
    const carom_model *scene = game->scene;
    const game_state *state = &game->state;
    const double played = (double)state->played_ticks;
    const double limit = scene->has_rules ? carom_scene_ticks(scene, scene->rules.time_s) : 0.0;
    carom_match match = {
        .phase = state->phase,
        .clock_s = (limit > 0.0 ? fmax(limit - played, 0.0) : played) / scene->world.tick_rate,
        .countdown_s = state->countdown_ticks / scene->world.tick_rate,
        .winner = state->winner,
        .turn = state->turn,
        .lives = state->lives,
    };
    memcpy(match.score, state->score, sizeof match.score);
    return match;
}
