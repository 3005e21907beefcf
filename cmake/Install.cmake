# Installs sources alone, so that one package suits every compiler, CUDA Toolkit and GPU.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/devsel)
configure_package_config_file(cmake/devsel-config.cmake.in devsel-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR
  NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(devsel-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig OUTPUT_VARIABLE headers_from_pc_file)
configure_file(cmake/devsel.pc.in devsel.pc @ONLY)

# pkg-config would escape the patterns' asterisks, so they go in a file.
file(CONFIGURE OUTPUT devsel.exports CONTENT "{ @devsel_exported_symbols@; };\n" @ONLY)

install(DIRECTORY include/devsel TYPE INCLUDE)
install(FILES cmake/Cuda.cmake cmake/Libraries.cmake cmake/Targets.cmake cmake/Units.cmake
  ${PROJECT_BINARY_DIR}/devsel-config.cmake ${PROJECT_BINARY_DIR}/devsel-config-version.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/devsel.pc ${PROJECT_BINARY_DIR}/devsel.exports
  DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(FILES tools/devsel_gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/devsel)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/devsel)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME devsel-${PROJECT_VERSION})
  include(CPack)
endif()
