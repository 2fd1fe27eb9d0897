/* The SQLite store's copies of records, in the orders that racing threads could reach them. */
#include "server/store/sqlite_record_cache.h"
#include "tests/support/check.h"

#include <stdlib.h>

static void offer(Recent *recent, uint64_t moment, int64_t version) {
    recent_keep(recent, moment, &(Record){RECORD_VARIABLE, "v", version, .value = {"", 0}});
}

/* 0 if there is no copy. */
static int64_t recalled_version(Recent *recent) {
    Task task;
    task_start(&task, NULL, 0);
    Record record = {RECORD_VARIABLE, "v"};
    bool is_held = recent_recall(recent, &task, &(Use){&record}, 1);
    task_finish(&task);
    return is_held ? record.version : 0;
}

TEST(nothing_is_recalled_or_kept_during_a_commit) {
    Recent *recent = recent_create();
    offer(recent, recent_moment(recent), 1);
    CHECK(recalled_version(recent) == 1);
    recent_advance(recent);
    CHECK(recalled_version(recent) == 0);
    offer(recent, recent_moment(recent), 1);
    CHECK(recalled_version(recent) == 0);
    recent_advance(recent);
    CHECK(recalled_version(recent) == 0);
    free(recent);
}

/* It may have read either side of the commit, so its record belongs to neither moment. */
TEST(a_reader_that_a_commit_overtook_leaves_no_copy) {
    Recent *recent = recent_create();
    uint64_t before = recent_moment(recent);
    recent_advance(recent);
    recent_advance(recent);
    offer(recent, recent_moment(recent), 2);
    offer(recent, before, 1);
    CHECK(recalled_version(recent) == 2);
    free(recent);
}
