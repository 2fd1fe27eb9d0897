/* Encoding a tensor as a JPEG file with libjpeg-turbo. */
#include "api/codec/image/image.h"
#include "api/codec/image/jpeg.h"
#include "api/errors.h"
#include "core/runtime/budget.h"

enum { DEFAULT_QUALITY = 75, BLOCK_SIZE = 4096 };

typedef struct JpegWriter {
    struct jpeg_compress_struct encoder; /* first, so that libjpeg's pointer is a JpegWriter * */
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf escape; /* libjpeg's only way to fail */
    Task *task;
    Rope *rope;
    JOCTET block[BLOCK_SIZE];
} JpegWriter;

static void on_error(j_common_ptr common) {
    JpegWriter *writer = (JpegWriter *)common;
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    if (common->err->msg_code == JERR_OUT_OF_MEMORY)
        fail_out_of_memory(writer->task);
    else
        task_record_error(writer->task, ERROR_INTERNAL, NULL, "the JPEG cannot be written: %s",
                          message);
    longjmp(writer->escape, 1);
}

static void start_block(j_compress_ptr encoder) {
    encoder->dest->next_output_byte = ((JpegWriter *)encoder)->block;
    encoder->dest->free_in_buffer = BLOCK_SIZE;
}

static void append_block(JpegWriter *writer, size_t length) {
    if (!rope_append(writer->task, writer->rope, writer->block, length))
        longjmp(writer->escape, 1);
}

static boolean on_full_block(j_compress_ptr encoder) {
    append_block((JpegWriter *)encoder, BLOCK_SIZE);
    start_block(encoder);
    return TRUE;
}

static void on_last_block(j_compress_ptr encoder) {
    append_block((JpegWriter *)encoder, BLOCK_SIZE - encoder->dest->free_in_buffer);
}

static bool check_is_photo(Task *task, const Tensor *tensor) {
    const Shape *shape = &tensor->shape;
    int64_t channels = image_channels(shape);
    if (channels == 2 || channels == 4)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "JPEG holds no alpha channel, but the result has shape %s: slice off the "
                         "last channel, or ask for PNG",
                         shape_label(shape).text);
    if ((channels != 1 && channels != 3) || tensor_count(tensor) == 0 ||
        shape->dims[0] > JPEG_MAX_DIMENSION || shape->dims[1] > JPEG_MAX_DIMENSION)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "JPEG holds [height,width] or [height,width,channels], with 1 or 3 "
                         "channels and sides from 1 to %ld, but the result has shape %s: reshape "
                         "it, or ask for JSON",
                         JPEG_MAX_DIMENSION, shape_label(shape).text);
    return dtype_in(tensor->dtype, DTYPES_FLOAT | DTYPE_BIT(DTYPE_UINT8)) ||
           task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                     "JPEG holds uint8, or floats from 0 to 1, but the result is %s: %s",
                     dtype_name(tensor->dtype),
                     tensor->dtype == DTYPE_UINT16 ? "ask for PNG" : "cast it, or ask for JSON");
}

static bool run_encoder(JpegWriter *writer, const ImageRows *rows, int quality) {
    struct jpeg_compress_struct *encoder = &writer->encoder;
    if (setjmp(writer->escape))
        return false;
    const Shape *shape = &rows->tensor->shape;
    jpeg_create_compress(encoder);
    encoder->dest = &writer->destination;
    encoder->image_height = (JDIMENSION)shape->dims[0];
    encoder->image_width = (JDIMENSION)shape->dims[1];
    encoder->input_components = (int)image_channels(shape);
    encoder->in_color_space = encoder->input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, quality, TRUE);
    jpeg_start_compress(encoder, TRUE);
    while (encoder->next_scanline < encoder->image_height) {
        if (!task_continues(writer->task))
            return false;
        JSAMPROW row = image_row(rows, encoder->next_scanline);
        jpeg_write_scanlines(encoder, &row, 1);
    }
    jpeg_finish_compress(encoder);
    return true;
}

bool jpeg_write(Task *task, Rope *rope, const Tensor *tensor, const ImageOptions *options) {
    ImageRows rows;
    if (!check_is_photo(task, tensor) || !image_rows_open(task, tensor, &rows))
        return false;
    size_t charge = jpeg_working_bytes(rows.length);
    if (!budget_charge(task, charge))
        return false;
    JpegWriter writer = {.destination = {.init_destination = start_block,
                                         .empty_output_buffer = on_full_block,
                                         .term_destination = on_last_block},
                         .task = task,
                         .rope = rope};
    writer.encoder.err = jpeg_std_error(&writer.errors);
    writer.errors.error_exit = on_error;
    bool done = run_encoder(&writer, &rows, options->quality ? options->quality : DEFAULT_QUALITY);
    jpeg_destroy_compress(&writer.encoder);
    budget_refund(task, charge);
    return done;
}
