#include "core/ops/catalogue.h"

const Family joining_family = {"Joining and splitting", NULL, 0};
