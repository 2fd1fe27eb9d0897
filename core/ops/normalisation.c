#include "core/ops/catalogue.h"

const Family normalisation_family = {"Normalisation", NULL, 0};
