#include "core/ops/catalogue.h"

const Family creation_family = {"Creation", NULL, 0};
