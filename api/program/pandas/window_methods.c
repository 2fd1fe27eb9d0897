/* The methods that run along rows. */
#include "api/program/pandas/families.h"

const Function window_methods[] = {
    {0},
};
