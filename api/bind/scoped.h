/* What a binder that `is_scoped` refuses, with forbidden (api/pipeline/scope.h). No refusal shows
 * whether the graph has a node of that name. */
#pragma once

#include "api/bind/nodes.h"

/* For a name that it may not feed. */
bool fail_scoped_feed(Task *task, const char *name);

/* Each is true for a binder that is not scoped. `named` is NULL if there is no such node. */
bool check_scoped_placeholder(const Binder *binder, const char *name, const NamedNode *named);
bool check_scoped_fetch(const Binder *binder, Text name, const NamedNode *named);

/* For the outputs that a request wants of a program. Only the trace tells a column of its own
 * output "t" from another output named "t.a", so such a name sets `wanted->among`. */
bool check_scoped_outputs(const Binder *binder, Wanted *wanted);

/* For a form that is more than a tensor's elements. `title` is such as "an op". */
bool check_scoped_form(const Binder *binder, const char *title, const Location *location);
