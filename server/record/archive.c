// The index of the files on the disk: their names, their sizes against the quota, and their list.
#include <inttypes.h>
#include <nettle/base16.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "server/log.h"
#include "server/record/local.h"

enum { BLOCK_BYTES = 4096, PAGE_SIZE_MAX = 100, SECRET_BYTES = 12 };

// The time in UTC to the millisecond, so that ids sort by age, and then 96 random bits.
static const char ID_FORM[] = "99999999-999999-999-ffffffffffffffffffffffff";
_Static_assert(sizeof ID_FORM <= RECORDING_ID_SIZE, "an id must fit in a record");

bool archive_is_id(const char *text, size_t length) {
    if (length != sizeof ID_FORM - 1) return false;
    for (size_t i = 0; i < length; i++) {
        const char *allowed = ID_FORM[i] == '9'   ? "0123456789"
                              : ID_FORM[i] == 'f' ? "0123456789abcdef"
                                                  : "-";
        if (!text[i] || !strchr(allowed, text[i])) return false;
    }
    return true;
}

bool archive_read_name(const char *name, char id[RECORDING_ID_SIZE]) {
    const size_t length = strcspn(name, ".");
    if (!archive_is_id(name, length) || strcmp(name + length, RECORDING_SUFFIX) != 0) return false;
    memcpy(id, name, length);
    id[length] = '\0';
    return true;
}

void archive_path(const recorder *recorder, const char *id, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s" RECORDING_SUFFIX, recorder->folder.data, id);
}

uint64_t archive_time_ms(void) {
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_usec / 1000;
}

static void make_id(uint64_t time_ms, char id[RECORDING_ID_SIZE]) {
    const time_t time = (time_t)(time_ms / 1000);
    struct tm parts;
    size_t length = strftime(id, RECORDING_ID_SIZE, "%Y%m%d-%H%M%S", gmtime_r(&time, &parts));
    length += (size_t)snprintf(id + length, 6, "-%03u-", (unsigned)(time_ms % 1000));

    uint8_t secret[SECRET_BYTES];
    if (uv_random(NULL, NULL, secret, sizeof secret, 0, NULL) != 0) abort(); // As for tokens.
    base16_encode_update(id + length, sizeof secret, secret);
    id[length + 2 * sizeof secret] = '\0';
}

// ---- Adding and removing files

static archive_file *create_file(recorder *recorder, const char *id, const record_head *head) {
    archive_file *file = calloc(1, sizeof *file);
    if (!file) return NULL;
    snprintf(file->id, sizeof file->id, "%s", id);
    memcpy(file->previous, head->previous, sizeof file->previous);
    file->unlisted = head->unlisted;
    recorder->stats.files++;
    return file;
}

archive_file *archive_add_old(recorder *recorder, const char *id, const record_head *head) {
    archive_file *file = create_file(recorder, id, head);
    if (file) TAILQ_INSERT_HEAD(&recorder->files, file, in_archive);
    return file;
}

archive_file *archive_new_file(recorder *recorder, record_head *head) {
    // Recovery takes a room's latest file by its name, so time must not run backward here.
    const uint64_t now_ms = archive_time_ms();
    head->started_ms = now_ms > recorder->last_started_ms ? now_ms : recorder->last_started_ms + 1;
    recorder->last_started_ms = head->started_ms;

    char id[RECORDING_ID_SIZE];
    make_id(head->started_ms, id);
    archive_file *file = create_file(recorder, id, head);
    if (file) TAILQ_INSERT_TAIL(&recorder->files, file, in_archive);
    return file;
}

/// Files count in whole blocks, as they do on the disk, so the quota bounds their number too.
static uint64_t in_blocks(uint64_t size) {
    return (size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
}

void archive_resize(recorder *recorder, archive_file *file, uint64_t size) {
    recorder->stats.bytes += in_blocks(size) - in_blocks(file->size);
    file->size = size;
}

void archive_seal(recorder *recorder, archive_file *file) {
    file->is_sealed = true;
    recorder->sealed_count++;
}

static void take_out(recorder *recorder, archive_file *file) {
    archive_resize(recorder, file, 0);
    recorder->stats.files--;
    recorder->sealed_count -= file->is_sealed;
    TAILQ_REMOVE(&recorder->files, file, in_archive);
}

static void free_file(archive_file *file) {
    free(file->summary);
    free(file);
}

void archive_remove(recorder *recorder, archive_file *file) {
    take_out(recorder, file);
    free_file(file);
}

void archive_free_files(struct file_list *files) {
    for (archive_file *file = TAILQ_FIRST(files), *next = NULL; file; file = next) {
        next = TAILQ_NEXT(file, in_archive);
        free_file(file);
    }
    TAILQ_INIT(files);
}

// ---- The quota

/// A room that is paused or asleep writes nothing, and so would never leave its file by itself.
static void finish_large_files(const recorder *recorder) {
    const archive_file *file = NULL;
    TAILQ_FOREACH(file, &recorder->files, in_archive) {
        if (file->session && session_file_is_full(file->session))
            disk_schedule(file->session, false);
    }
}

void archive_enforce_quota(recorder *recorder) {
    const uint64_t quota = (uint64_t)recorder->config.quota_bytes;
    archive_file *next = TAILQ_FIRST(&recorder->files);
    while (recorder->stats.bytes > quota && recorder->sealed_count > 0) {
        archive_file *file = next;
        next = TAILQ_NEXT(file, in_archive);
        if (!file->is_sealed) continue;
        log_event(LOG_WARN, "recording_dropped", LOG_TEXT("id", file->id),
                  LOG_NUMBER("bytes", file->size), LOG_NUMBER("quota", quota));
        take_out(recorder, file);
        TAILQ_INSERT_TAIL(&recorder->dropping, file, in_archive);
        recorder->stats.dropped++;
    }
    const bool is_over = recorder->stats.bytes > quota;
    if (is_over && !recorder->is_over_quota) {
        log_event(LOG_WARN, "over_quota", LOG_NUMBER("bytes", recorder->stats.bytes),
                  LOG_NUMBER("quota", quota),
                  LOG_TEXT("advice", "open rooms alone fill it: raise --data-quota"));
    }
    recorder->is_over_quota = is_over;
    if (is_over) finish_large_files(recorder);
}

// ---- Listing

static void put_file(const archive_file *file, buffer *out) {
    buffer_printf(out,
                  "{\"id\":\"%s\",\"bytes\":%" PRIu64 ",\"finished\":%s,\"summary\":", file->id,
                  file->size, file->session ? "false" : "true");
    if (file->session) {
        session_write_summary(file->session, out);
    } else {
        buffer_puts(out, file->summary);
    }
    buffer_puts(out, "}");
}

void archive_list(const recorder *recorder, const char *before, buffer *out) {
    int count = 0;
    const archive_file *file = NULL;
    buffer_puts(out, "{\"recordings\":[");
    TAILQ_FOREACH_REVERSE(file, &recorder->files, file_list, in_archive) {
        if (file->unlisted || !(file->session || file->summary)) continue;
        if (before && strcmp(file->id, before) >= 0) continue;
        if (count == PAGE_SIZE_MAX) break;
        if (count++ > 0) buffer_puts(out, ",");
        put_file(file, out);
    }
    buffer_printf(out, "],\"more\":%s}\n", file ? "true" : "false");
}
