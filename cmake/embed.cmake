# embed_files(TARGET SYMBOL FILE...)
#
# Gives the target a source that defines `const WebFile SYMBOL[]` (api/http/web_file.h): each file,
# then one with no name. A file's name is its path below the last folder called web, if it is in one.
# The source is written by this same file, run as a script, so a cross build needs no program of its
# own.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  include_guard(GLOBAL)

  function(embed_files target symbol)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    set(paths "")
    foreach(file IN LISTS ARGN)
      get_filename_component(path "${file}" ABSOLUTE)
      list(APPEND paths "${path}")
    endforeach()
    add_custom_command(
      OUTPUT ${source}
      COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DSOURCE=${source} "-DPATHS=${paths}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${symbol}"
      VERBATIM)
    target_sources(${target} PRIVATE ${source})
  endfunction()

  return()
endif()

# Arrays, since C promises no string literal longer than 4,095 bytes. Each ends with a NUL.
file(WRITE ${SOURCE} "#include \"api/http/web_file.h\"\n")
string(REPEAT "." 64 line)
set(entries "")
foreach(path IN LISTS PATHS)
  get_filename_component(name "${path}" NAME)
  if(path MATCHES ".*/web/(.*)")
    set(name "${CMAKE_MATCH_1}")
  endif()
  string(MAKE_C_IDENTIFIER "bytes_of_${name}" array)
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "${line}" "\\0\n" bytes "${bytes}")
  string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${bytes}")
  file(APPEND ${SOURCE} "static const unsigned char ${array}[] = {\n${bytes}0};\n")
  string(APPEND entries "{\"${name}\", {(const char *)${array}, sizeof ${array} - 1}},\n")
endforeach()
file(APPEND ${SOURCE} "const WebFile ${SYMBOL}[] = {\n${entries}{0}};\n")
