project('packaged', 'cpp', default_options: ['cpp_std=c++17', 'buildtype=plain'])

cuload = dependency('cuload', version: '>=0.2')
executable('header_only', 'main.cpp', dependencies: cuload)
executable('compiled', 'main.cpp',
  dependencies: dependency('cuload-compiled'),
  link_args: '-Wl,--version-script=' + cuload.get_variable('hide_symbols'))
