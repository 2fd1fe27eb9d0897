find_package(FastFloat REQUIRED)
find_package(dragonbox REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

add_layer(core)
target_link_libraries(core PUBLIC Threads::Threads m
                      PRIVATE FastFloat::fast_float dragonbox::dragonbox ${CCTZ_LIBRARY})
include(${PROJECT_SOURCE_DIR}/cmake/vector_maths.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/blas.cmake)

# A run copies descriptions of tensors for every node. GCC would do so with `rep movs`, which is slow
# to start: a long chain of small ops takes a fifth longer.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND "avx2" IN_LIST ISAS)
  set_source_files_properties(graph/call.c graph/run.c tensor/tensor.c PROPERTIES
                              COMPILE_OPTIONS -mstringop-strategy=libcall)
endif()
