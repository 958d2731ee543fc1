// Finds the matches in a recording, from its records alone: nothing is stepped.
#ifndef CAROM_RECORDING_MATCH_SCAN_H
#define CAROM_RECORDING_MATCH_SCAN_H

#include "protocol/recording/playback.h"

typedef enum match_status {
    STATUS_FINISHED,
    STATUS_ABANDONED,  ///< It was restarted, or its room closed.
    STATUS_UNFINISHED, ///< The file stops within it, and its room may go on.
    STATUS_FREE,       ///< Play in a scene that has neither rules nor teams.
} match_status;

/// Ends with NULL.
extern const char *const match_status_names[];

/// `json` is the match as an item of a list, and lasts until the call returns.
typedef void match_visitor(void *context, match_status status, span json);

/// Visits the matches that end in the file `id`, in order, and then any that is under way at its
/// end. Returns false if out of memory.
bool recording_scan_matches(const playback *p, const char *id, match_visitor *visit, void *context);

/// Gives the match as it stands at the end of the file, for a room that kept no record of it.
/// Clear it afterwards. Returns false if out of memory.
bool recording_last_match(const playback *p, const char *id, match_record *match);

#endif
