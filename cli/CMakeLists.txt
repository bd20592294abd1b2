cuload_require(cli11 CLI/CLI.hpp libcli11-dev https://github.com/CLIUtils/CLI11 v2.4.2)
cuload_require(json nlohmann/json.hpp nlohmann-json3-dev https://github.com/nlohmann/json v3.11.3)

# Everything but main(), so that the Python package can link it too.
add_library(cuload_commands STATIC
  archs.cpp cli.cpp command_line.cpp doctor.cpp fleet.cpp interpreter.cpp library_headers.cpp listing.cpp
  load.cpp output.cpp run.cpp run_plan.cpp stubs.cpp terminal.cpp unpack.cpp which_python.cpp
  watch/command.cpp watch/imports.cpp)
if(WIN32)
  target_sources(cuload_commands PRIVATE host_windows.cpp watch/child_windows.cpp)
else()
  target_sources(cuload_commands PRIVATE host_posix.cpp watch/child_posix.cpp)
endif()

# The command carries the scripts that it has Python run.
foreach(script watch/imports.py watch/cuload_starters.py watch/cuload_compilers.py unpack.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  get_filename_component(name ${script} NAME_WE)
  file(READ ${script} script_bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," script_bytes "${script_bytes}")
  configure_file(script.cpp.in ${name}_script.cpp @ONLY)
  target_sources(cuload_commands PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}_script.cpp")
endforeach()

target_include_directories(cuload_commands PUBLIC .)
target_link_libraries(cuload_commands PUBLIC cuload_internals PRIVATE cuload_cli11 cuload_json cuload_warnings)
set_target_properties(cuload_commands PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

add_executable(cuload_cli main.cpp)
target_link_libraries(cuload_cli PRIVATE cuload_commands cuload_warnings)
set_target_properties(cuload_cli PROPERTIES OUTPUT_NAME cuload RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# The command has to start where LD_LIBRARY_PATH has an old libstdc++, to say so.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CULOAD_SANITIZER)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static-libstdc++ CULOAD_CAN_LINK_OWN_RUNTIME)
  if(CULOAD_CAN_LINK_OWN_RUNTIME)
    target_link_options(cuload_cli PRIVATE -static-libstdc++)
  endif()
endif()

# ld.so loads this into every process under `cuload run`. It has no C library, and so no sanitizer.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  add_library(cuload_audit MODULE audit/module.cpp)
  target_link_libraries(cuload_audit PRIVATE cuload_warnings)
  target_compile_features(cuload_audit PRIVATE cxx_std_17)
  target_compile_options(cuload_audit PRIVATE -fno-builtin -fno-exceptions -fno-stack-protector -fno-sanitize=all)
  target_link_options(cuload_audit PRIVATE -nostdlib -fno-sanitize=all LINKER:--no-undefined)
  set_target_properties(cuload_audit PROPERTIES CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cuload")
  add_dependencies(cuload_commands cuload_audit)
endif()
