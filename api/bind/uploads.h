/* Binding a form's files. Each file is the tensor that its field names. A name that means nothing
 * to the route, such as "file", is fine if no other is used: that file goes where a body would. */
#pragma once

#include "api/bind/nodes.h"
#include "api/http/form_data.h"

/* As bind_call, with the form's files as further arguments. A list takes several of one name. */
bool bind_call_with_uploads(Binder *binder, const FormData *form, const Op *op,
                            JsonArguments arguments, Edge *edge);

/* For a program, whose files are not yet open: feeds one as a table, or else as a tensor. */
bool feed_file(Binder *binder, const Node *placeholder, const File *file);

bool feed_uploads(Binder *binder, const FormData *form);

/* For a route that takes one tensor. The form has a file. */
bool bind_only_upload(Binder *binder, const FormData *form, Edge *edge);
