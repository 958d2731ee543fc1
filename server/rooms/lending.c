// Which rooms are costly, and lending their games to workers. docs/architecture.md says who may
// touch what meanwhile.
#include <stddef.h>
#include <stdlib.h>

#include "server/rooms/local.h"

/// A room whose ticks take this long on average is costly, until they take half as long. Lending
/// one costs about a tenth of this.
static const uint64_t COSTLY_NS = 250000;

/// The average follows about this many ticks.
static const uint64_t AVERAGED_TICKS = 16;

/// Up to this many balls, bats and walls, no one tick is long enough to matter to other rooms.
static const size_t SMALL_SIZE = 128;

/// How many ticks of a small room are timed by the processor, after one that seemed long.
static const int TIMED_TICKS = 600;

static const uint64_t REST_MAX_NS = 20 * NS_PER_MS;

// ---- What a room costs

size_t room_size(const room *room) {
    return carom_world_ball_count(carom_game_world(room->game)) + room->scene->bat_count +
           room->scene->wall_count;
}

static bool has_grown(const room *room) {
    return room_size(room) > room->cost.timed_size + SMALL_SIZE;
}

bool room_is_costly(const room *room) {
    // What has just been added could cost anything, so it is tried out on a worker.
    return room->hub->config.workers && (room->cost.is_high || has_grown(room));
}

static void note_cost(room *room, uint64_t cpu_ns) {
    room_cost *cost = &room->cost;
    // Its past says nothing of a room that has grown. A first tick is slow, so it counts for half.
    if (has_grown(room)) cost->tick_ns = later(cost->tick_ns, cpu_ns / 2);
    cost->tick_ns = (cost->tick_ns * (AVERAGED_TICKS - 1) + cpu_ns) / AVERAGED_TICKS;
    cost->is_high = cost->tick_ns > (cost->is_high ? COSTLY_NS / 2 : COSTLY_NS);
    cost->timed_size = room_size(room);
    if (cpu_ns > COSTLY_NS || cost->timed_size > SMALL_SIZE) {
        cost->ticks_to_time = TIMED_TICKS;
    } else if (cost->ticks_to_time > 0) {
        cost->ticks_to_time--;
    }
}

// The hub's clock also counts the time in which the process was not running, so it can only raise
// a suspicion. The processor's clock takes a system call, which small rooms are spared.
void room_step(room *room) {
    hub *hub = room->hub;
    const uint64_t start_ns = hub->now_ns;
    const bool is_timed = room->cost.ticks_to_time > 0;
    const uint64_t start_cpu_ns = is_timed ? thread_cpu_ns() : 0;
    tick tick;
    tick_begin(&tick, room, false);
    tick.is_timed = is_timed;
    tick_run(&tick, &hub->space);
    ROOM_NOTIFY(room, ticked);
    if (is_timed) note_cost(room, thread_cpu_ns() - start_cpu_ns - tick.sending_ns);

    hub_read_clock(hub);
    const uint64_t duration_ns = hub->now_ns - start_ns;
    if (!is_timed && duration_ns > COSTLY_NS) room->cost.ticks_to_time = TIMED_TICKS;
    hub_count_tick(hub, duration_ns);
    if (!room_is_lockstep(room)) hub->stats.realtime_ns += duration_ns;
}

// ---- Waiting for a room

bool room_update_needs_worker(const room *room) {
    return room->connected_count > 0 && !room->is_leaving && room_is_costly(room) &&
           (room_scene_is_stale(room) || (room->resend_state && room->scheduled_tick == 0));
}

bool room_is_busy(const room *room) {
    // A lockstep program counts on one state for each command, before the answer to its next.
    return room_is_lent(room) ||
           (room_is_lockstep(room) && room->resend_state && room_update_needs_worker(room));
}

outcome client_wait_for(client *client, room *room) {
    client_stop_waiting(client);
    client->awaited = room;
    TAILQ_INSERT_TAIL(&room->waiting, client, in_waiting);
    return OUTCOME_LATER;
}

void client_stop_waiting(client *client) {
    if (client->awaited) TAILQ_REMOVE(&client->awaited->waiting, client, in_waiting);
    client->awaited = NULL;
}

void room_wake_waiting(room *room) {
    for (client *client; (client = TAILQ_FIRST(&room->waiting));) {
        client_stop_waiting(client);
        client_wake(client);
    }
}

// ---- A loan

static room *room_of(job *job) {
    return (room *)((char *)job - offsetof(room, job));
}

static bool start_loan(job *job) {
    room *room = room_of(job);
    hub_read_clock(room->hub);
    const bool has_update = room->update_ns <= room->hub->now_ns && room_update_needs_worker(room);
    const bool steps = !room_is_busy(room) && room_take_due_tick(room);
    if (!steps && !has_update) {
        room_wake_waiting(room);
        room_plan(room);
        return false;
    }
    if (steps) {
        tick_begin(room->lent_tick, room, true);
    } else {
        room->lent_tick->room = NULL;
        if (room->resend_state && room->scheduled_tick == 0) subscriptions_order(room, true, 0);
    }
    room->match_when_lent = carom_game_match(room->game);
    schedule_move(&room->hub->schedule, room, HUB_NEVER);
    return true;
}

void room_write_ahead(room *room) {
    room_refresh_scene(room);
    subscriptions_write(room);
}

static void work_on_loan(job *job, int worker) {
    room *room = room_of(job);
    if (room->lent_tick->room) tick_run(room->lent_tick, &room->hub->worker_spaces[worker]);
    room_write_ahead(room); // After a tick too, since its script may have changed the scene.
}

static void end_loan(job *job) {
    room *room = room_of(job);
    hub *hub = room->hub;
    hub_read_clock(hub);
    const bool has_stepped = room->lent_tick->room;
    if (has_stepped) {
        ROOM_NOTIFY(room, ticked);
        note_cost(room, job->cpu_ns);
        hub_count_tick(hub, job->cpu_ns);
        hub->stats.worker_ticks++;
    }
    if (room->update_ns <= hub->now_ns && !(has_stepped && room_update_needs_worker(room)))
        room_send_updates(room);
    subscriptions_drop_written(room);
    if (room->is_unsettled) room_settle(room);
    if (has_stepped) room_unseat_idlers(room);
    client *client = NULL;
    TAILQ_FOREACH(client, &room->waiting, in_waiting) {
        if (client->has_drained && !client->link->congested) hub_drained(client);
        client->has_drained = false;
    }
    // However late the room is, those that it has kept waiting go first. In real time they get
    // half as long as it took, or a run of commands would cost a scene's writing for every few.
    const bool yields = !TAILQ_EMPTY(&room->waiting) && !room_is_lockstep(room);
    room->rest_ns = hub->now_ns + 1 + (yields ? earlier(job->cpu_ns / 2, REST_MAX_NS) : 0);
    room_wake_waiting(room);
    room_plan(room);
    ROOM_NOTIFY(room, returned);
}

void room_lend(room *room) {
    if (room->job.stage != JOB_IDLE) return;
    if (!room->lent_tick) room->lent_tick = malloc(sizeof *room->lent_tick);
    if (!room->lent_tick) {
        room->rest_ns = room->hub->now_ns + SLICE_NS; // There may be memory by then.
        return;
    }
    room->job.start = start_loan;
    room->job.work = work_on_loan;
    room->job.finish = end_loan;
    workers_submit(room->hub->config.workers, &room->job);
}

void room_recall(room *room) {
    if (room->job.stage != JOB_IDLE) workers_recall(room->hub->config.workers, &room->job);
}
