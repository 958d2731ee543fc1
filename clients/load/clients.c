#include "clients/load/clients.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "protocol/wire/message_reader.h"

// A state is late if it comes this many ticks after the one before it.
#define LATE_TICKS 1.5

// Each bat circles the middle of the table, at this share of its size, once in so many inputs.
#define ORBIT_SHARE 0.35
#define ORBIT_INPUTS 150.0

static uint32_t now_us(void) {
    return (uint32_t)(uv_hrtime() / 1000);
}

static void note_fault(load_client *client, const char *what, const char *why) {
    load_clients *all = client->group;
    if (all->fault[0]) return;
    snprintf(all->fault, sizeof all->fault, "client %" PRId64 " of %" PRId64 ": %s: %s",
             (int64_t)(client - all->clients) + 1, all->count, what, why);
}

static void join(load_client *client) {
    const load_clients *all = client->group;
    const int64_t index = client - all->clients;
    char room[48];
    snprintf(room, sizeof room, "%s-%" PRId64, all->room_prefix, index % all->settings->rooms);
    const join_terms terms = {
        .room = room,
        .scene = all->settings->scene,
        .key = all->settings->key,
        .role = index < all->player_count ? NULL : "spectator",
        .stream = all->settings->changes ? "changes" : NULL,
        .bots = "none",
        .unlisted = true,
    };
    request_join(&client->connection, &terms);
}

// ---- Receiving ----------------------------------------------------------------------------------

/// An input that a later one overtook is timed too, or a stalled server would hide its worst waits.
static void time_inputs(load_client *client, int64_t ack, uint32_t arrived_us) {
    const int64_t oldest = client->seq - SENT_KEPT + 1;
    while (client->ack < ack && client->ack < client->seq) {
        const int64_t seq = ++client->ack > oldest ? client->ack : oldest;
        histogram_add(&client->group->latency, arrived_us - client->sent_us[seq % SENT_KEPT]);
    }
}

static void take_state(load_client *client, const char *text, size_t size) {
    load_clients *all = client->group;
    load_report *counts = &all->counts;
    const uint32_t arrived_us = now_us();
    int64_t tick, ack;
    message_peek_state(text, size, client->bat, &tick, &ack);
    counts->states++;
    counts->bytes += (int64_t)size;
    time_inputs(client, ack, arrived_us);

    if (client->tick >= 0 && tick > client->tick) {
        counts->skipped_states += tick - client->tick - 1;
        if (client - all->clients < all->settings->rooms) {
            const uint32_t gap_us = arrived_us - client->state_us;
            counts->ticks++;
            counts->late_ticks += gap_us * all->tick_rate > LATE_TICKS * 1e6;
        }
    }
    client->tick = tick;
    client->state_us = arrived_us;
}

static void take_welcome(load_client *client, const server_message *welcome) {
    load_clients *all = client->group;
    if (all->welcomed == 0) {
        all->tick_rate = welcome->tick_rate;
        all->width = welcome->size.x > 0 ? welcome->size.x : 1;
        all->height = welcome->size.y > 0 ? welcome->size.y : 1;
        all->grid = decimal_grid_of(decimal_quantum_places(fmax(all->width, all->height)));
    }
    all->welcomed += !client->was_welcomed;
    client->was_welcomed = client->in_room = true;
    client->bat = welcome->bat;
}

static void take_error(load_client *client, const server_message *error) {
    client->group->counts.errors++;
    note_fault(client, error->code, error->message);
    client->dismissed |= message_is_final(error);
    if (client->in_room || !client->was_welcomed) return;
    if (message_is_place_lost(error)) {
        join(client);
    } else {
        connection_hang_up(&client->connection);
    }
}

static void on_message(void *owner, const char *text, size_t size) {
    load_client *client = owner;
    if (client->group->leaving) return;
    if (message_is_surely_state(text, size)) {
        take_state(client, text, size);
        return;
    }
    server_message message;
    message_read(text, size, &message);
    if (message.type == MESSAGE_STATE) take_state(client, text, size);
    if (message.type == MESSAGE_WELCOME) take_welcome(client, &message);
    if (message.type == MESSAGE_ERROR) take_error(client, &message);
    if (message.type == MESSAGE_MALFORMED)
        note_fault(client, "bad message", "this is no Carom server");
    if (message.type == MESSAGE_REDIRECT) {
        client->group->counts.redirects++;
        client->in_room = false;
    }
}

static void on_closed(void *owner, const char *reason) {
    load_client *client = owner;
    if (client->group->leaving) return;
    client->group->counts.drops += client->in_room;
    client->in_room = false;
    note_fault(client, client->was_welcomed ? "dropped" : "cannot join", reason);
}

// ---- Acting -------------------------------------------------------------------------------------

bool load_clients_init(load_clients *all, const load_settings *settings, uv_loop_t *loop) {
    uint32_t unique = now_us();
    uv_random(NULL, NULL, &unique, sizeof unique, 0, NULL);
    const int64_t count = settings->rooms * (settings->players + settings->spectators);
    *all = (load_clients){.settings = settings, .loop = loop};
    snprintf(all->room_prefix, sizeof all->room_prefix, "load-%08" PRIx32, unique);
    all->clients = calloc((size_t)count, sizeof *all->clients);
    if (!all->clients) return false;
    all->count = count;
    all->player_count = settings->rooms * settings->players;
    return true;
}

void load_clients_release(load_clients *all) {
    for (int64_t i = 0; i < all->count; i++) connection_close(&all->clients[i].connection);
    free(all->clients);
    buffer_release(&all->scratch);
}

static void dial(load_client *client) {
    if (!connection_open(&client->connection)) note_fault(client, "cannot join", "out of memory");
}

void load_clients_connect(load_clients *all, int64_t index) {
    static const channel_events events = {.message = on_message, .closed = on_closed};
    load_client *client = &all->clients[index];
    client->group = all;
    client->connection = (connection){all->loop, &all->settings->server, &events, .owner = client};
    client->tick = -1;
    join(client);
    dial(client);
}

void load_clients_reconnect(load_clients *all) {
    for (load_client *client = all->clients; client < all->clients + all->count; client++) {
        if (!client->connection.link && !client->dismissed) dial(client);
    }
}

void load_clients_send_input(load_clients *all, int64_t index) {
    load_client *client = &all->clients[index];
    if (!client->in_room) return;
    client->seq++;
    const double lead = (double)client->bat / (double)all->settings->players;
    const double angle = 2 * M_PI * ((double)client->seq / ORBIT_INPUTS + lead);
    client->sent_us[client->seq % SENT_KEPT] = now_us();
    request_bat(&client->connection, &all->scratch, all->grid,
                all->width * (0.5 - ORBIT_SHARE * cos(angle)),
                all->height * (0.5 + ORBIT_SHARE * sin(angle)), client->seq);
    all->counts.inputs++;
}

void load_clients_leave(load_clients *all) {
    all->leaving = true;
    for (load_client *client = all->clients; client < all->clients + all->count; client++) {
        if (!client->in_room) connection_hang_up(&client->connection);
        if (!client->connection.link) continue;
        request_bare(&client->connection, "leave");
        channel_finish(client->connection.link);
    }
}

bool load_clients_are_gone(const load_clients *all) {
    for (int64_t i = all->count; i-- > 0;) {
        if (all->clients[i].connection.link) return false;
    }
    return true;
}
