/* No metadata is cached. Fetching it costs no more than asking whether it has changed. */
#include "server/sources/zarr/zarr.h"

#include "core/base/digest.h"
#include "server/sources/chunks/cache.h"
#include "server/sources/zarr/reader.h"
#include "server/sources/zarr/walk.h"

#include <stdlib.h>

typedef struct Zarr {
    Dataset dataset; /* first, so that a Dataset * is a Zarr * */
    Fetcher *fetcher;
    uint64_t token; /* tells its chunks from other stores' in the cache */
} Zarr;

static bool list(Dataset *dataset, Task *task, DatasetArray **arrays, size_t *count) {
    return walk_store(task, ((Zarr *)dataset)->fetcher, arrays, count);
}

static bool load_node(const Zarr *zarr, Task *task, const char *path, Node *node) {
    return node_start(node, task, zarr->fetcher, path, ANY_FORMAT) && node_finish(node, task);
}

/* A location that is wrong should not look like a name that is. */
static bool check_root(const Zarr *zarr, Task *task) {
    Node root;
    return load_node(zarr, task, "", &root) && (root.kind != NO_NODE || fail_no_store(task));
}

static bool give_no_elements(Task *task, Tensor *tensor) {
    bool is_kept = tensor_allocate(task, tensor) && buffer_keep(task, tensor->buffer);
    buffer_release(tensor->buffer);
    return is_kept;
}

static bool find(Dataset *dataset, Task *task, const char *name, DatasetArray *array) {
    const Zarr *zarr = (Zarr *)dataset;
    *array = (DatasetArray){0};
    if (!node_path_is_valid(name))
        return true;
    Node node;
    if (!(name = task_duplicate(task, name)) || !load_node(zarr, task, name, &node))
        return false;
    if (node.kind != ARRAY_NODE)
        return node.kind == GROUP_NODE || !*name || check_root(zarr, task);
    array->name = name;
    if (!metadata_describe(&node.metadata, array))
        return false;
    if (tensor_count(&array->tensor) == 0)
        return give_no_elements(task, &array->tensor);
    uint64_t identity =
        digest_add(digest_add(zarr->token, text_of(node.document->key)), fetch_text(node.document));
    return (array->tensor.lazy = reader_open(task, &node, &array->tensor.shape, identity)) != NULL;
}

static bool evict(Dataset *dataset) {
    (void)dataset;
    return chunk_cache_evict();
}

static void close_store(Dataset *dataset) {
    fetcher_close(((Zarr *)dataset)->fetcher);
    while (chunk_cache_evict())
        continue;
    free(dataset);
}

Dataset *zarr_open(Task *task, const char *location) {
    Zarr *zarr = malloc(sizeof *zarr);
    Fetcher *fetcher = zarr || fail_out_of_memory(task) ? fetcher_open(task, location) : NULL;
    if (!fetcher) {
        free(zarr);
        return NULL;
    }
    *zarr = (Zarr){{.list = list, .find = find, .evict = evict, .close = close_store},
                   fetcher,
                   random_token()};
    return &zarr->dataset;
}
