#include <algorithm>
#include <sstream>

#include "support.hpp"

namespace {

/// An unknown number, which is negative, gives "00".
std::string two_digits(int number) {
  const int shown = std::max(number, 0) % 100;
  return std::to_string(shown / 10) + std::to_string(shown % 10);
}

std::string major_of(const std::string& version) { return version.substr(0, version.find('.')); }

/// Empty if there is no such file. Header directories are large, and are left out.
std::string find_below(const std::string& directory, const std::string& name) {
  for (const std::string& path : files_in(directory)) {
    if (name_of(path) == name) return path;
    if (name_of(path) == "include") continue;
    std::string found = find_below(path, name);
    if (!found.empty()) return found;
  }
  return {};
}

}  // namespace

std::string standin(const std::string& key) {
  return files_in(build_path("tests/standins/" + key)).at(0);
}

std::string standin_name(const std::string& key) { return name_of(standin(key)); }

std::string put(const std::string& key, const std::string& directory, const std::string& version,
                int cuda) {
  std::string path = write_file(join(directory, standin_name(key)), read_file(standin(key)));
  // standins/library.cpp has the placeholders.
  const cuload::version numbers = cuload::version::parse(version);
  patch(path, "STANDIN-RELEASE=",
        "STANDIN-RELEASE=" + two_digits(numbers[0]) + '.' + two_digits(numbers[1]) + '.' +
            two_digits(numbers[2]) + '.' + two_digits(cuda));
  if (cuda != 0) {
    patch(path, "libcublasLt.so.00 ",
          "libcublasLt.so." + two_digits(cuda) + " cublasLt64_" + two_digits(cuda));
  }
  return path;
}

std::string put_solver(const std::string& directory, int cuda) {
  const std::string major = std::to_string(cuda);
  for (const std::string name : {"cublas", "cublaslt", "nvjitlink", "cudart"}) {
    put(name + major, directory, major + ".1.0");
  }
  // These two have majors of their own: 12 for cuSPARSE, and one below CUDA's for cuSOLVER.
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

void put_cudnn(const std::string& directory, const std::string& version, int cuda) {
  for (const std::string& key : cudnn_keys()) put(key, directory, version, cuda);
}

std::string put_wheel(const std::string& site, const std::string& package,
                      const std::string& version, const std::string& subdirectory,
                      const strings& keys, int cuda) {
  const std::string relative = "nvidia/" + subdirectory + (on_windows ? "/bin" : "/lib");
  // A byte order mark and CRLF, which cuload must accept.
  std::string record = "\xEF\xBB\xBF";
  for (const std::string& key : keys) {
    const std::string path = put(key, join(site, relative), version, cuda);
    const std::string size = std::to_string(read_file(path).size());
    record += relative + '/' + name_of(path) + ",sha256=x," + size + "\r\n";
  }
  write_file(join(site, package + '-' + version + ".dist-info/RECORD"), record);
  return join(site, relative + '/' + standin_name(keys[0]));
}

std::string put_cudart_wheel(const std::string& site, const std::string& version) {
  const std::string major = major_of(version);
  return put_wheel(site, "nvidia_cuda_runtime_cu" + major, version, "cuda_runtime",
                   {"cudart" + major});
}

std::string put_cublas_wheel(const std::string& site, const std::string& version) {
  if (major_of(version) == "13") {
    return put_wheel(site, "nvidia_cublas", version, "cu13", {"cublas13", "cublaslt13"});
  }
  return put_wheel(site, "nvidia_cublas_cu12", version, "cublas", {"cublas12", "cublaslt12"});
}

std::string put_cudnn_wheel(const std::string& site, const std::string& version, int cuda) {
  const std::string package = "nvidia_cudnn_cu" + std::to_string(cuda);
  return put_wheel(site, package, version, "cudnn", cudnn_keys(), cuda);
}

int logged(const std::string& event) {
  std::istringstream log(read_file(at("log")));
  int count = 0;
  for (std::string line; std::getline(log, line);) {
    if (line == event) ++count;
  }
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

search_path defaults_without_system() {
  return search_path::defaults().remove(cuload::source::system);
}

cuload::plan plan_of(const search_path& paths, const request& requested) {
  return cuload::resolver{paths}.resolve(requested);
}

cuload::loaded_set load_from(const search_path& paths, const request& requested) {
  return cuload::resolver{paths}.load(plan_of(paths, requested));
}

cuload::failure failure_of(const search_path& paths, const request& requested) {
  const auto plan = cuload::resolver{paths}.try_resolve(requested);
  REQUIRE_FALSE(plan.has_value());
  return plan.error();
}

cuload::failure load_failure_of(const search_path& paths, const request& requested) {
  const auto loaded = cuload::resolver{paths}.try_load(plan_of(paths, requested));
  REQUIRE_FALSE(loaded.has_value());
  return loaded.error();
}

const cuload::library_info& chosen(const cuload::plan& plan, const std::string& name) {
  const auto found = std::find_if(plan.libraries().begin(), plan.libraries().end(),
                                  [&](const auto& library) { return library.name == name; });
  REQUIRE_MESSAGE(found != plan.libraries().end(), name, " is not in the plan");
  return *found;
}

cuload::library_info chosen(const search_path& paths, const std::string& name) {
  const cuload::plan plan = plan_of(paths, request{}.need(name));
  return chosen(plan, name);
}

std::string rejection_reason(const std::vector<cuload::rejection>& rejected,
                             const std::string& path) {
  for (const cuload::rejection& rejection : rejected) {
    if (rejection.path == path) return to_string(rejection.reason);
  }
  return {};
}

void check_mapped(const cuload::loaded_set& set, const std::string& root) {
  std::set<std::string> planned;
  for (const cuload::loaded_library& library : set.libraries()) {
    planned.insert(real(library.path()));
  }
  // As text, so that a failure prints both lists.
  std::string expected;
  std::string actual;
  for (const std::string& path : planned) expected += path + '\n';
  for (const std::string& path : mapped_files()) {
    const std::string name = name_of(path);
    const bool is_nvidia = begins_with(name, "libcu") || begins_with(name, "libnv");
    if (is_nvidia || begins_with(path, real(root))) actual += path + '\n';
  }
  CHECK(actual == expected);
}
