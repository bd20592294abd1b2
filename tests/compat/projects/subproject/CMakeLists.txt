# A project that contains cuload: the directory DIRECTORY, or else the git repository URL.
cmake_minimum_required(VERSION 3.21)
project(subproject LANGUAGES CXX)

if(DIRECTORY)
  add_subdirectory("${DIRECTORY}" cuload)
else()
  include(FetchContent)
  FetchContent_Declare(cuload GIT_REPOSITORY "${URL}" GIT_TAG main)
  FetchContent_MakeAvailable(cuload)
endif()

if(NOT TARGET cuload::cuload OR NOT COMMAND cuload_find_library OR NOT COMMAND cuload_link_stubs)
  message(FATAL_ERROR "a subproject must give the same targets and functions as an install")
endif()

add_executable(app main.cpp)
target_link_libraries(app PRIVATE cuload::compiled)

if(CULOAD_INSTALL)
  install(TARGETS app cuload_compiled EXPORT app)
  install(EXPORT app DESTINATION lib/cmake/app)
endif()
