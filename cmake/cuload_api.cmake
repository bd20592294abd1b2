# What a project gets beside the target cuload::cuload, whether cuload is installed or a subproject.

if(CULOAD_NAMESPACE)
  get_target_property(cuload_target cuload::cuload NAME)  # of a subproject, an alias's own target
  target_compile_definitions(${cuload_target} INTERFACE CULOAD_NAMESPACE=${CULOAD_NAMESPACE})
endif()

# Keeps all of the static library TARGET out of its user's exports, even the standard library's
# instantiations, which -fvisibility=hidden leaves alone.
function(_cuload_hide_archive target)
  if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()  # other drivers may refuse the option, as zig's does
  endif()
  target_link_options(${target} INTERFACE "LINKER:--exclude-libs=$<TARGET_FILE_NAME:${target}>")
endfunction()

# A static library of cuload's. It is built only if something links it.
function(_cuload_add_library name)
  add_library(cuload_${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  add_library(cuload::${name} ALIAS cuload_${name})
  target_link_libraries(cuload_${name} PUBLIC cuload::cuload)
  set_target_properties(cuload_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  _cuload_hide_archive(cuload_${name})
  # -O3 would add to its size, and no speed. With a section for each function, a link with
  # --gc-sections drops what the program does not call.
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    target_compile_options(cuload_${name} PRIVATE $<$<CONFIG:Release>:-O2>
      "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-ffunction-sections;-fdata-sections>")
  endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/cuload_tool.cmake")

if(CMAKE_CXX_COMPILER_LOADED AND NOT TARGET cuload_compiled)
  _cuload_add_library(compiled "${CMAKE_CURRENT_LIST_DIR}/compiled.cpp")
  target_compile_definitions(cuload_compiled PUBLIC CULOAD_COMPILED)

  # The doctor calls no function of the API, so it goes with either mode.
  _cuload_directory_with(src/doctor/doctor.cpp cuload_sources)
  string(APPEND cuload_sources /src)
  _cuload_add_library(doctor "${cuload_sources}/doctor/doctor.cpp")
  target_include_directories(cuload_doctor PRIVATE "${cuload_sources}")
  target_compile_definitions(cuload_doctor PRIVATE CULOAD_COMPILED)
  target_sources(cuload_doctor INTERFACE "${cuload_sources}/advice/at_start.cpp")
endif()

# A target of its own, since a linker takes one version script, and the project may have its own.
if(NOT TARGET cuload::hide_symbols)
  add_library(cuload::hide_symbols INTERFACE IMPORTED GLOBAL)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set_target_properties(cuload::hide_symbols PROPERTIES
      INTERFACE_LINK_OPTIONS "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/hide_symbols.map"
      INTERFACE_LINK_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/hide_symbols.map")
  endif()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/cuload_find.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cuload_link_stubs.cmake")
