/* Whole requests, through an Exchange. */
#include "api/routes/routes.h"
#include "core/op/op.h"
#include "core/runtime/budget.h"
#include "tests/support/check.h"
#include "tests/unit/api/client.h"

#include <stdlib.h>

#define TENSOR(dtype, shape, data) "{\"dtype\":\"" dtype "\",\"shape\":" shape ",\"data\":" data "}"

static Reply get(const char *target) {
    return send_request((Sending){"GET", target});
}

static Reply post_with(const char *header, const char *value) {
    return send_request((Sending){"POST", "/sum", "{\"input\": [1, 2]}", header, value});
}

TEST(names_ignore_case_and_underscores) {
    CHECK_ANSWER(post("/Reduce_Mean", "{\"keepDims\": true, \"inputTensor\": [1, 2]}"),
                 TENSOR("float64", "[1]", "[1.5]"));
    CHECK_ANSWER(post("/SegmentSum", "{\"input\": [1, 2], \"segmentIds\": [1, 1], \"dtype\": "
                                     "\"Int_8\", \"num_segments\": null}"),
                 TENSOR("int8", "[2]", "[0,3]"));
    CHECK_REFUSAL(post("/maen", "{}"), 404, "not_found", NULL, "mean");
    CHECK_REFUSAL(post("/mean", "{\"input\": 1, \"axes\": 0}"), 422, "unknown_argument", "/axes",
                  "axis");
    CHECK_REFUSAL(post("/mean", "{\"input\": 1, \"a/~\": 0}"), 422, "unknown_argument", "/a~1~0");
    CHECK_REFUSAL(post("/mean", "{\"input\": 1,\n \"input\": 2}"), 400, "bad_json", NULL,
                  "line 2, column 2");
}

TEST(arguments_may_stand_in_the_query) {
    const char *body = "{\"input\": [[1, 2], [3, 4]]}";
    CHECK_ANSWER(post("/sum?axis=0,1&keep_dims=true", body),
                 TENSOR("float64", "[1,1]", "[[10.0]]"));
    CHECK_ANSWER(post("/sum?axis=[1]&dtype=uint8", body), TENSOR("uint8", "[2]", "[3,7]"));
    CHECK_REFUSAL(post("/sum?input=1", body), 422, "bad_value", "/input");
}

TEST(query_options_choose_the_layout) {
    const char *floats = "{\"x\": [[1, null]], \"dtype\": \"float16\"}";
    CHECK_ANSWER(post("/cast", floats), TENSOR("float16", "[1,2]", "[[1.0,\"NaN\"]]"));
    CHECK_ANSWER(post("/cast?layout=flat&nonfinite=null", floats),
                 TENSOR("float16", "[1,2]", "[1.0,null]"));
    CHECK_ANSWER(post("/cast?layout=b64", floats),
                 "{\"dtype\":\"float16\",\"shape\":[1,2],\"b64\":\"ADwAfg==\"}");
    CHECK_ANSWER(post("/max?int64=string&dtype=uint64", "{\"input\": [18446744073709551615]}"),
                 TENSOR("uint64", "[]", "\"18446744073709551615\""));
}

TEST(tensor_forms_nest) {
    CHECK_ANSWER(post("/sum",
                      "{\"axis\": {\"op\": \"min\", \"input\": [1, 5]}, \"input\": {\"op\": "
                      "\"reshape\", \"shape\": [1, -1], \"tensor\": {\"dtype\": "
                      "\"float32\", \"b64\": \"AACAPwAAAEA=\"}}}"),
                 TENSOR("float32", "[1]", "[3.0]"));
    CHECK_REFUSAL(post("/sum", "{\"input\": {\"op\": \"sum\", \"input\": [1], \"axis\": 1}}"), 422,
                  "bad_axis", "/input/axis");
}

TEST(strings_survive_the_trip) {
    CHECK_ANSWER(post("/reshape", "{\"shape\": [3], \"tensor\": [[\"a,]\\\"\\u0000\\n\", null, "
                                  "\"\\ud83d\\ude00\\u00e9\"]]}"),
                 TENSOR("string", "[3]", "[\"a,]\\\"\\u0000\\n\",\"\",\"\U0001F600\u00e9\"]"));
    CHECK_REFUSAL(post("/reshape", "{\"shape\": [], \"tensor\": \"\\ud83d\"}"), 400, "bad_json");
    CHECK_REFUSAL(post("/reshape", "{\"shape\": [], \"tensor\": \"\xC0\xAF\"}"), 400, "bad_json");
}

TEST(routes_know_their_methods) {
    CHECK_ANSWER(get("/healthz"), "{\"status\":\"ok\"}");
    CHECK_REFUSAL(get("/no/such/route"), 404, "not_found");
    Reply reply = get("/ops/SegmentMean");
    CHECK(strcmp(reply_member(&reply, "name").text, "segment_mean") == 0);
    reply_free(&reply);
    reply = get("/mean");
    CHECK(strcmp(reply_header(&reply, "Allow").text, "POST") == 0);
    CHECK_REFUSAL(reply, 405, "bad_method");
}

TEST(media_types_are_negotiated) {
    const char *three = TENSOR("float64", "[]", "3.0");
    CHECK_ANSWER(post_with("content-type", "application/x-www-form-urlencoded"), three);
    CHECK_ANSWER(post_with("Content-Type", "application/json; charset=utf-8"), three);
    CHECK_ANSWER(post_with("Accept", "text/html, */*;q=0.1"), three);
    CHECK_ANSWER(post("/sum", "\xEF\xBB\xBF{\"input\": 3}"), three);
    CHECK_REFUSAL(post_with("Accept", "text/html, application/json;q=0"), 406, "bad_media_type");
    CHECK_REFUSAL(post_with("Content-Encoding", "br"), 415, "bad_media_type");
}

TEST(accept_picks_the_format) {
    static const char *const cases[][2] = {
        {"text/html,application/xml;q=0.9,image/webp,image/apng,*/*;q=0.8", "application/json"},
        {"text/html,application/xml;q=0.9,image/png,*/*;q=0.8", "application/json"},
        {"image/avif,image/webp,image/apng,image/*,*/*;q=0.8", "image/png"},
        {"application/json, text/plain, */*", "application/json"},
        {"*/*, text/csv", "text/csv; charset=utf-8"},
        {"image/png, application/json", "image/png"},
        {"image/*, image/png;q=0, application/x-npy;q=0.1", "image/jpeg"},
        {"image/*, image/png;q=0, image/jpeg;q=0, application/x-npy;q=0.1", "application/x-npy"},
        {"image/*", "image/png"},
        {"image/jpeg", "image/jpeg"},
        {"image/jpeg, */*;q=0.999", "image/jpeg"},
        {"image/jpeg, image/png", "image/png"},
        {"image/jpeg, image/*", "image/png"},
        {"text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "application/json"},
        {"image/webp", "application/problem+json"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Reply reply =
            send_request((Sending){"POST", "/eye?num_rows=2", NULL, "Accept", cases[i][0]});
        CHECK_THAT(strcmp(reply_header(&reply, "Content-Type").text, cases[i][1]) == 0, "%s",
                   cases[i][0]);
        reply_free(&reply);
    }
}

TEST(a_small_png_of_a_large_image_leaves_the_io_thread) {
    Reply png = post("/zeros?shape=300,300&format=png", NULL);
    Exchange exchange;
    Service service = {all_routes};
    exchange_start(&exchange, &service, NULL);
    exchange.request =
        (Request){"POST", "/sum", .body = buffer_new(&exchange.task, png.body.length)};
    REQUIRE(png.status == 200 && png.body.length < 2 * KIB);
    memcpy(exchange.request.body->bytes, png.body.bytes, png.body.length);
    fields_add(&exchange.task, &exchange.request.headers, "Content-Type", text_of("image/png"));
    CHECK(exchange_advance(&exchange, LANE_ANY) == LANE_COMPUTE);
    CHECK(exchange_advance(&exchange, LANE_COMPUTE) == LANE_NONE && !exchange.task.failed);
    exchange_finish(&exchange);
    reply_free(&png);
}

static bool leaves_the_io_thread(const char *body) {
    Reply reply = post("/segment_sum", body);
    CHECK(reply.status == 200);
    bool left = reply_header(&reply, "X-Lane").text[0];
    reply_free(&reply);
    return left;
}

TEST(long_work_leaves_the_io_thread_however_short_the_body) {
    CHECK(!leaves_the_io_thread("{\"data\": [1], \"segment_ids\": [3]}"));
    CHECK(leaves_the_io_thread("{\"data\": [1], \"segment_ids\": [300000]}"));
}

TEST(every_prefix_of_a_body_is_bad_json) {
    const char *whole = "{\"input\": {\"op\": \"cast\", \"x\": [[1.5e3, -2], [null, \"NaN\"]], "
                        "\"dtype\": \"int\\u00332\"}, \"keep_dims\": false}";
    CHECK_ANSWER(post("/sum", whole), TENSOR("int32", "[]", "1498"));
    for (size_t length = 1; length < strlen(whole); length++) {
        char *prefix = strndup(whole, length);
        CHECK_REFUSAL(post("/sum", prefix), 400, "bad_json", NULL, "line 1, column");
        free(prefix);
    }
}

TEST(deep_nesting_is_too_large) {
    static const char *const openings[] = {"[", "{\"op\": \"sum\", \"input\": ", "[{\"data\": "};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        Draft body = {0};
        draft_print(&body, "{\"input\": ");
        draft_repeat(&body, openings[i], 100000);
        CHECK_REFUSAL(post("/sum", body.bytes), 413, "too_large");
        free(body.bytes);
    }
}

/* Each allocation in turn is the one that fails. */
TEST(any_budget_gives_the_answer_or_too_large) {
    Draft body = {0};
    draft_print(&body, "{\"shape\": [-1, 1], \"tensor\": {\"op\": \"sum\", \"axis\": 1, \"dtype\": "
                       "\"int32\", \"input\": {\"dtype\": \"int8\", \"data\": [");
    draft_repeat(&body, "[1,2],", 5000);
    draft_print(&body, "[1,2]]}}}");
    Reply expected = post("/reshape", body.bytes), reply;
    for (size_t limit = 0;; limit += 250) {
        budget_set_limit(limit);
        reply = post("/reshape", body.bytes);
        REQUIRE(budget_used() == 0 && limit < MIB);
        if (reply.status == 200)
            break;
        CHECK_REFUSAL(reply, 413, "too_large", NULL, "--max-memory");
    }
    CHECK_ANSWER(reply, expected.body.bytes);
    reply_free(&expected);
    free(body.bytes);
}

TEST(memory_that_others_hold_is_worth_a_retry) {
    Task other;
    task_start(&other, NULL, 0);
    budget_set_limit(MIB);
    CHECK(budget_charge(&other, MIB - 100));
    Reply reply = post("/sum", "{\"input\": 3}");
    CHECK(reply_header(&reply, "Retry-After").text[0]);
    CHECK_REFUSAL(reply, 503, "overloaded");
    budget_refund(&other, MIB - 100);
}

TEST(a_repeated_key_is_found_in_an_object_of_any_size) {
    for (int count = 1; count < 70; count++) {
        for (int repeated = 0; repeated < count; repeated++) {
            Draft body = {0};
            draft_print(&body, "{\"nodes\": {");
            for (int i = 0; i < count; i++)
                draft_print(&body, "\"n%d\": {\"data\": 1}, ", i);
            draft_print(&body, "\"\\u006e%d\": 1}}", repeated);
            CHECK_REFUSAL(post("/run", body.bytes), 400, "bad_json", NULL, "repeated");
            free(body.bytes);
        }
    }
}
