#include "core/drivers/common/convert_times.h"

#include "core/base/divisor.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/common/first_fault.h"
#include "core/runtime/pool.h"
#include "core/tensor/time.h"

#include <math.h>

enum { BLOCK = 512 };

bool convert_check_times(Task *task, DType from, DType to, const Location *location) {
    DTypeSet both = DTYPE_BIT(from) | DTYPE_BIT(to);
    if (!(both & ~DTYPES_DATETIME) || !(both & ~DTYPES_TIMEDELTA) ||
        dtype_in(from, DTYPES_NUMBER) || to == DTYPE_INT64 || to == DTYPE_FLOAT64)
        return true;
    const char *advice = to == DTYPE_STRING       ? "use as_string"
                         : from != DTYPE_STRING   ? "cast it to int64 first"
                         : both & DTYPES_DATETIME ? "use string_to_time"
                                                  : "read it with string_to_number, and cast that";
    return task_fail(task, ERROR_BAD_DTYPE, location, "%s cannot be cast to %s: %s",
                     dtype_name(from), dtype_name(to), advice);
}

typedef struct Conversion {
    const Tensor *from, *to;
} Conversion;

static size_t from_numbers(const void *context, size_t begin, size_t end) {
    const Conversion *conversion = context;
    DType dtype = conversion->from->dtype;
    int64_t *ticks = conversion->to->data;
    for (size_t at = begin; at < end; at += BLOCK) {
        double reals[BLOCK];
        size_t count = min_size(BLOCK, end - at);
        convert_elements(reals, DTYPE_FLOAT64, tensor_at(conversion->from, at), dtype, count);
        convert_elements(ticks + at, DTYPE_INT64, tensor_at(conversion->from, at), dtype, count);
        for (size_t i = 0; i < count; i++) {
            if (dtype == DTYPE_UINT64 ? ticks[at + i] < 0 : fabs(reals[i]) >= 0x1p63)
                return at + i;
            ticks[at + i] = isnan(reals[i]) ? NAT : ticks[at + i];
        }
    }
    return end;
}

static size_t to_reals(const void *context, size_t begin, size_t end) {
    const Conversion *conversion = context;
    const int64_t *ticks = conversion->from->data;
    for (size_t i = begin; i < end; i++)
        ((double *)conversion->to->data)[i] = ticks[i] == NAT ? NAN : (double)ticks[i];
    return end;
}

static size_t to_finer_unit(const void *context, size_t begin, size_t end) {
    const Conversion *conversion = context;
    const int64_t *from = conversion->from->data;
    int64_t *to = conversion->to->data;
    int64_t factor = nanos_per_tick(time_unit(conversion->from->dtype)) /
                     nanos_per_tick(time_unit(conversion->to->dtype));
    for (size_t i = begin; i < end; i++)
        if (from[i] == NAT)
            to[i] = NAT;
        else if (__builtin_mul_overflow(from[i], factor, &to[i]))
            return i;
    return end;
}

static size_t to_coarser_unit(const void *context, size_t begin, size_t end) {
    const Conversion *conversion = context;
    const int64_t *from = conversion->from->data;
    int64_t *to = conversion->to->data;
    Divisor divisor = divisor_of(nanos_per_tick(time_unit(conversion->to->dtype)) /
                                 nanos_per_tick(time_unit(conversion->from->dtype)));
    for (size_t i = begin; i < end; i++)
        to[i] = from[i] == NAT ? NAT : divide_down(from[i], divisor);
    return end;
}

static size_t by_the_calendar(const void *context, size_t begin, size_t end) {
    const Tensor *from = ((const Conversion *)context)->from;
    const Tensor *to = ((const Conversion *)context)->to;
    while (begin < end && time_convert(((const int64_t *)from->data)[begin], from->dtype, to->dtype,
                                       (int64_t *)to->data + begin))
        begin++;
    return begin;
}

static Attempt *converter(DType from, DType to) {
    if (!dtype_in(from, DTYPES_TIME))
        return from_numbers;
    if (!dtype_in(to, DTYPES_TIME))
        return to_reals;
    if (time_unit(from) <= TIME_MONTH || time_unit(to) <= TIME_MONTH)
        return by_the_calendar;
    return from < to ? to_finer_unit : to_coarser_unit;
}

bool convert_times(Task *task, const Tensor *from, const Tensor *to) {
    size_t fault;
    if (attempt_all(task, tensor_count(from), grain_for(2), converter(from->dtype, to->dtype),
                    &(Conversion){from, to}, &fault))
        return true;
    if (!task_continues(task))
        return false;
    Label value = {""};
    if (dtype_in(from->dtype, DTYPES_TIME))
        value = time_label(((const int64_t *)from->data)[fault], from->dtype);
    else
        label_append(&value, "%.17g", tensor_real(from, fault));
    return task_fail(task, ERROR_BAD_VALUE, NULL, "%s is out of the range of %s, %s", value.text,
                     dtype_name(to->dtype), time_range_label(to->dtype).text);
}
