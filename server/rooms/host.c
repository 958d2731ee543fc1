// What a host can do to a room.
#include <string.h>

#include "server/log.h"
#include "server/rooms/local.h"

static bool check_status(carom_status status, const char *field, refusal *refusal) {
    if (status == CAROM_OK) return true;
    const error_code code = status == CAROM_NO_MEMORY ? ERROR_SERVER_BUSY : ERROR_BAD_MESSAGE;
    return refuse(refusal, code, field, "%s", carom_status_text(status));
}

/// Applies an input, and shows the result if no tick is coming to do so.
static bool change(room *room, const carom_input *input, const char *field, refusal *refusal) {
    if (!check_status(room_apply(room, input), field, refusal)) return false;
    room->resend_state = true;
    room->update_ns = room->hub->now_ns;
    return true;
}

/// A ball put beyond the border would be lost for good.
static bool check_inside(const room *room, carom_vec2 at, double radius, const char *field,
                         refusal *refusal) {
    const carom_world_def *world = &room->scene->world;
    const bool inside = at.x >= radius && at.x <= world->size.x - radius && at.y >= radius &&
                        at.y <= world->size.y - radius;
    return inside || !world->border ||
           refuse(refusal, ERROR_BAD_MESSAGE, field, "the ball must be inside the border");
}

static bool add_ball(room *room, const host_request *command, carom_id *id, refusal *refusal) {
    const carom_world *world = carom_game_world(room->game);
    const size_t count = carom_world_ball_count(world);
    const int limit = room->hub->config.limits.bodies;
    if (count + room->scene->bat_count >= (size_t)limit) {
        return refuse(refusal, ERROR_OVER_LIMIT, NULL, "a room's limit is %d bodies", limit);
    }
    carom_scene_ball ball;
    const carom_input input = {.type = CAROM_INPUT_ADD_BALL, .ball = &ball};
    if (!request_read_ball(command, room->scene, &ball, refusal) ||
        !check_inside(room, ball.body.position, ball.body.radius, "ball", refusal) ||
        !change(room, &input, "ball", refusal)) {
        return false;
    }
    *id = carom_world_ball_at(world, count).id;
    return true;
}

static bool place_ball(room *room, const carom_input *input, refusal *refusal) {
    carom_ball ball;
    const carom_status found = carom_ball_get(carom_game_world(room->game), input->id, &ball);
    return check_status(found, "ball", refusal) &&
           check_inside(room, input->point, ball.radius, NULL, refusal) &&
           change(room, input, "ball", refusal);
}

/// Applies the command's input to the team that it names, or to none.
static bool change_team(room *room, const host_request *command, const char *field,
                        refusal *refusal) {
    carom_input input = command->input;
    input.id = CAROM_NO_TEAM;
    for (size_t team = 0; team < room->scene->team_count; team++) {
        if (strcmp(room->scene->teams[team].name, command->team) == 0) input.id = (carom_id)team;
    }
    if (*command->team && input.id == CAROM_NO_TEAM) {
        return refuse(refusal, ERROR_BAD_MESSAGE, field, "the scene has no such team");
    }
    return change(room, &input, field, refusal);
}

static bool kick(member *host, int32_t id, refusal *refusal) {
    member *kicked = room_find_member(host->room, id);
    if (!kicked) return refuse(refusal, ERROR_BAD_MESSAGE, "player", "there is no such player");
    if (kicked == host)
        return refuse(refusal, ERROR_BAD_MESSAGE, "player", "is you: send \"leave\"");
    if (kicked->is_admin && !host->is_admin) {
        return refuse(refusal, ERROR_NOT_HOST, "player", "only an admin can kick an admin");
    }
    log_event(LOG_INFO, "kick", LOG_TEXT("room", host->room->settings.name),
              LOG_NUMBER("player", id));
    client *client = kicked->client;
    member_leave(kicked);
    if (client) client_dismiss(client, ERROR_KICKED, "the host removed you from the room");
    return true;
}

static bool set_pause(room *room, bool paused, int steps) {
    const bool changed = paused != room->paused_by_host;
    room->paused_by_host = paused;
    // Steps add up, to a point.
    room->steps_left = steps > 0 ? room->steps_left + steps : 0;
    if (room->steps_left > REQUEST_TICKS_MAX) room->steps_left = REQUEST_TICKS_MAX;
    if (changed) room_announce(room);
    return true;
}

static bool set_bots(room *room, room_bots bots) {
    room->settings.bots = bots;
    room_dismiss_bots(room);
    room_settle(room);
    return true;
}

static bool obey(member *host, const request *request, carom_id *added, refusal *refusal) {
    room *room = host->room;
    const host_request *command = &request->host;
    switch (request->type) {
    case REQUEST_PAUSE:
        return set_pause(room, true, 0);
    case REQUEST_RESUME:
        return set_pause(room, false, 0);
    case REQUEST_STEP:
        return set_pause(room, true, command->ticks);
    case REQUEST_KICK:
        return kick(host, command->player, refusal);
    case REQUEST_BOTS:
        return set_bots(room, command->bots);
    case REQUEST_RESTART:
    case REQUEST_RESET:
        return check_status(room_restart(room, &command->input), NULL, refusal);
    case REQUEST_ADD_BALL:
        return add_ball(room, command, added, refusal);
    case REQUEST_PLACE_BALL:
        return place_ball(room, &command->input, refusal);
    case REQUEST_REMOVE_BALL:
        return change(room, &command->input, "ball", refusal);
    case REQUEST_SWITCH_WALL:
        return change(room, &command->input, "wall", refusal);
    case REQUEST_SET_GRAVITY:
        return change(room, &command->input, "gravity", refusal);
    case REQUEST_SET_SCORE:
        return change_team(room, command, "team", refusal);
    default:
        return change_team(room, command, "winner", refusal);
    }
}

bool handle_host_command(member *host, const request *request, refusal *refusal) {
    room *room = host->room;
    carom_id added = -1;
    if (!obey(host, request, &added, refusal)) return false;
    if (request->type != REQUEST_RESET) {
        message_write_done(hub_message(room->hub), request, added);
        client_send(host->client, &room->hub->message);
    }
    // A lockstep program counts on one state for each command, before the answer to its next.
    if (room_is_lockstep(room) && room->resend_state) room_send_updates(room);
    room_plan(room);
    return true;
}
