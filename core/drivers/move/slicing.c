#include "core/drivers/move/slicing.h"

#include "core/drivers/move/view.h"

/* An index or a range for each axis, as many new axes, and one ellipsis. */
enum { MAX_TERMS = 2 * MAX_RANK + 1 };

enum { START, STOP, STEP, FIELD_COUNT };

/* What stands between two commas. */
typedef struct SliceTerm {
    enum { TERM_INDEX, TERM_RANGE, TERM_NEW_AXIS, TERM_ELLIPSIS } kind;
    bool has[FIELD_COUNT];
    int64_t fields[FIELD_COUNT];
} SliceTerm;

typedef struct Parser {
    Task *task;
    const Location *location;
    Text spec;
    size_t at;
    SliceTerm terms[MAX_TERMS];
    int term_count;
    int axes_named, axes_dropped, axes_added, ellipses;
} Parser;

static bool at_end(Parser *parser) {
    while (parser->at < parser->spec.length && parser->spec.bytes[parser->at] == ' ')
        parser->at++;
    return parser->at == parser->spec.length;
}

static bool accept(Parser *parser, const char *word) {
    size_t length = strlen(word);
    if (at_end(parser) || parser->spec.length - parser->at < length ||
        memcmp(parser->spec.bytes + parser->at, word, length) != 0)
        return false;
    parser->at += length;
    return true;
}

/* A number that is too large saturates, since no axis reaches that far anyway. */
static bool accept_integer(Parser *parser, int64_t *value) {
    size_t start = parser->at, magnitude = 0, digits = 0;
    bool is_negative = !accept(parser, "+") && accept(parser, "-");
    for (; parser->at < parser->spec.length; parser->at++, digits++) {
        char c = parser->spec.bytes[parser->at];
        if (c < '0' || c > '9')
            break;
        magnitude = saturating_add(saturating_multiply(magnitude, 10), (size_t)(c - '0'));
    }
    *value = (int64_t)min_size(magnitude, INT64_MAX) * (is_negative ? -1 : 1);
    if (digits == 0)
        parser->at = start;
    return digits > 0;
}

static bool accept_term(Parser *parser, SliceTerm *term) {
    *term = (SliceTerm){TERM_ELLIPSIS};
    if (accept(parser, "..."))
        return true;
    int fields = 0;
    bool is_none;
    do {
        is_none = accept(parser, "None");
        term->has[fields] = !is_none && accept_integer(parser, &term->fields[fields]);
    } while (++fields < FIELD_COUNT && accept(parser, ":"));
    term->kind = fields > 1 ? TERM_RANGE : is_none ? TERM_NEW_AXIS : TERM_INDEX;
    return term->kind != TERM_INDEX || term->has[START];
}

static bool read_terms(Parser *parser) {
    while (!at_end(parser)) {
        if (parser->term_count == MAX_TERMS)
            return task_fail(parser->task, ERROR_TOO_LARGE, parser->location,
                             "slice has more than %d parts, and the limit on rank is %d", MAX_TERMS,
                             MAX_RANK);
        SliceTerm *term = &parser->terms[parser->term_count++];
        if (!accept_term(parser, term) || !(accept(parser, ",") || at_end(parser)))
            return task_fail(parser->task, ERROR_BAD_VALUE, parser->location,
                             "cannot read slice \"%s\" at character %zu: expected an index, "
                             "start:stop:step, ... or None between commas, as in \"0, 2:5, ::-1\"",
                             text_label(parser->spec).text, parser->at + 1);
        if (term->has[STEP] && term->fields[STEP] == 0)
            return task_fail(parser->task, ERROR_BAD_VALUE, parser->location,
                             "slice \"%s\" has a step of 0: expected a positive or negative one",
                             text_label(parser->spec).text);
        parser->axes_named += term->kind == TERM_INDEX || term->kind == TERM_RANGE;
        parser->axes_dropped += term->kind == TERM_INDEX;
        parser->axes_added += term->kind == TERM_NEW_AXIS;
        parser->ellipses += term->kind == TERM_ELLIPSIS;
    }
    return true;
}

static bool check_terms(const Parser *parser, const Shape *input) {
    if (parser->ellipses > 1)
        return task_fail(parser->task, ERROR_BAD_VALUE, parser->location,
                         "slice \"%s\" has ... %d times: expected it once at most",
                         text_label(parser->spec).text, parser->ellipses);
    if (parser->axes_named > input->rank)
        return task_fail(parser->task, ERROR_BAD_SHAPE, parser->location,
                         "slice \"%s\" needs a rank of %d or more, but the tensor has shape %s",
                         text_label(parser->spec).text, parser->axes_named,
                         shape_label(input).text);
    int rank = input->rank - parser->axes_dropped + parser->axes_added;
    return rank <= MAX_RANK ||
           task_fail(parser->task, ERROR_TOO_LARGE, parser->location,
                     "slice gives %d dimensions, and the limit on rank is %d", rank, MAX_RANK);
}

bool slicing_check(Task *task, Text spec, const Location *location) {
    Parser parser = {task, location, spec};
    Shape least = {0};
    if (!read_terms(&parser))
        return false;
    while (least.rank < parser.axes_named && least.rank < MAX_RANK)
        least.dims[least.rank++] = UNKNOWN;
    return check_terms(&parser, &least);
}

/* A negative bound counts from the end. Any bound stops at the first or last that makes sense. */
static int64_t clamp_bound(int64_t bound, int64_t size, int64_t first, int64_t last) {
    bound += bound < 0 ? size : 0;
    return bound < first ? first : bound > last ? last : bound;
}

static SliceRange resolve_range(const SliceTerm *term, int64_t size) {
    if (size == UNKNOWN)
        return (SliceRange){0, 1, UNKNOWN};
    int64_t step = term->has[STEP] ? term->fields[STEP] : 1;
    int64_t first = step > 0 ? 0 : -1, last = first + size;
    int64_t start = step > 0 ? first : last, stop = step > 0 ? last : first;
    if (term->has[START])
        start = clamp_bound(term->fields[START], size, first, last);
    if (term->has[STOP])
        stop = clamp_bound(term->fields[STOP], size, first, last);
    int64_t span = step > 0 ? stop - start : start - stop;
    if (span <= 0)
        return (SliceRange){0, 1, 0};
    int64_t count = (span - 1) / imaxabs(step) + 1;
    return (SliceRange){start, count > 1 ? step : 1, count};
}

static bool resolve_index(const Parser *parser, int64_t index, const Shape *input, int axis,
                          SliceRange *range) {
    int64_t size = input->dims[axis];
    if (size != UNKNOWN && (index < -size || index >= size)) {
        Label advice = {"that axis is empty"};
        if (size > 0) {
            advice = (Label){"expected "};
            label_append(&advice, "%" PRId64 " to %" PRId64, -size, size - 1);
        }
        return task_fail(parser->task, ERROR_BAD_VALUE, parser->location,
                         "index %" PRId64 " is out of range for axis %d of shape %s: %s", index,
                         axis, shape_label(input).text, advice.text);
    }
    *range = (SliceRange){index < 0 ? index + size : index, 1, 1};
    return true;
}

static void keep_axis(Slicing *slicing, const SliceTerm *range, const Shape *input, int axis) {
    slicing->axes[axis] = resolve_range(range, input->dims[axis]);
    slicing->shape.dims[slicing->shape.rank++] = slicing->axes[axis].count;
}

Slicing slicing_whole(const Shape *shape) {
    Slicing slicing = {.shape = *shape};
    for (int i = 0; i < shape->rank; i++)
        slicing.axes[i] = range_of(0, 1, shape->dims[i]);
    return slicing;
}

bool slicing_parse(Task *task, Text spec, const Location *location, const Shape *input,
                   Slicing *slicing) {
    static const SliceTerm whole = {TERM_RANGE};
    Parser parser = {task, location, spec};
    if (!read_terms(&parser) || !check_terms(&parser, input))
        return false;
    int axis = 0;
    slicing->shape.rank = 0;
    for (const SliceTerm *term = parser.terms; term < parser.terms + parser.term_count; term++) {
        switch (term->kind) {
        case TERM_INDEX:
            if (!resolve_index(&parser, term->fields[START], input, axis, &slicing->axes[axis]))
                return false;
            axis++;
            break;
        case TERM_RANGE:
            keep_axis(slicing, term, input, axis++);
            break;
        case TERM_NEW_AXIS:
            slicing->shape.dims[slicing->shape.rank++] = 1;
            break;
        case TERM_ELLIPSIS:
            for (int i = parser.axes_named; i < input->rank; i++)
                keep_axis(slicing, &whole, input, axis++);
            break;
        }
    }
    while (axis < input->rank)
        keep_axis(slicing, &whole, input, axis++);
    return true;
}

bool slicing_apply(Task *task, const Slicing *slicing, const Tensor *input, Tensor *output) {
    View view = view_of(input);
    for (int i = 0; i < input->shape.rank; i++)
        view_narrow(&view, i, slicing->axes[i].start, slicing->axes[i].step,
                    slicing->axes[i].count);
    *output = (Tensor){input->dtype, slicing->shape};
    return view_read(task, &view, output);
}
