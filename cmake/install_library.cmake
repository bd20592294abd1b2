# Installs the headers and the CMake package. The Python package has them too.
include(CMakePackageConfigHelpers)

# The package goes into DATA_DIRECTORY/cmake/cuload.
function(cuload_install_library version data_directory)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(package "${data_directory}/cmake/cuload")
  install(DIRECTORY "${here}/../include/cuload" DESTINATION include)
  install(TARGETS cuload EXPORT cuload)
  install(EXPORT cuload NAMESPACE cuload:: FILE cuload-targets.cmake DESTINATION "${package}")

  # Every release keeps the API of those before it.
  write_basic_package_version_file(cuload-config-version.cmake
    VERSION ${version} COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/cuload-config-version.cmake" DESTINATION "${package}")
  foreach(file IN ITEMS compiled.cpp cuload-config.cmake cuload_api.cmake cuload_find.cmake
                        cuload_link_stubs.cmake cuload_tool.cmake hide_symbols.map)
    install(FILES "${here}/${file}" DESTINATION "${package}")
  endforeach()
  install(DIRECTORY "${here}/../src" DESTINATION "${package}")  # a project builds what it uses of these
endfunction()
