/* A stored graph is bound once for each version, ordered once for each choice of feeds and fetches,
 * and planned once for each set of dtypes and shapes. The results are shared between requests.
 *
 * Every request reads the graph's record, whose token is part of each version here. So a replica
 * never uses what another has replaced. A graph of nodes that comes with its request goes through
 * the same functions, and is kept nowhere. */
#pragma once

#include "api/bind/nodes.h"
#include "core/graph/run.h"

/* One request's view of the cache. It starts as all zeros. */
typedef struct GraphCache {
    ObjectCache *objects;
    const Record *record;
    size_t stored_nodes;
    Text order_key;
    Object *definition, *order, *plan; /* NULL where the cache is not used */
} GraphCache;

/* The definition in a graph's record. NULL on failure. */
const BoundGraph *graph_cache_bind(GraphCache *cache, Storage *storage, Task *task,
                                   const Record *record);

/* As bind_code, for a program that comes with a request. It is known by its text. */
const BoundGraph *graph_cache_bind_code(GraphCache *cache, Storage *storage, Task *task, Text code,
                                        const Location *location);

/* The object for a program's trace with these inputs, as object_cache_get has it. */
Object *graph_cache_get_trace(GraphCache *cache, Task *task, const Program *program,
                              const ProgramInputs *inputs);

/* The order of a graph, with its effects if it is to run. NULL on failure. */
const Order *graph_cache_order(GraphCache *cache, Task *task, const Graph *graph);

/* Once the variables are loaded. If `*plan` is NULL, it must be made by the next function. */
bool graph_cache_find_plan(GraphCache *cache, const Planner *planner, const Plan **plan);

/* As planner_advance. */
bool graph_cache_advance_plan(GraphCache *cache, Planner *planner, size_t max_cost);

/* As run_start, for either kind of plan. */
bool graph_cache_start_run(GraphCache *cache, Planner *planner, const Plan *plan, Run *run);

/* Shares what the request has made. Call it only if that succeeded, once its run is released. */
void graph_cache_share(GraphCache *cache, const Planner *planner, Task *task);

/* Drops the elements of a plan that the request has made and not shared. */
void graph_cache_release_plan(GraphCache *cache, Planner *planner);
