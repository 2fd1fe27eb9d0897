/* Answering with a program's outputs, where they may be tables or have zones. */
#include "api/codec/npy/archive.h"
#include "api/codec/table/table.h"
#include "api/errors.h"
#include "api/pipeline/answer.h"

#include <assert.h>

/* It borrows the run's tensors. */
static bool gather_columns(Exchange *exchange, const ProgramOutput *output, const Edge *fetches,
                           Columns *columns) {
    *columns = (Columns){task_allocate(&exchange->task, output->columns.count, sizeof(Column)),
                         output->columns.count};
    for (size_t i = 0; columns->items && i < columns->count; i++) {
        columns->items[i] = output->columns.items[i];
        const Tensor *tensor = fetched_outputs(exchange->run.outputs, &fetches[i]).tensors;
        assert(tensor); /* as it has run */
        columns->items[i].tensor = *tensor;
    }
    return columns->items != NULL;
}

static bool encode_outputs(Exchange *exchange, Rope *rope) {
    Task *task = &exchange->task;
    const Negotiation *negotiation = &exchange->input.negotiation;
    const TracedProgram *traced = exchange->program.traced;
    const Edge *fetches = exchange->graph.fetches.edges;
    bool done = rope_print(task, rope, "{");
    for (size_t i = 0; done && i < traced->output_count;
         fetches += traced->outputs[i++].columns.count) {
        const ProgramOutput *output = &traced->outputs[i];
        Columns columns;
        done = gather_columns(exchange, output, fetches, &columns) &&
               encode_key(task, rope, i == 0, output->name) &&
               (output->is_table ? table_write(task, rope, FORMAT_JSON, negotiation->style,
                                               &negotiation->options, &columns)
                : columns.items->timezone
                    ? encode_zoned_tensor(task, rope, &columns.items->tensor,
                                          columns.items->timezone, negotiation->style)
                    : encode_tensor(task, rope, &columns.items->tensor, negotiation->style));
    }
    return done && rope_print(task, rope, "}");
}

/* A .npy file has no place for the table that it is a column of, or for a zone. */
static bool describe_member(Task *task, NpzArchive *archive, const char *table, const char *zone) {
    Rope rope = {0};
    Text comment;
    return (!table && !zone) || (rope_print(task, &rope, "{") &&
                                 (!table || (encode_key(task, &rope, true, "table") &&
                                             encode_string(task, &rope, text_of(table)))) &&
                                 (!zone || (encode_key(task, &rope, !table, "timezone") &&
                                            encode_string(task, &rope, text_of(zone)))) &&
                                 rope_print(task, &rope, "}") && rope_join(task, &rope, &comment) &&
                                 npz_comment(task, archive, comment));
}

static bool archive_outputs(Exchange *exchange, Rope *rope) {
    Task *task = &exchange->task;
    const TracedProgram *traced = exchange->program.traced;
    const Fetches *fetches = &exchange->graph.fetches;
    NpzArchive archive = {0};
    for (const ProgramOutput *output = traced->outputs;
         output < traced->outputs + traced->output_count; output++) {
        for (size_t i = 0; i < output->columns.count; i++) {
            Outputs fetched =
                fetched_outputs(exchange->run.outputs, &fetches->edges[archive.count]);
            if (!npz_add(task, &archive, text_of(fetches->names[archive.count]), fetched.tensors) ||
                !describe_member(task, &archive, output->is_table ? output->name : NULL,
                                 output->columns.items[i].timezone))
                return false;
        }
    }
    return npz_write(task, rope, &archive);
}

/* A vector or a scalar is a table of one column, under the output's name. */
static bool write_only_output(Exchange *exchange, Rope *rope) {
    Task *task = &exchange->task;
    const Negotiation *negotiation = &exchange->input.negotiation;
    const TracedProgram *traced = exchange->program.traced;
    Columns columns;
    if (traced->output_count != 1)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "the program has %zu outputs, and this form of answer holds one: pick it "
                         "with \"fetch\", or ask for plain JSON",
                         traced->output_count);
    if (!gather_columns(exchange, traced->outputs, exchange->graph.fetches.edges, &columns))
        return false;
    Tensor *tensor = traced->outputs->is_table ? NULL : &columns.items->tensor;
    if (tensor && (tensor->shape.rank > 1 || tensor->is_sparse))
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "the output has shape %s, and this form of answer holds a table or a "
                         "dense vector: make it a pd.DataFrame, or ask for plain JSON",
                         shape_label(&tensor->shape).text);
    if (tensor)
        tensor->shape = (Shape){1, {(int64_t)tensor_count(tensor)}};
    return table_write(task, rope, negotiation->answer, negotiation->style, &negotiation->options,
                       &columns);
}

bool needs_table_answer(const Exchange *exchange) {
    const Negotiation *negotiation = &exchange->input.negotiation;
    const TracedProgram *traced = exchange->program.traced;
    if (!traced)
        return false;
    bool is_needed =
        negotiation->answer == FORMAT_JSON || format_traits[negotiation->answer].holds_only_tables;
    for (const ProgramOutput *output = traced->outputs;
         output < traced->outputs + traced->output_count; output++)
        is_needed |= output->is_table ||
                     (output->columns.items->timezone &&
                      (negotiation->answer == FORMAT_CSV || negotiation->answer == FORMAT_NPZ));
    return is_needed;
}

bool answer_program(Exchange *exchange) {
    const Negotiation *negotiation = &exchange->input.negotiation;
    Rope *rope = open_body(exchange, negotiation->answer);
    if (negotiation->answer == FORMAT_NPZ)
        return archive_outputs(exchange, rope);
    return negotiation->answer == FORMAT_JSON && negotiation->style.layout != LAYOUT_RECORDS
               ? encode_outputs(exchange, rope)
               : write_only_output(exchange, rope);
}
