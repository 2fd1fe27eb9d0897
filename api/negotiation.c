#include "api/negotiation.h"

#include "api/names.h"

#include <stdlib.h>
#include <strings.h>

/* The media type that starts a header's item, without its parameters. */
static Text media_type_at(const char *item) {
    item += strspn(item, " \t");
    return (Text){item, strcspn(item, ";, \t")};
}

static bool media_type_is(Text type, const char *name) {
    return text_equals_in_any_case(type, text_of(name));
}

/* A body of any other type is read as JSON. */
static Format choose_body_format(const Request *request) {
    const char *header = request_header(request, "Content-Type");
    Text type = media_type_at(header ? header : "");
    for (Format format = 0; format < FORMAT_COUNT; format++)
        if (media_type_is(type, format_media_type(format)))
            return format;
    return FORMAT_JSON;
}

/* Finding a CSV's shape takes a full parse. */
Lane lane_for_body(const Request *request) {
    size_t length = request_body(request).length;
    return length > 0 && choose_body_format(request) == FORMAT_CSV ? LANE_COMPUTE
                                                                   : lane_for_bytes(length);
}

/* The q parameter of the item that starts an Accept header. */
static double quality_at(const char *item) {
    size_t length = strcspn(item, ",");
    for (size_t i = 1; i + 1 < length; i++)
        if ((item[i - 1] == ';' || item[i - 1] == ' ') && strncasecmp(item + i, "q=", 2) == 0)
            return strtod(item + i + 2, NULL);
    return 1;
}

typedef enum Match { MATCH_NONE, MATCH_ANY, MATCH_FAMILY, MATCH_EXACT } Match;

static Match match_range(Text range, const char *type) {
    size_t family = strcspn(type, "/") + 1;
    if (range.length == family + 1 && range.bytes[family] == '*' &&
        strncasecmp(range.bytes, type, family) == 0)
        return MATCH_FAMILY;
    return media_type_is(range, type)    ? MATCH_EXACT
           : media_type_is(range, "*/*") ? MATCH_ANY
                                         : MATCH_NONE;
}

/* The quality of the item that names a type most closely. Ties go to the closer, then the first. */
static double preference_for(const char *accept, const char *type) {
    Match closest = MATCH_NONE;
    double preference = 0, position = 0;
    for (const char *item = accept; item; item = strchr(item + 1, ',')) {
        Text range = media_type_at(item + (*item == ','));
        Match match = match_range(range, type);
        position++;
        if (match > closest) {
            closest = match;
            preference = quality_at(range.bytes) * (1 + 1e-4 * ((int)match + 1 / (1 + position)));
        }
    }
    return preference;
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
    if (!named)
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

static bool choose_style(Task *task, const Field *const *options, JsonStyle *style) {
    static const char *const choices[][4] = {
        [LAYOUT] = {"nested", "flat", "b64"},
        [NON_FINITE] = {"string", "null"},
        [INT64] = {"number", "string"},
    };
    int chosen[COUNT_OF(choices)] = {0};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (options[i] &&
            !find_choice(task, options[i]->value, place_key(task, NULL, options[i]->name),
                         options[i]->name, choices[i], &chosen[i]))
            return false;
    *style = (JsonStyle){(Layout)chosen[LAYOUT], {chosen[NON_FINITE] == 1, chosen[INT64] == 1}};
    return true;
}

/* A format's options are arguments or feeds like any other, unless the request has that format. */
static bool take_format_options(Task *task, Negotiation *negotiation) {
    Fields *arguments = &negotiation->arguments;
    size_t kept = 0;
    unsigned seen = 0;
    for (size_t i = 0; i < arguments->count; i++) {
        Field field = arguments->items[i];
        int option = name_position(text_of(field.name), csv_option_names);
        if (option < 0 || !(negotiation->body == FORMAT_CSV ||
                            (negotiation->answer == FORMAT_CSV && option < CSV_ANSWER_OPTIONS))) {
            arguments->items[kept++] = field;
            continue;
        }
        if (seen >> option & 1)
            return task_fail(task, ERROR_BAD_VALUE, place_key(task, NULL, field.name),
                             "%s is in the query twice: give it once", csv_option_names[option]);
        seen |= 1U << option;
        if (!csv_set_option(task, &negotiation->options.csv, option, field.value))
            return false;
    }
    arguments->count = kept;
    return true;
}

/* It stays an argument, so a wrong one is refused by whatever takes it. */
static DType peek_dtype(Fields arguments) {
    const char *given = fields_find(arguments, "dtype");
    for (DType dtype = DTYPE_BOOL; given && dtype < DTYPE_COUNT; dtype++)
        if (name_is(text_of(given), dtype_name(dtype)))
            return dtype;
    return DTYPE_UNKNOWN;
}

bool negotiate(Task *task, const Request *request, Negotiation *negotiation) {
    static const char *const names[] = {"layout", "nonfinite",    "int64",
                                        "format", "access_token", NULL};
    const Field *options[OPTION_COUNT] = {0};
    *negotiation = (Negotiation){0};
    for (size_t i = 0; i < request->query.count; i++) {
        const Field *field = &request->query.items[i];
        int option = name_position(text_of(field->name), names);
        if (option >= 0)
            options[option] = field;
        else if (!fields_add(task, &negotiation->arguments, field->name, field->value))
            return false;
    }
    negotiation->body = choose_body_format(request);
    negotiation->options.image.dtype = peek_dtype(negotiation->arguments);
    return choose_answer_format(task, request, options[FORMAT], &negotiation->answer) &&
           choose_style(task, options, &negotiation->style) &&
           take_format_options(task, negotiation);
}

Source *body_source(Task *task, const Negotiation *negotiation, Buffer *body) {
    return format_traits[negotiation->body].read(task, body, &negotiation->options);
}
