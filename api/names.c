#include "api/names.h"

#include "core/ops/catalogue.h"

#include <ctype.h>

enum { MAX_COMPARED_LENGTH = 64, MAX_SLIPS = 2, MIN_STEM = 3 };

static inline char lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool name_is(Text given, const char *name) {
    for (size_t i = 0; i < given.length; i++) {
        if (given.bytes[i] == '_')
            continue;
        name += *name == '_';
        if (!*name || lower(given.bytes[i]) != *name++)
            return false;
    }
    return !*name;
}

bool is_stored_name(Text name) {
    bool is_good = name.length > 0 && name.length <= MAX_NAME_LENGTH;
    for (size_t i = 0; is_good && i < name.length; i++) {
        char c = name.bytes[i];
        is_good = isalnum((unsigned char)c) || c == '_' || (i > 0 && (c == '.' || c == '-'));
    }
    return is_good;
}

int name_position(Text given, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (name_is(given, names[i]))
            return i;
    return -1;
}

/* The start of a name in lower case, without what stands between its words. */
static Text fold(char room[MAX_COMPARED_LENGTH], Text name) {
    size_t length = 0;
    for (size_t i = 0; i < min_size(name.length, MAX_COMPARED_LENGTH); i++)
        if (!strchr("_-. ", name.bytes[i]))
            room[length++] = lower(name.bytes[i]);
    return (Text){room, length};
}

/* Insertions, deletions, changes and swaps of neighbours, between two folded names. */
static size_t edit_distance(Text first, Text second) {
    const char *a = first.bytes, *b = second.bytes;
    size_t rows = first.length, columns = second.length;
    size_t table[3][MAX_COMPARED_LENGTH + 1] = {0};
    for (size_t i = 0; i <= rows; i++) {
        size_t *row = table[i % 3], *above = table[(i + 2) % 3], *earlier = table[(i + 1) % 3];
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] =
                min_size(min_size(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = min_size(row[j], earlier[j - 2] + 1);
        }
    }
    return table[rows % 3][columns];
}

static bool has_stem_at(Text whole, size_t at, Text stem) {
    return stem.length >= MIN_STEM && text_equals((Text){whole.bytes + at, stem.length}, stem);
}

/* Whether `given` is `name` cut short, as "mul" is, or is mostly `name`, as "nanmean" is. */
static bool shares_stem(Text given, Text name) {
    if (given.length < name.length)
        return has_stem_at(name, 0, given);
    return given.length <= 2 * name.length &&
           (has_stem_at(given, 0, name) || has_stem_at(given, given.length - name.length, name));
}

void suggestion_consider(Suggestion *suggestion, const char *name) {
    char rooms[2][MAX_COMPARED_LENGTH];
    Text given = fold(rooms[0], suggestion->given), known = fold(rooms[1], text_of(name));
    size_t distance = edit_distance(given, known), length = max_size(given.length, known.length);
    bool is_slip = length > 0 && distance <= min_size(length / 3, MAX_SLIPS);
    if ((is_slip || shares_stem(given, known)) &&
        (!suggestion->nearest || distance < suggestion->distance))
        *suggestion = (Suggestion){suggestion->given, name, distance};
}

Label suggestion_label(const Suggestion *suggestion) {
    Label label = {""};
    if (suggestion->nearest)
        label_append(&label, " Did you mean \"%s\"?",
                     text_label(text_of(suggestion->nearest)).text);
    return label;
}

Label suggest_among(Text given, const char *const *names) {
    Suggestion suggestion = {.given = given};
    for (; *names; names++)
        suggestion_consider(&suggestion, *names);
    return suggestion_label(&suggestion);
}

Label names_label(const char *const *names) {
    Label label = {""};
    for (size_t i = 0; names[i]; i++)
        label_append(&label, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    return label;
}

Suggestion suggest_op(Text given) {
    Suggestion suggestion = {.given = given};
    for (size_t i = 0; catalogue_op(i); i++) {
        suggestion_consider(&suggestion, catalogue_op(i)->name);
        if (catalogue_op(i)->alias)
            suggestion_consider(&suggestion, catalogue_op(i)->alias);
    }
    return suggestion;
}

bool find_op(Task *task, Text given, const Location *location, const Op **op) {
    const Family *family;
    for (size_t i = 0; (family = catalogue_family(i)); i++)
        for (*op = family->ops; *op < family->ops + family->count; ++*op)
            if (name_is(given, (*op)->name) || ((*op)->alias && name_is(given, (*op)->alias)))
                return true;
    *op = NULL;
    Suggestion suggestion = suggest_op(given);
    return task_fail(task, ERROR_NOT_FOUND, location,
                     "there is no op \"%s\".%s GET /ops lists them all", text_label(given).text,
                     suggestion_label(&suggestion).text);
}

DType dtype_called(Text given) {
    for (DType dtype = DTYPE_BOOL; dtype_in(dtype, DTYPES_BUT_TIME); dtype++)
        if (name_is(given, dtype_name(dtype)))
            return dtype;
    return dtype_from_name(given); /* a unit's case matters: M is a month, and m a minute */
}

bool find_dtype(Task *task, Text given, const Location *location, DType *dtype) {
    *dtype = dtype_called(given);
    if (*dtype)
        return true;
    const char *names[DTYPE_COUNT] = {0};
    for (DType each = DTYPE_BOOL; dtype_in(each, DTYPES_BUT_TIME); each++)
        names[each - DTYPE_BOOL] = dtype_name(each);
    return task_fail(task, ERROR_BAD_DTYPE, location,
                     "there is no dtype \"%s\".%s Expected %s, or else datetime64[UNIT] or "
                     "timedelta64[UNIT] with a unit of Y, M, W, D, h, m, s, ms, us or ns",
                     text_label(given).text, suggest_among(given, names).text,
                     names_label(names).text);
}

bool find_choice(Task *task, Text given, const Location *location, const char *name,
                 const char *const *choices, int *choice) {
    *choice = name_position(given, choices);
    return *choice >= 0 || task_fail(task, ERROR_BAD_VALUE, location, "%s is \"%s\": expected %s",
                                     name, text_label(given).text, names_label(choices).text);
}
