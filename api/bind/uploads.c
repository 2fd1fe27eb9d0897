#include "api/bind/uploads.h"

#include "api/bind/table_feeds.h"
#include "api/codec/json/document.h"
#include "core/graph/placeholder.h"

static bool bind_upload(Binder *binder, const FormFile *upload, const Location *parent,
                        Edge *edge) {
    Task *task = binder->task;
    const Location *location = location_key(task, parent, upload->name);
    if (upload->source) {
        *edge = (Edge){builder_add_source(&binder->builder, upload->source, location), 0, location};
        return edge->node != NULL;
    }
    JsonValue json;
    return document_parse(task, upload->file.bytes, "the file", location, &json) &&
           document_check_syntax(json.document) && bind_tensor(binder, json, edge);
}

static bool has_one_name(const FormData *form) {
    for (size_t i = 1; i < form->file_count; i++)
        if (strcmp(form->files[i].name, form->files->name) != 0)
            return false;
    return true;
}

static bool find_tensor_argument(Task *task, const Op *op, const char *name,
                                 const Location *location, size_t *slot) {
    return find_argument(task, op, name, location, slot) &&
           ((*slot < op_argument_count(op) &&
             !kind_traits[op->arguments[*slot].kind].is_attribute) ||
            task_fail(task, ERROR_BAD_VALUE, location,
                      "%s is a file, but it is not a tensor: send it as a plain field",
                      text_label(text_of(name)).text));
}

static bool add_argument(Binder *binder, const FormData *form, const Op *op, const FormFile *upload,
                         Binding *tensors) {
    Task *task = binder->task;
    const Location *location = location_key(task, NULL, upload->name);
    size_t slot;
    if (task->failed)
        return false;
    if (!find_tensor_argument(task, op, upload->name, location, &slot)) {
        if (op_first_tensor(op) < 0 || !has_one_name(form))
            return false;
        task_clear_error(task);
        slot = (size_t)op_first_tensor(op);
    }
    Binding *binding = &tensors[slot];
    bool is_list = op->arguments[slot].kind == ARG_VALUES;
    if (binding->edges && !is_list)
        return task_fail(task, ERROR_BAD_VALUE, location,
                         "%s is one tensor, but the form has several files for it: name each "
                         "file's field after its argument",
                         op->arguments[slot].name);
    if (!binding->edges)
        *binding = (Binding){{location},
                             task_allocate(task, is_list ? form->file_count : 1, sizeof(Edge))};
    return binding->edges &&
           bind_upload(binder, upload, NULL, &binding->edges[binding->operand.count++]);
}

static bool check_given_once(Task *task, const Op *op, Fields fields, const Binding *tensors) {
    for (size_t i = 0, slot; i < fields.count; i++) {
        const Location *location = location_key(task, NULL, fields.items[i].name);
        if (!find_argument(task, op, fields.items[i].name, location, &slot))
            return false;
        if (slot < op_argument_count(op) && tensors[slot].edges)
            return task_fail(task, ERROR_BAD_VALUE, location,
                             "%s is a file, and also given elsewhere: give it once, and name each "
                             "file's field after its argument",
                             op->arguments[slot].name);
    }
    return true;
}

bool bind_call_with_uploads(Binder *binder, const FormData *form, const Op *op,
                            JsonArguments arguments, Edge *edge) {
    if (form->file_count == 0)
        return bind_call(binder, op, &arguments, edge);
    Binding tensors[MAX_ARGUMENTS] = {0};
    arguments.tensors = tensors;
    for (size_t i = 0; i < form->file_count; i++)
        if (!add_argument(binder, form, op, &form->files[i], tensors))
            return false;
    return check_given_once(binder->task, op, arguments.query, tensors) &&
           bind_call(binder, op, &arguments, edge);
}

bool feed_file(Binder *binder, const Node *placeholder, const File *file) {
    Task *task = binder->task;
    bool is_table;
    if (!placeholder || !feed_table_file(binder, placeholder, file, &is_table))
        return false;
    if (is_table)
        return true;
    FormFile opened = {placeholder->name, *file};
    Edge edge;
    return (file->format == FORMAT_JSON ||
            (opened.source = file_source(task, file, binder->options))) &&
           bind_upload(binder, &opened, &feed_location, &edge) &&
           graph_feed(task, binder->graph, placeholder, edge);
}

static bool feed_upload(Binder *binder, const FormFile *upload, bool is_alone) {
    const NamedNode *named = definition_find(binder->builder.definition, upload->name);
    bool is_like_body = is_alone && !(named && named->edge.node->op == &placeholder_op);
    if (binder->program)
        return feed_file(binder,
                         is_like_body ? find_only_placeholder(binder)
                                      : find_placeholder(binder, upload->name,
                                                         location_key(binder->task, &feed_location,
                                                                      upload->name)),
                         &upload->file);
    Edge edge;
    if (!bind_upload(binder, upload, &feed_location, &edge))
        return false;
    if (is_like_body && edge.output == 0)
        return feed_only_placeholder(binder, edge.node);
    const Node *placeholder = find_placeholder(binder, upload->name, edge.location);
    return placeholder && graph_feed(binder->task, binder->graph, placeholder, edge);
}

bool feed_uploads(Binder *binder, const FormData *form) {
    for (size_t i = 0; i < form->file_count; i++)
        if (!feed_upload(binder, &form->files[i], form->file_count == 1))
            return false;
    return true;
}

bool bind_only_upload(Binder *binder, const FormData *form, Edge *edge) {
    if (form->file_count > 1)
        return task_fail(binder->task, ERROR_BAD_VALUE, NULL,
                         "the form has %zu files: expected one. Send each in a request of its own",
                         form->file_count);
    return bind_upload(binder, form->files, NULL, edge);
}
