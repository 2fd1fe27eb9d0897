#include "api/routes/routes.h"

#include "api/kserve/routes.h"

/* An op's pattern matches any one segment, so it comes last. */
const Route *const all_routes[] = {service_routes,
                                   playground_routes,
                                   catalogue_routes,
                                   function_routes,
                                   signature_routes,
                                   run_routes,
                                   graph_routes,
                                   watch_routes,
                                   variable_routes,
                                   table_routes,
                                   kserve_routes,
                                   op_routes,
                                   NULL};
