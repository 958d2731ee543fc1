#include "clients/load/crowd.h"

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

static void note_fault(visitor *guest, const char *what, const char *why) {
    crowd *all = guest->crowd;
    if (all->fault[0]) return;
    snprintf(all->fault, sizeof all->fault, "client %" PRId64 " of %" PRId64 ": %s: %s",
             (int64_t)(guest - all->visitors) + 1, all->count, what, why);
}

static void join(visitor *guest) {
    const crowd *all = guest->crowd;
    const int64_t index = guest - all->visitors;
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
    request_join(&guest->connection, &terms);
}

// ---- Receiving ----------------------------------------------------------------------------------

/// An input that a later one overtook is timed too, or a stalled server would hide its worst waits.
static void time_inputs(visitor *guest, int64_t ack, uint32_t arrived_us) {
    const int64_t oldest = guest->seq - SENT_KEPT + 1;
    while (guest->ack < ack && guest->ack < guest->seq) {
        const int64_t seq = ++guest->ack > oldest ? guest->ack : oldest;
        histogram_add(&guest->crowd->latency, arrived_us - guest->sent_us[seq % SENT_KEPT]);
    }
}

static void take_state(visitor *guest, const char *text, size_t size) {
    crowd *all = guest->crowd;
    load_report *counts = &all->counts;
    const uint32_t arrived_us = now_us();
    int64_t tick, ack;
    message_peek_state(text, size, guest->bat, &tick, &ack);
    counts->states++;
    counts->bytes += (int64_t)size;
    time_inputs(guest, ack, arrived_us);

    if (guest->tick >= 0 && tick > guest->tick) {
        counts->skipped_states += tick - guest->tick - 1;
        if (guest - all->visitors < all->settings->rooms) {
            const uint32_t gap_us = arrived_us - guest->state_us;
            counts->ticks++;
            counts->late_ticks += gap_us * all->tick_rate > LATE_TICKS * 1e6;
        }
    }
    guest->tick = tick;
    guest->state_us = arrived_us;
}

static void take_welcome(visitor *guest, const server_message *welcome) {
    crowd *all = guest->crowd;
    if (all->welcomed == 0) {
        all->tick_rate = welcome->tick_rate;
        all->width = welcome->width > 0 ? welcome->width : 1;
        all->height = welcome->height > 0 ? welcome->height : 1;
        all->grid = decimal_grid_of(decimal_quantum_places(fmax(all->width, all->height)));
    }
    all->welcomed += !guest->was_welcomed;
    guest->was_welcomed = guest->in_room = true;
    guest->bat = welcome->bat;
}

static void take_error(visitor *guest, const server_message *error) {
    guest->crowd->counts.errors++;
    note_fault(guest, error->code, error->message);
    guest->dismissed |= message_is_final(error);
    if (guest->in_room || !guest->was_welcomed) return;
    if (message_is_place_lost(error)) {
        join(guest);
    } else {
        connection_hang_up(&guest->connection);
    }
}

static void on_message(void *owner, const char *text, size_t size) {
    visitor *guest = owner;
    if (guest->crowd->leaving) return;
    if (message_is_surely_state(text, size)) {
        take_state(guest, text, size);
        return;
    }
    server_message message;
    message_read(text, size, &message);
    if (message.type == MESSAGE_STATE) take_state(guest, text, size);
    if (message.type == MESSAGE_WELCOME) take_welcome(guest, &message);
    if (message.type == MESSAGE_ERROR) take_error(guest, &message);
    if (message.type == MESSAGE_MALFORMED)
        note_fault(guest, "bad message", "this is no Carom server");
    if (message.type == MESSAGE_REDIRECT) {
        guest->crowd->counts.redirects++;
        guest->in_room = false;
    }
}

static void on_closed(void *owner, const char *reason) {
    visitor *guest = owner;
    if (guest->crowd->leaving) return;
    guest->crowd->counts.drops += guest->in_room;
    guest->in_room = false;
    note_fault(guest, guest->was_welcomed ? "dropped" : "cannot join", reason);
}

// ---- Acting -------------------------------------------------------------------------------------

bool crowd_init(crowd *all, const load_settings *settings, uv_loop_t *loop) {
    uint32_t unique = now_us();
    uv_random(NULL, NULL, &unique, sizeof unique, 0, NULL);
    const int64_t count = settings->rooms * (settings->players + settings->spectators);
    *all = (crowd){.settings = settings, .loop = loop};
    snprintf(all->room_prefix, sizeof all->room_prefix, "load-%08" PRIx32, unique);
    all->visitors = calloc((size_t)count, sizeof *all->visitors);
    if (!all->visitors) return false;
    all->count = count;
    all->player_count = settings->rooms * settings->players;
    return true;
}

void crowd_release(crowd *all) {
    for (int64_t i = 0; i < all->count; i++) connection_close(&all->visitors[i].connection);
    free(all->visitors);
    buffer_release(&all->scratch);
}

static void dial(visitor *guest) {
    if (!connection_open(&guest->connection)) note_fault(guest, "cannot join", "out of memory");
}

void crowd_admit(crowd *all, int64_t index) {
    static const channel_events events = {.message = on_message, .closed = on_closed};
    visitor *guest = &all->visitors[index];
    guest->crowd = all;
    guest->connection = (connection){all->loop, &all->settings->server, &events, .owner = guest};
    guest->tick = -1;
    join(guest);
    dial(guest);
}

void crowd_readmit(crowd *all) {
    for (visitor *guest = all->visitors; guest < all->visitors + all->count; guest++) {
        if (!guest->connection.link && !guest->dismissed) dial(guest);
    }
}

void crowd_move(crowd *all, int64_t index) {
    visitor *guest = &all->visitors[index];
    if (!guest->in_room) return;
    guest->seq++;
    const double lead = (double)guest->bat / (double)all->settings->players;
    const double angle = 2 * M_PI * ((double)guest->seq / ORBIT_INPUTS + lead);
    guest->sent_us[guest->seq % SENT_KEPT] = now_us();
    request_bat(&guest->connection, &all->scratch, all->grid,
                all->width * (0.5 - ORBIT_SHARE * cos(angle)),
                all->height * (0.5 + ORBIT_SHARE * sin(angle)), guest->seq);
    all->counts.inputs++;
}

void crowd_dismiss(crowd *all) {
    all->leaving = true;
    for (visitor *guest = all->visitors; guest < all->visitors + all->count; guest++) {
        if (!guest->in_room) connection_hang_up(&guest->connection);
        if (!guest->connection.link) continue;
        request_bare(&guest->connection, "leave");
        channel_finish(guest->connection.link);
    }
}

bool crowd_is_gone(const crowd *all) {
    for (int64_t i = all->count; i-- > 0;) {
        if (all->visitors[i].connection.link) return false;
    }
    return true;
}
