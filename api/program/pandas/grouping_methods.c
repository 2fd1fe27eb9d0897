/* groupby, resample and their kin. */
#include "api/program/pandas/families.h"

const Function grouping_methods[] = {
    {0},
};
