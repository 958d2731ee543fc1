// Output that the kernel has not taken yet. Readers who are behind with the same state or scene
// hold one copy of it between them.
#ifndef CAROM_BACKLOG_H
#define CAROM_BACKLOG_H

#include "protocol/buffer.h"

#include <sys/queue.h>

/// The long texts that the backlogs of one server hold. All zeros is an empty store.
typedef struct text_store {
    LIST_HEAD(, stored_text) texts; ///< The one that was last added to a backlog is first.
    size_t memory;
} text_store;

/// All zeros is an empty backlog, and an empty backlog holds no memory.
typedef struct backlog {
    struct segment *first, *last;
    size_t size;
    size_t memory;  ///< Without what is in the store.
    size_t largest; ///< The largest piece since it was last empty.
} backlog;

/// Adds the two runs as one piece, but for their first `skip` bytes. A long one goes to `store`,
/// unless that is NULL. Returns false if out of memory.
bool backlog_add(backlog *log, byte_run first, byte_run second, size_t skip, text_store *store);

/// The next bytes that lie together. The backlog must not be empty.
byte_run backlog_peek(const backlog *log);

/// `size` is at most that of backlog_peek.
void backlog_consume(backlog *log, size_t size);
void backlog_release(backlog *log);

static inline size_t backlog_size(const backlog *log) {
    return log->size;
}

#endif
