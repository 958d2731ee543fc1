// Sending states. Members who want the same kind share a subscription, so each state is written
// once.
#include <stdlib.h>

#include "server/rooms/local.h"

/// The most ticks between two states that can be asked for.
static const double EVERY_MAX = 600;

/// Each subscription costs its own writing and memory. Once a room has this many, new rates are
/// rounded down to a few that can be shared.
static const int SUBSCRIPTIONS_AT_ANY_RATE = 8;

struct subscription {
    LIST_ENTRY(subscription) in_room;
    struct member_list readers;
    state_format format;
    bool hits;
    uint64_t every; ///< Ticks from one state to the next.
    state_stream *stream;
};

static state_format format_for(const room *room, const join_request *join) {
    if (join->exact || room_is_lockstep(room)) return STATE_EXACT;
    return join->stream == STREAM_CHANGES ? STATE_CHANGES : STATE_ROUNDED;
}

static uint64_t every_for(const room *room, const join_request *join) {
    if (join->rate == 0 || room_is_lockstep(room)) return 1;
    return (uint64_t)fmax(1, fmin(ceil(room->scene->world.tick_rate / join->rate), EVERY_MAX));
}

static subscription *find_subscription(const room *room, state_format format, bool hits,
                                       uint64_t every) {
    subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room) {
        if (subscription->format == format && subscription->hits == hits &&
            subscription->every == every)
            break;
    }
    return subscription;
}

static uint64_t shared_every(const room *room, uint64_t every) {
    int count = 0;
    const subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room) count++;
    if (count < SUBSCRIPTIONS_AT_ANY_RATE) return every;
    uint64_t power = 1;
    while (power < every) power *= 2;
    return power;
}

subscription *subscription_for(room *room, const join_request *join) {
    const state_format format = format_for(room, join);
    uint64_t every = every_for(room, join);
    if (!find_subscription(room, format, join->hits, every)) every = shared_every(room, every);
    subscription *subscription = find_subscription(room, format, join->hits, every);
    if (subscription) return subscription;
    subscription = malloc(sizeof *subscription);
    state_stream *stream =
        subscription ? state_stream_create(room->scene, format, join->hits) : NULL;
    if (!stream) {
        free(subscription);
        return NULL;
    }
    *subscription = (struct subscription){
        .format = format, .hits = join->hits, .every = every, .stream = stream};
    TAILQ_INIT(&subscription->readers);
    LIST_INSERT_HEAD(&room->subscriptions, subscription, in_room);
    return subscription;
}

void subscription_add(subscription *subscription, member *member) {
    TAILQ_INSERT_TAIL(&subscription->readers, member, in_subscription);
    member->subscription = subscription;
}

void subscription_remove(member *member) {
    TAILQ_REMOVE(&member->subscription->readers, member, in_subscription);
    member->subscription = NULL;
}

void subscriptions_prune(room *room) {
    for (subscription *subscription = LIST_FIRST(&room->subscriptions), *next = NULL; subscription;
         subscription = next) {
        next = LIST_NEXT(subscription, in_room);
        if (!TAILQ_EMPTY(&subscription->readers)) continue;
        LIST_REMOVE(subscription, in_room);
        state_stream_destroy(subscription->stream);
        free(subscription);
    }
}

bool subscriptions_want_hits(const room *room) {
    const subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room) {
        if (subscription->hits) return true;
    }
    return false;
}

static uint64_t tick_of(const room *room) {
    return carom_world_tick(carom_game_world(room->game));
}

void subscriptions_note(room *room, const carom_report *report) {
    subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room)
    state_stream_note_step(subscription->stream, room->game, report);
}

void subscriptions_note_reset(room *room) {
    subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room)
    state_stream_note_reset(subscription->stream, tick_of(room));
}

static void send_state(member *member, const buffer *state) {
    member->skipped_a_state = false;
    member->room->hub->stats.states++;
    client_send(member->client, state);
}

static const buffer *write_catch_up(const room *room, const subscription *subscription) {
    buffer *state = &room->hub->catch_up;
    buffer_clear(state);
    state_stream_catch_up(subscription->stream, room->game, room->acks, state);
    return state;
}

void member_catch_up(member *member) {
    send_state(member, write_catch_up(member->room, member->subscription));
}

/// A send takes long enough to fetch the next readers from memory meanwhile. Each is reached
/// through its member, client and link, so the three are fetched on successive turns.
static inline __attribute__((always_inline)) void prefetch_after(const member *current) {
    const member *next = TAILQ_NEXT(current, in_subscription);
    if (!next) return;
    __builtin_prefetch(next->client->link);
    __builtin_prefetch((const char *)next->client->link + 63);
    __builtin_prefetch(&next->client->closing);
    if (!(next = TAILQ_NEXT(next, in_subscription))) return;
    __builtin_prefetch(next->client);
    __builtin_prefetch(&next->client->link);
    __builtin_prefetch(&next->scene_version);
    __builtin_prefetch(&next->skipped_a_state);
    if (!(next = TAILQ_NEXT(next, in_subscription))) return;
    __builtin_prefetch(&next->in_subscription);
    __builtin_prefetch(&next->bat);
}

static void publish(room *room, subscription *subscription) {
    // Each is written once at most, and only if somebody can take it.
    buffer *state = &room->hub->state;
    buffer_clear(state);
    bool is_written = false;
    const buffer *whole = NULL;

    member *member = NULL;
    TAILQ_FOREACH(member, &subscription->readers, in_subscription) {
        prefetch_after(member);
        if (member->client->link->congested && !member_is_trainer(member)) {
            member->skipped_a_state = true;
            room->hub->stats.skipped_states++;
            continue;
        }
        if (!is_written) state_stream_next(subscription->stream, room->game, room->acks, state);
        is_written = true;
        member_sync(member);
        const bool has_lost_track =
            member->skipped_a_state && subscription->format == STATE_CHANGES;
        if (has_lost_track && !whole) whole = write_catch_up(room, subscription);
        send_state(member, has_lost_track ? whole : state);
    }
    if (!is_written) state_stream_skip(subscription->stream);
}

void subscriptions_publish(room *room, bool all) {
    subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room) {
        if (all || tick_of(room) % subscription->every == 0) publish(room, subscription);
    }
}
