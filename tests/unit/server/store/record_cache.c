/* The SQLite store's copies of records, in the orders that racing threads could reach them. */
#include "server/store/sqlite/record_cache.h"
#include "tests/support/check.h"

#include <stdlib.h>

static void offer(RecordCache *record_cache, uint64_t snapshot, int64_t version) {
    record_cache_put(record_cache, snapshot,
                     &(Record){RECORD_VARIABLE, "v", version, .value = {"", 0}});
}

/* 0 if there is no copy. */
static int64_t recalled_version(RecordCache *record_cache) {
    Task task;
    task_start(&task, NULL, 0);
    Record record = {RECORD_VARIABLE, "v"};
    bool is_held = record_cache_look_up(record_cache, &task, &(Use){&record}, 1);
    task_finish(&task);
    return is_held ? record.version : 0;
}

TEST(nothing_is_recalled_or_kept_during_a_commit) {
    RecordCache *record_cache = record_cache_create();
    offer(record_cache, record_cache_snapshot(record_cache), 1);
    CHECK(recalled_version(record_cache) == 1);
    record_cache_advance(record_cache);
    CHECK(recalled_version(record_cache) == 0);
    offer(record_cache, record_cache_snapshot(record_cache), 1);
    CHECK(recalled_version(record_cache) == 0);
    record_cache_advance(record_cache);
    CHECK(recalled_version(record_cache) == 0);
    free(record_cache);
}

/* It may have read either side of the commit, so its record belongs to neither moment. */
TEST(a_reader_that_a_commit_overtook_leaves_no_copy) {
    RecordCache *record_cache = record_cache_create();
    uint64_t before = record_cache_snapshot(record_cache);
    record_cache_advance(record_cache);
    record_cache_advance(record_cache);
    offer(record_cache, record_cache_snapshot(record_cache), 2);
    offer(record_cache, before, 1);
    CHECK(recalled_version(record_cache) == 2);
    free(record_cache);
}
