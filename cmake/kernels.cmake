# core/base/isa.c asks the CPU for these same features. F16C, LZCNT and POPCNT come with every AVX2.
set(ISA_FLAGS_baseline "")
set(ISA_FLAGS_avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mpopcnt)
set(ISA_FLAGS_avx512 ${ISA_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(ISAS baseline avx2 avx512)
else()
  set(ISAS baseline)
endif()

# Kernels are many small loops. GCC's -O3 also clones and peels each of them, which doubles the build
# time for no speed.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT TENSORD_SANITIZE)
  set(KERNEL_FLAGS -O2 -ftree-vectorize -fvect-cost-model=dynamic -funswitch-loops)
endif()

# Makes a library of the current folder. Files under kernels/ are compiled for each instruction set.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
  set(kernels ${sources})
  list(FILTER kernels INCLUDE REGEX "^${CMAKE_CURRENT_SOURCE_DIR}/(.+/)?kernels/")
  list(REMOVE_ITEM sources ${kernels})
  add_library(${name} STATIC ${sources})
  foreach(isa IN LISTS ISAS)
    add_library(${name}_${isa} OBJECT ${kernels})
    target_compile_definitions(${name}_${isa} PRIVATE ISA=${isa})
    target_compile_options(${name}_${isa} PRIVATE ${KERNEL_FLAGS} ${ISA_FLAGS_${isa}})
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_${isa}>)
  endforeach()
endfunction()
