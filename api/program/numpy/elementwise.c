#include "api/program/numpy/numpy.h"

const Function elementwise_functions[] = {
    {0},
};
