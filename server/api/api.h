// Carom's HTTP routes, and what they report on.
#ifndef CAROM_API_H
#define CAROM_API_H

#include "server/fleet/fleet.h"
#include "server/http/http.h"
#include "server/record/recorder.h"

typedef struct api_server {
    http_server http; ///< First, so that a handler can get from its request to the rest.
    catalog *scenes;
    recorder *recorder; ///< NULL without --data.
    fleet *fleet;       ///< NULL without --redis.
    const char *www;    ///< The folder served under /www/, or NULL.
    bool has_key;
    bool ready; ///< It has started, and has not been told to stop.

    int scene_jobs;        ///< Scenes being checked or imported.
    struct viewer *viewer; ///< Made when a recording is first played.
} api_server;

extern const http_route api_routes[];

/// Call it once the loop has ended.
void api_release(api_server *api);

#endif
