#include "api/codec/image/image.h"
#include "core/budget.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* Each scan of a progressive file revisits the whole image, and can be a few bytes long. Encoders
 * write about ten. */
enum { MOST_SCANS = 100 };

/* Allows for libjpeg's tables, and for the rows that it holds while it upsamples. */
enum { TABLE_BYTES = 1 << 16, ROWS_HELD = 96 };

typedef struct Jpeg {
    struct jpeg_decompress_struct decoder; /* first, so that libjpeg's pointer is a Jpeg * */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape; /* libjpeg's only way to fail */
    Task *task;
    size_t charged;
    bool has_many_scans;
} Jpeg;

static void on_error(j_common_ptr common) {
    Jpeg *jpeg = (Jpeg *)common;
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    if (common->err->msg_code == JERR_OUT_OF_MEMORY)
        fail_out_of_memory(jpeg->task);
    else if (common->err->msg_code == JWRN_JPEG_EOF)
        task_record_error(jpeg->task, ERROR_BAD_FORMAT, NULL,
                          "the JPEG is cut short: send the whole file");
    else
        task_record_error(jpeg->task, ERROR_BAD_FORMAT, NULL, "the JPEG cannot be read: %s",
                          message);
    longjmp(jpeg->escape, 1);
}

/* After most warnings libjpeg would make up the pixels that it lacks. */
static void on_message(j_common_ptr common, int level) {
    int code = common->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_NOT_SEQUENTIAL)
        on_error(common);
}

static void on_progress(j_common_ptr common) {
    Jpeg *jpeg = (Jpeg *)common;
    if (jpeg->decoder.input_scan_number > MOST_SCANS)
        task_record_error(jpeg->task, ERROR_TOO_LARGE, NULL,
                          "the JPEG passes the limit of %d scans: save it again", MOST_SCANS);
    if (!task_continues(jpeg->task))
        longjmp(jpeg->escape, 1);
}

/* libjpeg has no hook for memory, but the header shows what it will take. */
static bool charge_working_memory(Jpeg *jpeg) {
    const struct jpeg_decompress_struct *decoder = &jpeg->decoder;
    size_t bytes = TABLE_BYTES + (size_t)decoder->image_width * decoder->num_components * ROWS_HELD;
    for (int i = 0; jpeg->has_many_scans && i < decoder->num_components; i++) {
        const jpeg_component_info *component = &decoder->comp_info[i];
        bytes += round_up(component->width_in_blocks, component->h_samp_factor) *
                 round_up(component->height_in_blocks, component->v_samp_factor) * sizeof(JBLOCK);
    }
    jpeg->charged = budget_charge(jpeg->task, bytes) ? bytes : 0;
    return jpeg->charged > 0;
}

static bool decode_rows(Jpeg *jpeg, Tensor *samples) {
    struct jpeg_decompress_struct *decoder = &jpeg->decoder;
    if (!charge_working_memory(jpeg))
        return false;
    jpeg_start_decompress(decoder);
    size_t row_size = (size_t)decoder->output_width * decoder->output_components;
    while (decoder->output_scanline < decoder->output_height) {
        JSAMPROW row = tensor_at(samples, decoder->output_scanline * row_size);
        jpeg_read_scanlines(decoder, &row, 1);
    }
    return jpeg_finish_decompress(decoder);
}

/* Describes `samples` or, if it has room for them, fills it. */
static bool run_decoder(Jpeg *jpeg, Text file, Tensor *samples) {
    struct jpeg_decompress_struct *decoder = &jpeg->decoder;
    if (setjmp(jpeg->escape))
        return false;
    jpeg_create_decompress(decoder);
    decoder->progress = &jpeg->progress;
    jpeg_mem_src(decoder, (const unsigned char *)file.bytes, file.length);
    jpeg_read_header(decoder, TRUE);
    jpeg->has_many_scans = jpeg_has_multiple_scans(decoder);
    if (samples->data)
        return decode_rows(jpeg, samples);
    *samples = (Tensor){
        DTYPE_UINT8, {3, {decoder->image_height, decoder->image_width, decoder->num_components}}};
    return decoder->out_color_space == JCS_GRAYSCALE || decoder->out_color_space == JCS_RGB ||
           task_fail(jpeg->task, ERROR_BAD_FORMAT, NULL,
                     "the JPEG is in %s: expected gray or RGB. Convert it first",
                     decoder->out_color_space == JCS_CMYK ? "CMYK" : "an unknown colour space");
}

static bool read_jpeg(Task *task, Text file, Tensor *samples, bool *has_many_scans) {
    Jpeg jpeg = {.progress.progress_monitor = on_progress, .task = task};
    jpeg.decoder.err = jpeg_std_error(&jpeg.errors);
    jpeg.errors.error_exit = on_error;
    jpeg.errors.emit_message = on_message;
    bool done = run_decoder(&jpeg, file, samples);
    jpeg_destroy_decompress(&jpeg.decoder);
    budget_refund(task, jpeg.charged);
    *has_many_scans = jpeg.has_many_scans;
    return done;
}

static bool decode_jpeg(Task *task, Text file, Tensor *samples) {
    bool has_many_scans;
    return read_jpeg(task, file, samples, &has_many_scans);
}

Source *jpeg_source(Task *task, Text file, const ImageOptions *options) {
    Tensor samples = {0};
    bool has_many_scans;
    if (!image_check_magic(task, file, "JPEG", JPEG_MAGIC) ||
        !read_jpeg(task, file, &samples, &has_many_scans))
        return NULL;
    Source *source = image_source(task, file, &samples, decode_jpeg, options);
    if (source && has_many_scans)
        source->cost += tensor_count(&samples) * MOST_SCANS;
    return source;
}
