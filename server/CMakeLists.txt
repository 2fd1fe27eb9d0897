pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET gnutls) # which libmicrohttpd uses
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.35)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq>=14)
pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.85)
pkg_check_modules(blosc REQUIRED IMPORTED_TARGET GLOBAL blosc>=1.16)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tensord ${sources})
target_compile_definitions(tensord PRIVATE TENSORD_VERSION="${PROJECT_VERSION}")
target_link_libraries(tensord PRIVATE api PkgConfig::microhttpd PkgConfig::gnutls
                                      PkgConfig::sqlite PkgConfig::libpq
                                      PkgConfig::libcurl PkgConfig::blosc)
include(${PROJECT_SOURCE_DIR}/cmake/netcdf.cmake)
target_link_options(tensord PRIVATE LINKER:--build-id) # ETags depend on it
include(${PROJECT_SOURCE_DIR}/cmake/web.cmake)
