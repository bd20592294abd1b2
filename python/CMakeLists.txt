# The Python package's extension module. pip builds this, by way of ../pyproject.toml.
cmake_minimum_required(VERSION 3.21)
project(cuload_python LANGUAGES CXX)

find_package(Python COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(FATAL_ERROR "cuload needs Python's C headers. Install them, and run pip again:\n"
    "  apt-get install python3-dev    # Debian, Ubuntu\n"
    "  dnf install python3-devel      # Fedora, RHEL")
endif()
find_package(nanobind CONFIG REQUIRED)

set(CULOAD_CLI ON)
add_subdirectory(.. cuload EXCLUDE_FROM_ALL)

# The library, the doctor and the command share most of their code. As one translation unit, for
# size, they take a third of the time to compile, and the module has one copy of that code.
get_target_property(command_sources cuload_commands SOURCES)
list(TRANSFORM command_sources PREPEND "${cuload_SOURCE_DIR}/cli/" REGEX "^(watch/)?[a-z_]+\\.cpp$")
set(apart ${command_sources})
list(FILTER apart INCLUDE REGEX "(command_line|_posix|_windows)\\.cpp$")
set_source_files_properties(${apart} core.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
nanobind_add_module(_core STABLE_ABI
  ../cmake/compiled.cpp ../src/doctor/doctor.cpp ../src/advice/at_start.cpp ${command_sources} core.cpp)
target_compile_definitions(_core PRIVATE CULOAD_COMPILED)
target_include_directories(_core PRIVATE ../cli ../src)
target_link_libraries(_core PRIVATE cuload::cuload cuload_cli11 cuload_json cuload_warnings)

# nanobind's headers count as system headers, so that cuload's warning flags leave them alone.
set(nanobind nanobind-static)
if(TARGET nanobind-static-abi3)
  set(nanobind nanobind-static-abi3)
endif()
get_target_property(nanobind_includes ${nanobind} INTERFACE_INCLUDE_DIRECTORIES)
set_target_properties(${nanobind} PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${nanobind_includes}")
set_target_properties(_core ${nanobind} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# cuload is imported before a framework, and must not choose that framework's libstdc++ for it.
# Nor may a manylinux wheel need a recent one.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(CheckLinkerFlag)
  set(own_runtime -static-libstdc++ LINKER:--exclude-libs,ALL)
  check_linker_flag(CXX "${own_runtime}" CULOAD_HAS_STATIC_RUNTIME)
  if(CULOAD_HAS_STATIC_RUNTIME)
    target_link_options(_core PRIVATE ${own_runtime})
  endif()
endif()

install(TARGETS _core LIBRARY DESTINATION .)
if(TARGET cuload_audit)
  add_dependencies(_core cuload_audit)
  install(TARGETS cuload_audit LIBRARY DESTINATION .)
endif()
include(../cmake/install_library.cmake)
cuload_install_library(${SKBUILD_PROJECT_VERSION} share)
install(FILES ../LICENSE DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
