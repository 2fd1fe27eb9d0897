#include "core/ops/catalogue.h"

const Family scans_family = {"Scans", NULL, 0};
