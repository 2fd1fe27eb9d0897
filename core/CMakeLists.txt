add_layer(core)
target_link_libraries(core PUBLIC Threads::Threads m)
include(${PROJECT_SOURCE_DIR}/cmake/vector_maths.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/blas.cmake)
