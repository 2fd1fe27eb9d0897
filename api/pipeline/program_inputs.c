/* Supplying a program's inputs, of which a stored table's columns are loaded only if they are used.
 *
 * Which those are is known only once it is traced, and by then the snapshot is gone. So an attempt
 * takes the columns that the cache has, and notes any others. It then starts again, and loads
 * those. */
#include "api/pipeline/stages.h"

static bool has_column(const ColumnSet *set, size_t column) {
    return (set->bits[column / 64] >> column % 64 & 1) != 0;
}

const Tensor *find_program_input(void *context, InputId input) {
    Exchange *exchange = context;
    ProgramRun *run = &exchange->program;
    if (input.position < run->program->feed_count) {
        const Fed *fed = &run->inputs.feeds[input.position];
        return fed->table.count > 0 ? &fed->table.items[input.column].tensor : &fed->tensor;
    }
    size_t index = input.position - run->program->feed_count;
    Variable *variable = run->variables[index];
    if (!variable_is_table(variable))
        return &variable->head.tensor;
    const Tensor *column = transaction_find_column(&exchange->transaction, variable, input.column);
    run->needed_columns[index].bits[input.column / 64] |= (uint64_t)1 << input.column % 64;
    run->lacks_columns |= !column;
    return column;
}

bool check_inlets_are_loaded(Exchange *exchange) {
    for (const Inlet *inlet = exchange->program.traced->traced.inlets; inlet; inlet = inlet->next)
        find_program_input(exchange, inlet->input);
    return !exchange->program.lacks_columns || fail_not_loaded(&exchange->task);
}

bool feed_inlets(Exchange *exchange) {
    for (const Inlet *inlet = exchange->program.traced->traced.inlets; inlet; inlet = inlet->next)
        if (!run_supply(&exchange->run, inlet->node, find_program_input(exchange, inlet->input)))
            return false;
    return true;
}

static bool load_column(Transaction *transaction, Variable *table, size_t position) {
    const char *name = table->head.columns.items[position].name;
    return transaction_add_reading(transaction, &(Reading){.variable = table,
                                                           .column = name,
                                                           .needs_elements = true,
                                                           .may_be_missing = true});
}

bool declare_needed_columns(Exchange *exchange) {
    const ProgramRun *run = &exchange->program;
    bool needs_all = run->reloads > MAX_SELECTIVE_RELOADS;
    for (size_t i = 0; run->reloads > 0 && i < run->program->variable_count; i++) {
        Variable *table = run->variables[i];
        for (size_t j = 0; table && j < table->head.columns.count; j++)
            if ((needs_all || has_column(&run->needed_columns[i], j)) &&
                !load_column(&exchange->transaction, table, j))
                return false;
    }
    return true;
}
