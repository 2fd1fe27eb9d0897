/* Includes the header named by TEMPLATE once for each numeric dtype. See typed.h. */
#include "core/kernels/common/typed.h"

#define TYPE int8
#include TEMPLATE
#undef TYPE

#define TYPE int16
#include TEMPLATE
#undef TYPE

#define TYPE int32
#include TEMPLATE
#undef TYPE

#define TYPE int64
#include TEMPLATE
#undef TYPE

#define TYPE uint8
#include TEMPLATE
#undef TYPE

#define TYPE uint16
#include TEMPLATE
#undef TYPE

#define TYPE uint32
#include TEMPLATE
#undef TYPE

#define TYPE uint64
#include TEMPLATE
#undef TYPE

#define TYPE float16
#include TEMPLATE
#undef TYPE

#define TYPE bfloat16
#include TEMPLATE
#undef TYPE

#define TYPE float32
#include TEMPLATE
#undef TYPE

#define TYPE float64
#include TEMPLATE
#undef TYPE

#undef TEMPLATE
