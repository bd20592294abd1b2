# Conan writes a package config of its own, with only cuload::cuload. This adds the rest.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
target_compile_features(cuload::cuload INTERFACE cxx_std_17)
include("${CMAKE_CURRENT_LIST_DIR}/cuload_api.cmake")
cmake_policy(POP)
