// Calling the operations of ledger.lua, and reading their replies.
#include <inttypes.h>

#include "server/fleet/local.h"

static const size_t UNANSWERED_BYTES_MAX = 4 << 20;

static void begin_command(fleet *fleet, const char *command) {
    buffer_clear(&fleet->arguments.bytes);
    fleet->arguments.count = 0;
    ledger_text(fleet, command);
}

// Games are nearly all of the traffic, and Lua would cost several times as much as storing them.
// They need no check of ownership, since a node's own hash counts only for rooms that are its own.
void ledger_begin_games(fleet *fleet) {
    if (clock_ms() < fleet->full_end_ms) {
        ledger_begin(fleet, "games");
        return;
    }
    begin_command(fleet, "HSET");
    buffer_printf(redis_argument(&fleet->arguments), "carom:games:%s", fleet->id);
}

void ledger_begin(fleet *fleet, const char *operation) {
    begin_command(fleet, "EVALSHA");
    ledger_text(fleet, fleet->link.script_hash);
    ledger_text(fleet, "0");
    ledger_text(fleet, operation);
    ledger_text(fleet, fleet->id);
}

void ledger_text(fleet *fleet, const char *text) {
    buffer_puts(redis_argument(&fleet->arguments), text);
}

void ledger_number(fleet *fleet, uint64_t number) {
    buffer_printf(redis_argument(&fleet->arguments), "%" PRIu64, number);
}

void ledger_shelf(fleet *fleet, room_clock clock, const char *scene) {
    buffer_printf(redis_argument(&fleet->arguments), "%s:%s", room_clock_names[clock], scene);
}

void ledger_send(fleet *fleet, redis_answer *answer, void *subject) {
    if (!redis_run(&fleet->link, &fleet->arguments, answer, subject) && answer) {
        answer(fleet, subject, NULL);
    }
}

bool ledger_is_congested(const fleet *fleet) {
    return fleet->link.unanswered_bytes > UNANSWERED_BYTES_MAX;
}

const redisReply *reply_item(const redisReply *array, size_t index) {
    static const redisReply nil = {.type = REDIS_REPLY_NIL};
    return array && index < array->elements ? array->element[index] : &nil;
}

const char *reply_text(const redisReply *array, size_t index) {
    const redisReply *item = reply_item(array, index);
    return item->str ? item->str : "";
}

uint64_t reply_number(const redisReply *array, size_t index) {
    return (uint64_t)reply_item(array, index)->integer;
}
