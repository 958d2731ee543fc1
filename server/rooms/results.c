// A room's match, and its result: fixed when the match ends, whoever comes or goes afterwards.
#include <stdio.h>
#include <string.h>

#include "server/rooms/local.h"

static const char *holder_of(const void *subject, carom_id bat, int32_t *id) {
    const member *member = ((const room *)subject)->seats[bat].member;
    if (!member) return NULL;
    *id = member->id;
    return member->name;
}

void room_follow_match(room *room, bool has_stepped) {
    const match_view view = {.game = room->game,
                             .now = carom_game_match(room->game),
                             .tick = carom_world_tick(carom_game_world(room->game)),
                             .has_stepped = has_stepped,
                             .seating_version = room->roster_changes + 1,
                             .room = room,
                             .holder = holder_of};
    // Where nothing is at stake, nobody is counted unless a host declares an end all the same.
    const bool counts = scene_is_contest(room->scene) || view.now.phase == CAROM_PHASE_OVER;
    if (!counts || !match_follow(&room->match, &view)) return;
    if (room->match.stage == MATCH_FINISHED) {
        memcpy(room->match.recording, room->recording, sizeof room->recording);
        room->result_count++;
        room->update_ns = room->hub->now_ns;
    }
    ROOM_NOTIFY(room, state_changed);
}

void room_follow_input(room *room, const game_input *input) {
    if (input->type == CAROM_INPUT_RESTART || input->type == CAROM_INPUT_RESET) {
        match_clear(&room->match);
        ROOM_NOTIFY(room, state_changed);
    } else if (room->over_ns != HUB_NEVER) {
        room_follow_match(room, false);
    }
}

void room_set_recording(room *room, const char *id) {
    snprintf(room->recording, sizeof room->recording, "%s", id);
    ROOM_NOTIFY(room, state_changed);
}

void room_forget_recording(room *room) {
    *room->match.recording = '\0';
    room_set_recording(room, "");
}

void member_send_result(member *member) {
    const room *room = member->room;
    member->result_count = room->result_count;
    if (room->over_ns == HUB_NEVER || room->match.stage != MATCH_FINISHED) return;
    buffer *message = hub_message(room->hub);
    buffer_puts(message, "{\"type\":\"result\",");
    match_write_facts(&room->match, room->scene, message);
    buffer_puts(message, "}");
    client_send(member->client, message);
}
