# The install rules, the package config, the pkg-config file and the archive.
include(GNUInstallDirs)
include(cmake/install_library.cmake)

cuload_install_library(${cuload_version} "${CMAKE_INSTALL_DATADIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/cuload")
if(TARGET cuload_cli)
  install(TARGETS cuload_cli)
endif()
if(TARGET cuload_audit)
  install(TARGETS cuload_audit LIBRARY DESTINATION lib/cuload)  # where the command looks for it
endif()

file(RELATIVE_PATH cuload_to_prefix "/${CMAKE_INSTALL_DATADIR}/pkgconfig" /)
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE cuload_libraries)
configure_file(cmake/cuload.pc.in cuload.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cuload.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
