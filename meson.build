# For use as a Meson subproject. CMake builds the command and the tests.
project('cuload', 'cpp',
  version: '0.3.0',  # as in include/cuload/config.hpp; a test compares them
  license: 'MIT',
  meson_version: '>=0.63',
  default_options: ['cpp_std=c++17'])

cuload_dep = declare_dependency(
  include_directories: include_directories('include'),
  dependencies: host_machine.system() == 'windows' ? [] : dependency('dl'),
  variables: {'hide_symbols': meson.current_source_dir() / 'cmake/hide_symbols.map'})
meson.override_dependency('cuload', cuload_dep)

# Compiled mode. It is built only if something links it.
compiled = static_library('cuload_compiled', 'cmake/compiled.cpp',
  cpp_args: '-DCULOAD_COMPILED',
  dependencies: cuload_dep,
  pic: true,
  gnu_symbol_visibility: 'inlineshidden',
  build_by_default: false)
cuload_compiled_dep = declare_dependency(
  compile_args: '-DCULOAD_COMPILED',
  link_with: compiled,
  dependencies: cuload_dep)
meson.override_dependency('cuload-compiled', cuload_compiled_dep)

# The doctor, and the installers' commands in a load error. It goes with either mode.
doctor = static_library('cuload_doctor', 'src/doctor/doctor.cpp', 'src/advice/at_start.cpp',
  cpp_args: '-DCULOAD_COMPILED',
  include_directories: 'src',
  dependencies: cuload_dep,
  pic: true,
  gnu_symbol_visibility: 'inlineshidden',
  build_by_default: false)
meson.override_dependency('cuload-doctor', declare_dependency(link_whole: doctor, dependencies: cuload_dep))
