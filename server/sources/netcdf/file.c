#include "server/sources/netcdf/file.h"

#include "core/base/text.h"
#include "server/sources/netcdf/classic.h"
#include "server/sources/netcdf/library.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static NetcdfFile *open_files;

static bool is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_same_contents(const struct stat *a, const struct stat *b) {
    return is_same_inode(a, b) && a->st_size == b->st_size &&
           is_same_time(a->st_mtim, b->st_mtim) && is_same_time(a->st_ctim, b->st_ctim);
}

static bool is_current(const NetcdfFile *file) {
    struct stat now;
    return file->is_open && stat(file->path, &now) == 0 && is_same_contents(&now, &file->status);
}

void netcdf_close(NetcdfFile *file) {
    if (!file->is_open)
        return;
    NetcdfFile **link = &open_files;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    nc.close(file->id);
    file->is_open = false;
}

/* HDF5 would share what it remembers of a file that is mounted twice. */
static void close_earlier_editions(const struct stat *status) {
    for (NetcdfFile *file = open_files, *next; file; file = next) {
        next = file->next;
        if (is_same_inode(&file->status, status) && !is_same_contents(&file->status, status))
            netcdf_close(file);
    }
}

/* The library is given the descriptor's name. So it opens the very file that was checked, and can
 * take no path for a URL. */
static bool open_stream(NetcdfFile *file, Task *task, FILE *stream) {
    if (fstat(fileno(stream), &file->status) != 0 || !S_ISREG(file->status.st_mode))
        return task_fail(task, ERROR_BAD_SOURCE, NULL, "the source is not a regular file");
    if (classic_is_truncated(stream, (size_t)file->status.st_size))
        return task_fail(task, ERROR_BAD_SOURCE, NULL,
                         "the source's file is shorter than its header says: it is truncated, or "
                         "is still being written");
    close_earlier_editions(&file->status);
    Label name = {""};
    label_append(&name, "/proc/self/fd/%d", fileno(stream));
    if (!library_check(task, nc.open(name.text, NC_NOWRITE, &file->id)))
        return false;
    file->is_open = true;
    file->edition++;
    file->next = open_files;
    open_files = file;
    return true;
}

bool netcdf_refresh(NetcdfFile *file, Task *task) {
    if (is_current(file))
        return true;
    netcdf_close(file);
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* it might be a pipe */
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "r") : NULL;
    if (!stream) {
        task_record_error(task, ERROR_SOURCE_UNAVAILABLE, NULL,
                          "the source's file cannot be opened: %s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    bool done = open_stream(file, task, stream);
    fclose(stream);
    return done;
}

bool netcdf_check_unchanged(const NetcdfFile *file, uint64_t edition, Task *task) {
    return (file->edition == edition && is_current(file)) ||
           task_fail(task, ERROR_SOURCE_UNAVAILABLE, NULL,
                     "the source's file changed while it was being read: try again");
}
