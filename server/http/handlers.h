// The handlers that routes.c lists.
#ifndef CAROM_HANDLERS_H
#define CAROM_HANDLERS_H

#include "server/http/http.h"

void get_rooms(http_request *request);
void get_scenes(http_request *request);
void get_scene(http_request *request);
void get_server(http_request *request);
void get_qr_code(http_request *request);

void get_schema(http_request *request);
void post_check(http_request *request);
void post_import(http_request *request);

void get_health(http_request *request);
void get_readiness(http_request *request);
void get_metrics(http_request *request);

/// The web client, from inside the program.
void get_page(http_request *request);

/// The folder of --www.
void get_www(http_request *request);

#endif
