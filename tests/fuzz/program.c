/* The parser and the tracer: the input is a program's text, for POST /run. Its free names are small
 * stand-ins for the arrays that the cases in tests/programs use. */
#include "tests/fuzz/answers.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/draft.h"

#include <stdlib.h>

#define MATRIX "[[1.5,-2,0,4],[3,0.25,-1,2],[0,7,5,-3],[2,1,6,0.5],[-4,8,1,1],[9,2,-5,3]]"
#define BLOCK "[[[1,2,3],[4,5,6]],[[9,8,7],[0,255,128]]]"

static const char *const writes[] = {
    "PUT /variables/x\n\n" MATRIX,
    "PUT /variables/y\n\n[1,-2,3.5,0,5,6]",
    "PUT /variables/v\n\n[0.5,1,-1,2,3,5,8,-13,21,0,1,2]",
    "PUT /variables/gaps\n\n[[1,NaN,0,4],[NaN,2,-1,Infinity]]",
    "PUT /variables/ids?dtype=int64\n\n[0,0,1,2,2,3]",
    "PUT /variables/labels?dtype=int64\n\n[2,0,1,0,4,3]",
    "PUT /variables/vectors?dtype=float32\n\n" MATRIX,
    "PUT /variables/query?dtype=float32\n\n[1,0,-1,2]",
    "PUT /variables/photo?dtype=uint8\n\n" BLOCK,
    "PUT /variables/cube?dtype=float32\n\n" BLOCK,
    "PUT /variables/counts?dtype=int8\n\n[[1,-128,0],[127,5,-7]]",
    "PUT /variables/spd\n\n[[2,1],[1,3]]",
};

void fuzz(Text input) {
    static Storage storage; /* kept until a program writes to it */
    if (!storage.store) {
        open_storage(&storage);
        for (size_t i = 0; i < COUNT_OF(writes); i++)
            INSIST(try_request(&storage, text_of(writes[i])), "%s", writes[i]);
    }
    Draft request = {0};
    draft_splice(&request, 0, 0, text_of("POST /run\nContent-Type: text/x-python\n\n"));
    draft_splice(&request, request.length, 0, input);
    finish_input(&storage, try_request(&storage, draft_text(&request)));
    free(request.bytes);
}
