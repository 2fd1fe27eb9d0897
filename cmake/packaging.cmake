# cmake --install, and the .deb.
include(GNUInstallDirs)

install(TARGETS tensord)
install(FILES config/tensord.service DESTINATION lib/systemd/system)

# Laid out as in the repository, so that the manual's links between these still lead somewhere.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(FILES config/tensord.json config/alerts.yml config/tensord.service
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/config)

# Only the package writes to /etc, since dpkg keeps an operator's edits and cmake --install would not.
set(debian ${PROJECT_SOURCE_DIR}/config/debian)
install(FILES ${debian}/tensord.json DESTINATION /etc/tensord COMPONENT etc EXCLUDE_FROM_ALL)
install(FILES ${debian}/environment DESTINATION /etc/tensord COMPONENT etc EXCLUDE_FROM_ALL
        PERMISSIONS OWNER_READ OWNER_WRITE)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} tensord ALL /
                                 ${PROJECT_BINARY_DIR} tensord etc /)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tensord project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tensor operations over HTTP")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A server that computes means, reshapes, matrix products and the like on posted
arrays, and keeps variables and graphs in SQLite or PostgreSQL.")
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The server loads OpenBLAS and libnetcdf at run time, where dpkg-shlibdeps cannot see them. Its
# threads call OpenBLAS at once, which the serial build does not allow.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0-pthread | libopenblas0-openmp, ${NETCDF_PACKAGE}, tzdata")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${debian}/conffiles ${debian}/postinst ${debian}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS # whatever the builder's umask
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
