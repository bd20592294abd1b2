# Look-ups in the catalog. Its tables are generated from the same data as the C++ ones.

# Stores a record of FIELD VALUE pairs. Global properties can be read from every directory of a
# project, which variables set by a subproject cannot.
function(_cuload_record record)
  set(field_index 1)
  while(field_index LESS ARGC)
    math(EXPR value_index "${field_index} + 1")
    set_property(GLOBAL PROPERTY "_cuload/${record}/${ARGV${field_index}}" "${ARGV${value_index}}")
    math(EXPR field_index "${field_index} + 2")
  endwhile()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/cuload_catalog_tables.cmake")

# Sets OUT to one field of a record; empty if there is no such record or field.
function(_cuload_field record field out)
  get_property(value GLOBAL PROPERTY "_cuload/${record}/${field}")
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Sets a variable for each of the named fields of a record.
function(_cuload_fields record)
  foreach(field IN LISTS ARGN)
    _cuload_field("${record}" ${field} value)
    set(${field} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets OUT to the kind of library that the target system has, as the tables spell it.
function(_cuload_file_kind out)
  if(WIN32)
    set(${out} dll PARENT_SCOPE)
  else()
    set(${out} so PARENT_SCOPE)
  endif()
endfunction()

# Sets OUT to one list of data/layouts.toml, as globs. WHEEL is the library's directory in a wheel.
function(_cuload_layouts list_name wheel out)
  _cuload_file_kind(kind)
  _cuload_field(layouts/${kind} ${list_name} patterns)
  string(REPLACE "%" "${wheel}" patterns "${patterns}")
  string(REPLACE "#" "[0-9]*" patterns "${patterns}")
  string(REPLACE "@" "${CMAKE_SYSTEM_PROCESSOR}" patterns "${patterns}")
  set(${out} "${patterns}" PARENT_SCOPE)
endfunction()

# Sets FIRST_OUT and LAST_OUT to the releases that CUDA (X or X.Y) stands for, as 100 * X + Y.
function(_cuload_release_range cuda first_out last_out)
  if(cuda MATCHES "^([0-9]+)\\.([0-9]+)")
    math(EXPR first "100 * ${CMAKE_MATCH_1} + ${CMAKE_MATCH_2}")
    set(last ${first})
  else()
    math(EXPR first "100 * ${cuda}")
    math(EXPR last "${first} + 99")
  endif()
  set(${first_out} ${first} PARENT_SCOPE)
  set(${last_out} ${last} PARENT_SCOPE)
endfunction()

# Sets OUT to whether the library ENTRY may have a file with SUFFIX in CUDA, which is X or X.Y.
function(_cuload_suffix_is_compatible entry suffix cuda out)
  set(${out} TRUE PARENT_SCOPE)
  _cuload_field("library/${entry}" file_names owner)
  if(NOT owner OR suffix STREQUAL "")
    return()
  endif()

  _cuload_release_range(${cuda} first last)
  _cuload_file_kind(kind)
  _cuload_fields(file_names/${owner}/${kind} suffixes last_suffixes first_cuda last_cuda)
  set(listed FALSE)
  foreach(row_suffix row_last_suffix row_first row_last
          IN ZIP_LISTS suffixes last_suffixes first_cuda last_cuda)
    if(row_suffix STREQUAL row_last_suffix)
      if(NOT suffix STREQUAL row_suffix)
        continue()
      endif()
    elseif(suffix VERSION_LESS row_suffix OR suffix VERSION_GREATER row_last_suffix)
      continue()
    endif()
    if(row_first LESS_EQUAL last AND row_last GREATER_EQUAL first)
      return()
    endif()
    set(listed TRUE)
  endforeach()

  # A name that the catalog lacks is of a later CUDA.
  _cuload_field(cuda newest newest)
  if(listed OR cuda VERSION_LESS_EQUAL "${newest}.99")
    set(${out} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets OUT to the CUDA major that has VERSION of the library ENTRY; empty where that is not known.
function(_cuload_major_of_version entry version out)
  set(${out} "" PARENT_SCOPE)
  if(NOT version)
    return()
  endif()
  _cuload_fields("library/${entry}" version_is_cuda_release by_version_first by_version_below by_version_major)
  if(version_is_cuda_release AND version MATCHES "^[0-9]+")
    set(${out} ${CMAKE_MATCH_0} PARENT_SCOPE)
    return()
  endif()
  foreach(first below major IN ZIP_LISTS by_version_first by_version_below by_version_major)
    if(version VERSION_GREATER_EQUAL first AND version VERSION_LESS below)
      set(${out} ${major} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
