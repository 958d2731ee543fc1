// Who may ask for what, and the requests that any player or any client can make.
#include <assert.h>
#include <string.h>

#include "core/world/controls.h"
#include "server/log.h"
#include "server/rooms/directory.h"
#include "server/rooms/local.h"

static bool check_permission(const member *member, const request *request, refusal *refusal) {
    const permission needed = request_kinds[request->type].from;
    const char *name = request->name;
    if (needed != FROM_ANYONE && !member) {
        return refuse(refusal, ERROR_NOT_JOINED, NULL, "send \"join\" before \"%s\"", name);
    }
    if (needed == FROM_PLAYER && member->bat < 0) {
        return refuse(refusal, ERROR_NOT_A_PLAYER, NULL, "a spectator cannot send \"%s\"", name);
    }
    const bool needs_host =
        needed == FROM_HOST || (needed == FROM_HOST_OR_TRAINER && !member_is_trainer(member));
    if (needs_host && !member_is_host(member)) {
        return refuse(refusal, ERROR_NOT_HOST, NULL, "only the host can send \"%s\"", name);
    }
    return true;
}

static outcome send_message(client *client) {
    client_send(client, &client->hub->message);
    return OUTCOME_DONE;
}

outcome send_done(const call *call, carom_id ball) {
    message_write_done(hub_message(call->client->hub), call->request, ball);
    return send_message(call->client);
}

outcome handle_ping(const call *call) {
    message_write_pong(hub_message(call->client->hub), call->request->id);
    return send_message(call->client);
}

outcome handle_geometry(const call *call) {
    const request *request = call->request;
    message_write_geometry(hub_message(call->client->hub), request->id, &request->geometry);
    return send_message(call->client);
}

outcome handle_leave(const call *call) {
    member_leave(call->member);
    return send_done(call, -1);
}

outcome handle_bat(const call *call) {
    assert(call->member && "its row asks for a player");
    room *room = call->room;
    bat_request resolved = call->request->bat, *input = &resolved;
    const carom_id bat = input->bat < 0 ? call->member->bat : input->bat;
    if (bat >= room_bat_count(room) || room->seats[bat].member != call->member) {
        return refuse(call->refusal, ERROR_NOT_A_PLAYER, "bat", "bat %d is not yours", bat);
    }
    if (!controls_resolve(&input->form, room->scene, bat, &input->controls, &call->refusal->why)) {
        call->refusal->code = ERROR_BAD_MESSAGE;
        return OUTCOME_REFUSED;
    }
    if (call->member->is_away) member_hear(call->member, false);
    seat *seat = &room->seats[bat];
    seat->idle_s = 0;
    if (room_is_lockstep(room)) return lockstep_push(room, seat, input, call->refusal);

    // A room that is lent cannot say yet. Its tick will.
    const char *field = NULL;
    const char *fault =
        room_is_lent(room) ? NULL : carom_game_fault(room->game, bat, &input->controls, &field);
    if (fault) return refuse(call->refusal, ERROR_BAD_MESSAGE, field, "%s", fault);
    if (!seat->has_input) seat->input = (bat_request){.seq = -1};
    seat->has_input = true;
    controls_merge(&seat->input.controls, &input->controls);
    if (input->seq >= 0) seat->input.seq = input->seq;
    return OUTCOME_DONE;
}

outcome handle_data(const call *call) {
    room *room = call->room;
    const member *sender = call->member;
    const data_request *data = &call->request->data;
    refusal *refusal = call->refusal;
    buffer *message = hub_message(room->hub);
    message_write_data(message, sender->id, data->json);
    if (data->to != 0 && !member_is_host(sender)) {
        return refuse(refusal, ERROR_NOT_HOST, "to", "only the host can choose who gets data");
    }
    member *receiver = data->to != 0 ? room_find_member(room, data->to) : room->host;
    if (data->to == 0 && member_is_host(sender)) {
        TAILQ_FOREACH(receiver, &room->members, in_room) {
            const bool can_take_it = receiver->client && !receiver->client->link->congested;
            if (receiver != sender && can_take_it) client_send(receiver->client, message);
        }
        return OUTCOME_DONE;
    }
    if (!receiver) return refuse(refusal, ERROR_BAD_MESSAGE, "to", "there is no such player");
    // Data that piled up for a slow receiver would end in that receiver being cut off.
    if (!receiver->client || receiver->client->link->congested) {
        return refuse(refusal, ERROR_SERVER_BUSY, NULL,
                      "the receiver is away or behind in reading");
    }
    client_send(receiver->client, message);
    return OUTCOME_DONE;
}

outcome handle_rooms(const call *call) {
    client *client = call->client;
    const request *request = call->request;
    refusal *refusal = call->refusal;
    hub *hub = client->hub;
    const bool all = *request->admin.admin;
    if (!(all ? hub_check_admin(hub, request->admin.admin, refusal)
              : hub_check_key(hub, request->admin.key, refusal))) {
        return OUTCOME_REFUSED;
    }
    const lookup_key key = {.kind = all ? LOOKUP_LIST_ALL : LOOKUP_LIST};
    lookup answer = {.result = RESULT_UNAVAILABLE};
    if (hub->config.directory && !client_look_up(client, &key, "", &answer)) {
        return OUTCOME_LATER;
    }
    buffer *rooms = &answer.text;
    if (answer.result != RESULT_DONE) {
        buffer_clear(rooms);
        hub_write_rooms(hub, all, rooms);
    }
    message_write_rooms(hub_message(hub), request->id, rooms->failed ? "null" : rooms->data);
    buffer_release(rooms);
    return send_message(client);
}

static outcome close_elsewhere(client *client, const char *name, refusal *refusal) {
    lookup_key key = {.kind = LOOKUP_CLOSE};
    memcpy(key.room, name, NAME_SIZE);
    lookup answer = {.result = RESULT_NOT_FOUND};
    if (client->hub->config.directory && !client_look_up(client, &key, name, &answer)) {
        return OUTCOME_LATER;
    }
    if (answer.result == RESULT_UNAVAILABLE) refuse_as_unavailable(refusal, &answer);
    if (answer.result == RESULT_NOT_FOUND) {
        refuse(refusal, ERROR_NO_SUCH_ROOM, "room", "there is no such room");
    }
    buffer_release(&answer.text);
    return answer.result == RESULT_DONE;
}

outcome handle_close(const call *call) {
    client *client = call->client;
    const request *request = call->request;
    refusal *refusal = call->refusal;
    hub *hub = client->hub;
    const char *name = request->admin.room;
    if (!hub_check_admin(hub, request->admin.admin, refusal)) return OUTCOME_REFUSED;
    room *room = hub_find_room(hub, name);
    if (room && room_is_lent(room) && !client->lookup) return client_wait_for(client, room);
    if (!room || room->is_leaving || client->lookup) {
        const outcome outcome = close_elsewhere(client, name, refusal);
        if (outcome != OUTCOME_DONE) return outcome;
    }
    send_done(call, -1);
    log_event(LOG_INFO, "admin_close", LOG_TEXT("room", name));
    if (room) room_shut_down(room, "the operator closed the room");
    return OUTCOME_DONE;
}

/// In lockstep, whatever follows a player's inputs waits for the steps that they allow. So the
/// outcome does not depend on how the messages fell into packets.
static bool must_follow_inputs(const member *member) {
    return member && room_is_lockstep(member->room) && member_has_inputs(member) &&
           room_pause_reason(member->room) == PAUSE_NONE && lockstep_has_inputs(member->room);
}

/// In real time, heartbeats and controls need nothing of the game, so no costly tick delays them.
static bool must_wait_for_room(const member *member, const request *request) {
    if (!member || !room_is_busy(member->room)) return false;
    return room_is_lockstep(member->room) ||
           (request->type != REQUEST_PING && request->type != REQUEST_BAT);
}

outcome handle_request(client *client, const request *request, refusal *refusal) {
    static outcome (*const handlers[])(const call *) = {[REQUEST_COMMAND] = handle_command,
#define X(type, name, from) [REQUEST_##type] = handle_##name,
                                                        REQUEST_MAP(X)
#undef X
    };
    member *member = client->member;
    if (must_wait_for_room(member, request)) return client_wait_for(client, member->room);
    if (!check_permission(member, request, refusal)) return OUTCOME_REFUSED;
    if (request->type != REQUEST_BAT && must_follow_inputs(member)) return OUTCOME_LATER;
    return handlers[request->type](
        &(call){client, member, member ? member->room : NULL, request, refusal});
}
