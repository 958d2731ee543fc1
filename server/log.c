#include "server/log.h"

#include "protocol/buffer.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <utf8proc.h>

/// Keeps a line within what a pipe takes in one piece, so that writing it never blocks.
enum { TEXT_MAX_BYTES = 400 };

const char *const log_level_names[] = {"debug", "info", "warn", "error", "silent", NULL};

static log_level threshold = LOG_INFO;
static atomic_ulong lines_lost;

void log_set_level(log_level level) {
    threshold = level;
}

/// Whether a terminal or a log reader might act on this character, in place of showing it.
static bool is_control(utf8proc_int32_t character) {
    const utf8proc_category_t category = utf8proc_category(character);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

/// Appends the first character of `text`, and returns its size in bytes.
static size_t put_character(buffer *line, const char *text) {
    utf8proc_int32_t character;
    const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &character);
    if (size < 0) {
        buffer_puts(line, "\\ufffd");
        return 1;
    }
    if (character == '"' || character == '\\') {
        buffer_printf(line, "\\%c", character);
    } else if (is_control(character)) {
        buffer_printf(line, "\\u%04x", character <= 0xffff ? (unsigned)character : 0xfffdu);
    } else {
        buffer_append(line, text, (size_t)size);
    }
    return (size_t)size;
}

static void put_field(buffer *line, const log_field *field) {
    if (field->kind == LOG_FIELD_NUMBER) {
        buffer_printf(line, " %s=%.15g", field->key, field->number);
    } else if (field->text) {
        buffer_printf(line, " %s=\"", field->key);
        const size_t end = line->length + TEXT_MAX_BYTES;
        const char *rest = field->text;
        while (*rest && line->length < end) rest += put_character(line, rest);
        buffer_puts(line, *rest ? "...\"" : "\"");
    }
}

static void put_time(buffer *line) {
    struct timespec now;
    struct tm utc;
    char text[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    buffer_printf(line, "time=%s.%03ldZ", text, now.tv_nsec / 1000000);
}

void log_write(log_level level, const char *event, const log_field *fields) {
    if (level < threshold) return;

    // A pipe that nobody reads, or a terminal on hold, must not stop every game.
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&output, 1, 0) == 0) {
        lines_lost += 1;
        return;
    }

    buffer line = {0};
    put_time(&line);
    buffer_printf(&line, " level=%s event=%s", log_level_names[level], event);
    for (; fields->key; fields++) put_field(&line, fields);
    const unsigned long lost = atomic_exchange(&lines_lost, 0);
    if (lost > 0) buffer_printf(&line, " lines_lost=%lu", lost);
    buffer_puts(&line, "\n");
    if (!line.failed) (void)fputs(line.data, stderr);
    buffer_release(&line);
}
