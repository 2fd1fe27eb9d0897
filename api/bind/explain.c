/* What the binder can add to a message once a request has failed. */
#include "api/bind/binder.h"
#include "api/names.h"

#include <stdio.h>

static bool is_mistake(ErrorCode code) {
    return code >= ERROR_MISSING_ARGUMENT && code <= ERROR_BAD_GRAPH;
}

/* The node, or the feed, that a place lies in. */
static Label owner_label(const Place *place, const Place *nodes) {
    while (place && place->parent && place->parent->parent)
        place = place->parent;
    const Place *top = place ? place->parent : NULL;
    Label label = {""};
    if (top && place->key && (top == nodes || name_is(text_of(top->key), "feed")))
        label_append(&label, "%s \"%s\": ", top == nodes ? "node" : "feed",
                     text_label(text_of(place->key)).text);
    return label;
}

/* For a node's name that stands where a reference to it should. */
static Label reference_hint(const Binder *binder, const Place *place) {
    Part literal = binder_literal_at(binder, place);
    Text quoted = part_is_string(literal) ? span_text(literal.span) : (Text){0};
    Label label = {""};
    if (quoted.bytes && json_object_getn(binder->nodes.tree, quoted.bytes + 1, quoted.length - 2))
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
    snprintf(whole, sizeof whole, "%s%s%s", owner_label(error->place, binder->nodes.place).text,
             error->detail, reference_hint(binder, error->place).text);
    memcpy(error->detail, whole, min_size(strlen(whole) + 1, sizeof error->detail));
    error->detail[sizeof error->detail - 1] = '\0';
}
