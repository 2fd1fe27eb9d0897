#include "tests/support/reply.h"

#include "tests/support/check.h"

#include <jansson.h>
#include <stdlib.h>

static const char *body_of(const Reply *reply) {
    return reply->body.bytes ? reply->body.bytes : "";
}

void reply_free(Reply *reply) {
    free(reply->headers.bytes);
    free(reply->body.bytes);
    *reply = (Reply){0};
}

Label reply_header(const Reply *reply, const char *name) {
    Label value = {""};
    size_t length = strlen(name);
    for (const char *line = reply->headers.bytes; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            label_append(&value, "%.*s", (int)strcspn(line + length + 2, "\r"), line + length + 2);
    }
    return value;
}

Label reply_member(const Reply *reply, const char *key) {
    json_t *document = json_loads(body_of(reply), 0, NULL);
    const char *string = json_string_value(json_object_get(document, key));
    Label value = {""};
    label_append(&value, "%s", string ? string : "");
    json_decref(document);
    return value;
}

void check_answer(const char *file, int line, Reply reply, const char *body) {
    if (reply.status == 200 && strcmp(body_of(&reply), body) == 0)
        check_passed();
    else
        check_failed(file, line, "expected %s, found %ld %s", body, reply.status, body_of(&reply));
    reply_free(&reply);
}

static bool is_refusal(const Reply *reply, Refusal expected) {
    json_t *document = json_loads(body_of(reply), 0, NULL);
    int status;
    const char *title, *code, *detail, *pointer = "";
    bool matches = json_unpack(document, "{si ss ss ss s?s}", "status", &status, "title", &title,
                               "code", &code, "detail", &detail, "pointer", &pointer) == 0 &&
                   status == expected.status && strcmp(code, expected.code) == 0 && *detail &&
                   (!expected.pointer || strcmp(pointer, expected.pointer) == 0) &&
                   (!expected.mention || strstr(detail, expected.mention));
    json_decref(document);
    return matches && reply->status == expected.status &&
           strcmp(reply_header(reply, "Content-Type").text, "application/problem+json") == 0;
}

void check_refusal(const char *file, int line, Reply reply, Refusal expected) {
    if (is_refusal(&reply, expected))
        check_passed();
    else
        check_failed(file, line, "expected %ld %s at '%s' that mentions '%s', found %ld %s",
                     expected.status, expected.code, expected.pointer ? expected.pointer : "",
                     expected.mention ? expected.mention : "", reply.status, body_of(&reply));
    reply_free(&reply);
}
