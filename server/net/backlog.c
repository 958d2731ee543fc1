#include "server/net/backlog.h"

#include <string.h>

bool backlog_add(backlog *log, byte_run first, byte_run second, size_t skip) {
    const size_t size = first.size + second.size - skip;
    if (!buffer_reserve(&log->queue, size)) return false;
    if (size > log->largest) log->largest = size;

    const size_t skip_first = skip < first.size ? skip : first.size;
    const size_t skip_second = skip - skip_first;
    buffer_append(&log->queue, first.bytes + skip_first, first.size - skip_first);
    buffer_append(&log->queue, second.bytes + skip_second, second.size - skip_second);
    return true;
}

byte_run backlog_peek(const backlog *log) {
    return (byte_run){log->queue.data + log->written, backlog_size(log)};
}

void backlog_consume(backlog *log, size_t size) {
    log->written += size;
    const size_t rest = backlog_size(log);
    if (rest == 0) {
        backlog_release(log);
    } else if (log->written > rest) {
        // Moving only once half is gone keeps the cost linear.
        memmove(log->queue.data, log->queue.data + log->written, rest);
        log->queue.length = rest;
        log->written = 0;
    }
}

void backlog_release(backlog *log) {
    buffer_release(&log->queue);
    *log = (backlog){0};
}
