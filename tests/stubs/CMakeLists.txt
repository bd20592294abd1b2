# Link stubs on Windows. tests/consumer has the same programs for Linux.
set(sources "${PROJECT_SOURCE_DIR}/tests/consumer/projects/stubs")

# NVIDIA's functions with many arguments need a GPU, so a stand-in has them. The command writes its stubs.
add_library(stubs_stand_in SHARED "${sources}/stand_in.cpp")
set_target_properties(stubs_stand_in PROPERTIES PREFIX "" OUTPUT_NAME cutensor RUNTIME_OUTPUT_DIRECTORY stand_in
  WINDOWS_EXPORT_ALL_SYMBOLS ON)
add_custom_command(OUTPUT stand_in_stubs.cpp DEPENDS cuload_cli stubs_stand_in
  COMMAND cuload_cli stubs cutensor --only --path stand_in --output stand_in_stubs.cpp)
add_executable(stubs_arguments "${sources}/arguments.cpp" stand_in_stubs.cpp)
target_link_libraries(stubs_arguments PRIVATE cuload::compiled cuload_warnings)
target_link_options(stubs_arguments PRIVATE -fuse-ld=bfd)  # MinGW's own linker; the other programs use lld
add_dependencies(cuload_tests stubs_arguments)

cuload_wheels(win13 wheels)
cuload_wheels(cu13 wheels_with_headers)
if(wheels)
  add_executable(stubs_unchanged "${sources}/unchanged.cpp")
  target_link_libraries(stubs_unchanged PRIVATE cuload::compiled cuload_warnings)
  cuload_link_stubs(stubs_unchanged cublas cusolver ON_FAILURE return NO_DEFAULT_PATH PATHS ${wheels} ${wheels_with_headers})
  add_dependencies(cuload_tests stubs_unchanged)
endif()
