#include "tests/fuzz/files.h"

bool read_file(Task *task, Format format, Text file, const FormatOptions *options, DType dtype,
               Tensor *tensor) {
    Buffer *body = buffer_new(task, file.length);
    if (!body)
        return false;
    memcpy(body->bytes, file.bytes, file.length);
    Source *source =
        file_source(task, &(File){format, {body->bytes, body->size}, .buffer = body}, options);
    if (source)
        *tensor = (Tensor){dtype && !source->is_typed ? dtype : source->dtype, source->shape};
    bool done = source && source->read(source, task, tensor, !dtype && !source->is_typed);
    buffer_release(body);
    return done;
}

static bool write_file(Task *task, Format format, const Tensor *tensor,
                       const FormatOptions *options, Text *file) {
    Rope rope = {0};
    return format_traits[format].write(task, &rope, tensor, options) &&
           rope_join(task, &rope, file);
}

void check_round_trip(Task *task, Format format, const Tensor *tensor,
                      const FormatOptions *options) {
    Tensor copy = {0};
    Text written, rewritten;
    if (write_file(task, format, tensor, options, &written) &&
        read_file(task, format, written, options, tensor->dtype, &copy) &&
        write_file(task, format, &copy, options, &rewritten))
        INSIST(text_equals(written, rewritten), "%.300s became %.300s", written.bytes,
               rewritten.bytes);
    else
        INSIST(task->error.code == ERROR_TOO_LARGE, "%s", task->error.detail);
    tensor_release(&copy);
}
