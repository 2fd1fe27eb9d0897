/* Instruction sets. A kernel file is compiled once for each, with ISA defined as its name, and
 * exports one table of functions. Every set gives the same bits. */
#pragma once

#include "core/base/base.h"

typedef enum Isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

extern const char *const isa_names[ISA_COUNT];

/* Set before any task starts, to one that isa_is_supported. */
extern Isa isa_in_use;

bool isa_is_supported(Isa isa);

/* The widest set that this CPU supports. */
Isa isa_default(void);

/* In a kernel file, the name of its table: `const CastKernels THIS_ISA(cast_kernels) = {...}`. */
#define THIS_ISA(table) PASTE(table##_, ISA)

/* In a header, declares those tables, and `cast_kernels()` to return the one in use. */
#ifdef __x86_64__
#define DECLARE_KERNELS(Type, table)                                                               \
    extern const Type table##_baseline, table##_avx2, table##_avx512;                              \
    static inline const Type *table(void) {                                                        \
        return isa_in_use == ISA_AVX512 ? &table##_avx512                                          \
               : isa_in_use == ISA_AVX2 ? &table##_avx2                                            \
                                        : &table##_baseline;                                       \
    }
#else
#define DECLARE_KERNELS(Type, table)                                                               \
    extern const Type table##_baseline;                                                            \
    static inline const Type *table(void) {                                                        \
        return &table##_baseline;                                                                  \
    }
#endif
