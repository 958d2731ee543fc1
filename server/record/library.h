// Reads the recordings under --data, those of the other nodes that share it too. It knows nothing
// of the recorder but its files. Every call may block, and they must come one at a time.
#ifndef CAROM_RECORD_LIBRARY_H
#define CAROM_RECORD_LIBRARY_H

#include "protocol/recording/match_scan.h"

typedef struct library library;

/// `data` must outlive the library. Returns NULL if out of memory.
library *library_create(const char *data);
void library_destroy(library *library);

/// The folder that has this recording, which lasts as long as the library; or NULL.
const char *library_find(library *library, const char *id);

/// The recording in which another node went on from this one, or "". It lasts until the next
/// call. A listed recording never leads to an unlisted one.
const char *library_successor(library *library, const char *id);

/// A place in the list of matches: a recording, and how many of its matches come before.
typedef struct match_cursor {
    char id[RECORDING_ID_SIZE]; ///< Empty for the start of the list.
    size_t index;
} match_cursor;

bool match_cursor_parse(const char *text, match_cursor *cursor);

typedef struct match_query {
    match_cursor before;
    unsigned statuses; ///< A bit for each match_status that is wanted.
    size_t limit;
    uint64_t budget_ns; ///< For reading files. Once it is spent, the page ends short.
} match_query;

/// Appends a page of the matches of listed rooms as JSON, the newest recording first.
void library_list_matches(library *library, const match_query *query, buffer *out);

#endif
