#include "protocol/wire/voucher.h"

#include <cjose/cjose.h>
#include <cjson/cJSON.h>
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

static cjose_jwk_t *import_key(const voucher_policy *policy) {
    const size_t size = strlen(policy->key);
    return policy->algorithm == VOUCHER_HS256
               ? cjose_jwk_create_oct_spec((const uint8_t *)policy->key, size, NULL)
               : cjose_jwk_import(policy->key, size, NULL);
}

bool voucher_key_is_sound(const voucher_policy *policy) {
    static const cjose_jwk_kty_t kinds[] = {[VOUCHER_HS256] = CJOSE_JWK_KTY_OCT,
                                            [VOUCHER_RS256] = CJOSE_JWK_KTY_RSA,
                                            [VOUCHER_ES256] = CJOSE_JWK_KTY_EC};
    cjose_jwk_t *key = import_key(policy);
    const bool is_sound = key && cjose_jwk_get_kty(key, NULL) == kinds[policy->algorithm];
    cjose_jwk_release(key);
    return is_sound;
}

/// Returns the claims as JSON, from malloc, or NULL if the signature is not the site's.
static char *verify(const voucher_policy *policy, const char *token) {
    cjose_jws_t *jws = cjose_jws_import(token, strlen(token), NULL);
    if (!jws) return NULL;
    // cjose goes by the algorithm that a token names.
    const char *algorithm = cjose_header_get(cjose_jws_get_protected(jws), CJOSE_HDR_ALG, NULL);
    cjose_jwk_t *key = import_key(policy);
    uint8_t *payload = NULL;
    size_t size = 0;
    const bool is_ours =
        algorithm && strcmp(algorithm, voucher_algorithm_names[policy->algorithm]) == 0 &&
        cjose_jws_verify(jws, key, NULL) && cjose_jws_get_plaintext(jws, &payload, &size, NULL);
    char *json = is_ours ? strndup((const char *)payload, size) : NULL;
    cjose_jwk_release(key);
    cjose_jws_release(jws);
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
