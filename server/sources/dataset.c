#include "server/sources/dataset.h"

#include "core/runtime/aside.h"

typedef struct Query {
    Dataset *dataset;
    Task *task;
    const char *name;
    DatasetArray *arrays;
    size_t count;
} Query;

static bool find(void *context) {
    Query *query = context;
    return query->dataset->find(query->dataset, query->task, query->name, query->arrays);
}

bool dataset_find(Dataset *dataset, Task *task, const char *name, DatasetArray *array) {
    *array = (DatasetArray){0};
    return pool_run_aside(find, &(Query){dataset, task, name, array});
}

static bool list(void *context) {
    Query *query = context;
    return query->dataset->list(query->dataset, query->task, &query->arrays, &query->count);
}

bool dataset_list_if_possible(Dataset *dataset, Task *task, DatasetArray **arrays, size_t *count) {
    Query query = {dataset, task};
    bool done = pool_run_aside(list, &query);
    *arrays = query.arrays;
    *count = done ? query.count : 0;
    if (!done && (task->error.code == ERROR_BAD_SOURCE || task->error.code == ERROR_TOO_LARGE))
        task_clear_error(task);
    return task_continues(task);
}
