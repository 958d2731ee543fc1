// What a host can do about people: remove them, keep them out, silence them, or hand over.
#include <string.h>

#include "server/log.h"
#include "server/rooms/local.h"

bool room_has_sanction(const room *room, const person *person, bool is_ban) {
    for (uint32_t i = 0; i < room->sanctions.count; i++) {
        const sanction *sanction = &room->sanctions.items[i];
        if (sanction->is_ban == is_ban &&
            fingerprints_match(sanction->fingerprint, person->fingerprint))
            return true;
    }
    return false;
}

static bool impose(const member *member, bool is_ban, refusal *refusal) {
    room *room = member->room;
    // Somebody with no identity and no name could not be known again.
    if (!*member->person.fingerprint || room_has_sanction(room, &member->person, is_ban))
        return true;
    sanction sanction = {.id = member->id, .is_ban = is_ban};
    memcpy(sanction.name, member->name, NAME_SIZE);
    memcpy(sanction.fingerprint, member->person.fingerprint, FINGERPRINT_SIZE);
    return (room->sanctions.count < SANCTIONS_MAX && ARRAY_PUSH(room->sanctions, sanction)) ||
           refuse(refusal, ERROR_OVER_LIMIT, NULL, "a room keeps at most %d bans and mutes",
                  SANCTIONS_MAX);
}

static void lift(room *room, uint32_t index) {
    sanction *items = room->sanctions.items;
    memmove(&items[index], &items[index + 1], (--room->sanctions.count - index) * sizeof *items);
}

/// Two tabs of one browser are two members and one person.
static bool are_one_person(const member *a, const member *b) {
    return a == b || (a->person.is_proven && b->person.is_proven &&
                      fingerprints_match(a->person.fingerprint, b->person.fingerprint));
}

member *call_find_member(const call *call, const char *field, int32_t id) {
    member *member = room_find_member(call->room, id);
    if (!member) refuse(call->refusal, ERROR_BAD_MESSAGE, field, "there is no such player");
    return member;
}

/// The member whom a host means to act against, or NULL with a refusal.
static member *find_target(const call *call, int32_t id) {
    member *target = call_find_member(call, "player", id);
    if (target == call->member) {
        refuse(call->refusal, ERROR_BAD_MESSAGE, "player", "is you");
    } else if (target && target->is_admin && !call->member->is_admin) {
        refuse(call->refusal, ERROR_NOT_HOST, "player", "only an admin can %s an admin",
               call->request->name);
    } else {
        return target;
    }
    return NULL;
}

static outcome finish(const call *call) {
    room_settle(call->room);
    return send_done(call, -1);
}

static void expel(member *member, const char *notice, const char *why) {
    room *room = member->room;
    client *client = member->client;
    log_event(LOG_INFO, "kick", LOG_TEXT("room", room->settings.name),
              LOG_NUMBER("player", member->id));
    if (client) {
        member_detach(member);
        client_dismiss(client, ERROR_KICKED, why);
    }
    room_tell(room, notice, member);
    // They may be back under any identity, and must not wipe the score by that.
    if (member->bat >= 0) *room->seats[member->bat].history.fingerprint = '\0';
    member_destroy(member);
}

outcome handle_kick(const call *call) {
    member *target = find_target(call, call->request->player);
    if (!target) return OUTCOME_REFUSED;
    send_done(call, -1);
    expel(target, "kicked", "the host removed you from the room");
    room_settle(call->room);
    return OUTCOME_DONE;
}

outcome handle_ban(const call *call) {
    static const char WHY[] = "the host banned you from the room";
    member *target = find_target(call, call->request->player);
    if (!target) return OUTCOME_REFUSED;
    if (are_one_person(target, call->member)) {
        return refuse(call->refusal, ERROR_BAD_MESSAGE, "player", "has your own identity");
    }
    if (!impose(target, true, call->refusal)) return OUTCOME_REFUSED;
    send_done(call, -1);
    for (member *member = TAILQ_FIRST(&call->room->members), *next = NULL; member; member = next) {
        next = TAILQ_NEXT(member, in_room);
        if (member != target && are_one_person(member, target)) expel(member, "banned", WHY);
    }
    expel(target, "banned", WHY);
    room_settle(call->room);
    return OUTCOME_DONE;
}

outcome handle_unban(const call *call) {
    room *room = call->room;
    for (uint32_t i = 0; i < room->sanctions.count; i++) {
        const sanction *sanction = &room->sanctions.items[i];
        if (!sanction->is_ban || sanction->id != call->request->player) continue;
        lift(room, i);
        return finish(call);
    }
    return refuse(call->refusal, ERROR_BAD_MESSAGE, "player", "is not banned");
}

outcome handle_mute(const call *call) {
    room *room = call->room;
    const bool muted = call->request->mute.muted;
    const int32_t id = call->request->mute.player;
    const member *target = muted ? find_target(call, id) : call_find_member(call, "player", id);
    if (!target || (muted && !impose(target, false, call->refusal))) return OUTCOME_REFUSED;
    for (uint32_t i = room->sanctions.count; !muted && i-- > 0;) {
        const sanction *sanction = &room->sanctions.items[i];
        if (!sanction->is_ban &&
            fingerprints_match(sanction->fingerprint, target->person.fingerprint))
            lift(room, i);
    }
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (are_one_person(member, target)) member->is_muted = muted;
    }
    return finish(call);
}

outcome handle_lock(const call *call) {
    call->room->settings.locked = call->request->on;
    return finish(call);
}

outcome handle_password(const call *call) {
    room_set_password(call->room, call->request->password);
    return finish(call);
}

outcome handle_host(const call *call) {
    member *heir = call_find_member(call, "player", call->request->player);
    if (!heir) return OUTCOME_REFUSED;
    if (!heir->client) return refuse(call->refusal, ERROR_BAD_MESSAGE, "player", "has dropped");
    room_set_host(call->room, heir);
    return finish(call);
}
