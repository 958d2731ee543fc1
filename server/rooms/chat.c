// What members say, and what they are called.
#include <string.h>

#include "server/rooms/local.h"

static const uint64_t CHAT_PERIOD_NS = NS_PER_S;
enum { CHAT_BURST = 5 };

outcome handle_chat(const call *call) {
    room *room = call->room;
    client *client = call->client;
    const member *sender = call->member;
    const uint64_t now_ns = room->hub->now_ns;
    if (sender->is_muted) return refuse(call->refusal, ERROR_MUTED, NULL, "the host has muted you");
    if (client->chat_ns > now_ns + (CHAT_BURST - 1) * CHAT_PERIOD_NS) {
        return refuse(call->refusal, ERROR_RATE_LIMITED, NULL,
                      "chat is limited to %d messages at once, and then one a second", CHAT_BURST);
    }
    client->chat_ns = later(client->chat_ns, now_ns) + CHAT_PERIOD_NS;
    message_write_chat(hub_message(room->hub), sender->id, sender->name, call->request->text);
    room_broadcast(room, &room->hub->message);
    room_chat_to_rules(sender, call->request->text);
    return OUTCOME_DONE;
}

// ---- Names

void member_store_name(member *member, const char *name) {
    name_clean(name, member->name);
    member->skeleton = name_skeleton(member->name);
    if (member->skeleton != 0) return;
    // This is what clients call somebody who has no name.
    char label[NAME_SIZE];
    name_with_number("Guest", member->id, label);
    member->skeleton = name_skeleton(label);
    *member->name = '\0';
}

/// Whether the name is its member's, whoever came first.
static bool owns_name(const member *member) {
    return member->person.has_fixed_name || !*member->name;
}

/// The other member whose name looks the same, or NULL.
static member *namesake_of(const member *member) {
    struct member *other = NULL;
    TAILQ_FOREACH(other, &member->room->members, in_room) {
        if (other != member && other->skeleton == member->skeleton) break;
    }
    return other;
}

static bool name_is_taken(const member *member) {
    const bool passes_for_a_bot =
        member_is_person(member) && member->skeleton == name_skeleton("Bot");
    return *member->name && (passes_for_a_bot || namesake_of(member));
}

static void make_name_distinct(member *member) {
    char wanted[NAME_SIZE], numbered[NAME_SIZE];
    memcpy(wanted, member->name, NAME_SIZE);
    for (int32_t number = member->id; name_is_taken(member); number++) {
        name_with_number(wanted, number, numbered);
        member_store_name(member, numbered);
    }
}

void member_set_name(member *member, const char *name) {
    member_store_name(member, name);
    struct member *namesake = owns_name(member) ? namesake_of(member) : NULL;
    if (namesake && !owns_name(namesake)) make_name_distinct(namesake);
    make_name_distinct(member);
}

outcome handle_name(const call *call) {
    if (call->member->person.has_fixed_name) {
        return refuse(call->refusal, ERROR_BAD_MESSAGE, "name", "is fixed by your account");
    }
    member_set_name(call->member, call->request->new_name);
    room_announce(call->room);
    return send_done(call, -1);
}
