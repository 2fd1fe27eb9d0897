#include "core/tensor/broadcast.h"

bool shape_broadcast(Shape *result, const Shape *a, const Shape *b) {
    Shape both = {.rank = a->rank > b->rank ? a->rank : b->rank};
    for (int back = 1; back <= both.rank; back++) {
        int64_t x = dim_from_end(a, back), y = dim_from_end(b, back);
        if (x != 1 && y != 1 && !dim_agrees(x, y))
            return false;
        /* An unknown dimension must turn out to be 1 or the same as its partner. */
        both.dims[both.rank - back] = x == 1 || (x == UNKNOWN && y != 1) ? y : x;
    }
    *result = both;
    return true;
}

bool shape_broadcasts_to(const Shape *from, const Shape *to) {
    for (int back = 1; back <= from->rank; back++) {
        int64_t dim = dim_from_end(from, back);
        if (back > to->rank || (dim != 1 && !dim_agrees(dim, dim_from_end(to, back))))
            return false;
    }
    return true;
}
