# Requests written as text, and a store to send them to. The test of failed allocations shares it.
pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3)
file(GLOB store CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/server/store/sqlite/*.c)
add_library(script STATIC EXCLUDE_FROM_ALL script.c ${store})
target_link_libraries(script PUBLIC api PkgConfig::sqlite3)

# The fuzzers share the AddressSanitizer build, so that they cost no build of their own.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR NOT TENSORD_SANITIZE MATCHES "address")
  return()
endif()

# Tracing comparisons slows every test, so only the API does it. The ops' kernels, whose paths
# depend little on the input, are sanitised but do not guide the search.
target_compile_options(api PRIVATE -fsanitize=fuzzer-no-link)
foreach(target core api_baseline api_avx2)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link
                                             -fno-sanitize-coverage=trace-cmp)
  endif()
endforeach()

add_custom_target(fuzzers DEPENDS tensord)
foreach(name json formats request program csv table image gzip zarr)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.c answers.c files.c fuzz.c
                                                ../support/draft.c)
  target_link_libraries(fuzz_${name} PRIVATE script)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

set(parsers auth/access.c auth/key.c auth/key_line.c auth/keys.c auth/origins.c
            config/setting_values.c config/text_file.c)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/server/)
target_sources(fuzz_formats PRIVATE ${parsers})
set_source_files_properties(${parsers} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)

# zarr.c serves its input in the place of a folder.
file(GLOB_RECURSE zarr CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/server/sources/*.c)
list(FILTER zarr INCLUDE REGEX "/server/sources/(chunks|fetch|zarr)/")
list(FILTER zarr EXCLUDE REGEX "/folder\\.c$")
target_sources(fuzz_zarr PRIVATE ${zarr})
target_link_libraries(fuzz_zarr PRIVATE PkgConfig::libcurl PkgConfig::blosc)
set_source_files_properties(${zarr} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
