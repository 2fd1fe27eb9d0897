#include "core/ops/catalogue.h"

const Family statistics_family = {"Statistics", NULL, 0};
