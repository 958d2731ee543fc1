// The recorder: writes every room to a file under --data, and brings rooms back after a restart.
// Once it has started, all its work on the disk is done on the thread pool.
#ifndef CAROM_RECORDER_H
#define CAROM_RECORDER_H

#include <uv.h>

#include "protocol/recording/recording.h"
#include "server/rooms/hub.h"

// A recording is DATA/recordings/ID.carom. The nodes of a fleet may share DATA: the first to come
// has that folder, and each of the others one such as DATA/node-2/recordings.
#define RECORDING_SUFFIX ".carom"
#define RECORDINGS_FOLDER "recordings"
#define NODE_FOLDER_PREFIX "node-"

typedef struct recorder recorder;

typedef struct recorder_config {
    const char *data;    ///< The folder, which is made if need be.
    int64_t quota_bytes; ///< Past it, the oldest finished recordings are dropped.
    int64_t file_bytes;  ///< Past it, a room goes on in a new file.
    bool is_node; ///< Of a fleet. Unfinished rooms do not come back, and `data` may be shared.
} recorder_config;

/// The default limits, with no folder.
recorder_config recorder_defaults(void);

/// Locks the folder, restores its unfinished rooms and follows the hub, which must have no room
/// yet. On failure, appends the cause to `error` and returns NULL. It never keeps the loop alive.
recorder *recorder_start(const recorder_config *config, uv_loop_t *loop, hub *hub, buffer *error);

/// Writes all that is waiting, and leaves the hub's rooms unfinished, so that they come back. Call
/// it once the loop has ended, just before hub_destroy. NULL is allowed.
void recorder_destroy(recorder *recorder);

typedef struct recorder_stats {
    uint64_t files, bytes;    ///< What counts against the quota.
    uint64_t unwritten_bytes; ///< In memory, waiting for the disk.
    uint64_t failing;         ///< Rooms whose last write failed.
    uint64_t gaps;            ///< Times that a room went unrecorded, since too much was waiting.
    uint64_t dropped;         ///< Files that the quota removed.
    uint64_t recovered;       ///< Rooms that came back at start-up.
} recorder_stats;

const recorder_stats *recorder_get_stats(const recorder *recorder);

/// The config's `data`.
const char *recorder_data(const recorder *recorder);

/// Whether the first `length` bytes have the form of a recording's id.
bool archive_is_id(const char *text, size_t length);

/// Takes the id from the name of a file. Returns false if that is not a recording's.
bool archive_read_name(const char *name, char id[RECORDING_ID_SIZE]);

/// Appends a page of this server's own listed recordings as JSON, newest first. `before` is an id,
/// or NULL.
void archive_list(const recorder *recorder, const char *before, buffer *out);

#endif
