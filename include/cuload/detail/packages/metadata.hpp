// What pip, conda and the headers say of the files beside them.
#pragma once

#include <cuload/detail/catalog/releases.hpp>
#include <cuload/detail/files/files.hpp>

CULOAD_BEGIN_DETAIL

/// A `NAME-VERSION.dist-info` folder.
struct distribution {
  std::string folder;
  std::string name;  // as pip takes it
  std::string release;
};

inline std::vector<distribution> distributions(folder_cache& folders, const std::string& site,
                                               string_view prefix) {
  constexpr string_view suffix = ".dist-info";
  std::vector<distribution> found;
  for (string_view entry : folders.list(site).starting(prefix)) {
    if (!ends_with(entry, suffix)) continue;
    const std::string folder = os::join(site, entry);
    entry.remove_suffix(suffix.size());
    found.push_back({folder, replaced(entry.substr(0, entry.find('-')), "_", "-"),
                     std::string(after(entry, "-"))});
  }
  return found;
}

/// What the folders of a library's wheels start with, whatever their CUDA.
inline std::string wheel_prefix(const catalog::entry& library) {
  const std::string older = catalog::package_for(library, 12);
  const string_view newer = library.package;
  const auto same = std::mismatch(newer.begin(), newer.end(), older.begin(), older.end()).first;
  return normalised(newer.substr(0, static_cast<std::size_t>(same - newer.begin())));
}

/// The wheels in `site` that should hold `library`, by their names.
inline std::vector<distribution> wheels_of(folder_cache& folders, const std::string& site,
                                           const catalog::entry& library) {
  std::vector<distribution> found;
  if (library.package.empty()) return found;
  for (distribution& wheel : distributions(folders, site, wheel_prefix(library))) {
    if (catalog::cuda_of_package(library, wheel.name) != 0) found.push_back(std::move(wheel));
  }
  return found;
}

struct recorded_file {
  string_view path;
  std::uint64_t size;  // 0 where none is given
};

/// The lines of a RECORD file, "path,hash,size", that contain `part`.
inline std::vector<recorded_file> recorded_files(string_view record, string_view part) {
  std::vector<recorded_file> found;
  for (const string_view line : lines(record)) {
    const std::size_t last = line.rfind(',');
    if (last == npos || last == 0 || !contains(line, part)) continue;
    found.push_back({trim(line.substr(0, line.rfind(',', last - 1)), "\""),
                     leading_number(line.substr(last + 1))});
  }
  return found;
}

/// The folder of wheels that `path` would be in, going by the layouts.
inline std::string site_of(string_view path, const catalog::entry& library) {
  string_view own;
  string_view at = os::parent(path);
  for (int depth = 0; depth < 4; ++depth, at = os::parent(at)) {
    if (os::file_name(at) == "nvidia") return std::string(os::parent(at));
    if (os::file_name(at) == library.wheel) own = os::parent(at);
  }
  return std::string(own);
}

/// Learns what the wheels around `path` say of it. Several may claim one path: the one that
/// recorded this size wrote it last.
inline bool read_wheel(folder_cache& folders, const std::string& path, const file& subject,
                       release_facts& facts) {
  const catalog::entry& library = *subject.is.entry;
  const std::string site = site_of(path, library);
  if (site.empty()) return false;
  const std::uint64_t size = subject.data ? subject.data->id.size : 0;
  std::vector<distribution> claims;
  std::vector<distribution> matches;
  for (const distribution& wheel : wheels_of(folders, site, library)) {
    const std::string& record = folders.text(os::join(wheel.folder, "RECORD"));
    std::optional<std::uint64_t> recorded;
    for (const recorded_file& line : recorded_files(record, os::file_name(path))) {
      if (os::same_name(os::join(site, line.path), path)) recorded = line.size;
    }
    // Bazel and some images drop RECORD. Then the name has to fit.
    const bool fits =
        catalog::cuda_of(subject.is).has_major(catalog::cuda_of_package(library, wheel.name));
    if (record.empty() ? !fits : !recorded) continue;
    claims.push_back(wheel);
    const std::uint64_t expected = recorded.value_or(0);
    if (expected == 0 || expected == size) matches.push_back(wheel);
    // patchelf and strip change a size a little; another release changes it more.
    facts.origin.replaced =
        expected != 0 && (size < expected / 10 * 9 || size > expected / 10 * 11 + (1U << 20U));
  }
  if (claims.empty()) return false;
  const distribution& owner = matches.empty() ? claims[0] : matches[0];
  facts.origin = {package::manager::pip,
                  owner.name,
                  owner.release,
                  {},
                  facts.origin.replaced && matches.empty()};
  for (const distribution& wheel : claims) {
    if (wheel.name != owner.name) facts.origin.rivals.push_back(wheel.name);
  }
  if (matches.size() != 1) return true;
  if (!facts.version.known()) facts.version = leading_version(owner.release);
  const int cuda = catalog::cuda_of_package(library, owner.name);
  facts.cuda = contains(owner.name, cat({"-cu", cuda})) ? cuda_range::of_major(cuda)
                                                        : cuda_range{1300, 9999};
  return true;
}

/// The folders up to three above `path`'s own, where its install may have its root.
inline strings roots_above(string_view path) {
  strings roots;
  string_view at = os::parent(os::parent(path));
  for (int depth = 0; depth < 3 && os::parent(at) != at; ++depth, at = os::parent(at))
    roots.emplace_back(at);
  return roots;
}

inline bool read_conda(folder_cache& folders, const std::string& path, const file& subject,
                       release_facts& facts) {
  for (const std::string& prefix : roots_above(path)) {
    const listing& records = folders.list(os::join(prefix, "conda-meta"));
    if (records.error ||
        !contains(folders.expand_all(prefix, catalog::install_layouts), os::parent(path)))
      continue;
    facts.origin.kind = package::manager::conda;
    facts.origin.name = records.starting("cudatoolkit-").empty() ? "" : "cudatoolkit";
    for (const string_view name : split(subject.is.entry->conda, " ")) {
      for (const string_view entry : records.starting(cat({name, "-"}))) {
        const version stated = leading_version(entry.substr(name.size() + 1));
        if (!stated.known()) continue;  // libcublas-dev
        facts.origin.name = name;
        if (!facts.version.known()) facts.version = stated;
      }
    }
    return true;
  }
  return false;
}

/// The version that the macros of a header give.
inline version version_in_header(string_view text, string_view macros) {
  int parts[3] = {-1, -1, -1};
  const std::vector<string_view> names = split(macros, " ");
  for (const string_view line : lines(text)) {
    if (!contains(line, "define")) continue;
    const std::vector<string_view> words = split(line, " \t#()");
    for (std::size_t i = 0; i < names.size() && words.size() > 2; ++i) {
      if (words[0] == "define" && words[1] == names[i]) parts[i] = version::parse(words[2])[0];
    }
  }
  if (parts[0] < 0) return {};
  return names.size() == 1 ? version{parts[0] / 1000, parts[0] % 1000 / 10}
                           : version{parts[0], parts[1], parts[1] < 0 ? -1 : parts[2]};
}

inline version read_headers(folder_cache& folders, const std::string& path,
                            const catalog::entry& library) {
  strings roots = roots_above(path);
  // Only bin/x64 and lib/x86_64-linux-gnu lie two deep.
  const string_view above = os::file_name(os::parent(os::parent(path)));
  roots.resize((std::min<std::size_t>)(roots.size(), above == "bin" || above == "lib" ? 2 : 1));
  for (const std::string& root : roots) {
    for (const string_view header : split(library.version_headers, " ")) {
      const std::string& text =
          folders.text(os::join(os::join(root, "include"), header), 16U << 10U);
      const version found = version_in_header(text, library.version_macros);
      if (found.known()) return found;
    }
  }
  return {};
}

CULOAD_END_DETAIL
