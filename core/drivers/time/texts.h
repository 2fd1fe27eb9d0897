/* Tensors of times to and from text. */
#pragma once

#include "core/tensor/tensor.h"
#include "core/time/zone.h"

typedef struct TimeTexts {
    const Tensor *input;
    Text format;      /* checked; with no bytes, ISO 8601 */
    const Zone *zone; /* whose clocks the texts show, or NULL */
    Tensor *output;   /* allocated */
} TimeTexts;

/* A text that is no time in range becomes NaT if this `coerces`, and else fails at `location`. */
bool texts_to_times(Task *task, const TimeTexts *job, bool coerces, const Location *location);

bool times_to_texts(Task *task, const TimeTexts *job);
