pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET GLOBAL zlib)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET GLOBAL spng)
pkg_check_modules(jpeg REQUIRED IMPORTED_TARGET GLOBAL libjpeg)
find_library(CSV_LIBRARY csv REQUIRED) # it has no pkg-config file

add_layer(api)
target_link_libraries(api PUBLIC core PkgConfig::jansson PkgConfig::zlib PkgConfig::isal PkgConfig::zstd
                                 PkgConfig::lz4 PkgConfig::spng PkgConfig::jpeg ${CSV_LIBRARY})
target_compile_definitions(api PRIVATE TENSORD_VERSION="${PROJECT_VERSION}")
include(openapi/files.cmake)
