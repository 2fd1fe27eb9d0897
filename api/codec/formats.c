#include "api/codec/formats.h"

#include "api/codec/arrow/arrow.h"
#include "api/codec/common/charset.h"
#include "api/codec/json/lexer.h"
#include "api/codec/npy/npy.h"
#include "api/errors.h"
#include "api/names.h"

/* A tensor shares the file's buffer, and so needs one in which its elements are aligned. */
static Source *read_npy(Task *task, const File *file, const FormatOptions *options) {
    (void)options;
    if (file->buffer)
        return npy_source(task, file->buffer);
    Buffer *copy = buffer_new(task, file->bytes.length);
    if (!copy)
        return NULL;
    memcpy(copy->bytes, file->bytes.bytes, file->bytes.length);
    Source *source = buffer_keep(task, copy) ? npy_source(task, copy) : NULL;
    buffer_release(copy);
    return source;
}

static Source *read_csv(Task *task, const File *file, const FormatOptions *options) {
    Text text = file->bytes;
    return charset_decode(task, file->charset, &text) ? csv_source(task, text, &options->csv)
                                                      : NULL;
}

static Source *read_png(Task *task, const File *file, const FormatOptions *options) {
    return png_source(task, file->bytes, &options->image);
}

static Source *read_jpeg(Task *task, const File *file, const FormatOptions *options) {
    return jpeg_source(task, file->bytes, &options->image);
}

static bool read_arrow(Task *task, const File *file, Columns *columns) {
    return arrow_read(task, file->bytes, columns);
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

static bool write_jpeg(Task *task, Rope *rope, const Tensor *tensor, const FormatOptions *options) {
    return jpeg_write(task, rope, tensor, &options->image);
}

static Source *refuse_table(Task *task, const File *file, const FormatOptions *options) {
    (void)options;
    task_record_error(task, ERROR_BAD_MEDIA_TYPE, NULL,
                      "%s holds a table, but a tensor is expected: store it with PUT /tables/NAME, "
                      "or feed it to a program",
                      format_traits[file->format].title);
    return NULL;
}

static bool refuse_tensor(Task *task, Rope *rope, const Tensor *tensor,
                          const FormatOptions *options) {
    (void)rope, (void)tensor, (void)options;
    return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                     "JSON Lines and Arrow hold a table, but the result is a tensor: ask for JSON, "
                     "CSV or npy, or have a program make a DataFrame");
}

const FormatTraits format_traits[FORMAT_COUNT] = {
    [FORMAT_JSON] = {"json", "JSON", "application/json", .extensions = {".json"}},
    [FORMAT_NPY] = {"npy", ".npy", "application/x-npy", .magic = NPY_MAGIC, .extensions = {".npy"},
                    .read = read_npy, .write = write_npy},
    [FORMAT_CSV] = {"csv", "CSV", "text/csv", .content_type = "text/csv; charset=utf-8",
                    .extensions = {".csv", ".tsv", ".txt"}, .read = read_csv, .write = write_csv},
    [FORMAT_PNG] = {"png", "PNG", "image/png", .magic = PNG_MAGIC, .extensions = {".png"},
                    .read = read_png, .write = write_png},
    [FORMAT_JPEG] = {"jpeg", "JPEG", "image/jpeg", .magic = JPEG_MAGIC,
                     .extensions = {".jpg", ".jpeg"}, .is_lossy = true, .read = read_jpeg,
                     .write = write_jpeg},
    [FORMAT_NPZ] = {"npz", ".npz", "application/x-npz", .is_answer_only = true},
    [FORMAT_NDJSON] = {"ndjson", "JSON Lines", "application/x-ndjson", "application/jsonl",
                       .extensions = {".jsonl", ".ndjson"}, .holds_only_tables = true,
                       .read = refuse_table, .write = refuse_tensor},
    [FORMAT_ARROW] = {"arrow", "Arrow", "application/vnd.apache.arrow.stream",
                      "application/vnd.apache.arrow.file", .magic = ARROW_MAGIC,
                      .extensions = {".arrow", ".arrows", ".feather"}, .holds_only_tables = true,
                      .read = refuse_table, .write = refuse_tensor, .read_table = read_arrow,
                      .write_table = arrow_write},
};

static bool ends_with(Text text, const char *suffix) {
    size_t length = min_size(text.length, strlen(suffix));
    return length > 0 && text_equals_in_any_case((Text){text.bytes + text.length - length, length},
                                                 text_of(suffix));
}

static bool has_media_type(const FormatTraits *format, Text media_type) {
    return text_equals_in_any_case(media_type, text_of(format->media_type)) ||
           (format->other_media_type &&
            text_equals_in_any_case(media_type, text_of(format->other_media_type)));
}

static bool has_signature(const FormatTraits *format, Text bytes) {
    return format->magic && file_starts_with(bytes, format->magic);
}

static bool has_extension(const FormatTraits *format, Text filename) {
    for (const char *const *extension = format->extensions; *extension; extension++)
        if (ends_with(filename, *extension))
            return true;
    return false;
}

static bool find_format(bool (*matches)(const FormatTraits *, Text), Text text, Format *found) {
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        if (!format_traits[format].is_answer_only && matches(&format_traits[format], text)) {
            *found = format;
            return true;
        }
    }
    return false;
}

bool format_of_media_type(Text media_type, Format *format) {
    return find_format(has_media_type, media_type, format);
}

bool format_of_signature(Text bytes, Format *format) {
    return find_format(has_signature, bytes, format);
}

bool format_of_filename(Text filename, Format *format) {
    return find_format(has_extension, filename, format);
}

static Label body_types_label(bool of_tables) {
    const char *types[FORMAT_COUNT + 1] = {0};
    size_t count = 0;
    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (!format_traits[format].is_answer_only &&
            format_traits[format].holds_only_tables == of_tables)
            types[count++] = format_media_type(format);
    return names_label(types);
}

Label media_types_label(void) {
    Label label = body_types_label(false);
    label_append(&label, ", or for a table %s", body_types_label(true).text);
    return label;
}

bool starts_as_json(Text body) {
    Lexer lexer = {.text = text_unmarked(body)};
    size_t begin = lexer_skip_spaces(&lexer, 0), end = lexer_word_end(&lexer, begin);
    char first = lexer_peek(&lexer, begin);
    return first == '{' || first == '[' || first == '"' ||
           (lexer_skip_spaces(&lexer, end) == lexer.text.length &&
            (begin == end || word_is_value(lexer_slice(&lexer, begin, end))));
}

static bool is_utf16(Text body) {
    return file_starts_with(body, "\xFF\xFE") || file_starts_with(body, "\xFE\xFF");
}

static bool is_binary(Text body) {
    for (size_t i = 0; i < min_size(body.length, KIB); i++)
        if ((unsigned char)body.bytes[i] < ' ' && !is_space(body.bytes[i]))
            return !is_utf16(body);
    return false;
}

/* What clients send when they are told nothing. */
static bool is_default_label(Text media_type) {
    static const char *const labels[] = {"", "text/plain", "application/octet-stream",
                                         "application/x-www-form-urlencoded"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (text_equals_in_any_case(media_type, text_of(labels[i])))
            return true;
    return false;
}

bool check_is_not_foreign(Task *task, Text media_type, Text body) {
    if (ends_with(media_type, "json") || starts_as_json(body) ||
        format_of_signature(body, &(Format){0}))
        return true;
    if (is_default_label(media_type))
        return !is_binary(body) ||
               task_fail(task, ERROR_BAD_MEDIA_TYPE, NULL,
                         "the body is a binary file of no type that is read: expected %s",
                         media_types_label().text);
    return task_fail(task, ERROR_BAD_MEDIA_TYPE, NULL,
                     "Content-Type is %s, which is not read: expected %s",
                     text_label(media_type).text, media_types_label().text);
}

#define NOT_JSON "the body is not valid JSON at line 1, column 1. "

bool check_could_be_json(Task *task, Text body) {
    if (is_utf16(body))
        return task_fail(task, ERROR_BAD_JSON, NULL, NOT_JSON "It is in UTF-16: save it as UTF-8");
    Format format;
    if (format_of_signature(body, &format))
        return task_fail(task, ERROR_BAD_JSON, NULL,
                         NOT_JSON "It is a %s file: send it with Content-Type: %s",
                         format_traits[format].title, format_media_type(format));
    return !csv_is_likely(text_unmarked(body)) ||
           task_fail(task, ERROR_BAD_JSON, NULL,
                     NOT_JSON "If it is CSV, send it with Content-Type: text/csv, and with curl's "
                              "--data-binary, since -d drops line ends");
}
