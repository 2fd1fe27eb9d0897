/* Describing a file's variables, on the library's thread. */
#include "server/sources/netcdf/netcdf.h"

#include "server/sources/netcdf/library.h"
#include "server/sources/netcdf/reader.h"
#include "server/sources/netcdf/values.h"

#include <stdlib.h>

enum { MAX_GROUP_DEPTH = 64 };

typedef struct Netcdf {
    Dataset dataset; /* first, so that a Dataset * is a Netcdf * */
    NetcdfFile file;
} Netcdf;

/* One call of `list` or `find`. */
typedef struct Query {
    NetcdfFile *file;
    Task *task;
    const char *name;
    DatasetArray *arrays;
    size_t count, capacity;
} Query;

typedef struct Declaration {
    char name[NC_MAX_NAME + 1];
    nc_type type;
    int rank, dimensions[NC_MAX_VAR_DIMS], attribute_count;
} Declaration;

static bool read_declaration(Task *task, int group, int id, Declaration *declared) {
    return library_check(task, nc.inq_var(group, id, NULL, NULL, &declared->rank, NULL, NULL)) &&
           library_check(task, declared->rank > NC_MAX_VAR_DIMS ? NC_EMAXDIMS : NC_NOERR) &&
           library_check(task, nc.inq_var(group, id, declared->name, &declared->type, NULL,
                                          declared->dimensions, &declared->attribute_count));
}

/* As in xarray, characters join into strings along a dimension that serves for nothing else. */
static bool is_string_length(Task *task, int group, int dimension) {
    char name[NC_MAX_NAME + 1];
    int count;
    if (!library_check(task, nc.inq_dim(group, dimension, name, NULL)) ||
        !library_check(task, nc.inq_nvars(group, &count)))
        return false;
    for (int id = 0; id < count; id++) {
        Declaration other;
        if (!read_declaration(task, group, id, &other) || strcmp(other.name, name) == 0)
            return false;
        for (int axis = 0; axis < other.rank; axis++)
            if (other.dimensions[axis] == dimension &&
                (other.type != NC_CHAR || other.dimensions[other.rank - 1] != dimension))
                return false;
    }
    return true;
}

static bool read_dimensions(Task *task, int group, const Declaration *declared,
                            DatasetArray *array) {
    Shape *shape = &array->tensor.shape;
    array->dimensions = task_allocate(task, (size_t)shape->rank, sizeof(char *));
    for (int axis = 0; axis < shape->rank && !task->failed; axis++) {
        char name[NC_MAX_NAME + 1];
        size_t length;
        if (!library_check(task, nc.inq_dim(group, declared->dimensions[axis], name, &length)))
            return false;
        shape->dims[axis] = (int64_t)min_size(length, INT64_MAX);
        array->dimensions[axis] = task_duplicate(task, name);
    }
    return !task->failed;
}

static bool read_layout(Task *task, int rank, NetcdfVariable *variable) {
    size_t sizes[NC_MAX_VAR_DIMS], filters = 0;
    int storage;
    if (!library_check(task, nc.inq_var_chunking(variable->group, variable->id, &storage, sizes)))
        return false;
    if (storage != NC_CHUNKED)
        return true;
    memcpy(variable->chunk, sizes, (size_t)rank * sizeof *sizes);
    nc.inq_var_filter_ids(variable->group, variable->id, &filters, NULL);
    variable->is_filtered = filters > 0;
    return true;
}

static DType attribute_dtype(const NetcdfVariable *variable, const char *name) {
    nc_type type;
    return nc.inq_att(variable->group, variable->id, name, &type, NULL) == NC_NOERR
               ? netcdf_dtype(variable->group, type)
               : DTYPE_UNKNOWN;
}

static const char *join(Task *task, const char *prefix, const char *name, const char *suffix) {
    char *joined = task_allocate_raw(task, strlen(prefix) + strlen(name) + strlen(suffix) + 1);
    if (joined)
        stpcpy(stpcpy(stpcpy(joined, prefix), name), suffix);
    return joined;
}

/* The array has no dtype if no tensor can stand for it. */
static bool describe(Task *task, const char *prefix, NetcdfVariable *variable,
                     DatasetArray *array) {
    int group = variable->group;
    Declaration declared;
    if (!read_declaration(task, group, variable->id, &declared))
        return false;
    int rank = declared.rank;
    variable->type = declared.type;
    if (declared.type == NC_CHAR && rank > 0 &&
        is_string_length(task, group, declared.dimensions[rank - 1]) &&
        library_check(task,
                      nc.inq_dim(group, declared.dimensions[rank - 1], NULL, &variable->width)))
        rank -= variable->width > 0;
    *array = (DatasetArray){join(task, prefix, declared.name, ""),
                            {rank <= MAX_RANK ? netcdf_dtype(group, declared.type) : DTYPE_UNKNOWN},
                            .scale_dtype = attribute_dtype(variable, "scale_factor"),
                            .offset_dtype = attribute_dtype(variable, "add_offset")};
    if (task->failed || !array->tensor.dtype)
        return !task->failed;
    array->tensor.shape.rank = rank;
    array->attributes = netcdf_attributes(task, group, variable->id, declared.attribute_count);
    return array->attributes && read_dimensions(task, group, &declared, array);
}

static bool note_chunk(Task *task, NetcdfVariable *variable, DatasetArray *array) {
    int rank = array->tensor.shape.rank;
    if (!array->tensor.dtype || !read_layout(task, rank, variable) || !variable->chunk[0])
        return !task->failed;
    int64_t *chunk = task_allocate(task, (size_t)rank, sizeof *chunk);
    for (int axis = 0; chunk && axis < rank; axis++)
        chunk[axis] = (int64_t)variable->chunk[axis];
    return (array->chunk = chunk) != NULL;
}

static bool list_variables(Query *query, int group, const char *prefix) {
    Task *task = query->task;
    int count;
    bool done = library_check(task, nc.inq_nvars(group, &count));
    for (int id = 0; done && id < count; id++) {
        DatasetArray *arrays = query->arrays =
            task_grow(task, query->arrays, query->count, &query->capacity, sizeof *arrays);
        NetcdfVariable variable = {.group = group, .id = id};
        done = arrays && task_continues(task) &&
               describe(task, prefix, &variable, &arrays[query->count]) &&
               note_chunk(task, &variable, &arrays[query->count]);
        query->count += done && arrays[query->count].tensor.dtype;
    }
    return done;
}

static bool list_group(Query *query, int group, const char *prefix, int depth) {
    Task *task = query->task;
    int count, *children = NULL;
    bool done = list_variables(query, group, prefix) &&
                library_check(task, nc.inq_grps(group, &count, NULL)) &&
                (children = task_allocate(task, (size_t)count, sizeof *children)) &&
                library_check(task, nc.inq_grps(group, NULL, children));
    for (int i = 0; done && depth < MAX_GROUP_DEPTH && i < count; i++) {
        char name[NC_MAX_NAME + 1];
        const char *longer;
        done = library_check(task, nc.inq_grpname(children[i], name)) &&
               (longer = join(task, prefix, name, "/")) &&
               list_group(query, children[i], longer, depth + 1);
    }
    return done;
}

static bool list_file(void *context) {
    Query *query = context;
    return netcdf_refresh(query->file, query->task) && list_group(query, query->file->id, "", 0);
}

static int compare_arrays(const void *a, const void *b) {
    return strcmp(((const DatasetArray *)a)->name, ((const DatasetArray *)b)->name);
}

static bool list(Dataset *dataset, Task *task, DatasetArray **arrays, size_t *count) {
    Query query = {&((Netcdf *)dataset)->file, task};
    if (!library_call(list_file, &query))
        return false;
    if (query.count > 0)
        qsort(query.arrays, query.count, sizeof *query.arrays, compare_arrays);
    *arrays = query.arrays;
    *count = query.count;
    return true;
}

/* Gives the name's last part, or NULL if there is no such variable. */
static const char *locate(const char *name, NetcdfVariable *variable) {
    for (const char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        char group[NC_MAX_NAME + 1] = "";
        memcpy(group, name, min_size((size_t)(slash - name), NC_MAX_NAME));
        if (nc.inq_grp_ncid(variable->group, group, &variable->group) != NC_NOERR)
            return NULL;
    }
    return *name && nc.inq_varid(variable->group, name, &variable->id) == NC_NOERR ? name : NULL;
}

static bool find_in_file(void *context) {
    Query *query = context;
    Task *task = query->task;
    NetcdfFile *file = query->file;
    if (!netcdf_refresh(file, task))
        return false;
    NetcdfVariable variable = {file, file->edition, file->id};
    const char *last = locate(query->name, &variable);
    if (!last)
        return true;
    const char *prefix = task_copy_string(task, query->name, (size_t)(last - query->name));
    Tensor *tensor = &query->arrays->tensor;
    if (!prefix || !describe(task, prefix, &variable, query->arrays))
        return false;
    if (!tensor->dtype)
        return task_fail(
            task, ERROR_BAD_SOURCE, NULL,
            "the source's array \"%s\" cannot be a tensor: it has a compound, opaque or "
            "variable-length type, or more than %d dimensions",
            text_label(text_of(query->name)).text, MAX_RANK);
    return tensor_count(tensor) == 0 || (read_layout(task, tensor->shape.rank, &variable) &&
                                         netcdf_read_lazily(task, &variable, tensor));
}

static bool find(Dataset *dataset, Task *task, const char *name, DatasetArray *array) {
    *array = (DatasetArray){0};
    return library_call(find_in_file, &(Query){&((Netcdf *)dataset)->file, task, name, array});
}

static bool close_file(void *file) {
    netcdf_close(file);
    return true;
}

static void close_dataset(Dataset *dataset) {
    library_call(close_file, &((Netcdf *)dataset)->file);
    library_release();
    free(dataset);
}

Dataset *netcdf_open(Task *task, const char *path) {
    Netcdf *netcdf = malloc(sizeof *netcdf);
    if (!(netcdf ? library_retain(task) : fail_out_of_memory(task))) {
        free(netcdf);
        return NULL;
    }
    *netcdf = (Netcdf){{list, find, .close = close_dataset}, {path}};
    DatasetArray none;
    if (find(&netcdf->dataset, task, "", &none))
        return &netcdf->dataset;
    close_dataset(&netcdf->dataset);
    return NULL;
}
