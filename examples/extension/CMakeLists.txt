cmake_minimum_required(VERSION 3.21)
project(ridge LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(cuload 0.3 REQUIRED)

# nvcc of the same CUDA as the libraries, from a wheel or a toolkit.
cuload_find_library(cudart CUDA 13 REQUIRED)
cuload_find_file(nvcc REQUIRED)
set(CMAKE_CUDA_COMPILER "${cuload_nvcc_FILE}")
cmake_path(GET cuload_cudart_STATIC_CUDART PARENT_PATH runtime_directory)
string(APPEND CMAKE_CUDA_FLAGS " -L\"${runtime_directory}\"")  # nvcc expects lib64, and a wheel has lib
set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "")
enable_language(CUDA)

# The kernel links the static runtime, as it does by default. cuBLAS and cuSOLVER get stubs.
nanobind_add_module(ridge module.cpp fit.cu)
target_link_libraries(ridge PRIVATE cuload::compiled)
cuload_link_stubs(ridge PRIVATE cublas cusolver)
target_compile_definitions(ridge PRIVATE RIDGE_VERSION="${SKBUILD_PROJECT_VERSION}")
target_link_options(ridge PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

install(TARGETS ridge LIBRARY DESTINATION .)
