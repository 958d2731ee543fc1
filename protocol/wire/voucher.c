#include "protocol/wire/voucher.h"

#include <cjson/cJSON.h>
#include <jwt.h>
#include <stdlib.h>
#include <string.h>

const char *const voucher_algorithm_names[] = {"HS256", "RS256", "ES256", NULL};

/// How far the site's clock may be ahead of ours, so that a token that it has just made is good.
static const double CLOCK_SKEW_S = 30;

enum { NESTING_MAX = 16 };

typedef struct claims {
    voucher voucher;
    double expiry_s, start_s;
    bool is_for_us;
} claims;

static bool is_text(const cJSON *value, const char *text) {
    return cJSON_IsString(value) && strcmp(value->valuestring, text) == 0;
}

/// An audience is one name or a list of them.
static bool read_audience(field_reader *reader, const cJSON *value, void *member) {
    const voucher_policy *policy = reader->context;
    bool *is_for_us = member;
    *is_for_us = is_text(value, policy->audience);
    for (const cJSON *item = cJSON_IsArray(value) ? value->child : NULL; item; item = item->next) {
        *is_for_us |= is_text(item, policy->audience);
    }
    return true;
}

static const field_custom audience_custom = {.read = read_audience};

static const field claim_rows[] = {
    FIELD_REQUIRED(claims, "sub", FIELD_TEXT, voucher.subject, .min = 1),
    FIELD_REQUIRED(claims, "aud", FIELD_CUSTOM, is_for_us, .custom = &audience_custom),
    FIELD_REQUIRED(claims, "exp", FIELD_NUMBER, expiry_s, FIELD_RANGE(0, 0x1p53)),
    FIELD_OPTIONAL(claims, "nbf", FIELD_NUMBER, start_s, FIELD_RANGE(0, 0x1p53)),
    FIELD_OPTIONAL(claims, "room", FIELD_TEXT, voucher.room, .min = 1),
    FIELD_OPTIONAL(claims, "name", FIELD_TEXT, voucher.name),
    FIELD_OPTIONAL(claims, "host", FIELD_BOOL, voucher.is_host),
};
static const field_table claim_table = {FIELD_ROWS(claims, claim_rows)};

static bool distrust(refusal *refusal, const char *cause) {
    return refuse(refusal, ERROR_BAD_JWT, "jwt", "%s", cause);
}

/// Returns the claims as JSON, from malloc, or NULL if the signature is not the site's.
static char *verify(const voucher_policy *policy, const char *token) {
    jwt_t *jwt = NULL;
    if (jwt_decode(&jwt, token, (const unsigned char *)policy->key, (int)strlen(policy->key)) != 0)
        return NULL;
    // libjwt goes by the algorithm that a token names, and would take a public key for a secret.
    const bool is_ours =
        jwt_get_alg(jwt) == jwt_str_alg(voucher_algorithm_names[policy->algorithm]);
    char *json = is_ours ? jwt_get_grants_json(jwt, NULL) : NULL;
    jwt_free(jwt);
    return json;
}

static bool read_claims(const voucher_policy *policy, const char *token, claims *claims,
                        refusal *refusal) {
    char *json = verify(policy, token);
    if (!json) {
        return refuse(refusal, ERROR_BAD_JWT, "jwt", "is not signed with the site's %s key",
                      voucher_algorithm_names[policy->algorithm]);
    }
    refusal->code = ERROR_BAD_JWT;
    cJSON *tree = json_parse(json, strlen(json), JSON_STRICT, NESTING_MAX, &refusal->why);
    field_reader reader = {.error = &refusal->why, .context = (void *)policy};
    fields_enter(&reader, "jwt");
    const bool read = tree && fields_read(&reader, &claim_table, tree, claims);
    cJSON_Delete(tree);
    free(json);
    return read;
}

bool voucher_read(const voucher_policy *policy, const char *token, double now_s, voucher *voucher,
                  refusal *refusal) {
    claims claims = {0};
    if (!read_claims(policy, token, &claims, refusal)) return false;
    if (!claims.is_for_us) return distrust(refusal, "is for another audience");
    if (now_s >= claims.expiry_s) return distrust(refusal, "has expired");
    if (now_s + CLOCK_SKEW_S < claims.start_s) return distrust(refusal, "is not valid yet");
    *voucher = claims.voucher;
    return true;
}
