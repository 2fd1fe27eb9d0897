/* Objects that are the files beneath a local folder.
 *
 * The folder is opened anew for each fetch, so it may be replaced while the server runs. */
#include "core/base/clock.h"
#include "core/base/digest.h"
#include "server/sources/fetch/backend.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* In seconds. A file that changed so recently could change again and keep its times. */
#define CLOCK_TICK 0.02
#define COARSE_CLOCK_TICK 2.0 /* where times have no fraction */

enum { THREADS = 4, MAX_LINKS = 8 };

typedef struct Folder {
    Backend backend; /* first, so that a Backend * is a Folder * */
    char path[];
} Folder;

/* Opens a path beneath `root`, which it closes, and follows no link. If it meets one, errno is
 * ELOOP and the link is the first `*walked` bytes of the path. */
static int open_without_links(int root, const char *path, size_t *walked) {
    int at = root;
    for (*walked = 0; at >= 0 && path[*walked];) {
        const char *rest = path + *walked + (*walked > 0);
        char name[NAME_MAX + 2]; /* so that a longer one is refused, and not cut */
        size_t length = strcspn(rest, "/");
        snprintf(name, sizeof name, "%.*s", (int)length, rest);
        *walked = (size_t)(rest + length - path);
        int next = openat(at, length ? name : ".", O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        int error = errno;
        close(at);
        errno = error;
        at = next;
    }
    return at;
}

/* Replaces the link that is the first `length` bytes of `path`. False unless it leads to something
 * in the folder. */
static bool resolve_link(const Folder *folder, char path[PATH_MAX], size_t length) {
    char root[PATH_MAX], link[PATH_MAX], target[PATH_MAX];
    if (snprintf(link, PATH_MAX, "%s/%.*s", folder->path, (int)length, path) >= PATH_MAX ||
        !realpath(folder->path, root) || !realpath(link, target))
        return false;
    size_t shared = strlen(root);
    if (strncmp(root, target, shared) != 0 || (target[shared] != '/' && target[shared] != '\0') ||
        snprintf(link, PATH_MAX, ".%s%s", target + shared, path + length) >= PATH_MAX)
        return false;
    memcpy(path, link, strlen(link) + 1);
    return true;
}

static FetchOutcome fail_system(Fetch *fetch, int error) {
    bool is_lasting =
        error == EACCES || error == EPERM || error == ENOTDIR || error == ENAMETOOLONG;
    fetch->is_transient = !is_lasting;
    fetch_fail(fetch, is_lasting ? ERROR_BAD_SOURCE : ERROR_SOURCE_UNAVAILABLE, "%s",
               strerrordesc_np(error));
    return error == ENOTDIR || error == ENAMETOOLONG ? FETCH_NO_SUCH_PATH : FETCH_FAILED;
}

/* Sets `*file` if the outcome is FETCH_FOUND. */
static FetchOutcome open_key(const Folder *folder, Fetch *fetch, int *file) {
    char path[PATH_MAX];
    if (snprintf(path, PATH_MAX, "%s", fetch->key) >= PATH_MAX)
        return fail_system(fetch, ENAMETOOLONG);
    for (int links = 0;; links++) {
        int root = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (root < 0)
            return fetch_fail(fetch, ERROR_SOURCE_UNAVAILABLE, "its folder cannot be opened: %s",
                              strerrordesc_np(errno));
        size_t walked;
        if ((*file = open_without_links(root, path, &walked)) >= 0)
            return FETCH_FOUND;
        if (errno != ELOOP)
            return errno == ENOENT ? FETCH_MISSING : fail_system(fetch, errno);
        if (links == MAX_LINKS || !resolve_link(folder, path, walked))
            return fetch_fail(fetch, ERROR_BAD_SOURCE,
                              "a symbolic link leads out of the source, or to nothing");
    }
}

static ObjectVersion version_of(const struct stat *status) {
    struct timespec changed = status->st_ctim, written = status->st_mtim;
    const uint64_t facts[] = {status->st_dev,  status->st_ino, status->st_size, changed.tv_sec,
                              changed.tv_nsec, written.tv_sec, written.tv_nsec};
    double age =
        clock_read(CLOCK_REALTIME) - (double)changed.tv_sec - (double)changed.tv_nsec / 1e9;
    return (ObjectVersion){digest_add(0, (Text){(const char *)facts, sizeof facts}) | 1,
                           age > (changed.tv_nsec ? CLOCK_TICK : COARSE_CLOCK_TICK)};
}

static FetchOutcome read_file(Fetch *fetch, int file) {
    const FetchRequest *request = &fetch->request;
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_system(fetch, errno);
    if (!S_ISREG(status.st_mode))
        return fetch_fail(fetch, ERROR_BAD_SOURCE, "it is not a regular file");
    fetch->version = version_of(&status);
    if (request->cached.is_reliable && request->cached.stamp == fetch->version.stamp)
        return FETCH_UNCHANGED;

    Extent wanted = fetch_extent(request, (size_t)status.st_size);
    if (!fetch_resize(fetch, wanted.length))
        return FETCH_FAILED;
    size_t done = 0;
    for (ssize_t count = 1; done < wanted.length && count > 0; done += (size_t)count)
        if ((count = pread(file, (char *)fetch->bytes->bytes + done, wanted.length - done,
                           (off_t)(wanted.offset + done))) < 0)
            return fail_system(fetch, errno);

    if (done == wanted.length && fstat(file, &status) == 0 &&
        version_of(&status).stamp == fetch->version.stamp)
        return FETCH_FOUND;
    fetch->is_transient = true;
    return fetch_fail(fetch, ERROR_SOURCE_UNAVAILABLE, "it is being written");
}

static FetchOutcome get(Backend *backend, Fetch *fetch) {
    int file = -1;
    FetchOutcome outcome = open_key((Folder *)backend, fetch, &file);
    if (outcome == FETCH_FOUND) {
        outcome = read_file(fetch, file);
        close(file);
    }
    return outcome;
}

/* Links are left out, so that no walk of the folders goes round in circles. */
static FetchOutcome read_subfolders(Fetch *fetch, DIR *entries) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry)
            return errno ? fail_system(fetch, errno) : FETCH_FOUND;
        struct stat status;
        if (fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISDIR(status.st_mode) &&
            !fetch_append(fetch, (Text){entry->d_name, strlen(entry->d_name) + 1}))
            return FETCH_FAILED;
    }
}

static FetchOutcome list(Backend *backend, Fetch *fetch) {
    int file = -1;
    FetchOutcome outcome = open_key((Folder *)backend, fetch, &file);
    if (outcome != FETCH_FOUND)
        return outcome;
    DIR *entries = fdopendir(file);
    outcome = entries ? read_subfolders(fetch, entries) : fail_system(fetch, errno);
    (void)(entries ? closedir(entries) : close(file));
    return outcome;
}

static void close_folder(Backend *backend) {
    free(backend);
}

Backend *folder_open(Task *task, const char *path) {
    size_t size = strlen(path) + 1;
    Folder *folder = malloc(sizeof *folder + size);
    if (!folder) {
        fail_out_of_memory(task);
        return NULL;
    }
    folder->backend = (Backend){get, list, close_folder, THREADS, .is_local = true};
    memcpy(folder->path, path, size);
    return &folder->backend;
}
