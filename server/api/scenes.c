// Scenes that a client brings, checked or imported under the limits that `join` would apply. The
// scene editor is built on these routes.
#include "server/api/handlers.h"

#include "protocol/haxball/stadium.h"
#include "protocol/scene/scene.h"
#include "protocol/scene/warnings.h"

#include <stdlib.h>
#include <string.h>

/// A job keeps its request's body even if the client goes, so their number needs a limit.
enum { JOBS_MAX = 16 };

typedef struct scene_job {
    carom_scene_limits limits;
    int status;
    buffer answer;
} scene_job;

// ---- On a worker --------------------------------------------------------------------------------

static error_code code_of(const json_error *error) {
    if (error->over_limit) return ERROR_OVER_LIMIT;
    return error->line > 0 ? ERROR_BAD_JSON : ERROR_BAD_MESSAGE;
}

static void refuse_scene(scene_job *job, const json_error *error) {
    buffer *out = &job->answer, message = {0};
    json_error_describe(&message, error);
    job->status = 422;
    buffer_printf(out,
                  "{\"type\":\"error\",\"code\":\"%s\",\"message\":", error_name(code_of(error)));
    json_append_string(out, message.failed ? error->cause : message.data);
    buffer_release(&message);
    if (*error->place) {
        buffer_puts(out, ",\"place\":");
        json_append_string(out, error->place);
    }
    if (error->line > 0)
        buffer_printf(out, ",\"line\":%zu,\"column\":%zu", error->line, error->column);
    buffer_puts(out, "}\n");
}

static void check_scene(http_request *request, void *data) {
    scene_job *job = data;
    size_t size = 0;
    const char *text = http_body(request, &size);
    carom_model scene;
    json_error error;
    if (scene_parse(text, size, &job->limits, &scene, &error)) {
        scene_warnings warnings;
        scene_find_warnings(&scene, &warnings);
        carom_model_release(&scene);
        buffer_puts(&job->answer, "{\"ok\":true");
        if (warnings.count > 0) {
            buffer_puts(&job->answer, ",\"warnings\":");
            scene_append_warnings(&job->answer, &warnings);
        }
        buffer_puts(&job->answer, "}\n");
    } else {
        refuse_scene(job, &error);
    }
}

/// Appends each line as a JSON string, and spoils `lines` in doing so.
static void append_lines(buffer *out, buffer *lines) {
    char *line = lines->data;
    for (char *end; line && (end = strchr(line, '\n')); line = end + 1) {
        if (line != lines->data) buffer_puts(out, ",");
        *end = '\0';
        json_append_string(out, line);
    }
    out->failed |= lines->failed;
}

static void import_stadium(http_request *request, void *data) {
    scene_job *job = data;
    size_t size = 0;
    const char *text = http_body(request, &size);
    carom_model scene;
    json_error error;
    buffer *out = &job->answer, warnings = {0};
    if (stadium_import(text, size, http_query(request, "bats") ? STADIUM_BATS : STADIUM_RUNNERS,
                       &job->limits, &scene, &warnings, &error)) {
        buffer_puts(out, "{\"warnings\":[");
        append_lines(out, &warnings);
        buffer_puts(out, "],\"scene\":");
        scene_append(out, &scene, CAROM_SCENE_READABLE);
        buffer_puts(out, "}\n");
        carom_model_release(&scene);
    } else {
        refuse_scene(job, &error);
    }
    buffer_release(&warnings);
}

// ---- On the loop --------------------------------------------------------------------------------

static void finish_job(http_request *request, void *data) {
    scene_job *job = data;
    api_of(request)->scene_jobs -= 1;
    http_respond_buffer(request, job->status, TYPE_JSON, &job->answer);
    free(job);
}

static void start_job(http_request *request, http_step *work) {
    if (!api_check_key(request)) return;
    const carom_scene_limits limits = hub_scene_limits(hub_of(request));
    if (limits.things == 0) {
        http_refuse(request, 403, ERROR_OVER_LIMIT, "this server takes no scene objects");
        return;
    }
    scene_job *job = api_of(request)->scene_jobs < JOBS_MAX ? malloc(sizeof *job) : NULL;
    if (!job) {
        http_add_header(request, "Retry-After", "1");
        http_refuse(request, 503, ERROR_SERVER_BUSY, "the server is busy with other scenes");
        return;
    }
    *job = (scene_job){.limits = limits, .status = 200};
    api_of(request)->scene_jobs += 1;
    http_compute(request, work, finish_job, job);
}

void post_check(http_request *request) {
    start_job(request, check_scene);
}

void post_import(http_request *request) {
    start_job(request, import_stadium);
}

void get_schema(http_request *request) {
    buffer body = {0};
    scene_append_schema(&body);
    http_respond_buffer(request, 200, TYPE_JSON, &body);
}
