// What the files of record/ share with each other, and with nobody else.
#ifndef CAROM_RECORD_LOCAL_H
#define CAROM_RECORD_LOCAL_H

#include <limits.h>

#include "protocol/recording/playback.h"
#include "protocol/recording/writer.h"
#include "server/record/recorder.h"
#include "server/rooms/room.h"

/// A finished file is read-only.
enum { OPEN_MODE = 0640, SEALED_MODE = 0440 };

typedef struct session session;

/// One file. The thread pool reads only its `id`.
typedef struct archive_file {
    TAILQ_ENTRY(archive_file) in_archive;
    char id[RECORDING_ID_SIZE], previous[RECORDING_ID_SIZE];
    uint64_t size; ///< With what is waiting to be written.
    bool unlisted;
    bool is_sealed;   ///< It is finished, and no write to it is left. The quota may drop it.
    session *session; ///< While a room is recorded in it.
    char *summary;    ///< JSON from malloc, once it is not.
} archive_file;

TAILQ_HEAD(file_list, archive_file);

/// Bytes for a place in a file. One that fails is tried again as it is.
typedef struct disk_write {
    STAILQ_ENTRY(disk_write) in_queue;
    archive_file *file;
    uint64_t offset;
    buffer bytes;
    bool syncs; ///< The writes after it must not reach the disk before it.
    bool seals; ///< It is the file's last.
    enum { WRITE_WAITING, WRITE_DONE, WRITE_ABANDONED, WRITE_FILE_GONE } result;
} disk_write;

STAILQ_HEAD(write_queue, disk_write);

/// The recording of one room. It outlasts the room until its writes are done.
struct session {
    recorder *recorder;
    room *room;         ///< NULL once it has closed.
    archive_file *file; ///< NULL until there is memory to start one.
    recording_writer writer;
    recording_summary summary;
    buffer room_json; ///< As last written.
    size_t start_size;
    bool room_changed;
    bool is_put_off;   ///< session_catch_up found the room lent.
    bool has_gap;      ///< Something has gone unrecorded, so it must go on from a keyframe.
    bool file_is_gone; ///< Somebody has removed it.

    // Writes are done in order, and none is begun until those before it have succeeded.
    struct write_queue ready; ///< They end between two ticks, and go in the next batch.
    struct write_queue waiting;
    disk_write *last_waiting;
    bool has_urgent_waiting;
    size_t unwritten;
    TAILQ_ENTRY(session) in_due;
    bool is_due, is_urgent, is_failing, is_finished;

    // While it is in a batch, these belong to the thread pool.
    STAILQ_ENTRY(session) in_batch;
    struct write_queue writing;
    bool gives_up;
    int error;
};

struct recorder {
    recorder_config config;
    recorder_stats stats;
    uv_loop_t *loop;
    hub *hub;
    int observer_index, lock;
    buffer folder;  ///< Of the recordings.
    buffer records; ///< Working space.

    struct file_list files; ///< The oldest is first.
    uint64_t sealed_count, last_started_ms;
    bool is_over_quota;                      ///< With nothing left to drop.
    const struct recovered_file *recovering; ///< While a room is being restored.

    TAILQ_HEAD(, session) due; ///< Those with something to write.
    uv_timer_t timer;
    uint64_t flush_ms; ///< When all of them are next written, and not just the urgent ones.
    bool has_urgent, is_writing;
    uv_work_t work;
    STAILQ_HEAD(, session) batch;
    struct file_list dropping;
};

// ---- archive.c: the files, and the quota

/// Since 1970.
uint64_t archive_time_ms(void);

void archive_path(const recorder *recorder, const char *id, char path[PATH_MAX]);

/// Each of these returns NULL if out of memory. The first adds the oldest file so far. The second
/// names the newest, and dates it in `head`.
archive_file *archive_add_old(recorder *recorder, const char *id, const record_head *head);
archive_file *archive_new_file(recorder *recorder, record_head *head);

void archive_resize(recorder *recorder, archive_file *file, uint64_t size);
void archive_seal(recorder *recorder, archive_file *file);
void archive_remove(recorder *recorder, archive_file *file);

/// Moves the files that the quota has no room for to `dropping`.
void archive_enforce_quota(recorder *recorder);
void archive_free_files(struct file_list *files);

// ---- disk.c: getting bytes there

void disk_start(recorder *recorder);

/// Writes all that is waiting before it returns. Every session must have been closed.
void disk_finish(recorder *recorder);

/// Queues bytes for the end of a file. Returns NULL if out of memory.
disk_write *disk_append(session *session, archive_file *file, span bytes);

/// Has the session looked at in the next flush, or within a few milliseconds.
void disk_schedule(session *session, bool is_urgent);

/// For a room that has come back from a worker, and was passed over by a batch meanwhile.
void disk_take_put_off(session *session);

/// Whether the session may queue more, and whether a room that can wait should.
bool disk_has_room(const session *session);
bool disk_is_behind(void *observed);

// ---- session.c: what is written of a room

extern const room_observer session_observer;

/// What a restored room's session takes over from the recording that it was restored from.
typedef struct recovered_file {
    archive_file *file;
    const playback *playback;
} recovered_file;

/// Queues what has changed apart from the game. Resyncs after a gap, or leaves a full file.
void session_catch_up(session *session);
bool session_file_is_full(const session *session);

/// Detaches a session from its room, and leaves its file unfinished.
void session_detach(session *session);
void session_free(session *session);
void session_write_summary(session *session, buffer *out);

/// Finishes a file whose room is not coming back.
void session_finish_orphan(recorder *recorder, const recovered_file *orphan, record_end end);

// ---- recovery.c

/// Reads the folder into the archive, and restores the unfinished rooms. Sets errno on failure.
bool recover_folder(recorder *recorder);

#endif
