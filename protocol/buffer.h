// A growable run of bytes.
#ifndef CAROM_BUFFER_H
#define CAROM_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

/// Bytes that belong to someone else.
typedef struct byte_run {
    const char *bytes;
    size_t size;
} byte_run;

#define NO_BYTES ((byte_run){"", 0})

/// All zeros is an empty buffer. If memory runs out, `failed` is set and later writes are ignored,
/// so a writer checks once, at the end.
typedef struct buffer {
    char *data; ///< Followed by a NUL, once anything has been written.
    size_t length, capacity;
    bool failed;
} buffer;

/// Returns room for `size` more bytes, or NULL. Call buffer_commit with the number written there.
char *buffer_reserve(buffer *out, size_t size);
void buffer_commit(buffer *out, size_t size);

void buffer_append(buffer *out, const void *bytes, size_t size);
void buffer_puts(buffer *out, const char *text);
void buffer_printf(buffer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// Empties the buffer and forgets a failure, but keeps the memory.
void buffer_clear(buffer *out);
void buffer_release(buffer *out);

#endif
