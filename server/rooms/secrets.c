// Tokens and keys. They are compared by their hashes, in constant time, which hides their lengths
// too.
#include <nettle/base16.h>
#include <nettle/memops.h>
#include <stdio.h>
#include <string.h>

#include "protocol/digest.h"
#include "server/rooms/local.h"

void token_make(hub *hub, char token[TOKEN_SIZE]) {
    uint8_t bytes[(TOKEN_SIZE - 1) / 2];
    hub->config.random(hub->config.context, bytes, sizeof bytes);
    base16_encode_update(token, sizeof bytes, bytes);
    token[TOKEN_SIZE - 1] = '\0';
}

void token_hash(const char *token, uint8_t hash[TOKEN_HASH_SIZE]) {
    digest_sha256(token, hash, TOKEN_HASH_SIZE);
}

member *room_find_token(const room *room, const char *token) {
    uint8_t hash[TOKEN_HASH_SIZE];
    token_hash(token, hash);
    member *member = NULL;
    TAILQ_FOREACH(member, &room->members, in_room) {
        if (memeql_sec(member->token_hash, hash, sizeof hash)) break;
    }
    return member;
}

char *hub_secret(hub *hub) {
    return hub->secret;
}

static void keyed_hash(const char *key, const char *text, char hash[FINGERPRINT_SIZE]) {
    uint8_t bytes[(FINGERPRINT_SIZE - 1) / 2];
    digest_hmac(key, text, bytes, sizeof bytes);
    base16_encode_update(hash, sizeof bytes, bytes);
    hash[FINGERPRINT_SIZE - 1] = '\0';
}

void room_make_secret(room *room) {
    keyed_hash(room->hub->secret, room->settings.name, room->secret);
}

void room_fingerprint(const room *room, const char *kind, const char *text,
                      char fingerprint[FINGERPRINT_SIZE]) {
    char labelled[2 * SECRET_SIZE];
    snprintf(labelled, sizeof labelled, "%s:%s", kind, text);
    keyed_hash(room->secret, labelled, fingerprint);
}

bool fingerprints_match(const char a[FINGERPRINT_SIZE], const char b[FINGERPRINT_SIZE]) {
    return *a && *b && memeql_sec(a, b, FINGERPRINT_SIZE);
}

static bool secrets_match(const char *secret, const char *guess) {
    uint8_t hashes[2][TOKEN_HASH_SIZE];
    token_hash(secret, hashes[0]);
    token_hash(guess, hashes[1]);
    return memeql_sec(hashes[0], hashes[1], TOKEN_HASH_SIZE);
}

bool hub_admits(const hub *hub, const char *key) {
    return !hub->config.key || (key && secrets_match(hub->config.key, key));
}

bool hub_check_key(const hub *hub, const char *key, refusal *refusal) {
    return hub_admits(hub, key) || refuse(refusal, ERROR_BAD_KEY, "key",
                                          *key ? "is wrong" : "this server needs its access key");
}

bool hub_check_admin(const hub *hub, const char *token, refusal *refusal) {
    return (hub->config.admin_token && *token && secrets_match(hub->config.admin_token, token)) ||
           refuse(refusal, ERROR_BAD_TOKEN, "admin", "is not this server's admin token");
}
