// What to do about a dead end, in the terms of whatever installed the file.
#pragma once

#include <cuload/detail/resolve/plan_data.hpp>
#include "fix_text.hpp"

CULOAD_BEGIN_DETAIL

/// Before CUDA 12, conda-forge has the toolkit's libraries in one package.
inline std::string conda_package(const dead_end& stuck, int cuda) {
  const string_view packages = stuck.library.entry->conda;
  const bool own = stuck.origin.kind == package::manager::conda && !stuck.origin.name.empty();
  if (own && (cuda == 0 || stuck.origin.name != "cudatoolkit")) return stuck.origin.name;
  if (cuda != 0 && cuda < 12 && stuck.library.entry->follows_cuda) return "cudatoolkit";
  return std::string(packages.substr(0, packages.find(' ')));
}

/// The releases of CUDA that have the file which is sought, in the version that is wanted. Empty
/// if there is none.
inline cuda_range releases_with(const dead_end& stuck) {
  const catalog::entry& library = *stuck.library.entry;
  const cuda_range named = catalog::cuda_of(stuck.library);
  const std::optional<constraint> rule = constraint::parse(stuck.wanted.for_pip(stuck.library));
  const auto offered = [&](int cuda) {
    return named.has_major(cuda) &&
           catalog::has_release(library, rule.value_or(constraint{}), cuda);
  };
  if (offered(catalog::newest_major(stuck.releases))) return stuck.releases & named;
  for (int cuda = catalog::newest_cuda; !stuck.cuda_is_stated && cuda >= catalog::oldest_cuda;
       --cuda) {
    if (offered(cuda)) return cuda_range::of_major(cuda) & named;
  }
  return {1, 0};
}

/// The wheel that has the file for those releases; empty if there is none.
inline std::string wheel_for(const catalog::entry& library, cuda_range releases) {
  const strings newest = catalog::suffixes(library, catalog::cuda_11_wheels, os::platform::posix);
  const bool renamed =
      catalog::newest_major(releases) == 11 && !newest.empty() &&
      !contains(catalog::suffixes(library, releases, os::platform::posix), newest[0]);
  return renamed ? "" : catalog::package_for(library, catalog::newest_major(releases));
}

/// Gets a copy that suits the request.
inline strings install_advice(const dead_end& stuck, bool upgrade) {
  const catalog::entry& library = *stuck.library.entry;
  if (library.is_driver) return {describe(fix(fix_action::install_driver))};
  const std::string title = stuck.library.title();
  const std::string elsewhere = "if you have a fitting copy, name its folder in CULOAD_PATH";
  if (starts_with(stuck.library.name, "vcruntime") || starts_with(stuck.library.name, "msvcp"))
    return {"install Microsoft's Visual C++ Redistributable"};
  if (!stuck.library.listed())
    return {cat({"install the package that provides ", stuck.library.soname}), elsewhere};
  if (!stuck.library.soname.empty() && !catalog::cuda_of(library, stuck.library.abi)) {
    return {cat({"ask for ", stuck.library.name,
                 " and a CUDA release: no known release has the name ", stuck.library.soname}),
            elsewhere};
  }
  const std::string rule = stuck.wanted.for_pip(stuck.library);
  const cuda_range releases = releases_with(stuck);
  if (releases.empty()) {
    return {cat({"change the request: ", stuck.cuda_is_stated ? "CUDA " + stuck.cuda : "NVIDIA",
                 " has no ", replaced(title, "the ", ""), rule.empty() ? "" : " ", rule,
                 " that cuload knows of"})};
  }
  const int cuda = releases.unbounded() ? 0 : catalog::newest_major(releases);
  const std::string release = cuda < 12 && releases.first == releases.last
                                  ? cat({cuda, ".", releases.first % 100})
                                  : cat({cuda});
  const std::string wheel = wheel_for(library, releases);
  const std::string conda = conda_package(stuck, cuda);
  const bool by_conda =
      stuck.origin.kind == package::manager::conda || (stuck.path.empty() && stuck.prefers_conda);
  const bool by_hand = !stuck.path.empty() && stuck.origin.kind == package::manager::none &&
                       stuck.from != source::site_packages && stuck.from != source::user_site;
  strings advice;
  if (by_conda && conda == "cudatoolkit") {
    advice.push_back(
        cat({"conda install -c conda-forge cudatoolkit=", release == "11" ? "11.8" : release}));
  } else if (by_conda && !conda.empty()) {
    advice.push_back(cat({upgrade && rule.empty() ? "conda update" : "conda install",
                          " -c conda-forge ", shell_word(conda + rule),
                          cuda != 0 && !upgrade ? cat({" cuda-version=", cuda}) : ""}));
  } else if (by_hand || wheel.empty()) {
    advice.push_back(
        cat({"install ", upgrade ? "a newer " : "", replaced(title, "the ", upgrade ? "" : "the "),
             rule.empty() ? "" : " ", rule, cuda != 0 ? " for CUDA " + release : "",
             by_hand ? cat({" in place of the one in ", os::parent(stuck.path)})
                     : " from NVIDIA's archive"}));
  }
  if (!wheel.empty() && (advice.empty() || by_hand))
    advice.push_back(cat({"pip install ", upgrade ? "--upgrade " : "", shell_word(wheel + rule)}));
  if (stuck.path.empty() || by_hand) advice.push_back(elsewhere);
  return advice;
}

/// As if there were no copy at all.
inline std::string install_anew(dead_end stuck) {
  stuck.path.clear();
  return install_advice(stuck, false)[0];
}

/// Restores the files of the copy that is there.
inline strings reinstall_advice(const dead_end& stuck) {
  const package& origin = stuck.origin;
  if (origin.kind == package::manager::pip) {
    return {"pip install --force-reinstall --no-deps " +
            shell_word(cat({origin.name, "==", origin.release}))};
  }
  if (origin.kind == package::manager::conda && !conda_package(stuck, 0).empty()) {
    return {"conda install --force-reinstall " + shell_word(conda_package(stuck, 0))};
  }
  return {cat({"reinstall ", stuck.library.title(), " in ", os::parent(stuck.path),
               ", with all its files from one release"})};
}

inline strings advice_for(const dead_end& stuck) {
  if (stuck.library.listed() && stuck.library.base.empty())
    return {cat({"do without ", stuck.library.title(), ": NVIDIA builds none for Windows"})};
  if (stuck.library.base.empty()) {
    if (stuck.why == reason::missing_dependency)
      return {"install what is missing, or name its folder in CULOAD_PATH"};
    if (stuck.why == reason::host_too_old)
      return {"use a newer system, or a build of it for an older one"};
    if (starts_with(stuck.sentence, "the search could not"))
      return {"close some files or raise the limit (ulimit -n), and try again"};
    return {"check the path, and that the file is a whole library for this machine"};
  }
  if (stuck.lost) return reinstall_advice(stuck);
  if (stuck.path.empty()) return install_advice(stuck, false);
  if (!stuck.variable.empty() && stuck.why != reason::already_loaded)
    return {cat({"point ", stuck.variable, " at a fitting file, or unset it"})};
  if (stuck.held) {
    strings advice = {cat({"load ", stuck.library.title(),
                           " through cuload before the code that brings in the other copy",
                           os::windows ? "" : "; check LD_PRELOAD too"})};
    if (stuck.why != reason::stub && !stuck.library.entry->is_driver)
      advice.push_back(install_advice(stuck, true)[0]);
    return advice;
  }
  if (!stuck.origin.rivals.empty()) {
    strings all = stuck.origin.rivals;
    all.push_back(stuck.origin.name);
    for (std::string& name : all) name = shell_word(name);
    return {cat({"pip uninstall -y ", join(all, " "), os::windows ? ", and then " : " && ",
                 install_advice(stuck, false)[0]})};
  }
  const std::string path = shell_word(stuck.path);
  switch (*stuck.why) {
    case reason::unreadable:
      if (contains(stuck.sentence, "denied") && !os::windows)
        return {"chmod a+rX " + path + " " + shell_word(os::parent(stuck.path))};
      return reinstall_advice(stuck);
    case reason::soname_mismatch:
      if (!stuck.library.soname.empty() && stuck.library.abi.empty() && stuck.library.listed() &&
          !os::windows)
        return {cat({"put ", os::parent(stuck.path), " on ", os::loader_path_variable,
                     ", or link against the SONAME"})};
      return {cat({"remove ", path, ", for a new name does not change a library; then ",
                   install_anew(stuck)})};
    case reason::stub:
      return {cat({"take ", os::parent(stuck.path),
                   " off the search path, for stubs serve only the linker; then ",
                   install_anew(stuck)})};
    case reason::wrong_machine:
      // pip would take the wheel that is there for the one that it is asked for.
      return stuck.origin.kind == package::manager::pip ? reinstall_advice(stuck)
                                                        : install_advice(stuck, false);
    case reason::wrong_cuda:
    case reason::wrong_version: return install_advice(stuck, false);
    case reason::missing_symbol:
      return stuck.library.entry->family.empty() ? install_advice(stuck, true)
                                                 : reinstall_advice(stuck);
    case reason::host_too_old:
      return {contains(stuck.sentence, "musl")
                  ? "use a system with glibc: NVIDIA builds nothing for musl"
                  : cat({"use a newer system or container, or an older release of ",
                         stuck.library.title()})};
    case reason::mixed_release:
      if (contains(stuck.sentence, " by name"))
        return {cat(
            {"take the other copy of cuDNN off ", os::loader_path_variable, ", or uninstall it"})};
      return reinstall_advice(stuck);
    default: return reinstall_advice(stuck);
  }
}

CULOAD_END_DETAIL
