// One node of a fleet: a hub that shares the names of its rooms with others, through Redis.
// docs/fleet.md says what that promises, and registry.lua what Redis holds.
#ifndef CAROM_FLEET_H
#define CAROM_FLEET_H

#include <uv.h>

#include "server/fleet/endpoints.h"
#include "server/rooms/hub.h"

typedef struct fleet fleet;

typedef struct fleet_config {
    redis_url redis;
    endpoint advertised;    ///< Where clients reach this node.
    const char *public_url; ///< Where WebSocket clients do instead, or NULL.
    const char *node;       ///< This node's name to the proxy at that URL, or NULL.
    double drain_s;         ///< The least time that a drain takes, so that a balancer notices it.
    hub_limits limits;
    double (*load)(void *context); ///< The share of a core in use; infinite if clients are refused.
} fleet_config;

/// Returns NULL if out of memory.
fleet *fleet_create(const fleet_config *config);

/// For the hub's config.
const room_directory *fleet_directory(const fleet *fleet);

/// Joins the fleet with a hub which has no room yet. Calls `tried` once the first
/// attempt has succeeded or failed, unless the node is draining by then.
void fleet_start(fleet *fleet, uv_loop_t *loop, hub *hub, void (*tried)(void *context),
                 void *context);

/// Hands every room over and leaves the fleet, or gives up once Redis has been of no use for five
/// seconds. Then calls `done` with the context of fleet_start.
void fleet_drain(fleet *fleet, void (*done)(void *context));

/// Call it after the loop has ended and the hub is destroyed. Accepts NULL.
void fleet_destroy(fleet *fleet);

/// `rooms` is a JSON array, or NULL if Redis cannot be asked.
typedef void fleet_listed(void *context, const char *rooms);

/// Calls `listed` with the listed rooms of the whole fleet, at once or later.
void fleet_list_rooms(fleet *fleet, fleet_listed *listed, void *context);

typedef struct fleet_stats {
    bool is_member; ///< Redis answers, and knows of all of this node's rooms.
    uint64_t redis_failures, redirects;
    uint64_t checkpoints, checkpoint_bytes;
    uint64_t rooms_arrived, rooms_handed_over, rooms_lost;
} fleet_stats;

fleet_stats fleet_get_stats(const fleet *fleet);

#endif
