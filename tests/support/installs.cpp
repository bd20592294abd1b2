#include <algorithm>

#include "support.hpp"

namespace {

std::string two_digits(int number) {
  return std::to_string(100 + std::max(number, 0) % 100).substr(1);
}

std::string find_below(const std::string& directory, const std::string& name) {
  for (const std::string& path : files_in(directory)) {
    std::string found = name_of(path) == name        ? path
                        : name_of(path) == "include" ? ""
                                                     : find_below(path, name);
    if (!found.empty()) return found;
  }
  return {};
}

}  // namespace

std::string standin(const std::string& key) {
  return files_in(build_path("tests/standins/" + key)).at(0);
}

std::string put(const std::string& key, const std::string& directory, const std::string& release,
                int cuda) {
  std::string path = write_file(join(directory, name_of(standin(key))), read_file(standin(key)));
  const cuload::version number = cuload::version::parse(release);
  patch(path, "STANDIN-RELEASE=",
        "STANDIN-RELEASE=" + two_digits(number[0]) + '.' + two_digits(number[1]) + '.' +
            two_digits(number[2]) + '.' + two_digits(cuda));
  if (cuda != 0)
    patch(path, "libcublasLt.so.00 ",
          "libcublasLt.so." + two_digits(cuda) + " cublasLt64_" + two_digits(cuda));
  return path;
}

std::string put_wheel(const std::string& site, const std::string& package,
                      const std::string& release, const std::string& directory, const strings& keys,
                      int cuda) {
  const std::string relative = "nvidia/" + directory + (on_windows ? "/bin" : "/lib");
  std::string record;
  for (const std::string& key : keys) {
    const std::string path = put(key, join(site, relative), release, cuda);
    record += relative + '/' + name_of(path) + ",sha256=x," +
              std::to_string(read_file(path).size()) + "\r\n";
  }
  write_file(join(site, package + '-' + release + ".dist-info/RECORD"), "\xEF\xBB\xBF" + record);
  return join(site, relative + '/' + name_of(standin(keys[0])));
}

std::string put_solver(const std::string& directory, int cuda) {
  const std::string major = std::to_string(cuda);
  for (const std::string key : {"cublas", "cublaslt", "nvjitlink", "cudart"})
    put(key + major, directory, major + ".1.0");
  put("cusparse" + major, directory, "12.6.3");
  put("cusolver" + major, directory, std::to_string(cuda - 1) + ".0.4");
  return directory;
}

strings cudnn_keys() {
  return {"cudnn",
          "cudnn_graph",
          "cudnn_ops",
          "cudnn_cnn",
          "cudnn_adv",
          "cudnn_heuristic",
          "cudnn_engines_precompiled",
          "cudnn_engines_runtime_compiled"};
}

std::string put_machine(const std::string& gpus) {
  std::string directory = put_solver(at("machine"), 13);
  for (const std::string& key : cudnn_keys()) put(key, directory, "9.19.0", 13);
  put("driver", directory);
  put("nvml", directory);
  set_variable("STANDIN_GPUS", gpus);
  cuload::configure(directories({directory}));
  return directory;
}

int logged(const std::string& event) {
  const std::string text = '\n' + read_file(at("log"));
  int count = 0;
  for (std::size_t found = 0; (found = text.find('\n' + event + '\n', found)) != std::string::npos;
       ++found)
    ++count;
  return count;
}

std::string fetched(const std::string& set) {
  std::string directory = cache_path(set);
  if (files_in(directory).empty()) skip("it needs NVIDIA's files: scripts/fetch.py " + set);
  return directory;
}

strings wheels(const std::string& set) { return files_in(fetched(set)); }

std::string real_file(const std::string& set, const std::string& name) {
  std::string path = find_below(fetched(set), name);
  REQUIRE_MESSAGE(!path.empty(), name, " is not in ", set);
  return path;
}

search_path directories(const strings& list) {
  search_path paths;
  for (const std::string& directory : list) paths.append(directory);
  return paths;
}

search_path sites(const strings& list) { return search_path{}.prepend_site_packages(list); }

cuload::plan plan_of(const search_path& paths, const request& asked) {
  return cuload::resolver{paths}.resolve(asked);
}

cuload::loaded_set load_from(const search_path& paths, const request& asked) {
  return cuload::resolver{paths}.load(plan_of(paths, asked));
}

cuload::failure failure_of(const search_path& paths, const request& asked) {
  const auto planned = cuload::resolver{paths}.try_resolve(asked);
  REQUIRE_FALSE(planned.has_value());
  return planned.error();
}

const cuload::library_info& chosen(const cuload::plan& plan, const std::string& name) {
  const auto found = std::find_if(plan.libraries().begin(), plan.libraries().end(),
                                  [&](const auto& library) { return library.name == name; });
  REQUIRE_MESSAGE(found != plan.libraries().end(), name, " is not in the plan");
  return *found;
}

std::string rejection_reason(const std::vector<cuload::rejection>& rejected,
                             const std::string& path) {
  for (const cuload::rejection& item : rejected) {
    if (item.path == path) return to_string(item.reason);
  }
  return {};
}

void check_mapped(const cuload::loaded_set& set, const std::string& root) {
  std::set<std::string> planned;
  for (const cuload::loaded_library& library : set.libraries())
    planned.insert(real(library.path()));
  std::string expected;
  std::string found;
  for (const std::string& path : planned) expected += path + '\n';
  for (const std::string& path : mapped_files()) {
    const bool nvidia =
        name_of(path).rfind("libcu", 0) == 0 || name_of(path).rfind("libnv", 0) == 0;
    if (nvidia || path.rfind(real(root), 0) == 0) found += path + '\n';
  }
  CHECK(found == expected);
}
