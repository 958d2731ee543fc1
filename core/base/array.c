#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

// Low enough that an index, or the sum of two, leaves the top bit of 32 free.
enum { ITEMS_MAX = 1 << 29 };

bool carom_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    if (needed > ITEMS_MAX || needed > SIZE_MAX / item_size) return false;
    void *block = NULL;
    memcpy(&block, items, sizeof block);
    block = realloc(block, needed * item_size);
    if (!block) return false;
    memcpy(items, &block, sizeof block);
    *capacity = (uint32_t)needed;
    return true;
}
