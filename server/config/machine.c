/* A cgroup is a folder of files that limit its processes, and those of every group below it.
 *
 * Version 1 has a hierarchy of groups for each controller, such as "memory", and version 2 has one
 * for all. A system may have both. /proc/self/cgroup names the process's group in each hierarchy,
 * and /proc/self/mountinfo says which part of a hierarchy can be seen, and where. */
#include "server/config/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What one group's folder allows, by the files of either version. */
typedef double LimitReader(const char *folder);

/* A mounted hierarchy. The strings point into a line of mountinfo. */
typedef struct Mount {
    const char *top;         /* the group that it shows */
    const char *point;       /* that group's folder */
    const char *controllers; /* among other options, with commas; NULL in version 2 */
} Mount;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number after `key` on the first line that starts with it, or the ratio of two numbers there.
 * Infinite if there is no such line, or it says "max" or -1. */
static double read_limit(const char *folder, const char *name, const char *key) {
    FILE *file = open_in(folder, name);
    if (!file)
        return INFINITY;
    char line[128], *rest;
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, file))
        is_found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (!is_found)
        return INFINITY;
    double limit = strtod(line + strlen(key), &rest), period = strtod(rest, NULL);
    return limit <= 0 ? INFINITY : period > 0 ? limit / period : limit;
}

static double cpus_of(const char *folder) {
    double period = read_limit(folder, "cpu.cfs_period_us", "");
    return isfinite(period) ? read_limit(folder, "cpu.cfs_quota_us", "") / period
                            : read_limit(folder, "cpu.max", "");
}

/* Past memory.high a process is not killed, but slowed to a crawl. The hierarchical limit includes
 * the parents that a container cannot see. */
static double memory_of(const char *folder) {
    return fmin(fmin(read_limit(folder, "memory.max", ""), read_limit(folder, "memory.high", "")),
                fmin(read_limit(folder, "memory.limit_in_bytes", ""),
                     read_limit(folder, "memory.stat", "hierarchical_memory_limit ")));
}

static bool list_has(const char *list, const char *word) {
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

/* Decodes a path in place. mountinfo writes a space or a backslash as \ and three octal digits. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; from++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to++ = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return path;
}

/* False unless the line, "ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS", is a cgroup's. */
static bool parse_mount(char *line, Mount *mount) {
    char *rest = strstr(line, " - "), *before[5], *after[3];
    if (!rest)
        return false;
    *rest = '\0';
    rest += strlen(" - ");
    for (size_t i = 0; i < 5; i++)
        before[i] = strsep(&line, " ");
    for (size_t i = 0; i < 3; i++)
        after[i] = strsep(&rest, " \n");
    if (!before[4] || !after[2])
        return false;
    bool is_version_1 = strcmp(after[0], "cgroup") == 0;
    *mount = (Mount){unescape(before[3]), unescape(before[4]), is_version_1 ? after[2] : NULL};
    return is_version_1 || strcmp(after[0], "cgroup2") == 0;
}

/* The process's group in version 1's hierarchy of that controller, or for NULL in version 2's. */
static bool find_group(const char *root, const char *controller, char group[static PATH_MAX]) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return false;
    bool is_found = false;
    for (char line[PATH_MAX]; !is_found && fgets(line, sizeof line, file);) {
        char *rest = line; /* ID:CONTROLLERS:GROUP */
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        is_found = rest && (controller ? list_has(controllers, controller) : !*controllers);
        if (is_found)
            snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    fclose(file);
    return is_found;
}

/* The end of a group's path that leads down from `top`, or NULL if it is not there. A group outside
 * the process's cgroup namespace starts with "/..". */
static const char *path_below(const char *top, const char *group) {
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, length) != 0)
        return NULL;
    const char *path = group + length;
    bool leads_up = strcmp(path, "/..") == 0 || strncmp(path, "/../", 4) == 0;
    return !*path || (*path == '/' && !leads_up) ? path : NULL;
}

/* The lowest limit of the process's group and its parents, as far as the mount shows them. */
static double limit_in_mount(const char *root, const Mount *mount, const char *controller,
                             LimitReader *limit_of) {
    char group[PATH_MAX], folder[PATH_MAX];
    if ((mount->controllers && !list_has(mount->controllers, controller)) ||
        !find_group(root, mount->controllers ? controller : NULL, group))
        return INFINITY;
    const char *path = path_below(mount->top, group);
    if (!path || snprintf(folder, sizeof folder, "%s%s%s", root, mount->point, path) >= PATH_MAX)
        return INFINITY;
    char *below_top = folder + strlen(folder) - strlen(path);
    double limit = limit_of(folder);
    for (char *slash; (slash = strrchr(below_top, '/'));) {
        *slash = '\0';
        limit = fmin(limit, limit_of(folder));
    }
    return limit;
}

static double lowest_limit(const char *root, const char *controller, LimitReader *limit_of) {
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts)
        return INFINITY;
    double limit = INFINITY;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) {
        Mount mount;
        if (parse_mount(line, &mount))
            limit = fmin(limit, limit_in_mount(root, &mount, controller, limit_of));
    }
    free(line);
    fclose(mounts);
    return limit;
}

double cgroup_cpus(const char *root) {
    return lowest_limit(root, "cpu", cpus_of);
}

double cgroup_memory(const char *root) {
    return lowest_limit(root, "memory", memory_of);
}

size_t machine_cpus(void) {
    cpu_set_t allowed;
    double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)fmax(1, ceil(fmin(cpus, cgroup_cpus(""))));
}

size_t machine_memory(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (size_t)fmin(bytes, cgroup_memory(""));
}
