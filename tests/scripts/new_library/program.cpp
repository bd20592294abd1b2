// It compiles only against a copy of the tree that has entry.toml and cuwidget.hpp.
#if __has_include(<cuload/cuwidget.hpp>)
#include <cuload/cuwidget.hpp>
#include <iostream>

int main(int argc, char** argv) {
  cuload::search_path paths;
  for (int i = 1; i < argc; ++i) paths.append(argv[i]);
  cuload::configure(paths);

  const cuload::cuwidget_handle handle;
  std::cout << handle.library().soname() << " " << handle.library().version() << "\n";

  int value = 21;
  cuload::check(CULOAD_FN(cuwidgetScale)(handle.get(), &value));
  std::cout << "twice 21 is " << value << "\n";

  value = -1;
  try {
    cuload::check(CULOAD_FN(cuwidgetScale)(handle.get(), &value));
  } catch (const cuload::status_error& error) {
    std::cout << error.status_name() << "\n";
  }
}
#endif
