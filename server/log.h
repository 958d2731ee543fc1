// The server's log: one line an event on standard error, as key=value pairs (logfmt).
//
//     time=2030-01-02T03:04:05.678Z level=info event=join room="a" name="Ada \"L\"" bat=0
#ifndef CAROM_LOG_H
#define CAROM_LOG_H

#include <stddef.h>

typedef enum log_level { LOG_DEBUG, LOG_INFO, LOG_WARN, LOG_ERROR, LOG_SILENT } log_level;

/// The names of the levels in order, and then NULL.
extern const char *const log_level_names[];

/// Events below this level are dropped. It starts as LOG_INFO. Like standard error, it belongs to
/// the whole process.
void log_set_level(log_level level);

typedef struct log_field {
    const char *key; ///< NULL ends a list.
    enum { LOG_FIELD_TEXT, LOG_FIELD_NUMBER } kind;
    const char *text;
    double number;
} log_field;

/// Any text, from anyone. It is quoted and escaped, and cut short if long. NULL leaves the field
/// out.
#define LOG_TEXT(key, value) ((log_field){(key), LOG_FIELD_TEXT, (value), 0})
#define LOG_NUMBER(key, value) ((log_field){(key), LOG_FIELD_NUMBER, NULL, (double)(value)})

/// Logs an event, named by one lower_case word, with any number of fields. Safe on any thread.
///
///     log_event(LOG_INFO, "join", LOG_TEXT("room", room->name), LOG_NUMBER("bat", bat));
#define log_event(level, ...) LOG_EVENT_ENDED(level, __VA_ARGS__, {0})
#define LOG_EVENT_ENDED(level, event, ...) log_write(level, event, (const log_field[]){__VA_ARGS__})

void log_write(log_level level, const char *event, const log_field *fields);

#endif
