/* Supplying a program's inputs. Which columns of a stored table it uses is known only once it is
 * traced, so each is loaded, or made lazy, when it is first asked for. */
#include "api/pipeline/stages.h"

/* NULL for a feed, or for a variable, which has its reading. */
static Variable *column_of(const ProgramRun *run, InputId input) {
    if (input.position < run->program->feed_count)
        return NULL;
    Variable *variable = run->variables[input.position - run->program->feed_count];
    return variable_is_table(variable) ? &variable->columns.items[input.column] : NULL;
}

const Tensor *find_program_input(void *context, InputId input) {
    const ProgramRun *run = &((Exchange *)context)->program;
    if (input.position < run->program->feed_count) {
        const Fed *fed = &run->inputs.feeds[input.position];
        return fed->table.count > 0 ? &fed->table.items[input.column].tensor : &fed->tensor;
    }
    Variable *column = column_of(run, input);
    if (!column)
        return &run->readings[input.position - run->program->feed_count]->elements;
    return column->offered.dtype || variable_offer(NULL, column, &column->offered)
               ? &column->offered
               : NULL;
}

bool inlets_are_at_hand(const Exchange *exchange) {
    const ProgramRun *run = &exchange->program;
    for (const Inlet *inlet = run->traced->traced.inlets; inlet; inlet = inlet->next) {
        Variable *column = column_of(run, inlet->input);
        if (column && !variable_is_at_hand(column))
            return false;
    }
    return true;
}

bool feed_inlets(Exchange *exchange) {
    for (const Inlet *inlet = exchange->program.traced->traced.inlets; inlet; inlet = inlet->next) {
        const Tensor *input = find_program_input(exchange, inlet->input);
        if (!input || !run_supply(&exchange->run, inlet->node, input))
            return false;
    }
    return true;
}
