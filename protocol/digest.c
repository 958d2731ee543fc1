#include "protocol/digest.h"

#include <nettle/base64.h>
#include <nettle/hmac.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <string.h>

#if NETTLE_VERSION_MAJOR >= 4
#define FINISH(function, context, digest) function(context, digest)
#else
#define FINISH(function, context, digest) function(context, sizeof(digest), digest)
#endif

void digest_sha256(const char *text, uint8_t *out, size_t size) {
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, strlen(text), (const uint8_t *)text);
    FINISH(sha256_digest, &context, digest);
    memcpy(out, digest, size);
}

void digest_hmac(const char *key, const char *text, uint8_t *out, size_t size) {
    struct hmac_sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    hmac_sha256_set_key(&context, strlen(key), (const uint8_t *)key);
    hmac_sha256_update(&context, strlen(text), (const uint8_t *)text);
    FINISH(hmac_sha256_digest, &context, digest);
    memcpy(out, digest, size);
}

void digest_websocket_key(const char *key, char accept[WEBSOCKET_ACCEPT_SIZE]) {
    static const char salt[] = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"; // From RFC 6455.
    struct sha1_ctx context;
    uint8_t digest[SHA1_DIGEST_SIZE];
    sha1_init(&context);
    sha1_update(&context, strlen(key), (const uint8_t *)key);
    sha1_update(&context, strlen(salt), (const uint8_t *)salt);
    FINISH(sha1_digest, &context, digest);
    base64_encode_raw(accept, sizeof digest, digest);
    accept[WEBSOCKET_ACCEPT_SIZE - 1] = '\0';
}
