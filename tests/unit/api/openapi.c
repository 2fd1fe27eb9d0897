#include "api/openapi/document.h"
#include "tests/support/check.h"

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
    json_t *document = openapi_document();
    char *text = json_dumps(document, JSON_COMPACT);
    json_decref(document);
    json_set_alloc_funcs(usual_malloc, usual_free);
    size_t charge = openapi_document_bytes();
    CHECK_THAT(text && most_held <= charge && charge <= 2 * most_held,
               "it took %zu bytes, and %zu are charged", most_held, charge);
    free(text);
}
