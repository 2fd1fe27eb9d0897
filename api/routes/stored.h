/* What the routes for variables and for graphs have in common. */
#pragma once

#include "api/pipeline/computation.h"

/* Opens a computation whose subject is the one that the path names. NULL on failure. */
Computation *open_subject(Exchange *exchange, RecordKind kind);

/* As open_subject, but the body may be a form. */
Computation *open_subject_with_uploads(Exchange *exchange, RecordKind kind);

/* Fails with unknown_argument if the query has any. */
bool check_no_arguments(const Computation *computation, const char *owner);

/* Enters the store to write the subject, which `work` then changes. */
bool write_subject(Exchange *exchange, Step *work);

/* Whole routes. */
bool delete_subject(Exchange *exchange, RecordKind kind);
bool list_subjects(Exchange *exchange, RecordKind kind);
