#include "core/tensor/dtype.h"

#include <assert.h>

#define TRAITS(name, constant, stored, ...) [constant] = {#name, sizeof(stored), __VA_ARGS__},
const DTypeTraits dtype_traits[DTYPE_COUNT] = {
    [DTYPE_UNKNOWN] = {"unknown", 1, .kserve_name = "UNKNOWN"}, EACH_DTYPE(TRAITS)};

/* Data is moved by loops for each size, which are the powers of two up to an Element's. */
#define CHECK_SIZE(name, constant, stored, ...)                                                    \
    static_assert(sizeof(Element) % sizeof(stored) == 0, #name " must divide an Element");
EACH_DTYPE(CHECK_SIZE)
static_assert(sizeof(Element) == 16, "the loops that move data stop at 16 bytes");
static_assert(DTYPE_COUNT < 8 * sizeof(DTypeSet), "a set has a bit for each dtype");

#define OR_BIT(name, constant, ...) | DTYPE_BIT(constant)
static_assert(DTYPES_SIGNED == (0 EACH_SIGNED(OR_BIT)) &&
                  DTYPES_UNSIGNED == (0 EACH_UNSIGNED(OR_BIT)) &&
                  DTYPES_HALF == (0 EACH_HALF(OR_BIT)) && DTYPES_FLOAT == (0 EACH_FLOAT(OR_BIT)) &&
                  DTYPES_COMPLEX == (0 EACH_COMPLEX(OR_BIT)) &&
                  DTYPES_TIME == (0 EACH_TIME(OR_BIT)),
              "each set is a section of the table");

DType dtype_from_name(Text name) {
    for (DType dtype = DTYPE_BOOL; dtype < DTYPE_COUNT; dtype++)
        if (text_is(name, dtype_name(dtype)))
            return dtype;
    return DTYPE_UNKNOWN;
}

Label dtype_set_label(DTypeSet set) {
    static const struct {
        DTypeSet members;
        const char *name;
    } groups[] = {
        {DTYPES_ALL, "any dtype"},
        {DTYPES_INTEGER, "an integer"},
        {DTYPES_SIGNED, "a signed integer"},
        {DTYPES_FLOAT, "a float"},
        {DTYPES_DATETIME, "a datetime64"},
        {DTYPES_TIMEDELTA, "a timedelta64"},
        {DTYPES_COMPLEX, "a complex number"},
        {DTYPES_ORDERED, "any dtype but a complex one"},
    };
    Label label = {""};
    while (set) {
        DType first = dtype_set_first(set);
        DTypeSet named = DTYPE_BIT(first);
        const char *name = dtype_name(first);
        for (size_t i = COUNT_OF(groups); i-- > 0;) {
            if (dtype_in(first, groups[i].members) && (groups[i].members & ~set) == 0) {
                named = groups[i].members;
                name = groups[i].name;
            }
        }
        set &= ~named;
        label_append(&label, "%s%s", !label.text[0] ? "" : set ? ", " : " or ", name);
    }
    return label;
}
