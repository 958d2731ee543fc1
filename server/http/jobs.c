// The work that handlers hand to the thread pool.
#include "server/http/exchange.h"

/// The pool has four threads and one queue. However many requests wait, recordings must not.
enum { RUNNING_MAX = 2 };

static void run_work(uv_work_t *job) {
    http_request *request = job->data;
    request->work(request, request->data);
}

static void start_jobs(net_service *service);

static void run_done(uv_work_t *job, int status) {
    (void)status; // Only a cancelled job fails, and none is cancelled.
    http_request *request = job->data;
    net_service *service = request->service;
    service->jobs.running -= 1;
    request->done(request, request->data);
    start_jobs(service);
}

static void start_jobs(net_service *service) {
    http_jobs *jobs = &service->jobs;
    while (jobs->first && jobs->running < RUNNING_MAX) {
        http_request *request = jobs->first;
        jobs->first = request->next_job;
        jobs->running += 1;
        uv_queue_work(service->loop, &request->job, run_work, run_done);
    }
}

void http_defer(http_request *request, http_step *work, http_step *done, void *data) {
    request->work = work;
    request->done = done;
    request->data = data;
    request->job.data = request;
    request->next_job = NULL;

    http_jobs *jobs = &request->service->jobs;
    *(jobs->first ? &jobs->last->next_job : &jobs->first) = request;
    jobs->last = request;
    start_jobs(request->service);
}
