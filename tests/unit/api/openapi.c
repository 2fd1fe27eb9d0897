#include "api/openapi/document.h"
#include "api/routes/routes.h"
#include "core/op/op.h"
#include "tests/support/check.h"

#include <ctype.h>
#include <malloc.h>
#include <stdlib.h>

static size_t held, most_held;

static void *counted_malloc(size_t size) {
    void *bytes = malloc(size);
    held += malloc_usable_size(bytes) + sizeof(size_t);
    most_held = max_size(most_held, held);
    return bytes;
}

static void counted_free(void *bytes) {
    held -= malloc_usable_size(bytes) + sizeof(size_t);
    free(bytes);
}

TEST(the_document_takes_about_what_is_charged_for_it) {
    json_malloc_t usual_malloc;
    json_free_t usual_free;
    json_get_alloc_funcs(&usual_malloc, &usual_free);
    json_set_alloc_funcs(counted_malloc, counted_free);
    json_t *document = openapi_document(all_routes);
    char *text = json_dumps(document, JSON_COMPACT);
    json_decref(document);
    json_set_alloc_funcs(usual_malloc, usual_free);
    size_t charge = openapi_document_bytes();
    CHECK_THAT(text && most_held <= charge && charge <= 2 * most_held,
               "it took %zu bytes, and %zu are charged", most_held, charge);
    free(text);
}

TEST(each_route_is_found_at_the_path_that_describes_it) {
    json_t *document = openapi_document(all_routes), *item, *operation;
    const char *path, *method;
    size_t described = 0, declared = 0;
    json_object_foreach (json_object_get(document, "paths"), path, item) {
        json_object_foreach (item, method, operation) {
            const char *name = json_string_value(json_object_get(operation, "operationId"));
            if (!name)
                continue;
            Label upper = {""};
            for (const char *letter = method; *letter; letter++)
                label_append(&upper, "%c", toupper(*letter));
            Task task;
            Match match = {0};
            task_start(&task, NULL, 0);
            REQUIRE(find_route(&task, all_routes, &(Request){upper.text, path}, &(Response){0},
                               &match));
            CHECK_THAT(strcmp(match.op ? match.op->name : match.route->operation, name) == 0, "%s",
                       path);
            described += !match.op;
            task_finish(&task);
        }
    }
    for (Routes routes = all_routes; *routes; routes++)
        for (const Route *route = *routes; route->pattern; route++)
            declared += strcmp(route->pattern, OP_PATTERN) != 0;
    CHECK(described == declared);
    json_decref(document);
}
