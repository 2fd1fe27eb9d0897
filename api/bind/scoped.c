#include "api/bind/scoped.h"

#include "api/errors.h"
#include "core/graph/placeholder.h"

bool fail_scoped_feed(Task *task, const char *name) {
    return task_fail(task, ERROR_FORBIDDEN, location_key(task, &feed_location, name),
                     "this key may feed only the graph's parameters, and \"%s\" is not one",
                     text_label(text_of(name)).text);
}

/* An unlisted one hides a builtin: `sum="first"` would change what `.agg(sum)` gives. */
bool check_scoped_placeholder(const Binder *binder, const char *name, const NamedNode *named) {
    return !binder->is_scoped ||
           (named && named->edge.node->op == &placeholder_op && !named->is_unlisted) ||
           fail_scoped_feed(binder->task, name);
}

static bool fail_fetch(Task *task, Text name) {
    return task_fail(task, ERROR_FORBIDDEN, NULL,
                     "this key may fetch only what the graph gives by default, and \"%s\" is not "
                     "among that",
                     text_label(name).text);
}

static bool has_name(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

bool check_scoped_fetch(const Binder *binder, Text name, const NamedNode *named) {
    if (!binder->is_scoped)
        return true;
    const Fetches *own = &binder->stored->usual_fetches;
    return task_continues(binder->task) &&
           ((named && has_name(own->names, own->count, named->name)) ||
            fail_fetch(binder->task, name));
}

static bool may_be_column(const Wanted *outputs, const char *name) {
    for (size_t i = 0; i < outputs->count; i++)
        if (wanted_column(name, outputs->names[i]))
            return true;
    return false;
}

bool check_scoped_outputs(const Binder *binder, Wanted *wanted) {
    const Wanted *own = binder->is_scoped ? &binder->stored->usual_outputs : NULL;
    for (size_t i = 0; own && own->names && i < wanted->count && task_continues(binder->task);
         i++) {
        if (has_name(own->names, own->count, wanted->names[i]))
            continue;
        if (!may_be_column(own, wanted->names[i]))
            return fail_fetch(binder->task, text_of(wanted->names[i]));
        wanted->among = own;
    }
    return !binder->task->failed;
}

bool check_scoped_form(const Binder *binder, const char *title, const Location *location) {
    return !binder->is_scoped || task_fail(binder->task, ERROR_FORBIDDEN, location,
                                           "this key may feed only values, and that is %s", title);
}
