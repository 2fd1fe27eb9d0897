/* Each request is sent again and again, with its Nth allocation refused, for every N: once that one
 * alone, and once all from there on. It must give its usual answer, or 503 and change nothing. */
#include "api/codec/formats.h"
#include "core/ops/catalogue.h"
#include "core/runtime/budget.h"
#include "core/runtime/pages.h"
#include "server/store/sqlite.h"
#include "tests/faults/refusal.h"
#include "tests/fuzz/script.h"
#include "tests/support/check.h"
#include "tests/support/draft.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#define BODY(...) "\n\n" #__VA_ARGS__
#define KEYED "\nIdempotency-Key: once"

typedef struct Scenario {
    const char *request;
    int status;
    const char *setup; /* a script; NULL for a request that needs no store */
    size_t stride;     /* for a long and repetitive one, how many allocations to skip each time */
    size_t length;     /* of a request that holds NUL */
} Scenario;

/* What one attempt showed. */
typedef struct Outcome {
    int status;
    Draft answer, store;
    bool was_refused;
    Allocator allocator;
} Outcome;

static const Refusing never = {SIZE_MAX};
static size_t refusals[ALLOCATOR_COUNT];

/* All but what differs from one run to the next. */
static void transcribe(Draft *transcript, const Response *response) {
    draft_print(transcript, "%d\n", response->status);
    for (size_t i = 0; i < response->header_count; i++) {
        Field header = response->headers[i];
        bool varies = strcmp(header.name, "ETag") == 0 || strcmp(header.name, "Server-Timing") == 0;
        draft_print(transcript, "%s: %s\n", header.name, varies ? "" : header.value.bytes);
    }
    for (size_t i = 0; i < response->body.count; i++)
        draft_splice(transcript, transcript->length, 0, response->body.pieces[i]);
}

static void send_one(Storage *storage, Text request, Refusing plan, Outcome *outcome) {
    Exchange exchange;
    script_start(&exchange, storage);
    refusal_start(plan);
    script_fill(&exchange, request);
    script_answer(&exchange);
    outcome->was_refused = refusal_stop(&outcome->allocator);
    outcome->status = exchange.response.status;
    transcribe(&outcome->answer, &exchange.response);
    exchange_finish(&exchange);
}

/* Gives the answers, which the caller frees. */
static Draft send_script(Storage *storage, const char *script) {
    Outcome outcome = {0};
    for (Text rest = text_of(script); rest.length > 0;) {
        send_one(storage, take_until(&rest, THEN), never, &outcome);
        CHECK_THAT(outcome.status < 300 || outcome.status == 404, "%s", outcome.answer.bytes);
    }
    return outcome.answer;
}

static Draft describe_store(Storage *storage) {
    return send_script(storage, "GET /variables" THEN "GET /variables/v" THEN "GET /graphs" THEN
                                "GET /graphs/g" THEN "GET /tables/t");
}

static bool drafts_match(const Draft *a, const Draft *b) {
    return text_equals(draft_text(a), draft_text(b));
}

static void outcome_free(Outcome *outcome) {
    free(outcome->answer.bytes);
    free(outcome->store.bytes);
}

/* From a new store and no idle pages, so that each attempt makes the same allocations. The client
 * repeats a request that got 503: only if that changed nothing does the store end up as usual. */
static Outcome attempt(const Scenario *scenario, Refusing plan, const Draft *untouched) {
    Storage storage = {0};
    Outcome outcome = {0};
    Text request = {scenario->request, max_size(scenario->length, strlen(scenario->request))};
    if (scenario->setup) {
        REQUIRE(storage_open(&storage, sqlite_store_open(&(StoreOptions){":memory:"})));
        free(send_script(&storage, scenario->setup).bytes);
    }
    pages_trim(0, INFINITY);
    send_one(&storage, request, plan, &outcome);
    if (scenario->setup && outcome.status == 503) {
        Draft store = describe_store(&storage);
        CHECK_THAT(untouched && drafts_match(&store, untouched), "%.200s: a 503 left %.900s",
                   scenario->request, store.bytes);
        free(store.bytes);
        Outcome repeat = {0};
        send_one(&storage, request, never, &repeat);
        free(outcome.answer.bytes);
        outcome.answer = repeat.answer;
        outcome.status = repeat.status;
    }
    if (scenario->setup) {
        outcome.store = describe_store(&storage);
        storage_close(&storage);
    }
    return outcome;
}

/* False once the request needs no more allocations than were granted. */
static bool check_refusing(const Scenario *scenario, Refusing plan, const Outcome *usual,
                           const Draft *untouched) {
    Outcome outcome = attempt(scenario, plan, untouched);
    bool is_excused = outcome.was_refused && !scenario->setup && outcome.status == 503 &&
                      (strstr(outcome.answer.bytes, "\"code\":\"overloaded\",") ||
                       strstr(outcome.answer.bytes, "\n{\"error\":"));
    Label what = {""};
    label_append(&what, "%s refused at %zu%s in %s", allocator_names[outcome.allocator],
                 plan.granted, plan.lasts ? " and on" : "", scenario->request);
    CHECK_THAT(is_excused || drafts_match(&outcome.answer, &usual->answer), "%s: got %.900s",
               what.text, outcome.answer.bytes);
    CHECK_THAT(drafts_match(&outcome.store, &usual->store), "%s: the store holds %.900s", what.text,
               outcome.store.bytes);
    CHECK_THAT(budget_used() == 0, "%s: %zu bytes leaked", what.text, budget_used());
    refusals[outcome.allocator] += outcome.was_refused;
    outcome_free(&outcome);
    return outcome.was_refused;
}

static void check_scenario(Scenario scenario) {
    Outcome usual = attempt(&scenario, never, NULL);
    Outcome idle = attempt(&(Scenario){"GET /healthz", .setup = scenario.setup}, never, NULL);
    if (CHECK_THAT(usual.status == scenario.status, "%.200s: %s", scenario.request,
                   usual.answer.bytes))
        for (size_t n = 0; check_refusing(&scenario, (Refusing){n, false}, &usual, &idle.store);
             n += 1 + scenario.stride)
            check_refusing(&scenario, (Refusing){n, true}, &usual, &idle.store);
    outcome_free(&usual);
    outcome_free(&idle);
}

static void check_answered(const char *request) {
    check_scenario((Scenario){request, 200});
}

/* clang-format off */
#define DENSE "PUT /variables/v?dtype=int32" BODY([[1,2],[3,4]])
#define GRAPH                                                                                      \
    BODY({"nodes":{"x":{"op":"placeholder","shape":[null,2],"default":[[1,2]]},                    \
                   "parts":{"op":"split","value":{"ref":"x"},"num_or_size_splits":2,"axis":1},     \
                   "m":{"op":"mean","input":{"ref":"parts","output":1}},                           \
                   "y":{"op":"subtract","x":{"ref":"x"},"y":{"ref":"m"}}},"fetch":["m","y"]})

TEST(each_ops_example) {
    const Family *family;
    for (size_t i = 0; (family = catalogue_family(i)); i++) {
        for (const Op *op = family->ops; op < family->ops + family->count; op++) {
            Draft request = {0};
            draft_print(&request, "POST /%s\n\n%s", op->name, op->example);
            if (!op->writes)
                check_answered(request.bytes);
            free(request.bytes);
        }
    }
}

TEST(tensor_forms) {
    check_answered("POST /mean?axis=0,1&keep_dims=true&layout=b64" BODY({"input":[[1,2],[3,4]]}));
    check_answered("POST /concat" BODY({"values":[{"dtype":"float32","shape":[2],"b64":"AACAPwAAAEA="},[3]],"axis":0}));
    check_answered("POST /unique" BODY({"x":["b\n","a","b\n"]}));
    check_answered("POST /add" BODY({"x":{"dense_shape":[2,3],"indices":[[1,1],[0,1]],"values":[5,6]},"y":1}));
    check_answered("POST /run" GRAPH);
}
/* clang-format on */

TEST(large_tensors) {
    Draft request = {0};
    draft_print(&request, "POST /sort?dtype=float64&format=npy\n\n{\"values\":[");
    draft_repeat(&request, "0.25,          1,", 20000);
    draft_print(&request, "0]}");
    check_answered(request.bytes);
    free(request.bytes);
    for (Allocator allocator = BY_MALLOC; allocator <= BY_ARENA; allocator++)
        CHECK_THAT(refusals[allocator] > 0, "%s never refused", allocator_names[allocator]);
}

TEST(npy_body) {
    static const char request[] =
        "POST /transpose\nContent-Type: application/x-npy\n\n\x93NUMPY\1\0\x38\0"
        "{'descr':'|S2','fortran_order':True,'shape':(2,2),}    \naabbccdd";
    check_scenario((Scenario){request, 200, .length = sizeof request - 1});
}

#define AS_CSV "\nContent-Type: text/csv\n\n"
#define AS_LATIN "\nContent-Type: text/csv; charset=windows-1252\n\n"

TEST(csv_body_and_answer) {
    check_answered("POST /mean?axis=0&columns=b,a&format=csv" AS_CSV "Title\na;b\n1,5;NA\n2;3\n");
    check_answered("POST /unique?column=b&output=0&format=csv" AS_CSV "a,b\n1,=x\n2,\"y\nz\"\n");
    check_scenario((Scenario){"POST /mean" AS_CSV "a,b\n1,2\n3,x\n4,5", 422});
    check_answered("POST /mean" AS_CSV ",a,b\n0,1,2\n1,3,4\n");
    check_scenario((Scenario){"POST /mean" AS_CSV ",a,b\n0,1,2\n5,3,4\n", 400});
    check_scenario((Scenario){"POST /mean?column=b" AS_CSV "a,b\nx,1\ny,2\n,3\n", 400});
    check_scenario((Scenario){"POST /mean" AS_CSV "a,b\n1,2\nTotal,2", 400});
    check_scenario((Scenario){"POST /mean" AS_CSV "a,b\n1,2\n3,4,5", 400});
    check_scenario((Scenario){"PUT /variables/v" AS_CSV "1,2\n3,4", 201, ""});
}

TEST(declared_charset) {
    check_answered("POST /identity?column=\xC3\xBC&format=csv&nonfinite=null" AS_LATIN
                   "\xFC,b\n1,2\nNA,3\n");
    check_scenario((Scenario){"POST /mean" AS_LATIN "a\n1\n\x81\n", 400});
}

/* Appends a file that the server makes, with `extra` after its signature. */
static void draft_file(Draft *draft, Format format, Text extra) {
    const FormatTraits *traits = &format_traits[format];
    Label request = {""};
    label_append(&request, "POST /eye?num_rows=9&num_columns=5&format=%s", traits->name);
    Outcome made = {0};
    send_one(NULL, text_of(request.text), never, &made);
    Text answer = draft_text(&made.answer);
    take_until(&answer, traits->magic);
    draft_print(draft, "%s", traits->magic);
    draft_splice(draft, draft->length, 0, extra);
    draft_splice(draft, draft->length, 0, answer);
    outcome_free(&made);
}

static void check_draft(Draft *request) {
    check_scenario((Scenario){request->bytes, 200, .length = request->length});
    free(request->bytes);
}

TEST(npz_answer) {
    check_answered("POST /top_k?k=1&format=npz" BODY({"input" : [ 1, 2 ]}));
    check_answered("POST /ones?shape=3000&format=npz");
}

TEST(png_body_and_answer) {
    Draft request = {0};
    draft_print(&request, "POST /resize?size=4,5&format=png\nContent-Type: image/png\n\n");
    draft_file(&request, FORMAT_PNG, text_of(""));
    check_draft(&request);
}

TEST(turned_jpeg_body_and_answer) {
    /* The signature ends with the first byte of a marker, so this ends with one too. */
    static const char exif[] = "\xE1\0\x1E"
                               "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\xFF";
    Draft request = {0};
    draft_print(&request,
                "POST /resize?size=4,5&preserve_aspect_ratio&format=jpeg&quality=90\nContent-Type: "
                "image/jpeg\n\n");
    draft_file(&request, FORMAT_JPEG, (Text){exif, sizeof exif - 1});
    check_draft(&request);
}

#define AS_FORM "\nContent-Type: multipart/form-data; boundary=b\n\n"
#define PART(name, content)                                                                        \
    "\r\n--b\r\nContent-Disposition: form-data; name=" name "\r\n\r\n" content
#define LAST "\r\n--b--"

/* clang-format off */
TEST(forms) {
    check_answered("POST /mean" AS_FORM PART("file; filename=a.csv", "a,b\n1,2\n") PART("column", "b") LAST);
    check_answered("POST /concat" AS_FORM PART("values; filename=a.csv", "1,2") PART("values; filename=b.json", "[[3,4]]") PART("axis", "0") LAST);
    check_scenario((Scenario){"POST /add?x=1" AS_FORM PART("x; filename=a.csv", "1,2") LAST, 422});
    check_scenario((Scenario){"POST /mean" AS_FORM PART("x; filename=a.pdf", "%PDF") LAST, 415});
    check_scenario((Scenario){"POST /mean" AS_FORM PART("x; filename=a.csv", "1,2"), 400});
    check_scenario((Scenario){"PUT /variables/v" KEYED AS_FORM PART("file; filename=a.csv", "1,2") LAST, 201, ""});
    check_scenario((Scenario){"POST /graphs/g/run" AS_FORM PART("x; filename=a.csv", "1,2") PART("fetch", "y") LAST, 200, "PUT /graphs/g" GRAPH});
    Draft request = {0};
    draft_print(&request, "POST /sum" AS_FORM PART("input", ""));
    draft_file(&request, FORMAT_NPY, text_of(""));
    draft_print(&request, LAST);
    check_draft(&request);
}
/* clang-format on */

TEST(errors) {
    check_scenario((Scenario){"POST /mean" BODY({"input" : [ [1], [2] ], "axis" : 2}), 422});
    check_scenario((Scenario){"POST /mean" BODY({"input" : 1, "input" : 2}), 400});
    check_scenario((Scenario){"PUT /mean", 405});
    check_scenario((Scenario){"POST /mean\nContent-Type: image/webp\n\nRIFF", 415});
}

TEST(jansson_is_refused_too) {
    Allocator allocator;
    refusal_start((Refusing){0});
    json_t *object = json_object();
    CHECK(refusal_stop(&allocator) && !object);
}

TEST(catalogue) {
    check_answered("GET /ops/resize");
    check_scenario((Scenario){"GET /ops", 200, .stride = 4000});
    check_scenario((Scenario){"GET /openapi.json", 200, .stride = 4000});
}

/* clang-format off */
TEST(variables) {
    check_scenario((Scenario){"PUT /variables/v" KEYED BODY(["a","bc"]), 201, ""});
    check_scenario((Scenario){"PUT /variables/v" BODY({"dense_shape":[9],"indices":[[4]],"values":[5]}), 200, DENSE});
    check_scenario((Scenario){"POST /append" KEYED BODY({"name":"v","value":[[5,6]],"keep_last":2}), 200, DENSE});
    check_scenario((Scenario){"POST /assign_add" BODY({"name":"v","value":1}), 200, DENSE});
    check_scenario((Scenario){"GET /variables/v?slice=::-1", 200, DENSE THEN "POST /append?name=v" BODY({"value":[[5,6]]})});
    check_scenario((Scenario){"PUT /variables/v" KEYED BODY(1), 201, "PUT /variables/v" KEYED BODY(1)});
    check_scenario((Scenario){"GET /variables", 200, DENSE});
    check_scenario((Scenario){"DELETE /variables/v" KEYED, 204, DENSE});
    CHECK(refusals[BY_SQLITE] > 0);
}

#define LARGE "PUT /variables/w" BODY({"op":"tile","input":["a","bc"],"multiples":[2100]})
#define UPDATE "POST /scatter_update" BODY({"name":"w","indices":[4000,3],"updates":["x","yz"]})
#define GATHER "POST /gather" BODY({"params":{"variable":"w"},"indices":[4000,2,3]})

TEST(parts_of_variables) {
    check_scenario((Scenario){"POST /scatter_update" BODY({"name":"v","indices":[1],"updates":7}), 200, DENSE});
    check_scenario((Scenario){UPDATE, 200, LARGE});
    check_scenario((Scenario){GATHER, 200, LARGE THEN UPDATE});
    check_scenario((Scenario){GATHER, 200, LARGE THEN "POST /append" BODY({"name":"w","value":{"variable":"w"}})});
}

#define TABLE "PUT /tables/t?dtypes=n:int8" BODY([{"n":1,"s":"a"},{"n":2,"s":"bc"}])
#define ROW BODY([{"s":"def","n":3}])

TEST(tables) {
    check_scenario((Scenario){"PUT /tables/t" KEYED BODY([{"x":1}]), 200, TABLE});
    check_scenario((Scenario){"POST /tables/t?keep_last=2&widen=n:string" BODY([{"s":"","n":"x"}]), 200, TABLE});
    check_scenario((Scenario){"GET /tables/t", 200, TABLE THEN "POST /tables/t" ROW});
    check_scenario((Scenario){"GET /tables/t?columns=s&rows=::-2", 200, TABLE THEN "POST /tables/t" ROW});
    check_scenario((Scenario){"GET /tables", 200, TABLE});
    check_scenario((Scenario){"DELETE /tables/t", 204, TABLE});
}

TEST(stored_graphs) {
    check_scenario((Scenario){"PUT /graphs/g" GRAPH, 201, DENSE});
    check_scenario((Scenario){"GET /graphs/g/run?x=[[1,2],[3,5]]", 200, "PUT /graphs/g" GRAPH});
}

TEST(kserve) {
    static const char binary[] =
        "POST /v2/models/unique/infer\nInference-Header-Content-Length: 136"
        BODY({"inputs":[{"name":"x","datatype":"BYTES","shape":[1],"parameters":{"binary_data_size":5}}],"parameters":{"binary_data_output":true}})
        "   \1\0\0\0a";
    check_scenario((Scenario){binary, 200, .length = sizeof binary - 1});
    check_answered("POST /v2/models/stack/infer?axis=0" BODY({"id":"a","inputs":[{"name":"values.0","datatype":"FP16","shape":[],"data":[1]},
                                                                                 {"name":"dtype","datatype":"BYTES","shape":[1],"data":["int8"]}]}));
    check_scenario((Scenario){"POST /v2/models/mean/infer" BODY({"parameters":{"axes":0}}), 422});
    check_scenario((Scenario){"POST /v2/models/maen/infer", 404});
    check_answered("POST /v2/models/sum/infer?dtype=uint8\nInference-Header-Content-Length: 0" BODY(1234));
    check_answered("POST /v2/models/string_length/infer\nInference-Header-Content-Length: 0" BODY(text));
    check_scenario((Scenario){"POST /v2/models/assign_add/infer" KEYED BODY({"parameters":{"name":"v","value":"1","binary_data_output":true}}), 200, DENSE});
    check_scenario((Scenario){"POST /v2/models/graph.g/infer" BODY({"outputs":[{"name":"parts.1"},{"name":"y"}]}), 200, "PUT /graphs/g" GRAPH});
    check_scenario((Scenario){"GET /v2/models/graph.g", 200, "PUT /graphs/g" GRAPH});
    check_scenario((Scenario){"GET /graphs/g/shapes", 200, DENSE THEN "PUT /graphs/g" BODY({"nodes":{"a":{"op":"append","name":"v","value":{"variable":"v","slice":"1:"}}}})});
}
/* clang-format on */
