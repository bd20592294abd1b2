# The install rules, the package config, the pkg-config file and the archive.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(cuload_config_directory "${CMAKE_INSTALL_DATADIR}/cmake/cuload")
install(DIRECTORY include/cuload DESTINATION include)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/cuload")
install(TARGETS cuload EXPORT cuload)
install(EXPORT cuload NAMESPACE cuload:: FILE cuload-targets.cmake DESTINATION "${cuload_config_directory}")
if(TARGET cuload_cli)
  install(TARGETS cuload_cli)
endif()
if(TARGET cuload_audit)
  install(TARGETS cuload_audit LIBRARY DESTINATION lib/cuload)  # where the command looks for it
endif()

# Every release keeps the API of those before it.
write_basic_package_version_file(cuload-config-version.cmake
  VERSION ${cuload_version} COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cuload-config-version.cmake"
              cmake/compiled.cpp
              cmake/cuload-config.cmake
              cmake/cuload_api.cmake
              cmake/cuload_find.cmake
              cmake/cuload_link_stubs.cmake
              cmake/cuload_tool.cmake
              cmake/hide_symbols.map
        DESTINATION "${cuload_config_directory}")
install(DIRECTORY src DESTINATION "${cuload_config_directory}")  # a project builds what it uses of these

file(RELATIVE_PATH cuload_to_prefix "/${CMAKE_INSTALL_DATADIR}/pkgconfig" /)
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE cuload_libraries)
configure_file(cmake/cuload.pc.in cuload.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cuload.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
