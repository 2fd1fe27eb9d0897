/* PUT and POST /tables/NAME. The body is decoded only by the answering stage, since the stored
 * columns decide how an append's is read. */
#pragma once

#include "api/pipeline/exchange.h"

Handler bind_table_replacement, answer_table_replacement;
Handler bind_table_append, answer_table_append;

/* POST /preview reads a file as a replacement would, and stores nothing. */
Handler bind_table_preview, answer_table_preview;
