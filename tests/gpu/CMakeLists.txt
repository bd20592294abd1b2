# The tests that need a GPU. They use no test framework, so that run.sh can build them with a
# toolkit alone. Here they are built against the pinned headers, and skip without a GPU.
add_executable(gpu_tests main.cpp failures.cpp kernels.cpp libraries.cpp pools.cpp)
target_link_libraries(gpu_tests PRIVATE cuload::compiled cuload::doctor nvidia_headers cuload_warnings Threads::Threads)
cuload_wheels(cu13 wheels)
list(JOIN wheels : wheels)
foreach(name IN ITEMS handles product named_devices pool pool_on_full_card
                      verdicts driver_off_the_path sticky_error fork full_card full_card_without_context)
  add_test(NAME "gpu: ${name}" COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/if_gpu.sh" $<TARGET_FILE:gpu_tests> ${name} "${PROJECT_BINARY_DIR}/tests/device")
  set_tests_properties("gpu: ${name}" PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON ENVIRONMENT "PYTHONPATH=${wheels}")
endforeach()

add_test(NAME "gpu: the script fails where it can run nothing" COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/without_gpu.sh")
set_tests_properties("gpu: the script fails where it can run nothing" PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
