#include "core/ops/catalogue.h"

const Family ordering_family = {"Ordering", NULL, 0};
