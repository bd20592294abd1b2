cmake_minimum_required(VERSION 3.21)
project(stubs LANGUAGES CXX)
find_package(cuload REQUIRED)

# Header-only, and linked in the plain signature.
add_executable(unchanged unchanged.cpp)
target_link_libraries(unchanged m)
cuload_link_stubs(unchanged PRIVATE cublas cusolver NO_DEFAULT_PATH PATHS ${WHEELS})

add_library(unchanged_library SHARED unchanged.cpp)
target_compile_definitions(unchanged_library PRIVATE AS_LIBRARY)
target_link_libraries(unchanged_library PRIVATE cuload::compiled)
target_link_options(unchanged_library PRIVATE LINKER:-z,defs)
cuload_link_stubs(unchanged_library PRIVATE cublas cusolver NO_DEFAULT_PATH PATHS ${WHEELS})
add_executable(host host.cpp)
target_link_libraries(host PRIVATE unchanged_library)

# NVIDIA's functions with many arguments need a GPU, so a stand-in has them.
add_executable(arguments arguments.cpp)
target_link_libraries(arguments PRIVATE cuload::compiled)
cuload_link_stubs(arguments cutensor NO_DEFAULT_PATH PATHS "${STAND_IN}")
set_target_properties(arguments PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${LTO})

add_library(static_library STATIC unchanged.cpp)
target_compile_definitions(static_library PRIVATE AS_LIBRARY)
target_link_libraries(static_library PRIVATE cuload::compiled)
cuload_link_stubs(static_library PRIVATE cublas cusolver NO_DEFAULT_PATH PATHS ${WHEELS})
add_executable(static_host host.cpp)
target_link_libraries(static_host PRIVATE static_library)
install(TARGETS static_host unchanged_library RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
