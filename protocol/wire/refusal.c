#include "protocol/wire/refusal.h"

#include <stdarg.h>
#include <stdio.h>

bool refuse(refusal *refusal, error_code code, const char *place, const char *format, ...) {
    char cause[2 * sizeof refusal->why.cause];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    *refusal = (struct refusal){.code = code};
    json_excerpt(refusal->why.place, sizeof refusal->why.place, place ? place : "");
    json_excerpt(refusal->why.cause, sizeof refusal->why.cause, cause);
    return false;
}
