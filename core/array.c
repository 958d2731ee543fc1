#include "array.h"

#include <stdlib.h>
#include <string.h>

// Low enough that an index, or the sum of two, leaves the top bit of 32 free.
enum { ITEMS_MAX = 1 << 29 };

bool carom_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    // Growing by an eighth still takes constant time an item, and wastes little in a large world.
    const size_t granted = needed + needed / 8;
    if (needed > ITEMS_MAX || granted > SIZE_MAX / item_size) return false;
    void *block = NULL;
    memcpy(&block, items, sizeof block);
    block = realloc(block, granted * item_size);
    if (!block) return false;
    memcpy(items, &block, sizeof block);
    *capacity = (uint32_t)granted;
    return true;
}
