// A room: one game, the people in it, and its clock. It knows no socket, and time is an argument.
// This header is for rooms/ itself, and for the parts that observe rooms.
#ifndef CAROM_ROOM_H
#define CAROM_ROOM_H

#include "core/base/array.h"
#include "protocol/recording/room_state.h"
#include "protocol/rules/rules.h"
#include "protocol/wire/message_writer.h"
#include "protocol/wire/names.h"
#include "protocol/wire/state.h"
#include "server/rooms/hub.h"
#include "server/workers.h"

#include <sys/queue.h>

#define NS_PER_S UINT64_C(1000000000)
#define NS_PER_MS UINT64_C(1000000)

enum { TOKEN_SIZE = 33, HUB_OBSERVERS_MAX = 2 };

typedef struct room room;
typedef struct member member;
typedef struct subscription subscription;
typedef struct input_queue input_queue;

/// Somebody's place in a room. It outlasts their connection while it is held.
struct member {
    TAILQ_ENTRY(member) in_room, in_queue, in_subscription;
    room *room;
    client *client;         ///< NULL while the place is held.
    uint64_t held_until_ns; ///< While it is.
    int32_t id;
    carom_id bat; ///< The lowest of their bats, or -1.
    bool queued, wants_rematch, is_admin;
    bool has_heartbeat;
    bool is_silent, is_away; ///< Their heartbeat has stopped; they have said that they do not look.
    bool is_restored;        ///< Their place is held because the server went, not they.
    bool is_next_up;         ///< They came from the queue when the match was over.
    bool is_muted;
    bool lost_seat;         ///< It was freed while their place was held for them as host.
    uint64_t host_until_ns; ///< While their place is held: until when they would stay host.
    uint64_t voted_ns;      ///< When they asked for a rematch.
    person person;
    char name[NAME_SIZE];
    uint64_t skeleton;      ///< Of the name.
    char token[TOKEN_SIZE]; ///< Known only while connected, so that it is never stored.
    uint8_t token_hash[TOKEN_HASH_SIZE];

    // What their connection has been sent.
    subscription *subscription;
    bool skipped_a_state;
    bool needs_welcome; ///< Their seat has changed.
    uint64_t roster_version, scene_version, result_count;
};

TAILQ_HEAD(member_list, member);

/// One for each bat. It is empty, or has a member, or has a bot.
typedef struct seat {
    member *member;
    carom_bot *bot;
    bool has_input;
    bat_request input;  ///< For the next tick.
    input_queue *ahead; ///< In lockstep: for the ticks after that.
    double idle_s;      ///< Of play since the last input.
    struct {
        bool is_on;
        uint64_t since_ns;
    } stall; ///< Whether it holds up the match. This and its history outlast its member.
    seat_history history;
} seat;

typedef enum pause_reason { PAUSE_NONE, PAUSE_HOST, PAUSE_SEAT } pause_reason;

/// A message that is written once for a whole room.
typedef struct cached_text {
    buffer text;
    uint64_t version;
} cached_text;

/// What a room's ticks take of the processor, without their sending.
typedef struct room_cost {
    uint64_t tick_ns; ///< A moving average.
    bool is_high;
    int ticks_to_time;
    size_t timed_size; ///< Its room_size at the last tick that was timed.
} room_cost;

struct room {
    hub *hub;
    room_settings settings;
    carom_model *own_scene; ///< NULL if the scene is the catalog's.
    const carom_model *scene;
    carom_game *game;
    rules *rules; ///< NULL if the scene names no script.
    seat *seats;
    int64_t *acks; ///< One for each bat, and then a copy of them for a worker.
    uint64_t bot_seed;

    match_record match;                ///< The one under way, or the one that has just ended.
    uint64_t result_count;             ///< Tells a member's last result from a new one.
    char recording[RECORDING_ID_SIZE]; ///< The file that it was last recorded in, or "".

    struct member_list members; ///< In order of arrival.
    struct member_list queue;
    member *host;
    int32_t last_member_id;
    size_t member_count, connected_count, seated_count;
    size_t quiet_count;    ///< Those who are silent or away.
    bool is_run_by_people; ///< Its last host was a person, so no program inherits the role.
    bool silence_was_put_off;
    uint64_t silence_ns; ///< When the first heartbeat may be overdue, or HUB_NEVER.
    uint64_t stall_ns;   ///< When the first stall reaches its limit, or HUB_NEVER.

    double slow_speed; ///< The share of its usual speed that a host has chosen, or 0 for all of it.
    bool paused_by_host;
    bool is_leaving;         ///< See room_set_leaving.
    uint64_t seamless_ns;    ///< Players who return before then never let go of their bats.
    int steps_left;          ///< Ticks that the host has asked for while paused.
    pause_reason pause;      ///< As last announced.
    uint64_t resume_ns;      ///< A returning player has until then to find their bat.
    uint64_t over_ns;        ///< When the match ended, or HUB_NEVER.
    uint64_t next_hold_ns;   ///< When the first held place is given up, or HUB_NEVER.
    uint64_t asleep_ns;      ///< When the last client went, or HUB_NEVER.
    uint64_t waiting_ns;     ///< Since when lockstep inputs have waited, or HUB_NEVER.
    double tick_offset;      ///< Of its ticks within the tick period, as a share of it.
    uint64_t scheduled_tick; ///< The next, in periods on the hub's clock; 0 while stopped.
    uint64_t rest_ns;        ///< It does nothing before then.
    carom_id polled; ///< The players of the bats below this have been polled for its next run.

    LIST_HEAD(, subscription) subscriptions;
    uint64_t roster_changes; ///< Counts every change to the roster.
    uint64_t roster_version; ///< That count when everyone was last told.
    uint64_t seating_digest; ///< Tells a change of players from one of spectators.
    uint64_t update_ns;      ///< When to tell everyone of a change between ticks, or HUB_NEVER.
    bool resend_state;
    cached_text roster_text, scene_text;

    room_cost cost;
    job job;                      ///< While it runs, the room is lent.
    struct tick *lent_tick;       ///< The worker's. NULL until the room is first lent.
    carom_match match_when_lent;  ///< Stands in for the game's. See room_match.
    bool is_unsettled;            ///< room_settle was called while it was lent.
    TAILQ_HEAD(, client) waiting; ///< Those whose next message needs it back.

    // The hub's indexes.
    TAILQ_ENTRY(room) in_hub;
    LIST_ENTRY(room) in_bucket;
    size_t schedule_index;
    size_t sleeping_weight;

    ARRAY_OF(sanction) sanctions;
    char secret[FINGERPRINT_SIZE]; ///< The key of its fingerprints.

    void *observed[HUB_OBSERVERS_MAX]; ///< What each observer returned from `opened`.
};

/// While this holds, a worker has the room's game, rules and bots, and the loop must not even read
/// them. The exceptions are `applied` and `stepped` below, for which the worker waits.
static inline bool room_is_lent(const room *room) {
    return room->job.stage == JOB_RUNNING;
}

/// The score and the phase. It may be asked at any time.
static inline carom_match room_match(const room *room) {
    return room_is_lent(room) ? room->match_when_lent : carom_game_match(room->game);
}

typedef enum room_end {
    ROOM_FINISHED,    ///< It was left empty, or closed.
    ROOM_INTERRUPTED, ///< The hub is going away, or the room is moving: it may go on elsewhere.
} room_end;

/// Follows every room, to record it or to keep checkpoints. Only `opened` is required. What it
/// returns is passed to the others; if that is NULL, the room is not followed. An observer may read
/// a room, but must not change or close one from within these calls.
typedef struct room_observer {
    void *context;
    void *(*opened)(void *context, room *room);
    void (*applied)(void *observed, const game_input *input);
    void (*stepped)(void *observed, const carom_report *report);

    /// The script has had its say on that step. Between the two, the game is not fit to go on from.
    void (*ticked)(void *observed);

    void (*state_changed)(void *observed); ///< room_write_state would give something new.
    void (*closed)(void *observed, room_end end);

    /// The room is no longer lent. A costly one soon is again, so do now what had to be put off.
    void (*returned)(void *observed);

    /// A lockstep room waits while this is true. Call room_wake when it no longer is.
    bool (*is_behind)(void *observed);
} room_observer;

/// Adds an observer, before there is any room. Returns its index in each room's `observed`.
int hub_observe(hub *hub, const room_observer *observer);

room *hub_find_room(const hub *hub, const char *name);

/// Iterates over every room: pass NULL for the first. Returns NULL after the last.
room *hub_next_room(const hub *hub, const room *after);

room_summary room_summarize(const room *room);

/// Names the file in which the room is recorded from now on. An observer may call this.
void room_set_recording(room *room, const char *id);

/// Leaves the room, and its result, naming no file. An observer may call this too.
void room_forget_recording(room *room);

/// Has the hub look at the room in its next advance.
void room_wake(room *room);

/// Sends `farewell` (a JSON object, or NULL) to everyone in the room, closes their links, and
/// frees it. If it is lent, the loop first waits for that tick.
void room_close(room *room, room_end end, const char *farewell);

/// Appends the room's settings and members as JSON. It has hashes of the tokens, not the tokens.
/// With the scene and a snapshot of the game, that is all there is to a room.
void room_write_state(const room *room, buffer *out);

/// The same with the room's secret, for a hub that has another. It must never be served.
void room_write_secret_state(const room *room, buffer *out);

typedef struct room_checkpoint {
    const char *state; ///< From room_write_state.
    const char *scene; ///< The room's `scene`, as JSON.
    const void *snapshot;
    size_t state_size, scene_size, snapshot_size;
} room_checkpoint;

/// Brings a room back, asleep, with everyone's place held for `hold_s`. The checkpoint is not
/// trusted. Returns NULL and fills in `refusal` on failure, or if a room of that name exists.
room *hub_restore_room(hub *hub, const room_checkpoint *checkpoint, double hold_s,
                       refusal *refusal);

#endif
