#include "server/telemetry/metrics.h"

#include "api/errors.h"
#include "api/http/problem.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_ROUTES = 512 }; /* about thrice what there are */

static const double bounds[] = {0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 30}; /* seconds */

typedef struct RouteMetrics {
    _Atomic(const char *) route;
    atomic_size_t buckets[COUNT_OF(bounds) + 1]; /* each request is in one */
    atomic_size_t microseconds;
    atomic_size_t errors[ERROR_CODE_COUNT];
} RouteMetrics;

static RouteMetrics table[MAX_ROUTES];

/* A route's name is a constant, so its address stands for it. */
static RouteMetrics *metrics_of(const char *route) {
    assert(route);
    for (size_t at = (uintptr_t)route;; at++) {
        assert(at - (uintptr_t)route < MAX_ROUTES);
        RouteMetrics *metrics = &table[at % MAX_ROUTES];
        const char *owner = metrics->route;
        if ((!owner && atomic_compare_exchange_strong(&metrics->route, &owner, route)) ||
            owner == route)
            return metrics;
    }
}

void metrics_count(const Outcome *outcome) {
    RouteMetrics *metrics = metrics_of(outcome->route);
    size_t bucket = 0;
    while (bucket < COUNT_OF(bounds) && outcome->seconds > bounds[bucket])
        bucket++;
    metrics->buckets[bucket]++;
    metrics->microseconds += (size_t)(outcome->seconds * 1e6);
    if (outcome->error) /* a series may not repeat */
        metrics->errors[problem_first_with_code(outcome->error)]++;
}

PRINTF_LIKE(3) static bool print(Task *task, Rope *rope, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return rope_print(task, rope, line);
}

static bool print_heading(Task *task, Rope *rope, const char *name, const char *type,
                          const char *help) {
    return print(task, rope, "# HELP tensord_%s %s.\n# TYPE tensord_%s %s\n", name, help, name,
                 type);
}

bool metrics_print_value(Task *task, Rope *rope, const char *name, const char *help, size_t value) {
    return print_heading(task, rope, name, strstr(name, "_total") ? "counter" : "gauge", help) &&
           print(task, rope, "tensord_%s %zu\n", name, value);
}

static bool print_requests(Task *task, Rope *rope, const RouteMetrics *metrics, const char *route) {
    size_t count = 0;
    for (size_t i = 0; i <= COUNT_OF(bounds); i++)
        count += metrics->buckets[i];
    return print(task, rope, "tensord_requests_total{op=\"%s\"} %zu\n", route, count);
}

static bool print_errors(Task *task, Rope *rope, const RouteMetrics *metrics, const char *route) {
    ErrorCode code;
    for (size_t i = 0; (code = problem_error(i)); i++) {
        size_t count = metrics->errors[code];
        if (count > 0 && !print(task, rope, "tensord_errors_total{op=\"%s\",code=\"%s\"} %zu\n",
                                route, problem_code(code), count))
            return false;
    }
    return true;
}

#define DURATION "tensord_request_duration_seconds"

static bool print_durations(Task *task, Rope *rope, const RouteMetrics *metrics,
                            const char *route) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        count += metrics->buckets[i];
        if (!print(task, rope, DURATION "_bucket{op=\"%s\",le=\"%g\"} %zu\n", route, bounds[i],
                   count))
            return false;
    }
    count += metrics->buckets[COUNT_OF(bounds)];
    return print(task, rope, DURATION "_bucket{op=\"%s\",le=\"+Inf\"} %zu\n", route, count) &&
           print(task, rope, DURATION "_sum{op=\"%s\"} %.6f\n", route,
                 (double)metrics->microseconds / 1e6) &&
           print(task, rope, DURATION "_count{op=\"%s\"} %zu\n", route, count);
}

bool metrics_print_routes(Task *task, Rope *rope) {
    static const struct {
        const char *name, *type, *help;
        bool (*print)(Task *task, Rope *rope, const RouteMetrics *metrics, const char *route);
    } families[] = {
        {"requests_total", "counter", "Requests, by op or route", print_requests},
        {"errors_total", "counter", "Requests that failed, by op or route and by error code",
         print_errors},
        {"request_duration_seconds", "histogram", "From a request's headers to its last byte",
         print_durations},
    };
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(families); i++) {
        done = print_heading(task, rope, families[i].name, families[i].type, families[i].help);
        for (const RouteMetrics *metrics = table; done && metrics < table + MAX_ROUTES; metrics++)
            done = !metrics->route || families[i].print(task, rope, metrics, metrics->route);
    }
    return done;
}
