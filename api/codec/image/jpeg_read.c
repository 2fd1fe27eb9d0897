/* Decoding a JPEG file with libjpeg-turbo. */
#include "api/codec/image/image.h"
#include "api/codec/image/jpeg.h"
#include "core/runtime/budget.h"

/* Each scan of a progressive file revisits the whole image, and can be a few bytes long. Encoders
 * write about ten. */
enum { MAX_SCANS = 100 };

enum { RGB = 3, CMYK = 4 }; /* channels */

/* What the header shows beside the shape. */
typedef struct JpegHeader {
    Text exif;
    bool has_many_scans;
} JpegHeader;

typedef struct Jpeg {
    struct jpeg_decompress_struct decoder; /* first, so that libjpeg's pointer is a Jpeg * */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape; /* libjpeg's only way to fail */
    Task *task;
    size_t charged;
    JpegHeader header;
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
    if (jpeg->decoder.input_scan_number > MAX_SCANS)
        task_record_error(jpeg->task, ERROR_TOO_LARGE, NULL,
                          "the JPEG passes the limit of %d scans: save it again", MAX_SCANS);
    if (!task_continues(jpeg->task))
        longjmp(jpeg->escape, 1);
}

/* Passes an APP1 segment, and notes the first that holds EXIF. The whole file is in memory, so this
 * need not copy them as jpeg_save_markers would. */
static boolean on_app1(j_decompress_ptr decoder) {
    JpegHeader *header = &((Jpeg *)decoder)->header;
    const JOCTET *start = decoder->src->next_input_byte;
    size_t left = decoder->src->bytes_in_buffer;
    size_t size = left < 2 ? 2 : max_size(2, (size_t)start[0] << 8 | start[1]);
    if (size > left)
        ERREXIT(decoder, JWRN_JPEG_EOF);
    Text data = {(const char *)start + 2, size - 2};
    if (!header->exif.bytes && file_starts_with(data, EXIF_MAGIC))
        header->exif = data;
    decoder->src->skip_input_data(decoder, (long)size);
    return TRUE;
}

/* With several scans, libjpeg also holds the coefficients of the whole image. */
static bool charge_working_memory(Jpeg *jpeg) {
    const struct jpeg_decompress_struct *decoder = &jpeg->decoder;
    size_t bytes = jpeg_working_bytes((size_t)decoder->image_width * decoder->num_components);
    for (int i = 0; jpeg->header.has_many_scans && i < decoder->num_components; i++) {
        const jpeg_component_info *component = &decoder->comp_info[i];
        bytes += round_up(component->width_in_blocks, component->h_samp_factor) *
                 round_up(component->height_in_blocks, component->v_samp_factor) * sizeof(JBLOCK);
    }
    jpeg->charged = budget_charge(jpeg->task, bytes) ? bytes : 0;
    return jpeg->charged > 0;
}

/* Inks are stored inverted, as Photoshop writes them, so each sample is the light that it leaves.
 */
static void convert_cmyk(JSAMPLE *rgb, const JSAMPLE *cmyk, size_t width) {
    for (size_t x = 0; x < width; x++, rgb += RGB, cmyk += CMYK)
        for (int i = 0; i < RGB; i++)
            rgb[i] = (JSAMPLE)((cmyk[i] * cmyk[CMYK - 1] + UINT8_MAX / 2) / UINT8_MAX);
}

static bool is_one_byte_repeated(const JOCTET *at, const JOCTET *end) {
    while (at < end && *at == end[-1])
        at++;
    return at == end;
}

static bool is_plain_text(const JOCTET *at, const JOCTET *end) {
    while (at < end && ((*at >= ' ' && *at <= '~') || (*at >= '\t' && *at <= '\r')))
        at++;
    return at == end;
}

/* Some phones leave out the marker that ends the image, and put data of their own there. Any bytes
 * decode as pixels, so a file that was cut shows only by the last that were read: a filler, or text
 * such as an error page. */
static void check_ending(struct jpeg_decompress_struct *decoder) {
    enum { READ_AHEAD = 16 }; /* more than libjpeg's is, and less than any header */
    const JOCTET *next = decoder->src->next_input_byte, *near = next - READ_AHEAD;
    if (is_one_byte_repeated(near, next + decoder->src->bytes_in_buffer) ||
        (!decoder->unread_marker && is_plain_text(near, next)))
        ERREXIT(decoder, JWRN_JPEG_EOF);
}

static bool decode_rows(Jpeg *jpeg, Tensor *samples) {
    struct jpeg_decompress_struct *decoder = &jpeg->decoder;
    size_t width = decoder->image_width, row_size = width * (size_t)samples->shape.dims[2];
    JSAMPROW inks = NULL;
    if (decoder->out_color_space == JCS_CMYK &&
        !(inks = task_allocate_raw(jpeg->task, width * CMYK)))
        return false;
    if (!charge_working_memory(jpeg))
        return false;
    jpeg_start_decompress(decoder);
    while (decoder->output_scanline < decoder->output_height) {
        JSAMPROW row = tensor_at(samples, decoder->output_scanline * row_size);
        jpeg_read_scanlines(decoder, inks ? &inks : &row, 1);
        if (inks)
            convert_cmyk(row, inks, width);
    }
    check_ending(decoder);
    return true;
}

/* Describes `samples` or, if it has room for them, fills it. */
static bool run_decoder(Jpeg *jpeg, Text file, Tensor *samples) {
    struct jpeg_decompress_struct *decoder = &jpeg->decoder;
    if (setjmp(jpeg->escape))
        return false;
    jpeg_create_decompress(decoder);
    decoder->progress = &jpeg->progress;
    jpeg_mem_src(decoder, (const unsigned char *)file.bytes, file.length);
    jpeg_set_marker_processor(decoder, JPEG_APP0 + 1, on_app1);
    jpeg_read_header(decoder, TRUE);
    jpeg->header.has_many_scans = jpeg_has_multiple_scans(decoder);
    if (samples->data)
        return decode_rows(jpeg, samples);
    int channels = decoder->out_color_space == JCS_GRAYSCALE ? 1 : RGB;
    *samples = (Tensor){DTYPE_UINT8, {3, {decoder->image_height, decoder->image_width, channels}}};
    return decoder->out_color_space != JCS_UNKNOWN ||
           task_fail(jpeg->task, ERROR_BAD_FORMAT, NULL,
                     "the JPEG is in an unknown colour space: expected gray, RGB or CMYK");
}

static bool read_jpeg(Task *task, Text file, Tensor *samples, JpegHeader *header) {
    Jpeg jpeg = {.progress.progress_monitor = on_progress, .task = task};
    jpeg.decoder.err = jpeg_std_error(&jpeg.errors);
    jpeg.errors.error_exit = on_error;
    jpeg.errors.emit_message = on_message;
    bool done = run_decoder(&jpeg, file, samples);
    jpeg_destroy_decompress(&jpeg.decoder);
    budget_refund(task, jpeg.charged);
    *header = jpeg.header;
    return done;
}

static bool decode_jpeg(Task *task, Text file, Tensor *samples) {
    return read_jpeg(task, file, samples, &(JpegHeader){0});
}

Source *jpeg_source(Task *task, Text file, const ImageOptions *options) {
    Tensor samples = {0};
    JpegHeader header;
    if (!image_check_magic(task, file, "JPEG", JPEG_MAGIC) ||
        !read_jpeg(task, file, &samples, &header))
        return NULL;
    Source *source = image_source(task, file, &samples, header.exif, decode_jpeg, options);
    if (source && header.has_many_scans)
        source->cost += tensor_count(&samples) * MAX_SCANS;
    return source;
}
