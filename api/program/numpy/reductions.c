#include "api/program/numpy/numpy.h"

const Function reductions_functions[] = {
    {0},
};
