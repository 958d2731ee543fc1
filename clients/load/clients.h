// The clients of a load test, and the counts that they keep together.
#ifndef CAROM_LOAD_CLIENTS_H
#define CAROM_LOAD_CLIENTS_H

#include "clients/load/histogram.h"
#include "clients/load/load.h"
#include "clients/requests.h"

/// How many of a player's inputs are remembered. An older one counts as sent with the oldest.
enum { SENT_KEPT = 256 };

typedef struct load_client {
    struct load_clients *group;
    connection connection;
    bool was_welcomed, in_room;
    bool dismissed; ///< The server told it not to come back.
    int bat;
    int64_t tick;
    uint32_t state_us; ///< When the last state came. Such times wrap, so only differences count.
    int64_t seq, ack;
    uint32_t sent_us[SENT_KEPT];
} load_client;

typedef struct load_clients {
    const load_settings *settings;
    uv_loop_t *loop;
    char room_prefix[24];
    /// Client i is in room i % rooms, and the players come first.
    load_client *clients;
    int64_t count, player_count, welcomed;

    double width, height, tick_rate;
    decimal_grid grid;
    buffer scratch;

    load_report counts;
    histogram latency;
    bool leaving;
    char fault[1400]; ///< The first error, or the reason for the first drop.
} load_clients;

/// Returns false if out of memory. Either way, call load_clients_release and then run the loop.
bool load_clients_init(load_clients *all, const load_settings *settings, uv_loop_t *loop);
void load_clients_release(load_clients *all);

/// Connects a client, who then joins their room.
void load_clients_connect(load_clients *all, int64_t index);

/// Connects those who have been dropped, with their tokens.
void load_clients_reconnect(load_clients *all);

/// Sends a player's next input, if they are in their room.
void load_clients_send_input(load_clients *all, int64_t index);

/// Asks the server to free every seat and to close.
void load_clients_leave(load_clients *all);
bool load_clients_are_gone(const load_clients *all);

#endif
