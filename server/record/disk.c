// Getting the sessions' bytes to the disk. One batch at a time is on the thread pool, so nothing
// needs a lock. A file is open only while it is written, so rooms cost no descriptors.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/log.h"
#include "server/record/local.h"

enum {
    FLUSH_MS = 250, ///< A crash loses about this much play.
    URGENT_MS = 2,

    /// Syncing guards only against a power cut, so a batch that has taken this long does without.
    /// Otherwise a thousand rooms that change files together would hold up each other's play.
    SYNCING_NS = 100000000,

    // Of what one room has waiting, besides its largest records.
    URGENT_BYTES = 64 << 10,
    BEHIND_BYTES = 512 << 10,
    SESSION_BYTES_MAX = 4 << 20,

    UNWRITTEN_BYTES_MAX = 32 << 20, ///< Of all rooms together.
};

// ---- On the thread pool -------------------------------------------------------------------------

/// Returns 0 or an errno.
static int write_all(int fd, const disk_write *write) {
    for (size_t done = 0; done < write->bytes.length;) {
        const ssize_t count = pwrite(fd, write->bytes.data + done, write->bytes.length - done,
                                     (off_t)(write->offset + done));
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) done += (size_t)count;
    }
    return write->syncs && fsync(fd) != 0 ? errno : 0;
}

static int perform(const char *path, disk_write *write) {
    const int fd = open(path, O_WRONLY | O_CLOEXEC | (write->offset == 0 ? O_CREAT : 0), OPEN_MODE);
    if (fd < 0 && errno == ENOENT && write->offset > 0) {
        write->result = WRITE_FILE_GONE;
        return 0;
    }
    if (fd < 0) return errno;
    int error = write_all(fd, write);
    if (close(fd) != 0 && !error) error = errno;
    if (!error) write->result = WRITE_DONE;
    return error;
}

/// Notes in `offset` how large the file has been left.
static void abandon(const char *path, disk_write *write) {
    struct stat status;
    const bool is_kept = stat(path, &status) == 0 && (status.st_size > 0 || unlink(path) != 0);
    write->result = is_kept ? WRITE_ABANDONED : WRITE_FILE_GONE;
    write->offset = is_kept ? (uint64_t)status.st_size : 0;
}

static void write_session(const recorder *recorder, session *session, bool may_sync) {
    session->error = 0;
    disk_write *write = NULL;
    STAILQ_FOREACH(write, &session->writing, in_queue) {
        char path[PATH_MAX];
        archive_path(recorder, write->file->id, path);
        write->syncs &= may_sync;
        if (!session->error) session->error = perform(path, write);
        if (session->error && !session->gives_up) break;
        if (session->error) abandon(path, write);
        // This needs no space, so a finished room stays finished even on a full disk.
        if (write->seals) chmod(path, SEALED_MODE);
    }
}

static void write_batch(uv_work_t *work) {
    const recorder *recorder = work->data;
    const uint64_t start_ns = uv_hrtime();
    const archive_file *file = NULL;
    TAILQ_FOREACH(file, &recorder->dropping, in_archive) {
        char path[PATH_MAX];
        archive_path(recorder, file->id, path);
        if (unlink(path) == 0 || errno == ENOENT) continue;
        log_event(LOG_ERROR, "drop_failed", LOG_TEXT("id", file->id),
                  LOG_TEXT("cause", uv_strerror(uv_translate_sys_error(errno))));
    }
    session *session = NULL;
    STAILQ_FOREACH(session, &recorder->batch, in_batch) {
        write_session(recorder, session, uv_hrtime() - start_ns < SYNCING_NS);
    }
}

// ---- Batches ------------------------------------------------------------------------------------

static void free_write(session *session, disk_write *write) {
    session->unwritten -= write->bytes.length;
    session->recorder->stats.unwritten_bytes -= write->bytes.length;
    buffer_release(&write->bytes);
    free(write);
}

static void complete_write(session *session, disk_write *write) {
    recorder *recorder = session->recorder;
    archive_file *file = write->file;
    if (write->result == WRITE_FILE_GONE && file == session->file) session->file_is_gone = true;
    if (write->seals && write->result == WRITE_FILE_GONE) {
        archive_remove(recorder, file);
    } else if (write->seals) {
        if (write->result == WRITE_ABANDONED) archive_resize(recorder, file, write->offset);
        archive_seal(recorder, file);
    }
    free_write(session, write);
}

static void set_failing(session *session, bool is_failing) {
    session->recorder->stats.failing += (uint64_t)is_failing - (uint64_t)session->is_failing;
    session->is_failing = is_failing;
}

static void report(session *session) {
    const char *room = session->summary.settings.name;
    if (session->error && !session->is_failing) {
        log_event(LOG_ERROR, "recording_failed", LOG_TEXT("room", room),
                  LOG_TEXT("cause", strerror(session->error)));
    } else if (!session->error && session->is_failing) {
        log_event(LOG_INFO, "recording_resumed", LOG_TEXT("room", room));
    }
    set_failing(session, session->error != 0);
}

static void complete_session(session *session) {
    report(session);
    for (disk_write *write; (write = STAILQ_FIRST(&session->writing)) && write->result;) {
        STAILQ_REMOVE_HEAD(&session->writing, in_queue);
        complete_write(session, write);
    }
    const bool has_more = !STAILQ_EMPTY(&session->writing) || !STAILQ_EMPTY(&session->waiting);
    if (has_more || (session->room && (session->has_gap || session->file_is_gone))) {
        disk_schedule(session, false);
    }
    if (session->room) {
        if (session->room->settings.clock == ROOM_LOCKSTEP) room_wake(session->room);
    } else if (!session->is_due) {
        set_failing(session, false);
        session_free(session);
    }
}

static void complete_batch(recorder *recorder) {
    archive_free_files(&recorder->dropping);
    for (session *session; (session = STAILQ_FIRST(&recorder->batch));) {
        STAILQ_REMOVE_HEAD(&recorder->batch, in_batch);
        complete_session(session);
    }
}

static void make_ready(session *session) {
    STAILQ_CONCAT(&session->ready, &session->waiting);
    session->last_waiting = NULL;
    session->has_urgent_waiting = false;
}

/// A room that is lent may be halfway through a tick, with a step recorded and not yet what its
/// script makes of it. A crash must not leave that, so those records wait for the room's return.
static void take_writes(session *session) {
    const bool is_lent = session->room && room_is_lent(session->room);
    if (!is_lent) {
        if (session->room) session_catch_up(session);
        make_ready(session);
    } else if (STAILQ_EMPTY(&session->ready) || session->has_urgent_waiting) {
        session->is_put_off = true;
    }
    STAILQ_CONCAT(&session->writing, &session->ready);
}

static void collect_batch(recorder *recorder, bool all) {
    for (session *session = TAILQ_FIRST(&recorder->due), *next = NULL; session; session = next) {
        next = TAILQ_NEXT(session, in_due);
        if (!all && !session->is_urgent) continue;
        take_writes(session);
        TAILQ_REMOVE(&recorder->due, session, in_due);
        session->is_due = session->is_urgent = false;
        session->gives_up = session->is_finished;
        STAILQ_INSERT_TAIL(&recorder->batch, session, in_batch);
    }
    recorder->has_urgent = false;
    archive_enforce_quota(recorder);
}

static void on_timer(uv_timer_t *timer);

static void set_timer(recorder *recorder) {
    const uint64_t now_ms = uv_now(recorder->loop);
    const uint64_t until_flush_ms = recorder->flush_ms > now_ms ? recorder->flush_ms - now_ms : 1;
    if (recorder->is_writing) return;
    uv_timer_start(&recorder->timer, on_timer, recorder->has_urgent ? URGENT_MS : until_flush_ms,
                   0);
}

static void on_written(uv_work_t *work, int status) {
    (void)status;
    recorder *recorder = work->data;
    complete_batch(recorder);
    recorder->is_writing = false;
    const bool can_drop = recorder->sealed_count > 0 &&
                          recorder->stats.bytes > (uint64_t)recorder->config.quota_bytes;
    recorder->has_urgent |= can_drop;
    if (can_drop || !TAILQ_EMPTY(&recorder->due)) set_timer(recorder);
}

static void on_timer(uv_timer_t *timer) {
    recorder *recorder = timer->data;
    const bool flushes = uv_now(recorder->loop) >= recorder->flush_ms;
    if (flushes) recorder->flush_ms = uv_now(recorder->loop) + FLUSH_MS;
    recorder->is_writing = true;
    collect_batch(recorder, flushes);
    uv_queue_work(recorder->loop, &recorder->work, write_batch, on_written);
}

void disk_start(recorder *recorder) {
    TAILQ_INIT(&recorder->due);
    TAILQ_INIT(&recorder->dropping);
    STAILQ_INIT(&recorder->batch);
    uv_timer_init(recorder->loop, &recorder->timer);
    uv_unref((uv_handle_t *)&recorder->timer);
    recorder->timer.data = recorder->work.data = recorder;
    set_timer(recorder); // The quota may be lower than it was.
}

void disk_finish(recorder *recorder) {
    uv_close((uv_handle_t *)&recorder->timer, NULL);
    recorder->is_writing = true;
    collect_batch(recorder, true);
    write_batch(&recorder->work);
    complete_batch(recorder);
    for (session *session; (session = TAILQ_FIRST(&recorder->due));) {
        TAILQ_REMOVE(&recorder->due, session, in_due);
        log_event(LOG_ERROR, "recording_unwritten",
                  LOG_TEXT("room", session->summary.settings.name),
                  LOG_NUMBER("bytes", session->unwritten));
        for (disk_write *write; (write = STAILQ_FIRST(&session->writing));) {
            STAILQ_REMOVE_HEAD(&session->writing, in_queue);
            free_write(session, write);
        }
        session_free(session);
    }
}

// ---- For the sessions ---------------------------------------------------------------------------

void disk_schedule(session *session, bool is_urgent) {
    recorder *recorder = session->recorder;
    // A failing disk is tried again at each flush, and no oftener.
    is_urgent &= !session->is_failing || session->is_finished;
    const bool is_sooner = TAILQ_EMPTY(&recorder->due) || (is_urgent && !recorder->has_urgent);
    if (!session->is_due) TAILQ_INSERT_TAIL(&recorder->due, session, in_due);
    session->is_due = true;
    session->is_urgent |= is_urgent;
    session->has_urgent_waiting |= is_urgent;
    recorder->has_urgent |= is_urgent;
    if (is_sooner) set_timer(recorder);
}

void disk_take_put_off(session *session) {
    disk_schedule(session, !STAILQ_EMPTY(&session->waiting));
    make_ready(session);
}

disk_write *disk_append(session *session, archive_file *file, span bytes) {
    disk_write *write = session->last_waiting;
    const bool is_new = !write || write->file != file;
    if (is_new) write = calloc(1, sizeof *write);
    if (!write) return NULL;
    buffer_append(&write->bytes, bytes.data, bytes.size);
    if (write->bytes.failed) {
        write->bytes.failed = false;
        if (is_new) free(write);
        return NULL;
    }
    if (is_new) {
        write->file = file;
        write->offset = file->size;
        STAILQ_INSERT_TAIL(&session->waiting, write, in_queue);
        session->last_waiting = write;
    }
    archive_resize(session->recorder, file, file->size + bytes.size);
    session->unwritten += bytes.size;
    session->recorder->stats.unwritten_bytes += bytes.size;
    disk_schedule(session, write->bytes.length > URGENT_BYTES || disk_is_behind(session));
    return write;
}

bool disk_has_room(const session *session) {
    if (session->unwritten > SESSION_BYTES_MAX + 2 * session->start_size) return false;
    const bool will_wait = session->room->settings.clock == ROOM_LOCKSTEP && !session->is_failing;
    return (will_wait && session->file) ||
           session->recorder->stats.unwritten_bytes < UNWRITTEN_BYTES_MAX;
}

// A slow disk will catch up, and is worth waiting for. A full one may not.
bool disk_is_behind(void *observed) {
    const session *session = observed;
    if (session->is_failing) return false;
    const bool is_crowded = session->recorder->stats.unwritten_bytes > UNWRITTEN_BYTES_MAX / 2;
    return session->unwritten > (is_crowded ? 0 : BEHIND_BYTES);
}
