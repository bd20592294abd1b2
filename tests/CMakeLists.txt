cuload_require(doctest doctest/doctest.h doctest-dev https://github.com/doctest/doctest v2.4.11)
cuload_require(json nlohmann/json.hpp nlohmann-json3-dev https://github.com/nlohmann/json v3.11.3)

# Pinned headers, so that a test gives the same result whatever CUDA the machine has.
file(GLOB includes LIST_DIRECTORIES true "${cuload_cache}/cu13/*/nvidia/*/include" "${cuload_cache}/cu13/*/nvidia/*/include/cccl")
if(NOT includes)
  message(FATAL_ERROR "The tests need NVIDIA's headers: run scripts/fetch.py cu13, or just tests/run.sh")
endif()
add_library(nvidia_headers INTERFACE)
target_include_directories(nvidia_headers SYSTEM INTERFACE ${includes})

set(files solver requests searching layouts settings choosing advice loading preloading packages handles handle_pool messages causes cause_rules
  adoption c_interface components)
if(TARGET cuload_cli)
  list(APPEND files command)
  # These use real libraries and start programs of this machine.
  if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING AND NOT CULOAD_SANITIZER)
    list(APPEND files programs program_fixes compiler_warnings run run_no_harm
      doctor/imports doctor/commands doctor/packages doctor/targets doctor/kernels doctor/fixes
      doctor/import_causes doctor/compilers doctor/installers doctor/wheels)
  endif()
endif()
if(WIN32)
  list(APPEND files linker_windows windows stubs_windows)
  if(TARGET cuload_cli)
    list(APPEND files linker_interfaces_windows doctor/on_windows)
  endif()
else()
  list(APPEND files linux already_loaded broken_machines shared_machines reported_machines directory_names threads generated framework_habits
    unlinked_imports)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  list(APPEND files arm)
elseif(NOT WIN32 AND NOT CULOAD_SANITIZER)
  list(APPEND files real_libraries real_layouts real_drivers opened_by_name identity)
  list(APPEND files linker_model linker_rules)
  if(TARGET cuload_cli)
    list(APPEND files linker_interfaces loader_answers)
  endif()
endif()
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND files device_code parsers mapping strain)
endif()
if(CULOAD_TEST_FILES)
  set(files ${CULOAD_TEST_FILES})
endif()

add_executable(cuload_tests support/main.cpp support/build_paths.cpp support/files.cpp support/gpus.cpp support/installs.cpp
  support/process.cpp $<$<NOT:$<BOOL:${WIN32}>>:support/machine.cpp>)
find_package(Threads REQUIRED)
target_link_libraries(cuload_tests PRIVATE cuload_internals cuload_doctest cuload_json nvidia_headers cuload_warnings Threads::Threads)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
set(sanitized false)
if(CULOAD_SANITIZER)
  set(sanitized true)
endif()
target_compile_definitions(cuload_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  EMULATOR="${emulator}" SANITIZED=${sanitized})
# On this source alone: a path on every command line would make ccache miss in each checkout.
set_property(SOURCE support/build_paths.cpp PROPERTY COMPILE_DEFINITIONS
  BUILD_DIRECTORY="${PROJECT_BINARY_DIR}" CACHE_DIRECTORY="${cuload_cache}")
if(TARGET cuload_cli)
  add_dependencies(cuload_tests cuload_cli)
endif()
if("threads" IN_LIST files)
  # threads.cpp truncates a file between two of cuload's reads.
  target_link_options(cuload_tests PRIVATE LINKER:--wrap=pread)
endif()
if("strain" IN_LIST files)
  # strain.cpp makes these fail as a failing disk or network would.
  target_link_options(cuload_tests PRIVATE LINKER:--wrap=open,--wrap=syscall)
endif()
add_subdirectory(standins)
if("stubs_windows" IN_LIST files)
  add_subdirectory(stubs)
endif()
if(files MATCHES "linker_(rules|interfaces)|loader_answers")
  add_subdirectory(linker)
endif()

# One CTest test for each test case. A name must be one string literal, with no semicolon.
foreach(file IN LISTS files)
  target_sources(cuload_tests PRIVATE ${file}.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file}.cpp)
  file(READ ${file}.cpp text)
  string(REGEX MATCHALL "\nTEST_CASE\\([\n ]*\"[^\"]*" cases "${text}")
  foreach(case IN LISTS cases)
    string(REGEX REPLACE "^[^\"]*\"" "" name "${case}")
    string(REPLACE "," "?" filter "${name}")
    add_test(NAME "${file}: ${name}" COMMAND cuload_tests "--test-case=${filter}")
    set_tests_properties("${file}: ${name}" PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS ${file}
      ENVIRONMENT "LD_LIBRARY_PATH=;ASAN_OPTIONS=detect_odr_violation=0:allocator_may_return_null=1;TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp")
    if(file STREQUAL "linker_interfaces_windows")
      set_tests_properties("${file}: ${name}" PROPERTIES RUN_SERIAL ON)
    endif()
  endforeach()
endforeach()

if("device_code" IN_LIST files AND EXISTS "${cuload_cache}/nvcc129" AND EXISTS "${cuload_cache}/nvcc13")
  add_custom_command(OUTPUT device/done COMMENT "Building device code with nvcc"
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/device/build.sh" "${cuload_cache}" "${CMAKE_CURRENT_BINARY_DIR}/device"
    DEPENDS device/build.sh device/kernel.cu device/no_kernel.cu)
  add_library(device_plugin MODULE device/plugin.cpp device/done)
  target_link_libraries(device_plugin PRIVATE cuload::compiled nvidia_headers cuload_warnings)
  target_compile_options(device_plugin PRIVATE -Wa,-I${CMAKE_CURRENT_BINARY_DIR}/device)
  set_source_files_properties(device/plugin.cpp PROPERTIES OBJECT_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/device/done")
  add_dependencies(cuload_tests device_plugin)
endif()
if("device_code" IN_LIST files AND EXISTS "${cuload_cache}/nvcc135")
  add_custom_command(OUTPUT device_newest/done COMMENT "Building device code with the newest nvcc"
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/device/build_newest.sh" "${cuload_cache}" "${CMAKE_CURRENT_BINARY_DIR}/device_newest"
    DEPENDS device/build_newest.sh device/kernel.cu device/no_kernel.cu device/tile.cu)
  target_sources(cuload_tests PRIVATE device_newest/done)
endif()

if(NOT CMAKE_CROSSCOMPILING AND NOT CULOAD_SANITIZER)
  add_subdirectory(gpu)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_executable(packages_probe packages/probe.cpp)
  target_link_libraries(packages_probe PRIVATE cuload::cuload cuload_json cuload_warnings)
  foreach(script IN ITEMS packages layers sentences weight compiling calls stubs stub_traps handles run_time_compiler catalog opened_names
                          specifications newest find_file pathfinder)
    add_test(NAME "script: ${script}" COMMAND Python3::Interpreter -B -m unittest -v test_${script}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/scripts")
    set_tests_properties("script: ${script}" PROPERTIES LABELS script TIMEOUT 1200
      ENVIRONMENT "CULOAD_BUILD=${PROJECT_BINARY_DIR};CULOAD_CACHE=${cuload_cache}")
  endforeach()
endif()
