// Ball in hand: a held ball that a seat may move about within an area, or along a line.
#include "core/game/game.h"

carom_vec2 carom_hand_nearest(const ball_in_hand *hand, carom_vec2 point) {
    if (!hand->is_line) return box_nearest(box_between(hand->from, hand->to), point);
    const carom_vec2 line = carom_sub(hand->to, hand->from);
    const double along = carom_dot(carom_sub(point, hand->from), line);
    if (along <= 0.0) return hand->from;
    if (along >= length_squared(line)) return hand->to;
    return add_scaled(hand->from, line, along / length_squared(line));
}

void carom_hand_forget(carom_game *game, carom_id ball) {
    if (hand_holds(&game->calls.hand, ball)) game->calls.hand = (ball_in_hand){0};
}

void carom_hand_put_down(carom_game *game) {
    ball_in_hand *hand = &game->calls.hand;
    if (hand->is_given && game->state.phase == CAROM_PHASE_PLAYING) {
        carom_ball_set_presence(game->world, hand->ball, CAROM_IN_PLAY);
    }
    *hand = (ball_in_hand){0};
}

carom_status carom_hand_give(carom_game *game, const game_input *input) {
    const ball_in_hand hand = {true,         input->on,    input->id,
                               input->score, input->point, input->corner};
    carom_ball ball;
    if (carom_ball_get(game->world, hand.ball, &ball) != CAROM_OK || hand.bat < ANY_BAT ||
        hand.bat >= (carom_id)game->scene->bat_count) {
        return CAROM_NO_SUCH_ID;
    }
    if (!vec_in_range(hand.from) || !vec_in_range(hand.to)) return CAROM_OUT_OF_RANGE;
    if (game->scene->world.solver == CAROM_SOLVER_DISCRETE) return CAROM_UNSUPPORTED;
    if (game->state.phase == CAROM_PHASE_OVER) return CAROM_OK;
    carom_hand_put_down(game);
    game->calls.hand = hand;
    const carom_vec2 spot = carom_spot_for_hand(game, &hand, ball.position);
    carom_ball_place(game->world, ball.id, spot, carom_vec(0.0, 0.0));
    return carom_ball_set_presence(game->world, ball.id, CAROM_HELD);
}

bool carom_hand_is_of(const carom_game *game, carom_id bat) {
    const ball_in_hand *hand = &game->calls.hand;
    if (!hand->is_given) return false;
    return hand->bat == ANY_BAT ? carom_world_bat_at(game->world, (size_t)bat).present
                                : hand->bat == bat;
}

void carom_hand_place(carom_game *game, carom_id bat, carom_vec2 point) {
    const ball_in_hand *hand = &game->calls.hand;
    const carom_vec2 spot = carom_hand_nearest(hand, point);
    carom_ball_place(game->world, hand->ball, spot, carom_vec(0.0, 0.0));
    carom_calls_signal(game, (game_signal){SIGNAL_PLACE, bat, hand->ball, .has_point = true, spot});
    if (game->scene->bats[bat].body.control != CAROM_BAT_CUE) carom_hand_put_down(game);
}
