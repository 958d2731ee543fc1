// Players' names as people see them. Every text here is valid UTF-8.
#ifndef CAROM_WIRE_NAMES_H
#define CAROM_WIRE_NAMES_H

#include "protocol/wire/request.h"

/// Copies a name without the characters that would reorder the text around it.
void name_clean(const char *name, char clean[NAME_SIZE]);

/// A hash of what is left of a name without case, width, accents, spaces and invisible characters,
/// and with one letter for all that look like it; 0 if nothing is. Names that could pass for each
/// other have the same one.
uint64_t name_skeleton(const char *name);

/// The name with a number after it. The name is cut short if both do not fit.
void name_with_number(const char *name, int32_t number, char numbered[NAME_SIZE]);

#endif
