// WebSocket (RFC 6455) on a connection: the handshake, frames and pings.
#ifndef CAROM_WEBSOCKET_H
#define CAROM_WEBSOCKET_H

#include "server/http/http.h"
#include "server/net/conn.h"

/// The route that turns an HTTP connection into a WebSocket.
void websocket_upgrade(http_request *request);

void websocket_receive(conn *c, byte_run input);
void websocket_send_text(conn *c, byte_run text);
void websocket_send_close(conn *c, end_reason reason);

/// Pings the peer now and then, and gives up on one that shows no sign of life.
void websocket_age(conn *c, uint32_t elapsed_ms);

/// Accepts NULL.
void frame_reader_destroy(struct frame_reader *reader);

#endif
