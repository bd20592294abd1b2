# For building cuload's own programs. A project that only uses the library never reads this.

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_EXTENSIONS OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

# Where downloads live. scripts/fetch.py and scripts/setup.sh follow the same rule.
if(DEFINED ENV{CULOAD_CACHE})
  file(TO_CMAKE_PATH "$ENV{CULOAD_CACHE}" cuload_cache)
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(cuload_cache "$ENV{XDG_CACHE_HOME}/cuload")
else()
  file(TO_CMAKE_PATH "$ENV{HOME}$ENV{USERPROFILE}/.cache/cuload" cuload_cache)
endif()

set(CULOAD_SANITIZER "" CACHE STRING "What to pass to -fsanitize")
if(CULOAD_SANITIZER)
  # Stand-ins are called through untyped pointers, which UBSan's function check objects to.
  set(flags -fsanitize=${CULOAD_SANITIZER} -fno-sanitize-recover=all $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  foreach(library cuload_compiled cuload_doctor)
    target_compile_options(${library} PUBLIC ${flags} -g1)
    target_link_options(${library} PUBLIC ${flags})
  endforeach()
endif()

option(CULOAD_WERROR "Treat warnings as errors" OFF)
add_library(cuload_warnings INTERFACE)
if(MSVC)
  target_compile_options(cuload_warnings INTERFACE /W4 /permissive- /bigobj /utf-8)
else()
  target_compile_options(cuload_warnings INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wundef
    -Wcast-qual -Wnon-virtual-dtor $<$<BOOL:${CULOAD_WERROR}>:-Werror>)
endif()
if(PROJECT_IS_TOP_LEVEL)
  target_link_libraries(cuload_compiled PRIVATE cuload_warnings)
  target_link_libraries(cuload_doctor PRIVATE cuload_warnings)
endif()

# For the command, the Python package and the tests, which also use the doctor's own headers.
add_library(cuload_internals INTERFACE)
target_include_directories(cuload_internals INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(cuload_internals INTERFACE cuload::doctor cuload::compiled)

# Unpacks a Debian package into the cache, which needs no root. OUT is its prefix, if that worked.
function(cuload_unpack_debian_package package out)
  set(directory "${cuload_cache}/debian")
  find_program(CULOAD_APT_GET apt-get NO_CMAKE_FIND_ROOT_PATH)
  if(CULOAD_APT_GET AND NOT EXISTS "${directory}/${package}/done")
    message(STATUS "cuload: downloading the system's package ${package}")
    file(MAKE_DIRECTORY "${directory}/lists/partial" "${directory}/${package}")
    set(apt "${CULOAD_APT_GET}" -qq -o "Dir::State::lists=${directory}/lists" -o "Dir::Cache=${directory}" -o APT::Sandbox::User=root)
    execute_process(COMMAND ${apt} update OUTPUT_QUIET ERROR_QUIET)
    execute_process(COMMAND ${apt} download ${package} WORKING_DIRECTORY "${directory}/${package}" OUTPUT_QUIET ERROR_QUIET)
    file(GLOB archives "${directory}/${package}/*.deb")
    foreach(archive IN LISTS archives)
      execute_process(COMMAND dpkg-deb -x "${archive}" "${directory}/${package}" COMMAND_ERROR_IS_FATAL ANY)
      file(TOUCH "${directory}/${package}/done")
    endforeach()
  endif()
  set(${out} "${directory}/${package}/usr" PARENT_SCOPE)
endfunction()

# Makes the header-only library NAME available as the target cuload_NAME: from the system, else from
# its Debian package, else from its own repository. A cross build never uses the host's /usr/include.
function(cuload_require name header package repository tag)
  if(TARGET cuload_${name})
    return()
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    find_path(CULOAD_${name}_INCLUDE ${header})
  endif()
  if(NOT CULOAD_${name}_INCLUDE)
    cuload_unpack_debian_package(${package} prefix)
    find_path(CULOAD_${name}_INCLUDE ${header} PATHS "${prefix}/include" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  endif()
  if(NOT CULOAD_${name}_INCLUDE)
    message(STATUS "cuload: ${name} is not installed (${package}), so it is fetched from ${repository}")
    include(FetchContent)
    FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    FetchContent_GetProperties(${name} SOURCE_DIR source)
    find_path(CULOAD_${name}_INCLUDE ${header} PATHS "${source}" PATH_SUFFIXES include single_include
              NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  endif()
  add_library(cuload_${name} INTERFACE)
  target_include_directories(cuload_${name} SYSTEM INTERFACE "${CULOAD_${name}_INCLUDE}")
endfunction()

# The wheels of one set in downloads.ini, each a site-packages directory; empty if it is not fetched.
function(cuload_wheels set out)
  file(GLOB marks "${cuload_cache}/${set}/*/.fetched")
  list(TRANSFORM marks REPLACE "/\\.fetched$" "")
  set(${out} "${marks}" PARENT_SCOPE)
endfunction()
