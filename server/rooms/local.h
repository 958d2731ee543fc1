// What the files of rooms/ share with each other, and with nobody else.
#ifndef CAROM_ROOMS_LOCAL_H
#define CAROM_ROOMS_LOCAL_H

#include "core/base/array.h"
#include "protocol/wire/voucher.h"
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

/// One thread's working space for steps.
typedef struct step_space {
    carom_scratch *scratch;
    uint64_t counted[HUB_BUDGETS]; ///< How much of carom_scratch_spent is in the hub's stats.
} step_space;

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
    char secret[HUB_SECRET_SIZE];
    char run_id[TOKEN_SIZE]; ///< Lets a client tell that the server has been restarted.

    TAILQ_HEAD(, client) resumable;
    room_observer observers[HUB_OBSERVERS_MAX];
    int observer_count;

    buffer message, state, catch_up; ///< Working space for messages.
    size_t parsing_bytes;
    step_space space, worker_spaces[WORKERS_MAX];
};

struct client {
    hub *hub;
    client_link *link;
    member *member;          ///< NULL until it joins.
    struct lookup *lookup;   ///< What its first waiting message has asked the directory.
    struct parse_job *parse; ///< That message, if a worker parses it.
    room *awaited;           ///< The room that it waits for.

    /// Messages that must wait their turn, each after its length. Reading is paused meanwhile.
    buffer backlog;
    size_t backlog_offset;
    TAILQ_ENTRY(client) in_resumable;
    bool is_resumable;
    uint64_t woken_ns; ///< When it became so.
    uint64_t busy_ns;  ///< When others will have had as much time as its requests took.

    bool finished;       ///< It will send no more.
    bool has_drained;    ///< While its room was lent.
    bool has_paid;       ///< For its first waiting message.
    bool closing;        ///< Nothing more is read from it or sent to it.
    uint64_t charged_ns; ///< When what it has sent will have been paid for, at the allowed rate.
    uint64_t warned_ns;  ///< When it may next be told that it is over that rate.
    uint64_t chat_ns;    ///< When its chat will have been paid for.
    uint64_t heard_ns;   ///< When its last message came.
    uint64_t served_ns;  ///< Of its last job on a worker.
    TAILQ_ENTRY(client) in_waiting;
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

/// Whether it has matches in real time, which wait for their players.
static inline bool room_plays_matches(const room *room) {
    return room->scene->has_rules && !room_is_lockstep(room);
}

static inline bool member_is_present(const member *member) {
    return member->client && !member->is_silent && !member->is_away;
}

/// Nothing may reach a client between its `join` and the `welcome`, which a roster follows.
static inline bool member_is_welcomed(const member *member) {
    return member->client && member->roster_version > 0;
}

/// One who gives no identity may be a person or a program.
static inline bool member_is_person(const member *member) {
    return member->person.is_proven && !member->person.is_program;
}

static inline bool member_is_host(const member *member) {
    return member->is_admin || member == member->room->host;
}

static inline int join_seats_wanted(const join_request *join) {
    return join->role == ROLE_PLAYER ? join->bats : 0;
}

static inline bool member_is_trainer(const member *member) {
    return member->bat >= 0 && room_is_lockstep(member->room);
}

static inline carom_id room_bat_count(const room *room) {
    return (carom_id)room->scene->bat_count;
}

static inline bool refuse_for_memory(refusal *refusal) {
    return refuse(refusal, ERROR_SERVER_BUSY, NULL, "the server is out of memory");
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
void room_make_secret(room *room);

/// Texts of different kinds, such as "password" and "name", never share a fingerprint.
void room_fingerprint(const room *room, const char *kind, const char *text,
                      char fingerprint[FINGERPRINT_SIZE]);

/// An empty one matches none.
bool fingerprints_match(const char a[FINGERPRINT_SIZE], const char b[FINGERPRINT_SIZE]);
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

/// Counts some time against its rate limit.
void client_charge(client *client, uint64_t cost_ns);

/// What its backlog was waiting for may have happened.
void client_wake(client *client);

/// Gives the first of the resumable clients its turn.
void hub_resume_client(hub *hub);

// ---- requests.c, and the handlers in other files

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

// ---- parsing.c

/// A message that a worker parses. The results are there once `job` is idle.
typedef struct parse_job {
    job job; ///< First, so that the job is the whole.
    hub *hub;
    client *client; ///< NULL once it is no longer wanted.
    bool is_valid;
    request request;
    refusal refusal;    ///< Of the request, or else of its scene.
    carom_model *scene; ///< A join's scene object, until a room takes it.
    buffer scene_text;  ///< As a `welcome` has it.
    size_t length;
    char text[];
} parse_job;

static inline bool request_has_scene(const request *request) {
    return request->type == REQUEST_JOIN && request->join.scene.object;
}

/// Sets the client's `parse`, and wakes it when that is done.
bool client_start_parsing(client *client, const char *text, size_t length, refusal *refusal);
void client_end_parsing(client *client);

// ---- join.c

/// Reads a join's scene object, on any thread. Returns NULL with a refusal.
carom_model *own_scene_read(const hub *hub, const join_request *join, refusal *refusal);

// ---- admission.c

/// A client that asks to join.
typedef struct applicant {
    client *client;
    const join_request *join;
    const char *request_id;
    voucher voucher; ///< All empty if it has none.
} applicant;

bool hub_check_voucher(const hub *hub, const join_request *join, voucher *voucher,
                       refusal *refusal);
person room_recognize(const room *room, const applicant *applicant);

/// The place that this person has on this connection, or else one that they have left, or NULL.
member *room_find_own_place(const room *room, const client *client, const person *person);

/// Checks the bans, the lock and the password.
bool room_check_newcomer(const room *room, const applicant *applicant, const person *person,
                         refusal *refusal);

/// An empty one removes it.
void room_set_password(room *room, const char *password);

// ---- entry.c

/// Checks that a new room on this scene would have the seats that `join` asks for.
bool scene_check_seats(const carom_model *scene, const join_request *join, refusal *refusal);
bool room_enter(room *room, const applicant *applicant, bool is_created, refusal *refusal);

/// `room` is NULL if there is none of that name.
bool room_enter_by_token(room *room, const applicant *applicant, refusal *refusal);

// ---- quick_play.c

/// Whether a stranger would find a game that runs, and take nobody's points by joining it.
bool room_suits_strangers(const room *room, int team, bool would_play);

/// The room that holds the applicant's seat, or else the fullest that suits, or NULL.
room *hub_find_quick_room(const applicant *applicant);

// ---- moderation.c

bool room_has_sanction(const room *room, const person *person, bool is_ban);

/// The member whom a request's `field` names, or NULL with a refusal.
member *call_find_member(const call *call, const char *field, int32_t id);

// ---- chat.c

/// Gives a member this name, with a number after it if it could pass for another's.
void member_set_name(member *member, const char *name);

/// The same, with no regard for the others.
void member_store_name(member *member, const char *name);

// ---- teams.c

enum { ANY_TEAM = CAROM_NO_TEAM };

/// Returns ANY_TEAM if the name is empty or unknown.
int scene_find_team(const carom_model *scene, const char *name);
bool scene_check_team(const carom_model *scene, const char *name, refusal *refusal);

/// Refuses a change of sides in a match with points, even by way of the spectators. `member` is
/// the person's place in the room, or NULL.
bool room_check_side(const room *room, const person *person, const member *member, int team,
                     refusal *refusal);

// ---- presence.c

bool room_waits_for_a_player(const room *room);

/// When the match goes on whether or not they are back, or HUB_NEVER.
uint64_t room_wait_end_ns(const room *room);

/// Starts and stops the clock of each seat that holds up the match.
void room_time_stalls(room *room);
void room_end_stalls(room *room);

/// Call it just before a member may become present again.
void member_note_return(const member *member);
void member_set_quiet(member *member, bool is_silent, bool is_away);
void member_expect_heartbeat(member *member);

/// A message has come from the member.
void member_hear(member *member, bool is_away);
void room_find_silence(room *room);

/// Call it after each step.
void room_unseat_idlers(room *room);

// ---- room.c

/// Takes over `own_scene`, on failure too, if `scene` is that. Observers are not told yet.
room *room_create(hub *hub, const room_settings *settings, const carom_model *scene,
                  carom_model *own_scene);
void own_scene_destroy(carom_model *scene);
void room_open(room *room);
carom_status room_apply(room *room, const game_input *input);

/// Applies an input from outside the play, such as a command or a restart, and lets everyone know.
carom_status room_change(room *room, const game_input *input);

/// Notes the end of a match, whether a step or an input brought it.
void room_watch_match(room *room);

// ---- tick.c

typedef struct tick {
    room *room;
    bool is_lent, is_timed;
    bool is_awaited; ///< Somebody waits to see its state.
    bool is_last;    ///< Before a pause.
    carom_id bat;    ///< The next to be steered.
    carom_bot *bot;  ///< That bat's, if it has yet to think.
    carom_controls thought;
    step_space *space;
    carom_report report;
    uint64_t sending_ns; ///< If it is timed.
} tick;

/// The first is for the loop, and the second for the thread that has the game.
void tick_begin(tick *tick, room *room, bool is_lent);
void tick_run(tick *tick, step_space *space);

// ---- lending.c

/// Its balls, bats and walls.
size_t room_size(const room *room);
bool room_is_costly(const room *room);

/// Takes a tick on the loop.
void room_step(room *room);

/// Whether room_send_updates would have a costly room's scene or state to write.
bool room_update_needs_worker(const room *room);

/// Queues the room for a worker, who will do what is due then. It is lent only from that moment.
void room_lend(room *room);
void room_recall(room *room);

/// For the worker: writes the scene and the states that the loop is about to send.
void room_write_ahead(room *room);

/// Whether messages that concern the room must wait for it.
bool room_is_busy(const room *room);

/// Wakes the client when the room is next returned. Returns OUTCOME_LATER.
outcome client_wait_for(client *client, room *room);
void client_stop_waiting(client *client);
void room_wake_waiting(room *room);

// ---- rules.c

/// Returns false if out of memory.
bool room_make_rules(room *room);

/// Tells the script who has the seats, and starts it if it has not been.
void room_settle_rules(room *room);
void room_start_rules(room *room);

/// Call it once the step's state has been sent, so that a replay shows the same states.
void room_run_rules(room *room, const carom_report *report);
void room_chat_to_rules(const member *speaker, const char *text);

/// If the script has failed, says why to a member who is a host.
void member_tell_of_rules(member *member);

// ---- clock.c

pause_reason room_pause_reason(const room *room);

/// The first player who must still be polled before the room runs, or NULL.
client_link *room_link_to_poll(room *room);

/// If a tick is due, counts it as begun and returns true.
bool room_take_due_tick(room *room);

/// Does what is due, which may close the room.
void room_run(room *room);

/// Works out when the room next needs to run. Call it after anything that may have changed that.
void room_plan(room *room);
/// Takes effect when the room is next planned.
void room_set_speed(room *room, double speed);

// ---- members.c

/// Returns NULL if out of memory. The member has no client and no seat yet.
member *member_create(room *room, int32_t id);
member *room_find_member(const room *room, int32_t id);
void member_attach(member *member, client *client, subscription *subscription);
void member_detach(member *member);
void member_hold(member *member, double hold_s);

/// Whether the place is worth keeping when its connection goes.
bool member_is_worth_holding(const member *member);
void member_set_queued(member *member, bool queued);

/// Frees the member. Its client, if any, is then in no room. Settle the room afterwards.
void member_destroy(member *member);

/// These two settle the room. After either, a host who is a person keeps the role for a while.
void member_leave(member *member);
void member_drop(member *member);

/// Frees a held place, but for the role of a host who is a person and has time left.
void member_end_hold(member *member);
void room_expire_holds(room *room);
void room_set_host(room *room, member *member);
void room_choose_host(room *room);

// ---- seats.c

/// How many bats a newcomer could have.
int room_free_seats(const room *room, int team);

/// The one that they would get, or -1.
carom_id room_best_seat(const room *room, int team);
bool room_has_points_at_stake(const room *room);
bool seat_was_left_by(const seat *seat, const person *person);
bool seat_deserves_fresh_match(const room *room, carom_id bat);
void seat_assign(room *room, carom_id bat, member *member);

/// Gives a member the best of the free bats. Returns whether that has cost a match in progress.
bool member_take_seat(member *member, int team, bool is_new_to_room);
void member_give_up_seats(member *member);

/// Takes a member out of their seat or the queue, with a notice unless that is NULL.
void member_send_to_watch(member *member, const char *notice);

/// The first in the queue who is present, or NULL.
member *room_first_in_queue(const room *room);

/// A new match has begun.
void room_clear_histories(room *room);

/// Brings the queue, the host, the bots and the bats in line with who is here, and announces it.
/// In a room that is lent, that happens when it is returned.
void room_settle(room *room);
room_bots room_bot_strength(const room *room);
void room_seat_bots(room *room, uint64_t seed);
void room_dismiss_bots(room *room);

// ---- rematch.c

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

/// Notes which states that call would need, `ticks` from now. A worker then writes them for it.
void subscriptions_order(room *room, bool all, uint64_t ticks);
void subscriptions_write(room *room);
void subscriptions_drop_written(room *room);

/// Sends a member the state as it is now.
void member_catch_up(member *member);

// ---- updates.c

/// The roster has changed. Everyone will be told soon, and observers at once.
void room_announce(room *room);

/// The first half of that, for room_plan itself.
void room_schedule_update(room *room);
void room_send_updates(room *room);

/// Whether `scene_text` must be written before anybody can be sent the scene.
bool room_scene_is_stale(const room *room);
void room_refresh_scene(room *room);
void game_write_scene(const carom_game *game, buffer *out);

/// Sends a member the scene and the roster, if they have changed since they last had them.
void member_sync(member *member);

/// `answer` has what only the answer to a `join` does: `id`, `created` and `returned`.
void member_welcome(member *member, welcome answer);

/// Sends a message at once to everyone who can take it.
void room_broadcast(room *room, const buffer *message);
void room_tell(room *room, const char *notice, const member *subject);

#endif
