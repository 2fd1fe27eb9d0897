#include "api/http/negotiation.h"

#include "api/codec/common/header_value.h"
#include "api/errors.h"
#include "api/http/preferences.h"
#include "api/names.h"
#include "core/number/read.h"

#include <math.h>

/* A form's field may be longer than a query, but an option need not be. */
#define MAX_OPTION_LENGTH (32 * KIB)

/* A body of any other type is read as JSON. A client may label all its requests alike, so the type
 * of a GET or a DELETE that has no body says nothing. */
static Format choose_body_format(const Request *request) {
    bool has_body = request_body(request).length > 0 || strcmp(request->method, "POST") == 0 ||
                    strcmp(request->method, "PUT") == 0;
    Format format = FORMAT_JSON;
    if (has_body)
        format_of_media_type(header_kind(request_content_type(request)), &format);
    return format;
}

bool body_needs_full_parse(const Request *request) {
    Format format = choose_body_format(request);
    return request_body(request).length > 0 &&
           (format == FORMAT_CSV || format_traits[format].holds_only_tables ||
            is_labelled_form(request));
}

static Label format_names_label(void) {
    const char *names[FORMAT_COUNT + 1] = {0};
    for (Format format = 0; format < FORMAT_COUNT; format++)
        names[format] = format_traits[format].name;
    return names_label(names);
}

static Label offered_types_label(void) {
    const char *types[FORMAT_COUNT + 1] = {0};
    for (Format format = 0; format < FORMAT_COUNT; format++)
        types[format] = format_media_type(format);
    return names_label(types);
}

/* A lossy format wins no tie, so only its q counts. That has three decimals. */
static bool is_preferred(Format format, double preference, double best) {
    return format_traits[format].is_lossy ? round(1000 * preference) > round(1000 * best)
                                          : preference > best;
}

static bool choose_accepted_format(Task *task, const char *accept, Format *chosen) {
    double best = 0;
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        double preference = preference_for(accept, format_media_type(format));
        if (is_preferred(format, preference, best)) {
            best = preference;
            *chosen = format;
        }
    }
    /* An address bar asks for a page first, and some name image/png too. */
    if (preference_for(accept, "text/html") > best &&
        preference_for(accept, format_media_type(FORMAT_JSON)) > 0)
        *chosen = FORMAT_JSON;
    return best > 0 || task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                                 "Accept is %s, which is not offered: expected %s",
                                 text_label(text_of(accept)).text, offered_types_label().text);
}

static bool choose_answer_format(Task *task, const Request *request, const Field *named,
                                 Format *chosen) {
    const char *accept = request_header(request, "Accept");
    if (!named->name)
        return !accept || !*accept || choose_accepted_format(task, accept, chosen);
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        if (name_is(named->value, format_traits[format].name)) {
            *chosen = format;
            return true;
        }
    }
    return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL, "format %s is not offered: expected %s",
                     text_label(named->value).text, format_names_label().text);
}

enum { LAYOUT, NON_FINITE, INT64, FORMAT, ACCESS_TOKEN, OPTION_COUNT };

const char *const query_option_names[] = {"layout", "nonfinite",    "int64",
                                          "format", "access_token", NULL};

static bool choose_style(Task *task, const Field *options, JsonStyle *style) {
    static const char *const choices[][5] = {
        [LAYOUT] = {"nested", "flat", "b64", "records"},
        [NON_FINITE] = {"string", "null"},
        [INT64] = {"number", "string"},
    };
    int chosen[COUNT_OF(choices)] = {0};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (options[i].name &&
            !find_choice(task, options[i].value, location_key(task, NULL, options[i].name),
                         options[i].name, choices[i], &chosen[i]))
            return false;
    *style = (JsonStyle){(Layout)chosen[LAYOUT], {chosen[NON_FINITE] == 1, chosen[INT64] == 1}};
    return true;
}

/* Moves the fields that have the first `count` of `names` from the arguments to `options`. */
static bool take_options(Task *task, Fields *arguments, const char *const *names, int count,
                         Field *options) {
    size_t kept = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        Field field = arguments->items[i];
        int option = name_position(text_of(field.name), names);
        if (option < 0 || option >= count)
            arguments->items[kept++] = field;
        else if (field.value.length > MAX_OPTION_LENGTH)
            return task_fail(task, ERROR_TOO_LARGE, location_key(task, NULL, field.name),
                             "%s passes the limit of %s for an option", names[option],
                             size_label(MAX_OPTION_LENGTH).text);
        else if (!options[option].name)
            options[option] = field;
        else
            return task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, field.name),
                             "%s is in the query twice: give it once", names[option]);
    }
    arguments->count = kept;
    return true;
}

static bool receives(const Negotiation *negotiation, Format format) {
    for (size_t i = 0; i < negotiation->form.file_count; i++)
        if (negotiation->form.files[i].file.format == format)
            return true;
    return negotiation->body == format;
}

/* They are arguments or feeds like any other, unless the request has that format. */
static bool take_csv_options(Task *task, Negotiation *negotiation) {
    int count = receives(negotiation, FORMAT_CSV)   ? CSV_OPTIONS
                : negotiation->answer == FORMAT_CSV ? CSV_ANSWER_OPTIONS
                                                    : 0;
    Field options[CSV_OPTIONS] = {0};
    negotiation->options.csv.nonfinite_is_null = negotiation->style.numbers.non_finite_as_null;
    bool done = take_options(task, &negotiation->arguments, csv_option_names, count, options);
    for (int i = 0; done && i < count; i++)
        done = !options[i].name ||
               csv_set_option(task, &negotiation->options.csv, i, options[i].value);
    return done;
}

static bool take_quality_option(Task *task, Negotiation *negotiation) {
    static const char *const names[] = {"quality", NULL};
    Field option = {0};
    if (!take_options(task, &negotiation->arguments, names, negotiation->answer == FORMAT_JPEG,
                      &option))
        return false;
    int32_t *quality = &negotiation->options.image.quality;
    return !option.name ||
           (number_read(quality, DTYPE_INT32, option.value, false) == FITS && *quality >= 1 &&
            *quality <= 100) ||
           task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, option.name),
                     "quality is \"%s\": expected a whole number from 1 to 100",
                     text_label(option.value).text);
}

/* A graph that is fed an image may well have a placeholder named exif. So it is an option only with
 * this one value, and with any other it stays a feed. */
static void take_exif_option(Negotiation *negotiation) {
    if (!receives(negotiation, FORMAT_PNG) && !receives(negotiation, FORMAT_JPEG))
        return;
    Fields *arguments = &negotiation->arguments;
    size_t kept = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        Field field = arguments->items[i];
        if (name_is(text_of(field.name), "exif") && name_is(field.value, "ignore"))
            negotiation->options.image.ignores_exif = true;
        else
            arguments->items[kept++] = field;
    }
    arguments->count = kept;
}

static bool add_all(Task *task, Fields *fields, Fields more) {
    for (size_t i = 0; i < more.count; i++)
        if (!fields_add(task, fields, more.items[i].name, more.items[i].value))
            return false;
    return true;
}

/* It stays an argument, so a wrong one is refused by whatever takes it. */
static DType peek_dtype(Fields arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        Text given = arguments.items[i].value;
        if (!name_is(text_of(arguments.items[i].name), "dtype"))
            continue;
        if (given.length > 2 && *given.bytes == '"')
            given = (Text){given.bytes + 1, given.length - 2};
        if (dtype_called(given))
            return dtype_called(given);
    }
    return DTYPE_UNKNOWN;
}

/* Takes the options, once the body's format or its files are known. */
static bool read_options(Task *task, const Request *request, Negotiation *negotiation) {
    Field options[OPTION_COUNT] = {0};
    if (!add_all(task, &negotiation->arguments, request->query) ||
        !add_all(task, &negotiation->arguments, negotiation->form.fields))
        return false;
    negotiation->options.image.dtype = peek_dtype(negotiation->arguments);
    take_exif_option(negotiation);
    return take_options(task, &negotiation->arguments, query_option_names, OPTION_COUNT, options) &&
           choose_answer_format(task, request, &options[FORMAT], &negotiation->answer) &&
           choose_style(task, options, &negotiation->style) &&
           take_csv_options(task, negotiation) && take_quality_option(task, negotiation);
}

bool negotiate(Task *task, const Request *request, Negotiation *negotiation) {
    Text type = request_content_type(request);
    *negotiation =
        (Negotiation){choose_body_format(request), .charset = header_parameter(type, "charset")};
    if (is_form(request))
        return task_fail(
            task, ERROR_BAD_MEDIA_TYPE, NULL,
            "the body is a form, which only an op, PUT /variables/NAME, /tables/NAME, /run and "
            "/graphs/NAME/run take: expected JSON");
    return (negotiation->body != FORMAT_JSON ||
            check_is_not_foreign(task, header_kind(type), request_body(request))) &&
           read_options(task, request, negotiation);
}

bool negotiate_form(Task *task, const Request *request, Negotiation *negotiation) {
    *negotiation = (Negotiation){0};
    return form_data_read(task, request, &negotiation->form) &&
           read_options(task, request, negotiation);
}

bool negotiate_text(Task *task, const Request *request, Negotiation *negotiation) {
    *negotiation =
        (Negotiation){.charset = header_parameter(request_content_type(request), "charset")};
    return read_options(task, request, negotiation);
}

bool negotiate_table_options(Task *task, Negotiation *negotiation) {
    enum { DTYPES, DATE_ORDER, COUNT };
    static const char *const names[] = {"dtypes", "date_order", NULL};
    static const char *const orders[] = {"dmy", "mdy", "ymd", NULL};
    Field options[COUNT] = {0};
    TableOptions *table = &negotiation->options.table;
    if (!take_options(task, &negotiation->arguments, names, COUNT, options))
        return false;
    if (options[DTYPES].name)
        table->dtypes = options[DTYPES].value;
    if (!options[DATE_ORDER].name)
        return true;
    int order;
    if (!find_choice(task, options[DATE_ORDER].value, location_key(task, NULL, names[DATE_ORDER]),
                     names[DATE_ORDER], orders, &order))
        return false;
    table->date_order = (DateOrder)(1 << order);
    return true;
}

File body_file(const Negotiation *negotiation, Buffer *body) {
    return (File){negotiation->body, body ? (Text){body->bytes, body->size} : text_of(""),
                  negotiation->charset, body};
}

Source *body_source(Task *task, const Negotiation *negotiation, Buffer *body) {
    File file = body_file(negotiation, body);
    return file_source(task, &file, &negotiation->options);
}
