# server/sources/netcdf/library.c loads libnetcdf only when a file is mounted, so the build takes just
# its header and the name by which it is loaded. A package of tensord must still depend on it.
pkg_check_modules(netcdf REQUIRED netcdf>=4.8)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${pkgcfg_lib_netcdf_netcdf} OUTPUT_VARIABLE netcdf_headers)
if(NOT netcdf_headers MATCHES "SONAME +(libnetcdf\\.so\\.([0-9]+))")
  message(FATAL_ERROR "${pkgcfg_lib_netcdf_netcdf} is not a shared libnetcdf")
endif()
set(NETCDF_PACKAGE libnetcdf${CMAKE_MATCH_2} PARENT_SCOPE)
set_source_files_properties(sources/netcdf/library.c PROPERTIES
                            COMPILE_DEFINITIONS NETCDF_LIBRARY="${CMAKE_MATCH_1}")
target_include_directories(tensord SYSTEM PRIVATE ${netcdf_INCLUDE_DIRS})
