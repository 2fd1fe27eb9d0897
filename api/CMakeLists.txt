pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_layer(api)
target_link_libraries(api PUBLIC core PkgConfig::jansson)
