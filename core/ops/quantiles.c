#include "core/ops/catalogue.h"

const Family quantiles_family = {"Quantiles", NULL, 0};
