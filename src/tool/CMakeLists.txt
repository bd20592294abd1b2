# A project of its own, since it is built for the machine that runs the build. cmake/cuload_tool.cmake
# sets CULOAD_INCLUDE, FOR_WINDOWS and FOR_PROCESSOR.
cmake_minimum_required(VERSION 3.21)
project(cuload_tool LANGUAGES CXX)

add_executable(cuload_tool main.cpp)
target_include_directories(cuload_tool PRIVATE "${CULOAD_INCLUDE}")
target_compile_features(cuload_tool PRIVATE cxx_std_17)
target_compile_definitions(cuload_tool PRIVATE CULOAD_DETAIL_FOR_BUILD=1
  CULOAD_DETAIL_FOR_WINDOWS=${FOR_WINDOWS} CULOAD_DETAIL_FOR_PROCESSOR="${FOR_PROCESSOR}")
# The expression keeps a generator from adding a directory for the configuration.
set_target_properties(cuload_tool PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")

# The compiler's own standard library is often newer than the one that the system would load.
if(NOT MSVC)
  include(CheckLinkerFlag)
  set(own_runtime -static-libstdc++ -static-libgcc $<$<BOOL:${MINGW}>:-static>)
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" has_static_runtime)
  target_link_options(cuload_tool PRIVATE "$<$<BOOL:${has_static_runtime}>:${own_runtime}>")
endif()
target_link_libraries(cuload_tool PRIVATE ${CMAKE_DL_LIBS})
