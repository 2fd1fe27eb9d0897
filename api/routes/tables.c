/* The routes of stored tables, and reading one. table_writes.c stores and appends. */
#include "api/bind/values.h"
#include "api/codec/table/table.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"
#include "api/routes/table_writes.h"

static bool add_named_columns(Exchange *exchange, const Field *list, Reading model) {
    Task *task = &exchange->task;
    JsonValue json, *names;
    size_t count;
    NameMap seen = {0};
    if (!read_list_parameter(task, list, &json))
        return false;
    if (!value_is_array(json) || !value_elements(json, MAX_COLUMNS, "columns", &names, &count) ||
        count == 0)
        return task_fail(task, ERROR_BAD_VALUE, json.location,
                         "columns is %s: expected names, as in a,b or [\"a\",\"b\"]",
                         value_label(json).text);
    for (size_t i = 0; i < count; i++) {
        if (!bind_column_name(names[i], &model.column))
            return false;
        if (name_map_find(&seen, model.column))
            return task_fail(task, ERROR_BAD_VALUE, json.location,
                             "columns has \"%s\" twice: give it once",
                             text_label(text_of(model.column)).text);
        model.location = json.location;
        Reading *reading = transaction_add_reading(&exchange->transaction, &model);
        if (!reading || !name_map_add(task, &seen, model.column, reading))
            return false;
    }
    return true;
}

static bool bind_read(Exchange *exchange) {
    enum { COLUMNS, ROWS, COUNT };
    const Field *given[COUNT];
    if (!find_parameters(exchange, (const char *const[]){"columns", "rows", NULL}, given))
        return false;
    exchange->tagging = TAG_BY_SUBJECT;
    transaction_will_read(&exchange->transaction, exchange->subject);
    Reading model = {.variable = (Variable *)exchange->subject,
                     .slice =
                         given[ROWS] && given[ROWS]->value.length ? given[ROWS]->value : (Text){0},
                     .slice_location = location_key(&exchange->task, NULL, "rows"),
                     .needs_elements = true};
    if (given[COLUMNS])
        return add_named_columns(exchange, given[COLUMNS], model);
    model.takes_every_column = true;
    return transaction_add_reading(&exchange->transaction, &model) != NULL;
}

static bool read_column(Task *task, const Reading *reading, Column *column) {
    const Variable *table = reading->variable;
    if (reading->source.shape.rank != 1)
        return task_fail(task, ERROR_BAD_VALUE, reading->slice_location,
                         "rows is \"%s\": expected a range, such as 0:100 or -1:",
                         text_label(reading->slice).text);
    *column = table->head.columns.items[reading_target(reading) - table->columns.items];
    return reading->source.read(&reading->source, task, &column->tensor, false);
}

static bool answer_table(Exchange *exchange) {
    Task *task = &exchange->task;
    const Negotiation *negotiation = &exchange->input.negotiation;
    const Reading *reading = exchange->transaction.readings;
    Columns columns = {task_allocate(task, reading->variable->columns.count, sizeof(Column))};
    bool done = columns.items != NULL;
    for (reading = reading->parts ? reading->parts : reading; done && reading;
         reading = reading->next)
        done = read_column(task, reading, &columns.items[columns.count++]);
    done = done && table_write(task, open_body(exchange, negotiation->answer), negotiation->answer,
                               negotiation->style, &negotiation->options, &columns);
    columns_release(&columns);
    return done;
}

static bool bind_table_deletion(Exchange *exchange) {
    ((Variable *)exchange->subject)->is_written_as_table = true;
    return bind_deletion(exchange);
}

static bool answer_table_deletion(Exchange *exchange) {
    return table_check_exists(&exchange->task, (Variable *)exchange->subject) &&
           answer_deletion(exchange);
}

static bool answer_tables(Exchange *exchange) {
    return answer_listing(exchange, LIST_TABLES);
}

const Route table_routes[] = {
    {"GET", "/tables", "listTables", .answer = answer_tables, .answer_lane = LANE_STORE_READ},
    {"GET", "/tables/*", "getTable", .open = open_variable, .body = BODY_ONE, .bind = bind_read,
     .answer = answer_table, .answer_lane = LANE_COMPUTE},
    {"PUT", "/tables/*", "putTable", .open = open_variable, .bind = bind_table_replacement,
     .answer = answer_table_replacement},
    {"POST", "/tables/*", "appendToTable", .open = open_variable, .bind = bind_table_append,
     .answer = answer_table_append},
    {"DELETE", "/tables/*", "deleteTable", .open = open_variable, .body = BODY_ONE,
     .bind = bind_table_deletion, .answer = answer_table_deletion},
    {"POST", "/preview", "previewTable", .bind = bind_table_preview, .answer = answer_table_preview,
     .answer_lane = LANE_COMPUTE},
    {0},
};
