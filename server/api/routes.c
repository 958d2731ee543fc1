#include "server/api/handlers.h"

#include "protocol/haxball/stadium.h"

const http_route api_routes[] = {
    {"GET", "/ws", websocket_upgrade, ACCESS_RESTRICTED},

    {"GET", "/api/rooms", get_rooms, ACCESS_RESTRICTED},
    {"GET", "/api/scenes", get_scenes, ACCESS_RESTRICTED},
    {"GET", "/api/scenes/*", get_scene, ACCESS_RESTRICTED},
    {"GET", "/api/recordings", get_recordings, ACCESS_RESTRICTED},
    {"GET", "/api/recordings/*", get_recording, ACCESS_RESTRICTED},
    {"GET", "/api/matches", get_matches, ACCESS_RESTRICTED},
    {"GET", "/api/server", get_server, ACCESS_RESTRICTED},
    {"GET", "/api/qr", get_qr_code, ACCESS_RESTRICTED},
    {"GET", "/api/schema", get_schema, ACCESS_RESTRICTED},
    {"POST", "/api/check", post_check, ACCESS_RESTRICTED},
    {"POST", "/api/import", post_import, ACCESS_RESTRICTED, STADIUM_BYTES_MAX},

    {"GET", "/healthz", get_health, ACCESS_SHARED},
    {"GET", "/readyz", get_readiness, ACCESS_SHARED},
    {"GET", "/metrics", get_metrics, ACCESS_OPEN},

    {"GET", "/www", http_redirect_to_folder, ACCESS_OPEN},
    {"GET", "/www/*", get_www, ACCESS_OPEN},
    {"GET", "/*", get_page, ACCESS_SHARED},
    {0},
};

bool api_check_key(http_request *request) {
    if (hub_admits(hub_of(request), http_query(request, "key"))) return true;
    http_refuse(request, 403, ERROR_BAD_KEY, "key: this server needs its access key");
    return false;
}
