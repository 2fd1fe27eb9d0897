#include "core/base/clock.h"
#include "core/runtime/aside.h"
#include "core/runtime/pool_internal.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* In seconds. */
#define TIME_SLICE 0.005
#define LONG_JOB 0.1 /* served, after which a guest gets an eighth of the time and not half */
#define SPARE_THREAD_LIFE 2.0 /* idle, while there are more threads than slots */

enum { LONG_GUEST_WEIGHT = 7 }; /* seconds owed to the residents for each of such a guest's */

/* A thread of a pool. */
typedef struct Worker {
    Pool *pool;
    pthread_cond_t wake;
    TAILQ_ENTRY(Worker) link; /* in `idle` or `started`, or in neither while it helps a loop */
    bool has_slot;

    Job *job; /* which may be freed before it returns, so what follows is kept here */
    bool wants_slot;
    atomic_bool is_guest;
    double since;  /* when it got its slot, or began to want one */
    double served; /* seconds in a slot, before that */
} Worker;

/* This thread's, while it runs a job. */
static _Thread_local Worker *current;

/* This thread's, while it helps a loop. */
static _Thread_local Worker *helper;

static void *work(void *argument);

/* The caller of each static function below holds the lock. */

static bool add_thread(Pool *pool) {
    Worker *worker = malloc(sizeof *worker);
    if (!worker)
        return false;
    *worker = (Worker){pool, PTHREAD_COND_INITIALIZER};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, POOL_STACK_SIZE);
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    if (failure) {
        free(worker);
        return false;
    }
    pool->thread_count++;
    TAILQ_INSERT_HEAD(&pool->idle, worker, link);
    return true;
}

static bool has_idle_thread(Pool *pool) {
    return !TAILQ_EMPTY(&pool->idle) || add_thread(pool);
}

/* False if the time ran out. */
static bool await_signal(Worker *worker, double seconds) {
    double whole, fraction = modf(clock_seconds() + seconds, &whole);
    struct timespec end = {(time_t)whole, (long)(fraction * 1e9)};
    return pthread_cond_clockwait(&worker->wake, &worker->pool->lock, CLOCK_MONOTONIC, &end) == 0;
}

static void give_slot(Pool *pool, Worker *worker) {
    assert(pool->free_slots > 0 && !worker->has_slot);
    pool->free_slots--;
    worker->has_slot = true;
    worker->since = clock_seconds();
    pthread_cond_signal(&worker->wake);
}

static Worker *wake_idle_thread(Pool *pool) {
    Worker *worker = TAILQ_FIRST(&pool->idle);
    TAILQ_REMOVE(&pool->idle, worker, link);
    give_slot(pool, worker);
    return worker;
}

static void start_first_job(Pool *pool) {
    Worker *worker = wake_idle_thread(pool);
    worker->job = pool->first_job;
    if (!(pool->first_job = worker->job->next))
        pool->last_job = &pool->first_job;
    worker->is_guest = pool->started_count++ >= pool->slots;
    worker->served = 0;
    TAILQ_INSERT_TAIL(&pool->started, worker, link);
}

/* The more a job has had, the longer it stands back for others. Yet its time always comes. */
static double due_time(const Pool *pool, const Worker *worker) {
    return worker->since + worker->served * (double)pool->started_count;
}

static Worker *first_due(const Pool *pool, bool among_guests) {
    Worker *first = NULL;
    for (Worker *worker = TAILQ_FIRST(&pool->started); worker; worker = TAILQ_NEXT(worker, link))
        if (worker->wants_slot && worker->is_guest == among_guests &&
            (!first || due_time(pool, worker) < due_time(pool, first)))
            first = worker;
    return first;
}

/* A short guest may run on credit, so it does not wait while a long one's debt is paid. */
static bool is_residents_turn(const Pool *pool, double guest_served) {
    return pool->owed_to_residents >
           (guest_served > LONG_JOB ? 0 : (LONG_GUEST_WEIGHT - 1) * TIME_SLICE);
}

/* Gives a free slot to a job that waits. False if none can have it. */
static bool schedule_job(Pool *pool) {
    Worker *resident = first_due(pool, false), *guest = first_due(pool, true);
    if (resident && guest && is_residents_turn(pool, guest->served))
        guest = NULL;
    Worker *next = guest ? guest : resident;
    Job *job = pool->started_count < pool->slots + pool->max_guests ? pool->first_job : NULL;
    bool is_job_first = job && !(resident && is_residents_turn(pool, 0)) &&
                        (!guest || job->queued_at < due_time(pool, guest)) && has_idle_thread(pool);
    if (is_job_first) {
        start_first_job(pool);
    } else if (next) {
        next->wants_slot = false;
        give_slot(pool, next);
    } else {
        return false;
    }
    pool->waiting--;
    return true;
}

static void schedule(Pool *pool) {
    while (pool->free_slots > 0 && pool->waiting > 0 && schedule_job(pool))
        continue;
}

void pool_wake_helpers(Pool *pool, size_t count) {
    for (; count > 0 && pool->free_slots > 0 && has_idle_thread(pool); count--)
        wake_idle_thread(pool);
}

static void release_slot(Pool *pool, Worker *worker) {
    assert(worker->has_slot);
    worker->has_slot = false;
    pool->free_slots++;
    schedule(pool);
    pool_wake_helpers(pool, loops_want_help(pool));
}

/* Neither side may save up more than one time slice earns. */
static void end_time_slice(Pool *pool, Worker *worker) {
    double now = clock_seconds(), seconds = now - worker->since;
    double weight = !worker->is_guest ? -1 : worker->served > LONG_JOB ? LONG_GUEST_WEIGHT : 1;
    double owed = pool->owed_to_residents + weight * seconds;
    pool->owed_to_residents = fmax(-TIME_SLICE, fmin(owed, LONG_GUEST_WEIGHT * TIME_SLICE));
    worker->served += seconds;
    worker->since = now;
}

static void ask_for_slot(Pool *pool, Worker *worker) {
    worker->wants_slot = true;
    worker->since = clock_seconds();
    pool->waiting++;
}

static void await_slot(Pool *pool, Worker *worker) {
    while (!worker->has_slot)
        pthread_cond_wait(&worker->wake, &pool->lock);
}

void pool_leave_slot(Pool *pool) {
    if (!current || current->pool != pool)
        return;
    end_time_slice(pool, current);
    release_slot(pool, current);
}

void pool_regain_slot(Pool *pool) {
    if (!current || current->pool != pool)
        return;
    ask_for_slot(pool, current);
    schedule(pool);
    await_slot(pool, current);
}

static void promote_oldest_guest(Pool *pool) {
    Worker *guest = TAILQ_FIRST(&pool->started);
    while (guest && !guest->is_guest)
        guest = TAILQ_NEXT(guest, link);
    if (guest) {
        guest->is_guest = false;
        pthread_cond_signal(&guest->wake);
    }
}

static void run_job(Pool *pool, Worker *worker) {
    pthread_mutex_unlock(&pool->lock);
    current = worker;
    worker->job->run(worker->job);
    current = NULL;
    pthread_mutex_lock(&pool->lock);
    worker->job = NULL;
    end_time_slice(pool, worker);
    TAILQ_REMOVE(&pool->started, worker, link);
    pool->started_count--;
    if (!worker->is_guest)
        promote_oldest_guest(pool);
}

/* False if the thread should end instead. */
static bool await_work(Pool *pool, Worker *worker) {
    while (!worker->has_slot && !pool->is_closing) {
        if (pool->thread_count <= pool->slots)
            pthread_cond_wait(&worker->wake, &pool->lock);
        else if (!await_signal(worker, SPARE_THREAD_LIFE) && pool->thread_count > pool->slots)
            break;
    }
    return worker->has_slot;
}

static void help_loops(Pool *pool, Worker *worker) {
    helper = worker;
    loops_help(pool);
    helper = NULL;
}

/* It frees the lock. Each thread joins the one that ended before it, and pool_destroy the last, so
 * that none is still in a library's thread-local destructors when the process exits. */
static void take_place_of_last_ended(Pool *pool) {
    pthread_t earlier = pool->last_ended;
    bool has_earlier = pool->has_ended_thread;
    pool->last_ended = pthread_self();
    pool->has_ended_thread = true;
    pthread_mutex_unlock(&pool->lock);
    if (has_earlier)
        pthread_join(earlier, NULL);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    while (await_work(pool, worker)) {
        if (worker->job)
            run_job(pool, worker);
        else
            help_loops(pool, worker);
        TAILQ_INSERT_HEAD(&pool->idle, worker, link); /* so further work needs no other thread */
        if (worker->has_slot)
            release_slot(pool, worker);
    }
    TAILQ_REMOVE(&pool->idle, worker, link);
    pthread_cond_destroy(&worker->wake);
    free(worker);
    pool->thread_count--;
    pthread_cond_signal(&pool->thread_ended);
    take_place_of_last_ended(pool);
    return NULL;
}

Pool *pool_create(size_t slots) {
    Pool *pool = malloc(sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (Pool){.slots = slots,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .helper_left = PTHREAD_COND_INITIALIZER,
                   .thread_ended = PTHREAD_COND_INITIALIZER,
                   .free_slots = slots,
                   .last_job = &pool->first_job};
    TAILQ_INIT(&pool->idle);
    TAILQ_INIT(&pool->started);
    pthread_mutex_lock(&pool->lock);
    while (pool->thread_count < slots && add_thread(pool))
        continue;
    bool is_whole = pool->thread_count == slots;
    pthread_mutex_unlock(&pool->lock);
    if (is_whole)
        return pool;
    pool_destroy(pool);
    return NULL;
}

void pool_allow_guests(Pool *pool, size_t count) {
    pool->max_guests = count;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    for (Worker *worker = TAILQ_FIRST(&pool->idle); worker; worker = TAILQ_NEXT(worker, link))
        pthread_cond_signal(&worker->wake);
    while (pool->thread_count > 0)
        pthread_cond_wait(&pool->thread_ended, &pool->lock);
    assert(pool->waiting == 0 && pool->free_slots == pool->slots);
    pthread_mutex_unlock(&pool->lock);
    if (pool->has_ended_thread)
        pthread_join(pool->last_ended, NULL);
    pthread_cond_destroy(&pool->helper_left);
    pthread_cond_destroy(&pool->thread_ended);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_submit(Pool *pool, Job *job) {
    job->next = NULL;
    job->queued_at = clock_seconds();
    pthread_mutex_lock(&pool->lock);
    *pool->last_job = job;
    pool->last_job = &job->next;
    pool->waiting++;
    schedule(pool);
    pthread_mutex_unlock(&pool->lock);
}

size_t pool_queued(const Pool *pool) {
    return pool->waiting;
}

void pool_yield(void) {
    Worker *worker = current;
    if (!worker || worker->pool->waiting == 0 || clock_seconds() - worker->since < TIME_SLICE)
        return;
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    end_time_slice(pool, worker);
    ask_for_slot(pool, worker);
    release_slot(pool, worker);
    await_slot(pool, worker);
    pthread_mutex_unlock(&pool->lock);
}

void pool_sleep(double seconds) {
    if (!current) {
        usleep((useconds_t)(seconds * 1e6));
        return;
    }
    Pool *pool = current->pool;
    pthread_mutex_lock(&pool->lock);
    pool_leave_slot(pool);
    await_signal(current, seconds);
    pool_regain_slot(pool);
    pthread_mutex_unlock(&pool->lock);
}

/* A helper does not take its slot back. It ends with its loop, whose other pieces are as long. */
bool pool_run_aside(bool (*function)(void *context), void *context) {
    Worker *job = current, *worker = job ? job : helper;
    if (!worker || !worker->has_slot)
        return function(context);
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    if (job)
        end_time_slice(pool, worker);
    release_slot(pool, worker);
    pthread_mutex_unlock(&pool->lock);
    current = NULL;
    bool result = function(context);
    current = job;
    pthread_mutex_lock(&pool->lock);
    pool_regain_slot(pool);
    pthread_mutex_unlock(&pool->lock);
    return result;
}

size_t pool_slots(const Pool *pool) {
    return pool ? pool->slots : 1;
}

bool pool_is_guest(void) {
    return current && current->is_guest;
}

bool pool_is_long(void) {
    return current && current->served + (clock_seconds_roughly() - current->since) > LONG_JOB;
}
