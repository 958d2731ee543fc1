#include "clients/script/source.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/fields.h"
#include "protocol/patterns/pattern.h"
#include "protocol/scene/scene.h"

enum { SOURCE_SIZE_MAX = 1 << 24, REPEATS_MAX = 1000000, SECONDS_MAX = 86400 };

#define BLANKS " \t"

/// What a verb is followed by, in this order.
enum {
    TAKES_NAME = 1,
    TAKES_NUMBER = 2,
    TAKES_TEXT = 4,
    TAKES_JSON = 8,
    TAKES_PATTERN = 16 | TAKES_JSON,
    MAY_END_EARLY = 32, ///< The text or the JSON is optional.
};

static const struct {
    const char *word;
    int takes;
} verbs[] = {
    [STEP_TEST] = {"test", TAKES_TEXT},
    [STEP_SERVER] = {"server", TAKES_TEXT | MAY_END_EARLY},
    [STEP_TIMEOUT] = {"timeout", TAKES_NUMBER},
    [STEP_TOLERANCE] = {"tolerance", TAKES_NUMBER},
    [STEP_LET] = {"let", TAKES_NAME | TAKES_JSON},
    [STEP_SLEEP] = {"sleep", TAKES_NUMBER},
    [STEP_CONNECT] = {"connect", TAKES_TEXT | MAY_END_EARLY},
    [STEP_SEND] = {"send", TAKES_JSON},
    [STEP_RAW] = {"raw", TAKES_TEXT | MAY_END_EARLY},
    [STEP_WRITE] = {"write", TAKES_TEXT},
    [STEP_EXPECT] = {"expect", TAKES_PATTERN},
    [STEP_NEXT] = {"next", TAKES_PATTERN},
    [STEP_SILENT] = {"silent", TAKES_NUMBER | TAKES_PATTERN | MAY_END_EARLY},
    [STEP_SYNC] = {"sync", 0},
    [STEP_CLOSED] = {"closed", 0},
    [STEP_FINISH] = {"finish", 0},
    [STEP_DROP] = {"drop", 0},
};

typedef struct parser {
    char *at; ///< The text is cut into strings in place.
    int line;
    bool in_test;
    field_reader faults;
} parser;

static size_t word_length(const parser *in) {
    return strcspn(in->at, BLANKS "\r\n{");
}

static void advance(parser *in, size_t length) {
    in->at += length + strspn(in->at + length, BLANKS);
}

static bool take_word(parser *in, const char *word) {
    if (word_length(in) != strlen(word) || strncmp(in->at, word, strlen(word)) != 0) return false;
    advance(in, strlen(word));
    return true;
}

static bool take_verb(parser *in, step_verb first, step_verb last, step *next) {
    for (next->verb = first; next->verb <= last; next->verb++) {
        if (take_word(in, verbs[next->verb].word)) return true;
    }
    return false;
}

static bool take_name(parser *in, const char *what, step *next) {
    const size_t length = variables_name_length(in->at);
    if (length == 0 || length != word_length(in)) {
        return fields_fail(&in->faults, NULL, "expected %s: a letter, then letters, digits or _",
                           what);
    }
    snprintf(next->name, sizeof next->name, "%.*s", (int)length, in->at);
    advance(in, length);
    return true;
}

static bool take_number(parser *in, const char *verb, double min, double max, double *number) {
    char *end = NULL;
    *number = strtod(in->at, &end);
    const size_t length = word_length(in);
    if (length == 0 || end != in->at + length || !(*number >= min && *number <= max)) {
        return fields_fail(&in->faults, verb, "expected a number from %.0f to %.0f", min, max);
    }
    advance(in, length);
    return true;
}

/// The length of the JSON at `text`: to a comment or the line's end, once no bracket is open.
static size_t measure_json(const char *text) {
    int depth = 0;
    char quote = 0;
    const char *c = text;
    for (; *c && (depth > 0 || !(*c == '\n' || (*c == '#' && !quote))); c++) {
        if (quote) {
            if (*c == quote || *c == '\n') quote = 0;
            if (*c == '\\' && c[1]) c++;
        } else if (*c == '"' || *c == '\'') {
            quote = *c;
        } else if (c[0] == '/' && c[1] == '/') {
            c += strcspn(c, "\n") - 1;
        } else {
            depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
        }
    }
    return (size_t)(c - text);
}

/// Makes a string of the next `length` bytes, and moves to the following line.
static const char *cut_line(parser *in, size_t length) {
    char *text = in->at;
    for (size_t i = 0; i < length; i++) in->line += text[i] == '\n';
    in->at += length + strcspn(text + length, "\n");
    if (*in->at) in->at++;
    in->line++;
    while (length > 0 && isspace((unsigned char)text[length - 1])) length--;
    text[length] = '\0';
    return text;
}

static bool take_json(parser *in, step *next) {
    json_error *error = in->faults.error;
    next->text = cut_line(in, measure_json(in->at));
    next->json = json_parse(next->text, strlen(next->text), JSON_5, JSON_DEPTH_MAX, error);
    const bool is_pattern = (verbs[next->verb].takes & TAKES_PATTERN) == TAKES_PATTERN;
    if (next->json && (!is_pattern || pattern_check(next->json, error))) return true;
    in->line = next->line + (error->line > 0 ? (int)error->line - 1 : 0);
    return false;
}

static bool at_line_end(const parser *in) {
    return strchr("#\r\n", *in->at) != NULL;
}

static bool take_arguments(parser *in, step *next) {
    const char *verb = verbs[next->verb].word;
    const int takes = verbs[next->verb].takes;
    if ((takes & TAKES_NAME) && !take_name(in, "a variable's name", next)) return false;
    if ((takes & TAKES_NUMBER) && !take_number(in, verb, 0, SECONDS_MAX, &next->number)) {
        return false;
    }
    // In bytes that are sent as they are, # is just another.
    const bool verbatim = next->verb == STEP_RAW || next->verb == STEP_WRITE;
    if (verbatim ? strcspn(in->at, "\r\n") == 0 : at_line_end(in)) {
        if ((takes & (TAKES_TEXT | TAKES_JSON)) && !(takes & MAY_END_EARLY)) {
            return fields_fail(&in->faults, verb, "expected %s",
                               takes & TAKES_JSON ? "JSON" : "some text");
        }
        next->text = cut_line(in, 0);
        return true;
    }
    if (takes & TAKES_JSON) return take_json(in, next);
    if (!(takes & TAKES_TEXT)) return fields_fail(&in->faults, verb, "expected the line to end");
    next->text = cut_line(in, strcspn(in->at, verbatim || next->verb == STEP_TEST ? "\n" : "#\n"));
    return true;
}

static bool check_step(parser *in, const step *next) {
    const char *fault = NULL;
    if (next->verb == STEP_SERVER && in->in_test) fault = "must come before the first test";
    if (next->verb < STEP_CONNECT && next->repeats != 1) fault = "cannot be repeated";
    if (next->verb == STEP_CONNECT && next->text[0] && strcmp(next->text, "tcp") != 0 &&
        strcmp(next->text, "ws") != 0) {
        fault = "expected tcp or ws";
    }
    in->in_test |= next->verb == STEP_TEST;
    if (!fault) return true;
    in->line = next->line;
    return fields_fail(&in->faults, verbs[next->verb].word, "%s", fault);
}

static bool take_step(parser *in, step *next) {
    double repeats = 1;
    if (take_word(in, "repeat") && !take_number(in, "repeat", 1, REPEATS_MAX, &repeats)) {
        return false;
    }
    next->repeats = (int)repeats;
    if (!take_verb(in, STEP_TEST, STEP_SLEEP, next)) {
        if (!take_name(in, "a client's name", next)) return false;
        if (!take_verb(in, STEP_CONNECT, STEP_DROP, next)) {
            return fields_fail(&in->faults, NULL,
                               "after the client '%s', expected send, expect, next, silent, sync, "
                               "raw, write, connect, finish, drop or closed",
                               next->name);
        }
    }
    return take_arguments(in, next) && check_step(in, next);
}

static bool take_steps(parser *in, source *script) {
    for (advance(in, 0); *in->at; advance(in, 0)) {
        if (at_line_end(in)) {
            cut_line(in, 0);
            continue;
        }
        step *next = &script->steps[script->step_count++];
        *next = (step){.line = in->line};
        if (!take_step(in, next)) return false;
    }
    return true;
}

bool source_read(const char *path, source *script, json_error *error) {
    *script = (source){0};
    parser in = {.line = 1, .faults = {.error = error}};
    if (!scene_slurp(path, SOURCE_SIZE_MAX, &script->text, error)) return false;
    in.at = script->text.data;
    if (strlen(in.at) != script->text.length)
        return fields_fail(&in.faults, NULL, "not UTF-8 text");
    if (strncmp(in.at, "\xef\xbb\xbf", 3) == 0) in.at += 3;

    size_t line_count = 1;
    for (const char *c = in.at; *c; c++) line_count += *c == '\n';
    script->steps = calloc(line_count, sizeof *script->steps);
    if (!script->steps) return fields_fail(&in.faults, NULL, "out of memory");
    if (!take_steps(&in, script)) {
        error->line = (size_t)in.line;
        return false;
    }
    return script->step_count > 0 || fields_fail(&in.faults, NULL, "the script has no steps");
}

void source_release(source *script) {
    for (size_t i = 0; i < script->step_count; i++) json_release(script->steps[i].json);
    free(script->steps);
    buffer_release(&script->text);
}
