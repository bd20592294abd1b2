// The program behind cuload_find_library, cuload_find_file and cuload_link_stubs. CMake builds it
// at the first call: see cmake/cuload_tool.cmake. It needs nothing but the headers.
#include <cstdio>

#include "find_file.hpp"
#include "stub_source.hpp"

CULOAD_BEGIN_DETAIL
namespace {

/// Each `library` comes with a `cuda` and a `range`.
void write_stubs(cmake_call& call) {
  const process_view no_process;
  snapshot system(no_process);
  stub_source source(call.one("mode") == "return_status");
  const strings libraries = call.all("library");
  for (std::size_t index = 0; index < libraries.size(); ++index) {
    library_file& file = system.files.open(os::absolute(libraries[index]));
    const string range = call.all("range")[index];
    const auto cuda = static_cast<int>(leading_number(call.all("cuda")[index]));
    const auto stop = [&](const string& text) { call.stop("cuload_link_stubs: " + text); };
    switch (source.add(system, file, cuda, range)) {
      case stub_source::outcome::added: break;
      case stub_source::outcome::bad_range:
        return stop(cat({"\"", printable(range), "\" is not a version constraint, such as >=9.1"}));
      case stub_source::outcome::no_functions:
        return stop(printable(file.path) + " exports no C function");
      case stub_source::outcome::no_status:
        return stop(file.name.name +
                    " has no error status to return. Give it stubs in a call of its own, with "
                    "ON_FAILURE throw");
    }
  }
  call.set("IDS", join(source.ids(), ";"));
  call.set("TEXT", source.text());
}

string standard_input() {
  string_builder text;
  for (int c = std::getchar(); c != EOF; c = std::getchar()) text += static_cast<char>(c);
  return text.finish();
}

int answer_call() {
  const arena_scope memory;
  cmake_call call(standard_input());
  const string action = call.one("action");
  if (action == "find_library") find_library(call);
  if (action == "find_file") find_file(call);
  if (action == "write_stubs") write_stubs(call);
  const string_view code = call.code();
  return code.empty() || std::fwrite(code.data(), code.size(), 1, stdout) == 1 ? 0 : 1;
}

}  // namespace
CULOAD_END_DETAIL

int main() { return cuload::detail::answer_call(); }
