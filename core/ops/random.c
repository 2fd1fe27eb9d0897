#include "core/ops/catalogue.h"

const Family random_family = {"Random numbers", NULL, 0};
