#include "server/http/request_head.h"

#include "api/errors.h"

#include <strings.h>

#define COOKIE "Cookie"

RequestLine request_head_begin(struct MHD_Connection *connection, const char *target) {
    /* The library copies and splits only the first header of this name. No route reads cookies. */
    MHD_set_connection_value(connection, MHD_HEADER_KIND, COOKIE, "");
    RequestLine line = {strlen(target), strchr(target, '?')};
    if (line.query) {
        line.first = *++line.query;
        *line.query = '\0';
    }
    return line;
}

size_t request_head_keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    (void)context;
    (void)connection;
    return strlen(text);
}

static enum MHD_Result add_line_length(void *total, enum MHD_ValueKind kind, const char *name,
                                       const char *value) {
    (void)kind;
    *(size_t *)total += strlen(name) + strlen(": \r\n") + (value ? strlen(value) : 0);
    return MHD_YES;
}

bool request_head_check_size(Task *task, struct MHD_Connection *connection) {
    size_t size =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    int lines = MHD_get_connection_values(connection, MHD_FOOTER_KIND, add_line_length, &size) +
                MHD_get_connection_values(connection, MHD_HEADER_KIND, NULL, NULL) - 1; /* COOKIE */
    if (lines > MAX_HEADERS)
        return task_fail(task, ERROR_HEADERS_TOO_LARGE, NULL,
                         "the request has %d headers: expected at most %d", lines, MAX_HEADERS);
    return size <= MAX_HEAD ||
           task_fail(task, ERROR_HEADERS_TOO_LARGE, NULL,
                     "the request line and headers take %zu bytes: expected at most %zu. Clear "
                     "this host's cookies, or move long values from the query to a POST's body",
                     size, MAX_HEAD);
}

/* Headers */

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

/* The library has acted on these as they came, so upload.c must see them so too. */
static const char *const framing_headers[] = {"Content-Length", "Transfer-Encoding", NULL};

/* Those that we read, and that are not lists. */
static const char *const single_headers[] = {"Authorization",
                                             "Content-Type",
                                             "Host",
                                             "Idempotency-Key",
                                             "Inference-Header-Content-Length",
                                             "Origin",
                                             NULL};

typedef struct RawHeaders {
    Field items[MAX_HEADERS];
    size_t count;
} RawHeaders;

static enum MHD_Result collect_header(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_length, const char *value, size_t value_length) {
    (void)kind;
    RawHeaders *raw = context;
    if (!text_equals_in_any_case((Text){name, name_length}, text_of(COOKIE)))
        raw->items[raw->count++] = (Field){name, {value ? value : "", value_length}};
    return raw->count < MAX_HEADERS ? MHD_YES : MHD_NO;
}

/* The next field with the same name as `field`, or `end`. */
static const Field *next_repeat(const Field *field, const Field *end) {
    const Field *next = field + 1;
    while (next < end && !field_is_named(next, field->name))
        next++;
    return next;
}

static bool check_repeats_agree(Task *task, const Field *first, const Field *end) {
    for (const Field *field = first; (field = next_repeat(field, end)) < end;)
        if (!text_equals(text_trimmed(field->value), text_trimmed(first->value)))
            return task_fail(task, ERROR_BAD_FORMAT, NULL,
                             "the header %s comes twice, with different values: send it once",
                             first->name);
    return true;
}

/* The trimmed values of a header and its repeats, with commas between (RFC 9110, 5.3). */
static bool join_values(Task *task, const Field *first, const Field *end, Text *joined) {
    size_t size = 0;
    for (const Field *field = first; field < end; field = next_repeat(field, end))
        size += field->value.length + strlen(", ");
    char *start = task_allocate_raw(task, size), *out = start;
    if (!start)
        return false;
    for (const Field *field = first; field < end; field = next_repeat(field, end)) {
        Text value = text_trimmed(field->value);
        out = mempcpy(stpcpy(out, out > start && value.length ? ", " : ""), value.bytes,
                      value.length);
    }
    *out = '\0';
    *joined = (Text){start, (size_t)(out - start)};
    return true;
}

/* Adds a header, together with its repeats among the fields up to `end`. */
static bool add_header(Task *task, Fields *headers, const Field *field, const Field *end) {
    if (strpbrk(field->name, " \t"))
        return task_fail(task, ERROR_BAD_FORMAT, NULL,
                         "the header name \"%s\" holds a space: expected none before the colon",
                         text_label(text_of(field->name)).text);
    Text value = field->value;
    bool is_repeat = fields_find(*headers, field->name),
         has_repeats = next_repeat(field, end) < end;
    bool is_tidy = !is_repeat && !has_repeats && text_trimmed(value).length == value.length;
    if (is_tidy || is_one_of(field->name, framing_headers))
        return fields_add(task, headers, field->name, value);
    if (is_repeat)
        return true;
    bool is_single = is_one_of(field->name, single_headers);
    return (!is_single || check_repeats_agree(task, field, end)) &&
           join_values(task, field, is_single ? field + 1 : end, &value) &&
           fields_add(task, headers, field->name, value);
}

/* It goes on past a fault, since even a refusal needs Origin and X-Request-Id. */
static void read_headers(Task *task, struct MHD_Connection *connection, Fields *headers) {
    RawHeaders raw;
    raw.count = 0;
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND, collect_header, &raw);
    for (const Field *field = raw.items; field < raw.items + raw.count; field++)
        add_header(task, headers, field, raw.items + raw.count);
}

/* The target */

/* Names travel as C strings, so /variables/a%00b would be taken for /variables/a. */
static bool decode_name(Task *task, char *name) {
    size_t length = MHD_http_unescape(name);
    return length == strlen(name) ||
           task_fail(task, ERROR_BAD_VALUE, NULL,
                     "the path or a key of the query holds %%00, which no name may");
}

static bool set_host(Task *task, Fields *headers, Text host) {
    if (!(host.bytes = task_copy_string(task, host.bytes, host.length)))
        return false;
    for (size_t i = 0; i < headers->count; i++) {
        if (field_is_named(&headers->items[i], "Host")) {
            headers->items[i].value = host;
            return true;
        }
    }
    return fields_add(task, headers, "Host", host);
}

/* In http://host/path, as sent to a proxy, the host overrides the header (RFC 9112, 3.2.2). */
static bool read_path(Task *task, Request *request) {
    const char *path = request->path;
    if (*path != '/' && (!strncasecmp(path, "http://", 7) || !strncasecmp(path, "https://", 8))) {
        const char *host = strchr(path, '/') + 2;
        path = strchrnul(host, '/');
        if (!set_host(task, &request->headers, (Text){host, (size_t)(path - host)}))
            return false;
        request->path = path = *path ? path : "/";
    }
    if (!strchr(path, '%'))
        return true;
    char *decoded = task_duplicate(task, path);
    if (decoded)
        request->path = decoded;
    return decoded && decode_name(task, decoded);
}

/* Splits and decodes it where it lies. */
static bool read_query(Task *task, char *rest, Fields *query) {
    for (char *plus = rest; (plus = strchr(plus, '+'));)
        *plus = ' ';
    for (char *value; (value = strsep(&rest, "&"));) {
        char *name = strsep(&value, "=");
        Text text = value ? (Text){value, MHD_http_unescape(value)} : text_of("");
        if (!*name && text.length == 0) /* as after a final & */
            continue;
        if (query->count == MAX_PARAMETERS)
            return task_fail(task, ERROR_TARGET_TOO_LARGE, NULL,
                             "the query passes the limit of %d parameters: send them in a POST's "
                             "body",
                             MAX_PARAMETERS);
        if (!decode_name(task, name) || !fields_add(task, query, name, text))
            return false;
    }
    return true;
}

bool request_head_read(Task *task, struct MHD_Connection *connection, RequestLine line,
                       Request *request) {
    if (line.target_length > MAX_HEAD)
        task_record_error(task, ERROR_TARGET_TOO_LARGE, NULL,
                          "the URL takes %zu bytes: expected at most %zu with the headers. Send "
                          "long values in a POST's body",
                          line.target_length, MAX_HEAD);
    request_head_check_size(task, connection);
    read_headers(task, connection, &request->headers);
    if (line.query)
        *line.query = line.first;
    return read_path(task, request) && !task->failed &&
           (!line.query || read_query(task, line.query, &request->query));
}
