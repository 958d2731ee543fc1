// Reads within one folder, and never outside it. These calls block.
#ifndef CAROM_FOLDER_H
#define CAROM_FOLDER_H

#include "protocol/buffer.h"

#include <sys/stat.h>

/// Opens the regular file or folder at `path` within `root`. Symbolic links are followed as long as
/// they end within it, and names that start with a dot do not exist. Returns -1 and sets errno on
/// failure.
int folder_open(const char *root, const char *path, struct stat *status);

/// Appends an HTML page that links to all that folder_open would open in the folder at `path`.
void folder_append_listing(buffer *out, const char *root, const char *path, const char *title);

#endif
