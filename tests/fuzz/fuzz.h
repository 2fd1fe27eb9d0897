/* What the libFuzzer targets share. run.py seeds and runs them. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

/* Each target defines this. It runs under a small budget, all of which it must give back. */
void fuzz(Text input);

/* Ends the run with a finding. */
#define INSIST(condition, ...) ((condition) ? (void)0 : report_finding(#condition, __VA_ARGS__))
_Noreturn void report_finding(const char *condition, const char *format, ...) PRINTF_LIKE(2);

/* Takes the first byte, or gives 0. */
unsigned take_byte(Text *input);

/* A function that refuses its input must say why, and one that takes it must not. */
void check_verdict(const Task *task, bool succeeded);

/* Jansson's opinion. It has none of a number beyond a double, which JSON allows. */
typedef enum Validity { INVALID, VALID, UNDECIDED } Validity;
Validity json_validity(Text text);
