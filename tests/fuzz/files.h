/* For the targets that read a tensor from a file. */
#pragma once

#include "api/codec/formats.h"
#include "tests/fuzz/fuzz.h"

/* As `dtype`, or as the file's own if that is unknown. The caller releases the tensor. */
bool read_file(Task *task, Format format, Text file, const FormatOptions *options, DType dtype,
               Tensor *tensor);

/* What is written reads back as a tensor that is written in the same way, memory permitting. */
void check_round_trip(Task *task, Format format, const Tensor *tensor,
                      const FormatOptions *options);
