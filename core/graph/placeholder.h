/* The ops that pass a value on unchanged, which a graph must know by sight. */
#pragma once

#include "core/op/op.h"

/* A feed takes the place of the default. */
enum { PLACEHOLDER_VALUE, PLACEHOLDER_SHAPE };
extern const Op placeholder_op;

/* A node that is only another name for its one argument. It is not in the catalogue. */
extern const Op alias_op;
