#include "api/openapi/operation.h"

#include "api/http/negotiation.h"
#include "api/names.h"
#include "api/openapi/descriptions.h"
#include "api/pipeline/answer.h"

/* Sets a member, and takes over both. If either is NULL, so is the result. */
static json_t *object_with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *reference(const char *section, const char *name) {
    return json_pack("{ss+++}", "$ref", "#/components/", section, "/", name);
}

/* A copy of the "body" or the "query" of an argument's kind, to add to. */
static json_t *kind_template(const Argument *argument, const json_t *shared, const char *place) {
    json_t *kinds = json_object_get(shared, "kinds");
    return json_copy(
        json_object_get(json_object_get(kinds, kind_traits[argument->kind].name), place));
}

static json_t *body_schema(const Argument *argument, const json_t *shared) {
    json_t *schema = object_with(
        kind_template(argument, shared, "body"), "description",
        argument->absent ? json_sprintf("%s. If absent: %s.", argument->summary, argument->absent)
                         : json_string(argument->summary));
    if (argument->choices)
        schema = object_with(schema, "enum", describe_choices(argument));
    return argument->fallback.is_set ? object_with(schema, "default", describe_default(argument))
                                     : schema;
}

static json_t *dtype_schema(const Op *op) {
    DTypeSet dtypes = op_accepted_dtypes(op);
    return dtypes == DTYPES_ALL
               ? reference("schemas", "DType")
               : json_pack("{ss so}", "type", "string", "enum", describe_dtypes(dtypes));
}

static json_t *closed_object(json_t *required, json_t *properties) {
    return json_pack("{ss so so sb}", "type", "object", "required", required, "properties",
                     properties, "additionalProperties", false);
}

static json_t *arguments_schema(const Op *op, const json_t *shared) {
    json_t *required = json_array(), *properties = json_object();
    for (size_t i = 0; i < op_argument_count(op); i++) {
        const Argument *argument = &op->arguments[i];
        properties = object_with(properties, argument->name, body_schema(argument, shared));
        if (argument_is_required(argument))
            required = list_with(required, json_string(argument->name));
    }
    properties = object_with(properties, "dtype", dtype_schema(op));
    if (op->needs_dtype)
        required = list_with(required, json_string("dtype"));
    if (op_has_several_outputs(op))
        properties = object_with(properties, "output", reference("schemas", "Output"));
    return closed_object(required, properties);
}

static json_t *request_body_of(const Op *op, const json_t *shared) {
    json_t *content =
        json_pack("{s{so so}}", "application/json", "schema", arguments_schema(op, shared),
                  "example", json_loads(op->example, 0, NULL));
    const char *media_type;
    json_t *file;
    json_object_foreach (json_object_get(shared, "files"), media_type, file) {
        content = object_with(content, media_type, json_incref(file));
    }
    return json_pack("{sb so}", "required", true, "content", content);
}

static json_t *query_parameter(json_t *form, const char *name) {
    return object_with(object_with(form, "name", json_string(name)), "in", json_string("query"));
}

/* When a file is the first tensor, the other arguments stand in the query, but for one that has an
 * option's name, such as `format`. */
static json_t *parameters_of(const Op *op, const json_t *shared, json_t *common) {
    json_t *parameters = json_copy(common);
    for (int i = 0; i < (int)op_argument_count(op); i++) {
        const Argument *argument = &op->arguments[i];
        if (i == op_first_tensor(op) ||
            name_position(text_of(argument->name), query_option_names) >= 0)
            continue;
        json_t *form = kind_template(argument, shared, "query");
        if (argument->choices)
            form = object_with(
                form, "schema",
                json_pack("{ss so}", "type", "string", "enum", describe_choices(argument)));
        form = object_with(form, "description", json_string(argument->summary));
        parameters = list_with(parameters, query_parameter(form, argument->name));
    }
    return op_has_several_outputs(op) ? list_with(parameters, reference("parameters", "output"))
                                      : parameters;
}

/* The name of both its schema and its response. Either form may come from a placeholder, which
 * gives what it gets, and from a sparse op whose second operand may be dense. */
static const char *tensor_name(const Op *op, const Output *output) {
    if (op->declares_dtype || (output->is_sparse && op->arguments[1].kind == ARG_AS_IS))
        return "Tensor";
    return output->is_sparse ? "SparseTensor" : "DenseTensor";
}

static json_t *output_schema(const Op *op, const Output *output) {
    json_t *tensor = reference("schemas", tensor_name(op, output));
    if (output->dtype)
        tensor = json_pack("{s[o {ss s{s{ss}}}]}", "allOf", tensor, "type", "object", "properties",
                           "dtype", "const", dtype_name(output->dtype));
    return output->is_list ? json_pack("{ss so}", "type", "array", "items", tensor) : tensor;
}

/* All of them by name, or the one that `output` picks. */
static json_t *outputs_schema(const Op *op) {
    json_t *names = json_array(), *properties = json_object();
    for (const Output *output = op->outputs; output < op->outputs + op_output_count(op); output++) {
        names = list_with(names, json_string(output->name));
        properties = object_with(properties, output->name, output_schema(op, output));
    }
    return json_pack("{s[oo]}", "anyOf", closed_object(names, properties),
                     reference("schemas", "DenseTensor"));
}

static json_t *result_response(const Op *op, const json_t *shared) {
    bool has_several = op_has_several_outputs(op);
    if (!has_several && !op->outputs->dtype)
        return reference("responses", tensor_name(op, op->outputs));
    json_t *response = json_deep_copy(json_object_get(shared, "result"));
    json_t *schema = has_several ? outputs_schema(op) : output_schema(op, op->outputs);
    json_t *content = object_with(json_incref(json_object_get(response, "content")),
                                  "application/json", json_pack("{so}", "schema", schema));
    return object_with(response, "content", content);
}

static json_t *description_of(const Op *op) {
    Label notes = {""};
    if (op->promotes)
        label_append(&notes, " Integers are computed as `float64`.");
    if (op->alias)
        label_append(&notes, " It is also `/%s`.", op->alias);
    return json_sprintf("%s%s", op->summary, notes.text);
}

json_t *openapi_operation(const Op *op, const Family *family, const json_t *shared) {
    const json_t *common = json_object_get(shared, op->writes ? "writes" : "computes");
    json_t *responses = json_copy(json_object_get(common, "responses"));
    if (!op->writes)
        responses = object_with(responses, "200", result_response(op, shared));
    return json_pack("{ss s[s] ss so so so so}", "operationId", op->name, "tags", family->title,
                     "summary", op->name, "description", description_of(op), "parameters",
                     parameters_of(op, shared, json_object_get(common, "parameters")),
                     "requestBody", request_body_of(op, shared), "responses", responses);
}
