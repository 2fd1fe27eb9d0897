#include "core/ops/catalogue.h"

const Family arithmetic_family = {"Arithmetic", NULL, 0};
