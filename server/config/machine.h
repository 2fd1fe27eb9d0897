/* What this process may use of the machine, inside a container too. */
#pragma once

#include <stddef.h>

size_t machine_cpus(void);
size_t machine_memory(void);

/* The lowest limit of the process's cgroups and their parents, or infinity. `root` goes before
 * every path that is read, and is "" for the real system. */
double cgroup_cpus(const char *root);
double cgroup_memory(const char *root);
