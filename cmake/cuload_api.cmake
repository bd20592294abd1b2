# What a project gets beside the target cuload::cuload, whether cuload is installed or a subproject.

if(CULOAD_NAMESPACE)
  get_target_property(cuload_target cuload::cuload NAME)  # of a subproject, an alias's own target
  target_compile_definitions(${cuload_target} INTERFACE CULOAD_NAMESPACE=${CULOAD_NAMESPACE})
endif()

# Compiled mode. It is built only if something links it.
if(CMAKE_CXX_COMPILER_LOADED AND NOT TARGET cuload_compiled)
  add_library(cuload_compiled STATIC EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/compiled.cpp")
  add_library(cuload::compiled ALIAS cuload_compiled)
  target_link_libraries(cuload_compiled PUBLIC cuload::cuload)
  target_compile_definitions(cuload_compiled PUBLIC CULOAD_COMPILED)
  set_target_properties(cuload_compiled PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/cuload_catalog.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_names.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_locations.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_inspect.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_versions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_headers.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_find_library.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_link_stubs.cmake")
