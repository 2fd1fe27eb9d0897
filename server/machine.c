#include "server/machine.h"

#include "core/base.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file's one number, or the ratio of its two. Infinite if it is missing or sets no limit. */
static double read_limit(const char *directory, const char *name) {
    char path[PATH_MAX + 64], line[64] = "", *rest;
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", directory, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
    bool is_read = fgets(line, sizeof line, file);
    fclose(file);
    double limit = strtod(line, &rest), period = strtod(rest, NULL);
    return !is_read || limit <= 0 ? INFINITY : period > 0 ? limit / period : limit;
}

/* The tightest limit of that name on the process's version 2 cgroup and its parents. */
static double unified_limit(const char *name) {
    char line[PATH_MAX] = "";
    FILE *file = fopen("/proc/self/cgroup", "r");
    while (file && fgets(line, sizeof line, file) && strncmp(line, "0::", 3) != 0)
        line[0] = '\0';
    if (file)
        fclose(file);
    line[strcspn(line, "\n")] = '\0';
    char *directory = line + min_size(3, strlen(line));
    double limit = read_limit(directory, name);
    for (char *slash; (slash = strrchr(directory, '/'));) {
        *slash = '\0';
        limit = fmin(limit, read_limit(directory, name));
    }
    return limit;
}

size_t machine_cpus(void) {
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    double version_1 =
        read_limit("/cpu", "cpu.cfs_quota_us") / read_limit("/cpu", "cpu.cfs_period_us");
    return (size_t)fmax(1, ceil(fmin(cpus, fmin(unified_limit("cpu.max"), version_1))));
}

size_t machine_memory(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)fmin(
        bytes, fmin(unified_limit("memory.max"), read_limit("/memory", "memory.limit_in_bytes")));
}
