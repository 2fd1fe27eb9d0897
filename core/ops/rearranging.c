#include "core/ops/catalogue.h"

const Family rearranging_family = {"Rearranging", NULL, 0};
