#include "core/drivers/time/texts.h"

#include "core/drivers/common/first_fault.h"
#include "core/drivers/string/print_texts.h"
#include "core/drivers/time/clocks.h"
#include "core/runtime/pool.h"
#include "core/time/format.h"

#include <assert.h>

static_assert((int)MAX_FORMATTED_LENGTH <= MAX_PRINTED_LENGTH, "any format has room");

/* A longer text is no time, which bounds the work for each. */
enum { MAX_SCANNED_LENGTH = 4 * MAX_FORMAT_LENGTH };

typedef enum Reading { IS_READ, IS_MALFORMED, IS_OUT_OF_RANGE, IS_SKIPPED, IS_REPEATED } Reading;

typedef struct Parsing {
    const TimeTexts *job;
    bool coerces;
} Parsing;

/* Gives a wall time the offset that the zone has then. */
static Reading find_offset(ZoneCursor *cursor, WrittenTime *written) {
    int64_t wall;
    if (!time_from_civil(&written->civil, 0, TIME_SECOND, &wall))
        return IS_OUT_OF_RANGE;
    Instants instants = zone_instants(cursor, wall);
    if (instants.count != 1)
        return instants.count ? IS_REPEATED : IS_SKIPPED;
    written->offset = (int)(wall - instants.first);
    return IS_READ;
}

static Reading read_time(const TimeTexts *job, ZoneCursor *cursor, size_t at) {
    Text text = ((const Text *)job->input->data)[at];
    int64_t *ticks = tensor_at(job->output, at);
    TimeUnit unit = time_unit(job->output->dtype);
    WrittenTime written;
    if (text.length > MAX_SCANNED_LENGTH ||
        !(job->format.bytes ? format_scan(text, job->format, &written)
                            : time_scan_iso(text_trimmed(text), &written)) ||
        is_bare_number(&written, unit))
        return IS_MALFORMED;
    *ticks = NAT;
    if (written.is_nat)
        return IS_READ;
    Reading reading = job->zone && !written.has_offset ? find_offset(cursor, &written) : IS_READ;
    if (reading != IS_READ)
        return reading;
    return time_from_civil(&written.civil, written.offset, unit, ticks) ? IS_READ : IS_OUT_OF_RANGE;
}

static ZoneCursor cursor_of(const TimeTexts *job) {
    return (ZoneCursor){job->zone ? *job->zone : (Zone){0}};
}

static size_t read_times(const void *context, size_t begin, size_t end) {
    const Parsing *parsing = context;
    ZoneCursor cursor = cursor_of(parsing->job);
    for (size_t i = begin; i < end; i++) {
        if (read_time(parsing->job, &cursor, i) == IS_READ)
            continue;
        if (!parsing->coerces)
            return i;
        ((int64_t *)parsing->job->output->data)[i] = NAT;
    }
    return end;
}

static bool fail_text(Task *task, const TimeTexts *job, size_t at, const Location *location) {
    ZoneCursor cursor = cursor_of(job);
    Reading reading = read_time(job, &cursor, at);
    Label text = text_label(((const Text *)job->input->data)[at]), expected = {""};
    DType dtype = job->output->dtype;
    if (reading == IS_SKIPPED || reading == IS_REPEATED)
        return fail_wall_time(task, text.text, reading == IS_SKIPPED ? 0 : 2, location);
    if (reading == IS_OUT_OF_RANGE)
        label_append(&expected, "a time that %s holds, %s", dtype_name(dtype),
                     time_range_label(dtype).text);
    else if (job->format.bytes)
        label_append(&expected, "a time in the format \"%s\"", text_label(job->format).text);
    else
        label_append(&expected,
                     "a time such as \"2024-03-31T14:05:00\", or a \"format\" to read it");
    return task_fail(task, ERROR_BAD_VALUE, location, "found \"%s\" at position %s: expected %s",
                     text.text, position_label(&job->input->shape, at).text, expected.text);
}

bool texts_to_times(Task *task, const TimeTexts *job, bool coerces, const Location *location) {
    size_t fault;
    return attempt_all(task, tensor_count(job->input), grain_for(32), read_times,
                       &(Parsing){job, coerces}, &fault) ||
           (task_continues(task) && fail_text(task, job, fault, location));
}

typedef struct Writer {
    const TimeTexts *job;
    ZoneCursor cursor;
} Writer;

static char *write_time(char *out, void *state, size_t at) {
    Writer *writer = state;
    const TimeTexts *job = writer->job;
    int64_t ticks = ((const int64_t *)job->input->data)[at];
    TimeUnit unit = time_unit(job->input->dtype);
    if (!job->format.bytes)
        return job->zone ? zone_print(out, &writer->cursor, ticks, unit)
                         : time_print(out, ticks, unit);
    if (ticks == NAT)
        return out;
    CivilTime civil =
        job->zone ? zone_civil(&writer->cursor, ticks, unit) : time_to_civil(ticks, unit);
    return format_print(out, job->format, &civil, job->zone ? &writer->cursor : NULL);
}

bool times_to_texts(Task *task, const TimeTexts *job) {
    Writer writer = {job, cursor_of(job)};
    return print_texts(task, write_time, &writer, sizeof writer, 32 + 8 * job->format.length,
                       job->output);
}
