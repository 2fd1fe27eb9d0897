find_package(FastFloat REQUIRED)
find_package(dragonbox REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

add_layer(core)
target_link_libraries(core PUBLIC Threads::Threads m
                      PRIVATE FastFloat::fast_float dragonbox::dragonbox ${CCTZ_LIBRARY})
include(${PROJECT_SOURCE_DIR}/cmake/vector_maths.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/blas.cmake)
