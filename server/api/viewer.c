#include "server/api/viewer.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "protocol/scene/scene.h"
#include "server/http/files.h"

enum {
    CACHE_SIZE = 3,
    WAITING_MAX = 64,
    IDLE_MS = 30000, ///< After this long with no request, the cache is emptied.

    CLIP_BYTES = 1 << 20,
    JOB_NS = 250000000,

    // A table is of no use in parts, so it gets more.
    CSV_BYTES = 32 << 20,
    CSV_NS = 2000000000,
};

/// An open recording. It is kept between requests, since the next usually goes on from the last.
typedef struct cache_entry {
    char id[RECORDING_ID_SIZE]; ///< Empty if it holds none.
    buffer file;
    playback playback;
    uint64_t checked_tick; ///< See recording_check.
    uint64_t used_ns;
} cache_entry;

typedef struct viewer viewer;

typedef struct view_job {
    STAILQ_ENTRY(view_job) in_queue;
    viewer *viewer;
    http_request *request;
    view_request wanted;
    const char *folder; ///< That has the recording.
    uint64_t deadline_ns;
    int status;
    buffer answer; ///< The body if the status is 200, and otherwise the cause.
} view_job;

struct viewer {
    library *library;
    bool is_node;
    uv_timer_t idle_timer;
    STAILQ_HEAD(, view_job) queue; ///< The first is on the thread pool, and has the rest.
    int queue_length;
    cache_entry cache[CACHE_SIZE];
};

// ---- On the thread pool -------------------------------------------------------------------------

static void empty_entry(cache_entry *entry) {
    playback_close(&entry->playback);
    buffer_release(&entry->file);
    *entry = (struct cache_entry){0};
}

/// The entry that has this recording, or else the one that has gone unused longest.
static cache_entry *choose_entry(viewer *viewer, const char *id) {
    cache_entry *oldest = viewer->cache;
    for (cache_entry *entry = viewer->cache; entry < viewer->cache + CACHE_SIZE; entry++) {
        if (strcmp(entry->id, id) == 0) return entry;
        if (entry->used_ns < oldest->used_ns) oldest = entry;
    }
    return oldest;
}

static bool fail_job(view_job *job, int status, const char *cause) {
    job->status = status;
    buffer_clear(&job->answer);
    buffer_puts(&job->answer, cause);
    return false;
}

static bool load_entry(cache_entry *entry, view_job *job) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s" RECORDING_SUFFIX, job->folder, job->wanted.id);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return fail_job(job, 404, "there is no such recording");
    }
    const bool has_enough = (size_t)status.st_size == entry->file.length ||
                            (job->wanted.kind == VIEW_STATES &&
                             job->wanted.clip.to <= entry->playback.summary.last_tick);
    if (has_enough && strcmp(entry->id, job->wanted.id) == 0) return true;

    empty_entry(entry);
    json_error error;
    if (!scene_slurp(path, RECORDING_SIZE_MAX, &entry->file, &error)) {
        fail_job(job, 503, error.cause);
    } else if (!playback_open(&entry->playback, span_of(&entry->file))) {
        fail_job(job, 422, entry->playback.problem);
    } else {
        memcpy(entry->id, job->wanted.id, sizeof entry->id);
        return true;
    }
    empty_entry(entry);
    return false;
}

static bool is_late(void *job) {
    return uv_hrtime() > ((struct view_job *)job)->deadline_ns;
}

static void describe(view_job *job, cache_entry *entry) {
    playback *p = &entry->playback;
    const bool may_have_moved = !p->has_end || p->end.fate == RECORDING_MOVED;
    recording_notes notes = {.id = entry->id, .next = p->has_end ? p->end.next : ""};
    if (job->viewer->is_node && may_have_moved) {
        notes.next = library_successor(job->viewer->library, entry->id);
    }
    notes.exactness = recording_check(p, &entry->checked_tick, is_late, job);
    recording_describe(p, &notes, &job->answer);
}

static bool write_states(view_job *job, playback *p) {
    job->wanted.clip.size_max = CLIP_BYTES;
    return recording_write_clip(p, &job->wanted.clip, &job->answer);
}

static bool write_table(view_job *job, playback *p) {
    job->wanted.clip.size_max = CSV_BYTES;
    job->deadline_ns = uv_hrtime() + CSV_NS;
    if (!recording_write_csv(p, &job->wanted.clip, &job->answer)) return false;
    if (p->tick < job->wanted.clip.to && p->tick < p->summary.last_tick) {
        fail_job(job, 400, "to: ");
        buffer_printf(&job->answer,
                      "the table passes its limit at tick %" PRIu64
                      "; ask for fewer ticks, or download the file for carom replay --format csv",
                      p->tick);
    }
    return true;
}

static void play(view_job *job) {
    cache_entry *entry = choose_entry(job->viewer, job->wanted.id);
    if (!load_entry(entry, job)) return;
    entry->used_ns = uv_hrtime();
    job->deadline_ns = entry->used_ns + JOB_NS;
    job->wanted.clip.is_late = is_late;
    job->wanted.clip.timer = job;
    playback *p = &entry->playback;
    if (job->wanted.kind == VIEW_DESCRIPTION) {
        describe(job, entry);
    } else if (!(job->wanted.kind == VIEW_CSV ? write_table(job, p) : write_states(job, p))) {
        fail_job(job, 422, p->problem);
        empty_entry(entry);
    }
}

static void run_job(http_request *request, void *data) {
    (void)request;
    view_job *job = data;
    job->status = 200;
    if (job->wanted.kind == VIEW_MATCHES) {
        job->wanted.matches.budget_ns = JOB_NS;
        library_list_matches(job->viewer->library, &job->wanted.matches, &job->answer);
        return;
    }
    job->folder = library_find(job->viewer->library, job->wanted.id);
    if (!job->folder) {
        fail_job(job, 404, "there is no such recording");
    } else if (job->wanted.kind != VIEW_FILE) {
        play(job);
    }
}

// ---- Taking turns -------------------------------------------------------------------------------

static void on_idle(uv_timer_t *timer) {
    viewer *viewer = timer->data;
    for (int i = 0; i < CACHE_SIZE; i++) empty_entry(&viewer->cache[i]);
}

static void respond(view_job *job) {
    char name[RECORDING_ID_SIZE + 32];
    if (job->status != 200 && !job->answer.failed) {
        http_fail(job->request, job->status, job->answer.data);
    } else if (job->status == 200 && job->wanted.kind == VIEW_FILE) {
        snprintf(name, sizeof name, "%s" RECORDING_SUFFIX, job->wanted.id);
        http_send_file(job->request, job->folder, name, false);
    } else {
        const char *type = job->wanted.kind == VIEW_CSV ? "text/csv; charset=utf-8" : TYPE_JSON;
        http_respond_buffer(job->request, 200, type, &job->answer);
    }
}

static void answer(http_request *request, void *data) {
    (void)request;
    view_job *job = data;
    viewer *viewer = job->viewer;
    STAILQ_REMOVE_HEAD(&viewer->queue, in_queue);
    viewer->queue_length--;
    view_job *next = STAILQ_FIRST(&viewer->queue);
    if (next) {
        http_defer(next->request, run_job, answer, next);
    } else {
        uv_timer_start(&viewer->idle_timer, on_idle, IDLE_MS, 0);
    }
    respond(job);
    buffer_release(&job->answer);
    free(job);
}

static viewer *viewer_of(api_server *api) {
    if (api->viewer) return api->viewer;
    viewer *viewer = calloc(1, sizeof *viewer);
    if (viewer) viewer->library = library_create(recorder_data(api->recorder));
    if (!viewer || !viewer->library) {
        free(viewer);
        return NULL;
    }
    api->viewer = viewer;
    viewer->is_node = api->fleet != NULL;
    STAILQ_INIT(&viewer->queue);
    uv_timer_init(api->http.net.loop, &viewer->idle_timer);
    uv_unref((uv_handle_t *)&viewer->idle_timer);
    viewer->idle_timer.data = viewer;
    return viewer;
}

void viewer_answer(api_server *api, http_request *request, const view_request *wanted) {
    viewer *viewer = viewer_of(api);
    view_job *job = viewer && viewer->queue_length < WAITING_MAX ? malloc(sizeof *job) : NULL;
    if (!job) {
        http_add_header(request, "Retry-After", "1");
        http_fail(request, 503, "too many recordings are being played");
        return;
    }
    *job = (view_job){.viewer = viewer, .request = request, .wanted = *wanted};
    STAILQ_INSERT_TAIL(&viewer->queue, job, in_queue);
    uv_timer_stop(&viewer->idle_timer);
    if (viewer->queue_length++ == 0) http_defer(request, run_job, answer, job);
}

void api_release(api_server *api) {
    if (!api->viewer) return;
    on_idle(&api->viewer->idle_timer);
    uv_close((uv_handle_t *)&api->viewer->idle_timer, NULL);
    uv_run(api->http.net.loop, UV_RUN_NOWAIT); // Lets the timer close.
    library_destroy(api->viewer->library);
    free(api->viewer);
}
