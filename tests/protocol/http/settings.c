#include "tests/protocol/http/server.h"
#include "tests/support/check.h"

#include <stdlib.h>

/* The refusal of a long body names the limit that is in force. */
static void check_max_body(Launching launching, const char *limit) {
    Server server = server_launch(launching);
    Draft body = {0};
    draft_repeat(&body, " ", 10 * KIB);
    CHECK_REFUSAL(server_post(&server, "/mean", body.bytes), 413, "too_large", NULL, limit);
    free(body.bytes);
    server_close(&server);
}

TEST(a_flag_beats_a_variable_which_beats_the_file) {
    const char *file = "{\"max-body\": \"3K\"}";
    const char *const *variable = STRINGS("TENSORD_MAX_BODY=2K");
    check_max_body(
        (Launching){STRINGS("--config", "settings.json", "--max-body=1K"), variable, file}, " 1K ");
    check_max_body((Launching){STRINGS("--config", "settings.json"), variable, file}, " 2K ");
    check_max_body((Launching){STRINGS("--config", "settings.json"), NULL, file}, " 3K ");
    check_max_body(
        (Launching){NULL, STRINGS("TENSORD_CONFIG=settings.json"), "{\"max-body\": 4096}"}, " 4K ");
}

TEST(the_variables_that_kubernetes_sets_are_ignored) {
    Server server = server_launch(
        (Launching){STRINGS("--config", "settings.json"),
                    STRINGS("TENSORD_PORT=tcp://127.0.0.1:80", "TENSORD_SERVICE_HOST=127.0.0.1"),
                    "{\"port\": 0}", .chooses_port = true});
    CHECK_STILL_SERVES(&server);
    server_close(&server);
}

static void check_exit(Launching launching, int expected, const char *const *mentions) {
    Draft output;
    int status = run_to_exit(launching, &output);
    CHECK_THAT(status == expected, "the status is %d, after: %s", status, output.bytes);
    for (; *mentions; mentions++)
        CHECK_THAT(strstr(output.bytes, *mentions), "expected %s in: %s", *mentions, output.bytes);
    free(output.bytes);
}

TEST(help_and_version_print_and_exit) {
    check_exit((Launching){STRINGS("--version")}, 0, STRINGS("tensord " TENSORD_VERSION "\n"));
    check_exit((Launching){STRINGS("--help")}, 0,
               STRINGS("--config", "--host", "--port", "--threads", "--isa", "--max-body", "256M",
                       "--max-memory", "--timeout", "TENSORD_"));
}

TEST(a_bad_setting_is_named_with_its_source) {
    check_exit((Launching){STRINGS("--thraeds", "2")}, 2, STRINGS("thraeds", "threads"));
    check_exit((Launching){STRINGS("--threads")}, 2, STRINGS("--threads"));
    check_exit((Launching){STRINGS("--isa", "mmx")}, 2, STRINGS("--isa", "baseline"));
    check_exit((Launching){STRINGS("--max-body", "99999999999999999999G")}, 2,
               STRINGS("--max-body"));
    check_exit((Launching){NULL, STRINGS("TENSORD_TIMEOUT=soon")}, 2, STRINGS("TENSORD_TIMEOUT"));
    const char *const *config = STRINGS("--config", "settings.json");
    check_exit((Launching){config}, 2, STRINGS("settings.json"));
    check_exit((Launching){config, NULL, "{\"threads\": -1}"}, 2,
               STRINGS("threads", "settings.json"));
    check_exit((Launching){config, NULL, "{\n\"threads\": }"}, 2, STRINGS("settings.json:2"));
    check_exit((Launching){config, NULL, "{\"api-key\": \"a\", \"API_KEY\": \"b\"}"}, 2,
               STRINGS("api-key", "API_KEY", "one setting"));
}
