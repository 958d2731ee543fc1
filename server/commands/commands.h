// The program's commands. Each gets its own name as argv[0], and returns the exit status.
#ifndef CAROM_COMMANDS_H
#define CAROM_COMMANDS_H

#include "clients/address.h"

int command_serve(int argc, char **argv);
int command_script(int argc, char **argv);
int command_run(int argc, char **argv);
int command_check(int argc, char **argv);
int command_test(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_import(int argc, char **argv);
int command_load(int argc, char **argv);
int command_ping(int argc, char **argv);
int command_bot(int argc, char **argv);

#define CONNECT_DEFAULT_URL "ws://127.0.0.1:7070/ws"

/// Reads and resolves the value of --connect. It exits, with the cause, if that fails.
address connect_address(const char *command, const char *url);

/// Prints each line of `lines`, which may be NULL, as a warning about the file.
void print_warnings(const char *path, const char *lines);

/// The `print` of a rules_host: it writes to standard error.
void print_for_script(void *context, const char *line);

#endif
