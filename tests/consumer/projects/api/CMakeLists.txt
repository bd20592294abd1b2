# A project that uses an installed cuload. PATHS lists the CUDA 13 wheels, and an NVML.
cmake_minimum_required(VERSION 3.21)
project(api LANGUAGES CXX)
find_package(cuload 0.3 REQUIRED)

set(where CUDA 13 PATHS ${PATHS} NO_DEFAULT_PATH)
add_library(nvidia_headers INTERFACE)
foreach(name IN ITEMS cublas cudart cudnn cufft cupti curand cusolver cusparse nccl nvjitlink nvml nvrtc)
  cuload_find_library(${name} ${where} REQUIRED)
  target_link_libraries(nvidia_headers INTERFACE cuload::${name}_headers)
endforeach()

# The same scenarios in both modes. A unity build compiles the header-only library once, not once a file.
set_source_files_properties(no_exceptions.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)
foreach(program IN ITEMS compiled header_only)
  add_executable(${program} main.cpp values.cpp structs.cpp resolving.cpp loading.cpp handles.cpp
    devices.cpp typed_calls.cpp no_exceptions.cpp)
  set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # A struct may gain fields, which a user's brace initialiser then leaves out.
  target_compile_options(${program} PRIVATE -Wno-missing-field-initializers)
endforeach()
target_link_libraries(compiled PRIVATE cuload::compiled cuload::doctor nvidia_headers)
target_compile_definitions(compiled PRIVATE WITH_DOCTOR)
target_link_libraries(header_only PRIVATE cuload::cuload nvidia_headers)
target_compile_definitions(header_only PRIVATE CULOAD_NAMESPACE=vendored)

# Each header is enough, alone, for the names that the manual lists beside it.
add_library(each_header OBJECT)
target_link_libraries(each_header PRIVATE cuload::compiled nvidia_headers)
function(include_alone header)
  set(text "#include <cuload/${header}.hpp>\n")
  foreach(name IN ITEMS resolver ${ARGN})
    string(APPEND text "using cuload::${name};\n")
  endforeach()
  file(CONFIGURE OUTPUT only_${header}.cpp CONTENT "${text}")
  target_sources(each_header PRIVATE "${PROJECT_BINARY_DIR}/only_${header}.cpp")
endfunction()
include_alone(cublas cublas cublaslt cublas_handle cublaslt_handle)
include_alone(cublaslt cublas cublaslt cublas_handle cublaslt_handle)
include_alone(cudnn cudnn cudnn_handle)
include_alone(cusolver cusolver cusolver_dn_handle cusolver_sp_handle)
include_alone(cusparse cusparse cusparse_handle)
foreach(name IN ITEMS cudart cufft cupti curand driver nccl nvjitlink nvml nvrtc)
  include_alone(${name} ${name})
endforeach()

# cuload_link_stubs with each scope.
foreach(scope IN ITEMS default private public interface)
  add_executable(stubs_${scope} stubbed.cpp)
  target_link_libraries(stubs_${scope} PRIVATE cuload::compiled)
endforeach()
cuload_link_stubs(stubs_default nvrtc ${where})
cuload_link_stubs(stubs_private PRIVATE nvrtc nvjitlink ${where})

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(with_public_stubs STATIC "${PROJECT_BINARY_DIR}/empty.cpp")
target_link_libraries(with_public_stubs PRIVATE cuload::compiled)
cuload_link_stubs(with_public_stubs PUBLIC nvrtc ${where})
target_link_libraries(stubs_public PRIVATE with_public_stubs)

add_library(with_interface_stubs INTERFACE)
cuload_link_stubs(with_interface_stubs INTERFACE nvrtc ${where})
target_link_libraries(stubs_interface PRIVATE with_interface_stubs)
