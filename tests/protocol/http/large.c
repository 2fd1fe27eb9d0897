/* Requests of hundreds of megabytes. A sanitizer makes these slow, and its memory is its own. */
#include "tests/protocol/http/server.h"
#include "tests/support/check.h"

#include <stdlib.h>

#ifndef IS_SANITIZED

static void check_mean_of_tenths(const Draft *body, const char *threads) {
    Server server = server_with(
        STRINGS("--threads", threads, "--isa", isa_names[isa_in_use], "--max-memory", "1G"));
    CHECK_ANSWER(server_send(&server, "/mean?axis=0", draft_text(body), NULL),
                 "{\"dtype\":\"float32\",\"shape\":[2],\"data\":[0.1,0.1]}");
    server_close(&server);
}

TEST(the_float32_mean_of_30_million_tenths_is_a_tenth) {
    Draft body = {0};
    draft_print(&body, "{\"input\":{\"dtype\":\"float32\",\"shape\":[30000000,2],\"data\":[");
    draft_repeat(&body, "0.1,0.1,", 30000000 - 1);
    draft_print(&body, "0.1,0.1]}}");
    FOR_EACH_ISA {
        check_mean_of_tenths(&body, "2");
    }
    check_mean_of_tenths(&body, "1");
    check_mean_of_tenths(&body, "7");
    free(body.bytes);
}

/* It asks twice, since what one request leaves behind must not add to the next one's peak. */
static void check_peak(const char *target, const Draft *body, size_t tensor_bytes,
                       const char *const *headers) {
    Server server = server_with(STRINGS("--threads", "2", "--max-memory", "1G"));
    CHECK_STILL_SERVES(&server);
    size_t idle = server_memory(&server, "VmHWM");
    for (int round = 1; round <= 2; round++) {
        Reply reply = server_send(&server, target, draft_text(body), headers);
        size_t needed = body->length + tensor_bytes + reply.body.length;
        size_t peak = server_memory(&server, "VmHWM") - idle;
        CHECK(reply.status == 200);
        CHECK_THAT(peak <= needed + needed / 10, "request %d to %s peaks at %s, and needs %s",
                   round, target, size_label(peak).text, size_label(needed).text);
        reply_free(&reply);
    }
    server_close(&server);
}

TEST(peak_memory_is_the_body_the_tensors_and_the_answer_and_a_tenth) {
    enum { ROWS = 4000000 };
    Draft body = {0};
    draft_print(&body, "{\"dtype\":\"float32\",\"input\":[");
    draft_repeat(&body, "[0.123456,-98.7654],", ROWS - 1);
    draft_print(&body, "[1,2]]}");
    size_t input = sizeof(float) * 2 * ROWS;
    check_peak("/mean?axis=0", &body, input, NULL);
    check_peak("/mean?axis=0", &body, input, STRINGS("Transfer-Encoding: chunked"));
    check_peak("/mean?axis=1", &body, input + input / 2, NULL);
    check_peak("/reshape?shape=-1", &body, input, NULL);
    free(body.bytes);
}

#endif
