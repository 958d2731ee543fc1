// What the files of rooms/ share with each other, and with nobody else.
#ifndef CAROM_ROOMS_LOCAL_H
#define CAROM_ROOMS_LOCAL_H

#include "core/base/array.h"
#include "server/rooms/room.h"

/// How long the hub, a client or a room works before the others have a turn.
static const uint64_t SLICE_NS = 1000000;

TAILQ_HEAD(room_list, room);
LIST_HEAD(room_bucket, room);

typedef struct schedule_entry {
    uint64_t due_ns;
    room *room;
} schedule_entry;

/// A heap. The first is due first.
typedef ARRAY_OF(schedule_entry) schedule;

struct hub {
    hub_config config;
    hub_stats stats;
    uint64_t now_ns; ///< As of the call that is being served.
    double cpu_share;
    uint64_t poll_period_ns;

    struct room_list awake, asleep; ///< The one that has slept longest is first.
    size_t sleeping_weight;
    struct room_bucket *buckets; ///< By name.
    size_t bucket_mask;
    uint64_t name_seed;
    schedule schedule;
    uint64_t prefetched_ns; ///< The moment whose rooms were last fetched.
    unsigned rooms_opened;

    TAILQ_HEAD(, client) resumable;
    room_observer observers[HUB_OBSERVERS_MAX];
    int observer_count;

    carom_scratch *scratch;
    buffer message, state, catch_up; ///< Working space for messages.
};

struct client {
    hub *hub;
    client_link *link;
    member *member;        ///< NULL until it joins.
    struct lookup *lookup; ///< What its first waiting message has asked the directory.

    /// Messages that must wait their turn, each after its length. Reading is paused meanwhile.
    buffer backlog;
    size_t backlog_offset;
    TAILQ_ENTRY(client) in_resumable;
    bool is_resumable;
    uint64_t woken_ns; ///< When it became so.
    uint64_t busy_ns;  ///< When others will have had as much time as its requests took.

    bool finished;       ///< It will send no more.
    bool closing;        ///< Nothing more is read from it or sent to it.
    uint64_t charged_ns; ///< When what it has sent will have been paid for, at the allowed rate.
    uint64_t warned_ns;  ///< When it may next be told that it is over that rate.
};

static inline uint64_t ns_from_s(double seconds) {
    return (uint64_t)(seconds * (double)NS_PER_S);
}

static inline uint64_t earlier(uint64_t a_ns, uint64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

static inline uint64_t later(uint64_t a_ns, uint64_t b_ns) {
    return a_ns > b_ns ? a_ns : b_ns;
}

static inline bool room_is_lockstep(const room *room) {
    return room->settings.clock == ROOM_LOCKSTEP;
}

static inline bool member_is_trainer(const member *member) {
    return member->bat >= 0 && room_is_lockstep(member->room);
}

static inline carom_id room_bat_count(const room *room) {
    return (carom_id)room->scene->bat_count;
}

/// Calls one function of every observer that follows `room`.
#define ROOM_NOTIFY(room, function, ...)                                                           \
    for (int i_ = 0; i_ < (room)->hub->observer_count; i_++) {                                     \
        const room_observer *observer_ = &(room)->hub->observers[i_];                              \
        if ((room)->observed[i_] && observer_->function) {                                         \
            observer_->function((room)->observed[i_], ##__VA_ARGS__);                              \
        }                                                                                          \
    }

// ---- hub.c

void hub_read_clock(hub *hub);
uint64_t hub_random(hub *hub);
void hub_count_tick(hub *hub, uint64_t duration_ns);

/// Checks that there is space for one more room, and evicts sleeping ones to make it.
bool hub_make_space(hub *hub, refusal *refusal);
bool hub_add_room(hub *hub, room *room);
void hub_remove_room(hub *hub, room *room);
void hub_set_asleep(hub *hub, room *room, bool asleep);

/// Appends a JSON array of the listed rooms, or of all.
void hub_write_rooms(const hub *hub, bool all, buffer *out);

// ---- schedule.c

/// Adds a room that is never due. Returns false if out of memory.
bool schedule_add(schedule *heap, room *room);
void schedule_move(schedule *heap, room *room, uint64_t due_ns);
void schedule_remove(schedule *heap, const room *room);

// ---- prefetch.c

/// Starts loading the rooms that are next into the cache. The schedule must not be empty.
void hub_prefetch_rooms(hub *hub);

// ---- secrets.c

void token_make(hub *hub, char token[TOKEN_SIZE]);
void token_hash(const char *token, uint8_t hash[TOKEN_HASH_SIZE]);
member *room_find_token(const room *room, const char *token);
bool hub_check_key(const hub *hub, const char *key, refusal *refusal);
bool hub_check_admin(const hub *hub, const char *token, refusal *refusal);

// ---- client.c

/// Empties the hub's message buffer and returns it, to be written and then sent.
buffer *hub_message(hub *hub);
void client_send(client *client, const buffer *message);
void client_refuse(client *client, const char *id, const refusal *refusal);

/// Sends a last error and closes the link. The client must have no member.
void client_dismiss(client *client, error_code code, const char *message);
void client_close(client *client);

/// What its backlog was waiting for may have happened.
void client_wake(client *client);

/// Gives the first of the resumable clients its turn.
void hub_resume_client(hub *hub);

// ---- requests.c, join.c, host.c

typedef enum outcome {
    OUTCOME_REFUSED = false, ///< So that a handler can return refuse(...).
    OUTCOME_DONE = true,
    OUTCOME_LATER, ///< Nothing has changed. Try the same message again after client_wake.
} outcome;

/// A request on its way to its handler. The sender has the permission that its row asks for.
typedef struct call {
    client *client;
    member *member; ///< NULL, as is `room`, if the client is in no room.
    room *room;
    const request *request;
    refusal *refusal;
} call;

outcome handle_request(client *client, const request *request, refusal *refusal);

#define X(type, name, from) outcome handle_##name(const call *call);
REQUEST_MAP(X)
#undef X
outcome handle_command(const call *call);

/// Answers with `done`. `ball` is the id of an added ball, or -1.
outcome send_done(const call *call, carom_id ball);

// ---- room.c

/// Takes over `own_scene`, on failure too, if `scene` is that. Observers are not told yet.
room *room_create(hub *hub, const room_settings *settings, const carom_model *scene,
                  carom_model *own_scene);
void own_scene_destroy(carom_model *scene);
void room_open(room *room);
carom_status room_apply(room *room, const game_input *input);

/// Applies an input from outside the play, such as a command or a restart, and lets everyone know.
carom_status room_change(room *room, const game_input *input);
void room_step(room *room);

// ---- clock.c

pause_reason room_pause_reason(const room *room);

/// The first player who must still be polled before the room runs, or NULL.
client_link *room_link_to_poll(room *room);

/// Does what is due, which may close the room.
void room_run(room *room);

/// Works out when the room next needs to run. Call it after anything that may have changed that.
void room_plan(room *room);

// ---- members.c

/// Returns NULL if out of memory. The member has no client and no seat yet.
member *member_create(room *room, int32_t id, const char *name);
member *room_find_member(const room *room, int32_t id);
void member_attach(member *member, client *client, subscription *subscription);
void member_detach(member *member);
void member_hold(member *member, uint64_t until_ns);

/// Whether the place is worth keeping when its connection goes.
bool member_is_worth_holding(const member *member);
void member_set_queued(member *member, bool queued);

/// Frees the member. Its client, if any, is then in no room. Settle the room afterwards.
void member_destroy(member *member);
void member_leave(member *member);
void member_drop(member *member);
void room_expire_holds(room *room);

// ---- seats.c

/// How many bats a newcomer could have.
int room_free_seats(const room *room);
void seat_assign(room *room, carom_id bat, member *member);

/// Gives a member the best of the free bats.
void member_take_seat(member *member);
void member_give_up_seats(member *member);

/// Brings the queue, the host, the bots and the bats in line with who is here, and announces it.
void room_settle(room *room);
room_bots room_bot_strength(const room *room);
void room_seat_bots(room *room, uint64_t seed);
void room_dismiss_bots(room *room);

/// When the next match starts by itself, or HUB_NEVER.
uint64_t room_next_match_ns(const room *room);
void room_start_next_match(room *room);

// ---- results.c

/// These bring the room's `match` up to date. The second is for inputs other than a bat's controls.
void room_follow_match(room *room, bool has_stepped);
void room_follow_input(room *room, const game_input *input);

/// Sends the result, if the match is over.
void member_send_result(member *member);

// ---- lockstep.c

/// Returns OUTCOME_LATER while the seat's queue is full.
outcome lockstep_push(room *room, seat *seat, const bat_request *input, refusal *refusal);

/// Moves on to the seat's next input, after a tick. Returns whether one ran out.
bool lockstep_pop(seat *seat);
void seat_clear_inputs(seat *seat);
void room_clear_inputs(room *room);
void room_wake_players(room *room);
bool lockstep_has_any_input(const room *room);
bool member_has_inputs(const member *member);

/// Whether every bat has an input or a bot, and some bat has an input.
bool lockstep_has_inputs(const room *room);
bool lockstep_is_ready(const room *room);
void lockstep_time_out(room *room);

// ---- subscriptions.c

/// The room's subscription of the states that `join` asks for, or NULL if out of memory.
subscription *subscription_for(room *room, const join_request *join);
void subscription_add(subscription *subscription, member *member);
void subscription_remove(member *member);
void subscriptions_prune(room *room);
bool subscriptions_want_hits(const room *room);
void subscriptions_note(room *room, const carom_report *report);
void subscriptions_note_reset(room *room);

/// Sends a state on each subscription that is due one this tick, or on all.
void subscriptions_publish(room *room, bool all);

/// Sends a member the state as it is now.
void member_catch_up(member *member);

// ---- updates.c

/// The roster has changed. Everyone will be told soon, and observers at once.
void room_announce(room *room);

/// The first half of that, for room_plan itself.
void room_schedule_update(room *room);
void room_send_updates(room *room);

/// Sends a member the scene and the roster, if they have changed since they last had them.
void member_sync(member *member);
void member_welcome(member *member);

#endif
