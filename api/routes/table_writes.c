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
    Columns dtypes; /* what an append's `dtypes` names, with only a dtype for a tensor */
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
    if (file->bytes.length == 0)
        return task_fail(task, ERROR_MISSING_ARGUMENT, NULL,
                         "the body is empty: expected a table, such as [{\"a\": 1}, {\"a\": 2}]");
    return file->format != FORMAT_JSON || check_could_be_json(task, file->bytes);
}

static bool bind_write(Exchange *exchange) {
    Variable *table = (Variable *)exchange->subject;
    table->is_written_as_table = true;
    transaction_will_write(&exchange->transaction, &table->item);
    TableWrite *write = exchange->table_write = task_allocate(&exchange->task, 1, sizeof *write);
    return write && find_file(exchange, &write->file) &&
           negotiate_table_options(&exchange->task, &exchange->input.negotiation);
}

/* negotiate_table_options has taken the first two, which are here to be suggested. */
enum { DTYPES, DATE_ORDER, KEEP_LAST, PARAMETER_COUNT };

bool bind_table_replacement(Exchange *exchange) {
    const Field *given[PARAMETER_COUNT];
    return bind_write(exchange) &&
           find_parameters(exchange, (const char *const[]){"dtypes", "date_order", NULL}, given);
}

static bool read_keep_last(Task *task, const Field *given, int64_t *keep_last) {
    *keep_last = INT64_MAX;
    return !given ||
           (number_read(keep_last, DTYPE_INT64, given->value, false) == FITS && *keep_last > 0) ||
           task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, given->name),
                     "keep_last is \"%s\": expected a positive whole number",
                     text_label(given->value).text);
}

/* A column that is to have another dtype must be loaded, to be converted. */
static bool declare_widenings(Exchange *exchange, const Columns *dtypes) {
    for (const Column *column = dtypes->items; column < dtypes->items + dtypes->count; column++)
        if (!transaction_add_reading(&exchange->transaction,
                                     &(Reading){.variable = (Variable *)exchange->subject,
                                                .column = column->name,
                                                .needs_elements = true,
                                                .unless_dtype = column->tensor.dtype,
                                                .may_be_missing = true}))
            return false;
    return true;
}

static bool parse_dtypes(Task *task, Text given, Columns *dtypes) {
    JsonValue json, *items;
    if (given.length == 0)
        return true;
    if (!read_list_parameter(task, &(Field){"dtypes", given}, &json) ||
        !value_elements(json, MAX_COLUMNS, "columns", &items, &dtypes->count) ||
        !(dtypes->items = task_allocate(task, dtypes->count, sizeof(Column))))
        return false;
    for (size_t i = 0; i < dtypes->count; i++) {
        Column *column = &dtypes->items[i];
        if (!bind_column_name(items[i], &column->name))
            return false;
        char *colon = strrchr(column->name, ':');
        if (!colon)
            return task_fail(task, ERROR_BAD_VALUE, json.location, "expected NAME:DTYPE");
        *colon = 0;
        if (!find_dtype(task, text_of(colon + 1), json.location, &column->tensor.dtype))
            return false;
    }
    return true;
}

bool bind_table_append(Exchange *exchange) {
    static const char *const names[] = {"dtypes", "date_order", "keep_last", NULL};
    Task *task = &exchange->task;
    const Field *given[PARAMETER_COUNT];
    if (!bind_write(exchange) || !find_parameters(exchange, names, given))
        return false;
    TableWrite *write = exchange->table_write;
    return read_keep_last(task, given[KEEP_LAST], &write->keep_last) &&
           parse_dtypes(task, exchange->input.negotiation.options.table.dtypes, &write->dtypes) &&
           declare_widenings(exchange, &write->dtypes);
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

bool answer_table_append(Exchange *exchange) {
    Task *task = &exchange->task;
    Variable *table = (Variable *)exchange->subject;
    const TableWrite *write = exchange->table_write;
    FormatOptions options = exchange->input.negotiation.options;
    Columns wanted, rows;
    if (variable_is_table(table)) {
        if (!table_widened_layout(task, table, &write->dtypes, location_key(task, NULL, "dtypes"),
                                  &wanted))
            return false;
        options.table = (TableOptions){.date_order = options.table.date_order, .stored = &wanted};
    }
    if (!table_read(task, &write->file, &options, &rows))
        return false;
    bool done = table_stage_append(task, table, &rows, write->keep_last);
    columns_release(&rows);
    return done && answer_written(exchange, table);
}
