# Uses all that the CMake package has, as a package manager provides it.
cmake_minimum_required(VERSION 3.21)
project(packaged LANGUAGES CXX)
find_package(cuload 0.1 REQUIRED)

cuload_find_library(cudart CUDA 12 REQUIRED NO_DEFAULT_PATH PATHS ${WHEELS})
add_executable(app main.cpp)
target_link_libraries(app PRIVATE cuload::compiled cuload::cudart_headers cuload::hide_symbols)

add_executable(stubbed stubbed.cpp)
target_link_libraries(stubbed PRIVATE cuload::compiled)
cuload_link_stubs(stubbed PRIVATE cudart NO_DEFAULT_PATH PATHS ${WHEELS})
