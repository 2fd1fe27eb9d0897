/* The typed form: {"columns": {"NAME": TENSOR, ...}}. A tensor is a bare array, or an object with
 * "data" or "b64". */
#include "api/codec/common/base64.h"
#include "api/codec/json/decode.h"
#include "api/codec/table/json_cells.h"
#include "api/codec/table/readers.h"
#include "api/names.h"
#include "core/runtime/pool.h"
#include "core/time/zone.h"

enum { DATA, B64, DTYPE, SHAPE, TIMEZONE, KEY_COUNT };

static bool match_keys(JsonValue tensor, JsonValue values[KEY_COUNT]) {
    static const char *const keys[] = {"data", "b64", "dtype", "shape", "timezone", NULL};
    Task *task = value_task(tensor);
    Member *members;
    size_t count;
    if (!value_members(tensor, &members, &count))
        return false;
    for (const Member *member = members; member < members + count; member++) {
        int key = name_position(text_of(member->key), keys);
        if (key < 0)
            return task_fail(task, ERROR_UNKNOWN_ARGUMENT, member->value.location,
                             "a column has the key \"%s\": expected %s",
                             text_label(text_of(member->key)).text, names_label(keys).text);
        values[key] = member->value;
    }
    return value_is_present(values[DATA]) != value_is_present(values[B64]) ||
           task_fail(task, ERROR_MISSING_ARGUMENT, tensor.location,
                     "a column that is an object needs either \"data\" or \"b64\"");
}

static bool read_timezone(JsonValue json, DType dtype, Column *column) {
    Task *task = value_task(json);
    Text name;
    if (!dtype_in(dtype, DTYPES_DATETIME))
        return task_fail(task, ERROR_BAD_DTYPE, json.location,
                         "a column with a timezone needs a \"dtype\" such as datetime64[us]");
    return value_string(json, "timezone", &name) &&
           zone_find(task, name, json.location, &(Zone){0}) &&
           (column->timezone = task_copy_string(task, name.bytes, name.length));
}

static bool read_b64(JsonValue json, Tensor *tensor) {
    Task *task = value_task(json);
    Text text;
    if (!tensor->dtype || tensor->dtype == DTYPE_STRING)
        return task_fail(task, ERROR_BAD_DTYPE, json.location,
                         "b64 needs a \"dtype\" other than string, to say what its bytes are");
    if (!value_string(json, "b64", &text) || !base64_check(task, text, json.location))
        return false;
    size_t length = base64_decoded_length(text), size = dtype_size(tensor->dtype);
    if (length % size != 0)
        return task_fail(task, ERROR_BAD_SHAPE, json.location,
                         "b64 holds %zu bytes: expected a multiple of %zu", length, size);
    tensor->shape = (Shape){1, {(int64_t)(length / size)}};
    if (!tensor_allocate(task, tensor) || !base64_decode(task, tensor->data, text, json.location))
        return false;
    uint8_t *flags = tensor->data;
    for (size_t i = 0; tensor->dtype == DTYPE_BOOL && i < length; i++)
        flags[i] = flags[i] != 0;
    return true;
}

static bool gather_cells(const Draft *draft, DraftColumn *column, Span *span) {
    const Lexer *lexer = span->lexer;
    Tensor *cells = &column->column.tensor;
    *cells = (Tensor){DTYPE_STRING, span_shape(span)};
    if (!tensor_allocate(draft->task, cells))
        return false;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Unescaping unescaping = {draft->task, &lock, span->end - span->begin};
    TokenKinds kinds = 0;
    for (size_t row = 0, at = span->begin; row < tensor_count(cells); row++) {
        size_t begin = at = lexer_skip_spaces(lexer, at + 1);
        if (!lexer_scalar(lexer, &at) ||
            !token_to_cell(lexer_slice(lexer, begin, at), &unescaping, &draft_cells(column)[row],
                           &kinds) ||
            (row % PIECE_ELEMENTS == 0 && !task_continues(draft->task)))
            return false;
        at = lexer_skip_spaces(lexer, at);
    }
    return guess_by_tokens(draft, column, kinds);
}

static bool read_data(const Draft *draft, DraftColumn *column, JsonValue data, DType dtype) {
    Span *span = data.span;
    if (!span || span->rank != 1)
        return task_fail(draft->task, ERROR_BAD_SHAPE, data.location,
                         "column \"%s\" is %s: expected a flat array",
                         text_label(text_of(column->column.name)).text, value_label(data).text);
    if (dtype && !dtype_in(dtype, DTYPES_STRING | DTYPES_TIME)) {
        column->is_typed = true;
        column->column.tensor = (Tensor){dtype, span_shape(span)};
        return span_decode(span, data.location, &column->column.tensor, false);
    }
    column->declared = dtype;
    return span_check_syntax(span) && span_check_shape(span, data.location) &&
           gather_cells(draft, column, span);
}

static bool check_shape(JsonValue json, size_t rows) {
    Tensor dims = {DTYPE_INT64, {1, {1}}};
    bool is_vector =
        json.span && json.span->rank == 1 && json.span->leaves == 1 && json.span->dims[0] == 1;
    if (is_vector && !span_decode(json.span, json.location, &dims, false))
        return false;
    bool agrees =
        is_vector && (tensor_index(&dims, 0) == (int64_t)rows || tensor_index(&dims, 0) == -1);
    tensor_release(&dims);
    return agrees || task_fail(value_task(json), ERROR_BAD_SHAPE, json.location,
                               "shape is %s: expected [%zu], the column's length",
                               value_label(json).text, rows);
}

static bool read_column(const Draft *draft, DraftColumn *column, JsonValue json) {
    if (!value_is_object(json))
        return read_data(draft, column, json, DTYPE_UNKNOWN);
    JsonValue values[KEY_COUNT] = {0};
    Tensor *tensor = &column->column.tensor;
    Text name;
    if (!match_keys(json, values) ||
        (value_is_present(values[DTYPE]) &&
         !(value_string(values[DTYPE], "dtype", &name) &&
           find_dtype(draft->task, name, values[DTYPE].location, &tensor->dtype))) ||
        (value_is_present(values[TIMEZONE]) &&
         !read_timezone(values[TIMEZONE], tensor->dtype, &column->column)))
        return false;
    if (dtype_in(tensor->dtype, DTYPES_COMPLEX))
        return task_fail(draft->task, ERROR_BAD_DTYPE, values[DTYPE].location,
                         "a column cannot hold %s: send its parts as two columns",
                         dtype_name(tensor->dtype));
    column->is_typed = value_is_present(values[B64]);
    return (column->is_typed ? read_b64(values[B64], tensor)
                             : read_data(draft, column, values[DATA], tensor->dtype)) &&
           (!value_is_present(values[SHAPE]) || check_shape(values[SHAPE], tensor_count(tensor)));
}

static bool read_columns(Draft *draft, const Member *members, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!draft_add(draft, text_of(members[i].key), i))
            return false;
    draft->rows = 1; /* so that no columns are not taken for no records */
    if (!draft_match(draft))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!read_column(draft, draft->columns[i], members[i].value))
            return false;
        size_t rows = tensor_count(&draft->columns[i]->column.tensor);
        if (i > 0 && rows != draft->rows)
            return task_fail(draft->task, ERROR_BAD_SHAPE, members[i].value.location,
                             "column \"%s\" has %zu rows, but \"%s\" has %zu: expected one length",
                             text_label(text_of(members[i].key)).text, rows,
                             text_label(text_of(members->key)).text, draft->rows);
        draft->rows = rows;
    }
    return true;
}

bool read_bare_columns(JsonValue json, const TableOptions *options, Columns *columns) {
    Draft draft = {value_task(json), options, "the JSON"};
    Member *members;
    size_t count;
    if (value_members(json, &members, &count))
        read_columns(&draft, members, count);
    return draft_finish(&draft, columns);
}

bool read_typed_table(JsonValue json, const TableOptions *options, Columns *columns) {
    Member *members;
    size_t count;
    if (!value_members(json, &members, &count))
        return false;
    if (count != 1 || strcmp(members->key, "columns") != 0 || !value_is_object(members->value))
        return task_fail(value_task(json), ERROR_BAD_VALUE, json.location,
                         "a table in the typed form is {\"columns\": {\"NAME\": [...]}}, with no "
                         "other key");
    return read_bare_columns(members->value, options, columns);
}
