# What `cmake --install` puts in place, and what `cpack` packs. Nothing installed holds its own prefix, so a
# tarball works wherever it is unpacked.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries go, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hone)
install(TARGETS hone_static hone_shared EXPORT hone INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hone ${PROJECT_BINARY_DIR}/include/hone TYPE INCLUDE)
install(EXPORT hone NAMESPACE hone:: FILE honeConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(honeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/honeConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/hone RENAME copyright)

file(RELATIVE_PATH includes_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/hone.pc.in hone.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hone.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(HONE_CLI)
  install(TARGETS hone)
  install(FILES packaging/hone.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES packaging/hone.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME hone)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The hone project")
  set(CPACK_PACKAGE_DESCRIPTION "The hone program, and the library with its headers.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "z3, cvc5")
  include(CPack)
endif()
