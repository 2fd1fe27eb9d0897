#include "server/sources/netcdf/library.h"

#include "api/jansson_memory.h"
#include "core/runtime/aside.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

struct NetcdfFunctions nc;

static Pool *thread;
static size_t users;

static bool find(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load(void *task) {
    void *library = dlopen(NETCDF_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
#define FIND_FUNCTION(name) &&find(library, "nc_" #name, &nc.name)
    if (!(library EACH_NETCDF_FUNCTION(FIND_FUNCTION)))
        return task_fail(task, ERROR_INTERNAL, NULL, "NetCDF files need libnetcdf: %s", dlerror());
    /* It would keep megabytes of chunks for each variable, outside the budget. */
    return library_check(task, nc.set_chunk_cache(1, 1, 1));
}

/* Before any thread could be reading the environment. */
__attribute__((constructor)) static void configure(void) {
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", false); /* a mounted file may be rewritten */
    setenv("NCRCENV_IGNORE", "1", false);            /* .ncrc is for URLs */
}

bool library_retain(Task *task) {
    if (users++ > 0)
        return true;
    if ((thread = pool_create(1)) ? library_call(load, task) : fail_out_of_memory(task))
        return true;
    library_release();
    return false;
}

void library_release(void) {
    if (--users == 0)
        pool_destroy(thread);
}

typedef struct Errand {
    Job job; /* first, so that a Job * is an Errand * */
    bool (*function)(void *context);
    void *context;
    bool result;
    sem_t is_done;
} Errand;

static void run_errand(Job *job) {
    Errand *errand = (Errand *)job;
    jansson_memory_reset();
    errand->result = errand->function(errand->context);
    sem_post(&errand->is_done);
}

static bool await_errand(void *context) {
    Errand *errand = context;
    sem_init(&errand->is_done, false, 0);
    pool_submit(thread, &errand->job);
    while (sem_wait(&errand->is_done) != 0)
        continue;
    sem_destroy(&errand->is_done);
    return errand->result;
}

bool library_call(bool (*function)(void *context), void *context) {
    return pool_run_aside(await_errand, &(Errand){{run_errand}, function, context});
}

bool library_check(Task *task, int status) {
    if (status == NC_ENOMEM)
        return fail_out_of_memory(task);
    if (status == NC_ENOFILTER)
        return task_fail(task, ERROR_BAD_SOURCE, NULL,
                         "an array in the source's file needs an HDF5 plugin that is not "
                         "installed, as for zstd, blosc or bzip2. Write it again with zlib");
    return status == NC_NOERR ||
           task_fail(task, ERROR_BAD_SOURCE, NULL,
                     "the source's file is damaged, or is not NetCDF that can be read here (%s)",
                     nc.strerror(status));
}
