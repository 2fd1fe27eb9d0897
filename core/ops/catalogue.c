#include "core/ops/catalogue.h"

#define FAMILY_ADDRESS(name) &name##_family,
static const Family *const families[] = {EACH_FAMILY(FAMILY_ADDRESS) NULL};

const Family *catalogue_family(size_t position) {
    return families[min_size(position, COUNT_OF(families) - 1)];
}

const Op *catalogue_op(size_t position) {
    for (const Family *const *family = families; *family; position -= (*family++)->count)
        if (position < (*family)->count)
            return &(*family)->ops[position];
    return NULL;
}

const Family *catalogue_family_of(const Op *op) {
    for (const Family *const *family = families; *family; family++)
        for (size_t i = 0; i < (*family)->count; i++)
            if (op == &(*family)->ops[i])
                return *family;
    return NULL;
}
