#include "core/ops/catalogue.h"

const Family state_family = {"State", NULL, 0};
