/* POST /signature: what a program's text takes from outside. It is parsed, and not run. */
#include "api/bind/code.h"
#include "api/bind/values.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "api/routes/stored.h"

static const Program *parse_body(Exchange *exchange) {
    Task *task = &exchange->task;
    Text code = exchange->input.code;
    if (code.bytes)
        return program_parse(task, code, NULL);
    JsonValue json = {0};
    Member *members;
    size_t count;
    if (!check_body_is_graph(exchange) || !input_members(&exchange->input, &members, &count) ||
        !match_members(task, members, count, "/signature", (const char *const[]){"code", NULL},
                       &json))
        return NULL;
    if (!value_is_present(json))
        task_record_error(task, ERROR_MISSING_ARGUMENT, &code_location,
                          "the body needs a program, such as {\"code\": \"x.mean()\"}");
    return !task->failed && value_string(json, "code", &code)
               ? program_parse(task, code, &code_location)
               : NULL;
}

static bool encode_feed(Task *task, Rope *rope, const Program *program, const FeedName *feed) {
    const VariableMention *namesake = name_map_find(&program->variables_by_name, feed->name);
    Label rest = {""};
    label_append(&rest, ",\"takes\":\"%s\",\"if_absent\":\"%s\"}",
                 feed->scalar               ? dtype_name(feed->scalar)
                 : feed->form == FEED_TABLE ? "table"
                                            : "any",
                 feed->has_default                    ? "default"
                 : namesake && namesake->feed == feed ? "variable"
                                                      : "error");
    return rope_print(task, rope, "{\"name\":") && encode_string(task, rope, text_of(feed->name)) &&
           rope_print(task, rope, rest.text);
}

static bool encode_feeds(Task *task, Rope *rope, const Program *program) {
    size_t listed = 0;
    bool done = true;
    for (size_t i = 0; done && i < program->feed_count; i++)
        done =
            program->feeds[i].is_builtin || (rope_print(task, rope, listed++ ? "," : "") &&
                                             encode_feed(task, rope, program, &program->feeds[i]));
    return done;
}

static bool encode_written(Task *task, Rope *rope, const Program *program) {
    size_t listed = 0;
    bool done = true;
    for (size_t i = 0; done && i < program->variable_count; i++)
        done = !program->variables[i].is_written ||
               (rope_print(task, rope, listed++ ? "," : "") &&
                encode_string(task, rope, text_of(program->variables[i].name)));
    return done;
}

static bool answer_signature(Exchange *exchange) {
    Task *task = &exchange->task;
    const Program *program =
        check_no_arguments(exchange, "the query") ? parse_body(exchange) : NULL;
    if (!program)
        return false;
    Rope *rope = open_body(exchange, FORMAT_JSON);
    return rope_print(task, rope, "{\"feeds\":[") && encode_feeds(task, rope, program) &&
           rope_print(task, rope, "],\"writes\":[") && encode_written(task, rope, program) &&
           rope_print(task, rope, "]}");
}

const Route signature_routes[] = {
    {"POST", "/signature", "getSignature", .body = BODY_ONE | BODY_CODE, .answer = answer_signature,
     .answer_lane = LANE_COMPUTE},
    {0},
};
