/* Every op, by family. */
#pragma once

#include "core/op/op.h"

typedef struct Family {
    const char *title;
    const Op *ops;
    size_t count;
} Family;

/* In the order of the reference. Each is defined in the file of its name. */
#define EACH_FAMILY(X)                                                                             \
    X(reductions)                                                                                  \
    X(statistics)                                                                                  \
    X(quantiles)                                                                                   \
    X(arg_extremes)                                                                                \
    X(scans)                                                                                       \
    X(windows)                                                                                     \
    X(sorted_segments)                                                                             \
    X(unsorted_segments)                                                                           \
    X(segment_statistics)                                                                          \
    X(grouping)                                                                                    \
    X(ranges)                                                                                      \
    X(binning)                                                                                     \
    X(reshaping)                                                                                   \
    X(rearranging)                                                                                 \
    X(repeating)                                                                                   \
    X(joining)                                                                                     \
    X(indexing)                                                                                    \
    X(strided)                                                                                     \
    X(creation)                                                                                    \
    X(random)                                                                                      \
    X(arithmetic)                                                                                  \
    X(functions)                                                                                   \
    X(complex_numbers)                                                                             \
    X(logic)                                                                                       \
    X(assertions)                                                                                  \
    X(bits)                                                                                        \
    X(linear_algebra)                                                                              \
    X(factorisations)                                                                              \
    X(normalisation)                                                                               \
    X(spectra)                                                                                     \
    X(ordering)                                                                                    \
    X(images)                                                                                      \
    X(filters)                                                                                     \
    X(signals)                                                                                     \
    X(strings)                                                                                     \
    X(text)                                                                                        \
    X(times)                                                                                       \
    X(time_arithmetic)                                                                             \
    X(sparse)                                                                                      \
    X(placeholder)                                                                                 \
    X(state)

#define DECLARE_FAMILY(name) extern const Family name##_family;
EACH_FAMILY(DECLARE_FAMILY)

const Family *catalogue_family_of(const Op *op);

/* The family or the op at a position of the catalogue, or NULL past the last. */
const Family *catalogue_family(size_t position);
const Op *catalogue_op(size_t position);
