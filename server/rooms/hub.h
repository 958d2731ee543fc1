// The hub: every room and every client of one process. It knows no socket and no timer. Its owner
// hands it messages, and calls hub_advance when it asks.
#ifndef CAROM_HUB_H
#define CAROM_HUB_H

#include "protocol/buffer.h"
#include "protocol/carom_scene.h"
#include "protocol/wire/errors.h"
#include "server/rooms/link.h"

#include <stdint.h>

typedef struct catalog catalog;
typedef struct hub hub;
typedef struct client client;
typedef struct room_directory room_directory;
typedef struct voucher_policy voucher_policy;
typedef struct worker_pool worker_pool;

#define HUB_NEVER UINT64_MAX

typedef struct hub_limits {
    int rooms;
    int bodies;        ///< Balls and bats in one room.
    int custom_bodies; ///< Balls, bats, walls and the rest in a client's scene object; 0 refuses
                       ///< all.
    int tick_rate;
    int nesting;
    int messages_per_s;        ///< From one client.
    double cpu_share;          ///< Of one core. Past it, new rooms are refused.
    double hold_s;             ///< How long a dropped player's place is held.
    double host_s;             ///< How long a person who is host may be absent.
    double stall_s;            ///< How long one seat may hold up one match, in all.
    double sleep_s;            ///< How long an empty room is kept.
    double lockstep_timeout_s; ///< 0 waits for ever.
} hub_limits;

typedef struct hub_config {
    catalog *scenes;
    hub_limits limits;
    const char *key;                ///< The access key, or NULL.
    const char *admin_token;        ///< Or NULL.
    const voucher_policy *vouchers; ///< Or NULL.

    /// Knows of the rooms of other hubs, or is NULL. See directory.h.
    const room_directory *directory;

    /// They take costly rooms and messages, and their loop must be the hub's thread. With NULL, the
    /// hub does everything itself.
    worker_pool *workers;

    /// Rooms start their ticks at this many moments in each tick period. More spread the work
    /// evenly; fewer save wake-ups.
    int tick_slots;

    // The outside world. Each is given `context`.
    void *context;
    uint64_t (*now_ns)(void *context); ///< A monotonic clock.
    double (*date_s)(void *context);   ///< Since 1970.
    void (*random)(void *context, void *bytes, size_t size);
} hub_config;

/// The default limits, with no scenes and no outside world.
hub_config hub_defaults(void);

/// What the config points to must outlive the hub. Returns NULL if out of memory.
hub *hub_create(const hub_config *config);

/// Every client must have been disconnected, and the workers must be idle.
void hub_destroy(hub *hub);

enum { HUB_SECRET_SIZE = 33 };

/// The text, of HUB_SECRET_SIZE with its NUL, that keys all fingerprints of passwords and people.
/// It is random at first. Whoever brings rooms back from recordings overwrites it, before there is
/// any room, with the one that they were recorded under.
char *hub_secret(hub *hub);

/// Returns NULL if out of memory. The link must last until hub_disconnect.
client *hub_connect(hub *hub, client_link *link);

/// Handles one message, which needs no NUL after it.
void hub_receive(client *client, const char *text, size_t length);

/// The client will send no more. Its link is closed once all that it sent has been answered.
void hub_finish(client *client);

/// The link is no longer congested.
void hub_drained(client *client);

/// Frees the client. Call it once for each, whoever closed the link.
void hub_disconnect(client *client);

/// Runs the ticks and time-outs that are due, but returns after a millisecond or so, so that
/// sockets get their turn. Returns when to call it next, which may be now or HUB_NEVER. Call it
/// also after each batch of the calls above.
uint64_t hub_advance(hub *hub);

/// Makes hub_advance stop short of each room whose ticks are at most `period_ns` apart, until
/// hub_next_poll has named all of its players. With 0, as at first, it stops for none.
void hub_set_polling(hub *hub, uint64_t period_ns);

/// The next player of the room that is due, or NULL. Deliver their input now. What they send next
/// may be left unread until they are named again, a tick later.
client_link *hub_next_poll(hub *hub);

/// Tells the hub what share of one core the process has been using lately.
void hub_set_load(hub *hub, double cpu_share);

/// The limits on a scene object that a client sends. `things` is 0 if none is taken.
carom_scene_limits hub_scene_limits(const hub *hub);

/// Whether `key` (which may be NULL) opens this server. Compares in constant time.
bool hub_admits(const hub *hub, const char *key);

/// Appends the JSON array of this hub's listed rooms.
void hub_list_rooms(const hub *hub, buffer *out);

/// The upper bounds of the buckets in `tick_times`; a last one takes the rest.
enum { HUB_TICK_BUCKETS = 10 };
extern const uint64_t hub_tick_bounds_ns[HUB_TICK_BUCKETS];

enum { HUB_BUDGETS = CAROM_BUDGET_ATTRACTION + 1 };

typedef struct hub_stats {
    size_t rooms, sleeping_rooms, clients;
    uint64_t messages, ticks;
    uint64_t worker_ticks;  ///< Those of costly rooms.
    uint64_t late_ticks;    ///< Of the others: begun more than one period after they were due.
    uint64_t dropped_ticks; ///< Given up after a stall.
    uint64_t spent_budgets[HUB_BUDGETS];
    uint64_t states, skipped_states;
    uint64_t tick_time_ns; ///< Spent stepping and sending, in all.
    uint64_t realtime_ns;  ///< The part of that which went to real-time rooms on the loop.
    uint64_t tick_times[HUB_TICK_BUCKETS + 1];
    uint64_t refusals[ERROR_COUNT];
} hub_stats;

const hub_stats *hub_get_stats(const hub *hub);

/// Sends an error on a link, and counts it. For refusals that the link itself decides on.
void hub_refuse(hub *hub, client_link *link, error_code code, const char *message);

#endif
