/* min and max, for reduce_template.h. */

#define EXTREME min
#define BEATS <
#define IDENTITY HIGHEST
#include "core/kernels/reduce/reduce_extreme.h"

#define EXTREME max
#define BEATS >
#define IDENTITY LOWEST
#include "core/kernels/reduce/reduce_extreme.h"
