/* Changing the case of UTF-8 texts, character by character. */
#pragma once

#include "core/runtime/task.h"
#include "core/tensor/tensor.h"

typedef enum LetterCase { CASE_LOWER, CASE_UPPER } LetterCase;

/* Fills the allocated `output`, and gives it its own bytes. It fails with bad_value at `location`
 * for a letter whose other case is not one character, or depends on its place in the word. */
bool change_case(Task *task, const Tensor *texts, LetterCase wanted, Tensor *output,
                 const Location *location);
