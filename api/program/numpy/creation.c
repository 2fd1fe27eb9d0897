#include "api/program/numpy/numpy.h"

const Function creation_functions[] = {
    {0},
};
