// Answers the requests that read recordings. Playing means stepping a game, so it is done on the
// thread pool, a bounded piece at a time, and on one thread, so that the recorder never waits.
#ifndef CAROM_VIEWER_H
#define CAROM_VIEWER_H

#include "protocol/recording/clip.h"
#include "server/api/api.h"
#include "server/record/library.h"

typedef enum view_kind {
    VIEW_MATCHES,
    VIEW_FILE,
    VIEW_DESCRIPTION,
    VIEW_STATES,
    VIEW_CSV
} view_kind;

typedef struct view_request {
    view_kind kind;
    char id[RECORDING_ID_SIZE]; ///< For all but VIEW_MATCHES.
    clip_request clip;          ///< For states and CSV. The viewer sets its limits.
    match_query matches;        ///< Likewise.
} view_request;

/// Answers the request in its turn. The server must have a recorder.
void viewer_answer(api_server *api, http_request *request, const view_request *wanted);

#endif
