// The JSON routes, and the two that a balancer asks.
#include "server/api/handlers.h"

#include "core/game/model.h"
#include "protocol/json/json.h"
#include "server/catalog.h"

#include <string.h>

/// With no list of a fleet's rooms, it gives this server's own.
static void respond_with_rooms(void *request, const char *rooms) {
    buffer body = {0};
    buffer_puts(&body, "{\"rooms\":");
    if (rooms) {
        buffer_puts(&body, rooms);
    } else {
        hub_list_rooms(hub_of(request), &body);
    }
    buffer_puts(&body, "}\n");
    http_respond_buffer(request, 200, TYPE_JSON, &body);
}

void get_rooms(http_request *request) {
    if (!api_check_key(request)) return;
    fleet *fleet = api_of(request)->fleet;
    if (fleet) {
        fleet_list_rooms(fleet, respond_with_rooms, request);
    } else {
        respond_with_rooms(request, NULL);
    }
}

static void append_summary(buffer *out, const catalog_entry *entry) {
    const carom_model *scene = &entry->scene;
    buffer_puts(out, "{\"name\":");
    json_append_string(out, entry->name);
    buffer_puts(out, ",\"title\":");
    json_append_string(out, *scene->title ? scene->title : entry->name);
    buffer_puts(out, ",\"description\":");
    json_append_string(out, scene->description);
    if (scene->lobby.rank > 0) buffer_printf(out, ",\"rank\":%d", scene->lobby.rank);
    if (scene->has_experiment) buffer_puts(out, ",\"experiment\":true");
    if (*scene->lobby.replaces) {
        buffer_puts(out, ",\"replaces\":");
        json_append_string(out, scene->lobby.replaces);
    }
    buffer_printf(out, ",\"bats\":%zu,\"balls\":%zu,\"match\":%s}", scene->bat_count,
                  scene->ball_count, scene->has_rules ? "true" : "false");
}

void get_scenes(http_request *request) {
    catalog *scenes = api_of(request)->scenes;
    catalog_refresh(scenes, NULL);
    buffer body = {0};
    buffer_puts(&body, "{\"scenes\":[");
    for (size_t i = 0; i < catalog_count(scenes); i++) {
        if (i > 0) buffer_puts(&body, ",");
        append_summary(&body, catalog_at(scenes, i));
    }
    buffer_puts(&body, "]}\n");
    http_respond_buffer(request, 200, TYPE_JSON, &body);
}

void get_scene(http_request *request) {
    catalog_refresh(api_of(request)->scenes, http_rest(request));
    const catalog_entry *entry = catalog_find(api_of(request)->scenes, http_rest(request));
    if (entry) {
        http_respond(request, 200, TYPE_JSON, entry->json, strlen(entry->json));
    } else {
        http_refuse(request, 404, ERROR_NO_SUCH_SCENE, "/api/scenes lists the scenes there are");
    }
}

void get_server(http_request *request) {
    const api_server *api = api_of(request);
    buffer body = {0};
    buffer_puts(&body, "{\"version\":\"" CAROM_VERSION "\",\"url\":");
    if (api->http.url) {
        json_append_string(&body, api->http.url);
    } else {
        buffer_puts(&body, "null");
    }
    buffer_printf(&body, ",\"recordings\":%s", api->recorder ? "true" : "false");
    buffer_printf(&body, ",\"key\":%s}\n", api->has_key ? "true" : "false");
    http_respond_buffer(request, 200, TYPE_JSON, &body);
}

void get_health(http_request *request) {
    http_respond(request, 200, TYPE_TEXT, "ok\n", 3);
}

void get_readiness(http_request *request) {
    if (api_of(request)->ready && !http_is_over_limit(request)) {
        get_health(request);
    } else {
        http_fail(request, 503, "this server takes no new clients");
    }
}
