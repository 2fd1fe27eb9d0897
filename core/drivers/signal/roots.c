#include "core/drivers/signal/roots.h"

#include <math.h>

/* Up to this order, every root is in the coarse table. */
enum { SMALL_ORDER = 128 };

/* The root less `offset`. Whole quarter turns are taken out first, so that they are exact. */
static Complex128 precise_root(size_t power, size_t order, int offset) {
    size_t quarters = (4 * power + order / 2) / order;
    long double rest = (long double)(4 * power) - (long double)(quarters * order);
    long double angle = -M_PI_2l * rest / (long double)order;
    long double real = cosl(angle), imag = sinl(angle);
    for (; quarters > 0; quarters--) {
        long double turned = -real;
        real = imag;
        imag = turned;
    }
    return (Complex128){(double)(real - offset), (double)imag};
}

bool roots_prepare(Task *task, size_t order, Roots *roots) {
    int shift = order <= SMALL_ORDER ? 0 : (64 - __builtin_clzll(order)) / 2;
    size_t fine_count = (size_t)1 << shift, coarse_count = divide_up(order, fine_count);
    Complex128 *tables = task_allocate(task, coarse_count + fine_count, sizeof *tables);
    if (!tables)
        return false;
    *roots = (Roots){shift, tables, tables + coarse_count};
    for (size_t i = 0; i < coarse_count; i++)
        roots->coarse[i] = precise_root(i << shift, order, 0);
    for (size_t i = 0; i < fine_count; i++)
        roots->fine[i] = precise_root(i, order, 1);
    return true;
}
