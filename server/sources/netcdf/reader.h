/* Reading regions of a NetCDF variable. */
#pragma once

#include "core/tensor/lazy.h"
#include "server/sources/netcdf/file.h"

typedef struct NetcdfVariable {
    const NetcdfFile *file;
    uint64_t edition; /* of the file, in which alone the ids hold */
    int group, id, type;
    size_t width;           /* of its strings, if they lie along a further axis of characters */
    size_t chunk[MAX_RANK]; /* all zeros if it is contiguous */
    bool is_filtered;       /* so a chunk can only be read whole */
} NetcdfVariable;

/* Makes the tensor lazy. It has the variable's dtype and shape, and is not empty. */
bool netcdf_read_lazily(Task *task, const NetcdfVariable *variable, Tensor *tensor);
