// What the world's events are worth: goals, pockets, bricks and lives.
#include "core/game/game.h"

static void add_points(carom_game *game, int team, int points) {
    if (team == CAROM_NO_TEAM || is_manual(game->scene)) return;
    int32_t *score = &game->state.score[team];
    *score = (int32_t)clamp((double)*score + points, INT32_MIN, INT32_MAX);
    if (team == game->state.turn && points > 0) game->state.shot.scored = true;
}

/// The team that gains by what this ball does to a brick or a pocket.
static int credited_team(const carom_game *game, const game_ball *ball) {
    if (game->state.turn != CAROM_NO_TEAM) return game->state.turn;
    return game->scene->team_count == 1 ? 0 : ball->team;
}

static void take_life(carom_game *game, const game_ball *ball) {
    if (game->state.lives == 0) return;
    game->state.lives -= 1;
    carom_game_emit(game, CAROM_GAME_LIFE, CAROM_NO_TEAM, ball->id, NO_ID);
}

void carom_score_loss(carom_game *game, game_ball *ball) {
    if (carom_scene_can_strike(game->scene, ball->def)) take_life(game, ball);
    game->state.shot.fouled = game->scene->has_rules && game->scene->rules.turns;
    carom_serve_again(game, ball);
}

static void score_goal(carom_game *game, game_ball *ball, carom_id goal) {
    const carom_model *scene = game->scene;
    const int team = scene->goals[goal].team;
    if (!ball->def->scores) return;
    add_points(game, team, 1);
    carom_game_emit(game, CAROM_GAME_GOAL, team, ball->id, goal);
    if (!scene->has_rules || is_manual(scene)) return;
    if (!carom_scene_team_has_bats(scene, team)) take_life(game, ball);
    if (scene->rules.play_on) return;
    ball->spent = true;
    game->state.serve_goal = goal;
    carom_serve_again(game, ball);
}

static void score_pocket(carom_game *game, game_ball *ball, const carom_event *event) {
    const int team = ball->def->scores ? credited_team(game, ball) : CAROM_NO_TEAM;
    ball->spent = true;
    carom_game_emit(game, CAROM_GAME_POCKET, team, ball->id, event->other);
    if (!ball->def->scores && !is_manual(game->scene)) {
        carom_score_loss(game, ball);
        return;
    }
    add_points(game, team, 1);
    carom_ball_place(game->world, ball->id, event->point, carom_vec(0.0, 0.0));
    carom_ball_set_presence(game->world, ball->id, CAROM_OUT);
}

/// A ball that meets a corner may touch both of its walls, and that is still one hit.
static bool has_struck(const carom_game *game, carom_id ball, carom_id brick) {
    for (size_t i = 0; i < game->event_count; i++) {
        const carom_game_event *event = &game->events[i];
        if (event->type == CAROM_GAME_BRICK && event->ball == ball && event->other == brick) {
            return true;
        }
    }
    return false;
}

static void score_wall(carom_game *game, game_ball *ball, carom_id wall) {
    const carom_model *scene = game->scene;
    if (wall < (carom_id)scene->wall_count) return;
    const size_t brick = ((size_t)wall - scene->wall_count) / WALLS_PER_BRICK;
    if (game->brick_hits[brick] == 0 || has_struck(game, ball->id, (carom_id)brick)) return;
    const int team = credited_team(game, ball);
    ball->idle_ticks = ball->stranded_ticks = 0;
    carom_game_set_brick(game, brick, game->brick_hits[brick] - 1);
    if (game->brick_hits[brick] == 0) add_points(game, team, scene->bricks[brick].points);
    carom_game_emit(game, CAROM_GAME_BRICK, team, ball->id, (carom_id)brick);
}

/// A ball that no bat can strike belongs to whoever sent the last ball that met it.
static void pass_credit(const carom_game *game, const game_ball *from, game_ball *to) {
    if (from->team == CAROM_NO_TEAM) return;
    if (to->team == CAROM_NO_TEAM || !carom_scene_can_strike(game->scene, to->def)) {
        to->team = from->team;
    }
}

static void score_hit(carom_game *game, game_ball *ball, const carom_event *hit) {
    if (hit->with == CAROM_WALL) {
        score_wall(game, ball, hit->other);
    } else if (hit->with == CAROM_BAT) {
        ball->team = (int8_t)game->scene->bats[hit->other].team;
    } else if (hit->with == CAROM_FLIPPER) {
        const carom_id bat = game->scene->flippers[hit->other].body.bat;
        ball->team = (int8_t)game->scene->bats[bat].team;
    } else {
        game_ball *other = carom_game_find_ball(game, hit->other);
        pass_credit(game, ball, other);
        pass_credit(game, other, ball);
    }
}

void carom_score_events(carom_game *game, carom_events events) {
    const carom_model *scene = game->scene;
    // Other scenes get hits only when the caller asks, and that must not change the game.
    const bool hits_count = scene->brick_count > 0 || scene->pocket_count > 0;
    for (size_t i = 0; i < events.count; i++) {
        const carom_event *event = &events.items[i];
        const bool is_touch = event->type == CAROM_EVENT_HIT || event->type == CAROM_EVENT_KICK;
        if ((is_touch && !hits_count) || event->type == CAROM_EVENT_BUMP) continue;
        // A ball that has been removed still leaves its zones.
        if (event->type == CAROM_EVENT_LEAVE) continue;
        game_ball *ball = carom_game_find_ball(game, event->ball);
        if (ball->spent) continue;
        if (is_touch) {
            score_hit(game, ball, event);
            continue;
        }
        if (event->type == CAROM_EVENT_GOAL) score_goal(game, ball, event->other);
        if (event->type == CAROM_EVENT_POCKET) score_pocket(game, ball, event);
        // What comes after the deciding point, in the same step, is too late.
        if (scene->has_rules && ball->spent && carom_match_is_decided(game)) break;
    }
    for (size_t i = 0; i < game->event_count; i++) {
        game_ball *ball = carom_game_find_ball(game, game->events[i].ball);
        if (ball) ball->spent = false;
    }
}
