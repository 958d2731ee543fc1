// A line on standard error that shows how far a long command has come, if that is a terminal.
#ifndef CAROM_PROGRESS_H
#define CAROM_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    bool enabled, shown;
    uint64_t start_ns, due_ns;
} progress;

progress progress_start(void);

/// Redraws the line if it is due. A short command never shows it.
void progress_update(progress *line, const char *unit, uint64_t done, uint64_t total);

/// Clears the line, so that other text may be written to the terminal.
void progress_clear(progress *line);

#endif
