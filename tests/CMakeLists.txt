add_executable(bench_bandwidth EXCLUDE_FROM_ALL bench/bandwidth.c)
target_link_libraries(bench_bandwidth PRIVATE core)

# It must be as fast as the machine that builds it can be, and its bits do not matter.
add_library(bare_loops MODULE EXCLUDE_FROM_ALL bench/bare_loops.c)
target_compile_options(bare_loops PRIVATE -march=native -ffp-contract=fast)
target_link_libraries(bare_loops PRIVATE Threads::Threads)
set_target_properties(bare_loops PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The server builds without what the tests need. Then one test fails, to say what is missing.
function(add_missing_test name need)
  message(STATUS "The ${name} tests need ${need}")
  add_test(NAME ${name} COMMAND sh -c "echo 'These tests need ${need}.'; exit 1")
endfunction()

# A new build folder knows no test's time. These start first, so that none is left to run alone.
set(long_tests api core faults test_backlog test_fairness test_limits test_overload test_postgresql
               test_postgresql_connecting test_postgresql_suite test_replicas test_variables test_watch)
set(long_tests ${long_tests} PARENT_SCOPE)

function(set_up_test name)
  if(name IN_LIST long_tests)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TENSORD=$<TARGET_FILE:tensord> TIMEOUT 1200
                                          LABELS "${ARGN}")
endfunction()

# Makes the binary test_NAME of a folder's files, linked against the libraries that follow.
function(add_c_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(test_${name} support/check.c ${sources})
  target_link_libraries(test_${name} PRIVATE support ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_up_test(${name} c)
endfunction()

pkg_check_modules(cunit IMPORTED_TARGET cunit)
pkg_check_modules(curl IMPORTED_TARGET libcurl)
if(cunit_FOUND AND curl_FOUND)
  # Test code runs briefly, so optimising it harder would cost more time than it saves.
  add_compile_options(-O1)
  file(GLOB sources CONFIGURE_DEPENDS support/*.c)
  list(FILTER sources EXCLUDE REGEX "/check\\.c$")
  add_library(support STATIC ${sources})
  target_link_libraries(support PUBLIC core PkgConfig::cunit PkgConfig::jansson)

  add_executable(example_client EXCLUDE_FROM_ALL ../examples/clients/mean.c) # for the linter
  target_link_libraries(example_client PRIVATE PkgConfig::curl PkgConfig::jansson)

  add_c_test(core unit/core)
  add_c_test(api unit/api api)
  add_c_test(server unit/server)
  target_sources(test_server PRIVATE ../server/config/machine.c ../server/store/sqlite/record_cache.c)
  add_c_test(http protocol/http PkgConfig::curl)
  add_dependencies(test_http tensord)
  target_compile_definitions(test_http PRIVATE TENSORD_VERSION="${PROJECT_VERSION}"
                             TENSORD_BINARY="$<TARGET_FILE:tensord>")
  if(TENSORD_SANITIZE)
    target_compile_definitions(test_http PRIVATE IS_SANITIZED)
  endif()
else()
  add_missing_test(c "CUnit and libcurl")
endif()

# Debian's NumPy belongs to the system's Python, which another one on the PATH may hide.
set(python "")
foreach(candidate /usr/bin/python3 python3)
  if(NOT python)
    execute_process(COMMAND ${candidate} -B -c "import numpy" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(python ${candidate})
    endif()
  endif()
endforeach()
if(NOT python)
  set(python python3) # the tests that need no NumPy still pass
endif()

# The other folders with test_*.py need more tools, so ./dev runs them itself.
set(subjects docs formats graphs operating ops programs protocol sources store tools)
list(TRANSFORM subjects APPEND /test_*.py OUTPUT_VARIABLE patterns)
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND ${python} -B -m unittest ${script}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  if(name MATCHES "^test_numpy_")
    set_up_test(${name} numpy)
  else()
    set_up_test(${name} python)
  endif()
endforeach()
