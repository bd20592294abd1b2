// Which modules to import, so that a package loads its native code as it would for a user.
#pragma once

#include "installed_packages.hpp"

CULOAD_BEGIN_DETAIL

inline bool is_identifier(string_view name) {
  const auto may_be_in_one = [](char c) {
    return is_lower_case(lower(c)) || is_digit(c) || c == '_';
  };
  return !name.empty() && !is_digit(name[0]) && all_of(name, may_be_in_one);
}

inline bool is_extension_module(file_cache& files, const library_file& file) {
  return !file.error && files.has_export(*file.contents, "PyInit_" + module_name_of(file.path));
}

/// The outermost package around a file that has code of its own, such as "nvidia.dali". Failing
/// that the file itself, if Python can import it. Empty if there is neither.
inline string module_that_loads(file_cache& files, const string& root, const library_file& file) {
  if (!starts_with(file.path, root + os::separators[0])) return {};
  strings names;
  string directory = root;
  for (const string_view part : split(os::parent(file.path).substr(root.size()), os::separators)) {
    if (!is_identifier(part)) return {};
    names.push_back(part);
    directory = os::join(directory, part);
    const optional<os::identity> code = os::identify(os::join(directory, "__init__.py"));
    if (code && code->size != 0) return join(names, ".");
  }
  if (is_extension_module(files, file)) names.push_back(module_name_of(file.path));
  return join(names, ".");
}

/// `top_level` has the package's entries in site-packages, and is empty if they are not known.
inline strings modules_of(search_context& search, const program& user, const strings& top_level) {
  const auto is_its_own = [&](string_view module) {
    return top_level.empty() || any_of(top_level, [&](const string& entry) {
             return module_name_of(entry) == text_before(module, '.');
           });
  };
  strings modules;
  for (const string& entry : top_level) {
    const string_view name = module_name_of(entry);
    const bool is_module = name == entry || ends_with(entry, ".py") || has_library_name(entry);
    if (is_module && normalised(name) == normalised(user.name)) add_once(modules, name);
  }
  for (const auto* files : {&user.files, &user.cpu_extensions}) {
    for (const library_file* file : *files) {
      for (const string& root : user.import_roots) {
        const string module = module_that_loads(search.files, root, *file);
        const bool is_in_own_directory = starts_with(root, user.site + os::separators[0]);
        if (module.empty() || !(is_in_own_directory || is_its_own(module))) continue;
        add_once(modules, module);
        break;
      }
    }
  }
  // Some wheels install these at the top by mistake.
  constexpr string_view not_for_users =
      "test tests testing docs examples benchmarks scripts tools lib";
  modules.remove_if([&](const string& module) { return has_word(not_for_users, module); });
  strings packages = top_level;
  packages.push_back(replaced(user.name, "-", "/"));  // in a namespace, as cuda.bindings is
  for (const string& entry : packages) {
    const string_view top = text_before(entry, '/');
    if (!modules.empty() || !is_identifier(top) || has_word(not_for_users, entry)) continue;
    const auto has_package = [&](const string& root) {
      return os::identify(os::join(root, entry + "/__init__.py")).has_value();
    };
    if (any_of(user.import_roots, has_package)) modules.push_back(replaced(entry, "/", "."));
  }
  return modules;
}

/// The 3.10 of "_C.cpython-310-x86_64-linux-gnu.so" or "_C.cp310-win_amd64.pyd"; else unknown.
inline version python_of_extension(string_view path) {
  const string_view tag = after(os::file_name(path), ".");
  if (!starts_with(tag, "cp")) return {};
  const string_view number = leading(trim(tag, "cpython-"), digits);
  return python_version_in_name("python" + number);
}

CULOAD_END_DETAIL
