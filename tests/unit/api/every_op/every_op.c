/* Every op, on requests drawn from its descriptor. TEST_OP picks one. */
#include "core/ops/catalogue.h"
#include "core/runtime/pool.h"
#include "tests/support/check.h"
#include "tests/support/random.h"
#include "tests/unit/api/every_op/draw.h"
#include "tests/unit/api/every_op/properties.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DRAWS = 400,
    HUNG_SECONDS = 20, /* of CPU time, for a request whose tensors fit in a few MiB */
};

static bool try_unless_hung(const Op *op, const char *body, Pool *pool, Findings *findings) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HUNG_SECONDS}, NULL);
    return try_request(op, body, pool, findings);
}

static void try_op(const Op *op, Findings *findings) {
    Pool *pool = pool_create(3);
    if (try_unless_hung(op, op->example, pool, findings) && findings->successes == 0)
        strcpy(findings->fault, "its example is refused");
    for (size_t i = 0; !findings->fault[0] && i < test_rounds(DRAWS); i++) {
        json_t *call = draw_call(op);
        char *body = json_dumps(call, JSON_COMPACT);
        json_decref(call);
        try_unless_hung(op, body, pool, findings);
        free(body);
    }
    pool_destroy(pool);
}

/* Each op's draws depend on its name, and not on which other ops there are. */
static uint64_t seed_for(const Op *op, uint64_t seed) {
    for (const char *c = op->name; *c; c++)
        seed = seed * 131 + (uint8_t)*c;
    return seed;
}

/* It runs in a process of its own, so that a crash or a hang is reported with its request. */
static void check_op(const Op *op, uint64_t seed, Findings *shared) {
    *shared = (Findings){0};
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        random_seed(seed_for(op, seed));
        try_op(op, shared);
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
    if (CHECK_THAT(status == 0 && !shared->fault[0], "POST /%s %s\n    %s", op->name,
                   shared->request,
                   shared->fault[0] ? shared->fault
                   : hung           ? "it hung"
                                    : "it crashed"))
        CHECK_THAT(shared->successes > test_rounds(DRAWS) / 10, "%s took only %zu of its draws",
                   op->name, shared->successes);
}

TEST(answers_or_refuses_and_infers_what_it_computes) {
    Findings *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(shared != MAP_FAILED);
    const char *only = getenv("TEST_OP");
    uint64_t seed = random_bits();
    size_t checked = 0;
    const Op *op;
    for (size_t i = 0; (op = catalogue_op(i)); i++) {
        if (catalogue_family_of(op) != &state_family && (!only || strcmp(only, op->name) == 0)) {
            check_op(op, seed, shared);
            checked++;
        }
    }
    CHECK(checked > 0);
    munmap(shared, sizeof *shared);
}
