// What Carom asks of the kernel's TCP.
#ifndef CAROM_TCP_H
#define CAROM_TCP_H

#include "server/net/backlog.h"

#include <stdint.h>
#include <sys/socket.h>

/// Listens on a name or an address, with port 0 for any. Returns the descriptor and the address
/// that it got, or -1 with the cause appended to `error`.
int tcp_listen(const char *host, int port, struct sockaddr_storage *bound, buffer *error);

/// Raises the limit on open files as far as it goes. Returns how many connections fit within it.
int64_t tcp_make_room(void);

/// Sets an accepted socket up for small, fresh messages, and to notice a peer that has been gone
/// for `dead_after_s`.
void tcp_tune(int fd, double dead_after_s);

/// Returns how many bytes the kernel took, or -1 if the peer has gone.
ssize_t tcp_write(int fd, byte_run first, byte_run second);

/// Whether the peer's kernel has stopped answering. One that answers but does not read is alive.
bool tcp_is_dead(int fd, double dead_after_s);

#endif
