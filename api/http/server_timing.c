#include "api/http/server_timing.h"

#include "api/codec/number/print.h"

#define HEADER "Server-Timing"

bool server_timing_add(Task *task, Response *response, const Timing *timings, size_t count) {
    const char *before = response_header(response, HEADER);
    size_t size = (before ? strlen(before) + 1 : 0) + PRINT_SLACK;
    for (size_t i = 0; i < count; i++)
        size += strlen(timings[i].phase) + sizeof " ;dur=" + MAX_NUMBER_LENGTH;
    char *text = task_allocate_raw(task, size);
    if (!text)
        return false;
    char *end = before ? stpcpy(stpcpy(text, before), ",") : text;
    for (size_t i = 0; i < count; i++) {
        double milliseconds = (double)(int64_t)(timings[i].seconds * 1e6) / 1e3;
        end = stpcpy(stpcpy(stpcpy(end, end > text ? " " : ""), timings[i].phase), ";dur=");
        end =
            numbers_print(end, &milliseconds, DTYPE_FLOAT64, 1, (NumberStyle){0}); /* and a comma */
    }
    end[-1] = '\0';
    response_set_header(response, HEADER, text);
    return true;
}
