// The hashes that Carom takes, with Nettle 3 or 4.
#ifndef CAROM_DIGEST_H
#define CAROM_DIGEST_H

#include <stddef.h>
#include <stdint.h>

enum { WEBSOCKET_ACCEPT_SIZE = 29 };

/// The first `size` bytes, at most 32, of the text's SHA-256.
void digest_sha256(const char *text, uint8_t *out, size_t size);

/// Likewise of its HMAC-SHA-256.
void digest_hmac(const char *key, const char *text, uint8_t *out, size_t size);

/// The Sec-WebSocket-Accept that answers a Sec-WebSocket-Key, with a NUL after it.
void digest_websocket_key(const char *key, char accept[WEBSOCKET_ACCEPT_SIZE]);

#endif
