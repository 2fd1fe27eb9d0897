/* The input is a Zarr store: objects between lines of "--", each with its key on its first line.
 * It is listed, and a sample of each array is read twice, the second time from the cache. */
#include "server/sources/zarr/zarr.h"

#include "server/sources/fetch/backend.h"
#include "tests/fuzz/fuzz.h"

#define BETWEEN "\n--\n"

enum { MAX_READ = 200 }; /* elements */

static Text store;

/* What `*rest` has before the next `mark`, which it moves past. */
static Text take_until(Text *rest, const char *mark) {
    const char *found = memmem(rest->bytes, rest->length, mark, strlen(mark));
    Text taken = {rest->bytes, found ? (size_t)(found - rest->bytes) : rest->length};
    size_t used = taken.length + (found ? strlen(mark) : 0);
    *rest = (Text){rest->bytes + used, rest->length - used};
    return taken;
}

static FetchOutcome get(Backend *backend, Fetch *fetch) {
    (void)backend;
    for (Text rest = store; rest.length > 0;) {
        Text object = take_until(&rest, BETWEEN);
        if (!text_is(take_until(&object, "\n"), fetch->key))
            continue;
        fetch->version = (ObjectVersion){1, true};
        if (fetch->request.cached.is_reliable)
            return FETCH_UNCHANGED;
        Extent wanted = fetch_extent(&fetch->request, object.length);
        return fetch_append(fetch, (Text){object.bytes + wanted.offset, wanted.length})
                   ? FETCH_FOUND
                   : FETCH_FAILED;
    }
    return FETCH_MISSING;
}

/* So that consolidated metadata is read. */
static FetchOutcome refuse_listing(Backend *backend, Fetch *fetch) {
    (void)backend;
    fetch_fail(fetch, ERROR_BAD_SOURCE, "there is no listing");
    return FETCH_DENIED;
}

static void close_nothing(Backend *backend) {
    (void)backend;
}

/* In place of the product's. */
Backend *folder_open(Task *task, const char *path) {
    (void)task, (void)path;
    static Backend backend = {get, refuse_listing, close_nothing, 1};
    return &backend;
}

/* Along a long axis it takes a few positions that are far apart. */
static Region sample_of(const Shape *shape) {
    Region region = {shape->rank};
    int64_t room = MAX_READ;
    for (int i = shape->rank; i-- > 0; room /= region.axes[i].count) {
        int64_t count = shape->dims[i] < room ? shape->dims[i] : room;
        region.axes[i] = range_of(0, shape->dims[i] / count, count);
    }
    return region;
}

static bool read_sample(Dataset *dataset, Task *task, const char *name, Tensor *block) {
    DatasetArray array;
    if (!dataset->find(dataset, task, name, &array) || !array.tensor.lazy)
        return !task->failed;
    Lazy *lazy = array.tensor.lazy;
    Region region = sample_of(&array.tensor.shape);
    *block = (Tensor){array.tensor.dtype, region_shape(&region)};
    lazy->expect(lazy, task, &region);
    return task_continues(task) && lazy->read(lazy, task, &region, block);
}

static void check_same(const Tensor *first, const Tensor *again) {
    if (first->dtype != DTYPE_STRING) {
        INSIST(memcmp(first->data, again->data, tensor_bytes(first)) == 0, "the cache differs");
        return;
    }
    const Text *texts = first->data, *others = again->data;
    for (size_t i = 0; i < tensor_count(first); i++)
        INSIST(utf8_is_valid(texts[i]) && text_equals(texts[i], others[i]), "string %zu", i);
}

static void check_array(Dataset *dataset, const char *name) {
    Task task;
    task_start(&task, NULL, 0);
    Tensor first = {0}, again = {0};
    bool is_read =
        read_sample(dataset, &task, name, &first) && read_sample(dataset, &task, name, &again);
    check_verdict(&task, is_read);
    INSIST(is_read || task.error.code == ERROR_BAD_SOURCE ||
               strstr(task.error.detail, "--max-memory"),
           "%s", task.error.detail);
    if (is_read && first.data)
        check_same(&first, &again);
    tensor_release(&first);
    tensor_release(&again);
    task_finish(&task);
}

void fuzz(Text input) {
    store = input;
    Task task;
    task_start(&task, NULL, 0);
    Dataset *dataset = zarr_open(&task, "input");
    INSIST(dataset, "%s", task.error.detail);
    DatasetArray *arrays;
    size_t count = 0;
    check_verdict(&task, dataset->list(dataset, &task, &arrays, &count));
    for (size_t i = 0; i < count; i++)
        check_array(dataset, arrays[i].name);
    task_finish(&task);
    dataset->close(dataset);
}
