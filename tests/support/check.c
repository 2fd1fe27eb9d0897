#include "tests/support/check.h"

#include "core/runtime/budget.h"
#include "tests/support/random.h"

#include <CUnit/Basic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TESTS = 512, MAX_FAILURES_SHOWN = 25 };

typedef struct Test {
    char suite[64];
    int line;
    const char *name;
    void (*run)(void);
} Test;

static Test tests[MAX_TESTS];
static size_t test_count, failures;

void test_register(const char *file, int line, const char *name, void (*run)(void)) {
    if (test_count == MAX_TESTS)
        abort();
    Test *test = &tests[test_count++];
    *test = (Test){.line = line, .name = name, .run = run};
    const char *base = basename(file);
    snprintf(test->suite, sizeof test->suite, "%.*s", (int)strcspn(base, "."), base);
}

static size_t number_from_environment(const char *name) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : 1;
}

size_t test_rounds(size_t usual) {
    return usual * number_from_environment("TEST_EFFORT");
}

bool check_passed(void) {
    return CU_assertImplementation(CU_TRUE, 0, "", "", "", CU_FALSE);
}

void check_failed(const char *file, int line, const char *format, ...) {
    if (failures++ >= test_rounds(MAX_FAILURES_SHOWN))
        return;
    char message[4096];
    int used = snprintf(message, sizeof message, "(%s) ", isa_names[isa_in_use]);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
    va_end(arguments);
    CU_assertImplementation(CU_FALSE, (unsigned)line, message, basename(file), "", CU_FALSE);
}

void test_abandon(void) {
    CU_FAIL_FATAL("the test cannot go on");
    abort();
}

bool test_isa_remains(void) {
    if (isa_in_use < ISA_COUNT && isa_is_supported(isa_in_use))
        return true;
    isa_in_use = isa_default();
    return false;
}

/* Every test starts from the same state, and must give back all the memory that it took. */
static void run_current_test(void) {
    const Test *test = tests;
    while (strcmp(test->name, CU_get_current_test()->pName) != 0 ||
           strcmp(test->suite, CU_get_current_suite()->pName) != 0)
        test++;
    failures = 0;
    isa_in_use = isa_default();
    budget_set_limit(SIZE_MAX);
    random_seed(number_from_environment("TEST_SEED"));
    size_t before = budget_used();
    test->run();
    CHECK_THAT(budget_used() == before, "%zu bytes were never refunded", budget_used() - before);
}

static int compare_tests(const void *first, const void *second) {
    const Test *a = first, *b = second;
    int order = strcmp(a->suite, b->suite);
    return order ? order : a->line - b->line;
}

static bool is_wanted(const Test *test, char **patterns) {
    char path[256];
    snprintf(path, sizeof path, "%.64s/%s", test->suite, test->name);
    for (char **pattern = patterns; *pattern; pattern++)
        if (strstr(path, *pattern))
            return true;
    return !*patterns;
}

int main(int argc, char **argv) {
    (void)argc;
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_set_error_action(CUEA_ABORT);
    qsort(tests, test_count, sizeof *tests, compare_tests);
    CU_pSuite suite = NULL;
    for (const Test *test = tests; test < tests + test_count; test++) {
        if (!is_wanted(test, argv + 1))
            continue;
        if (!suite || strcmp(suite->pName, test->suite) != 0)
            suite = CU_add_suite(test->suite, NULL, NULL);
        CU_add_test(suite, test->name, run_current_test);
    }
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
