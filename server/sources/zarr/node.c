#include "server/sources/zarr/node.h"

#include "server/sources/fetch/url.h"

bool node_path_is_valid(const char *path) {
    return !*path || (strlen(path) <= MAX_NODE_PATH && key_is_safe(text_of(path)));
}

Fetch *node_fetch(const Node *node, Task *task, const char *name) {
    FetchRequest request = {URL_JOIN(task, node->prefix, name), MAX_METADATA_BYTES};
    return request.key ? fetch_start_in_arena(task, node->fetcher, &request) : NULL;
}

bool node_start(Node *node, Task *task, Fetcher *fetcher, const char *path, int format) {
    *node = (Node){fetcher, path, url_folder(task, text_of(path))};
    return node->prefix &&
           (format == 2 || (node->format_3 = node_fetch(node, task, "zarr.json"))) &&
           (format == 3 || ((node->format_2 = node_fetch(node, task, ".zarray")) &&
                            (node->attributes = node_fetch(node, task, ".zattrs"))));
}

/* Takes the fetch as the node's document, if it finds one and the node has none yet. A refusal may
 * be a bucket's way to say that a key is missing, so it is only noted. */
static bool consider(Node *node, Task *task, Fetch *fetch, int format, Fetch **denied) {
    if (!fetch || node->document)
        return true;
    if (!fetch_await(task, fetch))
        return false;
    if (fetch->outcome == FETCH_DENIED && !*denied)
        *denied = fetch;
    if (fetch->outcome != FETCH_FOUND)
        return fetch->outcome != FETCH_FAILED || fetch_finish(task, fetch);
    node->document = fetch;
    node->metadata =
        (Metadata){task, fetch->key, format, metadata_parse(task, fetch->key, fetch_text(fetch))};
    return node->metadata.document != NULL;
}

static void read_format_3(Node *node) {
    const json_t *document = node->metadata.document;
    const char *type = json_string_value(json_object_get(document, "node_type"));
    node->kind = type && strcmp(type, "group") == 0 ? GROUP_NODE : ARRAY_NODE;
    node->metadata.attributes = json_object_get(document, "attributes");
}

static bool read_format_2(Node *node, Task *task) {
    Fetch *attributes = node->attributes;
    node->kind = ARRAY_NODE;
    return fetch_finish(task, attributes) && (attributes->outcome == FETCH_MISSING ||
                                              (node->metadata.attributes = metadata_parse(
                                                   task, attributes->key, fetch_text(attributes))));
}

bool node_finish(Node *node, Task *task) {
    Fetch *denied = NULL, *group = NULL;
    if (!consider(node, task, node->format_3, 3, &denied) ||
        !consider(node, task, node->format_2, 2, &denied))
        return false;
    if (node->document && node->metadata.format == 2)
        return read_format_2(node, task);
    if (node->document) {
        read_format_3(node);
        return true;
    }
    if (node->format_2 &&
        !((group = node_fetch(node, task, ".zgroup")) && consider(node, task, group, 2, &denied)))
        return false;
    node->kind = node->document ? GROUP_NODE : NO_NODE;
    return node->document || !denied || fetch_finish(task, denied);
}

bool fail_no_store(Task *task) {
    return task_fail(task, ERROR_BAD_SOURCE, NULL,
                     "the source's location holds no Zarr store: it has no zarr.json, .zgroup or "
                     ".zarray");
}
