// Calling the operations of registry.lua, and reading their replies.
#include <inttypes.h>

#include "server/fleet/local.h"

static const size_t UNANSWERED_BYTES_MAX = 4 << 20;

static void begin_command(fleet *fleet, const char *command) {
    buffer_clear(&fleet->arguments.bytes);
    fleet->arguments.count = 0;
    registry_text(fleet, command);
}

// Games are nearly all of the traffic, and Lua would cost several times as much as storing them.
// They need no check of ownership, since a node's own hash counts only for rooms that are its own.
void registry_begin_games(fleet *fleet) {
    if (clock_ms() < fleet->full_end_ms) {
        registry_begin(fleet, "games");
        return;
    }
    begin_command(fleet, "HSET");
    buffer_printf(redis_argument(&fleet->arguments), "carom:games:%s", fleet->id);
}

void registry_begin(fleet *fleet, const char *operation) {
    begin_command(fleet, "EVALSHA");
    registry_text(fleet, fleet->link.script_hash);
    registry_text(fleet, "0");
    registry_text(fleet, operation);
    registry_text(fleet, fleet->id);
}

void registry_text(fleet *fleet, const char *text) {
    buffer_puts(redis_argument(&fleet->arguments), text);
}

void registry_number(fleet *fleet, uint64_t number) {
    buffer_printf(redis_argument(&fleet->arguments), "%" PRIu64, number);
}

void registry_pool(fleet *fleet, room_clock clock, const char *scene) {
    buffer_printf(redis_argument(&fleet->arguments), "%s:%s", room_clock_names[clock], scene);
}

void registry_send(fleet *fleet, redis_callback *answer, void *subject) {
    if (!redis_run(&fleet->link, &fleet->arguments, answer, subject) && answer) {
        answer(fleet, subject, NULL);
    }
}

void registry_report(fleet *fleet, const char *operation, const char *room, uint64_t epoch) {
    registry_begin(fleet, operation);
    registry_text(fleet, room);
    registry_number(fleet, epoch);
    registry_send(fleet, NULL, NULL);
}

bool registry_is_congested(const fleet *fleet) {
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
