/* The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "api/codec/npy/npy.h"
#include "core/tensor/time.h"

#include <ctype.h>

typedef struct Reader {
    Task *task;
    const char *start, *at, *end;
} Reader;

static bool fail_expected(const Reader *reader, const char *expected) {
    return task_fail(
        reader->task, ERROR_BAD_FORMAT, NULL,
        "the .npy header is malformed at line 1, column %td, where it reads '%s': expected %s",
        reader->at - reader->start + 1,
        text_label((Text){reader->at, min_size(20, (size_t)(reader->end - reader->at))}).text,
        expected);
}

static bool take(Reader *reader, const char *word) {
    while (reader->at < reader->end && isspace((unsigned char)*reader->at))
        reader->at++;
    size_t length = strlen(word);
    bool found =
        length <= (size_t)(reader->end - reader->at) && memcmp(reader->at, word, length) == 0;
    reader->at += found ? length : 0;
    return found;
}

static bool take_string(Reader *reader, Text *string) {
    const char *close = take(reader, "'") || take(reader, "\"")
                            ? memchr(reader->at, reader->at[-1], (size_t)(reader->end - reader->at))
                            : NULL;
    if (!close)
        return fail_expected(reader, "a string");
    *string = (Text){reader->at, (size_t)(close - reader->at)};
    reader->at = close + 1;
    return true;
}

/* Saturates at INT64_MAX. -1 if there is no digit. */
static int64_t take_number(Reader *reader) {
    int64_t number = -1;
    for (take(reader, ""); reader->at < reader->end && isdigit((unsigned char)*reader->at);
         reader->at++)
        number = number > INT64_MAX / 10 - 1 ? INT64_MAX
                                             : 10 * (number < 0 ? 0 : number) + (*reader->at - '0');
    return number;
}

static bool fail_dtype(Task *task, Text descr, char kind) {
    if (kind == 'O')
        return task_fail(
            task, ERROR_BAD_FORMAT, NULL,
            "the .npy file holds pickled Python objects, which are never read: save it "
            "with a plain dtype, as by x.astype(str) or x.astype(float)");
    return task_fail(
        task, ERROR_BAD_DTYPE, NULL,
        "the .npy file has the dtype %s, which no tensor holds: send %s", text_label(descr).text,
        kind == 'c'                  ? "x.astype('complex128')"
        : kind == 'M' || kind == 'm' ? "x.astype('int64'), or x in a plain unit from Y to ns"
        : kind == 'V' ? "x.astype('float32') if it is bfloat16, or else x.view('uint8')"
                      : "x.astype('float64')");
}

/* The "[s]" of a time's "<M8[s]". */
static DType take_unit(Reader *reader, char kind) {
    Text rest = {reader->at, (size_t)(reader->end - reader->at)};
    if (rest.length < 3 || rest.bytes[0] != '[' || rest.bytes[rest.length - 1] != ']')
        return DTYPE_UNKNOWN;
    reader->at = reader->end;
    TimeUnit unit = time_unit_from_name((Text){rest.bytes + 1, rest.length - 2});
    return unit == TIME_UNIT_COUNT ? DTYPE_UNKNOWN
           : kind == 'M'           ? datetime_dtype(unit)
                                   : timedelta_dtype(unit);
}

NpyItem npy_item_of(Text descr) {
    NpyItem item;
    Reader reader = {.at = descr.bytes, .end = descr.bytes + descr.length};
    item.is_big_endian = take(&reader, ">");
    (void)(item.is_big_endian || take(&reader, "<") || take(&reader, "|") || take(&reader, "="));
    item.kind = (char)(reader.at < reader.end ? *reader.at++ : '?');
    int64_t size = take_number(&reader);
    item.size = saturating_multiply((size_t)size, item.kind == 'U' ? 4 : 1);
    item.dtype = item.kind == 'U' || item.kind == 'S' ? DTYPE_STRING : DTYPE_UNKNOWN;
    for (DType dtype = DTYPE_BOOL; !item.dtype && dtype < DTYPE_COUNT; dtype++)
        if (item.kind && dtype_traits[dtype].npy_kind == item.kind &&
            dtype_size(dtype) == item.size)
            item.dtype = dtype;
    if (dtype_in(item.dtype, DTYPES_TIME))
        item.dtype = take_unit(&reader, item.kind);
    if (size < 0 || reader.at != reader.end)
        item.dtype = DTYPE_UNKNOWN;
    return item;
}

static bool take_descr(Reader *reader, NpyHeader *header) {
    Text descr;
    if (take(reader, "["))
        return task_fail(reader->task, ERROR_BAD_DTYPE, NULL,
                         "the .npy file holds records, which no tensor does: send one field at a "
                         "time, as x['name']");
    if (!take_string(reader, &descr))
        return false;
    header->item = npy_item_of(descr);
    return header->item.dtype || fail_dtype(reader->task, descr, header->item.kind);
}

static bool take_shape(Reader *reader, Shape *shape) {
    if (!take(reader, "("))
        return fail_expected(reader, "a tuple of sizes");
    for (shape->rank = 0; !take(reader, ")"); take(reader, ",")) {
        if (shape->rank == MAX_RANK)
            return task_fail(reader->task, ERROR_TOO_LARGE, NULL,
                             "the .npy file passes the limit on rank, %d", MAX_RANK);
        if ((shape->dims[shape->rank++] = take_number(reader)) < 0)
            return fail_expected(reader, "a size");
        take(reader, "L"); /* as Python 2 wrote it */
    }
    return true;
}

static bool take_dictionary(Reader *reader, NpyHeader *header) {
    bool has_order = false;
    if (!take(reader, "{"))
        return fail_expected(reader, "'{'");
    for (Text key; !take(reader, "}"); take(reader, ",")) {
        if (!take_string(reader, &key) || !(take(reader, ":") || fail_expected(reader, "':'")))
            return false;
        if (text_is(key, "fortran_order")) {
            header->is_fortran_order = take(reader, "True");
            if (!(has_order = header->is_fortran_order || take(reader, "False")))
                return fail_expected(reader, "True or False");
        } else if (!(text_is(key, "descr") ? take_descr(reader, header)
                     : text_is(key, "shape")
                         ? take_shape(reader, &header->shape)
                         : fail_expected(reader, "only descr, fortran_order and shape"))) {
            return false;
        }
    }
    return (has_order && header->item.dtype && header->shape.rank != UNKNOWN) ||
           fail_expected(reader, "descr, fortran_order and shape before this");
}

static bool check_length(Task *task, const NpyHeader *header, size_t found) {
    size_t expected = saturating_multiply(shape_count(&header->shape), header->item.size);
    return found == expected ||
           task_fail(task, ERROR_BAD_FORMAT, NULL,
                     "the .npy file has %zu bytes of data: expected %s%zu, for %s of shape %s. %s",
                     found, expected == SIZE_MAX ? "over " : "", expected,
                     dtype_name(header->item.dtype), shape_label(&header->shape).text,
                     found < expected ? "Was it cut short? With curl, send it by --data-binary"
                                      : "Send one array, with nothing after it");
}

bool npy_read_header(Task *task, Text file, NpyHeader *header) {
    enum { VERSION_AT = sizeof NPY_MAGIC - 1, LENGTH_AT = VERSION_AT + 2 };
    *header = (NpyHeader){.shape.rank = UNKNOWN};
    if (file.length < LENGTH_AT + sizeof(uint32_t) ||
        memcmp(file.bytes, NPY_MAGIC, VERSION_AT) != 0)
        return task_fail(
            task, ERROR_BAD_FORMAT, NULL, "the body is not a .npy file: %s",
            file.length > 1 && memcmp(file.bytes, "PK", 2) == 0
                ? "it is a zip archive, such as .npz. Send one array, from numpy.save"
                : "expected what numpy.save writes. With curl, send it by --data-binary");
    int version = (unsigned char)file.bytes[VERSION_AT];
    if (version < 1 || version > 3)
        return task_fail(task, ERROR_BAD_FORMAT, NULL,
                         "the .npy file has version %d: expected 1 to 3", version);
    uint32_t length = 0;
    size_t start = LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    memcpy(&length, file.bytes + LENGTH_AT, start - LENGTH_AT);
    header->length = start + length;
    if (header->length > file.length)
        return task_fail(task, ERROR_BAD_FORMAT, NULL, "the .npy file ends inside its header");
    Reader reader = {task, file.bytes + start, file.bytes + start, file.bytes + header->length};
    return take_dictionary(&reader, header) &&
           check_length(task, header, file.length - header->length);
}
