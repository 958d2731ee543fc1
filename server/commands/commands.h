// The program's commands. Each gets its own name as argv[0], and returns the exit status.
#ifndef CAROM_COMMANDS_H
#define CAROM_COMMANDS_H

int command_serve(int argc, char **argv);
int command_script(int argc, char **argv);
int command_run(int argc, char **argv);
int command_check(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_import(int argc, char **argv);
int command_load(int argc, char **argv);
int command_bot(int argc, char **argv);

#endif
