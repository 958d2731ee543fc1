// Output that the kernel has not taken yet.
#ifndef CAROM_BACKLOG_H
#define CAROM_BACKLOG_H

#include "protocol/buffer.h"

/// All zeros is an empty backlog, and an empty backlog holds no memory.
typedef struct backlog {
    buffer queue;
    size_t written; ///< How much at the front of `queue` is gone already.
    size_t largest; ///< The largest piece since it was last empty.
} backlog;

/// Adds the two runs as one piece, but for their first `skip` bytes. False if out of memory.
bool backlog_add(backlog *log, byte_run first, byte_run second, size_t skip);

byte_run backlog_peek(const backlog *log);
void backlog_consume(backlog *log, size_t size);
void backlog_release(backlog *log);

static inline size_t backlog_size(const backlog *log) {
    return log->queue.length - log->written;
}

#endif
