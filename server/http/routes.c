#include "server/record/routes.h"
#include "server/http/handlers.h"
#include "server/net/websocket.h"

const http_route http_routes[] = {
    {VERB_GET, "/ws", websocket_upgrade, ACCESS_RESTRICTED},

    {VERB_GET, "/api/rooms", get_rooms, ACCESS_RESTRICTED},
    {VERB_GET, "/api/scenes", get_scenes, ACCESS_RESTRICTED},
    {VERB_GET, "/api/scenes/*", get_scene, ACCESS_RESTRICTED},
    {VERB_GET, "/api/recordings", get_recordings, ACCESS_RESTRICTED},
    {VERB_GET, "/api/recordings/*", get_recording, ACCESS_RESTRICTED},
    {VERB_GET, "/api/server", get_server, ACCESS_RESTRICTED},
    {VERB_GET, "/api/qr", get_qr_code, ACCESS_RESTRICTED},
    {VERB_GET, "/api/schema", get_schema, ACCESS_RESTRICTED},
    {VERB_POST, "/api/check", post_check, ACCESS_RESTRICTED},
    {VERB_POST, "/api/import", post_import, ACCESS_RESTRICTED},

    {VERB_GET, "/healthz", get_health, ACCESS_SHARED},
    {VERB_GET, "/readyz", get_readiness, ACCESS_SHARED},
    {VERB_GET, "/metrics", get_metrics, ACCESS_OPEN},

    {VERB_GET, "/www", http_redirect_to_folder, ACCESS_OPEN},
    {VERB_GET, "/www/*", get_www, ACCESS_OPEN},
    {VERB_GET, "/*", get_page, ACCESS_SHARED},
    {0},
};
