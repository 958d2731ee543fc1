// Threads for work that would hold up the loop. They run at a lower priority than it does, and jobs
// that keep coming back get equal shares of their time.
//
// All of these functions are for the loop's thread, but for the last two.
#ifndef CAROM_WORKERS_H
#define CAROM_WORKERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

enum { WORKERS_MAX = 64 };

typedef struct worker_pool worker_pool;
typedef struct job job;
struct uv_loop_s;

/// Zero it, and set its functions. It must stay where it is until it is idle again.
struct job {
    /// On the loop, once a worker is free. Returns false if nothing is left to do. May be NULL.
    bool (*start)(job *job);

    /// On a worker. No two jobs run with the same `worker`, an index below the count, at once.
    void (*work)(job *job, int worker);

    /// On the loop, with the job idle: it may be freed, or submitted again.
    void (*finish)(job *job);

    enum { JOB_IDLE, JOB_QUEUED, JOB_RUNNING } stage;
    uint64_t cpu_ns; ///< What `work` last took.

    /// Its place in the queue, in the pool's virtual time. A job that carries on another's share
    /// starts with that one's.
    uint64_t served_ns;
    TAILQ_ENTRY(job) in_queue;
};

/// One for each core, and at least two, so that one long job does not hold up all the others.
int workers_default_count(void);

/// Returns NULL if there is no memory or no thread to be had. A job keeps the loop running.
worker_pool *workers_create(struct uv_loop_s *loop, int count);

/// 0 for NULL.
int workers_count(const worker_pool *pool);

/// Runs the loop once, to close. Every job must be idle.
void workers_destroy(worker_pool *pool);

/// The job must be idle. It may start at once, but never finishes before this returns.
void workers_submit(worker_pool *pool, job *job);

/// Makes a job idle. One that is queued is dropped, with no `finish`. One that is running is waited
/// for, which holds up the loop.
void workers_recall(worker_pool *pool, job *job);

/// Has the loop call `function`, and waits until it has. On the loop, it is a plain call.
void run_on_loop(void (*function)(void *context), void *context);

/// The processor time of the calling thread.
uint64_t thread_cpu_ns(void);

#endif
