#include "core/ops/catalogue.h"

const Family arg_extremes_family = {"Positions of extremes", NULL, 0};
