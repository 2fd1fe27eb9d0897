/* The input is a byte for the dtype, and a PNG or a JPEG. */
#include "tests/fuzz/files.h"

#include <zlib.h>

/* Otherwise next to no change would get past a PNG's checksums. */
static void mend_checksums(unsigned char *file, size_t size) {
    for (size_t at = strlen(PNG_MAGIC); at + 12 <= size;) {
        uint32_t word;
        memcpy(&word, file + at, sizeof word);
        size_t length = __builtin_bswap32(word);
        if (length > size - at - 12)
            return;
        word = __builtin_bswap32((uint32_t)crc32_z(0, file + at + 4, length + 4));
        memcpy(file + at + 8 + length, &word, sizeof word);
        at += length + 12;
    }
}

void fuzz(Text input) {
    Task task;
    task_start(&task, NULL, 0);
    DType dtype = (DType)(take_byte(&input) % DTYPE_COUNT);
    Format format = file_starts_with(input, JPEG_MAGIC) ? FORMAT_JPEG : FORMAT_PNG;
    char *file = task_copy_string(&task, input.bytes, input.length);
    if (file && format == FORMAT_PNG)
        mend_checksums((unsigned char *)file, input.length);
    FormatOptions options = {.image.max_decoded = 256 * KIB};
    Tensor tensor = {0};
    bool done =
        file && read_file(&task, format, (Text){file, input.length}, &options, dtype, &tensor);
    check_verdict(&task, done);
    if (done && dtype_in(tensor.dtype, DTYPES_FLOAT | DTYPE_RANGE(DTYPE_UINT8, DTYPE_UINT16)))
        check_round_trip(&task, FORMAT_PNG, &tensor, &options);
    if (done)
        check_verdict(&task,
                      !task.failed && jpeg_write(&task, &(Rope){0}, &tensor, &options.image));
    tensor_release(&tensor);
    task_finish(&task);
}
