#include "core/ops/catalogue.h"

const Family sparse_family = {"Sparse tensors", NULL, 0};
