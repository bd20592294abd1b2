# benchmarks/run.sh builds these, runs them and prints the table.
cuload_wheels(cu129 wheels)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT wheels)
  message(FATAL_ERROR "The benchmarks need Linux and NVIDIA's wheels: python3 scripts/fetch.py cu129")
endif()
cuload_require(catch2 catch2/catch.hpp catch2 https://github.com/catchorg/Catch2 v2.13.10)
cuload_require(fmt fmt/format.h libfmt-dev https://github.com/fmtlib/fmt 9.1.0)
cuload_require(json nlohmann/json.hpp nlohmann-json3-dev https://github.com/nlohmann/json v3.11.3)
find_package(Threads REQUIRED)

# Named by path, since the examples' cuload::cublas_headers may be of another CUDA.
set(nvidia_headers cublas-cu12/nvidia/cublas cuda-runtime-cu12/nvidia/cuda_runtime
  cuda-nvcc-cu12/nvidia/cuda_nvcc cuda-cccl-cu12/nvidia/cuda_cccl
  cusolver-cu12/nvidia/cusolver cusparse-cu12/nvidia/cusparse)
list(TRANSFORM nvidia_headers REPLACE ".+" "${cuload_cache}/cu129/nvidia-\\0/include")
set(cublas_wheel "${cuload_cache}/cu129/nvidia-cublas-cu12")
include_directories(SYSTEM ${nvidia_headers})
link_libraries(cuload_warnings)

foreach(name IN ITEMS cublas cublasLt cuda)
  add_library(bench_${name} SHARED stand_ins/${name}.cpp)
  set_target_properties(bench_${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION 12 LIBRARY_OUTPUT_DIRECTORY stand_ins SKIP_BUILD_RPATH ON)
endforeach()
target_link_libraries(bench_cublas PRIVATE bench_cublasLt)
set_target_properties(bench_cuda PROPERTIES SOVERSION 1)
# A driver that has no DT_NEEDED entry would be taken for NVIDIA's stub.
target_link_options(bench_cuda PRIVATE LINKER:--no-as-needed)

# The tests' stand-ins for the driver and NVML. Only the part "frameworks" needs them.
add_custom_target(bench_drivers)
cuload_wheels(cu13 newer_headers)
list(TRANSFORM newer_headers APPEND /nvidia/cu13/include)
function(bench_driver directory name source)
  set(target bench_${directory}_${name})
  add_library(${target} SHARED EXCLUDE_FROM_ALL ../tests/${source})
  target_include_directories(${target} SYSTEM BEFORE PRIVATE ${newer_headers})
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${directory} SKIP_BUILD_RPATH ON)
  add_dependencies(bench_drivers ${target})
endfunction()
bench_driver(one_gpu cuda frameworks/driver.cpp)
bench_driver(one_gpu nvidia-ml frameworks/driver.cpp)

foreach(way IN ITEMS direct typed stub)
  add_library(bench_${way} SHARED call_loop.cpp)
  target_compile_definitions(bench_${way} PRIVATE LOOP=${way}_loop)
  # Otherwise the speed of so short a loop depends on its alignment.
  target_compile_options(bench_${way} PRIVATE -falign-functions=64)
endforeach()
target_link_libraries(bench_direct PRIVATE "${cublas_wheel}/nvidia/cublas/lib/libcublas.so.12")
target_compile_definitions(bench_typed PRIVATE TYPED)
target_link_libraries(bench_typed PRIVATE cuload::compiled)
target_link_libraries(bench_stub PRIVATE cuload::compiled)
unset(CULOAD_FOUND_CUDA)
cuload_link_stubs(bench_stub PRIVATE cublas CUDA 12 PATHS ${wheels} NO_DEFAULT_PATH)

add_library(bench_catch OBJECT catch_main.cpp counters.cpp)
target_link_libraries(bench_catch PUBLIC cuload_catch2 ${CMAKE_DL_LIBS})
set_source_files_properties(catch_main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # nothing in it is timed

foreach(name IN ITEMS calls first_call handles plans probe)
  add_executable(bench_${name} ${name}.cpp)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
target_link_libraries(bench_calls PRIVATE bench_catch bench_direct bench_typed bench_stub Threads::Threads)
target_link_libraries(bench_handles PRIVATE bench_catch cuload::compiled)
target_compile_definitions(bench_handles PRIVATE BUILD_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(bench_handles bench_cublas bench_cuda)
target_link_libraries(bench_plans PRIVATE bench_catch cuload::compiled)
target_compile_definitions(bench_plans PRIVATE CACHE_DIRECTORY="${cuload_cache}")
target_link_libraries(bench_first_call PRIVATE cuload::compiled)
cuload_link_stubs(bench_first_call PRIVATE cudart ON_FAILURE return CUDA 12 PATHS ${wheels} NO_DEFAULT_PATH)
set_target_properties(bench_first_call PROPERTIES SKIP_BUILD_RPATH ON)
target_link_libraries(bench_probe PRIVATE cuload::compiled cuload_json)

# table.py compiles these itself, to time that. Here they are built only to keep them compiling.
add_library(bench_compiled OBJECT compile/ten_calls.cpp compile/one_format.cpp compile/readme.cpp)
target_compile_definitions(bench_compiled PRIVATE TYPED)
target_link_libraries(bench_compiled PRIVATE cuload::compiled cuload_fmt)
set(includes "${PROJECT_SOURCE_DIR}/include" "${CULOAD_fmt_INCLUDE}" ${nvidia_headers})
list(JOIN includes "\n-I" includes)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/compiler.txt" "${CMAKE_CXX_COMPILER}\n-std=c++17\n-I${includes}\n")
