/* The parsers that have no target of their own. The first byte picks one from the list at the end.
 */
#include "api/codec/arrow/arrow.h"
#include "api/http/conditions.h"
#include "api/http/negotiation.h"
#include "core/base/isa.h"
#include "core/drivers/linalg/equation.h"
#include "core/drivers/move/slicing.h"
#include "core/drivers/string/text_numbers.h"
#include "core/state/head.h"
#include "server/auth/access.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/script.h"

#include <stdlib.h>

/* False if the text is refused. */
typedef bool Parser(Exchange *exchange, Text text);

/* A byte for the rank, and one for each dimension. */
static Shape take_shape(Text *input) {
    static const int64_t sizes[] = {0, 1, 2, 3, 4, 100, 1000000000000, UNKNOWN};
    Shape shape = {(int)(take_byte(input) % (MAX_RANK + 1))};
    for (int i = 0; i < shape.rank; i++) {
        shape.dims[i] = sizes[take_byte(input) % COUNT_OF(sizes)];
        if (!shape_is_countable(&shape))
            shape.dims[i] = 1;
    }
    return shape;
}

static bool try_npy(Exchange *exchange, Text text) {
    Task *task = &exchange->task;
    Tensor tensor = {0};
    if (read_file(task, FORMAT_NPY, text, NULL, DTYPE_UNKNOWN, &tensor))
        check_round_trip(task, FORMAT_NPY, &tensor, NULL);
    tensor_release(&tensor);
    return !task->failed;
}

static bool columns_equal(const Column *a, const Column *b) {
    const Text *left = a->tensor.data, *right = b->tensor.data;
    size_t count = tensor_count(&a->tensor);
    if (strcmp(a->name, b->name) != 0 || !a->timezone != !b->timezone ||
        a->tensor.dtype != b->tensor.dtype || count != tensor_count(&b->tensor))
        return false;
    if (a->tensor.dtype != DTYPE_STRING)
        return memcmp(left, right, tensor_bytes(&a->tensor)) == 0;
    for (size_t i = 0; i < count; i++)
        if (!text_equals(left[i], right[i]) || !utf8_is_valid(left[i]))
            return false;
    return true;
}

static bool try_arrow(Exchange *exchange, Text text) {
    Task *task = &exchange->task;
    Columns first, second = {0};
    Rope rope = {0};
    if (!arrow_read(task, text, &first))
        return false;
    if (arrow_write(task, &rope, &first) && rope_join(task, &rope, &text) &&
        arrow_read(task, text, &second)) {
        INSIST(first.count == second.count, "%zu columns", second.count);
        for (size_t i = 0; i < first.count; i++)
            INSIST(columns_equal(&first.items[i], &second.items[i]), "column %zu", i);
    }
    INSIST(!task->failed || task->error.code == ERROR_TOO_LARGE, "%s", task->error.detail);
    columns_release(&first);
    columns_release(&second);
    return !task->failed;
}

static bool try_slice(Exchange *exchange, Text text) {
    Shape shape = take_shape(&text);
    Slicing slicing;
    if (!slicing_parse(&exchange->task, text, NULL, &shape, &slicing))
        return false;
    INSIST(slicing.shape.rank <= MAX_RANK, "%d", slicing.shape.rank);
    for (int i = 0; i < shape.rank; i++) {
        SliceRange range = slicing.axes[i];
        int128_t last = range.start + (int128_t)range.step * (range.count - 1);
        if (shape.dims[i] != UNKNOWN && range.count != 0)
            INSIST(range.count > 0 && range.start >= 0 && range.start < shape.dims[i] &&
                       last >= 0 && last < shape.dims[i],
                   "axis %d of %s", i, shape_label(&shape).text);
    }
    return true;
}

static bool try_equation(Exchange *exchange, Text text) {
    enum { EQUATION, INPUTS, MAX_INPUTS = 4 };
    static const Op einsum = {.name = "einsum", .arguments = {{"equation"}, {"inputs"}}};
    Tensor inputs[MAX_INPUTS];
    size_t count = 1 + take_byte(&text) % MAX_INPUTS;
    for (size_t i = 0; i < count; i++)
        inputs[i] = (Tensor){DTYPE_FLOAT32, take_shape(&text)};
    Call call = {&einsum, &exchange->task, DTYPE_FLOAT32};
    call.operands[EQUATION] = (Operand){.count = 1, .text = text};
    call.operands[INPUTS] = (Operand){.count = count, .tensors = inputs};
    Equation equation;
    if (!equation_read(&call, EQUATION, INPUTS, &equation))
        return false;
    SubscriptSet given = 0;
    for (size_t i = 0; i < count; i++) {
        INSIST(equation.inputs[i].rank == inputs[i].shape.rank, "input %zu", i);
        given |= term_set(&equation.inputs[i]);
    }
    INSIST(term_filtered(&equation.output, given).rank == equation.output.rank,
           "the output repeats or invents a subscript");
    return true;
}

static bool try_number(Exchange *exchange, Text text) {
    Task *task = &exchange->task;
    DType dtype = (DType)(DTYPE_INT8 + take_byte(&text) % (DTYPE_FLOAT64 - DTYPE_INT8 + 1));
    double value;
    Tensor texts = {DTYPE_STRING, .data = &text}, number = {dtype, .data = &value};
    if (!texts_to_numbers(task, &texts, &number, NULL))
        return false;
    double expected = strtod(task_copy_string(task, text.bytes, text.length), NULL);
    INSIST(dtype != DTYPE_FLOAT64 || value == expected || (value != value && expected != expected),
           "%a is not %a", value, expected);
    return true;
}

/* The text is a request, whose query and headers are read. */
static bool try_fields(Exchange *exchange, Text text) {
    Item item = {.before = {RECORD_VARIABLE, "v", 1, 0x0123456789ABCDEF}, .is_written = true};
    Negotiation negotiation;
    script_fill(exchange, text);
    return !exchange->task.failed && negotiate(&exchange->task, &exchange->request, &negotiation) &&
           set_etag_or_not_modified(&exchange->task, &exchange->request, &exchange->response,
                                    item.before.token, negotiation.answer) &&
           check_write_conditions(&exchange->request,
                                  &(Transaction){&exchange->task, .items = &item});
}

/* The text is a request, whose Host, Origin and Authorization are checked. */
static bool try_access(Exchange *exchange, Text text) {
    static const TextList hosts = {{{"tensord.example", 15}}, 1};
    static Key writer = {"writer", .may_write = true, .references = 1};
    static Key reader = {"reader", .references = 1};
    static Access access = {{PTHREAD_RWLOCK_INITIALIZER, {{&writer, &reader}, 2}, true}, &hosts};
    Key *found = NULL;
    script_fill(exchange, text);
    bool is_let_in = !exchange->task.failed && access_check(&access, exchange, &found);
    key_release(found);
    if (!is_let_in)
        return false;
    const Request *request = &exchange->request;
    const char *key = request_header(request, "Authorization");
    Guard guard = request_guard(exchange->service->routes, request);
    for (size_t i = 0; guard == GUARD_KEY_OR_TOKEN && !key && i < request->query.count; i++)
        if (exchange->is_read_only && text_is(request->query.items[i].value, "reader"))
            key = "reader";
    INSIST(guard >= GUARD_KEYLESS || is_preflight(request) ||
               (key && strstr(key, exchange->is_read_only ? "reader" : "writer")),
           "it was let in");
    return true;
}

/* The text is a form whose boundary is "b". */
static bool try_form(Exchange *exchange, Text text) {
    Task *task = &exchange->task;
    Request *request = &exchange->request;
    Negotiation negotiation;
    if (!(request->body = buffer_new(task, text.length)) ||
        !fields_add(task, &request->headers, "Content-Type",
                    text_of(FORM_MEDIA_TYPE ";boundary=b")))
        return false;
    memcpy(request->body->bytes, text.bytes, text.length);
    if (!negotiate_form(task, request, &negotiation))
        return false;
    Text body = request_body(request);
    const char *passed = body.bytes;
    for (size_t i = 0; i < negotiation.form.file_count; i++) {
        const File *file = &negotiation.form.files[i].file;
        INSIST(file->bytes.bytes > passed, "file %zu overlaps the last", i);
        passed = file->bytes.bytes + file->bytes.length;
        INSIST(file_starts_with((Text){passed, (size_t)(body.bytes + body.length - passed)},
                                "\r\n--b"),
               "no boundary follows file %zu", i);
        INSIST(!memmem(file->bytes.bytes, file->bytes.length, "\r\n--b\r\n", 7),
               "file %zu holds a boundary", i);
        if (file->format != FORMAT_JSON && !file_source(task, file, &negotiation.options))
            return false;
    }
    return true;
}

static bool try_head(Exchange *exchange, Text text) {
    Task *task = &exchange->task;
    Record record = {RECORD_VARIABLE, "v", .value = text};
    Head first, second;
    if (!head_decode(task, &record, &first))
        return false;
    INSIST(head_encode(task, &first, &record.value) && head_decode(task, &record, &second), "%s",
           task->error.detail);
    INSIST(first.generation == second.generation && first.first == second.first &&
               first.tensor.dtype == second.tensor.dtype &&
               tensor_count(&first.tensor) == tensor_count(&second.tensor) &&
               shape_equals(&first.tensor.shape, &second.tensor.shape),
           "%s", record.value.bytes);
    return true;
}

static bool try_setting(Exchange *exchange, Text text) {
    const char *string = task_copy_string(&exchange->task, text.bytes, text.length), *kept;
    size_t size;
    double seconds;
    bool flag;
    Isa isa;
    LogLevel level;
    TextList list = {0};
    INSIST(parse_text(string, &kept) || *kept, "an empty text");
    INSIST(parse_switch(string, &flag) || *string, "an empty switch");
    INSIST(parse_port(string, &size) || size <= UINT16_MAX, "%zu", size);
    INSIST(parse_pool_size(string, &size) || size > 0, "%zu", size);
    INSIST(parse_size(string, &size) || size > 0, "%zu", size);
    INSIST(parse_seconds(string, &seconds) || seconds > 0, "%g", seconds);
    INSIST(parse_delay(string, &seconds) || seconds >= 0, "%g", seconds);
    INSIST(parse_connections(string, &size) || size > 0, "%zu", size);
    INSIST(parse_log_level(string, &level) || level <= LOG_INFO, "%d", (int)level);
    INSIST(parse_list(string, &list) || list.items[list.count - 1].length > 0, "an empty item");
    INSIST(parse_isa(string, &isa) || isa_is_supported(isa), "%d", (int)isa);
    return true;
}

void fuzz(Text input) {
    /* seeds.py knows the order. */
    static Parser *const parsers[] = {try_npy,  try_slice,   try_equation, try_number, try_fields,
                                      try_head, try_setting, try_access,   try_form,   try_arrow};
    Parser *parser = parsers[take_byte(&input) % COUNT_OF(parsers)];
    Exchange exchange;
    script_start(&exchange, NULL);
    check_verdict(&exchange.task, parser(&exchange, input));
    exchange_finish(&exchange);
}
