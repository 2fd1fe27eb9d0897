/* Finding what a text takes from outside, before it is executed. A transaction reads all its
 * variables in one snapshot, so it must know their names first. */
#include "api/program/program.h"

#include "api/names.h"
#include "api/program/python/interpreter.h"
#include "core/base/digest.h"
#include "core/ops/catalogue.h"

static bool add_feed(Task *task, Program *program, FeedName model) {
    if (name_map_find(&program->feeds_by_name, model.name))
        return true;
    FeedName *feed = &program->feeds[program->feed_count++];
    *feed = model;
    return name_map_add(task, &program->feeds_by_name, feed->name, feed);
}

static bool add_parameter(Task *task, Program *program, const Parameter *parameter) {
    static const struct {
        const char *annotation;
        DType dtype;
    } scalars[] = {{"bool", DTYPE_BOOL},
                   {"int", DTYPE_INT64},
                   {"float", DTYPE_FLOAT64},
                   {"str", DTYPE_STRING}};
    FeedName feed = {parameter->name, parameter->location, .has_default = parameter->has_default};
    for (size_t i = 0; parameter->annotation && i < COUNT_OF(scalars); i++)
        if (strcmp(parameter->annotation, scalars[i].annotation) == 0)
            feed.scalar = scalars[i].dtype;
    const char *dot = parameter->annotation ? strrchr(parameter->annotation, '.') : NULL;
    const char *type = dot ? dot + 1 : parameter->annotation ? parameter->annotation : "";
    if (strcmp(type, "DataFrame") == 0)
        feed.form = FEED_TABLE;
    else if (feed.scalar || strcmp(type, "ndarray") == 0)
        feed.form = FEED_ARRAY;
    return add_feed(task, program, feed);
}

/* NULL on failure, or for a name that no variable can have. */
static VariableMention *mention_variable(Task *task, Program *program, const Mention *mention) {
    VariableMention *variable = name_map_find(&program->variables_by_name, mention->name);
    if (variable || !is_stored_name(text_of(mention->name)))
        return variable;
    variable = &program->variables[program->variable_count++];
    *variable = (VariableMention){mention->name, mention->location};
    return name_map_add(task, &program->variables_by_name, variable->name, variable) ? variable
                                                                                     : NULL;
}

static const Op *state_op_named(const char *name) {
    for (size_t i = 0; i < state_family.count; i++)
        if (name_is(text_of(name), state_family.ops[i].name))
            return &state_family.ops[i];
    return NULL;
}

static void add_free_name(Task *task, Program *program, const Mention *mention) {
    bool is_builtin = mention->kind == MENTION_BUILTIN;
    if (is_predefined(mention->name) ||
        (!program->script->ends_with_def &&
         !add_feed(task, program,
                   (FeedName){mention->name, mention->location, .has_default = is_builtin,
                              .is_free = true, .is_builtin = is_builtin})))
        return;
    VariableMention *variable = is_builtin ? NULL : mention_variable(task, program, mention);
    if (variable && !program->script->ends_with_def)
        variable->feed = name_map_find(&program->feeds_by_name, mention->name);
    if (variable)
        variable->is_read = true;
}

/* variables["name"] and td.assign("name", ...) mean the variable, even if that name is fed. */
static void add_spelled_name(Task *task, Program *program, const Mention *mention) {
    const Op *op = mention->kind == MENTION_ARGUMENT ? state_op_named(mention->owner) : NULL;
    bool is_read = mention->kind == MENTION_ITEM && strcmp(mention->owner, "variables") == 0;
    VariableMention *variable = op || is_read ? mention_variable(task, program, mention) : NULL;
    if (!variable)
        return;
    variable->feed = NULL;
    variable->literal = is_read ? mention->name : variable->literal;
    variable->is_read |= is_read;
    variable->is_written |= op != NULL;
    variable->needs_value |= op && op->writes == WRITES_UPDATE;
}

const char *dotted_name(Task *task, const char *owner, Text attribute) {
    char *name = task_allocate(task, strlen(owner) + attribute.length + sizeof ".", 1);
    if (name && attribute.length > 0)
        memcpy(stpcpy(stpcpy(name, owner), "."), attribute.bytes, attribute.length);
    return name;
}

static void add_attribute_name(Task *task, Program *program, Mention mention,
                               const FeedName *feed) {
    if (name_map_find(&program->variables_by_name, mention.name))
        return;
    VariableMention *variable = mention_variable(task, program, &mention);
    if (variable)
        *variable = (VariableMention){mention.name, mention.location, feed, .is_read = true,
                                      .is_attribute = true};
}

/* era.air and era["air"] may be an array of a source, unless era is fed. */
static void add_attribute(Task *task, Program *program, Mention mention) {
    bool is_builtin = mention.kind == MENTION_BUILTIN; /* which a source may hide */
    const char *owner = is_builtin ? mention.name : mention.owner;
    if ((!is_builtin && mention.kind != MENTION_ATTRIBUTE && mention.kind != MENTION_ITEM) ||
        is_predefined(owner) || (!is_builtin && !name_map_find(&program->variables_by_name, owner)))
        return;
    if (!is_builtin && !(mention.name = dotted_name(task, owner, text_of(mention.name))))
        return;
    add_attribute_name(
        task, program, mention,
        program->script->ends_with_def ? NULL : name_map_find(&program->feeds_by_name, owner));
}

const Program *program_parse(Task *task, Text text, const Location *location) {
    const Script *script = script_parse(task, text, location);
    Program *program = script ? task_allocate_raw(task, sizeof *program) : NULL;
    if (!program)
        return NULL;
    const Mention *first = script->mentions, *end = first + script->mention_count;
    *program = (Program){
        random_token(), script,
        task_allocate(task, script->parameter_count + script->mention_count, sizeof(FeedName)),
        task_allocate(task, script->mention_count, sizeof(VariableMention))};
    for (size_t i = 0; i < script->parameter_count && !task->failed; i++)
        add_parameter(task, program, &script->parameters[i]);
    for (const Mention *mention = first; mention < end && !task->failed; mention++)
        if (mention->kind == MENTION_NAME || mention->kind == MENTION_BUILTIN)
            add_free_name(task, program, mention);
    for (const Mention *mention = first; mention < end && !task->failed; mention++)
        add_spelled_name(task, program, mention);
    for (const Mention *mention = first; mention < end && !task->failed; mention++)
        add_attribute(task, program, *mention);
    return task->failed ? NULL : program;
}
