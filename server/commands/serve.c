// `carom serve`: puts the parts of a server together, runs them, and takes them apart again.
#include "server/api/api.h"
#include "server/catalog.h"
#include "server/commands/commands.h"
#include "server/commands/serve_settings.h"
#include "server/log.h"
#include "server/net/invitation.h"
#include "server/net/pacer.h"
#include "server/net/sockets.h"
#include "server/net/tcp.h"
#include "server/workers.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const int stop_signals[] = {SIGINT, SIGTERM};
enum { STOP_SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals };
enum { OWNER_POLL_MS = 200 };

typedef struct server {
    serve_settings settings;
    uv_loop_t loop;
    catalog *scenes;
    api_server api;
    worker_pool *workers;
    hub *hub;
    int listener;
    struct sockaddr_storage bound;
    buffer url, error;
    fleet *fleet;
    socket_set *sockets;
    tick_pacer pacer;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    uv_timer_t owner_timer;
    bool owner_is_parent;
} server;

// ---- Stopping -----------------------------------------------------------------------------------

/// The loop then ends by itself, once all work on other threads is done.
static void stop_ticking(void *context) {
    pacer_stop(&((server *)context)->pacer);
}

static void close_connections(void *context) {
    sockets_stop(((server *)context)->sockets, stop_ticking);
}

static void begin_stopping(server *s) {
    uv_close((uv_handle_t *)&s->owner_timer, NULL);
    // With these closed, a second signal ends the process at once.
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) uv_close((uv_handle_t *)&s->signals[i], NULL);
    s->api.ready = false;
    if (s->fleet) {
        fleet_drain(s->fleet, close_connections); // Rooms tick and clients are served meanwhile.
    } else {
        close_connections(s);
    }
}

static void on_stop_signal(uv_signal_t *handle, int number) {
    log_event(LOG_INFO, "stopping", LOG_TEXT("signal", number == SIGINT ? "SIGINT" : "SIGTERM"));
    begin_stopping(handle->data);
}

/// Polled, since the alternatives follow the wrong thing: Linux's parent-death signal comes when a
/// thread ends, and a pipe stays open in any child that the owner has forked.
static void check_owner(uv_timer_t *timer) {
    server *s = timer->data;
    const int owner = (int)s->settings.owner;
    // A dead process takes signals until it is reaped, but loses its children at once.
    if (s->owner_is_parent ? uv_os_getppid() == owner : uv_kill(owner, 0) != UV_ESRCH) return;
    log_event(LOG_INFO, "stopping", LOG_NUMBER("owner", owner));
    begin_stopping(s);
}

// ---- Starting -----------------------------------------------------------------------------------

static bool complain(const char *cause) {
    fprintf(stderr, "carom serve: %s\n", cause);
    return false;
}

static uint64_t read_clock(void *context) {
    (void)context;
    return uv_hrtime();
}

static double read_date(void *context) {
    (void)context;
    return (double)time(NULL);
}

static void draw_random(void *context, void *bytes, size_t size) {
    (void)context;
    if (uv_random(NULL, NULL, bytes, size, 0, NULL) != 0) abort(); // Tokens must not be guessable.
}

static bool check_www(const char *path) {
    if (!path) return true;
    DIR *folder = opendir(path);
    if (folder) return closedir(folder) == 0;
    fprintf(stderr, "carom serve: --www %s: %s\n", path, strerror(errno));
    return false;
}

static bool load_scenes(server *s) {
    carom_scene_limits limits = carom_scene_limits_defaults();
    limits.bodies = (size_t)s->settings.hub.limits.bodies;
    limits.tick_rate = s->settings.hub.limits.tick_rate;
    s->scenes = catalog_create(s->settings.scenes, &limits);
    return s->scenes != NULL;
}

static bool listen_for_clients(server *s) {
    s->listener = tcp_listen(s->settings.host, (int)s->settings.port, &s->bound, &s->error);
    invitation_append_url(&s->url, s->settings.public_url, &s->bound);
    return s->listener >= 0 || complain(s->error.data);
}

static net_limits fit_to_open_files(net_limits limits) {
    const int64_t room = tcp_make_room();
    if (limits.connections <= room) return limits;
    log_event(LOG_WARN, "few_open_files", LOG_NUMBER("max_connections", room),
              LOG_TEXT("advice", "raise the hard limit on open files"));
    limits.connections = room;
    return limits;
}

static double read_load(void *context) {
    const net_service *net = &((server *)context)->api.http.net;
    return net->crowded ? INFINITY : net->stats.load;
}

static bool create_fleet(server *s) {
    if (!s->settings.redis) return true;
    fleet_config config = s->settings.fleet;
    char host[INET6_ADDRSTRLEN];
    const int port = invitation_name_host(&s->bound, host);
    if (!*config.advertised.host) strcpy(config.advertised.host, host);
    if (config.advertised.port == 0) config.advertised.port = port;
    config.load = read_load;
    s->fleet = fleet_create(&config);
    return s->fleet || complain("out of memory");
}

static bool create_service(server *s) {
    const int count = s->settings.workers;
    s->workers = workers_create(&s->loop, count > 0 ? count : workers_default_count());
    if (!s->workers) return complain("cannot start the worker threads");
    hub_config config = s->settings.hub;
    config.workers = s->workers;
    config.scenes = s->scenes;
    config.directory = s->fleet ? fleet_directory(s->fleet) : NULL;
    config.now_ns = read_clock;
    config.vouchers = s->settings.vouchers.key ? &s->settings.vouchers : NULL;
    config.date_s = read_date;
    config.random = draw_random;
    s->hub = hub_create(&config);
    s->api = (api_server){
        .http.net = {&s->loop, s->hub, &http_protocol, fit_to_open_files(s->settings.limits)},
        .http.workers = s->workers,
        .http.routes = api_routes,
        .http.origins = s->settings.origins,
        .http.url = s->url.data,
        .scenes = s->scenes,
        .fleet = s->fleet,
        .www = s->settings.www,
        .has_key = config.key != NULL,
    };
    return s->hub || complain("out of memory");
}

static bool start_recording(server *s) {
    if (!s->settings.recording.data) return true;
    s->api.recorder = recorder_start(&s->settings.recording, &s->loop, s->hub, &s->error);
    return s->api.recorder || complain(s->error.data);
}

static void yield_to_ticks(void *context) {
    pacer_yield(&((server *)context)->pacer);
}

/// It comes last, since nothing on the loop is undone if a later step fails.
static bool start_loop(server *s) {
    s->sockets = sockets_start(&s->api.http.net, s->listener, yield_to_ticks, s);
    if (!s->sockets) return complain("out of memory");
    pacer_start(&s->pacer, &s->api.http.net, s->sockets, s->settings.gather_ms);
    for (int i = 0; i < STOP_SIGNAL_COUNT; i++) {
        uv_signal_init(&s->loop, &s->signals[i]);
        s->signals[i].data = s;
        uv_signal_start(&s->signals[i], on_stop_signal, stop_signals[i]);
    }
    uv_timer_init(&s->loop, &s->owner_timer);
    s->owner_timer.data = s;
    s->owner_is_parent = uv_os_getppid() == s->settings.owner;
    if (s->settings.owner) uv_timer_start(&s->owner_timer, check_owner, 0, OWNER_POLL_MS);
    return true;
}

static void announce(void *context) {
    server *s = context;
    s->api.ready = true;
    invitation_print(s->settings.host, &s->bound, s->url.data, s->api.has_key, s->api.www);
}

int command_serve(int argc, char **argv) {
    server s = {.settings = serve_settings_parse(argc, argv)};
    const int status = uv_loop_init(&s.loop);
    if (status != 0) {
        complain(uv_strerror(status));
        return EXIT_FAILURE;
    }
    const bool started = check_www(s.settings.www) && load_scenes(&s) && listen_for_clients(&s) &&
                         create_fleet(&s) && create_service(&s) && start_recording(&s) &&
                         start_loop(&s);
    if (started) {
        if (s.fleet) {
            fleet_start(s.fleet, &s.loop, s.api.http.net.hub, announce, &s);
        } else {
            announce(&s);
        }
        uv_run(&s.loop, UV_RUN_DEFAULT);
    }

    sockets_destroy(s.sockets);
    api_release(&s.api);
    recorder_destroy(s.api.recorder);
    if (s.hub) hub_destroy(s.hub);
    fleet_destroy(s.fleet);
    workers_destroy(s.workers);
    if (s.scenes) catalog_destroy(s.scenes);
    buffer_release(&s.url);
    buffer_release(&s.error);
    uv_loop_close(&s.loop);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
