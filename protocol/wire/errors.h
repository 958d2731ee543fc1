// The codes of `error` messages. docs/protocol.md says what each means.
#ifndef CAROM_WIRE_ERRORS_H
#define CAROM_WIRE_ERRORS_H

#define ERROR_MAP(X)                                                                               \
    X(BAD_JSON, "bad_json")                                                                        \
    X(BAD_MESSAGE, "bad_message")                                                                  \
    X(NOT_JOINED, "not_joined")                                                                    \
    X(NOT_A_PLAYER, "not_a_player")                                                                \
    X(NOT_HOST, "not_host")                                                                        \
    X(NO_SUCH_SCENE, "no_such_scene")                                                              \
    X(NO_SUCH_ROOM, "no_such_room")                                                                \
    X(ROOM_FULL, "room_full")                                                                      \
    X(BAD_TOKEN, "bad_token")                                                                      \
    X(BAD_KEY, "bad_key")                                                                          \
    X(OVER_LIMIT, "over_limit")                                                                    \
    X(RATE_LIMITED, "rate_limited")                                                                \
    X(SERVER_BUSY, "server_busy")                                                                  \
    X(TIMED_OUT, "timed_out")                                                                      \
    X(TOO_LARGE, "too_large")                                                                      \
    X(ROOM_LOCKED, "room_locked")                                                                  \
    X(BAD_PASSWORD, "bad_password")                                                                \
    X(BANNED, "banned")                                                                            \
    X(BAD_JWT, "bad_jwt")                                                                          \
    X(TEAM_FULL, "team_full")                                                                      \
    X(MATCH_UNDER_WAY, "match_under_way")                                                          \
    X(MUTED, "muted")                                                                              \
    X(RULES_FAILED, "rules_failed")                                                                \
    X(KICKED, "kicked")                                                                            \
    X(REPLACED, "replaced")

typedef enum error_code {
#define X(code, name) ERROR_##code,
    ERROR_MAP(X)
#undef X
        ERROR_COUNT
} error_code;

static inline const char *error_name(error_code code) {
#define X(code, name) name,
    static const char *const names[] = {ERROR_MAP(X)};
#undef X
    return names[code];
}

#endif
