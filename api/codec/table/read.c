/* A table from a file of any format. */
#include "api/codec/common/charset.h"
#include "api/codec/csv/layout.h"
#include "api/codec/json/document.h"
#include "api/codec/table/readers.h"
#include "api/errors.h"

/* Whether the text starts as {"columns": { does. */
static bool starts_typed_form(const Lexer *lexer) {
    static const char *const tokens[] = {"{", "\"columns\"", ":", "{"};
    for (size_t i = 0, at = 0; i < COUNT_OF(tokens); at += strlen(tokens[i++])) {
        at = lexer_skip_spaces(lexer, at);
        size_t end = min_size(at + strlen(tokens[i]), lexer->text.length);
        if (!text_is(lexer_slice(lexer, at, end), tokens[i]))
            return false;
    }
    return true;
}

/* Whether it starts as {"NAME": [1 does, which no record can. A key that is malformed fails. */
static bool starts_with_array_member(const Lexer *lexer) {
    size_t at = lexer_skip_spaces(lexer, 0);
    for (const char *next = "{\":["; *next; next++) {
        if (lexer_peek(lexer, at) != *next || (*next == '"' && !lexer_string(lexer, &at)))
            return false;
        at = lexer_skip_spaces(lexer, at + (*next != '"'));
    }
    return lexer_peek(lexer, at) != '{';
}

static bool holds_only_vectors(JsonValue object) {
    Member *members;
    size_t count;
    if (!value_members(object, &members, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!members[i].value.span || members[i].value.span->rank != 1)
            return false;
    return true;
}

static bool read_json(Task *task, const File *file, const TableOptions *options, Columns *columns) {
    Lexer lexer = {task, text_unmarked(file->bytes), "the body"};
    JsonValue root;
    if (!check_could_be_json(task, file->bytes))
        return false;
    if (starts_typed_form(&lexer))
        return document_parse(task, file->bytes, lexer.origin, NULL, &root) &&
               read_typed_table(root, options, columns);
    if (file->format == FORMAT_JSON && starts_with_array_member(&lexer) &&
        document_parse(task, file->bytes, lexer.origin, NULL, &root) && holds_only_vectors(root))
        return read_bare_columns(root, options, columns);
    return !task->failed && read_records(&lexer, 0, lexer.text.length, options, columns);
}

static bool read_binary(Task *task, const File *file, const TableOptions *options,
                        Columns *columns) {
    const FormatTraits *traits = &format_traits[file->format];
    Draft draft = {task, options, "the file"};
    Columns read = {0};
    if (!traits->read_table(task, file, &read))
        return false;
    draft.rows = (size_t)columns_rows(&read);
    for (size_t i = 0; i < read.count; i++) {
        DraftColumn *column = draft_add(&draft, text_of(read.items[i].name), i);
        if (!column)
            break;
        column->column.timezone = read.items[i].timezone;
        column->column.tensor = tensor_share(&read.items[i].tensor);
        column->is_typed = true;
    }
    columns_release(&read);
    if (!task->failed)
        draft_match(&draft);
    return draft_finish(&draft, columns);
}

bool table_read(Task *task, const File *file, const FormatOptions *options, Columns *columns) {
    *columns = (Columns){0};
    Text text = file->bytes;
    if (file->format == FORMAT_CSV)
        return charset_decode(task, file->charset, &text) &&
               read_csv_table(task, text, options, columns);
    if (file->format == FORMAT_JSON || file->format == FORMAT_NDJSON)
        return read_json(task, file, &options->table, columns);
    if (format_traits[file->format].read_table)
        return read_binary(task, file, &options->table, columns);
    return task_fail(
        task, ERROR_BAD_MEDIA_TYPE, NULL,
        "%s holds no table: expected CSV, JSON, JSON Lines or Arrow. A tensor is stored "
        "with PUT /variables/NAME",
        format_traits[file->format].title);
}

bool csv_has_header(Task *task, const File *file, const FormatOptions *options, bool *has_header) {
    CsvOptions csv = options->csv;
    csv.purpose = CSV_FOR_EITHER;
    Text text = file->bytes;
    Sheet sheet;
    if (!charset_decode(task, file->charset, &text) || !sheet_find_top(&sheet, task, text, &csv))
        return false;
    *has_header = sheet.header_rows > 0;
    return true;
}

bool json_is_table(JsonValue json) {
    if (!value_is_object(json))
        return json.tree && json.tree->records;
    const JsonTree *first = json.tree->first;
    return json.tree->count == 1 && strcmp(first->key, "columns") == 0 && first->is_object;
}

bool table_from_json(JsonValue json, const TableOptions *options, Columns *columns) {
    *columns = (Columns){0};
    Task *task = value_task(json);
    const Lexer *lexer = &json.document->lexer;
    const Text *records = json.tree ? json.tree->records : NULL;
    size_t begin = records ? (size_t)(records->bytes - lexer->text.bytes) : 0;
    if (records ? read_records(lexer, begin, begin + records->length, options, columns)
                : read_typed_table(json, options, columns))
        return true;
    if (!task->error.location && is_mistake(task->error.code))
        task->error.location = json.location;
    return false;
}
