# Runs the CMake code in the file CALLS, and writes each of cuload's variables to variables.txt.
cmake_minimum_required(VERSION 3.21)
project(find_library LANGUAGES CXX)
find_package(cuload 0.1 REQUIRED)

include("${CALLS}")

get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^(cuload|CULOAD)_")
file(WRITE "${PROJECT_BINARY_DIR}/variables.txt" "")
foreach(name IN LISTS names)
  file(APPEND "${PROJECT_BINARY_DIR}/variables.txt" "${name}=${${name}}\n")
endforeach()
