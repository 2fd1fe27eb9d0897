# Builds the playground into the binary, with the system's copy of Chart.js.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

find_file(TENSORD_CHART_JS chart.min.js
          PATHS /usr/share /usr/local/share
          PATH_SUFFIXES javascript/chart.js
          NO_CMAKE_FIND_ROOT_PATH # it suits every architecture
          DOC "chart.min.js of Chart.js 3.9")
if(NOT EXISTS "${TENSORD_CHART_JS}")
  message(FATAL_ERROR "Chart.js 3.9 was not found: install libjs-chart.js, or pass "
                      "-DTENSORD_CHART_JS=/path/to/chart.min.js")
endif()
configure_file(${TENSORD_CHART_JS} web/chart.js COPYONLY)

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg)

set(chart_script ${CMAKE_CURRENT_BINARY_DIR}/web/tensord-chart.js)
add_custom_command(
  OUTPUT ${chart_script}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web/chart -DCHART_JS=${TENSORD_CHART_JS}
          -DOUTPUT=${chart_script} -P ${CMAKE_CURRENT_LIST_DIR}/chart_script.cmake
  DEPENDS ${web_sources} ${TENSORD_CHART_JS} ${CMAKE_CURRENT_LIST_DIR}/chart_script.cmake
  COMMENT "Bundling tensord-chart.js"
  VERBATIM)

embed_files(tensord web_files ${web_sources} ${chart_script} ${CMAKE_CURRENT_BINARY_DIR}/web/chart.js)
