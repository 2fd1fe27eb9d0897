#include "core/drivers/linalg/equation.h"

#include "core/arguments/dimensions.h"
#include "core/tensor/broadcast.h"

enum { MAX_EQUATION_LENGTH = 4096, NO_ELLIPSIS = -1 };

static const char letters[LETTERS + 1] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/* A term as it is written. */
typedef struct Spelling {
    Text text;
    Term letters;
    int ellipsis; /* how many letters come before it */
} Spelling;

typedef struct Reader {
    Call *call;
    int text_argument, inputs_argument;
    const char *next, *end;
    Equation *equation;
    Shape unnamed;        /* what the ellipses broadcast to */
    size_t uses[LETTERS]; /* by the inputs */
} Reader;

#define fail_equation(reader, ...)                                                                 \
    call_fail((reader)->call, (reader)->text_argument, ERROR_BAD_VALUE, __VA_ARGS__)

static Text rest_of(const Reader *reader) {
    return (Text){reader->next, (size_t)(reader->end - reader->next)};
}

/* Passes any spaces, and then `token` if that comes next. */
static bool accept(Reader *reader, const char *token) {
    while (reader->next < reader->end && *reader->next == ' ')
        reader->next++;
    size_t length = strlen(token);
    bool found = rest_of(reader).length >= length && memcmp(reader->next, token, length) == 0;
    reader->next += found ? length : 0;
    return found;
}

static bool read_spelling(Reader *reader, Spelling *spelling) {
    *spelling = (Spelling){.text = {reader->next}, .ellipsis = NO_ELLIPSIS};
    Term *term = &spelling->letters;
    for (;;) {
        if (accept(reader, "...")) {
            if (spelling->ellipsis != NO_ELLIPSIS)
                return fail_equation(reader, "a term has \"...\" twice: expected one at most");
            spelling->ellipsis = term->rank;
            continue;
        }
        const char *letter =
            reader->next < reader->end ? memchr(letters, *reader->next, LETTERS) : NULL;
        if (!letter)
            break;
        if (!call_check_rank(reader->call, reader->text_argument, (size_t)term->rank + 1))
            return false;
        term->subscripts[term->rank++] = (uint8_t)(letter - letters);
        reader->next++;
    }
    spelling->text.length = (size_t)(reader->next - spelling->text.bytes);
    return true;
}

/* The spelling's letters, with `unnamed` axes in place of its ellipsis. They must fit. */
static Term spelt_out(const Spelling *spelling, int unnamed) {
    Term term = {0};
    for (int i = 0; i <= spelling->letters.rank; i++) {
        for (int back = i == spelling->ellipsis ? unnamed : 0; back > 0; back--)
            term.subscripts[term.rank++] = (uint8_t)(LETTERS + back - 1);
        if (i < spelling->letters.rank)
            term.subscripts[term.rank++] = spelling->letters.subscripts[i];
    }
    return term;
}

#define fail_input(reader, index, format, ...)                                                     \
    task_fail((reader)->call->task, ERROR_BAD_SHAPE,                                               \
              location_index((reader)->call->task, inputs_of(reader)->location, index),            \
              "inputs[%zu] has shape %s: " format, index,                                          \
              shape_label(&inputs_of(reader)->tensors[index].shape).text, __VA_ARGS__)

static const Operand *inputs_of(const Reader *reader) {
    return &reader->call->operands[reader->inputs_argument];
}

static bool learn_size(Reader *reader, size_t input, int letter, int64_t size) {
    int64_t *known = &reader->equation->sizes[letter];
    if (reader->uses[letter]++ == 0 || *known == UNKNOWN)
        *known = size;
    return dim_agrees(*known, size) ||
           fail_input(reader, input, "expected size %" PRId64 " for '%c', as before, not %" PRId64,
                      *known, letters[letter], size);
}

static bool match_input(Reader *reader, size_t input, const Spelling *spelling) {
    const Shape *shape = &inputs_of(reader)->tensors[input].shape;
    int named = spelling->letters.rank;
    Shape least = shape_of_rank(named);
    if (shape->rank == UNKNOWN)
        shape = &least;
    bool has_ellipsis = spelling->ellipsis != NO_ELLIPSIS;
    if (has_ellipsis ? shape->rank < named : shape->rank != named)
        return fail_input(reader, input, "expected rank %d%s, for the term \"%s\"", named,
                          has_ellipsis ? " or more" : "", text_label(spelling->text).text);
    Term *term = &reader->equation->inputs[input];
    *term = spelt_out(spelling, shape->rank - named);
    Shape unnamed = {0};
    for (int i = 0; i < term->rank; i++) {
        if (term->subscripts[i] >= LETTERS)
            unnamed.dims[unnamed.rank++] = shape->dims[i];
        else if (!learn_size(reader, input, term->subscripts[i], shape->dims[i]))
            return false;
    }
    return shape_broadcast(&reader->unnamed, &reader->unnamed, &unnamed) ||
           fail_input(reader, input, "expected its \"...\", %s, to broadcast with %s",
                      shape_label(&unnamed).text, shape_label(&reader->unnamed).text);
}

static bool check_output(Reader *reader, const Spelling *output) {
    bool seen[LETTERS] = {0};
    for (int i = 0; i < output->letters.rank; i++) {
        int letter = output->letters.subscripts[i];
        if (seen[letter])
            return fail_equation(reader, "the output has '%c' twice: expected each letter once",
                                 letters[letter]);
        if (reader->uses[letter] == 0)
            return fail_equation(reader, "the output has '%c': expected only letters of the inputs",
                                 letters[letter]);
        seen[letter] = true;
    }
    return output->ellipsis != NO_ELLIPSIS || reader->unnamed.rank == 0 ||
           fail_equation(reader,
                         "the inputs' \"...\" stands for %s: expected \"...\" in the output too",
                         shape_label(&reader->unnamed).text);
}

/* Without "->" the output is "...", then each letter that is used once. */
static bool imply_output(Reader *reader, Spelling *output) {
    *output = (Spelling){.ellipsis = 0};
    Term *term = &output->letters;
    for (int letter = 0; letter < LETTERS; letter++) {
        if (reader->uses[letter] != 1)
            continue;
        if (!call_check_rank(reader->call, reader->text_argument, (size_t)term->rank + 1))
            return false;
        term->subscripts[term->rank++] = (uint8_t)letter;
    }
    return true;
}

/* Reads the whole text, so that its own faults are found before any of a shape. */
static bool read_terms(Reader *reader, Spelling *inputs, Spelling *output, bool *is_explicit) {
    size_t count = 0, expected = inputs_of(reader)->count;
    do {
        if (!read_spelling(reader, &inputs[min_size(count++, MAX_TERMS - 1)]))
            return false;
    } while (accept(reader, ","));
    *is_explicit = accept(reader, "->");
    if (*is_explicit && !read_spelling(reader, output))
        return false;
    if (reader->next < reader->end)
        return fail_equation(reader,
                             "cannot read the equation from \"%s\" on: expected terms of letters "
                             "and \"...\", as in \"...ij,jk->...ik\"",
                             text_label(rest_of(reader)).text);
    return count == expected ||
           fail_equation(reader,
                         "the equation has %zu input term%s: expected %zu, one for each tensor in "
                         "the list of inputs",
                         count, count == 1 ? "" : "s", expected);
}

static bool check_limits(Call *call, int text, int inputs) {
    size_t length = call->operands[text].text.length, count = call->operands[inputs].count;
    if (length > MAX_EQUATION_LENGTH)
        return call_fail(call, text, ERROR_TOO_LARGE,
                         "the equation has %zu bytes, and the limit is %d", length,
                         MAX_EQUATION_LENGTH);
    return count <= MAX_TERMS ||
           call_fail(call, inputs, ERROR_TOO_LARGE, "there are %zu inputs, and the limit is %d",
                     count, MAX_TERMS);
}

bool equation_read(Call *call, int text, int inputs, Equation *equation) {
    Text given = call->operands[text].text;
    Reader reader = {call, text, inputs, given.bytes, given.bytes + given.length, equation};
    Spelling terms[MAX_TERMS], output;
    bool is_explicit;
    if (!check_limits(call, text, inputs) || !read_terms(&reader, terms, &output, &is_explicit))
        return false;

    equation->input_count = call->operands[inputs].count;
    for (int letter = 0; letter < LETTERS; letter++)
        equation->sizes[letter] = 1;
    for (size_t i = 0; i < equation->input_count; i++)
        if (!match_input(&reader, i, &terms[i]))
            return false;
    for (int back = 1; back <= MAX_RANK; back++)
        equation->sizes[LETTERS + back - 1] = dim_from_end(&reader.unnamed, back);

    if (!(is_explicit ? check_output(&reader, &output) : imply_output(&reader, &output)) ||
        !call_check_rank(call, text, (size_t)output.letters.rank + (size_t)reader.unnamed.rank))
        return false;
    equation->output = spelt_out(&output, reader.unnamed.rank);
    return true;
}

Shape equation_shape(const Equation *equation, const Term *term) {
    Shape shape = {term->rank};
    for (int i = 0; i < term->rank; i++)
        shape.dims[i] = equation->sizes[term->subscripts[i]];
    return shape;
}

size_t equation_size(const Equation *equation, SubscriptSet set) {
    size_t size = 1;
    for (int i = 0; set; i++, set >>= 1)
        if (set & 1)
            size = saturating_multiply(size, (size_t)equation->sizes[i]);
    return size;
}
