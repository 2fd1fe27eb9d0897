/* JSON's scalars as the cells of a column. */
#pragma once

#include "api/codec/table/draft.h"
#include "api/codec/table/unescaping.h"

/* A set of what a column's tokens are. Null is nothing. */
typedef unsigned TokenKinds;

/* Sets the cell that a checked token stands for, and adds to `kinds`. */
bool token_to_cell(Text token, Unescaping *unescaping, Text *cell, TokenKinds *kinds);

/* Sets the column's guesses, or refuses a mixture that no dtype is given for. */
bool guess_by_tokens(const Draft *draft, DraftColumn *column, TokenKinds kinds);
