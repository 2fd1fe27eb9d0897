#include "core/runtime/pool.h"
#include "tests/support/check.h"

#include <sched.h>
#include <string.h>

enum { MAX_ITEMS = 1000 };

typedef struct Tally {
    Job job; /* first, so that a Job * is a Tally * */
    Task task;
    size_t count, grain;
    atomic_int visits[MAX_ITEMS];
    atomic_bool misshapen;
    bool done;
} Tally;

static bool visit(void *context, size_t begin, size_t end) {
    Tally *tally = context;
    if (begin % tally->grain != 0 || end != min_size(begin + tally->grain, tally->count))
        tally->misshapen = true;
    for (size_t i = begin; i < end; i++)
        tally->visits[i]++;
    return true;
}

static void visit_all(Job *job) {
    Tally *tally = (Tally *)job;
    tally->done = parallel_for(&tally->task, tally->count, tally->grain, visit, tally);
}

static bool visited_each_once(const Tally *tally) {
    for (size_t i = 0; i < MAX_ITEMS; i++)
        if (tally->visits[i] != (i < tally->count))
            return false;
    return tally->done && !tally->misshapen;
}

TEST(pieces_are_the_same_at_any_thread_count) {
    static const size_t counts[] = {0, 1, 6, 7, 8, 14, 15, MAX_ITEMS};
    for (size_t threads = 0; threads <= 5; threads++) {
        Pool *pool = threads ? pool_create(threads) : NULL;
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            Tally tally = {.task.pool = pool, .count = counts[i], .grain = 7};
            visit_all(&tally.job);
            CHECK_THAT(visited_each_once(&tally), "%zu items on %zu threads", counts[i], threads);
        }
        pool_destroy(pool);
    }
}

TEST(queued_jobs_all_run_and_share_the_threads) {
    static Tally tallies[200];
    Pool *pool = pool_create(4);
    for (size_t i = 0; i < COUNT_OF(tallies); i++) {
        tallies[i] = (Tally){{visit_all}, {pool}, MAX_ITEMS - i, 1 + i % 5};
        pool_submit(pool, &tallies[i].job);
    }
    pool_destroy(pool);
    for (size_t i = 0; i < COUNT_OF(tallies); i++)
        CHECK(visited_each_once(&tallies[i]));
}

enum { MEETING = 4 };

typedef struct Meeting {
    Task task;
    atomic_int arrived;
} Meeting;

static bool wait_for_the_rest(void *context, size_t begin, size_t end) {
    Meeting *meeting = context;
    meeting->arrived += (int)(end - begin);
    while (meeting->arrived < MEETING && task_continues(&meeting->task))
        sched_yield();
    return meeting->arrived == MEETING;
}

TEST(idle_threads_help) {
    Meeting meeting = {0};
    task_start(&meeting.task, pool_create(MEETING), 60);
    CHECK(parallel_for(&meeting.task, MEETING, 1, wait_for_the_rest, &meeting));
    pool_destroy(meeting.task.pool);
}

static bool fail_from_the_fifth(void *context, size_t begin, size_t end) {
    Tally *tally = context;
    visit(tally, begin, end);
    return begin < 4 || task_fail(&tally->task, ERROR_BAD_VALUE, NULL, "piece %zu", begin);
}

TEST(a_failed_piece_cancels_the_rest) {
    Tally tally = {.task.pool = pool_create(3), .count = MAX_ITEMS, .grain = 1};
    CHECK(!parallel_for(&tally.task, MAX_ITEMS, 1, fail_from_the_fifth, &tally));
    CHECK(tally.visits[4 + 3] == 0); /* no thread goes on after its own failure */
    task_record_error(&tally.task, ERROR_INTERNAL, NULL, "a later error");
    CHECK(tally.task.error.code == ERROR_BAD_VALUE && strstr(tally.task.error.detail, "piece"));
    pool_destroy(tally.task.pool);
}

TEST(no_piece_starts_past_the_deadline) {
    for (size_t count = 1; count <= 2; count++) {
        Tally tally = {.count = count, .grain = 1};
        task_start(&tally.task, NULL, 1);
        tally.task.started -= 2;
        visit_all(&tally.job);
        CHECK(!tally.done && tally.visits[0] == 0 && tally.task.error.code == ERROR_DEADLINE);
    }
}

/* Jobs that each go on until all have started, and count how many work at once. */
typedef struct Sharer {
    Job job; /* first, so that a Job * is a Sharer * */
    Task task;
    struct Sharing *sharing;
} Sharer;

typedef struct Sharing {
    size_t count;
    atomic_size_t started, working, most_working;
} Sharing;

static bool work_a_little(void *context, size_t begin, size_t end) {
    Sharing *sharing = context;
    size_t working = atomic_fetch_add(&sharing->working, end - begin) + (end - begin);
    if (working > sharing->most_working)
        sharing->most_working = working;
    sched_yield();
    sharing->working--;
    return true;
}

static void work_until_all_have_started(Job *job) {
    Sharer *sharer = (Sharer *)job;
    Sharing *sharing = sharer->sharing;
    for (sharing->started++; sharing->started < sharing->count;)
        if (!parallel_for(&sharer->task, 16, 1, work_a_little, sharing))
            return;
}

TEST(guests_start_beside_long_jobs_and_take_no_more_slots) {
    for (size_t slots = 1; slots <= 3; slots++) {
        Sharer sharers[12];
        Sharing sharing = {COUNT_OF(sharers)};
        Pool *pool = pool_create(slots);
        pool_allow_guests(pool, COUNT_OF(sharers) - slots);
        for (size_t i = 0; i < COUNT_OF(sharers); i++) {
            sharers[i] = (Sharer){{work_until_all_have_started}, .sharing = &sharing};
            task_start(&sharers[i].task, pool, 60);
            pool_submit(pool, &sharers[i].job);
        }
        pool_destroy(pool);
        CHECK(sharing.most_working <= slots);
        for (size_t i = 0; i < COUNT_OF(sharers); i++)
            CHECK(!sharers[i].task.failed);
    }
}
