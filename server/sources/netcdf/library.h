/* libnetcdf, which is loaded only if a file is mounted: it brings dozens of other libraries.
 *
 * It is not thread-safe, so one thread makes every call, in the order asked. */
#pragma once

#include "core/runtime/task.h"

#include <netcdf.h>
#include <netcdf_filter.h>

// clang-format off
#define EACH_NETCDF_FUNCTION(X) \
    X(open) X(close) X(strerror) X(set_chunk_cache) X(free_string) X(get_att) X(get_vars) \
    X(inq_att) X(inq_attname) X(inq_dim) X(inq_enum) X(inq_grp_ncid) X(inq_grpname) X(inq_grps) \
    X(inq_nvars) X(inq_var) X(inq_var_chunking) X(inq_var_filter_ids) X(inq_varid) \
    X(set_var_chunk_cache)
// clang-format on

#define NETCDF_FIELD(name) __typeof__ (&nc_##name)(name);
extern struct NetcdfFunctions { EACH_NETCDF_FUNCTION(NETCDF_FIELD) } nc;

/* Each success needs a library_release. Both are for the main thread. */
bool library_retain(Task *task);
void library_release(void);

/* Has the library's thread call the function, which should be brief. The caller gives up its slot
 * meanwhile, and the function may use the caller's task. */
bool library_call(bool (*function)(void *context), void *context);

/* Fails with bad_source unless the status is NC_NOERR. */
bool library_check(Task *task, int status);
