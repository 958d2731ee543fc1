// Who somebody is, and whether a room lets them in.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "server/rooms/local.h"

/// What a wrong password costs against a client's rate limit.
static const uint64_t WRONG_PASSWORD_NS = NS_PER_S / 4;

bool hub_check_voucher(const hub *hub, const join_request *join, voucher *voucher,
                       refusal *refusal) {
    const voucher_policy *policy = hub->config.vouchers;
    *voucher = (struct voucher){0};
    // A token outlasts the voucher that it was given for, so that a long match survives a drop.
    if (join->has_token) return true;
    if (!*join->jwt) {
        return !policy || !policy->is_required || *join->admin ||
               refuse(refusal, ERROR_BAD_JWT, "jwt", "this server admits only signed-in players");
    }
    if (!policy) return refuse(refusal, ERROR_BAD_JWT, "jwt", "this server takes none");
    if (!voucher_read(policy, join->jwt, hub->config.date_s(hub->config.context), voucher, refusal))
        return false;
    return !*voucher->room || strcmp(voucher->room, join->room) == 0 ||
           refuse(refusal, ERROR_BAD_JWT, "jwt", "is for another room");
}

person room_recognize(const room *room, const applicant *applicant) {
    const join_request *join = applicant->join;
    const voucher *voucher = &applicant->voucher;
    const member *known = applicant->client->member;
    person person = {.is_proven = *voucher->subject || *join->identity,
                     .is_verified = *voucher->subject,
                     .has_fixed_name = *voucher->name,
                     .is_program = join->is_program};
    if (person.is_verified) {
        room_fingerprint(room, "account", voucher->subject, person.fingerprint);
    } else if (person.is_proven) {
        room_fingerprint(room, "identity", join->identity, person.fingerprint);
    } else if (known && known->room == room) {
        memcpy(person.fingerprint, known->person.fingerprint, FINGERPRINT_SIZE);
    } else if (*join->name) {
        char skeleton[17];
        snprintf(skeleton, sizeof skeleton, "%" PRIx64, name_skeleton(join->name));
        room_fingerprint(room, "name", skeleton, person.fingerprint);
    }
    return person;
}

static bool is_place_of(const member *member, const person *person) {
    return member->person.is_proven && member->person.is_program == person->is_program &&
           fingerprints_match(member->person.fingerprint, person->fingerprint);
}

member *room_find_own_place(const room *room, const client *client, const person *person) {
    if (!person->is_proven) return NULL;
    member *own = client->member;
    if (own && own->room == room && is_place_of(own, person)) return own;
    // Of two tabs that have both been left, the one with a seat matters more.
    own = NULL;
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (member_is_present(member) || !is_place_of(member, person)) continue;
        if (!own || member->bat > own->bat) own = member;
    }
    return own;
}

bool room_check_newcomer(const room *room, const applicant *applicant, const person *person,
                         refusal *refusal) {
    const join_request *join = applicant->join;
    if (*join->admin || applicant->voucher.is_host) return true;
    if (room_has_sanction(room, person, true)) {
        return refuse(refusal, ERROR_BANNED, NULL, "the host has banned you from this room");
    }
    if (room->settings.locked) {
        return refuse(refusal, ERROR_ROOM_LOCKED, NULL, "the host has locked this room");
    }
    if (!*room->settings.password) return true;
    char guess[FINGERPRINT_SIZE];
    room_fingerprint(room, "password", join->password, guess);
    if (fingerprints_match(guess, room->settings.password)) return true;
    client_charge(applicant->client, WRONG_PASSWORD_NS);
    return refuse(refusal, ERROR_BAD_PASSWORD, "password",
                  *join->password ? "is wrong" : "this room needs one");
}

void room_set_password(room *room, const char *password) {
    *room->settings.password = '\0';
    if (*password) room_fingerprint(room, "password", password, room->settings.password);
}
