# The Python package's extension modules. pip builds this, by way of ../pyproject.toml.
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

# The command is a module of its own, so that `import cuload` does not pay for it.
nanobind_add_module(_core STABLE_ABI core.cpp)
nanobind_add_module(_command STABLE_ABI command.cpp)
target_link_libraries(_core PRIVATE cuload_internals cuload_warnings)
target_link_libraries(_command PRIVATE cuload_commands cuload_warnings)

# nanobind's headers count as system headers, so that cuload's warning flags leave them alone.
set(nanobind nanobind-static)
if(TARGET nanobind-static-abi3)
  set(nanobind nanobind-static-abi3)
endif()
get_target_property(nanobind_includes ${nanobind} INTERFACE_INCLUDE_DIRECTORIES)
set_target_properties(${nanobind} PROPERTIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${nanobind_includes}")

# cuload is imported before a framework, and must not choose that framework's libstdc++ for it.
# Nor may a manylinux wheel need a recent one.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(CheckLinkerFlag)
  set(own_runtime -static-libstdc++ LINKER:--exclude-libs,ALL)
  check_linker_flag(CXX "${own_runtime}" CULOAD_HAS_STATIC_RUNTIME)
  if(CULOAD_HAS_STATIC_RUNTIME)
    target_link_options(_core PRIVATE ${own_runtime})
    target_link_options(_command PRIVATE ${own_runtime})
  endif()
endif()

install(TARGETS _core _command LIBRARY DESTINATION .)
if(TARGET cuload_audit)
  install(TARGETS cuload_audit LIBRARY DESTINATION .)
endif()
include(../cmake/install_library.cmake)
cuload_install_library(${SKBUILD_PROJECT_VERSION} share)
install(FILES ../LICENSE DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
