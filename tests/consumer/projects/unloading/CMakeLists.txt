# One shared library at default visibility, linked with and without cuload::hide_symbols. MODE is
# cuload or compiled.
cmake_minimum_required(VERSION 3.21)
project(unloading LANGUAGES C CXX)
find_package(cuload REQUIRED)
cuload_find_library(cublas CUDA 11 REQUIRED NO_DEFAULT_PATH PATHS ${WHEELS})

add_library(code OBJECT plugin.cpp)
set_target_properties(code PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(code PUBLIC cuload::${MODE} PRIVATE cuload::cublas_headers)

# The caller has no need of the implementation, and is quicker to compile without it.
add_library(caller OBJECT caller.cpp)
target_link_libraries(caller PRIVATE cuload::cuload)
target_compile_definitions(caller PRIVATE CULOAD_COMPILED)

foreach(name IN ITEMS plain hidden)
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE code)
  add_executable(call_${name})
  target_link_libraries(call_${name} PRIVATE caller ${name})
endforeach()
target_link_libraries(hidden PRIVATE cuload::hide_symbols)

# In one host the C++ runtime is loaded already. In the other, the plug-in brings it.
foreach(name IN ITEMS cpp_host c_host)
  add_executable(${name} host.c)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
set_target_properties(cpp_host PROPERTIES LINKER_LANGUAGE CXX)
target_link_options(cpp_host PRIVATE LINKER:--no-as-needed)
