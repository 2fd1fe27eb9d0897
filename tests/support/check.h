/* CUnit tests that register themselves, and checks that say which case failed.
 *
 * Each file is a suite. A test binary runs the tests whose "suite/name" holds one of its arguments,
 * or all of them. TEST_SEED picks other random cases, and TEST_EFFORT multiplies their number. */
#pragma once

#include "core/base/isa.h"

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        test_register(__FILE__, __LINE__, #name, name);                                            \
    }                                                                                              \
    static void name(void)

/* Both are the condition's value. The message is built only on failure. */
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)
#define CHECK_THAT(condition, ...)                                                                 \
    ((condition) ? check_passed() : (check_failed(__FILE__, __LINE__, __VA_ARGS__), false))

/* Ends the test on failure. */
#define REQUIRE(condition) (CHECK(condition) ? (void)0 : test_abandon())

/* Runs a statement once on each instruction set that the CPU has. */
#define FOR_EACH_ISA for (isa_in_use = ISA_BASELINE; test_isa_remains(); isa_in_use++)

/* `usual`, times TEST_EFFORT. */
size_t test_rounds(size_t usual);

/* For the macros. Only the thread that runs the test may check. */
void test_register(const char *file, int line, const char *name, void (*run)(void));
bool check_passed(void);
void check_failed(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void test_abandon(void);
bool test_isa_remains(void);
