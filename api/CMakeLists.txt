pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET GLOBAL zlib)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)

add_layer(api)
target_link_libraries(api PUBLIC core PkgConfig::jansson PkgConfig::zlib PkgConfig::deflate)
target_compile_definitions(api PRIVATE TENSORD_VERSION="${PROJECT_VERSION}")
include(openapi/files.cmake)
