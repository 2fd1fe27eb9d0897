/* How long a classic NetCDF file should be. libnetcdf reads zeros past the end of a truncated one,
 * and does not tell where a variable lies, so its header is walked here. */
#pragma once

#include "core/base/base.h"

#include <stdio.h>

/* Whether the file starts as a classic one does, and is shorter than its header says. */
bool classic_is_truncated(FILE *file, size_t size);
