#include "api/formats.h"

#include "api/codec/npy/npy.h"

static Text text_in(const Buffer *body) {
    return body ? (Text){body->bytes, body->size} : text_of("");
}

static Source *read_npy(Task *task, Buffer *body, const FormatOptions *options) {
    (void)options;
    return npy_source(task, body);
}

static Source *read_csv(Task *task, Buffer *body, const FormatOptions *options) {
    return csv_source(task, text_in(body), &options->csv);
}

static Source *read_png(Task *task, Buffer *body, const FormatOptions *options) {
    return png_source(task, text_in(body), &options->image);
}

static Source *read_jpeg(Task *task, Buffer *body, const FormatOptions *options) {
    return jpeg_source(task, text_in(body), &options->image);
}

static bool write_npy(Task *task, Rope *rope, const Tensor *tensor, const FormatOptions *options) {
    (void)options;
    return npy_write(task, rope, tensor);
}

static bool write_csv(Task *task, Rope *rope, const Tensor *tensor, const FormatOptions *options) {
    return csv_write_tensor(task, rope, tensor, &options->csv);
}

static bool write_png(Task *task, Rope *rope, const Tensor *tensor, const FormatOptions *options) {
    (void)options;
    return png_write(task, rope, tensor);
}

const FormatTraits format_traits[FORMAT_COUNT] = {
    [FORMAT_JSON] = {"json", "JSON", "application/json"},
    [FORMAT_NPY] = {"npy", ".npy", "application/x-npy", NULL, NPY_MAGIC, read_npy, write_npy},
    [FORMAT_CSV] = {"csv", "CSV", "text/csv", "text/csv; charset=utf-8", NULL, read_csv, write_csv},
    [FORMAT_PNG] = {"png", "PNG", "image/png", NULL, PNG_MAGIC, read_png, write_png},
    [FORMAT_JPEG] = {NULL, "JPEG", "image/jpeg", NULL, JPEG_MAGIC, read_jpeg},
};

#define NOT_JSON "the body is not valid JSON at line 1, column 1. "

bool check_could_be_json(Task *task, Text body) {
    if (file_starts_with(body, "\xFF\xFE") || file_starts_with(body, "\xFE\xFF"))
        return task_fail(task, ERROR_BAD_JSON, NULL, NOT_JSON "It is in UTF-16: save it as UTF-8");
    for (const FormatTraits *format = format_traits; format < format_traits + FORMAT_COUNT;
         format++)
        if (format->magic && file_starts_with(body, format->magic))
            return task_fail(task, ERROR_BAD_JSON, NULL,
                             NOT_JSON "It is a %s file: send it with Content-Type: %s",
                             format->title, format->media_type);
    return !csv_is_likely(text_unmarked(body)) ||
           task_fail(task, ERROR_BAD_JSON, NULL,
                     NOT_JSON "If it is CSV, send it with Content-Type: text/csv, and with curl's "
                              "--data-binary, since -d drops line ends");
}
