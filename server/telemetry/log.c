#include "server/telemetry/log.h"

#include "api/codec/number/print.h"
#include "api/http/problem.h"
#include "core/base/clock.h"

#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define BUFFER_SIZE MIB

enum { FLUSH_MICROSECONDS = 20000, MAX_LINE_LENGTH = 16384 };

static LogLevel threshold;
static pthread_t writer;
static atomic_bool is_stopping, has_stopped;
static atomic_size_t dropped;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char buffers[2][BUFFER_SIZE]; /* one fills while the other is written */
static size_t filling, filled;

/* Lines that cannot be written, as to a full disk or a closed pipe, count as dropped. */
static void write_all(Text lines) {
    while (lines.length > 0) {
        ssize_t written = write(STDERR_FILENO, lines.bytes, lines.length);
        if (written >= 0)
            lines = (Text){lines.bytes + written, lines.length - (size_t)written};
        else if (errno == EAGAIN || errno == EINTR)
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
        else
            break;
    }
    for (size_t i = 0; i < lines.length; i++)
        if (lines.bytes[i] == '\n')
            dropped++;
}

/* The writing thread. It polls, so that no request pays for waking it. */
static void *write_lines(void *unused) {
    for (bool is_last = false; !is_last; usleep(is_last ? 0 : FLUSH_MICROSECONDS)) {
        is_last = is_stopping;
        pthread_mutex_lock(&lock);
        Text lines = {buffers[filling], filled};
        filling ^= filled > 0;
        filled = 0;
        pthread_mutex_unlock(&lock);
        write_all(lines);
    }
    has_stopped = true;
    return unused;
}

bool log_start(LogLevel level) {
    bool is_started = level == LOG_OFF || pthread_create(&writer, NULL, write_lines, NULL) == 0;
    threshold = is_started ? level : LOG_OFF;
    return is_started;
}

void log_stop(void) {
    if (threshold == LOG_OFF)
        return;
    is_stopping = true;
    for (double start = clock_seconds(); !has_stopped && clock_seconds() - start < 1;)
        usleep(1000);
    if (has_stopped)
        pthread_join(writer, NULL);
}

size_t log_dropped_lines(void) {
    return dropped;
}

/* Writes "key":, which once inlined is a few stores of constants. */
static ALWAYS_INLINE char *put_key(char *out, const char *key) {
    *out++ = '"';
    out = __builtin_stpcpy(out, key);
    return __builtin_stpcpy(out, "\":");
}

/* Writes a member of the object and a comma. A client's bytes come out as printable ASCII. */
static ALWAYS_INLINE char *put_string(char *out, const char *key, const char *value) {
    out = put_key(out, key);
    *out++ = '"';
    for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\') {
            out = stpcpy(out, "\\u00");
            *out++ = "0123456789abcdef"[*c >> 4];
            *out++ = "0123456789abcdef"[*c & 15];
        } else {
            *out++ = (char)*c;
        }
    }
    return __builtin_stpcpy(out, "\",");
}

/* Writes a member of the object and a comma. */
static ALWAYS_INLINE char *put_number(char *out, const char *key, const void *value, DType dtype) {
    return numbers_print(put_key(out, key), value, dtype, 1, (NumberStyle){0});
}

static char *put_time(char *out) {
    static _Thread_local time_t second;
    static _Thread_local char text[sizeof "2000-01-01T00:00:00.000Z"];
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != second)
        strftime(text, sizeof text, "%FT%T.000Z", gmtime_r(&now.tv_sec, &parts));
    second = now.tv_sec;
    for (long i = 0, rest = now.tv_nsec / 1000000; i < 3; i++, rest /= 10)
        text[sizeof text - 3 - i] = (char)('0' + rest % 10);
    return put_string(out, "time", text);
}

static char *put_client(char *out, const Outcome *outcome) {
    char text[INET6_ADDRSTRLEN + PRINT_SLACK] = "";
    if (outcome->client.ipv4.sin_family == AF_INET6) {
        inet_ntop(AF_INET6, &outcome->client.ipv6.sin6_addr, text, INET6_ADDRSTRLEN);
    } else { /* inet_ntop would take five times as long */
        numbers_print(text, &outcome->client.ipv4.sin_addr, DTYPE_UINT8, 4, (NumberStyle){0})[-1] =
            '\0';
        for (char *comma; (comma = strchr(text, ','));)
            *comma = '.';
    }
    return put_string(out, "client", text);
}

static char *put_outcome(char *out, const Outcome *outcome, LogLevel level) {
    double milliseconds = (double)(int64_t)(outcome->seconds * 1e6) / 1e3;
    out = put_string(put_time(out), "level", log_level_names[level]);
    out = put_client(put_string(out, "id", outcome->id), outcome);
    out = put_string(put_string(out, "method", outcome->method), "path", outcome->path);
    out = put_number(out, "status", &outcome->status, DTYPE_INT32);
    if (outcome->error)
        out = put_string(out, "code", problem_code(outcome->error));
    if (outcome->detail)
        out = put_string(out, "detail", outcome->detail);
    out = put_number(out, "ms", &milliseconds, DTYPE_FLOAT64);
    out = put_number(out, "bytes_in", &outcome->bytes_in, DTYPE_UINT64);
    return put_number(out, "bytes_out", &outcome->bytes_out, DTYPE_UINT64);
}

/* Closes the object, whose members end at `end`. */
static void queue_line(char *line, char *end) {
    size_t length = (size_t)(stpcpy(end - 1, "}\n") - line);
    pthread_mutex_lock(&lock);
    if (filled + length <= BUFFER_SIZE) {
        memcpy(buffers[filling] + filled, line, length);
        filled += length;
    } else {
        dropped++;
    }
    pthread_mutex_unlock(&lock);
}

void log_request(const Outcome *outcome) {
    _Static_assert(MAX_LINE_LENGTH > 6 * (sizeof *outcome + sizeof(Error)) + 256,
                   "all of it, escaped");
    LogLevel level = outcome->status >= 500   ? LOG_ERROR
                     : outcome->status >= 400 ? LOG_WARN
                                              : LOG_INFO;
    if (level > threshold)
        return;
    char line[MAX_LINE_LENGTH];
    line[0] = '{';
    queue_line(line, put_outcome(line + 1, outcome, level));
}

void log_event(LogLevel level, const char *event, const char *detail) {
    assert(6 * (strlen(event) + (detail ? strlen(detail) : 0)) + 256 < MAX_LINE_LENGTH);
    if (level > threshold)
        return;
    char line[MAX_LINE_LENGTH];
    line[0] = '{';
    char *out = put_string(put_time(line + 1), "level", log_level_names[level]);
    out = put_string(out, "event", event);
    queue_line(line, detail ? put_string(out, "detail", detail) : out);
}
