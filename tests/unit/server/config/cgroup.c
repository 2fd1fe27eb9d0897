/* The limits of cgroups, read from trees of files like those that Linux shows. */
#include "server/config/machine.h"
#include "tests/support/check.h"

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MOUNTS "proc/self/mountinfo"
#define GROUPS "proc/self/cgroup"
#define DISK "22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
#define VERSION_1(top, point, controllers)                                                         \
    "31 25 0:27 " top " " point " rw,nosuid shared:9 master:2 - cgroup cgroup rw," controllers "\n"
#define VERSION_2(top, point) "30 25 0:26 " top " " point " rw - cgroup2 cgroup2 rw,nsdelegate\n"
#define UNLIMITED "9223372036854771712\n"

typedef struct File {
    const char *path, *text;
} File;

static void write_file(const char *root, File file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, file.path);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *stream = fopen(path, "w");
    REQUIRE(stream);
    fputs(file.text, stream);
    CHECK(fclose(stream) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

/* The files end with one that has no path. */
static void check_limits(double cpus, double memory, const File *files) {
    char root[] = "/tmp/tensord-cgroup-XXXXXX";
    REQUIRE(mkdtemp(root));
    for (; files->path; files++)
        write_file(root, *files);
    CHECK_THAT(cgroup_cpus(root) == cpus, "%g CPUs, not %g", cgroup_cpus(root), cpus);
    CHECK_THAT(cgroup_memory(root) == memory, "%g bytes, not %g", cgroup_memory(root), memory);
    CHECK(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

#define CHECK_LIMITS(cpus, memory, ...) check_limits(cpus, memory, (File[]){__VA_ARGS__, {0}})

TEST(the_tightest_limit_counts_at_any_depth_of_version_1) {
    for (int tight = 0; tight < 3; tight++)
        CHECK_LIMITS(1.5, 512,
                     {MOUNTS, DISK VERSION_1("/", "/set", "cpuset") VERSION_1(
                                  "/", "/c", "cpu,cpuacct") VERSION_1("/", "/m", "memory")},
                     {GROUPS, "5:cpuset:/x\n4:memory:/a/b\n3:cpu,cpuacct:/d/e\n1:name=systemd:/\n"},
                     {"m/memory.limit_in_bytes", tight == 0 ? "512\n" : UNLIMITED},
                     {"m/a/memory.limit_in_bytes", tight == 1 ? "512\n" : "4096\n"},
                     {"m/a/b/memory.limit_in_bytes", tight == 2 ? "512\n" : UNLIMITED},
                     {"m/a/b/child/memory.limit_in_bytes", "1\n"},
                     {"c/cpu.cfs_quota_us", tight == 0 ? "150000\n" : "-1\n"},
                     {"c/cpu.cfs_period_us", "100000\n"},
                     {"c/d/cpu.cfs_quota_us", tight == 1 ? "15000\n" : "40000\n"},
                     {"c/d/cpu.cfs_period_us", "10000\n"},
                     {"c/d/e/cpu.cfs_quota_us", tight == 2 ? "75000\n" : "-1\n"},
                     {"c/d/e/cpu.cfs_period_us", "50000\n"});
}

TEST(the_tightest_limit_counts_at_any_depth_of_version_2) {
    for (int tight = 0; tight < 4; tight++)
        CHECK_LIMITS(0.5, 512, {MOUNTS, DISK VERSION_2("/", "/g")}, {GROUPS, "0::/a/b:c\n"},
                     {"g/a/memory.max", tight == 0 ? "512\n" : "max\n"},
                     {"g/a/memory.high", tight == 1 ? "512\n" : "max\n"},
                     {"g/a/b:c/memory.max", tight == 2 ? "512\n" : "4096\n"},
                     {"g/a/b:c/memory.high", tight == 3 ? "512\n" : "2048\n"},
                     {"g/a/cpu.max", tight < 2 ? "50000 100000\n" : "max 100000\n"},
                     {"g/a/b:c/cpu.max", tight < 2 ? "400000 100000\n" : "5000 10000\n"});
}

TEST(the_versions_may_each_have_a_controller) {
    CHECK_LIMITS(2, 512, {MOUNTS, VERSION_1("/", "/m", "memory") VERSION_2("/", "/unified")},
                 {GROUPS, "4:memory:/a\n0::/b\n"}, {"m/a/memory.limit_in_bytes", "512\n"},
                 {"unified/b/cpu.max", "200000 100000\n"}, {"unified/a/cpu.max", "1 1\n"});
}

TEST(a_mount_may_show_only_a_containers_part) {
    CHECK_LIMITS(3, 512, {MOUNTS, VERSION_2("/pods/7", "/g")}, {GROUPS, "0::/pods/7/app\n"},
                 {"g/cpu.max", "300000 100000\n"}, {"g/app/memory.max", "512\n"},
                 {"g/pods/7/app/memory.max", "1\n"}, {"memory.max", "1\n"});
    CHECK_LIMITS(INFINITY, 512, {MOUNTS, VERSION_1("/docker/7", "/m", "memory")},
                 {GROUPS, "4:memory:/docker/7\n"}, {"m/memory.limit_in_bytes", "512\n"});
    CHECK_LIMITS(INFINITY, 512, {MOUNTS, VERSION_2("/", "/g")}, {GROUPS, "0::/\n"},
                 {"g/memory.max", "512\n"});
}

TEST(version_1_tells_of_the_parents_that_a_mount_hides) {
    CHECK_LIMITS(INFINITY, 512, {MOUNTS, VERSION_1("/pods/7", "/m", "memory")},
                 {GROUPS, "4:memory:/pods/7\n"}, {"m/memory.limit_in_bytes", UNLIMITED},
                 {"m/memory.stat",
                  "cache 1\nhierarchical_memory_limit 512\nhierarchical_memsw_limit 900\n"});
}

TEST(a_mount_of_another_group_is_passed_over) {
    CHECK_LIMITS(INFINITY, 512, {MOUNTS, VERSION_2("/pods/7", "/other") VERSION_2("/", "/g")},
                 {GROUPS, "0::/pods/77\n"}, {"other/memory.max", "1\n"},
                 {"other7/memory.max", "1\n"}, {"g/pods/77/memory.max", "512\n"});
    CHECK_LIMITS(INFINITY, INFINITY, {MOUNTS, VERSION_2("/", "/g")}, {GROUPS, "0::/../outside\n"},
                 {"g/memory.max", "1\n"});
}

TEST(a_mounts_paths_are_unescaped) {
    CHECK_LIMITS(INFINITY, 512, {MOUNTS, VERSION_2("/a\\134x2db.slice", "/my\\040groups")},
                 {GROUPS, "0::/a\\x2db.slice/c\n"}, {"my groups/c/memory.max", "512\n"});
}

TEST(what_is_missing_or_malformed_sets_no_limit) {
    CHECK_LIMITS(INFINITY, INFINITY, {GROUPS, "0::/\n"});
    CHECK_LIMITS(INFINITY, INFINITY, {MOUNTS, VERSION_2("/", "/g")});
    CHECK_LIMITS(INFINITY, INFINITY,
                 {MOUNTS, "\n1 2 - cgroup2 x y\n1 2 3 / /g - cgroup\n" VERSION_2("/", "/g")},
                 {GROUPS, "\n0:\n0::/\n"}, {"g/memory.max", ""}, {"g/cpu.max", "max 100000\n"},
                 {"g/cpu.cfs_quota_us", "100\n"});
}
