#include "core/ops/catalogue.h"

const Family unsorted_segments_family = {"Unsorted and sparse segments", NULL, 0};
