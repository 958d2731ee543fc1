// A room's rule script: what it hears, where its commands go, and what its failure does.
#include <string.h>

#include "server/log.h"
#include "server/rooms/local.h"

typedef struct script_input {
    room *room;
    const game_input *input;
    carom_status status;
} script_input;

/// A script's input shows in the next state, so it need only be applied, unless none is coming.
static void apply_on_loop(void *context) {
    script_input *given = context;
    const unsigned type = given->input->type;
    const bool is_shown_now = type == CAROM_INPUT_RESTART ||
                              (given->room->pause != PAUSE_NONE && type != CAROM_INPUT_MEMO);
    given->status = (is_shown_now ? room_change : room_apply)(given->room, given->input);
}

static carom_status apply(void *room, const game_input *input) {
    script_input given = {room, input};
    run_on_loop(apply_on_loop, &given);
    return given.status;
}

static void print(void *context, const char *line) {
    const room *room = context;
    log_event(LOG_INFO, "rules_print", LOG_TEXT("room", room->settings.name),
              LOG_TEXT("text", line));
}

bool room_make_rules(room *room) {
    if (!*room->scene->script_name) return true;
    const rules_host host = {room, apply, print, room->bot_seed, room->hub->config.limits.bodies};
    room->rules = rules_create(room->game, &host);
    return room->rules != NULL;
}

void member_tell_of_rules(member *member) {
    const room *room = member->room;
    const char *error = room->rules ? rules_error(room->rules) : NULL;
    if (!error || !member->client || (member != room->host && !member->is_admin)) return;
    refusal refusal;
    refuse(&refusal, ERROR_RULES_FAILED, NULL, "%s", error);
    client_refuse(member->client, "", &refusal);
}

/// Nobody should play on with no referee, so the match ends. A rematch tries the script again.
static void stop(void *context) {
    room *room = context;
    static const char notice[] = "The rules of this game have failed.";
    log_event(LOG_ERROR, "rules_failed", LOG_TEXT("room", room->settings.name),
              LOG_TEXT("cause", rules_error(room->rules)));
    room_change(room, &(game_input){CAROM_INPUT_MESSAGE, .text = {notice, sizeof notice - 1}});
    if (room->over_ns == HUB_NEVER) room_change(room, &(game_input){CAROM_INPUT_DRAW});
    // Those who are still being let in are told after their welcome.
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member_is_welcomed(member)) member_tell_of_rules(member);
    }
}

static rules_occupant occupant_of(const member *member) {
    rules_occupant occupant = {member->id};
    _Static_assert(sizeof occupant.name == sizeof member->name, "a script sees the whole name");
    memcpy(occupant.name, member->name, sizeof occupant.name);
    return occupant;
}

void room_settle_rules(room *room) {
    for (carom_id bat = 0; room->rules && bat < room_bat_count(room); bat++) {
        const seat *seat = &room->seats[bat];
        const rules_occupant occupant = seat->member ? occupant_of(seat->member)
                                        : seat->bot  ? (rules_occupant){-1, "Bot"}
                                                     : (rules_occupant){0};
        if (!rules_seat(room->rules, bat, &occupant)) stop(room);
    }
    room_start_rules(room);
}

void room_start_rules(room *room) {
    if (room->rules && !rules_start(room->rules)) stop(room);
}

void room_run_rules(room *room, const carom_report *report) {
    if (room->rules && !rules_after_step(room->rules, report)) run_on_loop(stop, room);
}

void room_chat_to_rules(const member *speaker, const char *text) {
    room *room = speaker->room;
    const rules_occupant from = occupant_of(speaker);
    if (room->rules && !rules_chat(room->rules, &from, speaker->bat, text)) stop(room);
    room_plan(room);
}
