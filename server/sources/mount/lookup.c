/* Most names are found by turning their dots into slashes. Listing a dataset may take long, so that
 * is done only for one that is not: its array may have an unusual name, or it may be misspelt. */
#include "server/sources/mount/lookup.h"

#include "api/names.h"
#include "server/sources/cf/decode.h"

#include <ctype.h>
#include <stdio.h>

const char *variable_name_of(Task *task, const char *source, const char *array) {
    char *name = task_allocate_raw(task, strlen(source) + strlen(array) + sizeof ".");
    if (!name)
        return NULL;
    char *out = stpcpy(name, source);
    if (*array)
        *out++ = '.';
    for (; *array; array++) {
        unsigned char byte = (unsigned char)*array;
        if (isalnum(byte) || byte == '-' || byte == '.')
            *out++ = *array;
        else if ((byte & 0xC0) != 0x80) /* once for each character of UTF-8 */
            *out++ = byte == '/' ? '.' : '_';
    }
    *out = '\0';
    return name;
}

bool is_plain_name(const char *array) {
    while (isalnum((unsigned char)*array) || (*array && strchr("_-/", *array)))
        array++;
    return !*array;
}

typedef struct Lookup {
    Dataset *dataset;
    const char *source;
    Task *task;
    MountedName *names;
    size_t count;

    bool is_listed;
    DatasetArray *listed;
    const char **listed_names; /* as variables */
    size_t listed_count;
} Lookup;

static bool open_path(const Lookup *lookup, const char *path, MountedName *name) {
    DatasetArray array = {0};
    if (!dataset_find(lookup->dataset, lookup->task, path, &array) ||
        (array.name && !cf_decode(lookup->dataset, lookup->task, &array)))
        return false;
    if (array.name)
        name->found.array = array.tensor;
    return true;
}

static bool is_found(const MountedName *name) {
    return name->found.array.dtype != DTYPE_UNKNOWN;
}

/* A client's name holds no slash, and no dot is left, so with no empty part the path stays inside.
 */
static bool open_plainly(const Lookup *lookup, MountedName *name) {
    const char *rest = name->name + strlen(lookup->source);
    if (*rest && (strstr(rest, "..") || rest[strlen(rest) - 1] == '.'))
        return true;
    rest += *rest == '.';
    char *path = task_duplicate(lookup->task, rest);
    for (char *dot = path; dot && (dot = strchr(dot, '.'));)
        *dot = '/';
    return path && open_path(lookup, path, name);
}

/* Whether it is an attribute of an array that has been found. */
static bool is_of_array(const Lookup *lookup, const MountedName *name) {
    for (const MountedName *other = name; name->is_attribute && other > lookup->names;) {
        other--;
        if (is_found(other) && name_is_under(name->name, other->name))
            return true;
    }
    return false;
}

/* The names that start with a name follow it. */
static bool starts_found_name(const Lookup *lookup, const MountedName *name) {
    size_t length = strlen(name->name);
    for (const MountedName *other = name + 1;
         other < lookup->names + lookup->count && strncmp(other->name, name->name, length) == 0;
         other++)
        if (is_found(other) && name_is_under(other->name, name->name))
            return true;
    return false;
}

/* A dataset that cannot be listed, such as one behind plain HTTP, counts as listing nothing. */
static bool list_once(Lookup *lookup) {
    Task *task = lookup->task;
    if (lookup->is_listed)
        return true;
    lookup->is_listed = true;
    if (!dataset_list_if_possible(lookup->dataset, task, &lookup->listed, &lookup->listed_count))
        return false;
    lookup->listed_names = task_allocate(task, lookup->listed_count, sizeof(char *));
    for (size_t i = 0; i < lookup->listed_count && !task->failed; i++)
        lookup->listed_names[i] = variable_name_of(task, lookup->source, lookup->listed[i].name);
    return !task->failed;
}

static bool open_from_listing(Lookup *lookup, MountedName *name) {
    if (!list_once(lookup))
        return false;
    for (size_t i = 0; i < lookup->listed_count; i++) {
        if (strcmp(lookup->listed_names[i], name->name) == 0)
            return open_path(lookup, lookup->listed[i].name, name);
        name->found.is_group |= name_is_under(lookup->listed_names[i], name->name);
    }
    return true;
}

/* Only what follows the source's name is compared, or every short name would be near. */
static Label suggest_array(const Lookup *lookup, const char *name) {
    size_t skipped = strlen(lookup->source) + 1;
    if (strlen(name) < skipped)
        return (Label){""};
    Suggestion suggestion = {.given = text_of(name + skipped)};
    for (size_t i = 0; i < min_size(lookup->listed_count, MAX_NAMES_COMPARED); i++)
        if (strlen(lookup->listed_names[i]) >= skipped)
            suggestion_consider(&suggestion, lookup->listed_names[i] + skipped);
    if (suggestion.nearest)
        suggestion.nearest -= skipped;
    return suggestion_label(&suggestion);
}

static bool explain_absence(const Lookup *lookup, MountedName *name) {
    char text[3 * sizeof(Label)];
    if (name->found.is_group)
        snprintf(text, sizeof text,
                 "\"%s\" is a group of arrays: name one, as in %s.NAME. GET /variables lists them",
                 name->name, name->name);
    else
        snprintf(
            text, sizeof text,
            "there is no variable \"%s\": its source has no such array.%s GET /variables lists "
            "them all",
            name->name, suggest_array(lookup, name->name).text);
    return (name->found.absence = task_duplicate(lookup->task, text)) != NULL;
}

bool look_up_names(Dataset *dataset, const char *source, Task *task, MountedName *names,
                   size_t count) {
    Lookup lookup = {dataset, source, task, names, count};
    /* A program's era.air names era too, which is seldom an array and would cost a round trip. */
    bool defers_root = count > 1 && strcmp(names->name, source) == 0;
    for (MountedName *name = names + defers_root; name < names + count; name++)
        if (!task_continues(task) || (!is_of_array(&lookup, name) && !open_plainly(&lookup, name)))
            return false;
    if (defers_root && !starts_found_name(&lookup, names) && !open_plainly(&lookup, names))
        return false;
    for (MountedName *name = names; name < names + count; name++) {
        if (is_found(name))
            continue;
        name->found.is_group = strcmp(name->name, source) == 0 || starts_found_name(&lookup, name);
        bool is_explained = starts_found_name(&lookup, name) || is_of_array(&lookup, name);
        if (!task_continues(task) || (!is_explained && !open_from_listing(&lookup, name)) ||
            (!is_found(name) && !explain_absence(&lookup, name)))
            return false;
    }
    return true;
}
