#include "api/http/multipart.h"

#include "api/codec/common/header_value.h"

#include <assert.h>

#define CRLF "\r\n"

enum { CRLF_SIZE = 2 };

static Text after(Text text, size_t count) {
    return (Text){text.bytes + count, text.length - count};
}

static bool take_prefix(Text *text, Text prefix) {
    bool matches = text_equals((Text){text->bytes, min_size(text->length, prefix.length)}, prefix);
    if (matches)
        *text = after(*text, prefix.length);
    return matches;
}

/* Gives what comes before the first `separator`, and leaves what follows it. False if there is
 * none. */
static bool take_until(Text *text, Text separator, Text *taken) {
    const char *end = memmem(text->bytes, text->length, separator.bytes, separator.length);
    if (!end)
        return false;
    *taken = (Text){text->bytes, (size_t)(end - text->bytes)};
    *text = after(*text, taken->length + separator.length);
    return true;
}

/* Passes what follows a boundary on its line, but not the line's end. False if it is more than a
 * boundary may have, so that the line is content. */
static bool pass_line(FormReader *reader) {
    Text rest = reader->rest;
    bool is_last = take_prefix(&rest, text_of("--"));
    while (rest.length > 0 && (*rest.bytes == ' ' || *rest.bytes == '\t'))
        rest = after(rest, 1);
    bool ends_line =
        rest.length == 0 ? is_last : *rest.bytes == '\r' || (is_last && *rest.bytes == '\n');
    if (ends_line) {
        reader->rest = rest;
        reader->is_done = is_last;
    }
    return ends_line;
}

/* Gives what comes before the next boundary line. False if there is none. */
static bool take_section(FormReader *reader, Text *section) {
    const char *start = reader->rest.bytes;
    Text last;
    do {
        if (!task_continues(reader->task) || !take_until(&reader->rest, reader->delimiter, &last))
            return false;
    } while (!pass_line(reader));
    *section = (Text){start, (size_t)(last.bytes - start) + last.length};
    return true;
}

bool form_reader_open(FormReader *reader, Task *task, Text content_type, Text body) {
    Text boundary = header_parameter(content_type, "boundary"), preamble;
    *reader = (FormReader){task, body};
    if (boundary.length == 0 || boundary.length > MAX_BOUNDARY_LENGTH)
        return task_fail(
            task, ERROR_BAD_FORMAT, NULL,
            "the form's Content-Type has no boundary of 1 to %d characters: do not set "
            "that header, and the client will write it whole",
            MAX_BOUNDARY_LENGTH);
    char *end = mempcpy(stpcpy(reader->room, CRLF "--"), boundary.bytes, boundary.length);
    reader->delimiter = (Text){reader->room, (size_t)(end - reader->room)};
    return (take_prefix(&reader->rest, after(reader->delimiter, CRLF_SIZE)) && pass_line(reader)) ||
           take_section(reader, &preamble) ||
           task_fail(
               task, ERROR_BAD_FORMAT, NULL,
               "the form has no line \"--%s\" that ends with CRLF: expected the boundary that "
               "Content-Type names",
               text_label(boundary).text);
}

static void read_header(FormPart *part, Text line) {
    Text name;
    if (!take_until(&line, text_of(":"), &name))
        return;
    Text value = text_trimmed(line);
    if (text_equals_in_any_case(name, text_of("Content-Type"))) {
        part->content_type = value;
    } else if (text_equals_in_any_case(name, text_of("Content-Transfer-Encoding"))) {
        part->transfer_encoding = value;
    } else if (text_equals_in_any_case(name, text_of("Content-Disposition"))) {
        part->name = header_parameter(value, "name");
        part->filename = header_parameter(value, "filename");
        if (!part->filename.bytes)
            part->filename = header_parameter(value, "filename*");
    }
}

bool form_reader_next(FormReader *reader, FormPart *part) {
    assert(!reader->is_done);
    Task *task = reader->task;
    Text section, line;
    if (!take_section(reader, &section))
        return task_fail(
            task, ERROR_BAD_FORMAT, NULL,
            "the form is cut short: expected its boundary and \"--\" on the last line");
    /* It starts with the end of the boundary's line. The next boundary's line end may serve as the
     * blank line of a part that has no content. */
    Text head = {section.bytes, min_size(section.length + CRLF_SIZE, MAX_PART_HEADER_SIZE)};
    *part = (FormPart){.content_type = text_of(""), .transfer_encoding = text_of("")};
    bool has_line = take_prefix(&head, text_of(CRLF));
    while (has_line && (has_line = take_until(&head, text_of(CRLF), &line)) && line.length > 0)
        read_header(part, line);
    if (!has_line)
        return task_fail(task, ERROR_BAD_FORMAT, NULL,
                         "a part of the form has no blank line in its first %d bytes: expected "
                         "one after its headers",
                         MAX_PART_HEADER_SIZE);
    part->content = after(section, min_size((size_t)(head.bytes - section.bytes), section.length));
    return (part->name.length > 0 && !memchr(part->name.bytes, '\0', part->name.length)) ||
           task_fail(task, ERROR_BAD_FORMAT, NULL,
                     "a part of the form has no name: expected Content-Disposition: form-data; "
                     "name=\"input\"");
}
