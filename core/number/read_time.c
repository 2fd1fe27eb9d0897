/* Reading one time or duration exactly. */
#include "core/number/read.h"
#include "core/tensor/time.h"

/* Whether the tick that holds a time starts with it. */
static bool is_exact(const WrittenTime *written, TimeUnit unit, int64_t ticks) {
    if (unit >= TIME_SECOND)
        return written->civil.nanosecond % nanos_per_tick(unit) == 0;
    int64_t before; /* the tick of the second before */
    return written->civil.nanosecond == 0 &&
           (!time_from_civil(&written->civil, written->offset + 1, unit, &before) ||
            before < ticks);
}

Fit time_read(void *element, DType dtype, Text text) {
    int64_t *ticks = element;
    *ticks = NAT;
    if (is_nat_text(text))
        return FITS;
    if (dtype_in(dtype, DTYPES_TIMEDELTA))
        return number_read(element, DTYPE_INT64, text, false);
    TimeUnit unit = time_unit(dtype);
    WrittenTime written;
    if (!time_scan_iso(text, &written) || is_bare_number(&written, unit))
        return FIT_NOT_A_NUMBER;
    if (!time_from_civil(&written.civil, written.offset, unit, ticks))
        return FIT_OUT_OF_RANGE;
    return is_exact(&written, unit, *ticks) ? FITS : FIT_NOT_WHOLE;
}

Label time_expectation(DType dtype, Fit fit) {
    Label label = {""};
    if (fit == FIT_OUT_OF_RANGE)
        label_append(&label, "one %s", time_range_label(dtype).text);
    else if (dtype_in(dtype, DTYPES_TIMEDELTA))
        label_append(&label, "a whole number of its unit, or \"NaT\"");
    else if (fit == FIT_NOT_WHOLE)
        label_append(&label, "a time that is whole in that unit. Give a dtype with a finer one");
    else
        label_append(&label, "a time such as \"2024-03-31T14:05:00\", or \"NaT\"");
    return label;
}
