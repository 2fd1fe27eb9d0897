# The library behind matrix products. core/drivers/linalg/blas.c loads it when a product first needs it, so the
# build takes only its header. A package of tensord must still depend on it.
pkg_check_modules(openblas REQUIRED openblas)
target_include_directories(core SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})
target_link_libraries(core PUBLIC ${CMAKE_DL_LIBS})
