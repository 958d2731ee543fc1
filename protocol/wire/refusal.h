// Why a request is turned down.
#ifndef CAROM_WIRE_REFUSAL_H
#define CAROM_WIRE_REFUSAL_H

#include "protocol/json/json.h"
#include "protocol/wire/errors.h"

typedef struct refusal {
    error_code code;
    json_error why;
} refusal;

/// Fills in a refusal, about the field `place` unless that is NULL. Returns false.
bool refuse(refusal *refusal, error_code code, const char *place, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
