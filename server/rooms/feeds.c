// Sending states. Members who want the same kind share a feed, so each state is written once.
#include <stdlib.h>

#include "server/rooms/local.h"

/// The most ticks between two states that can be asked for.
static const double EVERY_MAX = 600;

/// Each feed costs its own writing and memory. Once a room has this many, new rates are rounded
/// down to a few that can be shared.
static const int FEEDS_AT_ANY_RATE = 8;

struct feed {
    LIST_ENTRY(feed) in_room;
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

static feed *find_feed(const room *room, state_format format, bool hits, uint64_t every) {
    feed *feed = NULL;
    LIST_FOREACH(feed, &room->feeds, in_room) {
        if (feed->format == format && feed->hits == hits && feed->every == every) break;
    }
    return feed;
}

static uint64_t shared_every(const room *room, uint64_t every) {
    int count = 0;
    const feed *feed = NULL;
    LIST_FOREACH(feed, &room->feeds, in_room) count++;
    if (count < FEEDS_AT_ANY_RATE) return every;
    uint64_t power = 1;
    while (power < every) power *= 2;
    return power;
}

feed *feed_for(room *room, const join_request *join) {
    const state_format format = format_for(room, join);
    uint64_t every = every_for(room, join);
    if (!find_feed(room, format, join->hits, every)) every = shared_every(room, every);
    feed *feed = find_feed(room, format, join->hits, every);
    if (feed) return feed;
    feed = malloc(sizeof *feed);
    state_stream *stream = feed ? state_stream_create(room->scene, format, join->hits) : NULL;
    if (!stream) {
        free(feed);
        return NULL;
    }
    *feed = (struct feed){.format = format, .hits = join->hits, .every = every, .stream = stream};
    TAILQ_INIT(&feed->readers);
    LIST_INSERT_HEAD(&room->feeds, feed, in_room);
    return feed;
}

void feed_subscribe(feed *feed, member *member) {
    TAILQ_INSERT_TAIL(&feed->readers, member, in_feed);
    member->feed = feed;
}

void feed_unsubscribe(member *member) {
    TAILQ_REMOVE(&member->feed->readers, member, in_feed);
    member->feed = NULL;
}

void feeds_prune(room *room) {
    for (feed *feed = LIST_FIRST(&room->feeds), *next = NULL; feed; feed = next) {
        next = LIST_NEXT(feed, in_room);
        if (!TAILQ_EMPTY(&feed->readers)) continue;
        LIST_REMOVE(feed, in_room);
        state_stream_destroy(feed->stream);
        free(feed);
    }
}

bool feeds_want_hits(const room *room) {
    const feed *feed = NULL;
    LIST_FOREACH(feed, &room->feeds, in_room) {
        if (feed->hits) return true;
    }
    return false;
}

static uint64_t tick_of(const room *room) {
    return carom_world_tick(carom_game_world(room->game));
}

void feeds_note(room *room, const carom_report *report) {
    feed *feed = NULL;
    LIST_FOREACH(feed, &room->feeds, in_room)
    state_stream_note(feed->stream, tick_of(room), report);
}

void feeds_note_reset(room *room) {
    feed *feed = NULL;
    LIST_FOREACH(feed, &room->feeds, in_room) state_stream_note_reset(feed->stream, tick_of(room));
}

static void send_state(member *member, const buffer *state) {
    member->skipped_a_state = false;
    member->room->hub->stats.states++;
    client_send(member->client, state);
}

static const buffer *write_catch_up(const room *room, const feed *feed) {
    buffer *state = &room->hub->catch_up;
    buffer_clear(state);
    state_stream_catch_up(feed->stream, room->game, room->acks, state);
    return state;
}

void member_catch_up(member *member) {
    send_state(member, write_catch_up(member->room, member->feed));
}

/// A send takes long enough to fetch the next readers from memory meanwhile. Each is reached
/// through its member, client and link, so the three are fetched on successive turns.
static inline __attribute__((always_inline)) void prefetch_after(const member *current) {
    const member *next = TAILQ_NEXT(current, in_feed);
    if (!next) return;
    __builtin_prefetch(next->client->link);
    __builtin_prefetch((const char *)next->client->link + 63);
    __builtin_prefetch(&next->client->closing);
    if (!(next = TAILQ_NEXT(next, in_feed))) return;
    __builtin_prefetch(next->client);
    __builtin_prefetch(&next->client->link);
    __builtin_prefetch(&next->scene_version);
    __builtin_prefetch(&next->skipped_a_state);
    if (!(next = TAILQ_NEXT(next, in_feed))) return;
    __builtin_prefetch(&next->in_feed);
    __builtin_prefetch(&next->bat);
}

static void publish(room *room, feed *feed) {
    // Each is written once at most, and only if somebody can take it.
    buffer *state = &room->hub->state;
    buffer_clear(state);
    bool is_written = false;
    const buffer *whole = NULL;

    member *member = NULL;
    TAILQ_FOREACH(member, &feed->readers, in_feed) {
        prefetch_after(member);
        const bool may_skip = member->bat < 0 || !room_is_lockstep(room);
        if (may_skip && member->client->link->congested) {
            member->skipped_a_state = true;
            room->hub->stats.skipped_states++;
            continue;
        }
        if (!is_written) state_stream_next(feed->stream, room->game, room->acks, state);
        is_written = true;
        member_brief(member);
        const bool has_lost_track = member->skipped_a_state && feed->format == STATE_CHANGES;
        if (has_lost_track && !whole) whole = write_catch_up(room, feed);
        send_state(member, has_lost_track ? whole : state);
    }
    if (!is_written) state_stream_skip(feed->stream);
}

void feeds_publish(room *room, bool all) {
    feed *feed = NULL;
    LIST_FOREACH(feed, &room->feeds, in_room) {
        if (all || tick_of(room) % feed->every == 0) publish(room, feed);
    }
}
