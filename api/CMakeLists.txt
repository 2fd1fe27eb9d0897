pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(FastFloat REQUIRED)
find_package(dragonbox REQUIRED)

add_layer(api)
target_link_libraries(api PUBLIC core PkgConfig::jansson
                      PRIVATE FastFloat::fast_float dragonbox::dragonbox)
