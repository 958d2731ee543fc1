// Sending states. Members who want the same kind share a subscription, so each state is written
// once.
#include <stdlib.h>
#include <string.h>

#include "server/rooms/local.h"

/// The most ticks between two states that can be asked for.
static const double EVERY_MAX = 600;

/// Each subscription costs its own writing and memory. Once a room has this many, new rates are
/// rounded down to a few that can be shared.
static const int SUBSCRIPTIONS_AT_ANY_RATE = 8;

/// A state that a worker writes, for the loop to send.
typedef struct ordered_state {
    enum { STATE_UNWANTED, STATE_ORDERED, STATE_WRITTEN } stage;
    buffer text;
} ordered_state;

struct subscription {
    LIST_ENTRY(subscription) in_room;
    struct member_list readers;
    state_format format;
    bool hits;
    uint64_t every; ///< Ticks from one state to the next.
    state_stream *stream;
    ordered_state next, whole;
};

static state_format format_for(const room *room, const join_request *join) {
    if (join->exact || room_is_lockstep(room)) return STATE_EXACT;
    return join->stream == STREAM_CHANGES ? STATE_CHANGES : STATE_ROUNDED;
}

static uint64_t every_for(const room *room, const join_request *join) {
    if (join->rate == 0 || room_is_lockstep(room)) return 1;
    return (uint64_t)fmax(1, fmin(ceil(model_real_tick_rate(room->scene) / join->rate), EVERY_MAX));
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
        buffer_release(&subscription->next.text);
        buffer_release(&subscription->whole.text);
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

static const buffer *write_next(const room *room, const subscription *subscription) {
    buffer *state = &room->hub->state;
    buffer_clear(state);
    state_stream_next(subscription->stream, room->game, room->acks, state);
    return state;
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

static bool can_take_a_state(const member *member) {
    return !member->client->link->congested || member_is_trainer(member);
}

static bool has_lost_track(const member *member) {
    return member->skipped_a_state && member->subscription->format == STATE_CHANGES;
}

static const buffer *take_written(ordered_state *state) {
    const bool is_written = state->stage == STATE_WRITTEN;
    state->stage = STATE_UNWANTED;
    return is_written ? &state->text : NULL;
}

static void publish(room *room, subscription *subscription) {
    // Each is written once at most, and only if somebody can take it.
    const buffer *next = take_written(&subscription->next);
    const buffer *whole = take_written(&subscription->whole);
    member *member = NULL;
    TAILQ_FOREACH(member, &subscription->readers, in_subscription) {
        prefetch_after(member);
        if (!can_take_a_state(member)) {
            member->skipped_a_state = true;
            room->hub->stats.skipped_states++;
            continue;
        }
        if (!next) next = write_next(room, subscription);
        member_sync(member);
        if (has_lost_track(member) && !whole) whole = write_catch_up(room, subscription);
        send_state(member, has_lost_track(member) ? whole : next);
    }
    if (!next) state_stream_skip(subscription->stream);
}

void subscriptions_publish(room *room, bool all) {
    subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room) {
        if (all || tick_of(room) % subscription->every == 0) publish(room, subscription);
    }
}

// ---- Writing on a worker

/// The loop changes the room's own when a player drops.
static int64_t *lent_acks(const room *room) {
    return room->acks + room_bat_count(room);
}

// A reader who is behind now may have caught up by the end of the tick, so each counts.
void subscriptions_order(room *room, bool all, uint64_t ticks) {
    memcpy(lent_acks(room), room->acks, room->scene->bat_count * sizeof *room->acks);
    subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room) {
        if (!all && (tick_of(room) + ticks) % subscription->every != 0) continue;
        subscription->next.stage = STATE_ORDERED;
        const member *member = NULL;
        TAILQ_FOREACH(member, &subscription->readers, in_subscription) {
            if (has_lost_track(member)) subscription->whole.stage = STATE_ORDERED;
        }
    }
}

static bool take_order(ordered_state *state) {
    if (state->stage != STATE_ORDERED) return false;
    state->stage = STATE_WRITTEN;
    buffer_clear(&state->text);
    return true;
}

void subscriptions_write(room *room) {
    subscription *each = NULL;
    LIST_FOREACH(each, &room->subscriptions, in_room) {
        if (take_order(&each->next))
            state_stream_next(each->stream, room->game, lent_acks(room), &each->next.text);
        if (take_order(&each->whole))
            state_stream_catch_up(each->stream, room->game, lent_acks(room), &each->whole.text);
    }
}

void subscriptions_drop_written(room *room) {
    subscription *subscription = NULL;
    LIST_FOREACH(subscription, &room->subscriptions, in_room) {
        subscription->next.stage = subscription->whole.stage = STATE_UNWANTED;
    }
}
