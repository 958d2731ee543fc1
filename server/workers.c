// The queue belongs to the loop, which hands each job to a worker that is free. So a worker shares
// only its own slot with the loop, and holds no lock that the loop could have to wait for.
#include "server/workers.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#ifdef __APPLE__
#include <pthread/qos.h>
#endif

/// Beside the loop a worker then gets a tenth of a core, and it does not starve on a busy machine.
enum { NICENESS = 10 };

/// The worker and the loop take turns with this: each posts the other's semaphore when it is done.
typedef struct worker {
    worker_pool *pool;
    uv_thread_t thread;
    uv_sem_t workers_turn, loops_turn;
    job *job;                        ///< NULL while it is free.
    void (*function)(void *context); ///< What it asks of the loop, or NULL once the job is done.
    void *context;
} worker;

struct worker_pool {
    /// A byte in this pipe wakes the loop. With a uv_async_t, a loop that has just preempted the
    /// sender spins and yields until that has run again, which at a worker's priority takes long.
    uv_file bell[2];
    uv_poll_t wake_up;

    TAILQ_HEAD(job_queue, job) queue; ///< The one that has had the least time is first.
    uint64_t served_ns;               ///< Of the job that was last started.
    int count, busy;
    worker workers[];
};

/// Code that is called back from a library, as a script's commands are, is given no worker.
static _Thread_local worker *this_worker;

uint64_t thread_cpu_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

// ---- On a worker

static void lower_priority(void) {
#if defined __linux__
    // Linux keeps a niceness for each thread. Other systems would lower the whole process.
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
#elif defined __APPLE__
    pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
#endif
}

/// If the pipe is full, the loop is about to wake anyway.
static void wake_loop(const worker_pool *pool) {
    (void)!write(pool->bell[1], "", 1);
}

static void pass_turn(worker *self, void (*function)(void *), void *context) {
    self->function = function;
    self->context = context;
    uv_sem_post(&self->loops_turn);
    wake_loop(self->pool);
    uv_sem_wait(&self->workers_turn);
}

void run_on_loop(void (*function)(void *context), void *context) {
    if (this_worker) {
        pass_turn(this_worker, function, context);
    } else {
        function(context);
    }
}

static void work(void *argument) {
    worker *self = this_worker = argument;
    lower_priority();
    uv_sem_wait(&self->workers_turn);
    while (self->job) {
        const uint64_t start_ns = thread_cpu_ns();
        self->job->work(self->job, (int)(self - self->pool->workers));
        self->job->cpu_ns = thread_cpu_ns() - start_ns;
        pass_turn(self, NULL, NULL);
    }
}

// ---- On the loop

/// Passing NULL finds a worker that is free.
static worker *worker_with(worker_pool *pool, const job *job) {
    worker *found = pool->workers;
    while (found->job != job) found++;
    return found;
}

static void start_jobs(worker_pool *pool) {
    for (job *job; pool->busy < pool->count && (job = TAILQ_FIRST(&pool->queue));) {
        TAILQ_REMOVE(&pool->queue, job, in_queue);
        job->stage = JOB_IDLE;
        if (job->start && !job->start(job)) continue;
        job->stage = JOB_RUNNING;
        pool->served_ns = job->served_ns;
        pool->busy++;
        uv_ref((uv_handle_t *)&pool->wake_up);
        worker *free_worker = worker_with(pool, NULL);
        free_worker->job = job;
        uv_sem_post(&free_worker->workers_turn);
    }
    if (pool->busy == 0) uv_unref((uv_handle_t *)&pool->wake_up);
}

static void take_turn(worker *worker) {
    if (worker->function) {
        worker->function(worker->context);
        uv_sem_post(&worker->workers_turn);
        return;
    }
    job *job = worker->job;
    worker->job = NULL;
    worker->pool->busy--;
    job->stage = JOB_IDLE;
    job->served_ns += job->cpu_ns;
    job->finish(job);
}

static void on_wake_up(uv_poll_t *wake_up, int status, int events) {
    (void)status, (void)events;
    worker_pool *pool = wake_up->data;
    char rings[WORKERS_MAX];
    (void)!read(pool->bell[0], rings, sizeof rings);
    for (worker *each = pool->workers; each < pool->workers + pool->count; each++) {
        if (each->job && uv_sem_trywait(&each->loops_turn) == 0) take_turn(each);
    }
    start_jobs(pool);
}

// Start-time fair queueing: a job that has been away gets no credit for that, but goes ahead of
// those that have just had their turn.
void workers_submit(worker_pool *pool, job *job) {
    assert(job->stage == JOB_IDLE && "a job is submitted once at a time");
    job->stage = JOB_QUEUED;
    if (job->served_ns < pool->served_ns) job->served_ns = pool->served_ns;
    struct job *next = TAILQ_FIRST(&pool->queue);
    while (next && next->served_ns <= job->served_ns) next = TAILQ_NEXT(next, in_queue);
    if (next) {
        TAILQ_INSERT_BEFORE(next, job, in_queue);
    } else {
        TAILQ_INSERT_TAIL(&pool->queue, job, in_queue);
    }
    start_jobs(pool);
}

void workers_recall(worker_pool *pool, job *job) {
    while (job->stage == JOB_RUNNING) {
        worker *worker = worker_with(pool, job);
        uv_sem_wait(&worker->loops_turn);
        take_turn(worker);
        wake_loop(pool); // The next job starts there.
    }
    if (job->stage == JOB_QUEUED) TAILQ_REMOVE(&pool->queue, job, in_queue);
    job->stage = JOB_IDLE;
}

// ---- Life cycle

int workers_default_count(void) {
    const unsigned cores = uv_available_parallelism();
    return cores < 2 ? 2 : cores > WORKERS_MAX ? WORKERS_MAX : (int)cores;
}

int workers_count(const worker_pool *pool) {
    return pool ? pool->count : 0;
}

static bool add_worker(worker_pool *pool) {
    worker *added = &pool->workers[pool->count];
    added->pool = pool;
    if (uv_sem_init(&added->workers_turn, 0) != 0) return false;
    if (uv_sem_init(&added->loops_turn, 0) == 0) {
        if (uv_thread_create(&added->thread, work, added) == 0) {
            pool->count++;
            return true;
        }
        uv_sem_destroy(&added->loops_turn);
    }
    uv_sem_destroy(&added->workers_turn);
    return false;
}

static void close_bell(const worker_pool *pool) {
    close(pool->bell[0]);
    close(pool->bell[1]);
}

static bool open_bell(worker_pool *pool, uv_loop_t *loop) {
    if (uv_pipe(pool->bell, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE) != 0) return false;
    if (uv_poll_init(loop, &pool->wake_up, pool->bell[0]) != 0) {
        close_bell(pool);
        return false;
    }
    pool->wake_up.data = pool;
    uv_poll_start(&pool->wake_up, UV_READABLE, on_wake_up);
    uv_unref((uv_handle_t *)&pool->wake_up);
    return true;
}

worker_pool *workers_create(uv_loop_t *loop, int count) {
    worker_pool *pool = calloc(1, sizeof *pool + (size_t)count * sizeof(worker));
    if (!pool || !open_bell(pool, loop)) {
        free(pool);
        return NULL;
    }
    TAILQ_INIT(&pool->queue);
    while (pool->count < count) {
        if (add_worker(pool)) continue;
        workers_destroy(pool);
        return NULL;
    }
    return pool;
}

void workers_destroy(worker_pool *pool) {
    if (!pool) return;
    assert(pool->busy == 0 && "run the loop until every job has finished");
    for (worker *each = pool->workers; each < pool->workers + pool->count; each++) {
        uv_sem_post(&each->workers_turn);
        uv_thread_join(&each->thread);
        uv_sem_destroy(&each->workers_turn);
        uv_sem_destroy(&each->loops_turn);
    }
    uv_close((uv_handle_t *)&pool->wake_up, NULL);
    uv_run(pool->wake_up.loop, UV_RUN_NOWAIT);
    close_bell(pool);
    free(pool);
}
