// Tells people where the server is.
#ifndef CAROM_INVITATION_H
#define CAROM_INVITATION_H

#include "protocol/buffer.h"

#include <netinet/in.h>
#include <sys/socket.h>

/// Names the address at which a server is best reached, if only over loopback. Returns the port.
int invitation_name_host(const struct sockaddr_storage *bound, char host[INET6_ADDRSTRLEN]);

/// Appends the URL, with a final slash, at which other machines reach a server: `public_url` unless
/// that is NULL, or else by the address that it is bound to. Appends nothing if they cannot.
void invitation_append_url(buffer *out, const char *public_url,
                           const struct sockaddr_storage *bound);

/// Prints and flushes the `listening on` line, and how to invite others. `url` may be NULL.
void invitation_print(const char *host, const struct sockaddr_storage *bound, const char *url,
                      bool has_key, const char *www);

#endif
