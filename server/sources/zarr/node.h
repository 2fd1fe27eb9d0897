/* A node is an array or a group, and is known by the documents of metadata under its path. */
#pragma once

#include "server/sources/fetch/fetch.h"
#include "server/sources/zarr/metadata/metadata.h"

enum { MAX_NODE_PATH = 900, ANY_FORMAT = 0 };

typedef enum NodeKind { NO_NODE, GROUP_NODE, ARRAY_NODE } NodeKind;

/* It lives in the task's arena. */
typedef struct Node {
    Fetcher *fetcher;
    const char *path;                        /* empty for the root */
    const char *prefix;                      /* of the keys under it */
    Fetch *format_3, *format_2, *attributes; /* NULL if not asked for */

    /* Set by node_finish. */
    NodeKind kind;
    Metadata metadata;
    const Fetch *document; /* that the metadata came from */
} Node;

/* Whether it is a path at which there could be a node. */
bool node_path_is_valid(const char *path);

/* Starts to fetch the documents of that format, so that many nodes can be awaited together. */
bool node_start(Node *node, Task *task, Fetcher *fetcher, const char *path, int format);

bool node_finish(Node *node, Task *task);

/* Starts to fetch a document under the node. NULL on failure. */
Fetch *node_fetch(const Node *node, Task *task, const char *name);

/* Fails, for a store that has no node at its root. */
bool fail_no_store(Task *task);
