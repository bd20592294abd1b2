# Where cuload_find_library and cuload_find_file look.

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

# Sets OUT to the installs that NCCL_HOME and its kin name for the library ENTRY.
function(_cuload_product_roots entry out)
  _cuload_field("library/${entry}" family head)
  if(NOT head)
    set(head "${entry}")
  endif()
  _cuload_field(product_variables "${head}" variables)
  list(REMOVE_ITEM variables CUDNN_PATH)  # it ranks after the toolkit
  set(roots "")
  foreach(variable IN LISTS variables)
    list(APPEND roots $ENV{${variable}})
  endforeach()
  set(${out} "${roots}" PARENT_SCOPE)
endfunction()

# Sets OUT to the installs inside ROOT, each followed by those inside it, to DEPTH levels.
function(_cuload_nested_installs root depth out)
  set(most_installs 256)
  set(installs "")
  set(matches "")
  if(depth GREATER 0)
    _cuload_layouts(nested_installs "" layouts)
    _cuload_glob_below("${root}" matches ${layouts})
  endif()
  math(EXPR inner_depth "${depth} - 1")
  foreach(match IN LISTS matches)
    list(LENGTH installs count)
    if(count GREATER_EQUAL most_installs)
      break()
    endif()
    # A link back to ROOT would only repeat it.
    get_filename_component(real_match "${match}" REALPATH)
    get_filename_component(real_root "${root}" REALPATH)
    if(IS_DIRECTORY "${match}" AND NOT real_match STREQUAL real_root)
      _cuload_nested_installs("${match}" ${inner_depth} inner)
      list(APPEND installs "${match}" ${inner})
    endif()
  endforeach()
  set(${out} "${installs}" PARENT_SCOPE)
endfunction()

# Sets OUT to the other parts of the HPC SDK, if ROOT is its cuda or its cuda/12.9.
function(_cuload_sdk_companions root out)
  set(${out} "" PARENT_SCOPE)
  _cuload_fields(layouts sdk_toolkit sdk_companions)
  if(NOT root MATCHES "^(.*)/${sdk_toolkit}(/[0-9.]+)?/*$")
    return()
  endif()
  set(sdk "${CMAKE_MATCH_1}")
  set(release "${CMAKE_MATCH_2}")
  set(companions "")
  foreach(name IN LISTS sdk_companions)
    # Older SDKs have one comm_libs for all their toolkits.
    if(IS_DIRECTORY "${sdk}/${name}${release}")
      list(APPEND companions "${sdk}/${name}${release}")
    elseif(IS_DIRECTORY "${sdk}/${name}")
      list(APPEND companions "${sdk}/${name}")
    endif()
  endforeach()
  set(${out} "${companions}" PARENT_SCOPE)
endfunction()

# Sets OUT to ROOTS, each followed by the installs that belong to it. nested_installs.hpp does the
# same at run time.
function(_cuload_with_nested_installs roots out)
  set(deepest 6)
  set(all "")
  foreach(root IN LISTS roots)
    _cuload_sdk_companions("${root}" companions)
    foreach(install IN ITEMS "${root}" LISTS companions)
      _cuload_nested_installs("${install}" ${deepest} nested)
      list(APPEND all "${install}" ${nested})
    endforeach()
  endforeach()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# Sets OUT to the installs that nothing has to name. They are the last of the default ones.
function(_cuload_system_roots out)
  _cuload_glob_below(/usr/local toolkits "cuda-[0-9]*")
  set(${out} /usr/local/cuda ${toolkits} /opt/cuda /usr /opt/nvidia PARENT_SCOPE)
endfunction()

# Sets OUT to the installs and site-packages directories that the build and its environment name
# for the library ENTRY.
function(_cuload_default_roots entry out)
  _cuload_product_roots("${entry}" product_roots)
  file(TO_CMAKE_PATH "$ENV{CULOAD_PATH}" cuload_path)
  file(TO_CMAKE_PATH "$ENV{CMAKE_PREFIX_PATH}" prefix_path)
  file(TO_CMAKE_PATH "$ENV{PYTHONPATH}" python_path)
  _cuload_active_sites(sites)
  set(roots
    ${cuload_path}
    ${CUDAToolkit_ROOT} ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT} ${CUDAToolkit_TARGET_DIR} ${CUDA_TOOLKIT_ROOT_DIR}
    ${CMAKE_PREFIX_PATH} ${prefix_path}
    ${python_path} ${Python_SITEARCH} ${Python3_SITEARCH} ${sites}
    $ENV{CONDA_PREFIX} ${product_roots} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH}
    $ENV{CUDNN_PATH} $ENV{CUDA_ROOT} $ENV{NVHPC_CUDA_HOME} $ENV{NVHPC_ROOT})
  if(NOT CMAKE_CROSSCOMPILING)
    _cuload_system_roots(system_roots)
    list(APPEND roots ${system_roots})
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
