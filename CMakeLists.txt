cmake_minimum_required(VERSION 3.18)
project(tensord VERSION 0.2.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(TENSORD_STRICT "Treat warnings as errors" OFF)
set(TENSORD_SANITIZE "" CACHE STRING "A value for -fsanitize, such as address,undefined")

include(cmake/flags.cmake)
include(cmake/kernels.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# server -> api -> core, and never back. The unit tests link each layer without those above it.
add_subdirectory(core)
add_subdirectory(api)
add_subdirectory(server)
include(cmake/packaging.cmake)

enable_testing()
add_subdirectory(tests)
add_subdirectory(tests/fuzz)
add_subdirectory(tests/faults)
