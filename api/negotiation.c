#include "api/negotiation.h"

#include "api/codec/npy/npy.h"
#include "api/names.h"

#include <stdlib.h>
#include <strings.h>

static const char *const format_names[] = {"json", "npy", NULL};
static const char *const media_types[] = {"application/json", "application/x-npy", NULL};

/* A body of any other type is read as JSON, but these would only fail to parse. */
static const char *const unread_media_types[] = {"text/csv", "image/png", "image/jpeg", NULL};

const char *format_media_type(Format format) {
    return media_types[format];
}

/* The media type that starts a header's item, without its parameters. */
static Text media_type_at(const char *item) {
    item += strspn(item, " \t");
    return (Text){item, strcspn(item, ";, \t")};
}

static bool media_type_is(Text type, const char *name) {
    return text_equals_in_any_case(type, text_of(name));
}

static int media_type_position(Text type, const char *const *names) {
    for (int i = 0; names[i]; i++)
        if (media_type_is(type, names[i]))
            return i;
    return -1;
}

static bool choose_body_format(Task *task, const Request *request, Format *format) {
    const char *header = request_header(request, "Content-Type");
    Text type = media_type_at(header ? header : "");
    int position = media_type_position(type, media_types);
    *format = position < 0 ? FORMAT_JSON : (Format)position;
    return media_type_position(type, unread_media_types) < 0 ||
           task_fail(task, ERROR_BAD_MEDIA_TYPE, NULL,
                     "Content-Type %s is not offered: expected %s", text_label(type).text,
                     names_label(media_types).text);
}

/* The q parameter of the item that starts an Accept header. */
static double quality_at(const char *item) {
    size_t length = strcspn(item, ",");
    for (size_t i = 1; i + 1 < length; i++)
        if ((item[i - 1] == ';' || item[i - 1] == ' ') && strncasecmp(item + i, "q=", 2) == 0)
            return strtod(item + i + 2, NULL);
    return 1;
}

static bool choose_accepted_format(Task *task, const char *accept, Format *format) {
    double best = 0;
    for (const char *item = accept; item; item = strchr(item + 1, ',')) {
        Text type = media_type_at(item + (*item == ','));
        bool any = media_type_is(type, "*/*") || media_type_is(type, "application/*");
        int position = any ? FORMAT_JSON : media_type_position(type, media_types);
        double quality = quality_at(type.bytes) * (any ? 0.999 : 1); /* a named type wins a tie */
        if (position >= 0 && quality > best) {
            best = quality;
            *format = (Format)position;
        }
    }
    return best > 0 || task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                                 "Accept is %s, which is not offered: expected %s",
                                 text_label(text_of(accept)).text, names_label(media_types).text);
}

static bool choose_answer_format(Task *task, const Request *request, const Field *named,
                                 Format *format) {
    const char *accept = request_header(request, "Accept");
    if (!named)
        return !accept || !*accept || choose_accepted_format(task, accept, format);
    int position = name_position(named->value, format_names);
    *format = position < 0 ? FORMAT_JSON : (Format)position;
    return position >= 0 ||
           task_fail(task, ERROR_NOT_ACCEPTABLE, NULL, "format %s is not offered: expected %s",
                     text_label(named->value).text, names_label(format_names).text);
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
    return choose_body_format(task, request, &negotiation->body) &&
           choose_answer_format(task, request, options[FORMAT], &negotiation->answer) &&
           choose_style(task, options, &negotiation->style);
}

Source *body_source(Task *task, const Negotiation *negotiation, Buffer *body) {
    (void)negotiation;
    return npy_source(task, body);
}

bool check_could_be_json(Task *task, Text body) {
    static const struct {
        const char *start, *remedy;
    } others[] = {
        {NPY_MAGIC, "a .npy file: send it with Content-Type: application/x-npy"},
        {"\xFF\xFE", "in UTF-16: save it as UTF-8"},
        {"\xFE\xFF", "in UTF-16: save it as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        Text start = text_of(others[i].start);
        if (text_equals((Text){body.bytes, min_size(body.length, start.length)}, start))
            return task_fail(task, ERROR_BAD_JSON, NULL,
                             "the body is not valid JSON at line 1, column 1. It is %s",
                             others[i].remedy);
    }
    return true;
}
