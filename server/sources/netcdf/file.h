/* A mounted NetCDF file, which may be replaced or rewritten at any time. All that is here is for
 * the library's thread. */
#pragma once

#include "core/runtime/task.h"

#include <sys/stat.h>

typedef struct NetcdfFile {
    const char *path;
    bool is_open;
    int id;
    uint64_t edition;        /* counts the times that it was opened */
    struct stat status;      /* as it was then */
    struct NetcdfFile *next; /* among those that are open */
} NetcdfFile;

/* Has it open as it is now. */
bool netcdf_refresh(NetcdfFile *file, Task *task);

/* Fails with source_unavailable unless that edition is open, and the file is still as it was. */
bool netcdf_check_unchanged(const NetcdfFile *file, uint64_t edition, Task *task);

void netcdf_close(NetcdfFile *file);
