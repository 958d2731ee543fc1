// Answers with files from the disk. Every call that may block runs on the thread pool.
#ifndef CAROM_FILES_H
#define CAROM_FILES_H

#include "server/http/http.h"

/// The Content-Type for a file of this name.
const char *media_type(const char *name);

/// Streams the regular file at `path` within the folder `root`, or answers 404. No path and no
/// symbolic link leads out of the folder, or to a name that starts with a dot. In a `site`, a
/// folder is answered with its index.html, or else a list of what it holds. `root` must outlast the
/// request.
void http_send_file(http_request *request, const char *root, const char *path, bool site);

#endif
