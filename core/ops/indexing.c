#include "core/ops/catalogue.h"

const Family indexing_family = {"Indexing", NULL, 0};
