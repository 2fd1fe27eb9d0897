#include "api/openapi/paths.h"

#include "core/base/text.h"

#include <assert.h>
#include <ctype.h>

/* A shared parameter's key is its name. */
static const char *parameter_name(const json_t *parameter) {
    const char *reference = json_string_value(json_object_get(parameter, "$ref"));
    return reference ? strrchr(reference, '/') + 1
                     : json_string_value(json_object_get(parameter, "name"));
}

/* The pattern, with "{name}" for each wildcard. */
static Label path_of(const char *pattern, const json_t *parameters) {
    Label path = {""};
    for (size_t wildcards = 0; *pattern; pattern++) {
        if (*pattern == '*') {
            assert(wildcards < json_array_size(parameters));
            label_append(&path, "{%s}", parameter_name(json_array_get(parameters, wildcards++)));
        } else {
            label_append(&path, "%c", *pattern);
        }
    }
    return path;
}

/* For the first route of a pattern. `paths` owns the result. */
static json_t *add_path(json_t *paths, const Route *route, json_t *operation) {
    json_t *shared = json_object_get(operation, "pathParameters");
    Label path =
        path_of(route->pattern, shared ? shared : json_object_get(operation, "parameters"));
    json_t *item = json_pack("{sO*}", "parameters", shared);
    json_object_del(operation, "pathParameters");
    return json_object_set_new(paths, path.text, item) == 0 ? item : NULL;
}

static bool add_operation(json_t *item, const Route *route, json_t *operation) {
    Label method = {""};
    for (const char *letter = route->method; *letter; letter++)
        label_append(&method, "%c", tolower(*letter));
    bool needs_key = route->guard == GUARD_KEY || route->guard == GUARD_KEY_OR_TOKEN;
    return json_object_set(item, method.text, operation) == 0 &&
           json_object_set_new(operation, "operationId", json_string(route->operation)) == 0 &&
           (needs_key || json_object_set_new(operation, "security", json_array()) == 0);
}

/* Moves the operations of one list of routes. */
static bool add_routes(json_t *paths, const Route *first, json_t *operations) {
    json_t *item = NULL;
    for (const Route *route = first; route->pattern; route++) {
        if (strcmp(route->pattern, OP_PATTERN) == 0)
            continue;
        assert(route->operation && json_object_get(operations, route->operation));
        json_t *operation = json_object_get(operations, route->operation);
        if (route == first || strcmp(route->pattern, route[-1].pattern) != 0)
            item = add_path(paths, route, operation);
        if (!item || !add_operation(item, route, operation))
            return false;
        json_object_del(operations, route->operation);
    }
    return true;
}

bool openapi_add_paths(json_t *document, Routes routes) {
    json_t *operations = json_object_get(document, "operations"), *paths = json_object();
    if (json_object_set_new(document, "paths", paths) != 0)
        return false;
    for (; *routes; routes++)
        if (!add_routes(paths, *routes, operations))
            return false;
    assert(json_object_size(operations) == 0); /* or one is described that has no route */
    return json_object_del(document, "operations") == 0;
}
