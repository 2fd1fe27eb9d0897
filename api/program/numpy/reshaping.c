#include "api/program/numpy/numpy.h"

const Function reshaping_functions[] = {
    {0},
};
