# The library behind exp, log, sin and the like.
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET GLOBAL sleef>=3.5)
target_link_libraries(core PUBLIC PkgConfig::sleef)
foreach(isa IN LISTS ISAS)
  target_link_libraries(core_${isa} PRIVATE PkgConfig::sleef)
endforeach()

# GCC would copy a series for each outcome of the conditions before it, and then vectorise all the
# copies or none.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(kernels/elementwise/functions.c PROPERTIES
                              COMPILE_OPTIONS "-fno-thread-jumps;-fno-tree-pre")
  # Its loops are a few vectors long, so counting them is a tenth of its time.
  set_source_files_properties(kernels/reduce/softmax.c PROPERTIES COMPILE_OPTIONS -funroll-loops)
endif()
