# One program, with the headers alone and with cuload::doctor.
cmake_minimum_required(VERSION 3.21)
project(advice LANGUAGES CXX)
find_package(cuload 0.3 REQUIRED)

add_library(code OBJECT main.cpp)
target_link_libraries(code PUBLIC cuload::cuload)
add_executable(alone)
target_link_libraries(alone PRIVATE code)
add_executable(with_doctor)
target_link_libraries(with_doctor PRIVATE code cuload::doctor)
