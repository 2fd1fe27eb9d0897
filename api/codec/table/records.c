/* JSON records and JSON Lines, in two passes: one checks them, counts them and finds their keys,
 * and one gathers their cells.
 *
 * Both go by stretches, in parallel. A stretch is cut where a record seems to start, which may be
 * inside a string. So its count is only trusted if the stretch before ends just there. Any other is
 * counted again in turn, as is one that has a fault or a new key. */
#include "api/codec/json/document.h"
#include "api/codec/table/json_cells.h"
#include "api/codec/table/readers.h"
#include "core/runtime/pool.h"

#define STRETCH_BYTES (128 * KIB)

typedef struct Key {
    Text spelling; /* in its quotes, as it first came */
    size_t column;
    struct Key *next; /* the next column's */
    _Atomic TokenKinds kinds;
} Key;

typedef struct Stretch {
    size_t begin, end, rows, rows_above;
    bool is_counted;
} Stretch;

typedef struct Records {
    Draft draft;
    const Lexer *lexer;
    bool is_array;
    size_t end; /* of the last record, and any spaces after it */
    NameMap keys;
    Key *first_key, *last_key;
    Stretch *stretches;
    size_t stretch_count;
    pthread_mutex_t lock; /* over the task's arena */
} Records;

typedef enum Pass { PASS_TRY, PASS_COUNT, PASS_GATHER } Pass;

typedef struct Scanner {
    Records *records;
    Pass pass;
    Lexer lexer;
    size_t at, end; /* in the lexer's text. The second is Records.end. */
    size_t row;
    Unescaping unescaping;
    uint64_t seen[MAX_COLUMNS / 64]; /* the present record's columns */
} Scanner;

static char skip_to_token(Scanner *scanner) {
    scanner->at = lexer_skip_spaces(&scanner->lexer, scanner->at);
    return lexer_peek(&scanner->lexer, scanner->at);
}

static bool expect(Scanner *scanner, char wanted, const char *problem) {
    if (skip_to_token(scanner) != wanted)
        return lexer_fail(&scanner->lexer, scanner->at, problem);
    scanner->at++;
    return true;
}

static Key *add_key(Records *records, Text spelling, Text name) {
    Draft *draft = &records->draft;
    const DraftColumn *column = draft_add(draft, name, draft->count);
    Key *key = column ? task_allocate(draft->task, 1, sizeof *key) : NULL;
    if (!key || !name_map_add(draft->task, &records->keys, column->column.name, key))
        return NULL;
    key->spelling = spelling;
    key->column = column->position;
    *(records->last_key ? &records->last_key->next : &records->first_key) = key;
    return records->last_key = key;
}

/* Most records have their keys in one order, so `likely` is tried first. NULL on failure. */
static Key *take_key(Scanner *scanner, Key *likely) {
    const Lexer *lexer = &scanner->lexer;
    char first = skip_to_token(scanner), name[MAX_KEY_LENGTH + 1];
    size_t begin = scanner->at;
    if (likely && likely->spelling.length <= lexer->text.length - begin &&
        memcmp(lexer->text.bytes + begin, likely->spelling.bytes, likely->spelling.length) == 0) {
        scanner->at += likely->spelling.length;
        return likely;
    }
    if (!(first == '"' ? lexer_string(lexer, &scanner->at)
                       : lexer_fail(lexer, begin, "expected a key in double quotes")))
        return NULL;
    Text spelling = lexer_slice(lexer, begin, scanner->at);
    if (spelling.length - 2 > MAX_KEY_LENGTH) {
        task_record_error(lexer->task, ERROR_TOO_LARGE, NULL,
                          "%s passes the limit of %d bytes in a key", lexer->origin,
                          MAX_KEY_LENGTH);
        return NULL;
    }
    size_t length = string_unescape(name, spelling);
    name[length] = '\0';
    Key *key = strlen(name) == length ? name_map_find(&scanner->records->keys, name) : NULL;
    return key || scanner->pass != PASS_COUNT
               ? key
               : add_key(scanner->records, spelling, (Text){name, length});
}

static bool refuse_nested(const Scanner *scanner, const Key *key, char bracket) {
    return task_fail(scanner->lexer.task, ERROR_BAD_VALUE, NULL,
                     "record %zu has %s under the key %s: expected a number, a string, true, false "
                     "or null. Flatten it. A table is an array of flat objects, as "
                     "to_json(orient=\"records\") writes, or {\"columns\": {\"NAME\": [...]}}",
                     scanner->row + 1, bracket == '{' ? "an object" : "an array",
                     text_label(key->spelling).text);
}

static bool take_value(Scanner *scanner, Key *key) {
    char first = skip_to_token(scanner);
    size_t begin = scanner->at;
    if (first == '{' || first == '[')
        return refuse_nested(scanner, key, first);
    if (!lexer_scalar(&scanner->lexer, &scanner->at))
        return false;
    if (scanner->pass != PASS_GATHER)
        return true;
    Text *cell = &draft_cells(scanner->records->draft.columns[key->column])[scanner->row];
    TokenKinds known = atomic_load_explicit(&key->kinds, memory_order_relaxed), kinds = known;
    if (!token_to_cell(lexer_slice(&scanner->lexer, begin, scanner->at), &scanner->unescaping, cell,
                       &kinds))
        return false;
    if (kinds != known)
        key->kinds |= kinds;
    return true;
}

static bool take_members(Scanner *scanner) {
    for (Key *key = NULL;; scanner->at++) {
        size_t begin = lexer_skip_spaces(&scanner->lexer, scanner->at);
        if (!(key = take_key(scanner, key ? key->next : scanner->records->first_key)))
            return false;
        uint64_t *word = &scanner->seen[key->column / 64], bit = (uint64_t)1 << key->column % 64;
        if (*word & bit)
            return lexer_fail(&scanner->lexer, begin, "this key is repeated");
        *word |= bit;
        if (!expect(scanner, ':', "expected ':'") || !take_value(scanner, key))
            return false;
        if (skip_to_token(scanner) != ',')
            return true;
    }
}

static bool open_record(Scanner *scanner) {
    char first = skip_to_token(scanner);
    size_t begin = scanner->at;
    if (first == '{') {
        scanner->at++;
        return true;
    }
    return (first == '[' || lexer_scalar(&scanner->lexer, &scanner->at)) &&
           task_fail(scanner->lexer.task, ERROR_BAD_VALUE, NULL,
                     "record %zu is %s: expected an object, as in [{\"a\": 1}, {\"a\": 2}]",
                     scanner->row + 1,
                     first == '['
                         ? "an array"
                         : text_label(lexer_slice(&scanner->lexer, begin, scanner->at)).text);
}

static bool take_record(Scanner *scanner) {
    const Records *records = scanner->records;
    memset(scanner->seen, 0, divide_up(records->draft.count, 64) * sizeof(uint64_t));
    if (!open_record(scanner) || (skip_to_token(scanner) != '}' && !take_members(scanner)) ||
        !expect(scanner, '}', "expected ',' or '}'"))
        return false;
    scanner->row++;
    skip_to_token(scanner);
    if (!records->is_array || scanner->at >= scanner->end)
        return true;
    if (!expect(scanner, ',', "expected ',' or ']'"))
        return false;
    skip_to_token(scanner);
    return scanner->at < scanner->end ||
           lexer_fail(&scanner->lexer, scanner->at, "expected a record after the comma");
}

static bool take_records(Scanner *scanner, size_t until) {
    while (scanner->at < until)
        if (!take_record(scanner))
            return false;
    return true;
}

/* A fault here may be of the cut's making, so it goes to a task that nobody hears. */
static bool try_stretch(void *context, size_t begin, size_t end) {
    (void)end;
    Records *records = context;
    Stretch *stretch = &records->stretches[begin + 1];
    Task unheard = {0};
    Scanner scanner = {records,
                       PASS_TRY,
                       {&unheard, lexer_slice(records->lexer, stretch->begin, stretch->end), ""},
                       .end = records->end - stretch->begin};
    stretch->is_counted = take_records(&scanner, scanner.lexer.text.length);
    stretch->rows = scanner.row;
    return true;
}

static bool count_records(Records *records) {
    Task *task = records->draft.task;
    Scanner scanner = {records, PASS_COUNT, *records->lexer, records->stretches->begin,
                       records->end};
    for (size_t i = 0; i < records->stretch_count; i++) {
        /* By now the first stretch has shown the usual keys. */
        if (i == 1 && !parallel_for(task, records->stretch_count - 1, 1, try_stretch, records))
            return false;
        Stretch *stretch = &records->stretches[i];
        size_t begin = scanner.at, rows_above = scanner.row;
        if (stretch->is_counted && stretch->begin == begin) {
            scanner.at = stretch->end;
            scanner.row += stretch->rows;
        } else if (!task_continues(task) || !take_records(&scanner, stretch->end)) {
            return false;
        }
        *stretch = (Stretch){begin, scanner.at, scanner.row - rows_above, rows_above};
    }
    records->draft.rows = scanner.row;
    return true;
}

/* The first brace from `at` that follows what ends a record, or else the records' end. */
static size_t seeming_start(const Records *records, size_t at) {
    const char *text = records->lexer->text.bytes;
    for (const char *brace;
         at < records->end && (brace = memchr(text + at, '{', records->end - at));) {
        at = (size_t)(brace - text) + 1;
        while (is_space(brace[-1]) || brace[-1] == ',')
            brace--; /* no further than the first record's brace */
        if (brace[-1] == '}')
            return at - 1;
    }
    return records->end;
}

static bool cut_stretches(Records *records, size_t at) {
    records->stretches = task_allocate(records->draft.task, (records->end - at) / STRETCH_BYTES + 1,
                                       sizeof(Stretch));
    if (!records->stretches)
        return false;
    bool has_record = lexer_peek(records->lexer, at) == '{';
    do {
        size_t end = has_record ? seeming_start(records, at + STRETCH_BYTES) : records->end;
        records->stretches[records->stretch_count++] = (Stretch){at, end};
        at = end;
    } while (at < records->end);
    return true;
}

static bool gather_stretch(void *context, size_t begin, size_t end) {
    (void)end;
    Records *records = context;
    const Stretch *stretch = &records->stretches[begin];
    for (size_t i = 0; i < records->draft.count; i++)
        for (size_t row = 0; row < stretch->rows; row++)
            draft_cells(records->draft.columns[i])[stretch->rows_above + row] = (Text){"", 0};
    Scanner scanner = {records,
                       PASS_GATHER,
                       *records->lexer,
                       stretch->begin,
                       records->end,
                       stretch->rows_above,
                       {records->draft.task, &records->lock, stretch->end - stretch->begin}};
    return take_records(&scanner, stretch->end);
}

static bool gather(Records *records) {
    Draft *draft = &records->draft;
    bool done = draft_match(draft) && draft_allocate_cells(draft) &&
                parallel_for(draft->task, records->stretch_count, 1, gather_stretch, records);
    for (const Key *key = records->first_key; done && key; key = key->next)
        done = guess_by_tokens(draft, draft->columns[key->column], key->kinds);
    return done;
}

bool read_records(const Lexer *lexer, size_t begin, size_t end, const TableOptions *options,
                  Columns *columns) {
    begin = lexer_skip_spaces(lexer, begin);
    while (end > begin && is_space(lexer_peek(lexer, end - 1)))
        end--;
    bool is_array = lexer_peek(lexer, begin) == '[';
    bool is_closed = is_array && lexer_peek(lexer, end - 1) == ']';
    Records records = {{lexer->task, options, "the JSON"},
                       lexer,
                       is_array,
                       end - is_closed,
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    if (cut_stretches(&records,
                      min_size(records.end, lexer_skip_spaces(lexer, begin + is_array))) &&
        count_records(&records) &&
        (is_array == is_closed || lexer_fail(lexer, end, "expected ',' or ']'")))
        gather(&records);
    return draft_finish(&records.draft, columns);
}
