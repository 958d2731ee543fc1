// A site's word for who a player is, as a JSON Web Token (RFC 7519).
#ifndef CAROM_WIRE_VOUCHER_H
#define CAROM_WIRE_VOUCHER_H

#include "protocol/wire/request.h"

typedef enum voucher_algorithm { VOUCHER_HS256, VOUCHER_RS256, VOUCHER_ES256 } voucher_algorithm;

/// Ended by NULL.
extern const char *const voucher_algorithm_names[];

/// Which tokens a server believes.
typedef struct voucher_policy {
    const char *key; ///< The shared secret, or a public key as a JSON Web Key.
    voucher_algorithm algorithm;
    const char *audience;
    bool is_required;
} voucher_policy;

/// An empty text means that the claim was left out.
typedef struct voucher {
    char subject[SECRET_SIZE], room[NAME_SIZE], name[NAME_SIZE];
    bool is_host;
} voucher;

/// Whether the key is one that the algorithm can use.
bool voucher_key_is_sound(const voucher_policy *policy);

/// Checks a token's algorithm, signature, audience and times. `now_s` counts from 1970.
bool voucher_read(const voucher_policy *policy, const char *token, double now_s, voucher *voucher,
                  refusal *refusal);

#endif
