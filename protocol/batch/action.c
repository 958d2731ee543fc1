// From an action to a seat's controls. Side.controls in side.py does the same for a room.
#include <stdio.h>
#include <stdlib.h>

#include "core/base/numeric.h"
#include "protocol/batch/local.h"

/// The corners of the square of tips are just within CAROM_TIP_MAX.
static const double TIP_REACH = 0.35;

/// A target crosses the wire with nine digits, so this gives what strtod makes of "%.9g".
/// Dividing a whole number by an exact power of ten rounds just as reading it does.
static double keep_nine_digits(double value) {
    double scale = 1e5;
    while (fabs(value) * scale < 1e8 && scale < 1e22) scale *= 10.0;
    const double scaled = fabs(value) * scale;
    if (scaled >= 1e8 && scaled < 1e9) {
        const double whole = (double)(int64_t)(scaled + 0.5);
        // A half may be the product's own rounding, which says nothing of the way to go.
        if (whole - scaled < 0.5) return copysign(whole / scale, value);
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%.9g", value);
    return strtod(digits, NULL);
}

static double cut(double value) {
    return clamp(value, -1.0, 1.0);
}

static carom_vec2 mirrored(const carom_seat *side, const double *pair) {
    return carom_vec(side->mirror[0] * cut(pair[0]), side->mirror[1] * cut(pair[1]));
}

static void aim_cue(const carom_seat *side, const cue_chance *chance, const double *action,
                    carom_controls *controls) {
    const double handedness = side->mirror[0] * side->mirror[1];
    controls->given |= CAROM_CONTROL_SHOT;
    controls->shot = (carom_shot){
        chance->ball,
        carom_scale(mirrored(side, action), side->shot_speed),
        {TIP_REACH * handedness * cut(action[2]), TIP_REACH * cut(action[3])},
    };
    if (!chance->in_hand) return;
    const carom_box area = chance->area;
    const carom_vec2 share = mirrored(side, action + 4);
    controls->given |= CAROM_CONTROL_PLACE;
    controls->place = carom_vec(area.left + (area.right - area.left) * (share.x + 1.0) / 2.0,
                                area.top + (area.bottom - area.top) * (share.y + 1.0) / 2.0);
}

void action_hold(batch_game *game, size_t bat, const double *action) {
    const carom_seat *side = &game->task->sides[bat];
    const carom_bat_kind kind = game->sim->scene->bats[bat].body.control;
    carom_controls *controls = &game->sim->seats[bat].held;
    controls->size = sizeof *controls;
    controls->given = kind != CAROM_BAT_POINTER || side->button_count ? CAROM_CONTROL_BUTTONS : 0;
    controls->buttons = 0;
    const double *presses = action + side->action_size - side->button_count;
    for (int32_t i = 0; i < side->button_count; i++) {
        controls->buttons |= (uint32_t)(presses[i] > 0.0) << side->buttons[i];
    }
    if (kind == CAROM_BAT_POINTER) {
        controls->given |= CAROM_CONTROL_TARGET;
        controls->target.x = keep_nine_digits(side->middle[0] + side->reach[0] * action[0]);
        controls->target.y = keep_nine_digits(side->middle[1] + side->reach[1] * action[1]);
    } else if (kind == CAROM_BAT_RUN) {
        controls->given |= CAROM_CONTROL_MOVE;
        controls->move = mirrored(side, action);
    } else if (kind == CAROM_BAT_CUE && game->chances[bat].ball >= 0) {
        aim_cue(side, &game->chances[bat], action, controls);
    }
}

// ---- Chances ------------------------------------------------------------------------------------

/// The ball in its hand, or else the first that it can strike.
static cue_chance find_chance(const batch_game *game, size_t bat) {
    const carom_game *played = game->sim->game;
    const carom_world *world = carom_game_world(played);
    const bat_definition *cue = &game->sim->scene->bats[bat].body;
    if (cue->control != CAROM_BAT_CUE || game->match.phase != CAROM_PHASE_PLAYING ||
        !carom_world_bat_at(world, bat).present) {
        return (cue_chance){-1};
    }
    const ball_in_hand *hand = &carom_game_calls(played)->hand;
    if (hand->is_given && (hand->bat == ANY_BAT || hand->bat == (carom_id)bat)) {
        return (cue_chance){hand->ball, true, box_between(hand->from, hand->to)};
    }
    for (size_t i = 0, count = carom_world_ball_count(world); i < count; i++) {
        const carom_ball ball = carom_world_ball_at(world, i);
        if (ball.presence == CAROM_IN_PLAY && ball.inverse_mass > 0.0 &&
            layers_meet(cue->layers, carom_game_ball_model(played, i)->body.layers)) {
            return (cue_chance){ball.id};
        }
    }
    return (cue_chance){-1};
}

bool action_find_chances(batch_game *game) {
    bool any = false;
    for (size_t bat = 0; bat < game->sim->scene->bat_count; bat++) {
        if (game->sim->seats[bat].player != CAROM_SIM_CALLER) continue;
        game->chances[bat] = find_chance(game, bat);
        any |= game->chances[bat].ball >= 0;
    }
    return any;
}
