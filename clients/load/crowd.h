// The clients of a load test, and the counts that they keep together.
#ifndef CAROM_LOAD_CROWD_H
#define CAROM_LOAD_CROWD_H

#include "clients/load/histogram.h"
#include "clients/load/load.h"
#include "clients/requests.h"

/// How many of a player's inputs are remembered. An older one counts as sent with the oldest.
enum { SENT_KEPT = 256 };

typedef struct visitor {
    struct crowd *crowd;
    connection connection;
    bool was_welcomed, in_room;
    bool dismissed; ///< The server told it not to come back.
    int bat;
    int64_t tick;
    uint32_t state_us; ///< When the last state came. Such times wrap, so only differences count.
    int64_t seq, ack;
    uint32_t sent_us[SENT_KEPT];
} visitor;

typedef struct crowd {
    const load_settings *settings;
    uv_loop_t *loop;
    char room_prefix[24];
    /// Visitor i is in room i % rooms, and the players come first.
    visitor *visitors;
    int64_t count, player_count, welcomed;

    double width, height, tick_rate;
    decimal_grid grid;
    buffer scratch;

    load_report counts;
    histogram latency;
    bool leaving;
    char fault[1400]; ///< The first error, or the reason for the first drop.
} crowd;

/// Returns false if out of memory. Either way, call crowd_release and then run the loop.
bool crowd_init(crowd *all, const load_settings *settings, uv_loop_t *loop);
void crowd_release(crowd *all);

/// Connects a visitor, who then joins their room.
void crowd_admit(crowd *all, int64_t index);

/// Connects those who have been dropped, with their tokens.
void crowd_readmit(crowd *all);

/// Sends a player's next input, if they are in their room.
void crowd_move(crowd *all, int64_t index);

/// Asks the server to free every seat and to close.
void crowd_dismiss(crowd *all);
bool crowd_is_gone(const crowd *all);

#endif
