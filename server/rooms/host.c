// What a host can do to a room's game and its clock.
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

outcome handle_command(const call *call) {
    room *room = call->room;
    command command = call->request->command;
    const command_context context = {room->game, room->scene, room->hub->config.limits.bodies};
    const bool wipes_points =
        command.input.type == CAROM_INPUT_RESTART && room_has_points_at_stake(room);
    if (!command_resolve(&command, &context, call->refusal) ||
        !command_check_status(room_change(room, &command.input), command.kind->subject,
                              call->refusal)) {
        return OUTCOME_REFUSED;
    }
    if (wipes_points) room_tell(room, "restarted", call->member);
    return finish(call, carom_game_last_added(room->game, command.input.type));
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

outcome handle_bots(const call *call) {
    call->room->settings.bots = call->request->bots;
    room_dismiss_bots(call->room);
    room_settle(call->room);
    return finish(call, -1);
}
