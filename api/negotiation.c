#include "api/negotiation.h"

#include "api/names.h"
#include "api/preferences.h"

/* A body of any other type is read as JSON. A client may label all its requests alike, so the type
 * of a GET or a DELETE that has no body says nothing. */
static Format choose_body_format(const Request *request) {
    const char *header = request_header(request, "Content-Type");
    bool has_body = request_body(request).length > 0 || strcmp(request->method, "POST") == 0 ||
                    strcmp(request->method, "PUT") == 0;
    Text type = choice_at(header && has_body ? header : "");
    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (text_equals_in_any_case(type, text_of(format_media_type(format))))
            return format;
    return FORMAT_JSON;
}

/* Finding a CSV's shape takes a full parse. */
Lane lane_for_body(const Request *request) {
    size_t length = request_body(request).length;
    return length > 0 && choose_body_format(request) == FORMAT_CSV ? LANE_COMPUTE
                                                                   : lane_for_bytes(length);
}

static Label offers_label(bool by_name) {
    const char *offers[FORMAT_COUNT + 1] = {0}, **next = offers;
    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (format_traits[format].name)
            *next++ = by_name ? format_traits[format].name : format_media_type(format);
    return names_label(offers);
}

static bool choose_accepted_format(Task *task, const char *accept, Format *chosen) {
    double best = 0;
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        double preference = preference_for(accept, format_media_type(format));
        if (format_traits[format].name && preference > best) {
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
                                 text_label(text_of(accept)).text, offers_label(false).text);
}

static bool choose_answer_format(Task *task, const Request *request, const Field *named,
                                 Format *chosen) {
    const char *accept = request_header(request, "Accept");
    if (!named->name)
        return !accept || !*accept || choose_accepted_format(task, accept, chosen);
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        if (format_traits[format].name && name_is(named->value, format_traits[format].name)) {
            *chosen = format;
            return true;
        }
    }
    return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL, "format %s is not offered: expected %s",
                     text_label(named->value).text, offers_label(true).text);
}

enum { LAYOUT, NON_FINITE, INT64, FORMAT, ACCESS_TOKEN, OPTION_COUNT };

const char *const query_option_names[] = {"layout", "nonfinite",    "int64",
                                          "format", "access_token", NULL};

static bool choose_style(Task *task, const Field *options, JsonStyle *style) {
    static const char *const choices[][4] = {
        [LAYOUT] = {"nested", "flat", "b64"},
        [NON_FINITE] = {"string", "null"},
        [INT64] = {"number", "string"},
    };
    int chosen[COUNT_OF(choices)] = {0};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (options[i].name &&
            !find_choice(task, options[i].value, place_key(task, NULL, options[i].name),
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
        else if (!options[option].name)
            options[option] = field;
        else
            return task_fail(task, ERROR_BAD_VALUE, place_key(task, NULL, field.name),
                             "%s is in the query twice: give it once", names[option]);
    }
    arguments->count = kept;
    return true;
}

/* They are arguments or feeds like any other, unless the request has that format. */
static bool take_csv_options(Task *task, Negotiation *negotiation) {
    int count = negotiation->body == FORMAT_CSV     ? CSV_OPTIONS
                : negotiation->answer == FORMAT_CSV ? CSV_ANSWER_OPTIONS
                                                    : 0;
    Field options[CSV_OPTIONS] = {0};
    bool done = take_options(task, &negotiation->arguments, csv_option_names, count, options);
    for (int i = 0; done && i < count; i++)
        done = !options[i].name ||
               csv_set_option(task, &negotiation->options.csv, i, options[i].value);
    return done;
}

/* It stays an argument, so a wrong one is refused by whatever takes it. */
static DType peek_dtype(Fields arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        Text given = arguments.items[i].value;
        if (!name_is(text_of(arguments.items[i].name), "dtype"))
            continue;
        if (given.length > 2 && *given.bytes == '"')
            given = (Text){given.bytes + 1, given.length - 2};
        for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
            if (name_is(given, dtype_name(dtype)))
                return dtype;
    }
    return DTYPE_UNKNOWN;
}

bool negotiate(Task *task, const Request *request, Negotiation *negotiation) {
    Field options[OPTION_COUNT] = {0};
    *negotiation = (Negotiation){choose_body_format(request)};
    for (size_t i = 0; i < request->query.count; i++) {
        Field field = request->query.items[i];
        if (!fields_add(task, &negotiation->arguments, field.name, field.value))
            return false;
    }
    negotiation->options.image.dtype = peek_dtype(negotiation->arguments);
    return take_options(task, &negotiation->arguments, query_option_names, OPTION_COUNT, options) &&
           choose_answer_format(task, request, &options[FORMAT], &negotiation->answer) &&
           choose_style(task, options, &negotiation->style) && take_csv_options(task, negotiation);
}

Source *body_source(Task *task, const Negotiation *negotiation, Buffer *body) {
    return format_traits[negotiation->body].read(task, body, &negotiation->options);
}
