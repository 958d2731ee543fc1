// Growable arrays.
#ifndef CAROM_BASE_ARRAY_H
#define CAROM_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): it is a type. */                       \
        uint32_t count, capacity;                                                                  \
    }

/// Makes room for just `needed` items in all. Returns false, and changes nothing, if it cannot.
#define ARRAY_FIT(array, needed)                                                                   \
    ((size_t)(needed) <= (array).capacity ||                                                       \
     carom_array_grow(&(array).items, &(array).capacity, (needed), sizeof *(array).items))

/// The same, with an eighth to spare: that still takes constant time an item, and wastes little.
#define ARRAY_RESERVE(array, needed)                                                               \
    ((size_t)(needed) <= (array).capacity ||                                                       \
     ARRAY_FIT(array, (size_t)(needed) + (size_t)(needed) / 8))

/// Makes room for one more item.
#define ARRAY_MAKE_ROOM(array) ARRAY_RESERVE(array, (size_t)(array).count + 1)

/// Appends an item, or returns false.
#define ARRAY_PUSH(array, item)                                                                    \
    (ARRAY_MAKE_ROOM(array) && ((array).items[(array).count++] = (item), true))

/// `items` is the address of the array's pointer.
bool carom_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size);

#endif
