#include "api/routes/table_writes.h"

#include "api/bind/values.h"
#include "api/codec/table/table.h"
#include "api/http/conditions.h"
#include "api/pipeline/answer.h"
#include "api/routes/stored.h"
#include "core/number/read.h"

typedef struct TableWrite {
    File file;
    int64_t keep_last;
    Columns widened; /* what an append's `widen` names, with only a dtype for a tensor */
    size_t widened_capacity;
} TableWrite;

/* It is the body, or the one file of a form. */
static bool find_file(Exchange *exchange, File *file) {
    Task *task = &exchange->task;
    const Request *request = &exchange->request;
    Negotiation *negotiation = &exchange->input.negotiation;
    const FormData *form = &negotiation->form;
    if (!(is_form(request) ? negotiate_form : negotiate)(task, request, negotiation))
        return false;
    if (is_form(request) && form->file_count != 1)
        return task_fail(task, form->file_count ? ERROR_BAD_VALUE : ERROR_MISSING_ARGUMENT, NULL,
                         "the form has %zu files: expected one", form->file_count);
    *file = is_form(request) ? form->files->file : body_file(negotiation, request->body);
    return file->bytes.length > 0 ||
           task_fail(task, ERROR_MISSING_ARGUMENT, NULL,
                     "the body is empty: expected a table, such as [{\"a\": 1}, {\"a\": 2}]");
}

/* As Op.cost. Only text says by its length how much there is to read. */
static size_t cost_of_reading(const File *file) {
    enum { BYTE_COST = 50 };
    return format_traits[file->format].read_table
               ? SIZE_MAX
               : saturating_multiply(file->bytes.length, BYTE_COST);
}

static bool bind_file(Exchange *exchange) {
    TableWrite *write = exchange->table_write = task_allocate(&exchange->task, 1, sizeof *write);
    if (!write || !find_file(exchange, &write->file))
        return false;
    exchange->extra_cost = cost_of_reading(&write->file);
    return negotiate_table_options(&exchange->task, &exchange->input.negotiation);
}

static bool bind_write(Exchange *exchange) {
    Variable *table = (Variable *)exchange->subject;
    table->is_written_as_table = true;
    transaction_will_write(&exchange->transaction, &table->item);
    return bind_file(exchange);
}

static bool check_no_other_options(Exchange *exchange) {
    /* None is left by then. They are here to be suggested. */
    static const char *const names[] = {"dtypes", "date_order", NULL};
    const Field *given[COUNT_OF(names)];
    return find_parameters(exchange, names, given);
}

bool bind_table_replacement(Exchange *exchange) {
    return bind_write(exchange) && check_no_other_options(exchange);
}

bool bind_table_preview(Exchange *exchange) {
    return bind_file(exchange) && check_no_other_options(exchange);
}

static bool read_keep_last(Task *task, const Field *given, int64_t *keep_last) {
    *keep_last = INT64_MAX;
    return !given ||
           (number_read(keep_last, DTYPE_INT64, given->value, false) == FITS && *keep_last > 0) ||
           task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, given->name),
                     "keep_last is \"%s\": expected a positive whole number",
                     text_label(given->value).text);
}

/* The column is loaded, to be converted, unless it has that dtype already. */
static bool add_widening(Exchange *exchange, Text name, DType dtype) {
    Task *task = &exchange->task;
    TableWrite *write = exchange->table_write;
    Columns *widened = &write->widened;
    Column column = {task_copy_string(task, name.bytes, name.length), .tensor.dtype = dtype};
    Column *items = column.name ? task_grow(task, widened->items, widened->count,
                                            &write->widened_capacity, sizeof column)
                                : NULL;
    if (!items)
        return false;
    exchange->extra_cost = SIZE_MAX;
    widened->items = items;
    items[widened->count++] = column;
    return transaction_add_reading(&exchange->transaction,
                                   &(Reading){.variable = (Variable *)exchange->subject,
                                              .column = column.name,
                                              .needs_elements = true,
                                              .unless_dtype = dtype,
                                              .may_be_missing = true}) != NULL;
}

static bool add_widenings(Exchange *exchange, Text list) {
    Task *task = &exchange->task;
    do {
        Text name;
        DType dtype = take_named_dtype(&list, &name);
        if (!dtype)
            return task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, "widen"),
                             "widen has \"%s\": expected a column, a colon and a dtype, as in "
                             "zip:string,v:float64",
                             text_label(name).text);
        if (!add_widening(exchange, name, dtype))
            return false;
    } while (list.length > 0);
    return true;
}

/* It may be repeated, since each refusal advises it for one column. */
static bool take_widen_parameters(Exchange *exchange) {
    Fields *query = &exchange->input.negotiation.arguments;
    size_t kept = 0;
    for (size_t i = 0; i < query->count; i++) {
        const Field *field = &query->items[i];
        if (!name_is(text_of(field->name), "widen"))
            query->items[kept++] = *field;
        else if (!add_widenings(exchange, field->value))
            return false;
    }
    query->count = kept;
    return true;
}

bool bind_table_append(Exchange *exchange) {
    /* Only the first is left by then. The rest are here to be suggested. */
    static const char *const names[] = {"keep_last", "widen", "dtypes", "date_order", NULL};
    const Field *given[COUNT_OF(names)];
    return bind_write(exchange) && take_widen_parameters(exchange) &&
           find_parameters(exchange, names, given) &&
           read_keep_last(&exchange->task, *given, &exchange->table_write->keep_last);
}

static bool answer_written(Exchange *exchange, const Variable *table) {
    exchange->response.status = table->item.before.version ? 200 : 201;
    return set_etag(&exchange->task, &exchange->response, table->item.after.token) &&
           encode_table_record(&exchange->task, open_body(exchange, FORMAT_JSON),
                               &table->item.after, &table->layout_now);
}

bool answer_table_replacement(Exchange *exchange) {
    Task *task = &exchange->task;
    Variable *table = (Variable *)exchange->subject;
    Columns columns;
    if (!table_read(task, &exchange->table_write->file, &exchange->input.negotiation.options,
                    &columns))
        return false;
    bool done = table_stage_replacement(task, table, &columns);
    columns_release(&columns);
    return done && answer_written(exchange, table);
}

/* The whole file is read, since its last cell may decide a dtype. */
bool answer_table_preview(Exchange *exchange) {
    enum { PREVIEW_ROWS = 10 };
    Task *task = &exchange->task;
    const Negotiation *negotiation = &exchange->input.negotiation;
    Columns columns;
    if (!table_read(task, &exchange->table_write->file, &negotiation->options, &columns))
        return false;
    int64_t rows = columns_rows(&columns);
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i].tensor.shape = (Shape){1, {rows < PREVIEW_ROWS ? rows : PREVIEW_ROWS}};
    Label opening = {""};
    label_append(&opening, "{\"rows\":%" PRId64 ",\"head\":", rows);
    Rope *rope = open_body(exchange, FORMAT_JSON);
    bool done =
        rope_print(task, rope, opening.text) &&
        table_write(task, rope, FORMAT_JSON, negotiation->style, &negotiation->options, &columns) &&
        rope_print(task, rope, "}");
    columns_release(&columns);
    return done;
}

bool answer_table_append(Exchange *exchange) {
    Task *task = &exchange->task;
    Variable *table = (Variable *)exchange->subject;
    const TableWrite *write = exchange->table_write;
    FormatOptions options = exchange->input.negotiation.options;
    Columns wanted, rows;
    if (variable_is_table(table)) {
        if (!table_widened_layout(task, table, &write->widened, location_key(task, NULL, "widen"),
                                  &wanted))
            return false;
        options.table.stored = &wanted;
    }
    if (!table_read(task, &write->file, &options, &rows))
        return false;
    bool done = table_stage_append(task, table, &rows, write->keep_last);
    columns_release(&rows);
    return done && answer_written(exchange, table);
}
