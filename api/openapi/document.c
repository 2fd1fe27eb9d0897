#include "api/openapi/document.h"

#include "api/http/problem.h"
#include "api/http/web_file.h"
#include "api/openapi/descriptions.h"
#include "api/openapi/operation.h"
#include "api/openapi/paths.h"
#include "api/pipeline/answer.h"

extern const WebFile openapi_fixed[]; /* each is a part of the document, from its root */
extern const WebFile openapi_op[];    /* op.json */

static json_t *parse(const WebFile *file) {
    return json_loadb(file->content.bytes, file->content.length, JSON_REJECT_DUPLICATES, NULL);
}

/* Takes over the part. */
static bool merge(json_t *document, json_t *part) {
    bool merged = json_object_update_recursive(document, part) == 0;
    json_decref(part);
    return merged;
}

static json_t *error_codes(void) {
    json_t *codes = json_array();
    ErrorCode code;
    for (size_t i = 0; (code = problem_error(i)); i++)
        if (code == problem_first_with_code(code) && code != ERROR_ABANDONED)
            codes = list_with(codes, json_string(problem_code(code)));
    return codes;
}

static json_t *op_names(void) {
    json_t *names = json_array();
    const Op *op;
    for (size_t i = 0; (op = catalogue_op(i)); i++) {
        names = list_with(names, json_string(op->name));
        if (op->alias)
            names = list_with(names, json_string(op->alias));
    }
    return names;
}

/* What the fixed files leave to the code's own tables. */
static json_t *enumerations(void) {
    return json_pack("{s{ss} s{s{s{so} s{so} s{so}}}}", "info", "version", TENSORD_VERSION,
                     "components", "schemas", "DType", "enum", describe_dtypes(DTYPES_ALL),
                     "ErrorCode", "enum", error_codes(), "OpName", "enum", op_names());
}

static bool add_family(json_t *document, const Family *family, const json_t *shared) {
    json_t *tag = json_pack("{ss ss}", "name", family->title, "description", "A family of ops");
    bool done = json_array_append_new(json_object_get(document, "tags"), tag) == 0;
    for (const Op *op = family->ops; done && op < family->ops + family->count; op++)
        done = merge(document, json_pack("{s{s+{so}}}", "paths", "/", op->name, "post",
                                         openapi_operation(op, family, shared)));
    return done;
}

json_t *openapi_document(Routes routes) {
    json_t *document = json_object(), *shared = parse(openapi_op);
    bool done = true;
    for (const WebFile *file = openapi_fixed; done && file->name; file++)
        done = merge(document, parse(file));
    done = done && merge(document, enumerations()) && openapi_add_paths(document, routes);
    const Family *family;
    for (size_t i = 0; done && (family = catalogue_family(i)); i++)
        done = add_family(document, family, shared);
    json_decref(shared);
    if (done)
        return document;
    json_decref(document);
    return NULL;
}

size_t openapi_document_bytes(void) {
    enum { BYTES_PER_FIXED_BYTE = 16, BYTES_PER_OP = 18 * KIB };
    size_t bytes = 0;
    for (const WebFile *file = openapi_fixed; file->name; file++)
        bytes += BYTES_PER_FIXED_BYTE * file->content.length;
    for (size_t i = 0; catalogue_op(i); i++)
        bytes += BYTES_PER_OP;
    return bytes;
}
