/* Numbers that count time: "hours since 1900-01-01" as datetime64[ns], and xarray's timedeltas. */
#pragma once

#include "server/sources/cf/reference_time.h"

#include <jansson.h>

typedef struct TimeCoding {
    DType dtype; /* DTYPE_UNKNOWN if the numbers stay numbers */
    TimeUnit unit;
    ReferenceTime reference;

    /* xarray works in nanoseconds where they can hold the reference and the distances from it, and
     * else has cftime round to microseconds. */
    bool rounds_to_micros;
} TimeCoding;

/* It has no dtype for a calendar or a reference that datetime64 has no place for. */
TimeCoding time_coding_read(const json_t *attributes);

/* Whether the attributes give a plain unit of time, such as "days". */
bool has_duration_units(const json_t *attributes);

/* Settles how to decode, from one of the array's numbers. False if it is out of range. */
bool time_coding_try(TimeCoding *coding, const void *number, DType dtype);

/* False if the dtype cannot hold one of them. */
bool decode_times(const TimeCoding *coding, int64_t *times, const void *numbers, DType dtype,
                  size_t count);
