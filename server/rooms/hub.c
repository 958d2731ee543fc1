// The set of rooms: finding them, making space for more, and running those that are due.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "server/rooms/local.h"

/// The most bodies and walls that sleeping rooms keep between them, so that nobody can fill the
/// memory by leaving large rooms behind.
static const size_t SLEEPING_WEIGHT_MAX = 250000;

const uint64_t hub_tick_bounds_ns[HUB_TICK_BUCKETS] = {
    10000, 25000, 50000, 100000, 250000, 1000000, 2500000, 5000000, 10000000, 25000000};

hub_config hub_defaults(void) {
    return (hub_config){
        .limits = {.rooms = 10000,
                   .bodies = 6000,
                   .custom_bodies = 2000,
                   .tick_rate = 240,
                   .nesting = 32,
                   .messages_per_s = 2500,
                   .cpu_share = 0.9,
                   .hold_s = 30,
                   .host_s = 120,
                   .stall_s = 60,
                   .sleep_s = 600,
                   .lockstep_timeout_s = 30},
        .tick_slots = 4,
    };
}

static bool make_spaces(hub *hub) {
    for (int i = 0; i < workers_count(hub->config.workers); i++) {
        hub->worker_spaces[i].scratch = carom_scratch_create();
        if (!hub->worker_spaces[i].scratch) return false;
    }
    hub->space.scratch = carom_scratch_create();
    return hub->space.scratch != NULL;
}

hub *hub_create(const hub_config *config) {
    hub *hub = calloc(1, sizeof *hub);
    if (!hub) return NULL;
    hub->config = *config;
    TAILQ_INIT(&hub->awake);
    TAILQ_INIT(&hub->asleep);
    TAILQ_INIT(&hub->resumable);
    hub->name_seed = hub_random(hub);
    token_make(hub, hub->secret);
    token_make(hub, hub->run_id);
    while (hub->bucket_mask < (size_t)config->limits.rooms)
        hub->bucket_mask = 2 * hub->bucket_mask + 1;
    hub->buckets = calloc(hub->bucket_mask + 1, sizeof *hub->buckets);
    if (hub->buckets && make_spaces(hub)) return hub;
    hub_destroy(hub);
    return NULL;
}

void hub_destroy(hub *hub) {
    if (!hub) return;
    assert(hub->stats.clients == 0 && "disconnect every client first");
    for (room *room; (room = hub_next_room(hub, NULL));) room_close(room, ROOM_INTERRUPTED, NULL);
    free(hub->schedule.items);
    carom_scratch_destroy(hub->space.scratch);
    for (int i = 0; i < WORKERS_MAX; i++) carom_scratch_destroy(hub->worker_spaces[i].scratch);
    buffer_release(&hub->message);
    buffer_release(&hub->state);
    buffer_release(&hub->catch_up);
    free(hub->buckets);
    free(hub);
}

int hub_observe(hub *hub, const room_observer *observer) {
    assert(hub->observer_count < HUB_OBSERVERS_MAX && "raise HUB_OBSERVERS_MAX");
    hub->observers[hub->observer_count] = *observer;
    return hub->observer_count++;
}

void hub_read_clock(hub *hub) {
    hub->now_ns = hub->config.now_ns(hub->config.context);
}

uint64_t hub_random(hub *hub) {
    uint64_t value = 0;
    hub->config.random(hub->config.context, &value, sizeof value);
    return value;
}

// ---- Finding rooms

/// FNV-1a from a secret start, so that clients cannot choose names that share a bucket.
static struct room_bucket *bucket_of(const hub *hub, const char *name) {
    uint64_t hash = hub->name_seed;
    for (; *name; name++) hash = (hash ^ (uint8_t)*name) * UINT64_C(0x100000001b3);
    return &hub->buckets[(hash ^ (hash >> 32)) & hub->bucket_mask];
}

room *hub_find_room(const hub *hub, const char *name) {
    room *room = NULL;
    LIST_FOREACH(room, bucket_of(hub, name), in_bucket) {
        if (strcmp(room->settings.name, name) == 0) break;
    }
    return room;
}

room *hub_next_room(const hub *hub, const room *after) {
    room *next = after ? TAILQ_NEXT(after, in_hub) : TAILQ_FIRST(&hub->awake);
    const bool ran_out_of_awake = !next && (!after || after->asleep_ns == HUB_NEVER);
    return ran_out_of_awake ? TAILQ_FIRST(&hub->asleep) : next;
}

void hub_write_rooms(const hub *hub, bool all, buffer *out) {
    const char *separator = "";
    buffer_puts(out, "[");
    for (const room *room = NULL; (room = hub_next_room(hub, room));) {
        const room_summary summary = room_summarize(room);
        if (!all && summary.asleep) break;
        if (!all && summary.unlisted) continue;
        buffer_puts(out, separator);
        message_write_room_summary(out, &summary);
        separator = ",";
    }
    buffer_puts(out, "]");
}

void hub_list_rooms(const hub *hub, buffer *out) {
    hub_write_rooms(hub, false, out);
}

// ---- Adding and removing rooms

bool hub_add_room(hub *hub, room *room) {
    if (!schedule_add(&hub->schedule, room)) return false;
    LIST_INSERT_HEAD(bucket_of(hub, room->settings.name), room, in_bucket);
    TAILQ_INSERT_TAIL(&hub->awake, room, in_hub);
    hub->stats.rooms++;
    return true;
}

void hub_remove_room(hub *hub, room *room) {
    hub_set_asleep(hub, room, false);
    TAILQ_REMOVE(&hub->awake, room, in_hub);
    LIST_REMOVE(room, in_bucket);
    schedule_remove(&hub->schedule, room);
    hub->stats.rooms--;
}

void hub_set_asleep(hub *hub, room *room, bool asleep) {
    if (asleep == (room->asleep_ns != HUB_NEVER)) return;
    TAILQ_REMOVE(asleep ? &hub->awake : &hub->asleep, room, in_hub);
    TAILQ_INSERT_TAIL(asleep ? &hub->asleep : &hub->awake, room, in_hub);
    if (asleep) {
        room->asleep_ns = hub->now_ns;
        room->sleeping_weight = room_size(room);
        hub->sleeping_weight += room->sleeping_weight;
        hub->stats.sleeping_rooms++;
    } else {
        room->asleep_ns = HUB_NEVER;
        hub->sleeping_weight -= room->sleeping_weight;
        hub->stats.sleeping_rooms--;
    }
}

/// The sleeping room that will be missed least: the oldest of those that hold nobody's place.
static room *least_missed(const hub *hub) {
    room *room = NULL;
    TAILQ_FOREACH(room, &hub->asleep, in_hub) {
        if (room->member_count == 0) return room;
    }
    return TAILQ_FIRST(&hub->asleep);
}

bool hub_make_space(hub *hub, refusal *refusal) {
    const int limit = hub->config.limits.rooms;
    while (hub->stats.rooms >= (size_t)limit || hub->sleeping_weight > SLEEPING_WEIGHT_MAX) {
        room *room = least_missed(hub);
        if (!room) {
            return refuse(refusal, ERROR_SERVER_BUSY, NULL, "the server has its limit of %d rooms",
                          limit);
        }
        room_close(room, ROOM_FINISHED, NULL);
    }
    return true;
}

// ---- Running

static uint64_t rooms_due_ns(const hub *hub) {
    return hub->schedule.count > 0 ? hub->schedule.items[0].due_ns : HUB_NEVER;
}

static uint64_t next_due_ns(const hub *hub) {
    const client *waiting = TAILQ_FIRST(&hub->resumable);
    return earlier(rooms_due_ns(hub), waiting ? waiting->woken_ns : HUB_NEVER);
}

// Whatever has been due longest goes first. A lockstep room is never due before the present, so
// however fast it is played, it only gets the time that real-time rooms leave.
uint64_t hub_advance(hub *hub) {
    hub_read_clock(hub);
    const uint64_t end_ns = hub->now_ns + SLICE_NS;
    while (next_due_ns(hub) <= hub->now_ns && hub->now_ns < end_ns) {
        if (rooms_due_ns(hub) == next_due_ns(hub)) {
            hub_prefetch_rooms(hub);
            if (room_link_to_poll(hub->schedule.items[0].room)) break;
            room_run(hub->schedule.items[0].room);
        } else {
            hub_resume_client(hub);
        }
        hub_read_clock(hub);
    }
    return next_due_ns(hub);
}

void hub_set_polling(hub *hub, uint64_t period_ns) {
    hub->poll_period_ns = period_ns;
}

client_link *hub_next_poll(hub *hub) {
    if (rooms_due_ns(hub) > hub->now_ns) return NULL;
    room *room = hub->schedule.items[0].room;
    client_link *link = room_link_to_poll(room);
    if (link) room->polled++;
    return link;
}

void hub_count_tick(hub *hub, uint64_t duration_ns) {
    size_t bucket = 0;
    while (bucket < HUB_TICK_BUCKETS && duration_ns > hub_tick_bounds_ns[bucket]) bucket++;
    hub->stats.ticks++;
    hub->stats.tick_times[bucket]++;
    hub->stats.tick_time_ns += duration_ns;
}

void hub_set_load(hub *hub, double cpu_share) {
    hub->cpu_share = fmin(cpu_share, 1); // So that a limit of 1 never refuses.
}

const hub_stats *hub_get_stats(const hub *hub) {
    return &hub->stats;
}
