#include "core/ops/catalogue.h"

const Family logic_family = {"Comparison and logic", NULL, 0};
