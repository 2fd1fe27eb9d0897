/* What the binder can add to a message once a request has failed. */
#include "api/bind/binder.h"
#include "api/names.h"

#include <stdio.h>

static bool is_mistake(ErrorCode code) {
    return code >= ERROR_MISSING_ARGUMENT && code <= ERROR_BAD_GRAPH;
}

/* The member of "nodes", of "feed" or of another key of the request that a place lies in. */
static const Place *owner_of(const Place *place) {
    while (place && place->parent && place->parent->parent)
        place = place->parent;
    return place && place->parent && place->key ? place : NULL;
}

static Label owner_label(const Place *owner, const Place *nodes) {
    Label label = {""};
    if (owner && (owner->parent == nodes || name_is(text_of(owner->parent->key), "feed")))
        label_append(&label, "%s \"%s\": ", owner->parent == nodes ? "node" : "feed",
                     text_label(text_of(owner->key)).text);
    return label;
}

/* For a node's name that stands where a reference to it could: in another node. */
static Label reference_hint(const Binder *binder, const Place *place) {
    const Place *owner = owner_of(place);
    Part literal = binder_literal_at(binder, place);
    Label label = {""};
    if (!owner || owner->parent != binder->nodes.place || !part_is_string(literal))
        return label;
    Text quoted = span_text(literal.span), name = {quoted.bytes + 1, quoted.length - 2};
    if (!text_is(name, owner->key) && json_object_getn(binder->nodes.tree, name.bytes, name.length))
        label_append(&label, ". For the node of that name, write {\"ref\": %s}",
                     text_label(quoted).text);
    return label;
}

void binder_explain_error(Binder *binder) {
    Error *error = &binder->task->error;
    if (is_mistake(error->code))
        binder_check_literals(binder);
    if (!part_is_present(binder->nodes))
        return;
    char whole[sizeof error->detail + 2 * sizeof(Label)];
    snprintf(whole, sizeof whole, "%s%s%s",
             owner_label(owner_of(error->place), binder->nodes.place).text, error->detail,
             reference_hint(binder, error->place).text);
    memcpy(error->detail, whole, min_size(strlen(whole) + 1, sizeof error->detail));
    error->detail[sizeof error->detail - 1] = '\0';
}
