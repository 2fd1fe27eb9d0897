/* A table in the format that a client asks for, and the typed form of JSON. */
#include "api/codec/table/print.h"
#include "api/codec/table/write_rows.h"
#include "api/errors.h"

static bool encode_times(Task *task, Rope *rope, const Tensor *tensor, const char *zone_name,
                         JsonStyle style) {
    CellPrinter printer;
    Tensor texts;
    if (!cell_printer_start(task, &printer, tensor, zone_name) ||
        !cells_print(task, &printer, "NaT", &texts))
        return false;
    bool done = rope_print(task, rope, ",\"data\":") && encode_data(task, rope, &texts, style);
    tensor_release(&texts);
    return done;
}

bool encode_zoned_tensor(Task *task, Rope *rope, const Tensor *tensor, const char *zone_name,
                         JsonStyle style) {
    if (!zone_name || style.layout == LAYOUT_RECORDS)
        return encode_tensor(task, rope, tensor, style);
    return rope_print(task, rope, "{") && encode_description(task, rope, tensor) &&
           rope_print(task, rope, ",\"timezone\":") &&
           encode_string(task, rope, text_of(zone_name)) &&
           (style.layout == LAYOUT_B64 ? encode_b64(task, rope, tensor)
                                       : encode_times(task, rope, tensor, zone_name, style)) &&
           rope_print(task, rope, "}");
}

static bool write_typed(Task *task, Rope *rope, JsonStyle style, const Columns *columns) {
    bool done = rope_print(task, rope, "{\"columns\":{");
    for (size_t i = 0; done && i < columns->count; i++) {
        const Column *column = &columns->items[i];
        done = (i == 0 || rope_print(task, rope, ",")) &&
               encode_string(task, rope, text_of(column->name)) && rope_print(task, rope, ":") &&
               encode_zoned_tensor(task, rope, &column->tensor, column->timezone, style);
    }
    return done && rope_print(task, rope, "}}");
}

bool table_write(Task *task, Rope *rope, Format format, JsonStyle style,
                 const FormatOptions *options, const Columns *columns) {
    const FormatTraits *traits = &format_traits[format];
    if (traits->write_table)
        return traits->write_table(task, rope, columns);
    if (format == FORMAT_JSON && style.layout != LAYOUT_RECORDS)
        return write_typed(task, rope, style, columns);
    if (format == FORMAT_JSON || format == FORMAT_NDJSON || format == FORMAT_CSV)
        return write_rows(task, rope, format, style.numbers, &options->csv, columns);
    return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                     "%s cannot hold a table: ask for format=json, csv, ndjson or arrow",
                     traits->title);
}
