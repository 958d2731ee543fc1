// A node's life: made, kept going by one timer, drained, and taken apart.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/json.h"
#include "server/assets.h"
#include "server/fleet/local.h"

static void write_socket_url(buffer *out, const fleet_config *config) {
    const char *base = config->public_url, *host = config->advertised.host;
    if (base) {
        const bool has_slash = base[strlen(base) - 1] == '/';
        buffer_printf(out, "ws%s%sws", base + strlen("http"), has_slash ? "" : "/");
    } else {
        buffer_printf(out, strchr(host, ':') ? "ws://[%s]:%d/ws" : "ws://%s:%d/ws", host,
                      config->advertised.port);
    }
    if (config->node) buffer_printf(out, "?node=%s", config->node);
}

static void write_redirect(buffer *out, const fleet_config *config) {
    buffer url = {0};
    write_socket_url(&url, config);
    buffer_puts(out, "{\"type\":\"redirect\",\"host\":");
    json_append_string(out, config->advertised.host);
    buffer_printf(out, ",\"port\":%d,\"url\":", config->advertised.port);
    json_append_string(out, url.failed ? "" : url.data);
    buffer_puts(out, "}");
    out->failed |= url.failed;
    buffer_release(&url);
}

fleet *fleet_create(const fleet_config *config) {
    fleet *fleet = calloc(1, sizeof *fleet);
    if (!fleet) return NULL;
    fleet->limits = config->limits;
    fleet->load = config->load;
    fleet->drain_ms = (uint64_t)(1000 * config->drain_s);
    fleet->directory = lookups_directory(fleet);
    fleet->link = (redis_link){
        .url = config->redis,
        .script = asset_find("fleet/registry.lua")->bytes,
        .owner = fleet,
        .needs_hello = membership_hello,
        .down = membership_disconnected,
    };
    TAILQ_INIT(&fleet->unsaved);
    TAILQ_INIT(&fleet->postponed);
    write_redirect(&fleet->redirect, config);
    uint64_t id = 0;
    if (uv_random(NULL, NULL, &id, sizeof id, 0, NULL) != 0 || fleet->redirect.failed) {
        fleet_destroy(fleet);
        return NULL;
    }
    snprintf(fleet->id, sizeof fleet->id, "%016" PRIx64, id);
    return fleet;
}

void fleet_destroy(fleet *fleet) {
    if (!fleet) return;
    buffer_release(&fleet->redirect);
    buffer_release(&fleet->arguments.bytes);
    buffer_release(&fleet->scratch);
    buffer_release(&fleet->list);
    free(fleet);
}

const room_directory *fleet_directory(const fleet *fleet) {
    return &fleet->directory;
}

fleet_stats fleet_get_stats(const fleet *fleet) {
    fleet_stats stats = fleet->stats;
    stats.is_member = membership_is_current(fleet);
    return stats;
}

static void stop(fleet *fleet) {
    fleet->state = NODE_OFFLINE;
    redis_stop(&fleet->link);
    uv_close((uv_handle_t *)&fleet->timer, NULL);
    // Offline, these answer all who are still waiting.
    lookups_poll(fleet);
    listing_poll(fleet);
    fleet->drained(fleet->context);
}

static void on_timer(uv_timer_t *timer) {
    fleet *fleet = timer->data;
    redis_poll(&fleet->link);
    membership_poll(fleet);
    lookups_poll(fleet);
    listing_poll(fleet);
    if (fleet->drain != DRAIN_NONE && drain_poll(fleet)) stop(fleet);
}

void fleet_start(fleet *fleet, uv_loop_t *loop, hub *hub, void (*tried)(void *context),
                 void *context) {
    fleet->hub = hub;
    fleet->tried = tried;
    fleet->context = context;
    fleet->link.loop = loop;
    const room_observer observer = leases_observer(fleet);
    fleet->observer = hub_observe(hub, &observer);
    uv_timer_init(loop, &fleet->timer);
    fleet->timer.data = fleet;
    uv_timer_start(&fleet->timer, on_timer, 0, REDIS_POLL_MS);
}

void fleet_drain(fleet *fleet, void (*done)(void *context)) {
    fleet->tried = NULL;
    fleet->drained = done;
    fleet->drain = DRAIN_GIVING;
    fleet->drain_end_ms = clock_ms() + fleet->drain_ms;
    fleet->is_heartbeat_wanted = true;
}
