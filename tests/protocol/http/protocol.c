/* Connections, uploads, headers, limits and stopping. */
#include "tests/protocol/http/server.h"
#include "tests/support/check.h"

#include <regex.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define CHUNKED "Transfer-Encoding: chunked"
#define EXPECT "Expect: 100-continue"
#define NO_EXPECT "Expect:"

static const char small_body[] = "{\"input\": [1, 2]}";

/* A body of exactly `length` bytes, whose mean is 7. */
static Draft sevens(size_t length) {
    Draft body = {0};
    draft_print(&body, "{\"input\":[7");
    draft_repeat(&body, ",7", (length - body.length) / 2 - 1);
    draft_print(&body, "%*s", (int)(length - body.length), "]}");
    return body;
}

static const char seven[] = "{\"dtype\":\"float64\",\"shape\":[],\"data\":7.0}";

static Reply send_sevens(Server *server, size_t length, const char *const *headers) {
    Draft body = sevens(length);
    Reply reply = server_send(server, "/mean", draft_text(&body), headers);
    free(body.bytes);
    return reply;
}

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    REQUIRE(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) == 0);
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

TEST(one_connection_serves_every_kind_of_request) {
    Server server = server_with(NULL);
    for (int round = 0; round < 3; round++) {
        CHECK_STILL_SERVES(&server);
        CHECK_ANSWER(send_sevens(&server, MIB, NULL), seven);
        CHECK_ANSWER(server_send(&server, "/healthz", (Text){0}, NULL), "{\"status\":\"ok\"}");
        CHECK_REFUSAL(server_send(&server, "/mean", (Text){0}, NULL), 405, "bad_method");
        CHECK_REFUSAL(server_post(&server, "/nothing", small_body), 404, "not_found");
    }
    CHECK(server.connections == 1);
    server_close(&server);
}

TEST(uploads_may_be_chunked_or_wait_for_leave) {
    static const size_t lengths[] = {20, 128 * KIB, 128 * KIB + 1, 5 * MIB};
    Server server = server_with(NULL);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        CHECK_ANSWER(send_sevens(&server, lengths[i], STRINGS(CHUNKED, NO_EXPECT)), seven);
        Reply reply = send_sevens(&server, lengths[i], STRINGS(EXPECT));
        CHECK(matches(reply.headers.bytes, "^HTTP/1.1 100 "));
        CHECK_ANSWER(reply, seven);
    }
    CHECK(server.connections == 1);
    server_close(&server);
}

TEST(a_query_is_percent_decoded) {
    Server server = server_with(NULL);
    CHECK_ANSWER(server_post(&server, "/sum?input=%5B%5B1,+2%5D%5D&axis=0%2C1&", ""),
                 "{\"dtype\":\"float64\",\"shape\":[],\"data\":3.0}");
    server_close(&server);
}

TEST(max_body_is_exact_however_the_body_comes) {
    const char *const *ways[] = {STRINGS(NO_EXPECT), STRINGS(EXPECT), STRINGS(CHUNKED, NO_EXPECT)};
    Server server = server_with(STRINGS("--max-body", "100K"));
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        CHECK_ANSWER(send_sevens(&server, 100 * KIB, ways[i]), seven);
        CHECK_REFUSAL(send_sevens(&server, 100 * KIB + 1, ways[i]), 413, "too_large", NULL,
                      "--max-body");
        CHECK_REFUSAL(send_sevens(&server, 20 * MIB, ways[i]), 413, "too_large");
        CHECK((server.last_upload == 0) == (i == 1)); /* a client that asks first sends nothing */
        CHECK_STILL_SERVES(&server);
    }
    server_close(&server);
}

TEST(max_memory_counts_bodies_tensors_and_answers) {
    const char *bodies[] = {
        "{\"data\": [1], \"segment_ids\": [2000000]}",
        "{\"data\": [1], \"segment_ids\": [900000], \"empty_value\": 0.123456}"};
    Server server = server_with(STRINGS("--max-memory", "8M"));
    for (int round = 0; round < 3; round++) {
        CHECK_REFUSAL(send_sevens(&server, 9 * MIB, NULL), 413, "too_large", NULL, "--max-memory");
        CHECK_REFUSAL(send_sevens(&server, 9 * MIB, STRINGS(CHUNKED)), 413, "too_large");
        for (size_t i = 0; i < COUNT_OF(bodies); i++)
            CHECK_REFUSAL(server_post(&server, "/segment_sum", bodies[i]), 413, "too_large", NULL,
                          "--max-memory");
        CHECK_ANSWER(send_sevens(&server, 5 * MIB / 4, NULL), seven); /* most of the budget */
    }
    server_close(&server);
}

/* A short body that converts ten million elements `times` over. Their mean is 7. */
static Draft long_work(size_t times) {
    Draft body = {0};
    draft_print(&body, "{\"input\":");
    draft_repeat(&body,
                 "{\"op\":\"cast\",\"dtype\":\"float64\",\"x\":"
                 "{\"op\":\"cast\",\"dtype\":\"float16\",\"x\":",
                 times);
    draft_print(&body, "{\"op\":\"segment_sum\",\"data\":[7],\"segment_ids\":[9999999],"
                       "\"empty_value\":7}");
    draft_repeat(&body, "}", 2 * times + 1);
    return body;
}

TEST(timeout_stops_long_work) {
    Server server = server_with(STRINGS("--timeout", "0.25", "--threads", "1"));
    Draft body = long_work(120);
    CHECK_REFUSAL(server_post(&server, "/mean", body.bytes), 504, "deadline", NULL, "--timeout");
    CHECK_STILL_SERVES(&server);
    free(body.bytes);
    server_close(&server);
}

TEST(an_answer_says_where_its_time_went) {
    Server server = server_with(NULL);
    Reply reply = server_post(&server, "/mean", small_body);
    CHECK(matches(reply_header(&reply, "Server-Timing").text,
                  "^decode;dur=[0-9.]+, compute;dur=[0-9.]+, encode;dur=[0-9.]+$"));
    CHECK(strcmp(reply_header(&reply, "Content-Type").text, "application/json") == 0);
    reply_free(&reply);
    server_close(&server);
}

static Label request_id(Server *server, const char *target, const char *const *headers) {
    Reply reply = server_send(server, target, text_of(small_body), headers);
    Label id = reply_header(&reply, "X-Request-Id");
    reply_free(&reply);
    return id;
}

TEST(every_answer_has_a_request_id) {
    static const char *const targets[] = {"/mean", "/mean?axis=5", "/no/such/route"};
    Server server = server_with(NULL);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Label first = request_id(&server, targets[i], NULL);
        CHECK(first.text[0] && strcmp(first.text, request_id(&server, targets[i], NULL).text) != 0);
        Label own = request_id(&server, targets[i], STRINGS("x-request-id: order 66/a"));
        CHECK(strcmp(own.text, "order 66/a") == 0);
    }
    server_close(&server);
}

typedef struct Interruption {
    pid_t process;
    Text rest;
    size_t signal_at; /* bytes that are still to be sent */
    bool is_signalled;
} Interruption;

static size_t send_and_interrupt(char *room, size_t size, size_t count, void *context) {
    Interruption *upload = context;
    if (upload->rest.length == upload->signal_at && !upload->is_signalled) {
        upload->is_signalled = kill(upload->process, SIGTERM) == 0;
        usleep(100000); /* long enough for a careless server to exit */
    }
    size_t ahead = upload->rest.length - (upload->is_signalled ? 0 : upload->signal_at);
    size_t length = min_size(size * count, ahead);
    memcpy(room, upload->rest.bytes, length);
    upload->rest = (Text){upload->rest.bytes + length, upload->rest.length - length};
    return length;
}

/* "100 Continue" shows that the server has the request before the signal is sent. */
TEST(sigterm_lets_an_upload_finish_and_answers_it) {
    Server server = server_with(NULL);
    Draft body = long_work(1);
    Interruption upload = {server.process, draft_text(&body), .signal_at = 10};
    curl_easy_setopt(server.curl, CURLOPT_POST, 1L);
    curl_easy_setopt(server.curl, CURLOPT_READFUNCTION, send_and_interrupt);
    curl_easy_setopt(server.curl, CURLOPT_READDATA, &upload);
    CHECK_ANSWER(server_send(&server, "/mean", (Text){0}, STRINGS(EXPECT, CHUNKED)), seven);
    CHECK(upload.is_signalled);
    free(body.bytes);
    server_close(&server);
}

static int interrupt_once_sent(void *context, curl_off_t to_receive, curl_off_t received,
                               curl_off_t to_send, curl_off_t sent) {
    (void)to_receive, (void)received;
    Interruption *upload = context;
    if (sent > 0 && sent == to_send && !upload->is_signalled) {
        usleep(20000);
        upload->is_signalled = kill(upload->process, SIGTERM) == 0;
    }
    return 0;
}

TEST(sigterm_lets_a_computation_finish_and_answers_it) {
    Server server = server_with(NULL);
    Draft body = long_work(4);
    Interruption upload = {server.process};
    curl_easy_setopt(server.curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(server.curl, CURLOPT_XFERINFOFUNCTION, interrupt_once_sent);
    curl_easy_setopt(server.curl, CURLOPT_XFERINFODATA, &upload);
    CHECK_ANSWER(server_send(&server, "/mean", draft_text(&body), STRINGS(EXPECT)), seven);
    CHECK(upload.is_signalled);
    free(body.bytes);
    server_close(&server);
}
