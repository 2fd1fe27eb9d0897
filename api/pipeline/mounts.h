/* What the API needs of the sources that the operator has mounted (docs/sources.md).
 *
 * The source "era" owns that name and all that start with "era.". They are read-only variables. */
#pragma once

#include "api/pipeline/gate.h"
#include "core/state/mounted.h"

/* A name that a request reads. */
typedef struct MountedName {
    const char *name;
    size_t mount;

    /* A program has it only as an attribute, so if a shorter name is an array then it is that
     * array's, as in era.air.shape. */
    bool is_attribute;
    Mounted found;
} MountedName;

typedef struct ListedArray {
    const char *name;
    const char *entry; /* in JSON */
} ListedArray;

typedef struct MountListing {
    ListedArray *arrays; /* in order of name */
    size_t count;
    const char *problems[MAX_MOUNTS]; /* for each source, why it has no arrays here; else NULL */
} MountListing;

/* Its functions are for a compute thread, and give up its slot while they wait. What they give
 * lives in the task's arena. */
typedef struct Mounts {
    const char *names[MAX_MOUNTS];
    size_t count;

    /* Fills in what is found under each name. They belong to one source, and are in order. */
    bool (*open)(struct Mounts *mounts, Task *task, MountedName *names, size_t count);

    /* It waits only briefly for any source. */
    bool (*list)(struct Mounts *mounts, Task *task, MountListing *listing);

    Gate gate;
} Mounts;

/* One request's use of them. */
typedef struct MountUse {
    MountedName *names; /* by source, and then by name */
    size_t count;
    GateTicket ticket;
    bool lists;
    MountListing *listing;
} MountUse;

/* Whether a name is `owner`, or starts with that and a dot. */
static inline bool name_is_under(const char *name, const char *owner) {
    size_t length = strlen(owner);
    return strncmp(name, owner, length) == 0 && (!name[length] || name[length] == '.');
}

/* The position of the source that owns a variable's name, or else their count. */
static inline size_t mount_of(const Mounts *mounts, const char *name) {
    size_t mount = 0;
    while (mount < mounts->count && !name_is_under(name, mounts->names[mount]))
        mount++;
    return mount;
}

/* `mounts` may be NULL. */
static inline bool is_mounted_name(const Mounts *mounts, const char *name) {
    return mounts && mount_of(mounts, name) < mounts->count;
}
