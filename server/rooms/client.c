// A client's messages on their way in: rate-limited, kept in order while one must wait, and
// answered.
#include <stdlib.h>
#include <string.h>

#include "server/rooms/directory.h"
#include "server/rooms/local.h"

/// How far a client may run ahead of its allowed rate.
static const uint64_t BURST_NS = 2 * NS_PER_S;

/// A costly request is charged this many times its duration, so that one client cannot take more
/// than a tenth of the loop, however few messages it uses.
static const uint64_t WORK_PRICE = 10;

/// A message is charged once more for each time that it is this long.
static const size_t BYTES_PER_CHARGE = 1024;

/// A message that is longer than this is parsed on a worker.
static const size_t LONG_BYTES = 8 << 10;

client *hub_connect(hub *hub, client_link *link) {
    client *client = calloc(1, sizeof *client);
    if (!client) return NULL;
    client->hub = hub;
    client->link = link;
    hub->stats.clients++;
    return client;
}

void hub_disconnect(client *client) {
    hub *hub = client->hub;
    hub_read_clock(hub);
    client->closing = true;
    if (client->member) member_drop(client->member);
    if (client->is_resumable) TAILQ_REMOVE(&hub->resumable, client, in_resumable);
    client_drop_lookup(client);
    client_stop_waiting(client);
    client_end_parsing(client);
    hub->stats.clients--;
    buffer_release(&client->backlog);
    free(client);
}

// ---- Sending

buffer *hub_message(hub *hub) {
    buffer_clear(&hub->message);
    return &hub->message;
}

void client_close(client *client) {
    if (client->closing) return;
    client->closing = true;
    client->link->ops->close(client->link);
}

void client_send(client *client, const buffer *message) {
    // With no memory for a message, a client that reconnects is better off than one that waits.
    if (message->failed) client_close(client);
    if (!client->closing) client->link->ops->send(client->link, message->data, message->length);
}

static const buffer *write_refusal(hub *hub, const char *id, const refusal *refusal) {
    hub->stats.refusals[refusal->code]++;
    message_write_error(hub_message(hub), id, refusal);
    return &hub->message;
}

void client_refuse(client *client, const char *id, const refusal *refusal) {
    client_send(client, write_refusal(client->hub, id, refusal));
}

void client_dismiss(client *client, error_code code, const char *message) {
    if (!client->closing) hub_refuse(client->hub, client->link, code, message);
    client_close(client);
}

void hub_refuse(hub *hub, client_link *link, error_code code, const char *message) {
    refusal refusal;
    refuse(&refusal, code, NULL, "%s", message);
    const buffer *error = write_refusal(hub, "", &refusal);
    if (!error->failed) link->ops->send(link, error->data, error->length);
}

void hub_drained(client *client) {
    member *member = client->member;
    if (!member) return;
    if (room_is_lent(member->room)) {
        client->has_drained = true;
        if (!client->awaited) client_wait_for(client, member->room);
        return;
    }
    hub_read_clock(client->hub);
    // A room that is ticking sends a fresh state soon enough, as does one that waits for a worker.
    const bool awaits_worker = member->room->resend_state && room_update_needs_worker(member->room);
    if (member->room->scheduled_tick == 0 && !awaits_worker) {
        member_sync(member);
        if (member->skipped_a_state) member_catch_up(member);
    }
    room_plan(member->room);
}

// ---- The rate limit

void client_charge(client *client, uint64_t cost_ns) {
    client->charged_ns = later(client->charged_ns, client->hub->now_ns) + cost_ns;
}

static void refuse_unread(client *client, const char *text, size_t length, const refusal *refusal) {
    char id[REQUEST_ID_SIZE];
    request_find_id(text, length, id);
    client_refuse(client, id, refusal);
}

/// Charges for a message, or else refuses it.
static bool check_rate_limit(client *client, const char *text, size_t length) {
    const hub *hub = client->hub;
    const int rate = hub->config.limits.messages_per_s;
    if (client->charged_ns < hub->now_ns + BURST_NS) {
        client_charge(client, NS_PER_S / (uint64_t)rate * (1 + length / BYTES_PER_CHARGE));
        return true;
    }
    if (client->warned_ns <= hub->now_ns) {
        client->warned_ns = hub->now_ns + NS_PER_S;
        refusal refusal;
        refuse(&refusal, ERROR_RATE_LIMITED, NULL,
               "the limit is %d messages a second, and fewer if they are costly", rate);
        refuse_unread(client, text, length, &refusal);
    }
    return false;
}

static bool may_be_costly(const request *request) {
    return request->type == REQUEST_JOIN || request->type == REQUEST_NAME ||
           request->type == REQUEST_ROOMS;
}

/// Notes the time that a message has taken since `start_ns`, and charges for it if `is_costly`.
static void count_work(client *client, uint64_t start_ns, bool is_costly) {
    hub_read_clock(client->hub);
    const uint64_t work_ns = client->hub->now_ns - start_ns;
    client->busy_ns = later(client->busy_ns, start_ns) + 2 * work_ns;
    // A stall of the whole process is not the client's doing, so one charge has a ceiling.
    if (is_costly) client_charge(client, earlier(WORK_PRICE * work_ns, BURST_NS / 8));
}

/// One read can hold hundreds of commands that take milliseconds each. Ticks go between them.
static bool has_had_its_turn(const client *client) {
    return client->busy_ns > client->hub->now_ns + SLICE_NS;
}

// ---- Receiving

// Each of the functions that take a message returns false if it must wait.

static bool take_request(client *client, const request *request) {
    refusal refusal;
    const outcome outcome = handle_request(client, request, &refusal);
    if (outcome == OUTCOME_REFUSED) client_refuse(client, request->id, &refusal);
    return outcome != OUTCOME_LATER;
}

static bool take_from_worker(client *client) {
    const parse_job *parse = client->parse;
    if (parse->job.stage != JOB_IDLE) return false;
    const uint64_t start_ns = client->hub->now_ns;
    if (!parse->is_valid) client_refuse(client, parse->request.id, &parse->refusal);
    const bool is_taken = !parse->is_valid || take_request(client, &parse->request);
    count_work(client, start_ns, parse->is_valid && may_be_costly(&parse->request));
    if (is_taken) client_end_parsing(client);
    return is_taken;
}

static bool take_to_worker(client *client, const char *text, size_t length) {
    refusal refusal;
    if (client_start_parsing(client, text, length, &refusal)) return false;
    refuse_unread(client, text, length, &refusal);
    return true;
}

static bool take_on_loop(client *client, const char *text, size_t length, bool is_paid) {
    const hub *hub = client->hub;
    const uint64_t start_ns = hub->now_ns;
    request request;
    refusal refusal;
    const bool is_valid =
        request_read(&request, text, length, hub->config.limits.nesting, &refusal);
    const bool is_costly = is_valid && may_be_costly(&request);
    const bool is_trivial = is_valid && request.type == REQUEST_BAT && length < BYTES_PER_CHARGE;
    bool is_taken = true;
    if (!is_valid) {
        client_refuse(client, request.id, &refusal);
    } else if (is_paid || !is_costly || check_rate_limit(client, text, length)) {
        is_taken = hub->config.workers && request_has_scene(&request)
                       ? take_to_worker(client, text, length)
                       : take_request(client, &request);
    }
    request_release(&request);
    if (!is_trivial) count_work(client, start_ns, is_costly);
    return is_taken;
}

static bool take_message(client *client, const char *text, size_t length) {
    const member *member = client->member;
    if (has_had_its_turn(client) || (member && member->room->is_leaving)) return false;
    if (client->parse) return take_from_worker(client);
    const bool is_long = length > LONG_BYTES;
    const bool is_limited = is_long || !member || !member_is_trainer(member);
    // A message that has had to wait was paid for when it first came up.
    const bool must_pay = is_limited && !client->has_paid;
    if (must_pay && !check_rate_limit(client, text, length)) return true;
    const bool is_taken = is_long && client->hub->config.workers
                              ? take_to_worker(client, text, length)
                              : take_on_loop(client, text, length, is_limited);
    client->has_paid = !is_taken && !client->parse;
    return is_taken;
}

void hub_receive(client *client, const char *text, size_t length) {
    if (client->closing) return;
    client->hub->stats.messages++;
    hub_read_clock(client->hub);
    client->heard_ns = client->hub->now_ns;
    member *member = client->member;
    if (member && member->is_silent) member_hear(member, member->is_away);
    if (client->backlog.length == 0) {
        if (take_message(client, text, length)) return;
        client->link->ops->pause(client->link, true);
    }
    buffer_append(&client->backlog, &length, sizeof length);
    buffer_append(&client->backlog, text, length);
    if (client->backlog.failed) client_close(client);
    if (has_had_its_turn(client)) client_wake(client);
}

static void close_if_answered(client *client) {
    if (!client->finished || client->backlog.length > 0) return;
    if (client->member && room_is_busy(client->member->room)) {
        client_wait_for(client, client->member->room);
        return;
    }
    if (client->member && member_has_inputs(client->member)) return;
    if (client->member) member_drop(client->member);
    client_close(client);
}

void hub_finish(client *client) {
    client->finished = true;
    // It takes its turn after the rooms, which may owe it an update.
    client_wake(client);
}

void client_wake(client *client) {
    if (client->is_resumable || (client->backlog.length == 0 && !client->finished)) return;
    client->is_resumable = true;
    client->woken_ns = client->hub->now_ns;
    TAILQ_INSERT_TAIL(&client->hub->resumable, client, in_resumable);
}

/// Handles the messages of the backlog until one must wait again.
static void work_off_backlog(client *client) {
    const buffer *backlog = &client->backlog;
    client->busy_ns = 0;
    while (client->backlog_offset < backlog->length && !client->closing) {
        const char *next = backlog->data + client->backlog_offset;
        size_t length = 0;
        memcpy(&length, next, sizeof length);
        if (!take_message(client, next + sizeof length, length)) {
            if (has_had_its_turn(client)) client_wake(client);
            return;
        }
        client->backlog_offset += sizeof length + length;
    }
    buffer_release(&client->backlog);
    client->backlog_offset = 0;
    client->heard_ns = client->hub->now_ns; // It could not be heard until now.
    if (!client->closing) client->link->ops->pause(client->link, false);
}

void hub_resume_client(hub *hub) {
    client *client = TAILQ_FIRST(&hub->resumable);
    TAILQ_REMOVE(&hub->resumable, client, in_resumable);
    client->is_resumable = false;
    if (client->backlog.length > 0) work_off_backlog(client);
    close_if_answered(client);
}
