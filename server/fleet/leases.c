// Checkpoints: keeping Redis's copy of each room close behind the room itself.
//
// Who is in a room, and the score, are sent the moment that they change. Otherwise the game is sent
// a while after it has, many rooms to a call, so a room that stands still costs nothing.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/scene/scene.h"
#include "server/fleet/local.h"

enum {
    CHECKPOINT_MS = 600, ///< Leaves the rest of a second for a slow loop and a slow Redis.
    SCORES_AT_ONCE = 4,  ///< After that many in quick succession, one for each CHECKPOINT_MS.
    ARGUMENTS_PER_ROOM = 10,
    BATCH_ROOMS = 256,
    BATCH_REGISTRATIONS = 8,
    BATCH_BYTES = 256 << 10,
    SAVING_NS = 2000000, ///< How long one poll may keep the ticks waiting.
};

lease *lease_of(const fleet *fleet, const room *room) {
    return room->observed[fleet->observer];
}

static void unqueue(lease *lease) {
    if (lease->is_queued) TAILQ_REMOVE(&lease->fleet->unsaved, lease, in_queue);
    lease->is_queued = false;
}

static void queue_first(lease *lease) {
    unqueue(lease);
    lease->is_queued = true;
    lease->due_ms = 0;
    TAILQ_INSERT_HEAD(&lease->fleet->unsaved, lease, in_queue);
}

static void set_registered(lease *lease, bool is_registered) {
    if (lease->is_registered == is_registered) return;
    lease->is_registered = is_registered;
    lease->fleet->unregistered += is_registered ? -1 : 1;
}

// ---- Writing one room ---------------------------------------------------------------------------

/// Makes `sent` the text in the scratch buffer. Returns whether that is a change.
static bool update(fleet *fleet, buffer *sent) {
    const buffer *fresh = &fleet->scratch;
    fleet->arguments.bytes.failed |= fresh->failed;
    if (fresh->failed || (sent->length > 0 && strcmp(sent->data, fresh->data) == 0)) return false;
    buffer_clear(sent);
    buffer_append(sent, fresh->data, fresh->length);
    fleet->arguments.bytes.failed |= sent->failed;
    return !sent->failed;
}

static void write_scene(const room *room, buffer *out) {
    char *json = carom_model_write(room->scene, CAROM_SCENE_COMPACT);
    if (json) buffer_puts(out, json);
    out->failed |= !json;
    free(json);
}

static void write_game(const room *room, buffer *out) {
    const size_t size = carom_game_snapshot(room->game, NULL, 0);
    char *bytes = buffer_reserve(out, size);
    if (bytes) buffer_commit(out, carom_game_snapshot(room->game, bytes, size));
}

static void write_listing(const lease *lease, const room_summary *summary, bool changed) {
    fleet *fleet = lease->fleet;
    registry_text(fleet, changed ? lease->summary.data : "");
    if (changed && !summary->unlisted && !summary->asleep) {
        registry_pool(fleet, summary->clock, summary->scene_name);
    } else {
        registry_text(fleet, "");
    }
    registry_number(fleet, summary->by_name ? 0 : summary->bats - summary->players);
}

bool lease_write(lease *lease, bool with_game) {
    fleet *fleet = lease->fleet;
    const room *room = lease->room;
    const room_summary summary = room_summarize(room);
    buffer_clear(&fleet->scratch);
    message_write_room_summary(&fleet->scratch, &summary);
    const bool summary_changed = update(fleet, &lease->summary);
    buffer_clear(&fleet->scratch);
    if (lease->state_changed) room_write_secret_state(room, &fleet->scratch);
    const bool state_changed = lease->state_changed && update(fleet, &lease->state);
    lease->state_changed = false;
    with_game |= !lease->is_registered;
    if (!summary_changed && !state_changed && !with_game) return false;

    redis_arguments *arguments = &fleet->arguments;
    const size_t start = arguments->bytes.length;
    registry_text(fleet, room->settings.name);
    registry_number(fleet, lease->epoch);
    registry_text(fleet, lease->history.failed ? "0" : lease->history.data);
    registry_number(fleet, room->member_count > 0);
    buffer *scene = redis_argument(arguments);
    if (!lease->is_registered) write_scene(room, scene);
    registry_text(fleet, state_changed ? lease->state.data : "");
    buffer *game = redis_argument(arguments);
    if (with_game) write_game(room, game);
    write_listing(lease, &summary, summary_changed);

    lease->game_changed &= !with_game;
    set_registered(lease, true);
    fleet->stats.checkpoints++;
    fleet->stats.checkpoint_bytes += arguments->bytes.length - start;
    return true;
}

// ---- Saving -------------------------------------------------------------------------------------

static bool can_save(const fleet *fleet) {
    return fleet->state >= NODE_REGISTERING && !registry_is_congested(fleet);
}

static lease *first_due(const fleet *fleet) {
    lease *lease = TAILQ_FIRST(&fleet->unsaved);
    return lease && lease->due_ms <= uv_now(fleet->link.loop) ? lease : NULL;
}

static void add_game(lease *lease) {
    fleet *fleet = lease->fleet;
    const size_t start = fleet->arguments.bytes.length;
    registry_text(fleet, lease->room->settings.name);
    write_game(lease->room, redis_argument(&fleet->arguments));
    lease->game_changed = false;
    fleet->stats.checkpoints++;
    fleet->stats.checkpoint_bytes += fleet->arguments.bytes.length - start;
}

/// Takes rooms that are due off the queue, and sends the games of those that are registered.
static size_t save_games(fleet *fleet, lease *batch[BATCH_ROOMS]) {
    redis_arguments *arguments = &fleet->arguments;
    size_t count = 0, games = 0, unregistered = 0;
    registry_begin_games(fleet);
    for (lease *lease; (lease = first_due(fleet)) && count < BATCH_ROOMS &&
                       unregistered < BATCH_REGISTRATIONS &&
                       arguments->bytes.length < BATCH_BYTES;) {
        unqueue(lease);
        lease->is_put_off = room_is_lent(lease->room);
        if (lease->room->is_leaving || lease->is_put_off) continue;
        batch[count++] = lease;
        unregistered += !lease->is_registered;
        if (!lease->is_registered || !lease->game_changed) continue;
        add_game(lease);
        games++;
    }
    if (games > 0) registry_send(fleet, NULL, NULL);
    return count;
}

/// Sends all but the games, of those rooms in which anything else has changed.
static void save_the_rest(fleet *fleet, lease *const *batch, size_t count) {
    for (size_t i = 0; i < count;) {
        bool has_any = false;
        registry_begin(fleet, "save");
        registry_number(fleet, fleet->confirmed_ms);
        while (i < count && fleet->arguments.count + ARGUMENTS_PER_ROOM <= REDIS_ARGUMENTS_MAX) {
            has_any |= lease_write(batch[i++], false);
        }
        if (has_any) registry_send(fleet, rooms_depart, NULL);
    }
}

void leases_save_due(fleet *fleet) {
    // Once a lease has run out, nobody may be left to clear away what is written under it.
    if (fleet->state == NODE_MEMBER && !membership_is_current(fleet)) return;
    const uint64_t end_ns = uv_hrtime() + SAVING_NS;
    while (can_save(fleet) && first_due(fleet) && uv_hrtime() < end_ns) {
        lease *batch[BATCH_ROOMS];
        save_the_rest(fleet, batch, save_games(fleet, batch));
    }
}

void leases_register_all(fleet *fleet) {
    for (const room *room = NULL; (room = hub_next_room(fleet->hub, room));) {
        lease *lease = lease_of(fleet, room);
        if (!lease) continue;
        set_registered(lease, false);
        lease->state_changed = true;
        buffer_clear(&lease->state);
        buffer_clear(&lease->summary);
        queue_first(lease);
    }
}

// ---- Following the rooms ------------------------------------------------------------------------

static void *on_opened(void *context, room *room) {
    lease *lease = malloc(sizeof *lease);
    if (lease) *lease = (struct lease){.fleet = context, .room = room, .is_registered = true};
    return lease;
}

static void on_state_changed(void *observed) {
    lease *lease = observed;
    fleet *fleet = lease->fleet;
    lease->state_changed = true;
    if (lease->epoch == 0 || lease->room->is_leaving) return;
    if (can_save(fleet) && (lease->is_registered || !room_is_lent(lease->room))) {
        save_the_rest(fleet, &lease, 1);
    } else {
        queue_first(lease);
    }
}

void lease_grant(lease *lease, uint64_t epoch, const char *history) {
    lease->epoch = epoch;
    if (history) {
        buffer_puts(&lease->history, history);
    } else {
        buffer_printf(&lease->history, "%" PRIu64, epoch);
    }
    set_registered(lease, history != NULL);
    on_state_changed(lease);
}

static void note_game_changed(lease *lease) {
    lease->game_changed = true;
    if (lease->is_queued) return;
    lease->is_queued = true;
    lease->due_ms = uv_now(lease->fleet->link.loop) + CHECKPOINT_MS;
    TAILQ_INSERT_TAIL(&lease->fleet->unsaved, lease, in_queue);
}

/// A point that players have seen must outlive the node, so Redis is sent it ahead of them. The
/// rate limit keeps a scene that scores in every tick from costing more than twice what others do.
static void save_score(lease *lease) {
    fleet *fleet = lease->fleet;
    if (lease->epoch == 0 || !lease->is_registered) return;
    if (!membership_is_current(fleet) || registry_is_congested(fleet)) return;
    const uint64_t now_ms = clock_ms();
    if (lease->score_limit_ms < now_ms) lease->score_limit_ms = now_ms;
    if (lease->score_limit_ms - now_ms > (uint64_t)(SCORES_AT_ONCE - 1) * CHECKPOINT_MS) return;
    lease->score_limit_ms += CHECKPOINT_MS;
    registry_begin_games(fleet);
    add_game(lease);
    registry_send(fleet, NULL, NULL);
}

static bool may_have_scored(const carom_report *report) {
    for (size_t i = 0; i < report->event_count; i++) {
        const carom_game_event_type type = report->events[i].type;
        if (type != CAROM_GAME_SERVE && type != CAROM_GAME_FREED) return true;
    }
    return false;
}

/// A game with a script can be gone on from only when the tick is over. That is soon enough, since
/// players see the script's points in the state after.
static void note_score(lease *lease) {
    lease->has_scored = lease->room->rules != NULL;
    if (!lease->has_scored) save_score(lease);
}

static void on_applied(void *observed, const game_input *input) {
    note_game_changed(observed);
    const unsigned type = input->type;
    if (type == CAROM_INPUT_SCORE || type == CAROM_INPUT_RESTART || type == CAROM_INPUT_END ||
        type == CAROM_INPUT_DRAW) {
        note_score(observed);
    }
}

static void on_stepped(void *observed, const carom_report *report) {
    note_game_changed(observed);
    if (may_have_scored(report)) note_score(observed);
}

static void on_ticked(void *observed) {
    lease *lease = observed;
    if (lease->has_scored) save_score(lease);
    lease->has_scored = false;
}

static void on_returned(void *observed) {
    lease *lease = observed;
    if (lease->is_put_off) {
        queue_first(lease);
        leases_save_due(lease->fleet);
    }
    drain_give(lease->fleet);
}

/// If Redis cannot be told now, it finds the room missing when this node next registers.
static void on_closed(void *observed, room_end end) {
    lease *lease = observed;
    if (end == ROOM_FINISHED) {
        registry_report(lease->fleet, "finish", lease->room->settings.name, lease->epoch);
    }
    unqueue(lease);
    set_registered(lease, true);
    buffer_release(&lease->history);
    buffer_release(&lease->state);
    buffer_release(&lease->summary);
    free(lease);
}

room_observer leases_observer(fleet *fleet) {
    return (room_observer){
        .context = fleet,
        .opened = on_opened,
        .applied = on_applied,
        .stepped = on_stepped,
        .ticked = on_ticked,
        .state_changed = on_state_changed,
        .closed = on_closed,
        .returned = on_returned,
    };
}
