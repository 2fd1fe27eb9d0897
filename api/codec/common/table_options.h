/* What a client may say about the columns of a table that it sends. */
#pragma once

#include "core/tensor/columns.h"

/* Bits, so that a set can hold the orders that are still possible. */
typedef enum DateOrder { ORDER_DMY = 1, ORDER_MDY = 2, ORDER_YMD = 4, ANY_ORDER = 7 } DateOrder;

/* All zeros leaves everything to the file. */
typedef struct TableOptions {
    Text dtypes; /* "zip:string,v:float32" */
    DateOrder date_order;

    /* For an append: the table's columns, whose tensors need only a dtype. The result then has just
     * their names, order, dtypes and zones. */
    const Columns *stored;
} TableOptions;
