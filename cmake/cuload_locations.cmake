# Where cuload_find_library looks.

# Sets OUT to a glob that matches just PATH.
function(_cuload_glob_escape path out)
  string(REGEX REPLACE "([][*?])" "[\\1]" escaped "${path}")
  set(${out} "${escaped}" PARENT_SCOPE)
endfunction()

# Sets OUT to what the remaining arguments, which are globs, match below ROOT. The newest is first.
function(_cuload_glob_below root out)
  _cuload_glob_escape("${root}" escaped)
  list(TRANSFORM ARGN PREPEND "${escaped}/" OUTPUT_VARIABLE patterns)
  file(GLOB matches LIST_DIRECTORIES true ${patterns})
  list(SORT matches COMPARE NATURAL ORDER DESCENDING)
  set(${out} "${matches}" PARENT_SCOPE)
endfunction()

# Sets OUT to the site-packages directories of the active virtual environment and conda prefix.
function(_cuload_active_sites out)
  _cuload_layouts(sites "" layouts)
  set(sites "")
  foreach(prefix IN ITEMS $ENV{VIRTUAL_ENV} $ENV{CONDA_PREFIX})
    _cuload_glob_escape("${prefix}" escaped)
    list(TRANSFORM layouts PREPEND "${escaped}/" OUTPUT_VARIABLE patterns)
    file(GLOB matches LIST_DIRECTORIES true ${patterns})
    list(APPEND sites ${matches})
  endforeach()
  set(${out} "${sites}" PARENT_SCOPE)
endfunction()

# Sets OUT to the installs and site-packages directories that the build and its environment name.
function(_cuload_default_roots out)
  file(TO_CMAKE_PATH "$ENV{CULOAD_PATH}" cuload_path)
  file(TO_CMAKE_PATH "$ENV{CMAKE_PREFIX_PATH}" prefix_path)
  file(TO_CMAKE_PATH "$ENV{PYTHONPATH}" python_path)
  _cuload_active_sites(sites)
  set(roots
    ${cuload_path}
    ${CUDAToolkit_ROOT} ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT} ${CUDAToolkit_TARGET_DIR}
    ${CMAKE_PREFIX_PATH} ${prefix_path}
    ${python_path} ${Python_SITEARCH} ${Python3_SITEARCH} ${sites}
    $ENV{CONDA_PREFIX} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} $ENV{CUDNN_PATH})
  if(NOT CMAKE_CROSSCOMPILING)
    _cuload_glob_below(/usr/local toolkits "cuda-[0-9]*")
    list(APPEND roots /usr/local/cuda ${toolkits} /opt/cuda /usr)
  endif()
  list(TRANSFORM roots REPLACE "\\\\" "/")
  set(${out} "${roots}" PARENT_SCOPE)
endfunction()

# Sets OUT to the directories that may contain the library ENTRY. Each root is taken as an install
# and as a site-packages directory.
function(_cuload_library_directories roots entry out)
  _cuload_fields("library/${entry}" wheel is_driver)
  _cuload_layouts(installs "" install_layouts)
  if(entry)
    _cuload_layouts(wheels "${wheel}" wheel_layouts)
  else()
    # A library that the catalog does not know is looked for only in NVIDIA's own tree.
    _cuload_layouts(wheels "*" wheel_layouts)
    list(FILTER wheel_layouts INCLUDE REGEX "^nvidia/")
  endif()

  set(directories "")
  foreach(root IN LISTS roots)
    foreach(layout IN LISTS install_layouts wheel_layouts)
      if(layout STREQUAL ".")
        set(matches "${root}")
      else()
        _cuload_glob_below("${root}" matches "${layout}")
      endif()
      list(APPEND directories ${matches})
    endforeach()
  endforeach()
  if(is_driver)
    list(TRANSFORM directories APPEND /stubs OUTPUT_VARIABLE stubs)  # enough to build against
    list(APPEND directories ${stubs})
  endif()
  set(${out} "${directories}" PARENT_SCOPE)
endfunction()

# Sets OUT to the files in DIRECTORY whose names start with BASE, the newest first.
function(_cuload_files_named directory base out)
  set(files "")
  if(WIN32 AND base)
    _cuload_glob_below("${directory}" files "${base}*.dll")
    list(FILTER files EXCLUDE REGEX "\\.alt\\.dll$")
  elseif(base)
    _cuload_glob_below("${directory}" files "${base}" "${base}.[0-9]*")
  endif()
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# Sets OUT to FILE under its real name, which has the version. The path stays in FILE's directory if
# it can, since the headers are beside that.
function(_cuload_real_file file out)
  get_filename_component(directory "${file}" DIRECTORY)
  get_filename_component(real_path "${file}" REALPATH)
  get_filename_component(real_name "${real_path}" NAME)
  get_filename_component(path "${directory}/${real_name}" ABSOLUTE)
  if(NOT EXISTS "${path}")
    set(path "${real_path}")
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()
