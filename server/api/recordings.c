// Lists and plays recordings over HTTP. Playing means stepping a game, so it is done on the thread
// pool, a bounded piece at a time, and on one thread, so that the recorder never waits.
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "protocol/recording/clip.h"
#include "protocol/scene/scene.h"
#include "server/api/handlers.h"
#include "server/http/files.h"

enum {
    CACHE_SIZE = 3,
    WAITING_MAX = 64,
    IDLE_MS = 30000, ///< After this long with no request, the cache is emptied.

    CLIP_BYTES = 1 << 20,
    CLIP_NS = 250000000,
    CLIP_TICKS_DEFAULT = 600,
};

/// An open recording. It is kept between requests, since the next usually goes on from the last.
typedef struct cache_entry {
    char id[RECORDING_ID_SIZE]; ///< Empty if it holds none.
    buffer file;
    playback playback;
    uint64_t used_ns;
} cache_entry;

typedef struct viewer viewer;

/// A request to describe a recording, or to play part of it.
typedef struct view_job {
    STAILQ_ENTRY(view_job) in_queue;
    viewer *viewer;
    http_request *request;
    char id[RECORDING_ID_SIZE];
    bool wants_clip;
    clip_request clip;
    uint64_t deadline_ns;
    int status;
    buffer answer; ///< JSON if the status is 200, and otherwise the cause.
} view_job;

struct viewer {
    const char *folder;
    uv_timer_t idle_timer;
    STAILQ_HEAD(, view_job) queue; ///< The first is on the thread pool, and has the cache.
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
    snprintf(path, sizeof path, "%s/%s" RECORDING_SUFFIX, job->viewer->folder, job->id);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return fail_job(job, 404, "there is no such recording");
    }
    const bool has_enough = (size_t)status.st_size == entry->file.length ||
                            (job->wants_clip && job->clip.to <= entry->playback.summary.last_tick);
    if (has_enough && strcmp(entry->id, job->id) == 0) return true;

    empty_entry(entry);
    json_error error;
    if (!scene_slurp(path, RECORDING_SIZE_MAX, &entry->file, &error)) {
        fail_job(job, 503, error.cause);
    } else if (!playback_open(&entry->playback, span_of(&entry->file))) {
        fail_job(job, 422, entry->playback.problem);
    } else {
        memcpy(entry->id, job->id, sizeof entry->id);
        return true;
    }
    empty_entry(entry);
    return false;
}

static bool is_late(void *job) {
    return uv_hrtime() > ((struct view_job *)job)->deadline_ns;
}

static void run_job(http_request *request, void *data) {
    (void)request;
    view_job *job = data;
    cache_entry *entry = choose_entry(job->viewer, job->id);
    if (!load_entry(entry, job)) return;
    entry->used_ns = uv_hrtime();
    job->deadline_ns = entry->used_ns + CLIP_NS;
    job->status = 200;
    if (!job->wants_clip) {
        recording_describe(&entry->playback, &job->answer);
    } else if (!recording_write_clip(&entry->playback, &job->clip, &job->answer)) {
        fail_job(job, 422, entry->playback.problem);
        empty_entry(entry);
    }
}

// ---- Taking turns -------------------------------------------------------------------------------

static void on_idle(uv_timer_t *timer) {
    viewer *viewer = timer->data;
    for (int i = 0; i < CACHE_SIZE; i++) empty_entry(&viewer->cache[i]);
}

static void answer(http_request *request, void *data) {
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
    if (job->status == 200 || job->answer.failed) {
        http_respond_buffer(request, 200, TYPE_JSON, &job->answer);
    } else {
        http_fail(request, job->status, job->answer.data);
    }
    buffer_release(&job->answer);
    free(job);
}

static void enqueue(view_job wanted) {
    viewer *viewer = wanted.viewer;
    view_job *job = viewer && viewer->queue_length < WAITING_MAX ? malloc(sizeof *job) : NULL;
    if (!job) {
        http_add_header(wanted.request, "Retry-After", "1");
        http_fail(wanted.request, 503, "too many recordings are being played");
        return;
    }
    *job = wanted;
    job->clip.timer = job;
    STAILQ_INSERT_TAIL(&viewer->queue, job, in_queue);
    uv_timer_stop(&viewer->idle_timer);
    if (viewer->queue_length++ == 0) http_defer(job->request, run_job, answer, job);
}

static viewer *viewer_of(api_server *api) {
    if (api->viewer) return api->viewer;
    viewer *viewer = api->viewer = calloc(1, sizeof *viewer);
    if (!viewer) return NULL;
    viewer->folder = recorder_folder(api->recorder);
    STAILQ_INIT(&viewer->queue);
    uv_timer_init(api->http.net.loop, &viewer->idle_timer);
    uv_unref((uv_handle_t *)&viewer->idle_timer);
    viewer->idle_timer.data = viewer;
    return viewer;
}

void api_release(api_server *api) {
    if (!api->viewer) return;
    on_idle(&api->viewer->idle_timer);
    uv_close((uv_handle_t *)&api->viewer->idle_timer, NULL);
    uv_run(api->http.net.loop, UV_RUN_NOWAIT); // Lets the timer close.
    free(api->viewer);
}

// ---- Routes -------------------------------------------------------------------------------------

/// Returns NULL if the request has been refused.
static recorder *recorder_for(http_request *request) {
    if (!api_check_key(request)) return NULL;
    recorder *recorder = api_of(request)->recorder;
    if (!recorder) http_fail(request, 404, "this server was started without --data");
    return recorder;
}

void get_recordings(http_request *request) {
    const recorder *recorder = recorder_for(request);
    if (!recorder) return;
    buffer body = {0};
    archive_list(recorder, http_query(request, "before"), &body);
    http_respond_buffer(request, 200, TYPE_JSON, &body);
}

/// Leaves `value` as it is if the parameter is absent. Returns false if the request is refused.
static bool read_count(http_request *request, const char *name, uint64_t least, uint64_t *value) {
    const char *text = http_query(request, name);
    if (!text) return true;
    const size_t digits = strspn(text, "0123456789");
    *value = strtoull(text, NULL, 10);
    if (digits > 0 && digits <= 15 && !text[digits] && *value >= least) return true;
    char message[96];
    snprintf(message, sizeof message, "%s: expected a whole number, %llu or more", name,
             (unsigned long long)least);
    http_fail(request, 400, message);
    return false;
}

static bool read_clip(http_request *request, clip_request *clip) {
    *clip = (clip_request){.every = 1, .size_max = CLIP_BYTES, .is_late = is_late};
    if (!read_count(request, "from", 0, &clip->from)) return false;
    clip->to = clip->from + CLIP_TICKS_DEFAULT;
    return read_count(request, "to", clip->from, &clip->to) &&
           read_count(request, "every", 1, &clip->every);
}

void get_recording(http_request *request) {
    const recorder *recorder = recorder_for(request);
    if (!recorder) return;
    const char *path = http_rest(request);
    const size_t length = strcspn(path, "./");
    const char *rest = path + length;
    view_job wanted = {.viewer = viewer_of(api_of(request)),
                       .request = request,
                       .wants_clip = strcmp(rest, "/states") == 0};
    const bool wants_file = strcmp(rest, RECORDING_SUFFIX) == 0;
    if (!archive_is_id(path, length) || !(wants_file || wanted.wants_clip || !*rest)) {
        http_fail(request, 404, "there is no such recording");
    } else if (wants_file) {
        http_send_file(request, recorder_folder(recorder), path, false);
    } else if (!wanted.wants_clip || read_clip(request, &wanted.clip)) {
        memcpy(wanted.id, path, length);
        enqueue(wanted);
    }
}
