// Lists and plays recordings over HTTP. Playing means stepping a game, so it is done on the thread
// pool, a bounded piece at a time, and on one thread, so that the recorder never waits.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "protocol/recording/clip.h"
#include "protocol/scene/scene.h"
#include "server/http/files.h"
#include "server/record/local.h"
#include "server/record/routes.h"

enum {
    DECK_COUNT = 3,
    WAITING_MAX = 64,
    IDLE_MS = 30000, ///< After this long with no request, the decks are emptied.

    CLIP_BYTES = 1 << 20,
    CLIP_NS = 250000000,
    CLIP_TICKS_DEFAULT = 600,
};

/// An open recording. It is kept between requests, since the next usually goes on from the last.
typedef struct deck {
    char id[RECORDING_ID_SIZE]; ///< Empty if it holds none.
    buffer file;
    playback playback;
    uint64_t used_ns;
} deck;

typedef struct showing {
    STAILQ_ENTRY(showing) in_queue;
    viewer *viewer;
    http_request *request;
    char id[RECORDING_ID_SIZE];
    bool wants_clip;
    clip_request clip;
    uint64_t deadline_ns;
    int status;
    buffer answer; ///< JSON if the status is 200, and otherwise the cause.
} showing;

struct viewer {
    recorder *recorder;
    uv_timer_t idle_timer;
    STAILQ_HEAD(, showing) queue; ///< The first is on the thread pool, and has the decks.
    int queue_length;
    deck decks[DECK_COUNT];
};

// ---- On the thread pool -------------------------------------------------------------------------

static void empty_deck(deck *deck) {
    playback_close(&deck->playback);
    buffer_release(&deck->file);
    *deck = (struct deck){0};
}

/// The deck that has this recording, or else the one that has gone unused longest.
static deck *choose_deck(viewer *viewer, const char *id) {
    deck *oldest = viewer->decks;
    for (deck *deck = viewer->decks; deck < viewer->decks + DECK_COUNT; deck++) {
        if (strcmp(deck->id, id) == 0) return deck;
        if (deck->used_ns < oldest->used_ns) oldest = deck;
    }
    return oldest;
}

static bool turn_away(showing *showing, int status, const char *cause) {
    showing->status = status;
    buffer_clear(&showing->answer);
    buffer_puts(&showing->answer, cause);
    return false;
}

static bool load_deck(deck *deck, showing *showing) {
    char path[PATH_MAX];
    archive_path(showing->viewer->recorder, showing->id, path);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return turn_away(showing, 404, "there is no such recording");
    }
    const bool has_enough =
        (size_t)status.st_size == deck->file.length ||
        (showing->wants_clip && showing->clip.to <= deck->playback.summary.last_tick);
    if (has_enough && strcmp(deck->id, showing->id) == 0) return true;

    empty_deck(deck);
    json_error error;
    if (!scene_slurp(path, RECORDING_SIZE_MAX, &deck->file, &error)) {
        turn_away(showing, 503, error.cause);
    } else if (!playback_open(&deck->playback, span_of(&deck->file))) {
        turn_away(showing, 422, deck->playback.problem);
    } else {
        memcpy(deck->id, showing->id, sizeof deck->id);
        return true;
    }
    empty_deck(deck);
    return false;
}

static bool is_late(void *showing) {
    return uv_hrtime() > ((struct showing *)showing)->deadline_ns;
}

static void show(http_request *request, void *data) {
    (void)request;
    showing *showing = data;
    deck *deck = choose_deck(showing->viewer, showing->id);
    if (!load_deck(deck, showing)) return;
    deck->used_ns = uv_hrtime();
    showing->deadline_ns = deck->used_ns + CLIP_NS;
    showing->status = 200;
    if (!showing->wants_clip) {
        recording_describe(&deck->playback, &showing->answer);
    } else if (!recording_write_clip(&deck->playback, &showing->clip, &showing->answer)) {
        turn_away(showing, 422, deck->playback.problem);
        empty_deck(deck);
    }
}

// ---- Taking turns -------------------------------------------------------------------------------

static void on_idle(uv_timer_t *timer) {
    viewer *viewer = timer->data;
    for (int i = 0; i < DECK_COUNT; i++) empty_deck(&viewer->decks[i]);
}

static void answer(http_request *request, void *data) {
    showing *shown = data;
    viewer *viewer = shown->viewer;
    STAILQ_REMOVE_HEAD(&viewer->queue, in_queue);
    viewer->queue_length--;
    showing *next = STAILQ_FIRST(&viewer->queue);
    if (next) {
        http_defer(next->request, show, answer, next);
    } else {
        uv_timer_start(&viewer->idle_timer, on_idle, IDLE_MS, 0);
    }
    if (shown->status == 200 || shown->answer.failed) {
        http_respond_buffer(request, 200, TYPE_JSON, &shown->answer);
    } else {
        http_fail(request, shown->status, shown->answer.data);
    }
    buffer_release(&shown->answer);
    free(shown);
}

static void enqueue(showing wanted) {
    viewer *viewer = wanted.viewer;
    showing *showing = viewer->queue_length < WAITING_MAX ? malloc(sizeof *showing) : NULL;
    if (!showing) {
        http_add_header(wanted.request, "Retry-After", "1");
        http_fail(wanted.request, 503, "too many recordings are being played");
        return;
    }
    *showing = wanted;
    showing->clip.timer = showing;
    STAILQ_INSERT_TAIL(&viewer->queue, showing, in_queue);
    uv_timer_stop(&viewer->idle_timer);
    if (viewer->queue_length++ == 0) http_defer(showing->request, show, answer, showing);
}

viewer *viewer_create(recorder *recorder) {
    viewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer) return NULL;
    viewer->recorder = recorder;
    STAILQ_INIT(&viewer->queue);
    uv_timer_init(recorder->loop, &viewer->idle_timer);
    uv_unref((uv_handle_t *)&viewer->idle_timer);
    viewer->idle_timer.data = viewer;
    return viewer;
}

static void on_closed(uv_handle_t *timer) {
    free(timer->data);
}

void viewer_close(viewer *viewer) {
    on_idle(&viewer->idle_timer);
    uv_close((uv_handle_t *)&viewer->idle_timer, on_closed);
}

// ---- Routes -------------------------------------------------------------------------------------

/// Returns NULL if the request has been refused.
static recorder *recorder_for(http_request *request) {
    if (!http_check_key(request)) return NULL;
    recorder *recorder = http_service(request)->recorder;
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
    showing wanted = {
        .viewer = recorder->viewer, .request = request, .wants_clip = strcmp(rest, "/states") == 0};
    const bool wants_file = strcmp(rest, RECORDING_SUFFIX) == 0;
    if (!archive_is_id(path, length) || !(wants_file || wanted.wants_clip || !*rest)) {
        http_fail(request, 404, "there is no such recording");
    } else if (wants_file) {
        http_send_file(request, recorder->folder.data, path, "application/octet-stream");
    } else if (!wanted.wants_clip || read_clip(request, &wanted.clip)) {
        memcpy(wanted.id, path, length);
        enqueue(wanted);
    }
}
