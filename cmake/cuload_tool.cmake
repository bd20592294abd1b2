# Builds and calls src/tool, which does the work of the functions here with the headers' own search.

set(CULOAD_HOST_CXX "" CACHE STRING "The C++ compiler for cuload's tool, which runs during the build")
set(CULOAD_TOOL_DIRECTORY "${CMAKE_BINARY_DIR}/CMakeFiles/cuload" CACHE PATH "Where cuload builds its tool")
mark_as_advanced(CULOAD_HOST_CXX CULOAD_TOOL_DIRECTORY)

# Sets OUT to the first directory at or above this file's that has PATH. The source tree, an install
# and each package manager put this file at another depth.
function(_cuload_directory_with path out)
  set(directory "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  foreach(level RANGE 4)
    if(EXISTS "${directory}/${path}")
      set(${out} "${directory}" PARENT_SCOPE)
      return()
    endif()
    cmake_path(GET directory PARENT_PATH directory)
  endforeach()
  message(FATAL_ERROR "cuload: ${path} is missing above ${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
endfunction()

# Sets COMPILER_OUT and FLAGS_OUT for this machine. If the first is empty, CMake looks for one.
function(_cuload_host_compiler compiler_out flags_out)
  set(compiler "${CULOAD_HOST_CXX}")
  set(flags "")
  if(NOT compiler AND CMAKE_CROSSCOMPILING)
    set(compiler "$ENV{CXX_FOR_BUILD}")
  elseif(NOT compiler AND CMAKE_CXX_COMPILER_LOADED)
    separate_arguments(words NATIVE_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
    set(compiler "${CMAKE_CXX_COMPILER}" ${words})
    # Of the project's flags, only those that choose a standard library.
    string(REGEX MATCHALL "(-stdlib|--gcc-toolchain|--gcc-install-dir)=[^ ]+" flags "${CMAKE_CXX_FLAGS}")
    list(JOIN flags " " flags)
  endif()
  set(${compiler_out} "${compiler}" PARENT_SCOPE)
  set(${flags_out} "${flags}" PARENT_SCOPE)
endfunction()

# Sets OUT to the options that describe the system whose libraries the tool is to read.
function(_cuload_target_options out)
  string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
  string(REGEX REPLACE "^(amd64|x64)$" x86_64 processor "${processor}")
  string(REGEX REPLACE "^arm64$" aarch64 processor "${processor}")
  set(windows 0)
  if(WIN32)
    set(windows 1)
  endif()
  set(${out} -DFOR_WINDOWS=${windows} -DFOR_PROCESSOR=${processor} PARENT_SCOPE)
endfunction()

# Configures and builds the tool in DIRECTORY. The other arguments are its options.
function(_cuload_build_tool source directory compiler)
  message(STATUS "cuload: building its tool")
  set(launcher "${CMAKE_CXX_COMPILER_LAUNCHER}")
  # The environment of a cross build names the target's tools.
  set(cmake "${CMAKE_COMMAND}" -E env --unset=CMAKE_TOOLCHAIN_FILE "CXX=" "${CMAKE_COMMAND}")
  set(options -G "${CMAKE_GENERATOR}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" ${ARGN}
    -DCMAKE_BUILD_TYPE=None -DCMAKE_EXE_LINKER_FLAGS=)
  file(REMOVE_RECURSE "${directory}")
  if(compiler)
    string(REPLACE ";" "\\;" compiler "${compiler}")
    list(APPEND options "-DCMAKE_CXX_COMPILER=${compiler}")
  endif()
  execute_process(COMMAND ${cmake} -S "${source}" -B "${directory}" ${options} "-DCMAKE_CXX_COMPILER_LAUNCHER=${launcher}"
                  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(status EQUAL 0)
    execute_process(COMMAND ${cmake} --build "${directory}" RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "cuload cannot build its tool for this machine:\n${log}\n"
                        "fix: name a C++17 compiler for this machine with -DCULOAD_HOST_CXX=...")
  endif()
  file(TOUCH "${directory}/built")
endfunction()

# Sets OUT to the tool. It is built once for each version of its sources and each set of options.
function(_cuload_tool out)
  _cuload_directory_with(include/cuload/config.hpp prefix)
  _cuload_directory_with(src/tool/main.cpp sources)
  _cuload_host_compiler(compiler flags)
  _cuload_target_options(options)
  list(APPEND options "-DCMAKE_CXX_FLAGS=${flags}")

  get_property(digest GLOBAL PROPERTY _cuload_digest_of_sources)
  if(NOT digest)
    string(REGEX REPLACE "([][*?])" "[\\1]" patterns "${prefix}/include/cuload\n${sources}/src/tool")
    string(REGEX MATCH "(.*)\n(.*)" patterns "${patterns}")
    file(GLOB_RECURSE files "${CMAKE_MATCH_1}/*.hpp" "${CMAKE_MATCH_2}/*")
    foreach(file IN LISTS files)
      file(MD5 "${file}" of_file)
      string(MD5 digest "${digest}${of_file}")
    endforeach()
    set_property(GLOBAL PROPERTY _cuload_digest_of_sources ${digest})
  endif()
  string(MD5 key "${digest};${compiler};${options}")
  string(SUBSTRING ${key} 0 12 key)

  set(directory "${CULOAD_TOOL_DIRECTORY}/${key}")
  if(NOT EXISTS "${directory}/built")
    file(LOCK "${directory}.lock" GUARD FUNCTION)  # several builds may share the directory
  endif()
  if(NOT EXISTS "${directory}/built")
    _cuload_build_tool("${sources}/src/tool" "${directory}" "${compiler}" ${options} "-DCULOAD_INCLUDE=${prefix}/include")
  endif()
  set(${out} "${directory}/cuload_tool" PARENT_SCOPE)
endfunction()

# Sets OUT to the code that the tool answers REQUEST with. It sets variables named answer_*.
function(_cuload_call_tool request out)
  _cuload_tool(tool)
  set(input "${CMAKE_BINARY_DIR}/CMakeFiles/cuload_request.txt")
  file(WRITE "${input}" "${request}")
  execute_process(COMMAND "${tool}" INPUT_FILE "${input}" ENCODING UTF-8
                  RESULT_VARIABLE status OUTPUT_VARIABLE code ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "cuload's tool failed (${status}): ${tool} < ${input}\n${log}")
  endif()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()
