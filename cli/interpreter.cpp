#include "interpreter.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "host.hpp"

namespace cli {
namespace {

// It prints one line: the mark, and then the executable, the venv, the conda prefix and sys.path,
// in hexadecimal with commas between. Importing json would take as long as Python's start does. The
// current directory is removed first, so that no module there is imported. The answer starts a
// line, because start-up code may print too. On Windows a venv's executable is only a launcher.
constexpr const char* script =
    "import sys; sys.path[:] = [p for p in sys.path if p]; import binascii, os; "
    "base = getattr(sys, 'base_prefix', sys.prefix); "
    "exe = os.name == 'nt' and getattr(sys, '_base_executable', '') or sys.executable or ''; "
    "venv = sys.prefix if sys.prefix != base else ''; "
    "conda = [p for p in (sys.prefix, base) if os.path.isdir(os.path.join(p, 'conda-meta'))]; "
    "fields = map(getattr(os, 'fsencode', str), [exe, venv, (conda + [''])[0]] + sys.path); "
    "digits = ','.join(binascii.hexlify(f).decode() for f in fields); "
    "print(''); print('cuload-sys-path:' + digits)";
constexpr std::string_view answer_mark = "\ncuload-sys-path:";

bool is_well_formed(const std::string& answer) {
  constexpr int commas_before_sys_path = 2;
  return answer.find_first_not_of("0123456789abcdef,") == std::string::npos &&
         std::count(answer.begin(), answer.end(), ',') >= commas_before_sys_path;
}

/// The next of the fields; empty past the last.
std::string read_field(std::istream& fields) {
  constexpr int hexadecimal = 16;
  std::string digits;
  std::getline(fields, digits, ',');
  std::string text;
  for (std::size_t at = 0; at + 2 <= digits.size(); at += 2) {
    unsigned char byte = 0;
    std::from_chars(digits.data() + at, digits.data() + at + 2, byte, hexadecimal);
    text += static_cast<char>(byte);
  }
  return text;
}

}  // namespace

std::optional<interpreter> ask_interpreter(const std::string& python) {
  const std::optional<std::string> printed = run_python(python, script);
  if (!printed) return std::nullopt;
  const std::size_t mark = printed->rfind(answer_mark);
  if (mark == std::string::npos) return std::nullopt;
  const std::size_t start = mark + answer_mark.size();
  const std::string answer = printed->substr(start, printed->find_first_of("\r\n", start) - start);
  if (!is_well_formed(answer)) return std::nullopt;

  std::istringstream fields(answer);
  interpreter found;
  found.executable = read_field(fields);
  found.virtual_environment = read_field(fields);
  found.conda_prefix = read_field(fields);
  while (fields.good()) found.sys_path.push_back(read_field(fields));
  return found;
}

variables activation_variables() {
  variables now;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) now[name] = variable(name).value_or("");
  return now;
}

void activate(const interpreter& python) {
  set_variable("VIRTUAL_ENV", python.virtual_environment);
  // Any Python may take its CUDA from the conda environment that is active.
  if (!python.conda_prefix.empty()) set_variable("CONDA_PREFIX", python.conda_prefix);
}

}  // namespace cli
