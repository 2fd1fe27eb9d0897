#include "api/http/form_data.h"

#include "api/codec/common/charset.h"
#include "api/codec/common/header_value.h"
#include "api/errors.h"
#include "api/http/multipart.h"
#include "core/base/digest.h"

enum { MAX_PARTS = 1000 };

bool is_labelled_form(const Request *request) {
    return text_equals_in_any_case(header_kind(request_content_type(request)),
                                   text_of(FORM_MEDIA_TYPE));
}

bool is_form(const Request *request) {
    return is_labelled_form(request) && !starts_as_json(request_body(request));
}

/* Clients label a file by its name, if at all, and Windows calls CSV a workbook. So a signature
 * counts for more than the label, and the name settles what neither does. */
static bool find_format(const FormPart *part, Format *format) {
    return format_of_signature(part->content, format) ||
           format_of_media_type(header_kind(part->content_type), format) ||
           format_of_filename(part->filename, format);
}

static bool check_is_unencoded(Task *task, const FormPart *part) {
    static const char *const plain[] = {"", "binary", "8bit", "7bit"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (text_equals_in_any_case(part->transfer_encoding, text_of(plain[i])))
            return true;
    return task_fail(task, ERROR_BAD_MEDIA_TYPE, NULL,
                     "the form's \"%s\" has Content-Transfer-Encoding %s: send its own bytes",
                     text_label(part->name).text, text_label(part->transfer_encoding).text);
}

static bool add_field(Task *task, FormData *form, const char *name, Text value, Text charset) {
    return charset_decode(task, charset, &value) &&
           (value.bytes = task_copy_string(task, value.bytes, value.length)) &&
           fields_add(task, &form->fields, name, value);
}

static bool add_file(Task *task, FormData *form, FormFile file) {
    form->files = task_grow(task, form->files, form->file_count, &form->file_capacity, sizeof file);
    if (form->files)
        form->files[form->file_count++] = file;
    return form->files != NULL;
}

static bool add_part(Task *task, FormData *form, const FormPart *part) {
    /* A browser sends this for a file input that was left empty. */
    if (part->filename.bytes && part->filename.length == 0 && part->content.length == 0)
        return true;
    const char *name = task_copy_string(task, part->name.bytes, part->name.length);
    if (!name || !check_is_unencoded(task, part))
        return false;
    File file = {FORMAT_JSON, part->content, header_parameter(part->content_type, "charset")};
    bool is_known = find_format(part, &file.format);
    if (!part->filename.bytes && file.format == FORMAT_JSON)
        return add_field(task, form, name, file.bytes, file.charset);
    if (!is_known)
        return task_fail(task, ERROR_BAD_MEDIA_TYPE, location_key(task, NULL, name),
                         "the file \"%s\" is of no type that is read: expected %s, as its type or "
                         "by a name such as a.csv",
                         text_label(part->filename).text, media_types_label().text);
    return add_file(task, form, (FormFile){name, file});
}

bool form_data_read(Task *task, const Request *request, FormData *form) {
    FormReader reader;
    *form = (FormData){0};
    if (!form_reader_open(&reader, task, request_content_type(request), request_body(request)))
        return false;
    for (size_t count = 0; !reader.is_done; count++) {
        FormPart part;
        if (count == MAX_PARTS)
            return task_fail(task, ERROR_TOO_LARGE, NULL, "the form passes the limit of %d parts",
                             MAX_PARTS);
        if (!form_reader_next(&reader, &part) || !add_part(task, form, &part))
            return false;
    }
    return true;
}

uint64_t body_digest(uint64_t digest, Task *task, const Request *request) {
    FormReader reader;
    FormPart part;
    if (!is_form(request))
        return digest_add(digest, request_body(request));
    bool is_open =
        form_reader_open(&reader, task, request_content_type(request), request_body(request));
    while (is_open && !reader.is_done && form_reader_next(&reader, &part)) {
        const Text texts[] = {part.name, part.filename, part.content_type, part.content};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            digest = digest_add(digest, texts[i]);
    }
    return digest;
}
