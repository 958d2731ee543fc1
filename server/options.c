#include "server/options.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FLAGS_MAX = 96,
    FIRST_FLAG_CODE = 256, // Past every character that getopt_long can return.
    HELP_WIDTH = 80,
    HELP_INDENT = 28,
    PHRASE_SIZE = 512,
};

void options_refuse(const char *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "carom %s: ", command);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nTry 'carom %s --help'.\n", command);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static size_t count_flags(const command_line *line) {
    size_t count = 0;
    while (line->flags && line->flags[count].name) count++;
    assert(count <= FLAGS_MAX && "raise FLAGS_MAX");
    return count;
}

static void join_choices(const flag *row, char phrase[PHRASE_SIZE]) {
    int used = 0;
    for (const char *const *choice = row->choices; *choice; choice++) {
        used += snprintf(phrase + used, PHRASE_SIZE - used, "%s%s", used ? "|" : "", *choice);
    }
}

// ---- Help ---------------------------------------------------------------------------------------

/// Prints words from `column` on, starting further lines at `indent`. Returns the column reached.
static int print_wrapped(const char *text, int column, int indent) {
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > HELP_WIDTH) {
            column = printf("\n%*s", indent, "") - 1;
        }
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length + strspn(text + length, " ");
    }
    return column;
}

/// A default that is out of range stands for "unset", and is left for the help text to explain.
static void describe_default(const flag *row, char phrase[PHRASE_SIZE]) {
    phrase[0] = '\0';
    if (row->list) {
        snprintf(phrase, PHRASE_SIZE, "May be repeated.");
    } else if (row->text && *row->text && !row->secret) {
        snprintf(phrase, PHRASE_SIZE, "Default: %s", *row->text);
    } else if (row->integer && (double)*row->integer >= row->min) {
        snprintf(phrase, PHRASE_SIZE, "Default: %" PRId64, *row->integer);
    } else if (row->small_integer) {
        snprintf(phrase, PHRASE_SIZE, "Default: %d", *row->small_integer);
    } else if (row->number && *row->number >= row->min) {
        snprintf(phrase, PHRASE_SIZE, "Default: %.15g", *row->number);
    } else if (row->choice && *row->choice >= 0) {
        snprintf(phrase, PHRASE_SIZE, "Default: %s", row->choices[*row->choice]);
    }
}

static void print_flag(const flag *row) {
    char phrase[PHRASE_SIZE] = "";
    if (row->choice) join_choices(row, phrase);
    const int used = printf("  --%s %s", row->name, row->value ? row->value : phrase);
    if (used + 2 > HELP_INDENT) {
        printf("\n%*s", HELP_INDENT, "");
    } else {
        printf("%*s", HELP_INDENT - used, "");
    }
    describe_default(row, phrase);
    print_wrapped(phrase, print_wrapped(row->help, HELP_INDENT, HELP_INDENT), HELP_INDENT);
    putchar('\n');
}

static void print_help(const command_line *line, const char *command) {
    printf("Usage: carom %s %s\n\n", command, line->usage);
    print_wrapped(line->description, 0, 0);
    printf("\n\n");
    for (size_t i = 0; i < count_flags(line); i++) print_flag(&line->flags[i]);
    print_flag(&(flag){.name = "help", .help = "Prints this text."});
    if (line->environment) {
        printf("\nEach flag may also come from the environment, as CAROM_FLAG_NAME for\n"
               "--flag-name. The command line wins.\n");
    }
}

// ---- Values -------------------------------------------------------------------------------------

static bool set_bool(const flag *row, const char *value) {
    *row->on = strcmp(value, "1") == 0 || strcmp(value, "true") == 0;
    return *row->on || strcmp(value, "0") == 0 || strcmp(value, "false") == 0;
}

/// No range comes near 2^53, so a double holds every whole number that is allowed.
static bool set_number(const flag *row, const char *value) {
    char *end = NULL;
    const double number = row->number ? strtod(value, &end) : (double)strtoll(value, &end, 10);
    if (end == value || *end != '\0' || !(number >= row->min && number <= row->max)) return false;
    if (row->number) *row->number = number;
    if (row->integer) *row->integer = (int64_t)number;
    if (row->small_integer) *row->small_integer = (int)number;
    return true;
}

static bool set_choice(const flag *row, const char *value) {
    for (*row->choice = 0; row->choices[*row->choice]; ++*row->choice) {
        if (strcmp(row->choices[*row->choice], value) == 0) return true;
    }
    return false;
}

static bool add_item(const flag *row, const char *value) {
    if (row->list->count == FLAG_LIST_MAX) return false;
    row->list->items[row->list->count++] = value;
    return true;
}

static bool set_value(const flag *row, const char *value) {
    if (row->on) return set_bool(row, value);
    if (row->integer || row->small_integer || row->number) return set_number(row, value);
    if (row->choice) return set_choice(row, value);
    if (row->list) return add_item(row, value);
    *row->text = value;
    return true;
}

static void describe_allowed(const flag *row, char phrase[PHRASE_SIZE]) {
    if (row->on) {
        snprintf(phrase, PHRASE_SIZE, "true or false");
    } else if (row->choice) {
        join_choices(row, phrase);
    } else if (row->list) {
        snprintf(phrase, PHRASE_SIZE, "at most %d values", FLAG_LIST_MAX);
    } else {
        snprintf(phrase, PHRASE_SIZE, "a %snumber from %.15g to %.15g", row->number ? "" : "whole ",
                 row->min, row->max);
    }
}

/// `source` is the flag or the variable, as the user wrote it.
static void assign(const char *command, const flag *row, const char *source, const char *value) {
    if (set_value(row, value)) return;
    char allowed[PHRASE_SIZE];
    describe_allowed(row, allowed);
    if (row->secret) options_refuse(command, "%s: expected %s", source, allowed);
    options_refuse(command, "%s: expected %s, not '%s'", source, allowed, value);
}

static void assign_from_environment(const char *command, const flag *row) {
    char variable[PHRASE_SIZE];
    snprintf(variable, sizeof variable, "CAROM_%s", row->name);
    for (char *c = variable; *c; c++) *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    char *value = getenv(variable);
    if (!value || !*value) return;
    if (row->list) {
        // Split in place, so that the items last as long as the process.
        while (value) assign(command, row, variable, strsep(&value, ","));
    } else {
        assign(command, row, variable, value);
    }
}

// ---- The command line ---------------------------------------------------------------------------

static _Noreturn void refuse_unknown(const char *command, const char *word) {
    // What follows "=" may be a secret that was meant for a flag with a similar name.
    options_refuse(command, "unknown flag %.*s", (int)strcspn(word, "="), word);
}

static _Noreturn void refuse_flag(const command_line *line, char **argv) {
    if (optopt >= FIRST_FLAG_CODE) {
        const flag *row = &line->flags[optopt - FIRST_FLAG_CODE];
        options_refuse(argv[0], "--%s %s value", row->name, row->on ? "takes no" : "needs a");
    }
    if (optopt) options_refuse(argv[0], "unknown flag -%c", optopt);
    refuse_unknown(argv[0], argv[optind - 1]);
}

static void read_flags(const command_line *line, int argc, char **argv, bool given[FLAGS_MAX]) {
    struct option table[FLAGS_MAX + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < count_flags(line); i++) {
        const flag *row = &line->flags[i];
        table[i + 1] = (struct option){row->name, row->on ? no_argument : required_argument, NULL,
                                       FIRST_FLAG_CODE + (int)i};
    }
    opterr = 0;
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, "h", table, NULL)) != -1;) {
        if (code == 'h') {
            print_help(line, argv[0]);
            exit(EXIT_SUCCESS);
        }
        if (code < FIRST_FLAG_CODE) refuse_flag(line, argv);
        const flag *row = &line->flags[code - FIRST_FLAG_CODE];
        char source[PHRASE_SIZE];
        snprintf(source, sizeof source, "--%s", row->name);
        // getopt_long takes abbreviations, which a flag that is added later would break.
        const char *word = argv[optind - (!row->on && optarg == argv[optind - 1] ? 2 : 1)];
        if (strncmp(word, source, strlen(source)) != 0) refuse_unknown(argv[0], word);
        assign(argv[0], row, source, row->on ? "true" : optarg);
        given[code - FIRST_FLAG_CODE] = true;
    }
}

operands options_parse(const command_line *line, int argc, char **argv) {
    const char *command = argv[0];
    bool given[FLAGS_MAX] = {false};
    read_flags(line, argc, argv, given);

    const operands rest = {argv + optind, argc - optind};
    if (rest.count < line->operands_min) options_refuse(command, "%s is missing", line->operand);
    if (rest.count > line->operands_max) {
        // It may be a URL with a password, whose flag was forgotten.
        const char *word = rest.items[line->operands_max], *host = strrchr(word, '@');
        options_refuse(command, "unexpected argument '%s%s'", host ? "..." : "",
                       host ? host : word);
    }
    for (size_t i = 0; line->environment && i < count_flags(line); i++) {
        if (!given[i]) assign_from_environment(command, &line->flags[i]);
    }
    return rest;
}
