// The listening socket and those that it accepts, on the event loop.
#ifndef CAROM_SOCKETS_H
#define CAROM_SOCKETS_H

#include "server/net/service.h"

typedef struct socket_set socket_set;

/// Takes over a listening descriptor. `after_event` is called after each socket has had its turn.
/// Returns NULL if out of memory.
socket_set *sockets_start(net_service *service, int listener, void (*after_event)(void *),
                          void *context);

/// Catches up with what has happened to connections. Call it when the hub is not on the stack.
void sockets_settle(socket_set *all);

/// Whether sockets_settle has anything to do.
bool sockets_unsettled(const socket_set *all);

/// Reads a player whom hub_next_poll has named. The loop stops watching one who keeps sending.
void sockets_poll(client_link *link, uint64_t now_ns);

/// Goes back to watching the players who have not been polled for `unread_ns`, as after a
/// pause. Returns when to call it next, or HUB_NEVER.
uint64_t sockets_watch_again(socket_set *all, uint64_t now_ns, uint64_t unread_ns);

/// Stops listening and closes every connection, which takes a second at most. Then calls `done`.
void sockets_stop(socket_set *all, void (*done)(void *context));

/// Call it once the loop has ended. Accepts NULL.
void sockets_destroy(socket_set *all);

#endif
