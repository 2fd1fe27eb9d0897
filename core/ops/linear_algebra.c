#include "core/ops/catalogue.h"

const Family linear_algebra_family = {"Linear algebra", NULL, 0};
