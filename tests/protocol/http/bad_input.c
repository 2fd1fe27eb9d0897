/* Bad input gets the contract's status, code and pointer, and the next request works. */
#include "tests/protocol/http/server.h"
#include "tests/support/check.h"

#include <stdlib.h>

static const struct {
    const char *target, *body; /* with ' for " */
    Refusal refusal;
} cases[] = {
    {"/mean", "{'input': [1, 2", {400, "bad_json", NULL, "line 1, column 16"}},
    {"/mean", "{'input':\n [1, 2,]}", {400, "bad_json", NULL, "line 2, column 8"}},
    {"/mean", "{'input': [1 2]}", {400, "bad_json"}},
    {"/mean", "{'input': [01]}", {400, "bad_json"}},
    {"/mean", "{'input': [1]} x", {400, "bad_json"}},
    {"/mean", "{'input': [1.], 'axis': 9}", {400, "bad_json"}},
    {"/mean", "{'input': 1, 'input': 1}", {400, "bad_json"}},
    {"/mean", "", {422, "missing_argument", "/input"}},
    {"/mean", "{'input': [[1, 2], [3]]}", {422, "bad_shape", "/input/1"}},
    {"/mean", "{'input': [[1, 2], [3], [4, 5, 6]]}", {422, "bad_shape", "/input/1"}},
    {"/mean", "{'input': {'data': [[[1], 2]]}}", {422, "bad_shape", "/input/data/0/1"}},
    {"/mean",
     "{'input': [[1, 2, 3], [4, 5, 6]], 'axis': 2}",
     {422, "bad_axis", "/axis", "-2 to 1"}},
    {"/mean", "{'input': [[1]], 'axis': [0, -2]}", {422, "bad_axis", "/axis"}},
    {"/mean", "{'input': [1], 'axis': -9223372036854775808}", {422, "bad_axis", "/axis"}},
    {"/mean", "{'input': [1], 'axis': 0.5}", {422, "bad_value", "/axis"}},
    {"/mean", "{'input': [1, 300], 'dtype': 'uint8'}", {422, "bad_value", "/input/1"}},
    {"/mean", "{'input': [9007199254740993]}", {422, "bad_value", "/input/0", "dtype"}},
    {"/mean", "{'input': ['a']}", {422, "bad_dtype", "/input"}},
    {"/sum", "{'input': [100, 100], 'dtype': 'int8'}", {422, "bad_value", "/input"}},
    {"/segment_mean",
     "{'data': [1, 2, 3], 'segment_ids': [0, 2, 1]}",
     {422, "bad_value", "/segment_ids/2", "unsorted_segment_mean"}},
    {"/segment_mean", "{'data': [1], 'segment_ids': [-1]}", {422, "bad_value", "/segment_ids/0"}},
    {"/segment_mean", "{'data': [1], 'segment_ids': [0, 0]}", {422, "bad_shape", "/segment_ids"}},
    {"/segment_mean", "{'data': [1], 'segment_ids': [4000000000]}", {413, "too_large"}},
    {"/segment_mean",
     "{'data': [[1, 2]], 'segment_ids': [9223372036854775807]}",
     {413, "too_large"}},
    {"/segment_mean",
     "{'data': [1], 'segment_ids': [9223372036854775808]}",
     {422, "bad_value", "/segment_ids/0"}},
    {"/reshape", "{'tensor': [], 'shape': [4294967296, 4294967296]}", {422, "bad_shape", "/shape"}},
    {"/reshape", "{'tensor': [1, 2], 'shape': [-1, -1]}", {422, "bad_shape", "/shape"}},
    {"/reshape", "{'tensor': [], 'shape': [1000000000000, 0]}", {413, "too_large"}},
    {"/mean",
     "{'input': {'shape': [4294967296, 4294967296], 'data': []}}",
     {422, "bad_shape", "/input/shape"}},
    {"/mean", "{'input': {'shape': [0, 4000000000], 'data': []}, 'axis': 0}", {413, "too_large"}},
    {"/mean", "{'input': {'dtype': 'int8', 'b64': 'AA*A'}}", {422, "bad_value", "/input/b64"}},
};

TEST(is_refused_before_any_large_allocation) {
    Server server = server_with(STRINGS("--max-memory", "4G"));
    CHECK_STILL_SERVES(&server);
    size_t idle = server_memory(&server, "VmHWM");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body = strdup(cases[i].body);
        for (char *quote = body; (quote = strchr(quote, '\''));)
            *quote = '"';
        check_refusal(__FILE__, __LINE__, server_post(&server, cases[i].target, body),
                      cases[i].refusal);
        CHECK_STILL_SERVES(&server);
        free(body);
    }
    CHECK(server.connections == 1);
    CHECK(server_memory(&server, "VmHWM") < idle + 64 * MIB);
    server_close(&server);
}

TEST(is_found_deep_in_a_large_body) {
    static const struct {
        const char *row;
        Refusal refusal;
    } faults[] = {
        {"[1],", {422, "bad_shape", "/input/200000"}},
        {"[1,1e999],", {422, "bad_value", "/input/200000/1"}},
        {"\n[1,2x],", {400, "bad_json", NULL, "line 2, column 4"}},
    };
    Server server = server_with(STRINGS("--threads", "3"));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Draft body = {0};
        draft_print(&body, "{\"input\": [");
        for (int half = 0; half < 2; half++) {
            draft_repeat(&body, "[1,2],", 200000);
            draft_print(&body, "%s", half ? "[1,2]]}" : faults[i].row);
        }
        check_refusal(__FILE__, __LINE__, server_post(&server, "/mean", body.bytes),
                      faults[i].refusal);
        CHECK_STILL_SERVES(&server);
        free(body.bytes);
    }
    server_close(&server);
}
