/* The SQLite store's copies of records, in the orders that racing threads could reach them. */
#include "server/store/sqlite/record_cache.h"
#include "tests/support/check.h"

#include <stdlib.h>

static void put(RecordCache *cache, uint64_t snapshot, int64_t version) {
    record_cache_put(cache, snapshot, &(Record){RECORD_VARIABLE, "v", version, .value = {"", 0}});
}

/* 0 if there is no copy. */
static int64_t cached_version(RecordCache *cache) {
    Task task;
    task_start(&task, NULL, 0);
    Record record = {RECORD_VARIABLE, "v"};
    bool is_hit = record_cache_look_up(cache, &task, &(Use){&record}, 1);
    task_finish(&task);
    return is_hit ? record.version : 0;
}

TEST(nothing_is_found_or_kept_during_a_commit) {
    RecordCache *cache = record_cache_create();
    put(cache, record_cache_snapshot(cache), 1);
    CHECK(cached_version(cache) == 1);
    record_cache_advance(cache);
    CHECK(cached_version(cache) == 0);
    put(cache, record_cache_snapshot(cache), 1);
    CHECK(cached_version(cache) == 0);
    record_cache_advance(cache);
    CHECK(cached_version(cache) == 0);
    free(cache);
}

/* It may have read either side of the commit, so its record belongs to neither snapshot. */
TEST(a_reader_that_a_commit_overtook_leaves_no_copy) {
    RecordCache *cache = record_cache_create();
    uint64_t before = record_cache_snapshot(cache);
    record_cache_advance(cache);
    record_cache_advance(cache);
    put(cache, record_cache_snapshot(cache), 2);
    put(cache, before, 1);
    CHECK(cached_version(cache) == 2);
    free(cache);
}
