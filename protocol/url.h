// URLs, read with libevent's functions.
#ifndef CAROM_URL_H
#define CAROM_URL_H

#include "protocol/buffer.h"

typedef struct url {
    char scheme[16];  ///< As written, or empty.
    char host[256];   ///< An IPv6 address has no brackets here.
    int port;         ///< 0 if none is given.
    const char *rest; ///< The path and the query, as they stand in the text.
} url;

/// Reads [SCHEME://]HOST[:PORT][/PATH][?QUERY]. Returns NULL, or a static phrase that says what is
/// wrong. The path and the query may hold anything, since people and browsers escape too little.
const char *url_parse(const char *text, url *out);

/// Undoes percent-encoding in place. A % that starts no escape stands for itself. Returns false if
/// the text encodes a NUL.
bool url_decode(char *text);

/// The same for a key or a value of a query, where + stands for a space.
bool url_decode_form(char *text);

/// Appends text with all that is special in a URL percent-encoded.
void url_append_encoded(buffer *out, const char *text);

#endif
