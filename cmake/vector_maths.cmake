# The library behind exp, log, sin and the like.
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET GLOBAL sleef>=3.5)
target_link_libraries(core PUBLIC PkgConfig::sleef)
foreach(isa IN LISTS ISAS)
  target_link_libraries(core_${isa} PRIVATE PkgConfig::sleef)
endforeach()
