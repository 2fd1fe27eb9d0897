#include "core/ops/catalogue.h"

const Family strings_family = {"Strings", NULL, 0};
