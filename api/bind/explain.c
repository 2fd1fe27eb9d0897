/* What the binder can add to a message once a request has failed. */
#include "api/bind/binder.h"
#include "api/codec/json/document.h"
#include "api/names.h"

/* The member of "nodes", of "feed" or of another key of the request that a location lies in. */
static const Location *owner_of(const Location *location) {
    while (location && location->parent && location->parent->parent)
        location = location->parent;
    return location && location->parent && location->key && location->parent->key ? location : NULL;
}

static Label owner_label(const Location *owner, const Location *nodes) {
    Label label = {""};
    if (owner && (owner->parent == nodes || name_is(text_of(owner->parent->key), "feed")))
        label_append(&label, "%s \"%s\": ", owner->parent == nodes ? "node" : "feed",
                     text_label(text_of(owner->key)).text);
    return label;
}

/* For a node's name that stands where a reference to it could: in another node. */
static Label reference_hint(const Binder *binder, const Location *location) {
    const Location *owner = owner_of(location);
    JsonValue literal = binder_literal_at(binder, location);
    Label label = {""};
    if (!owner || owner->parent != binder->nodes || !value_is_string(literal))
        return label;
    Text quoted = span_text(literal.span), name = {quoted.bytes + 1, quoted.length - 2};
    char key[MAX_KEY_LENGTH + 1] = {0};
    memcpy(key, name.bytes, min_size(name.length, MAX_KEY_LENGTH));
    if (!text_is(name, owner->key) && definition_find(binder->builder.definition, key))
        label_append(&label, ". For the node of that name, write {\"ref\": %s}",
                     text_label(quoted).text);
    return label;
}

void binder_explain_error(Binder *binder) {
    if (!binder->task)
        return;
    const Error *error = &binder->task->error;
    if (is_mistake(error->code))
        binder_check_literals(binder);
    if (binder->nodes)
        task_replace_detail(binder->task, "%s%s%s",
                            owner_label(owner_of(error->location), binder->nodes).text,
                            error->detail, reference_hint(binder, error->location).text);
}
