// Reads a command's flags and operands from a table, which also yields its --help.
#ifndef CAROM_OPTIONS_H
#define CAROM_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// The exit status for wrong usage, beside EXIT_SUCCESS and EXIT_FAILURE.
enum { EXIT_USAGE = 2 };

enum { FLAG_LIST_MAX = 64 };

/// The values of a flag that may be given many times. In the environment, commas part them.
typedef struct flag_list {
    const char *items[FLAG_LIST_MAX];
    size_t count;
} flag_list;

/// One flag. Set exactly one of the pointers, which gives the flag its type. What it points to is
/// the default, and is overwritten. Texts last as long as the process.
typedef struct flag {
    const char *name;  ///< Without the dashes.
    const char *value; ///< What --help calls the value, such as "DIR". Not for `on` or `choice`.
    const char *help;  ///< A sentence. --help adds the default.

    bool *on;
    const char **text;
    int64_t *integer;
    int *small_integer;
    double *number;
    int *choice; ///< An index into `choices`.
    flag_list *list;

    double min, max;            ///< For the three kinds of number. Both ends are allowed.
    const char *const *choices; ///< Ends with NULL.
    bool secret;                ///< Its value is never printed.
} flag;

typedef struct command_line {
    const char *usage;       ///< What follows "carom COMMAND", such as "SCENE [FLAG]...".
    const char *description; ///< A paragraph, which --help wraps.
    const flag *flags;       ///< Ends with a row that has no name. May be NULL.
    const char *operand;     ///< What errors call the operands, such as "SCENE".
    int operands_min, operands_max;
    bool environment; ///< Whether CAROM_MAX_ROOMS stands in for --max-rooms, and so on.
} command_line;

typedef struct operands {
    char **items;
    int count;
} operands;

/// Parses a command's arguments, where argv[0] is its name. It does not return after --help, which
/// exits with 0, or after wrong usage, which prints the cause and exits with EXIT_USAGE.
operands options_parse(const command_line *line, int argc, char **argv);

/// Reports wrong usage that the table cannot express, and exits with EXIT_USAGE.
_Noreturn void options_refuse(const char *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
