# Builds the playground into the binary, with the system's copies of Chart.js and CodeMirror.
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

find_path(TENSORD_CODEMIRROR lib/codemirror.js
          PATHS /usr/share /usr/local/share
          PATH_SUFFIXES javascript/codemirror
          NO_CMAKE_FIND_ROOT_PATH
          DOC "The folder of CodeMirror 5")
if(NOT EXISTS "${TENSORD_CODEMIRROR}/lib/codemirror.js")
  message(FATAL_ERROR "CodeMirror 5 was not found: install libjs-codemirror, or pass "
                      "-DTENSORD_CODEMIRROR=/path/to/codemirror")
endif()

# Joins some of CodeMirror's files into one of the playground's.
function(join_codemirror name)
  list(TRANSFORM ARGN PREPEND "${TENSORD_CODEMIRROR}/" OUTPUT_VARIABLE parts)
  add_custom_command(OUTPUT web/${name} COMMAND cat ${parts} > web/${name} DEPENDS ${parts})
endfunction()
join_codemirror(codemirror.css lib/codemirror.css addon/hint/show-hint.css)
join_codemirror(codemirror.js lib/codemirror.js mode/python/python.js addon/hint/show-hint.js
                addon/edit/matchbrackets.js addon/edit/closebrackets.js addon/comment/comment.js
                addon/display/placeholder.js)

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS web/*.html web/*.css web/*.js web/*.svg)

set(chart_script ${CMAKE_CURRENT_BINARY_DIR}/web/tensord-chart.js)
add_custom_command(
  OUTPUT ${chart_script}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web/chart -DCHART_JS=${TENSORD_CHART_JS}
          -DOUTPUT=${chart_script} -P ${CMAKE_CURRENT_LIST_DIR}/chart_script.cmake
  DEPENDS ${web_sources} ${TENSORD_CHART_JS} ${CMAKE_CURRENT_LIST_DIR}/chart_script.cmake
  COMMENT "Bundling tensord-chart.js"
  VERBATIM)

set(libraries chart.js tensord-chart.js codemirror.js codemirror.css)
list(TRANSFORM libraries PREPEND ${CMAKE_CURRENT_BINARY_DIR}/web/)
embed_files(tensord web_files ${web_sources} ${libraries})
