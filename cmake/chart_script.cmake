# cmake -DFOLDER=server/web/chart -DCHART_JS=chart.min.js -DOUTPUT=tensord-chart.js -P THIS_FILE
#
# Joins element.js, the modules that it imports, their styles and Chart.js into one classic script,
# which any page may load and which defines no global name. Each module becomes a function that gives
# its exports. So these modules may only `import { a, b } from "./path.js"`, in no cycle, and
# `export` a function, a class or a const.

function(append_module path)
  get_property(appended GLOBAL PROPERTY appended)
  list(FIND appended ${path} position)
  if(position GREATER -1)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY appended ${path})

  file(READ ${FOLDER}/${path} text)
  get_filename_component(folder ${FOLDER}/${path} DIRECTORY)
  while(text MATCHES "\nimport ({[^}]*}) from \"([^\"]+)\"")
    file(RELATIVE_PATH imported ${FOLDER} ${folder}/${CMAKE_MATCH_2})
    string(REPLACE "${CMAKE_MATCH_0}" "\nconst ${CMAKE_MATCH_1} = modules[\"${imported}\"]" text "${text}")
    append_module(${imported})
  endwhile()

  string(REGEX MATCHALL "\nexport (async )?[a-z]+\\*? [A-Za-z0-9_]+" exports "${text}")
  list(TRANSFORM exports REPLACE ".* " "")
  list(JOIN exports ", " exports)
  string(REPLACE "\nexport " "\n" text "${text}")
  file(APPEND ${OUTPUT} "modules[\"${path}\"] = (() => {\n${text}return { ${exports} };\n})();\n\n")
endfunction()

file(READ ${CHART_JS} chart_js)
file(READ ${FOLDER}/plot.css plot_css)
file(READ ${FOLDER}/element.css element_css)

# Chart.js sets window.Chart even as a CommonJS module, so the page's own is put back.
file(WRITE ${OUTPUT} "// <tensord-chart>: a stored graph's result, drawn live.
(() => {
\"use strict\";
if (customElements.get(\"tensord-chart\")) return;
const Chart = ((module, exports) => {
const [hadOwn, own] = [\"Chart\" in window, window.Chart];
${chart_js}
if (hadOwn) window.Chart = own;
else delete window.Chart;
return module.exports;
})({}, {});
const ELEMENT_CSS = String.raw`${plot_css}${element_css}`;
const modules = {};

")
append_module(element.js)
file(APPEND ${OUTPUT} "})();\n")
