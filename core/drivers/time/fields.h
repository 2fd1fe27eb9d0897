/* Taking times apart. */
#pragma once

#include "core/tensor/tensor.h"
#include "core/time/zone.h"

typedef enum TimeField {
    FIELD_YEAR,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_DAY_OF_WEEK,
    FIELD_DAY_OF_YEAR,
    FIELD_DAYS_IN_MONTH,
    FIELD_ISO_YEAR,
    FIELD_ISO_WEEK,
    FIELD_HOUR, /* from here on, of the clock */
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_MICROSECOND,
    FIELD_NANOSECOND,
} TimeField;

/* Fills the allocated `output`, of int32, int64 or float64, from times in seconds or finer. */
bool take_time_field(Task *task, const Tensor *times, Zone zone, TimeField field, Tensor *output);
