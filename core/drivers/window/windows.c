/* Checking that windows only move forwards, which lets each element enter and leave once. */
#include "core/drivers/window/windows.h"

#include "core/runtime/pool.h"

typedef struct Measuring {
    const Windows *windows;
    atomic_size_t longest;
} Measuring;

static bool measure_piece(void *context, size_t begin, size_t end) {
    Measuring *job = context;
    const Windows windows = *job->windows;
    Window last = window_at(&windows, begin - (begin > 0));
    size_t longest = 0;
    for (size_t row = begin; row < end; row++) {
        Window window = window_at(&windows, row);
        if (window.start < last.start || window.end < last.end)
            return false;
        longest = max_size(longest, window.end - window.start);
        last = window;
    }
    size_t seen = job->longest;
    while (seen < longest && !atomic_compare_exchange_weak(&job->longest, &seen, longest))
        continue;
    return true;
}

bool windows_measure(Task *task, Windows *windows, const Location *location) {
    if (windows->before.step == 0 && windows->after.step == 0) {
        int128_t length = (int128_t)*windows->before.counts + *windows->after.counts + 1;
        windows->longest = length < 0 ? 0 : length > windows->rows ? windows->rows : (size_t)length;
        return true;
    }
    Measuring job = {windows};
    if (!parallel_for(task, windows->rows, PIECE_ELEMENTS, measure_piece, &job))
        return task_fail(task, ERROR_BAD_VALUE, location,
                         "a window starts or ends before that of the element before it: expected "
                         "windows that only move forwards");
    windows->longest = job.longest;
    return true;
}

size_t windows_grain(const Windows *windows) {
    enum { MIN_ROWS = 1 << 14, WINDOWS_IN_PIECE = 4 };
    return max_size(MIN_ROWS, WINDOWS_IN_PIECE * windows->longest);
}
