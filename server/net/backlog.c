// Texts are matched by their content, from the end. So the `welcome`s of a room, which differ only
// before the scene, share that too, and whoever sends need not know what is shared.
#include "server/net/backlog.h"

#include <stdlib.h>
#include <string.h>

enum {
    STRIDE_BYTES = 256,   ///< Compared at a time.
    OWN_BYTES_MAX = 1024, ///< A text that differs from all others in more is stored anew.
    STORED_BYTES_MIN = 2048,
    TEXTS_TRIED = 16,
};

typedef struct stored_text {
    LIST_ENTRY(stored_text) in_store;
    text_store *store;
    size_t holders, size;
    char bytes[];
} stored_text;

/// Either bytes of its own, or the end of a stored text.
typedef struct segment {
    struct segment *next;
    buffer own;
    stored_text *text;
    size_t start; ///< What is before this is not, or is no longer, to be written.
} segment;

// ---- The store

static size_t common_ending(const stored_text *text, byte_run run) {
    size_t size = 0;
    for (size_t next = STRIDE_BYTES; next <= text->size && next <= run.size; next += STRIDE_BYTES) {
        if (memcmp(text->bytes + text->size - next, run.bytes + run.size - next, STRIDE_BYTES) != 0)
            break;
        size = next;
    }
    return size;
}

/// Holds a text that ends as `run` does, for all but a little of its last `wanted` bytes. Says in
/// `shared` for how many. Returns NULL if out of memory.
static stored_text *hold_text(text_store *store, byte_run run, size_t wanted, size_t *shared) {
    stored_text *text = LIST_FIRST(&store->texts);
    for (int tried = 1; text; text = tried++ < TEXTS_TRIED ? LIST_NEXT(text, in_store) : NULL) {
        *shared = common_ending(text, (byte_run){run.bytes + run.size - wanted, wanted});
        if (wanted - *shared <= OWN_BYTES_MAX) break;
    }
    if (text) {
        LIST_REMOVE(text, in_store);
    } else {
        // The whole run is kept, since the kernel may take less of it from the next reader.
        text = malloc(sizeof *text + run.size);
        if (!text) return NULL;
        *text = (stored_text){.store = store, .size = run.size};
        memcpy(text->bytes, run.bytes, run.size);
        store->memory += run.size;
        *shared = wanted;
    }
    LIST_INSERT_HEAD(&store->texts, text, in_store);
    text->holders++;
    return text;
}

static void let_go(stored_text *text) {
    if (--text->holders > 0) return;
    LIST_REMOVE(text, in_store);
    text->store->memory -= text->size;
    free(text);
}

// ---- Adding

static segment *add_segment(backlog *log) {
    segment *added = calloc(1, sizeof *added);
    if (!added) return NULL;
    *(log->last ? &log->last->next : &log->first) = added;
    log->last = added;
    return added;
}

static bool add_own(backlog *log, const char *bytes, size_t size) {
    if (size == 0) return true;
    // One that has begun to go out takes no more, so that it ends and is freed.
    segment *last = log->last;
    if (!last || last->text || last->start > 0) last = add_segment(log);
    if (!last) return false;
    log->memory -= last->own.capacity;
    buffer_append(&last->own, bytes, size);
    log->memory += last->own.capacity;
    return !last->own.failed;
}

/// Adds the last `wanted` bytes of a run.
static bool add_run(backlog *log, byte_run run, size_t wanted, text_store *store) {
    const char *start = run.bytes + run.size - wanted;
    if (!store || wanted < STORED_BYTES_MIN) return add_own(log, start, wanted);
    size_t shared = 0;
    stored_text *text = hold_text(store, run, wanted, &shared);
    segment *added = text && add_own(log, start, wanted - shared) ? add_segment(log) : NULL;
    if (added) *added = (segment){.text = text, .start = text->size - shared};
    if (text && !added) let_go(text);
    return added != NULL;
}

bool backlog_add(backlog *log, byte_run first, byte_run second, size_t skip, text_store *store) {
    const size_t size = first.size + second.size - skip;
    const size_t of_second = size < second.size ? size : second.size;
    if (!add_run(log, first, size - of_second, store) || !add_run(log, second, of_second, store))
        return false;
    log->size += size;
    if (size > log->largest) log->largest = size;
    return true;
}

// ---- Taking

byte_run backlog_peek(const backlog *log) {
    const segment *first = log->first;
    const byte_run whole = first->text ? (byte_run){first->text->bytes, first->text->size}
                                       : (byte_run){first->own.data, first->own.length};
    return (byte_run){whole.bytes + first->start, whole.size - first->start};
}

static void drop_first(backlog *log) {
    segment *first = log->first;
    log->first = first->next;
    log->memory -= first->own.capacity;
    if (first->text) let_go(first->text);
    buffer_release(&first->own);
    free(first);
}

void backlog_consume(backlog *log, size_t size) {
    log->size -= size;
    log->first->start += size;
    if (log->size == 0) {
        backlog_release(log);
    } else if (backlog_peek(log).size == 0) {
        drop_first(log);
    }
}

void backlog_release(backlog *log) {
    while (log->first) drop_first(log);
    *log = (backlog){0};
}
