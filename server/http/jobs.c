// The work that handlers hand to the thread pool, or to the workers.
#include "server/http/local.h"

#include <stddef.h>

/// The pool has four threads and one queue. However many requests wait, recordings must not.
enum { RUNNING_MAX = 2 };

static void run_work(uv_work_t *job) {
    http_request *request = job->data;
    request->work(request, request->data);
}

static void start_jobs(http_server *server);

static void run_done(uv_work_t *job, int status) {
    (void)status; // Only a cancelled job fails, and none is cancelled.
    http_request *request = job->data;
    http_server *server = request->server;
    server->running_jobs -= 1;
    request->done(request, request->data);
    start_jobs(server);
}

static void start_jobs(http_server *server) {
    while (server->first_job && server->running_jobs < RUNNING_MAX) {
        http_request *request = server->first_job;
        server->first_job = request->next_job;
        server->running_jobs += 1;
        uv_queue_work(server->net.loop, &request->job, run_work, run_done);
    }
}

void http_defer(http_request *request, http_step *work, http_step *done, void *data) {
    request->work = work;
    request->done = done;
    request->data = data;
    request->job.data = request;
    request->next_job = NULL;

    http_server *server = request->server;
    *(server->first_job ? &server->last_job->next_job : &server->first_job) = request;
    server->last_job = request;
    start_jobs(server);
}

static http_request *request_of(job *computation) {
    return (http_request *)((char *)computation - offsetof(http_request, computation));
}

static void compute(job *computation, int worker) {
    (void)worker;
    http_request *request = request_of(computation);
    request->work(request, request->data);
}

static void finish_computing(job *computation) {
    http_request *request = request_of(computation);
    request->done(request, request->data);
}

void http_compute(http_request *request, http_step *work, http_step *done, void *data) {
    request->work = work;
    request->done = done;
    request->data = data;
    request->computation = (job){.work = compute, .finish = finish_computing};
    workers_submit(request->server->workers, &request->computation);
}
