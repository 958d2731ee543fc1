// The routes for recordings and their matches: what each takes, checked before any file is read.
#include <stdlib.h>
#include <string.h>

#include "server/api/handlers.h"
#include "server/api/viewer.h"

enum { CLIP_TICKS_DEFAULT = 600, MATCHES_DEFAULT = 50, MATCHES_MAX = 200 };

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

/// A table is of the whole recording unless it is told otherwise.
static bool read_clip(http_request *request, view_request *wanted) {
    clip_request *clip = &wanted->clip;
    clip->every = 1;
    if (!read_count(request, "from", 0, &clip->from)) return false;
    clip->to = wanted->kind == VIEW_CSV ? UINT64_MAX : clip->from + CLIP_TICKS_DEFAULT;
    return read_count(request, "to", clip->from, &clip->to) &&
           read_count(request, "every", 1, &clip->every);
}

void get_recording(http_request *request) {
    static const char *const endings[] = {[VIEW_FILE] = RECORDING_SUFFIX,
                                          [VIEW_DESCRIPTION] = "",
                                          [VIEW_STATES] = "/states",
                                          [VIEW_CSV] = ".csv"};
    if (!recorder_for(request)) return;
    const char *path = http_rest(request);
    const size_t length = strcspn(path, "./");
    view_request wanted = {.kind = VIEW_FILE};
    while (wanted.kind <= VIEW_CSV && strcmp(path + length, endings[wanted.kind]) != 0)
        wanted.kind++;
    if (!archive_is_id(path, length) || wanted.kind > VIEW_CSV) {
        http_fail(request, 404, "there is no such recording");
    } else if (wanted.kind < VIEW_STATES || read_clip(request, &wanted)) {
        memcpy(wanted.id, path, length);
        viewer_answer(api_of(request), request, &wanted);
    }
}

/// Returns a bit for each status that is asked for, or 0 if that is no status.
static unsigned read_statuses(const char *name) {
    for (unsigned i = 0; name && match_status_names[i]; i++) {
        if (strcmp(name, match_status_names[i]) == 0) return 1U << i;
    }
    return name ? 0 : ~0U;
}

void get_matches(http_request *request) {
    uint64_t limit = MATCHES_DEFAULT;
    if (!recorder_for(request) || !read_count(request, "limit", 1, &limit)) return;
    view_request wanted = {.kind = VIEW_MATCHES,
                           .matches.statuses = read_statuses(http_query(request, "status")),
                           .matches.limit = limit < MATCHES_MAX ? limit : MATCHES_MAX};
    const char *before = http_query(request, "before");
    if (before && *before && !match_cursor_parse(before, &wanted.matches.before)) {
        http_fail(request, 400, "before: expected the `next` of another page");
    } else if (wanted.matches.statuses == 0) {
        http_fail(request, 400, "status: expected finished, abandoned, unfinished or free");
    } else {
        viewer_answer(api_of(request), request, &wanted);
    }
}
