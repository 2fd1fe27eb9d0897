#include "core/ops/catalogue.h"

const Family binning_family = {"Binning", NULL, 0};
