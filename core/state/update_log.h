/* A variable's log of updates says which elements each of its last generations changed, so that a
 * cached copy can catch up by reading only those. It is only a hint: without it, all are read. */
#pragma once

#include "core/state/variable.h"

/* Whether the variable, as it was, is large enough to keep one. */
bool update_log_is_kept(const Variable *variable);

/* Adds the write that ends the variable's present generation. */
bool update_log_add(Session *session, const Variable *variable, const Extents *changed);

bool update_log_drop(Session *session, const Variable *variable);

/* What has changed since an earlier generation, as extents that ascend and lie apart. If the log
 * does not tell, that is no error, and their `items` are NULL. */
bool update_log_read(Session *session, const Variable *variable, uint64_t since, Extents *changed);
