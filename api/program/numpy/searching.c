#include "api/program/numpy/numpy.h"

const Function searching_functions[] = {
    {0},
};
