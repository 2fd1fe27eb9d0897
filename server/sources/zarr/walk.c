/* Names come from listing each group's folder or, where that cannot be done, from the consolidated
 * metadata. That may be out of date, so each array's own metadata is read either way. */
#include "server/sources/zarr/walk.h"

#include "server/sources/fetch/url.h"
#include "server/sources/zarr/node.h"

#include <stdlib.h>

enum { MAX_NODES = 20000, NODES_AT_ONCE = 32 };

typedef struct Walk {
    Task *task;
    Fetcher *fetcher;
    int format;
    bool is_consolidated; /* so every path is known from the start */

    const char **paths; /* at which there may be nodes */
    size_t path_count, path_capacity;
    DatasetArray *arrays;
    size_t array_count, array_capacity;
} Walk;

static bool add_path(Walk *walk, const char *path) {
    if (!path || !*path || !node_path_is_valid(path))
        return path != NULL;
    if (walk->path_count == MAX_NODES)
        return task_fail(walk->task, ERROR_TOO_LARGE, NULL,
                         "the source has over %d arrays and groups, too many to list. Each can "
                         "still be read by its name",
                         MAX_NODES);
    walk->paths = task_grow(walk->task, walk->paths, walk->path_count, &walk->path_capacity,
                            sizeof *walk->paths);
    if (walk->paths)
        walk->paths[walk->path_count++] = path;
    return walk->paths != NULL;
}

/* Format 3 has an entry for each node, and format 2 one for each document. */
static bool add_consolidated_paths(Walk *walk, json_t *entries) {
    static const char suffix[] = "/.zarray";
    walk->is_consolidated = true;
    const char *key;
    json_t *value;
    json_object_foreach (entries, key, value) {
        size_t length = strlen(key);
        if (walk->format == 2) {
            length -= min_size(length, strlen(suffix));
            if (strcmp(key + length, suffix) != 0)
                continue;
        }
        if (!add_path(walk, task_copy_string(walk->task, key, length)))
            return false;
    }
    return true;
}

static bool read_consolidated(Walk *walk, const Node *root, const Fetch *listing) {
    json_t *whole = json_object_get(root->metadata.document, "consolidated_metadata");
    if (walk->format != 3) {
        Fetch *fetch = node_fetch(root, walk->task, ".zmetadata");
        if (!fetch || !fetch_await(walk->task, fetch) ||
            (fetch->outcome == FETCH_FAILED && !fetch_finish(walk->task, fetch)) ||
            (fetch->outcome == FETCH_FOUND &&
             !(whole = metadata_parse(walk->task, fetch->key, fetch_text(fetch)))))
            return false;
    }
    json_t *entries = json_object_get(whole, "metadata");
    if (!json_is_object(entries) && root->kind == NO_NODE)
        return fail_no_store(walk->task);
    if (!json_is_object(entries))
        return task_fail(walk->task, ERROR_BAD_SOURCE, NULL,
                         "%s. Its arrays can be read by name, but listing them needs consolidated "
                         "metadata, which zarr.consolidate_metadata writes",
                         listing->task.error.detail);
    walk->format = walk->format == 3 ? 3 : 2;
    return add_consolidated_paths(walk, entries);
}

static bool add_members(Walk *walk, const Node *group) {
    FetchRequest request = {group->prefix, MAX_METADATA_BYTES, .is_listing = true};
    Fetch *listing = fetch_start_in_arena(walk->task, walk->fetcher, &request);
    if (!listing || !fetch_await(walk->task, listing))
        return false;
    if (listing->outcome == FETCH_DENIED && !*group->path)
        return read_consolidated(walk, group, listing);
    if (!fetch_finish(walk->task, listing))
        return false;
    Text names = listing->outcome == FETCH_FOUND ? fetch_text(listing) : text_of("");
    for (size_t at = 0; at < names.length; at += strlen(names.bytes + at) + 1)
        if (!add_path(walk, URL_JOIN(walk->task, group->prefix, names.bytes + at)))
            return false;
    return true;
}

static bool add_array(Walk *walk, const DatasetArray *array) {
    walk->arrays = task_grow(walk->task, walk->arrays, walk->array_count, &walk->array_capacity,
                             sizeof *walk->arrays);
    if (walk->arrays)
        walk->arrays[walk->array_count++] = *array;
    return walk->arrays != NULL;
}

/* After a failure: clears the error if the store's contents caused it, and else is false. */
static bool pass_over_damage(Task *task) {
    if (task->error.code != ERROR_BAD_SOURCE)
        return false;
    task_clear_error(task);
    return true;
}

/* An array whose chunks cannot be read is still listed. */
static bool note_chunk(const Metadata *metadata, DatasetArray *array) {
    Task *task = metadata->task;
    Layout layout;
    if (tensor_count(&array->tensor) == 0)
        return true;
    if (!metadata_layout(metadata, &array->tensor.shape, &layout))
        return pass_over_damage(task);
    size_t size = (size_t)layout.grid.chunk.rank * sizeof *array->chunk;
    int64_t *chunk = task_allocate_raw(task, size);
    return chunk && (array->chunk = memcpy(chunk, layout.grid.chunk.dims, size));
}

static bool add_node(Walk *walk, const Node *node) {
    DatasetArray array = {node->path};
    if (node->kind == ARRAY_NODE)
        return metadata_describe(&node->metadata, &array) && note_chunk(&node->metadata, &array) &&
               add_array(walk, &array);
    return node->kind == NO_NODE || walk->is_consolidated || add_members(walk, node);
}

/* One bad node does not hide the others. Reading it says what is wrong. */
static bool visit(Walk *walk, Node *node) {
    return (node_finish(node, walk->task) && add_node(walk, node)) || pass_over_damage(walk->task);
}

static bool visit_paths(Walk *walk) {
    Node nodes[NODES_AT_ONCE];
    for (size_t first = 0, count; first < walk->path_count; first += count) {
        count = min_size(NODES_AT_ONCE, walk->path_count - first);
        for (size_t i = 0; i < count; i++)
            if (!node_start(&nodes[i], walk->task, walk->fetcher, walk->paths[first + i],
                            walk->format))
                return false;
        for (size_t i = 0; i < count; i++)
            if (!task_continues(walk->task) || !visit(walk, &nodes[i]))
                return false;
    }
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const DatasetArray *)a)->name, ((const DatasetArray *)b)->name);
}

bool walk_store(Task *task, Fetcher *fetcher, DatasetArray **arrays, size_t *count) {
    Node root;
    if (!node_start(&root, task, fetcher, "", ANY_FORMAT) || !node_finish(&root, task))
        return false;
    Walk walk = {task, fetcher, root.metadata.format};
    if (!(root.kind == ARRAY_NODE ? add_node : add_members)(&walk, &root) || !visit_paths(&walk))
        return false;
    if (walk.array_count == 0 && root.kind == NO_NODE)
        return fail_no_store(task);
    if (walk.array_count > 0)
        qsort(walk.arrays, walk.array_count, sizeof *walk.arrays, compare_names);
    *arrays = walk.arrays;
    *count = walk.array_count;
    return true;
}
