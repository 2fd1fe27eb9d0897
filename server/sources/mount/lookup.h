/* From a variable's name to a dataset's array, and back. */
#pragma once

#include "api/pipeline/mounts.h"
#include "server/sources/dataset.h"

/* The source's name, a dot and the array's, with dots between groups and _ for each character that
 * a variable's name cannot have. NULL on failure. */
const char *variable_name_of(Task *task, const char *source, const char *array);

/* Whether only its slashes change in that. */
bool is_plain_name(const char *array);

/* As Mounts.open. */
bool look_up_names(Dataset *dataset, const char *source, Task *task, MountedName *names,
                   size_t count);
