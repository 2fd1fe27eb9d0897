#include "core/ops/catalogue.h"

const Family functions_family = {"Mathematical functions", NULL, 0};
