// The program's commands. Each gets its own name as argv[0], and returns the exit status.
#ifndef CAROM_COMMANDS_H
#define CAROM_COMMANDS_H

#endif
