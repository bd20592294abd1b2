cmake_minimum_required(VERSION 3.21)

set(cuload_version 0.3.0)  # as in include/cuload/config.hpp; a test compares them

# As a subproject, cuload must not give its version to a parent that states none.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(cuload VERSION ${cuload_version} DESCRIPTION "Safe loading of CUDA libraries" LANGUAGES CXX)
else()
  project(cuload LANGUAGES CXX)
endif()

option(CULOAD_CLI "Build the cuload command" ${PROJECT_IS_TOP_LEVEL})
option(CULOAD_EXAMPLES "Build the examples, if NVIDIA's headers are found" ${PROJECT_IS_TOP_LEVEL})
option(CULOAD_TESTS "Build the tests" OFF)
option(CULOAD_BENCHMARKS "Build the benchmarks" OFF)
option(CULOAD_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

add_library(cuload INTERFACE)
add_library(cuload::cuload ALIAS cuload)
target_compile_features(cuload INTERFACE cxx_std_17)
target_include_directories(cuload INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(cuload INTERFACE ${CMAKE_DL_LIBS})

include(cmake/cuload_api.cmake)

if(CULOAD_CLI OR CULOAD_EXAMPLES OR CULOAD_TESTS OR CULOAD_BENCHMARKS)
  include(cmake/development.cmake)
endif()
if(CULOAD_CLI)
  add_subdirectory(cli)
endif()
if(CULOAD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(CULOAD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CULOAD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(CULOAD_INSTALL)
  include(cmake/install.cmake)
endif()
