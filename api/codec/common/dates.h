/* Dates and times as people save them: 2024/03/31, 31.03.2024, 3/31/24 2:05 PM, 31 Mar 2024. */
#pragma once

#include "api/codec/common/table_options.h"
#include "core/tensor/time.h"

typedef struct Date {
    WrittenTime time;  /* in the first of `orders` that is allowed, if any is */
    DateOrder orders;  /* in which it is a valid date. Every one, if it shows its own order. */
    bool is_ambiguous; /* two allowed orders give different days */
} Date;

/* False unless the whole text is a date in some order, with or without a time of day. */
bool date_scan(Text text, DateOrder allowed, Date *date);

static inline bool is_date(Text text) {
    return date_scan(text, ANY_ORDER, &(Date){0});
}
