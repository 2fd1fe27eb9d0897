/* A table from a file of any format. */
#include "api/codec/table/table.h"
#include "api/errors.h"

bool table_read(Task *task, const File *file, const FormatOptions *options, Columns *columns) {
    (void)options;
    *columns = (Columns){0};
    const FormatTraits *traits = &format_traits[file->format];
    return traits->read_table ? traits->read_table(task, file, columns)
                              : task_fail(task, ERROR_BAD_MEDIA_TYPE, NULL,
                                          "no table is read from %s", traits->title);
}

bool csv_has_header(Task *task, const File *file, const FormatOptions *options, bool *has_header) {
    (void)task, (void)file, (void)options;
    *has_header = false;
    return true;
}

bool json_is_table(JsonValue json) {
    return value_is_object(json) && value_has_key(json, "columns");
}

bool table_from_json(JsonValue json, const TableOptions *options, Columns *columns) {
    File file = {FORMAT_JSON};
    return table_read(value_task(json), &file, &(FormatOptions){.table = *options}, columns);
}
