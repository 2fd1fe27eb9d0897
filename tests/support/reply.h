/* An answer from the API, with or without a socket, and the checks that both kinds of test make. */
#pragma once

#include "tests/support/draft.h"

typedef struct Reply {
    long status;
    Draft headers; /* lines of "Name: value\r\n" */
    Draft body;
} Reply;

void reply_free(Reply *reply);

/* A header, or a string in the body's top object. Both are "" if there is none. */
Label reply_header(const Reply *reply, const char *name);
Label reply_member(const Reply *reply, const char *key);

typedef struct Refusal {
    long status;
    const char *code;
    const char *pointer; /* NULL for any */
    const char *mention; /* a part of the detail; NULL for any */
} Refusal;

/* These free the reply. An answer is a 200 with exactly that body. */
#define CHECK_ANSWER(reply, body) check_answer(__FILE__, __LINE__, reply, body)
#define CHECK_REFUSAL(reply, ...) check_refusal(__FILE__, __LINE__, reply, (Refusal){__VA_ARGS__})

void check_answer(const char *file, int line, Reply reply, const char *body);
void check_refusal(const char *file, int line, Reply reply, Refusal expected);
