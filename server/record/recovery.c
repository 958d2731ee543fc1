// At start-up: indexes the folder, and brings back the room of each unfinished file.
//
// Nothing that can be played is changed here, except by appending. So a crash during recovery
// leaves the next start no worse off.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/recording/match_scan.h"
#include "protocol/scene/scene.h"
#include "server/log.h"
#include "server/record/local.h"

/// How long a restored room holds its players' places.
static const double HOLD_S = 600;

/// Enough for a head or an end record. A longer one only means that the whole file is read.
enum { PEEK_BYTES = 8192 };

typedef struct found_file {
    char id[RECORDING_ID_SIZE], path[PATH_MAX];
    const archive_file *successor; ///< The file that continues this one, or NULL.
    struct stat status;
} found_file;

static void skip(const found_file *found, const char *cause) {
    log_event(LOG_WARN, "recording_skipped", LOG_TEXT("id", found->id), LOG_TEXT("cause", cause));
}

static archive_file *add(recorder *recorder, const found_file *found, const record_head *head) {
    archive_file *file = archive_add_old(recorder, found->id, head);
    if (file) {
        archive_resize(recorder, file, (uint64_t)found->status.st_size);
    } else {
        skip(found, strerror(ENOMEM));
    }
    return file;
}

static void add_finished(recorder *recorder, const found_file *found, const record_head *head,
                         span summary) {
    archive_file *file = add(recorder, found, head);
    if (!file) return;
    if (recording_summary_is_sound(summary)) file->summary = strndup(summary.data, summary.size);
    // A crash may have come between writing its end and sealing it.
    if (found->status.st_mode & S_IWUSR) chmod(found->path, SEALED_MODE);
    archive_seal(recorder, file);
}

// ---- Files with an end, of which only the two ends are read

static span peek(int fd, uint64_t offset, char bytes[PEEK_BYTES]) {
    const ssize_t size = pread(fd, bytes, PEEK_BYTES, (off_t)offset);
    return (span){bytes, size > 0 ? (size_t)size : 0};
}

static bool add_by_its_ends(recorder *recorder, const found_file *found, int fd) {
    const uint64_t size = (uint64_t)found->status.st_size;
    char bytes[PEEK_BYTES];
    record_head head;
    span rest = peek(fd, 0, bytes);
    if (record_take_head(&rest, &head) != RECORD_READ) return false;
    if (peek(fd, size - RECORDING_TRAILER_SIZE, bytes).size != RECORDING_TRAILER_SIZE) return false;
    const uint64_t offset = record_end_offset(bytes);
    if (offset >= size) return false;

    record last;
    record_end end;
    rest = peek(fd, offset, bytes);
    if (record_take(&rest, &last) != RECORD_READ || rest.size > 0 || last.type != RECORD_END ||
        !record_read_end(last.body, &end)) {
        return false;
    }
    add_finished(recorder, found, &head, end.summary);
    return true;
}

// ---- Files without one

/// A room of the first release kept no record of its match, which is found in its file instead.
static void write_room_state(const recovered_file *from, buffer *out) {
    const playback *past = from->playback;
    room_state state;
    json_error error;
    if (room_state_read(&state, past->room_json.data, past->room_json.size, &error) &&
        !*state.recording && scene_is_contest(&past->scene)) {
        match_clear(&state.match);
        out->failed |= !recording_last_match(past, from->file->id, &state.match);
        room_state_write(&state, out);
    } else {
        buffer_append(out, past->room_json.data, past->room_json.size);
    }
    room_state_release(&state);
}

static bool restore_room(recorder *recorder, const recovered_file *from, playback *past,
                         refusal *refusal) {
    if (!playback_finish(past))
        return refuse(refusal, ERROR_BAD_MESSAGE, NULL, "%s", past->problem);
    const size_t size = carom_game_snapshot(past->game, NULL, 0);
    buffer state = {0};
    write_room_state(from, &state);
    void *snapshot = state.failed ? NULL : malloc(size);
    if (!snapshot) {
        buffer_release(&state);
        return refuse(refusal, ERROR_SERVER_BUSY, NULL, "%s", strerror(ENOMEM));
    }
    const room_checkpoint checkpoint = {
        .state = state.data,
        .state_size = state.length,
        .scene = past->scene_json.data,
        .scene_size = past->scene_json.size,
        .snapshot = snapshot,
        .snapshot_size = carom_game_snapshot(past->game, snapshot, size),
    };
    recorder->recovering = from;
    const room *room = hub_restore_room(recorder->hub, &checkpoint, HOLD_S, refusal);
    recorder->recovering = NULL;
    free(snapshot);
    buffer_release(&state);
    return room != NULL;
}

static record_end ending_for(const recorder *recorder, const found_file *found, bool is_unlisted) {
    record_end end = {.fate = recorder->config.is_node ? RECORDING_MOVED : RECORDING_FINISHED};
    if (found->successor) {
        end.fate = RECORDING_CONTINUED;
        if (is_unlisted || !found->successor->unlisted) {
            memcpy(end.next, found->successor->id, sizeof end.next);
        }
    }
    return end;
}

static void recover(recorder *recorder, found_file *found, playback *past) {
    if (past->stop == RECORD_CUT) {
        found->status.st_size = (off_t)past->sound_size;
        if (truncate(found->path, found->status.st_size) != 0) past->stop = RECORD_DAMAGED;
    }
    const recovered_file from = {add(recorder, found, &past->head), past};
    if (!from.file) return;
    if (past->head.started_ms > recorder->last_started_ms) {
        recorder->last_started_ms = past->head.started_ms;
    }
    const char *name = past->summary.settings.name;
    const record_end end = ending_for(recorder, found, past->head.unlisted);
    refusal refusal;
    if (end.fate != RECORDING_FINISHED || hub_find_room(recorder->hub, name)) {
        session_finish_orphan(recorder, &from, end);
    } else if (restore_room(recorder, &from, past, &refusal)) {
        recorder->stats.recovered++;
        log_event(past->stop == RECORD_DAMAGED ? LOG_WARN : LOG_INFO, "room_recovered",
                  LOG_TEXT("room", name), LOG_NUMBER("tick", past->tick), LOG_TEXT("id", found->id),
                  LOG_TEXT("fault", past->stop == RECORD_DAMAGED ? "the rest is damaged" : NULL));
    } else {
        log_event(LOG_ERROR, "recovery_failed", LOG_TEXT("room", name), LOG_TEXT("id", found->id),
                  LOG_TEXT("cause", refusal.why.cause));
        session_finish_orphan(recorder, &from, end);
    }
}

static void add_by_playing(recorder *recorder, found_file *found, span bytes) {
    playback past;
    if (!playback_open(&past, bytes)) {
        // A crash came before its first keyframe was whole. Anything else is somebody's to look at.
        if (past.stop != RECORD_CUT || unlink(found->path) != 0) skip(found, past.problem);
    } else if (past.stop == RECORD_TOO_NEW) {
        skip(found, "it needs a newer Carom");
    } else if (past.has_end || !(found->status.st_mode & S_IWUSR)) {
        buffer summary = {0};
        recording_summary_write(&past.summary, &summary);
        add_finished(recorder, found, &past.head, span_of(&summary));
        buffer_release(&summary);
    } else {
        recover(recorder, found, &past);
    }
    playback_close(&past);
}

// ---- The folder

static void add_file(recorder *recorder, const char *name, const archive_file *successor) {
    found_file found = {.successor = successor};
    snprintf(found.id, sizeof found.id, "%.*s", (int)strcspn(name, "."), name);
    archive_path(recorder, found.id, found.path);
    const int fd = open(found.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    buffer bytes = {0};
    json_error error;
    if (fd < 0 || fstat(fd, &found.status) != 0) {
        skip(&found, strerror(errno));
    } else if (!S_ISREG(found.status.st_mode)) {
        skip(&found, "it is not a regular file");
    } else if (add_by_its_ends(recorder, &found, fd)) {
        // Most files need no more than that.
    } else if (scene_slurp(found.path, RECORDING_SIZE_MAX, &bytes, &error)) {
        add_by_playing(recorder, &found, span_of(&bytes));
    } else {
        skip(&found, error.cause);
    }
    buffer_release(&bytes);
    if (fd >= 0) close(fd);
}

/// Files under other names are not the server's to list, revive or drop.
static int is_ours(const struct dirent *entry) {
    char id[RECORDING_ID_SIZE];
    return archive_read_name(entry->d_name, id);
}

static int compare_with_id(const void *id, const void *entry) {
    const char *name = (*(struct dirent *const *)entry)->d_name;
    return strncmp(id, name, strcspn(name, "."));
}

/// Files are read newest first, so each is met after the one that continues it.
bool recover_folder(recorder *recorder) {
    struct dirent **entries = NULL;
    const int count = scandir(recorder->folder.data, &entries, is_ours, alphasort);
    if (count < 0) return false;
    const archive_file **successors = calloc((size_t)count + 1, sizeof(archive_file *));
    const bool has_memory = successors != NULL;
    for (int i = count - 1; i >= 0; i--) {
        if (has_memory) add_file(recorder, entries[i]->d_name, successors[i]);
        const archive_file *oldest = TAILQ_FIRST(&recorder->files);
        struct dirent **previous = oldest ? bsearch(oldest->previous, entries, (size_t)i,
                                                    sizeof(struct dirent *), compare_with_id)
                                          : NULL;
        if (previous && has_memory) successors[previous - entries] = oldest;
        free(entries[i]);
    }
    free(successors);
    free(entries);
    return has_memory;
}
