// The handlers that routes.c lists.
#ifndef CAROM_HANDLERS_H
#define CAROM_HANDLERS_H

#include "server/api/api.h"

static inline api_server *api_of(const http_request *request) {
    return (api_server *)http_server_of(request);
}

static inline hub *hub_of(const http_request *request) {
    return http_server_of(request)->net.hub;
}

/// Whether `?key=` opens this server. If not, the request has been answered.
bool api_check_key(http_request *request);

void get_rooms(http_request *request);
void get_scenes(http_request *request);
void get_scene(http_request *request);
void get_server(http_request *request);
void get_qr_code(http_request *request);

void get_recordings(http_request *request);
void get_recording(http_request *request); ///< ID, ID/states, ID.csv or ID.carom.
void get_matches(http_request *request);

void get_schema(http_request *request);
void post_check(http_request *request);
void post_import(http_request *request);

void get_health(http_request *request);
void get_readiness(http_request *request);
void get_metrics(http_request *request);

void get_page(http_request *request);
void get_www(http_request *request);

#endif
