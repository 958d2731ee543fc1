// A seat's controls under the rules: who may shoot or place a ball, and when a shot has ended.
#include "core/game/game.h"

/// A ball on a slope stands still for a moment before it rolls back.
static const double STILL_S = 0.25;

/// Balls that nothing slows would never stop.
static const double ROLLING_MAX_S = 30.0;

static const char *place_fault(const carom_game *game, carom_id bat, carom_vec2 point) {
    const ball_in_hand *hand = &game->calls.hand;
    if (!carom_hand_is_of(game, bat)) return "you have no ball in hand";
    if (!vec_in_range(point) ||
        !carom_game_spot_is_free(game, hand->ball, carom_hand_nearest(hand, point))) {
        return "the ball would lie on another, on a wall or in a pocket";
    }
    return NULL;
}

static const char *shot_fault(const carom_game *game, carom_id bat, const carom_shot *shot) {
    carom_ball ball;
    if (carom_ball_get(game->world, shot->ball, &ball) != CAROM_OK) return "there is no such ball";
    if (game->state.phase != CAROM_PHASE_PLAYING) return "the match is not in play";
    if (game->state.shot.rolling) return "the balls are still moving";
    if (!carom_world_bat_at(game->world, (size_t)bat).present) return "it is not your turn";
    const bool is_in_hand = hand_holds(&game->calls.hand, ball.id) && carom_hand_is_of(game, bat);
    if (ball.presence != CAROM_IN_PLAY && !is_in_hand) return "that ball is not in play";
    const bool can_strike = ball.inverse_mass > 0.0 &&
                            layers_meet(game->scene->bats[bat].body.layers,
                                        carom_game_find_ball(game, ball.id)->def->body.layers);
    return can_strike ? NULL : "your cue cannot strike that ball";
}

const char *carom_game_fault(const carom_game *game, carom_id bat, const carom_controls *controls,
                             const char **field) {
    const char *fault = NULL;
    *field = "place";
    if (controls->given & CAROM_CONTROL_PLACE) fault = place_fault(game, bat, controls->place);
    if (fault || !(controls->given & CAROM_CONTROL_SHOT)) return fault;
    *field = "shot";
    return shot_fault(game, bat, &controls->shot);
}

/// Refuses whatever the world would, so that a ball is not placed for a shot that then fails.
static carom_status check_play(const carom_game *game, carom_id bat,
                               const carom_controls *controls) {
    const char *field = NULL;
    if (!vec_in_range(controls->target) || !vec_in_range(controls->move)) return CAROM_OUT_OF_RANGE;
    if (controls->given & CAROM_CONTROL_SHOT) {
        const carom_shot *shot = &controls->shot;
        if (!carom_game_find_ball(game, shot->ball)) return CAROM_NO_SUCH_ID;
        if (!vec_in_range(shot->velocity) || !tip_is_valid(shot->tip)) return CAROM_OUT_OF_RANGE;
        if (game->scene->bats[bat].body.control != CAROM_BAT_CUE) return CAROM_UNSUPPORTED;
    }
    const bool is_known = (controls->given & ~CONTROLS_KNOWN) == 0;
    return is_known && !carom_game_fault(game, bat, controls, &field) ? CAROM_OK
                                                                      : CAROM_UNSUPPORTED;
}

static void signal_buttons(carom_game *game, signal_type type, carom_id bat, uint32_t buttons) {
    for (uint8_t button = 0; buttons != 0; button++, buttons >>= 1) {
        if (buttons & 1U) carom_calls_signal(game, (game_signal){type, bat, NO_ID, button});
    }
}

static void begin_shot(carom_game *game, carom_id bat, carom_id ball) {
    game_calls *calls = &game->calls;
    calls->shot = (watched_shot){true, bat, ball};
    carom_calls_signal(game, (game_signal){SIGNAL_SHOT, bat, ball});
    game_ball *struck = carom_game_find_ball(game, ball);
    struck->team = (int8_t)game->scene->bats[bat].team;
    struck->idle_ticks = 0;
    if (takes_turns(game->scene)) {
        // Even a stroke too soft to count as motion is the turn's one shot.
        game->state.shot.rolling = true;
        game->state.shot.ticks = 0;
    } else {
        calls->turn_is_spent = calls->has_turn_bat || game->state.turn != CAROM_NO_TEAM;
    }
    carom_turns_show_bats(game);
}

carom_status carom_controls_apply(carom_game *game, carom_id bat, const carom_controls *controls) {
    if ((size_t)bat >= game->scene->bat_count) return CAROM_NO_SUCH_ID;
    const bool places = controls->given & CAROM_CONTROL_PLACE;
    const bool shoots = controls->given & CAROM_CONTROL_SHOT;
    carom_status status = places || shoots ? check_play(game, bat, controls) : CAROM_OK;
    if (status != CAROM_OK) return status;
    if (places) carom_hand_place(game, bat, controls->place);
    if (shoots && carom_hand_is_of(game, bat)) carom_hand_put_down(game);

    const uint32_t held = carom_world_buttons_at(game->world, (size_t)bat);
    status = carom_bat_control(game->world, bat, controls);
    if (status != CAROM_OK) return status;
    if (controls->given & CAROM_CONTROL_BUTTONS) {
        const uint32_t down = controls->buttons | controls->pressed;
        signal_buttons(game, SIGNAL_PRESS, bat, down & ~held);
        signal_buttons(game, SIGNAL_RELEASE, bat, (down | held) & ~controls->buttons);
    }
    if (shoots) begin_shot(game, bat, controls->shot.ball);
    return CAROM_OK;
}

// ---- The end of a shot --------------------------------------------------------------------------

bool carom_ball_is_scenery(const carom_game *game, const carom_ball *ball) {
    if (ball->inverse_mass == 0.0) return true;
    for (size_t i = 0; i < carom_world_joint_count(game->world); i++) {
        carom_joint_def joint = {.size = sizeof joint};
        carom_world_joint_at(game->world, i, &joint);
        if (joint.from == ball->id || joint.to == ball->id) return true;
    }
    return false;
}

/// A sphere that stands with top or back spin is about to move.
static bool is_at_rest(const carom_game *game) {
    const double rest = carom_scene_rest_speed(game->scene);
    for (size_t i = 0; i < game->ball_count; i++) {
        const carom_ball ball = carom_world_ball_at(game->world, i);
        const bool moves = carom_length(ball.velocity) > rest ||
                           carom_length(carom_world_rotation_at(game->world, i).roll) > rest;
        if (moves && ball.presence == CAROM_IN_PLAY && !carom_ball_is_scenery(game, &ball)) {
            return false;
        }
    }
    return true;
}

void carom_shot_end(carom_game *game) {
    watched_shot *shot = &game->calls.shot;
    if (!shot->rolling) return;
    carom_calls_signal(game, (game_signal){SIGNAL_REST, shot->bat, shot->ball});
    *shot = (watched_shot){0};
    if (is_manual(game->scene)) carom_match_stop_balls(game, CAROM_IN_PLAY);
}

void carom_shot_watch(carom_game *game) {
    const carom_model *scene = game->scene;
    watched_shot *shot = &game->calls.shot;
    // Where the match passes the turn by itself, the shot ends with the turn.
    if (!shot->rolling || game->state.shot.rolling) return;
    shot->ticks += 1;
    shot->still_ticks = is_at_rest(game) ? shot->still_ticks + 1 : 0;
    if (shot->still_ticks >= carom_scene_ticks(scene, STILL_S) ||
        shot->ticks >= carom_scene_ticks(scene, ROLLING_MAX_S)) {
        carom_shot_end(game);
    }
}
