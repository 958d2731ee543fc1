// Structs of carom.h that begin with their size, which is that of the caller's release.
#ifndef CAROM_WORLD_SIZED_H
#define CAROM_WORLD_SIZED_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/// Copies the members that both structs have, and leaves `to` its own size.
static inline void sized_copy(void *to, const void *from) {
    const uint32_t own = *(uint32_t *)to, other = *(const uint32_t *)from;
    memcpy(to, from, own < other ? own : other);
    *(uint32_t *)to = own;
}

static inline void sized_fill(void *to, size_t size, const void *defaults) {
    memset(to, 0, size);
    *(uint32_t *)to = (uint32_t)size;
    sized_copy(to, defaults);
}

/// Lays the caller's struct over `own`, which holds the defaults. Fails if it was never given a
/// size, or is of a later release.
static inline bool sized_import(void *own, const void *given) {
    const uint32_t size = *(const uint32_t *)given;
    if (size <= sizeof size || size > *(uint32_t *)own) return false;
    sized_copy(own, given);
    return true;
}

#endif
