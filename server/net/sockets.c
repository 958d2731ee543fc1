// Sockets are watched with uv_poll_t, not wrapped in uv_tcp_t. A stream would read up to 32 times
// from one client before turning to the next, and keep a second, unbounded queue of writes.
#include "server/net/sockets.h"

#include "server/log.h"
#include "server/net/conn.h"
#include "server/net/tcp.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    READ_BYTES = 16 << 10, ///< From one client, before the others have their turn.
    ACCEPTS_PER_TURN = 64,
    REFUSALS_MAX = 64,      ///< Connections past a limit that may wait to be told so.
    HTTP_TURN_NS = 1000000, ///< For all HTTP requests together, before players have their turn.
    SWEEP_MS = 500,
    STOP_GRACE_MS = 500,
    PROBE_EVERY_SWEEPS = 16,
    POLL_PATIENCE = 4, ///< Ticks with no input, after which a player is watched again.

    /// Addresses are counted by their hash. Two that collide share a limit, which is rare and safe.
    ADDRESS_BUCKETS = 1 << 14,
};

/// Peers that are waiting to be settled.
typedef struct peer_queue {
    TAILQ_HEAD(, peer) peers;
    size_t count;
} peer_queue;

typedef struct peer {
    conn conn; ///< First, so that a connection is its peer.
    socket_set *owner;
    int events; ///< Those being watched for.
    bool shut_down;
    bool is_polled;     ///< It is read before each of its ticks, and not watched for input.
    uint8_t patience;   ///< How many more of those reads may find nothing.
    uint64_t polled_ns; ///< When the last of them was.
    peer_queue *queue;  ///< The one that it is in, or NULL.
    uint32_t bucket;
    size_t memory; ///< As last counted in the service's total.
    TAILQ_ENTRY(peer) among_polled, among_all, in_queue;
    uv_poll_t poll;
} peer;

struct socket_set {
    net_service *service;
    int listener; ///< -1 once stopping.
    uv_poll_t listening;
    uv_timer_t sweeper; ///< Runs only while there is something to sweep.
    TAILQ_HEAD(, peer) peers;
    TAILQ_HEAD(, peer) polled; ///< The one that was read longest ago is first.
    peer_queue changed, changed_http;
    int64_t admitted, refused; ///< How many of the peers are within the limits, and past them.
    unsigned sweeps;
    uint32_t per_address[ADDRESS_BUCKETS];

    void (*after_event)(void *context);
    void (*stopped)(void *context);
    void *context;
};

// ---- One socket ---------------------------------------------------------------------------------

static ssize_t write_peer(conn *c, byte_run first, byte_run second) {
    return tcp_write(c->fd, first, second);
}

static void queue_peer(conn *c) {
    peer *p = (peer *)c;
    if (p->queue) return;
    p->queue = conn_is_http(c) ? &p->owner->changed_http : &p->owner->changed;
    p->queue->count += 1;
    TAILQ_INSERT_TAIL(&p->queue->peers, p, in_queue);
}

static void unqueue_peer(peer *p) {
    if (!p->queue) return;
    p->queue->count -= 1;
    TAILQ_REMOVE(&p->queue->peers, p, in_queue);
    p->queue = NULL;
}

static void read_peer(peer *p) {
    char bytes[READ_BYTES];
    const ssize_t size = recv(p->conn.fd, bytes, sizeof bytes, 0);
    if (size > 0) {
        // One read a tick would not keep up with a client that fills it.
        p->patience = size < READ_BYTES ? POLL_PATIENCE : 0;
        conn_receive(&p->conn, bytes, (size_t)size);
    } else if (size == 0) {
        conn_end_input(&p->conn);
    } else if (errno != EAGAIN && errno != EINTR) {
        conn_abort(&p->conn, errno == ETIMEDOUT ? END_DEAD_PEER : END_CLIENT);
    }
}

static void set_polled(peer *p, bool polled) {
    if (p->is_polled) TAILQ_REMOVE(&p->owner->polled, p, among_polled);
    if (polled) TAILQ_INSERT_TAIL(&p->owner->polled, p, among_polled);
    p->is_polled = polled;
}

static void count_memory(peer *p, size_t memory) {
    p->owner->service->stats.buffered_bytes += memory - p->memory;
    p->memory = memory;
}

static void free_peer(uv_handle_t *handle) {
    free(handle->data);
}

static void release_peer(peer *p) {
    socket_set *all = p->owner;
    if (p->conn.refusal) {
        all->refused -= 1;
    } else {
        all->admitted -= 1;
        all->per_address[p->bucket] -= 1;
    }
    conn_release(&p->conn);
    count_memory(p, 0);
    unqueue_peer(p);
    set_polled(p, false);
    TAILQ_REMOVE(&all->peers, p, among_all);
    uv_close((uv_handle_t *)&p->poll, free_peer);
    close(p->conn.fd);
}

static void on_peer_event(uv_poll_t *poll, int status, int events);

static void watch_peer(peer *p) {
    const conn *c = &p->conn;
    count_memory(p, conn_memory(c));
    const bool reads = !p->is_polled && conn_wants_input(c);
    const int events = (reads ? UV_READABLE : 0) | (c->link.congested ? UV_WRITABLE : 0);
    if (events != p->events) uv_poll_start(&p->poll, events, on_peer_event);
    p->events = events;
}

/// Brings the socket in line with its connection. The peer may be gone afterwards.
static void settle_peer(peer *p) {
    conn *c = &p->conn;
    unqueue_peer(p);
    conn_settle(c);
    if (c->stage == STAGE_DONE) {
        release_peer(p);
        return;
    }
    if (c->stage == STAGE_LINGERING && !p->shut_down) {
        p->shut_down = true;
        shutdown(p->conn.fd, SHUT_WR);
    }
    watch_peer(p);
}

static void on_peer_event(uv_poll_t *poll, int status, int events) {
    peer *p = poll->data;
    socket_set *all = p->owner;
    conn *c = &p->conn;
    // What came just before a reset still counts: it may be a `leave`.
    if ((status < 0 || (events & UV_READABLE)) && conn_wants_input(c)) read_peer(p);
    if (status < 0) conn_abort(c, END_CLIENT);
    if (events & UV_WRITABLE) conn_writable(c);
    if (conn_is_http(c) && c->stage == STAGE_OPEN) {
        // One that is still in the queue from an earlier turn must stop waking us.
        if (p->queue) watch_peer(p);
        queue_peer(c);
    } else {
        settle_peer(p);
    }
    all->after_event(all->context);
}

// No input counts before its tick, and being told of it costs more than reading it. So a player who
// keeps sending is simply read at each tick. That also has the socket, in the kernel, and the
// player, here, fetched from memory once for both the input and the state.
void sockets_poll(client_link *link, uint64_t now_ns) {
    peer *p = (peer *)link;
    if (p->patience == 0 || !conn_wants_input(&p->conn)) return;
    p->patience -= 1;
    p->polled_ns = now_ns;
    read_peer(p);
    set_polled(p, p->patience > 0);
    settle_peer(p);
}

static const conn_io peer_io = {write_peer, queue_peer};

// ---- All of them --------------------------------------------------------------------------------

/// What it shares counts in full, since it may be the last to hold that.
static size_t weight_of(const peer *p) {
    return p->memory + backlog_size(&p->conn.backlog);
}

/// Drops whoever holds the most, until the buffers fit their budget again.
static void reclaim_memory(socket_set *all) {
    const net_service *service = all->service;
    while (net_buffered_bytes(service) > (uint64_t)service->limits.buffer_bytes) {
        peer *p, *largest = NULL;
        TAILQ_FOREACH(p, &all->peers, among_all) {
            if (!largest || weight_of(p) > weight_of(largest)) largest = p;
        }
        if (!largest) return;
        conn_abort(&largest->conn, END_MEMORY);
        settle_peer(largest);
    }
}

static void finish_stopping(socket_set *all) {
    void (*stopped)(void *) = all->stopped;
    all->stopped = NULL;
    uv_close((uv_handle_t *)&all->sweeper, NULL);
    stopped(all->context);
}

/// Those that are queued meanwhile wait for the next turn of the loop.
static void settle_queue(socket_set *all, peer_queue *queue, uint64_t patience_ns) {
    const uint64_t start_ns = queue->count > 0 ? uv_hrtime() : 0;
    for (size_t n = queue->count; n > 0 && !TAILQ_EMPTY(&queue->peers); n--) {
        settle_peer(TAILQ_FIRST(&queue->peers));
        all->after_event(all->context);
        if (uv_hrtime() - start_ns > patience_ns) return;
    }
}

void sockets_settle(socket_set *all) {
    settle_queue(all, &all->changed, UINT64_MAX);
    settle_queue(all, &all->changed_http, HTTP_TURN_NS);
    reclaim_memory(all);
    if (all->stopped && TAILQ_EMPTY(&all->peers)) finish_stopping(all);
}

bool sockets_unsettled(const socket_set *all) {
    return all->changed.count + all->changed_http.count > 0;
}

uint64_t sockets_watch_again(socket_set *all, uint64_t now_ns, uint64_t unread_ns) {
    for (peer *p; (p = TAILQ_FIRST(&all->polled));) {
        if (p->polled_ns + unread_ns > now_ns) return p->polled_ns + unread_ns;
        set_polled(p, false);
        watch_peer(p);
    }
    return HUB_NEVER;
}

static void on_listener_event(uv_poll_t *poll, int status, int events);

static void on_sweep(uv_timer_t *timer) {
    socket_set *all = timer->data;
    const uint32_t elapsed_ms = (uint32_t)uv_timer_get_repeat(timer);
    all->sweeps += 1;
    peer *p;
    TAILQ_FOREACH(p, &all->peers, among_all) {
        conn_age(&p->conn, elapsed_ms);
        const bool probe = (all->sweeps + (unsigned)p->conn.fd) % PROBE_EVERY_SWEEPS == 0;
        if (probe && tcp_is_dead(p->conn.fd, all->service->limits.peer_s)) {
            conn_abort(&p->conn, END_DEAD_PEER);
        }
    }
    all->service->crowded = all->admitted >= all->service->limits.connections || all->refused > 0;
    if (!uv_is_active((uv_handle_t *)&all->listening)) {
        uv_poll_start(&all->listening, UV_READABLE, on_listener_event);
    }
    if (TAILQ_EMPTY(&all->peers)) uv_timer_stop(timer);
}

static void start_sweeping(socket_set *all) {
    if (uv_is_active((uv_handle_t *)&all->sweeper)) return;
    const net_limits *limits = &all->service->limits;
    const double shortest_s = fmin(fmin(limits->handshake_s, limits->idle_s), limits->peer_s);
    const uint64_t period_ms = fmin(SWEEP_MS, ceil(1000 * shortest_s / 10));
    uv_timer_start(&all->sweeper, on_sweep, period_ms, period_ms);
}

// ---- Accepting ----------------------------------------------------------------------------------

static uint32_t address_bucket(const char *address) {
    uint32_t hash = 2166136261u; // FNV-1a.
    for (; *address; address++) hash = (hash ^ (uint8_t)*address) * 16777619u;
    return hash % ADDRESS_BUCKETS;
}

static void admit_or_refuse(socket_set *all, peer *p) {
    const net_limits *limits = &all->service->limits;
    conn *c = &p->conn;
    if (all->admitted >= limits->connections) {
        c->refusal = "the server has as many connections as --max-connections allows";
    } else if (all->per_address[p->bucket] >= limits->per_address) {
        c->refusal = "your address has as many connections as --max-per-address allows";
    } else {
        all->admitted += 1;
        all->per_address[p->bucket] += 1;
        return;
    }
    all->refused += 1;
    if (all->refused > REFUSALS_MAX) conn_turn_away(c);
}

static void add_peer(socket_set *all, int fd, const struct sockaddr *address) {
    peer *p = calloc(1, sizeof *p);
    // This also makes the socket non-blocking.
    if (!p || uv_poll_init_socket(all->service->loop, &p->poll, fd) != 0) {
        free(p);
        close(fd);
        return;
    }
    p->poll.data = p;
    p->owner = all;
    TAILQ_INSERT_TAIL(&all->peers, p, among_all);
    tcp_tune(fd, all->service->limits.peer_s);

    conn *c = &p->conn;
    conn_init(c, all->service, &peer_io);
    c->fd = fd;
    uv_ip_name(address, c->peer, sizeof c->peer);
    p->bucket = address_bucket(c->peer);
    log_event(LOG_DEBUG, "connect", LOG_TEXT("peer", c->peer));
    admit_or_refuse(all, p);
    settle_peer(p);
}

static void on_listener_event(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    socket_set *all = poll->data;
    start_sweeping(all);
    for (int n = 0; n < ACCEPTS_PER_TURN; n++) {
        struct sockaddr_storage address;
        socklen_t size = sizeof address;
        const int fd = accept(all->listener, (struct sockaddr *)&address, &size);
        if (fd >= 0) {
            add_peer(all, fd, (struct sockaddr *)&address);
        } else if (errno == EAGAIN) {
            return;
        } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            // Callers wait in the kernel's queue until the next sweep, and the loop does not spin.
            log_event(LOG_WARN, "accept_failed", LOG_TEXT("cause", uv_strerror(-errno)));
            uv_poll_stop(poll);
            return;
        }
    }
}

// ---- Life cycle ---------------------------------------------------------------------------------

socket_set *sockets_start(net_service *service, int listener, void (*after_event)(void *),
                          void *context) {
    socket_set *all = calloc(1, sizeof *all);
    if (!all || uv_poll_init_socket(service->loop, &all->listening, listener) != 0) {
        free(all);
        close(listener);
        return NULL;
    }
    all->service = service;
    all->listener = listener;
    all->after_event = after_event;
    all->context = context;
    TAILQ_INIT(&all->peers);
    TAILQ_INIT(&all->polled);
    TAILQ_INIT(&all->changed.peers);
    TAILQ_INIT(&all->changed_http.peers);
    uv_timer_init(service->loop, &all->sweeper);
    all->listening.data = all->sweeper.data = all;
    uv_poll_start(&all->listening, UV_READABLE, on_listener_event);
    return all;
}

static void on_grace_over(uv_timer_t *timer) {
    socket_set *all = timer->data;
    peer *p;
    TAILQ_FOREACH(p, &all->peers, among_all) {
        conn_abort(&p->conn, END_SHUTDOWN);
    }
}

void sockets_stop(socket_set *all, void (*done)(void *context)) {
    uv_close((uv_handle_t *)&all->listening, NULL);
    close(all->listener);
    all->listener = -1;
    all->stopped = done;
    peer *p;
    TAILQ_FOREACH(p, &all->peers, among_all) {
        conn_close(&p->conn, END_SHUTDOWN);
    }
    uv_timer_start(&all->sweeper, on_grace_over, STOP_GRACE_MS, 0);
}

void sockets_destroy(socket_set *all) {
    free(all);
}
