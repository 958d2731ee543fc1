#include "protocol/buffer.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *buffer_reserve(buffer *out, size_t size) {
    if (out->failed || size > SIZE_MAX / 4 - out->length) {
        out->failed = true;
        return NULL;
    }
    const size_t needed = out->length + size + 1;
    if (needed > out->capacity) {
        const size_t capacity = needed > 2 * out->capacity ? needed : 2 * out->capacity;
        char *data = realloc(out->data, capacity);
        if (!data) {
            out->failed = true;
            return NULL;
        }
        out->data = data;
        out->capacity = capacity;
    }
    return out->data + out->length;
}

void buffer_commit(buffer *out, size_t size) {
    out->length += size;
    out->data[out->length] = '\0';
}

void buffer_append(buffer *out, const void *bytes, size_t size) {
    char *end = buffer_reserve(out, size);
    if (!end) return;
    if (size > 0) memcpy(end, bytes, size);
    buffer_commit(out, size);
}

void buffer_puts(buffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

void buffer_printf(buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *end = buffer_reserve(out, size);
    if (!end) return;
    va_start(arguments, format);
    vsnprintf(end, size + 1, format, arguments);
    va_end(arguments);
    buffer_commit(out, size);
}

void buffer_clear(buffer *out) {
    out->length = 0;
    out->failed = false;
    if (out->data) out->data[0] = '\0';
}

void buffer_release(buffer *out) {
    free(out->data);
    *out = (buffer){0};
}
