/* A scope is all that a published key may reach: runs of some stored graphs, with their own fetches
 * and plain feeds (docs/security.md). It is a list of names with commas, in which a * stands for
 * any characters. An exchange with a NULL scope may reach anything.
 *
 * | What is kept out          | By                                                    |
 * |---------------------------|-------------------------------------------------------|
 * | Other routes              | check_route_scope, unless Route.is_open_to_scopes     |
 * | Other graphs, and ops     | check_subject_scope, before the store is asked        |
 * | Other fetches and feeds   | The binder, once it `is_scoped` (api/bind/scoped.h)   |
 * | Feeds that hide variables | check_feeds_hide_nothing                              |
 * | What errors would tell    | error_for_scope                                       | */
#pragma once

#include "api/pipeline/exchange.h"

bool is_scope(Text text);

/* Fails with forbidden unless the scope, which may be NULL, has a graph of that name. */
bool scope_check_graph(Task *task, const char *scope, const char *name);

/* For a request that its scope does not allow at all. */
bool fail_out_of_scope(Task *task);

/* Its task's error, less anything that it tells of a graph's insides or of the server's. */
Error error_for_scope(const Exchange *exchange);
