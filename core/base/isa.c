#include "core/base/isa.h"

const char *const isa_names[ISA_COUNT] = {"baseline", "avx2", "avx512"};

Isa isa_in_use = ISA_BASELINE;

/* The features asked for match the compiler flags in cmake/kernels.cmake. */
bool isa_is_supported(Isa isa) {
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    if (isa == ISA_AVX2)
        return avx2;
    if (isa == ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    return isa == ISA_BASELINE;
}

Isa isa_default(void) {
    Isa best = ISA_COUNT - 1;
    while (!isa_is_supported(best))
        best--;
    return best;
}
