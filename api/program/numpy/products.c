#include "api/program/numpy/numpy.h"

const Function products_functions[] = {
    {0},
};
