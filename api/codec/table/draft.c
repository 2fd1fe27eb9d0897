#include "api/codec/table/draft.h"

#include "api/codec/table/table.h"
#include "api/names.h"

#include <ctype.h>
#include <stdio.h>

const DType text_guesses[] = {DTYPE_DATETIME_MICRO, DTYPE_DATETIME_NANO, DTYPE_STRING, 0};
const DType bool_guesses[] = {DTYPE_BOOL, DTYPE_FLOAT64, 0};

static bool check_name(const Draft *draft, Text name, size_t position) {
    if (draft->count == MAX_COLUMNS)
        return task_fail(draft->task, ERROR_TOO_LARGE, NULL, "%s passes the limit of %d columns",
                         draft->title, MAX_COLUMNS);
    if (name.length > MAX_COLUMN_NAME_LENGTH)
        return task_fail(draft->task, ERROR_TOO_LARGE, NULL,
                         "the name of column %zu of %s passes the limit of %d bytes", position + 1,
                         draft->title, MAX_COLUMN_NAME_LENGTH);
    return (utf8_is_valid(name) && !memchr(name.bytes, '\0', name.length)) ||
           task_fail(draft->task, ERROR_BAD_FORMAT, NULL,
                     "the name of column %zu of %s is not valid UTF-8, or holds NUL: save the file "
                     "as UTF-8, or declare its charset in Content-Type",
                     position + 1, draft->title);
}

DraftColumn *draft_add(Draft *draft, Text name, size_t position) {
    Task *task = draft->task;
    if (!check_name(draft, name, position))
        return NULL;
    DraftColumn *column = task_allocate(task, 1, sizeof *column);
    const char *copy = task_copy_string(task, name.bytes, name.length);
    DraftColumn **columns =
        task_grow(task, draft->columns, draft->count, &draft->capacity, sizeof(DraftColumn *));
    if (!column || !copy || !columns)
        return NULL;
    *column = (DraftColumn){{copy}, position};
    draft->columns = columns;
    columns[draft->count++] = column;
    bool is_new = *copy && !name_map_find(&draft->by_name, copy);
    return !is_new || name_map_add(task, &draft->by_name, copy, column) ? column : NULL;
}

/* As pandas does: "Unnamed: 3" for no name, and "a.1" for a second "a". */
static bool rename_column(Draft *draft, DraftColumn *column) {
    char stem[MAX_COLUMN_NAME_LENGTH + 1], name[sizeof stem + 24];
    if (*column->column.name)
        snprintf(stem, sizeof stem, "%s", column->column.name);
    else
        snprintf(stem, sizeof stem, "Unnamed: %zu", column->position);
    snprintf(name, sizeof name, "%s", stem);
    for (DraftColumn *first = name_map_find(&draft->by_name, stem);
         name_map_find(&draft->by_name, name);)
        snprintf(name, sizeof name, "%s.%zu", stem, ++first->repeats);
    const char *copy = task_duplicate(draft->task, name);
    column->column.name = copy ? copy : "";
    return copy && name_map_add(draft->task, &draft->by_name, copy, column);
}

static void list_name(Label *list, const char *name) {
    label_append(list, "%s\"%s\"", *list->text ? ", " : "", text_label(text_of(name)).text);
}

static Label draft_names(const Draft *draft) {
    Label names = {""};
    for (size_t i = 0; i < draft->count; i++)
        list_name(&names, draft->columns[i]->column.name);
    return draft->count ? names : (Label){"none"};
}

static DType stated_dtype(Text name) {
    name = text_trimmed(name);
    return name_is(name, "datetime64") ? DTYPE_DATETIME_MICRO : dtype_called(name);
}

/* The text after a colon, up to a comma. */
static Text after_colon(const char *colon, const char *end) {
    size_t length = 0;
    while (colon + 1 + length < end && !strchr(",:", colon[1 + length]))
        length++;
    return (Text){colon + 1, length};
}

static bool refuse_stated(const Draft *draft, Text name) {
    Task *task = draft->task;
    const Location *location = location_key(task, NULL, "dtypes");
    const char *colon = memchr(name.bytes, ':', name.length);
    if (colon &&
        !find_dtype(task, after_colon(colon, name.bytes + name.length), location, &(DType){0}))
        return false;
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; i < min_size(draft->count, MAX_NAMES_COMPARED); i++)
        suggestion_consider(&suggestion, draft->columns[i]->column.name);
    return task_fail(task, ERROR_BAD_VALUE, location,
                     "dtypes has \"%s\": expected a column, a colon and a dtype, as in "
                     "zip:string,v:float32.%s The columns are %s",
                     text_label(name).text, suggestion_label(&suggestion).text,
                     draft_names(draft).text);
}

static DraftColumn *find_column(const Draft *draft, Text name) {
    char key[MAX_COLUMN_NAME_LENGTH + 24];
    if (name.length >= sizeof key)
        return NULL;
    *(char *)mempcpy(key, name.bytes, name.length) = '\0';
    return name_map_find(&draft->by_name, key);
}

/* A name runs up to the first colon that a dtype follows, so it may hold commas and colons. */
DType take_named_dtype(Text *rest, Text *name) {
    const char *end = rest->bytes + rest->length, *colon = rest->bytes;
    while (colon < end && !(*colon == ':' && stated_dtype(after_colon(colon, end))))
        colon++;
    *name = (Text){rest->bytes, (size_t)(colon - rest->bytes)};
    if (colon == end)
        return DTYPE_UNKNOWN;
    Text dtype = after_colon(colon, end);
    size_t taken = min_size(rest->length, name->length + dtype.length + 2);
    *rest = (Text){rest->bytes + taken, rest->length - taken};
    return stated_dtype(dtype);
}

static bool state_next_dtype(Draft *draft, Text *rest) {
    Text name;
    DType dtype = take_named_dtype(rest, &name);
    DraftColumn *column = find_column(draft, name);
    column = column ? column : find_column(draft, text_trimmed(name));
    if (!column || !dtype)
        return refuse_stated(draft, name);
    if (column->stated)
        return task_fail(draft->task, ERROR_BAD_VALUE, location_key(draft->task, NULL, "dtypes"),
                         "dtypes has \"%s\" twice: give it once", text_label(name).text);
    column->stated = dtype;
    return true;
}

static bool match_stored(Draft *draft, const Columns *stored) {
    Label missing = {""}, unknown = {""};
    for (size_t i = 0; i < stored->count; i++) {
        DraftColumn *column = name_map_find(&draft->by_name, stored->items[i].name);
        if (column)
            column->stored = &stored->items[i];
        else
            list_name(&missing, stored->items[i].name);
    }
    for (size_t i = 0; i < draft->count; i++)
        if (!draft->columns[i]->stored)
            list_name(&unknown, draft->columns[i]->column.name);
    if (*unknown.text)
        return task_fail(
            draft->task, ERROR_BAD_VALUE, NULL,
            "the table has no column %s%s%s%s%s: an append has just the table's columns. "
            "To change those, PUT the whole table",
            unknown.text, *missing.text ? ", and " : "", *missing.text ? draft->title : "",
            *missing.text ? " has no column " : "", missing.text);
    return !*missing.text ||
           task_fail(draft->task, ERROR_BAD_VALUE, NULL,
                     "%s has no column %s: an append has all of the table's columns. Send an empty "
                     "cell or null for a value that is missing",
                     draft->title, missing.text);
}

/* No records at all name no columns, and are an append of no rows. */
static bool add_stored(Draft *draft, const Columns *stored) {
    for (size_t i = 0; i < stored->count; i++)
        if (!draft_add(draft, text_of(stored->items[i].name), i))
            return false;
    return true;
}

bool draft_match(Draft *draft) {
    const Columns *stored = draft->options->stored;
    if (stored && draft->count == 0 && draft->rows == 0 && !add_stored(draft, stored))
        return false;
    for (size_t i = 0; i < draft->count; i++) {
        DraftColumn *column = draft->columns[i];
        if (name_map_find(&draft->by_name, column->column.name) != column &&
            !rename_column(draft, column))
            return false;
    }
    if (stored && !match_stored(draft, stored))
        return false;
    for (Text rest = draft->options->dtypes; rest.length > 0;)
        if (!state_next_dtype(draft, &rest))
            return false;
    return draft->count > 0 || task_fail(draft->task, ERROR_BAD_VALUE, NULL,
                                         "%s has no columns: expected one or more", draft->title);
}

bool draft_allocate_cells(Draft *draft) {
    for (size_t i = 0; i < draft->count; i++) {
        Tensor *cells = &draft->columns[i]->column.tensor;
        *cells = (Tensor){DTYPE_STRING, {1, {(int64_t)draft->rows}}};
        if (!tensor_allocate(draft->task, cells))
            return false;
    }
    return true;
}

bool draft_finish(Draft *draft, Columns *columns) {
    Task *task = draft->task;
    Column *items = task->failed ? NULL : task_allocate(task, draft->count, sizeof *items);
    bool done = items != NULL;
    for (size_t i = 0; done && i < draft->count; i++)
        done = task_continues(task) && draft_settle(draft, draft->columns[i]);
    for (size_t i = 0; i < draft->count; i++) {
        DraftColumn *column = draft->columns[i];
        if (done)
            items[column->stored ? (size_t)(column->stored - draft->options->stored->items) : i] =
                column->column;
        else
            tensor_release(&column->column.tensor);
    }
    *columns = done ? (Columns){items, draft->count} : (Columns){0};
    return done;
}

static Label named_dtype_label(const char *before, const DraftColumn *column, DType dtype,
                               const char *after) {
    Label advice = {""};
    label_append(&advice, "%s", before);
    for (const char *at = column->column.name; *at; at++) {
        unsigned char c = (unsigned char)*at;
        label_append(&advice, isalnum(c) || strchr("_-.", c) ? "%c" : "%%%02X", c);
    }
    label_append(&advice, ":%s%s", dtype_name(dtype), after);
    return advice;
}

Label dtypes_advice(const Draft *draft, const DraftColumn *column, DType dtype) {
    bool adds = draft->options->dtypes.length > 0 && !column->stated && !column->stored;
    return named_dtype_label(adds ? "" : "dtypes=", column, dtype, adds ? " in dtypes" : "");
}

Label widen_advice(const DraftColumn *column, DType dtype) {
    return named_dtype_label("To widen the column, send this again with widen=", column, dtype, "");
}
