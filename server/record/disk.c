// Getting the tapes' bytes to the disk. One batch at a time is on the thread pool, so nothing needs
// a lock. A file is open only while it is written, so rooms cost no descriptors.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/log.h"
#include "server/record/local.h"

enum {
    SWEEP_MS = 250, ///< A crash loses about this much play.
    URGENT_MS = 2,

    /// Syncing guards only against a power cut, so a batch that has taken this long does without.
    /// Otherwise a thousand rooms that change files together would hold up each other's play.
    SYNCING_NS = 100000000,

    // Of what one room has waiting, besides its largest records.
    URGENT_BYTES = 64 << 10,
    BEHIND_BYTES = 512 << 10,
    TAPE_BYTES_MAX = 4 << 20,

    UNWRITTEN_BYTES_MAX = 32 << 20, ///< Of all rooms together.

    OPEN_MODE = 0640,
    SEALED_MODE = 0440,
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

static void write_tape(const recorder *recorder, tape *tape, bool may_sync) {
    tape->error = 0;
    disk_write *write = NULL;
    STAILQ_FOREACH(write, &tape->writing, in_queue) {
        char path[PATH_MAX];
        archive_path(recorder, write->file->id, path);
        write->syncs &= may_sync;
        if (!tape->error) tape->error = perform(path, write);
        if (tape->error && !tape->gives_up) break;
        if (tape->error) abandon(path, write);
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
    tape *tape = NULL;
    STAILQ_FOREACH(tape, &recorder->batch, in_batch) {
        write_tape(recorder, tape, uv_hrtime() - start_ns < SYNCING_NS);
    }
}

// ---- Batches ------------------------------------------------------------------------------------

static void free_write(tape *tape, disk_write *write) {
    tape->unwritten -= write->bytes.length;
    tape->recorder->stats.unwritten_bytes -= write->bytes.length;
    buffer_release(&write->bytes);
    free(write);
}

static void settle_write(tape *tape, disk_write *write) {
    recorder *recorder = tape->recorder;
    archive_file *file = write->file;
    if (write->result == WRITE_FILE_GONE && file == tape->file) tape->file_is_gone = true;
    if (write->seals && write->result == WRITE_FILE_GONE) {
        archive_remove(recorder, file);
    } else if (write->seals) {
        if (write->result == WRITE_ABANDONED) archive_resize(recorder, file, write->offset);
        archive_seal(recorder, file);
    }
    free_write(tape, write);
}

static void set_failing(tape *tape, bool is_failing) {
    tape->recorder->stats.failing += (uint64_t)is_failing - (uint64_t)tape->is_failing;
    tape->is_failing = is_failing;
}

static void report(tape *tape) {
    const char *room = tape->summary.settings.name;
    if (tape->error && !tape->is_failing) {
        log_event(LOG_ERROR, "recording_failed", LOG_TEXT("room", room),
                  LOG_TEXT("cause", strerror(tape->error)));
    } else if (!tape->error && tape->is_failing) {
        log_event(LOG_INFO, "recording_resumed", LOG_TEXT("room", room));
    }
    set_failing(tape, tape->error != 0);
}

static void settle_tape(tape *tape) {
    report(tape);
    for (disk_write *write; (write = STAILQ_FIRST(&tape->writing)) && write->result;) {
        STAILQ_REMOVE_HEAD(&tape->writing, in_queue);
        settle_write(tape, write);
    }
    const bool has_more = !STAILQ_EMPTY(&tape->writing);
    if (has_more || (tape->room && (tape->is_broken || tape->file_is_gone))) {
        disk_schedule(tape, false);
    }
    if (tape->room) {
        if (tape->room->settings.clock == ROOM_LOCKSTEP) room_wake(tape->room);
    } else if (!tape->is_due) {
        set_failing(tape, false);
        tape_free(tape);
    }
}

static void settle_batch(recorder *recorder) {
    archive_free_files(&recorder->dropping);
    for (tape *tape; (tape = STAILQ_FIRST(&recorder->batch));) {
        STAILQ_REMOVE_HEAD(&recorder->batch, in_batch);
        settle_tape(tape);
    }
}

static void gather_batch(recorder *recorder, bool all) {
    for (tape *tape = TAILQ_FIRST(&recorder->due), *next = NULL; tape; tape = next) {
        next = TAILQ_NEXT(tape, in_due);
        if (!all && !tape->is_urgent) continue;
        if (tape->room) tape_catch_up(tape);
        TAILQ_REMOVE(&recorder->due, tape, in_due);
        tape->is_due = tape->is_urgent = false;
        tape->gives_up = tape->is_finished;
        tape->last_waiting = NULL;
        STAILQ_CONCAT(&tape->writing, &tape->waiting);
        STAILQ_INSERT_TAIL(&recorder->batch, tape, in_batch);
    }
    recorder->has_urgent = false;
    archive_enforce_quota(recorder);
}

static void on_timer(uv_timer_t *timer);

static void set_timer(recorder *recorder) {
    const uint64_t now_ms = uv_now(recorder->loop);
    const uint64_t until_sweep_ms = recorder->sweep_ms > now_ms ? recorder->sweep_ms - now_ms : 1;
    if (recorder->is_writing) return;
    uv_timer_start(&recorder->timer, on_timer, recorder->has_urgent ? URGENT_MS : until_sweep_ms,
                   0);
}

static void on_written(uv_work_t *work, int status) {
    (void)status;
    recorder *recorder = work->data;
    settle_batch(recorder);
    recorder->is_writing = false;
    const bool can_drop = recorder->sealed_count > 0 &&
                          recorder->stats.bytes > (uint64_t)recorder->config.quota_bytes;
    recorder->has_urgent |= can_drop;
    if (can_drop || !TAILQ_EMPTY(&recorder->due)) set_timer(recorder);
}

static void on_timer(uv_timer_t *timer) {
    recorder *recorder = timer->data;
    const bool sweeps = uv_now(recorder->loop) >= recorder->sweep_ms;
    if (sweeps) recorder->sweep_ms = uv_now(recorder->loop) + SWEEP_MS;
    recorder->is_writing = true;
    gather_batch(recorder, sweeps);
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
    gather_batch(recorder, true);
    write_batch(&recorder->work);
    settle_batch(recorder);
    for (tape *tape; (tape = TAILQ_FIRST(&recorder->due));) {
        TAILQ_REMOVE(&recorder->due, tape, in_due);
        log_event(LOG_ERROR, "recording_unwritten", LOG_TEXT("room", tape->summary.settings.name),
                  LOG_NUMBER("bytes", tape->unwritten));
        for (disk_write *write; (write = STAILQ_FIRST(&tape->writing));) {
            STAILQ_REMOVE_HEAD(&tape->writing, in_queue);
            free_write(tape, write);
        }
        tape_free(tape);
    }
}

// ---- For the tapes ------------------------------------------------------------------------------

void disk_schedule(tape *tape, bool is_urgent) {
    recorder *recorder = tape->recorder;
    // A failing disk is tried again at each sweep, and no oftener.
    is_urgent &= !tape->is_failing || tape->is_finished;
    const bool is_sooner = TAILQ_EMPTY(&recorder->due) || (is_urgent && !recorder->has_urgent);
    if (!tape->is_due) TAILQ_INSERT_TAIL(&recorder->due, tape, in_due);
    tape->is_due = true;
    tape->is_urgent |= is_urgent;
    recorder->has_urgent |= is_urgent;
    if (is_sooner) set_timer(recorder);
}

disk_write *disk_append(tape *tape, archive_file *file, span bytes) {
    disk_write *write = tape->last_waiting;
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
        STAILQ_INSERT_TAIL(&tape->waiting, write, in_queue);
        tape->last_waiting = write;
    }
    archive_resize(tape->recorder, file, file->size + bytes.size);
    tape->unwritten += bytes.size;
    tape->recorder->stats.unwritten_bytes += bytes.size;
    disk_schedule(tape, write->bytes.length > URGENT_BYTES || disk_is_behind(tape));
    return write;
}

bool disk_has_room(const tape *tape) {
    if (tape->unwritten > TAPE_BYTES_MAX + 2 * tape->start_size) return false;
    const bool will_wait = tape->room->settings.clock == ROOM_LOCKSTEP && !tape->is_failing;
    return (will_wait && tape->file) || tape->recorder->stats.unwritten_bytes < UNWRITTEN_BYTES_MAX;
}

// A slow disk will catch up, and is worth waiting for. A full one may not.
bool disk_is_behind(const tape *tape) {
    if (tape->is_failing) return false;
    const bool is_crowded = tape->recorder->stats.unwritten_bytes > UNWRITTEN_BYTES_MAX / 2;
    return tape->unwritten > (is_crowded ? 0 : BEHIND_BYTES);
}
