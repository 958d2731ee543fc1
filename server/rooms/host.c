// What a host can do to a room's game and its clock.
#include <cjson/cJSON.h>

#include "server/rooms/local.h"

/// A lockstep program counts on one state for each command, before the answer to its next.
static outcome show_result(room *room) {
    if (room_is_lockstep(room) && room->resend_state && !room_update_needs_worker(room))
        room_send_updates(room);
    room_plan(room);
    return OUTCOME_DONE;
}

static outcome finish(const call *call, carom_id added) {
    send_done(call, added);
    return show_result(call->room);
}

static bool obey(const call *call, command *command) {
    room *room = call->room;
    const command_context context = {room->game, room->scene, room->hub->config.limits.bodies};
    const bool wipes_points =
        command->input.type == CAROM_INPUT_RESTART && room_has_points_at_stake(room);
    if (!command_resolve(command, &context, call->refusal) ||
        !command_check_status(room_change(room, &command->input), command->kind->subject,
                              call->refusal)) {
        return false;
    }
    if (wipes_points) room_tell(room, "restarted", call->member);
    return true;
}

outcome handle_command(const call *call) {
    command command = call->request->command;
    if (!obey(call, &command)) return OUTCOME_REFUSED;
    return finish(call, carom_game_last_added(call->room->game, command.input.type));
}

/// Only commands whose cost does not grow with the scene, since they all run at once.
static bool fits_in_batch(const command *command, refusal *refusal) {
    const unsigned type = command->input.type;
    return type == CAROM_INPUT_PLACE_BALL || type == CAROM_INPUT_SET_BALL ||
           type == CAROM_INPUT_PUSH_BALL ||
           refuse(refusal, ERROR_BAD_MESSAGE, "type",
                  "a batch takes place_ball, set_ball and push_ball");
}

outcome handle_batch(const call *call) {
    for (const cJSON *json = call->request->commands->child; json; json = json->next) {
        command command;
        if (!request_read_command(json, &command, call->refusal) ||
            !fits_in_batch(&command, call->refusal) || !obey(call, &command)) {
            room_plan(call->room); // Those before it stand.
            return OUTCOME_REFUSED;
        }
    }
    return finish(call, -1);
}

outcome handle_reset(const call *call) {
    const game_input reset = {.type = CAROM_INPUT_RESET, .seed = call->request->seed};
    const carom_status status = room_change(call->room, &reset);
    return command_check_status(status, NULL, call->refusal) ? show_result(call->room)
                                                             : OUTCOME_REFUSED;
}

static outcome set_pause(const call *call, bool paused, int steps) {
    room *room = call->room;
    const bool changed = paused != room->paused_by_host;
    room->paused_by_host = paused;
    // Steps add up, to a point.
    room->steps_left = steps > 0 ? room->steps_left + steps : 0;
    if (room->steps_left > REQUEST_TICKS_MAX) room->steps_left = REQUEST_TICKS_MAX;
    if (changed) room_announce(room);
    return finish(call, -1);
}

outcome handle_pause(const call *call) {
    return set_pause(call, true, 0);
}

outcome handle_resume(const call *call) {
    return set_pause(call, false, 0);
}

outcome handle_step(const call *call) {
    return set_pause(call, true, call->request->ticks);
}

outcome handle_speed(const call *call) {
    room_set_speed(call->room, call->request->speed);
    room_announce(call->room);
    return finish(call, -1);
}

outcome handle_bots(const call *call) {
    call->room->settings.bots = call->request->bots;
    room_dismiss_bots(call->room);
    room_settle(call->room);
    return finish(call, -1);
}
