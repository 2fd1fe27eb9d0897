#include "server/sources/zarr/zarr.h"

Dataset *zarr_open(Task *task, const char *location) {
    (void)location;
    task_record_error(task, ERROR_UNSUPPORTED, NULL, "this build cannot read Zarr");
    return NULL;
}
