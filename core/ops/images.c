#include "core/ops/catalogue.h"

const Family images_family = {"Images", NULL, 0};
