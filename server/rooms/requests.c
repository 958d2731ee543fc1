// Who may ask for what, and the requests that any player or any client can make.
#include <string.h>

#include "server/log.h"
#include "server/rooms/directory.h"
#include "server/rooms/local.h"

typedef enum standing { ANYONE, MEMBER, PLAYER, HOST } standing;

static bool is_host(const member *member) {
    return member->is_admin || member == member->room->host;
}

static standing standing_needed(const client *client, request_type type) {
    switch (type) {
    case REQUEST_PING:
    case REQUEST_JOIN:
    case REQUEST_ROOMS:
    case REQUEST_CLOSE:
    case REQUEST_GEOMETRY:
        return ANYONE;
    case REQUEST_LEAVE:
    case REQUEST_DATA:
        return MEMBER;
    case REQUEST_BAT:
    case REQUEST_REMATCH:
        return PLAYER;
    case REQUEST_RESET:
        return client->member && client->member->bat >= 0 && room_is_lockstep(client->member->room)
                   ? PLAYER
                   : HOST;
    default:
        return HOST;
    }
}

static bool check_standing(const client *client, request_type type, refusal *refusal) {
    const standing needed = standing_needed(client, type);
    const member *member = client->member;
    const char *name = request_type_name(type);
    if (needed != ANYONE && !member) {
        return refuse(refusal, ERROR_NOT_JOINED, NULL, "send \"join\" before \"%s\"", name);
    }
    if (needed == PLAYER && member->bat < 0) {
        return refuse(refusal, ERROR_NOT_A_PLAYER, NULL, "a spectator cannot send \"%s\"", name);
    }
    if (needed == HOST && !is_host(member)) {
        return refuse(refusal, ERROR_NOT_HOST, NULL, "only the host can send \"%s\"", name);
    }
    return true;
}

static bool send_answer(client *client) {
    client_send(client, &client->hub->message);
    return true;
}

static outcome steer(member *member, const bat_request *input, refusal *refusal) {
    room *room = member->room;
    const carom_id bat = input->bat < 0 ? member->bat : input->bat;
    if (bat >= room_bat_count(room) || room->seats[bat].member != member) {
        return refuse(refusal, ERROR_NOT_A_PLAYER, "bat", "bat %d is not yours", bat);
    }
    seat *seat = &room->seats[bat];
    if (room_is_lockstep(room)) return lockstep_push(room, seat, input, refusal);

    const int64_t seq = input->seq < 0 && seat->has_input ? seat->input.seq : input->seq;
    seat->input = *input;
    seat->input.seq = seq;
    seat->has_input = true;
    return OUTCOME_DONE;
}

static bool ask_for_rematch(member *member, refusal *refusal) {
    room *room = member->room;
    if (room->over_ns == HUB_NEVER) {
        return refuse(refusal, ERROR_BAD_MESSAGE, NULL, "a rematch needs a match that is over");
    }
    member->wants_rematch = true;
    room_announce(room);
    return true;
}

static bool pass_data(member *sender, const data_request *data, refusal *refusal) {
    room *room = sender->room;
    buffer *message = hub_message(room->hub);
    message_write_data(message, sender->id, data->json);
    if (data->to != 0 && !is_host(sender)) {
        return refuse(refusal, ERROR_NOT_HOST, "to", "only the host can choose who gets data");
    }
    member *receiver = data->to != 0 ? room_find_member(room, data->to) : room->host;
    if (data->to == 0 && is_host(sender)) {
        TAILQ_FOREACH(receiver, &room->members, in_room) {
            const bool can_take_it = receiver->client && !receiver->client->link->congested;
            if (receiver != sender && can_take_it) client_send(receiver->client, message);
        }
        return true;
    }
    if (!receiver) return refuse(refusal, ERROR_BAD_MESSAGE, "to", "there is no such player");
    // Data that piled up for a slow receiver would end in that receiver being cut off.
    if (!receiver->client || receiver->client->link->congested) {
        return refuse(refusal, ERROR_SERVER_BUSY, NULL,
                      "the receiver is away or behind in reading");
    }
    client_send(receiver->client, message);
    return true;
}

static outcome list_rooms(client *client, const request *request, refusal *refusal) {
    hub *hub = client->hub;
    const bool all = *request->admin.admin;
    if (!(all ? hub_check_admin(hub, request->admin.admin, refusal)
              : hub_check_key(hub, request->admin.key, refusal))) {
        return OUTCOME_REFUSED;
    }
    const question question = {.kind = all ? ASK_FOR_ALL : ASK_FOR_LISTED};
    inquiry answer = {.verdict = VERDICT_UNKNOWN};
    if (hub->config.directory && !client_inquire(client, &question, "", &answer)) {
        return OUTCOME_LATER;
    }
    buffer *rooms = &answer.text;
    if (answer.verdict != VERDICT_DONE) {
        buffer_clear(rooms);
        hub_write_rooms(hub, all, rooms);
    }
    message_write_rooms(hub_message(hub), request->id, rooms->failed ? "null" : rooms->data);
    buffer_release(rooms);
    return send_answer(client);
}

static outcome close_elsewhere(client *client, const char *name, refusal *refusal) {
    question question = {.kind = ASK_TO_CLOSE};
    memcpy(question.room, name, NAME_SIZE);
    inquiry answer = {.verdict = VERDICT_NOWHERE};
    if (client->hub->config.directory && !client_inquire(client, &question, name, &answer)) {
        return OUTCOME_LATER;
    }
    if (answer.verdict == VERDICT_UNKNOWN) refuse_as_unknown(refusal, &answer);
    if (answer.verdict == VERDICT_NOWHERE) {
        refuse(refusal, ERROR_NO_SUCH_ROOM, "room", "there is no such room");
    }
    buffer_release(&answer.text);
    return answer.verdict == VERDICT_DONE;
}

static outcome close_room(client *client, const request *request, refusal *refusal) {
    hub *hub = client->hub;
    const char *name = request->admin.room;
    if (!hub_check_admin(hub, request->admin.admin, refusal)) return OUTCOME_REFUSED;
    room *room = hub_find_room(hub, name);
    if (!room || room->is_leaving || client->inquiry) {
        const outcome outcome = close_elsewhere(client, name, refusal);
        if (outcome != OUTCOME_DONE) return outcome;
    }
    message_write_done(hub_message(hub), request, -1);
    send_answer(client);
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

outcome handle_request(client *client, const request *request, refusal *refusal) {
    member *member = client->member;
    if (!check_standing(client, request->type, refusal)) return OUTCOME_REFUSED;
    if (request->type == REQUEST_BAT) return steer(member, &request->bat, refusal);
    if (must_follow_inputs(member)) return OUTCOME_LATER;

    switch (request->type) {
    case REQUEST_PING:
        message_write_pong(hub_message(client->hub), request->id);
        return send_answer(client);
    case REQUEST_GEOMETRY:
        message_write_geometry(hub_message(client->hub), request->id, &request->geometry);
        return send_answer(client);
    case REQUEST_LEAVE:
        member_leave(member);
        message_write_done(hub_message(client->hub), request, -1);
        return send_answer(client);
    case REQUEST_JOIN:
        return handle_join(client, request, refusal);
    case REQUEST_ROOMS:
        return list_rooms(client, request, refusal);
    case REQUEST_CLOSE:
        return close_room(client, request, refusal);
    case REQUEST_REMATCH:
        return ask_for_rematch(member, refusal);
    case REQUEST_DATA:
        return pass_data(member, &request->data, refusal);
    default:
        return handle_host_command(member, request, refusal);
    }
}
