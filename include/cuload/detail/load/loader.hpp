// Carries out a plan.
#pragma once

#include <cstdio>

#include <cuload/detail/resolve/plan_data.hpp>
#include <cuload/system_loader.hpp>
#include "confirm.hpp"
#include "state.hpp"

CULOAD_BEGIN_DETAIL

inline bool tracing() { return os::is_switched_on("CULOAD_DEBUG"); }

inline void trace(std::initializer_list<piece> words) {
  static_cast<void>(std::fprintf(stderr, "cuload: %s\n", printable(cat(words)).c_str()));
}

/// Why a load stopped.
struct load_fault : fault {
  library_info library;
  bool out_of_memory = false;
  bool before_loading = false;
  strings left_loaded;
};

struct load_result {
  std::vector<loaded_library> libraries;
  std::shared_ptr<load_summary> summary;
  std::optional<load_fault> problem;
};

class plan_loader {
 public:
  plan_loader(const plan_data& planned, const loader_functions& loader)
      : plan_(planned),
        loader_(loader),
        infos_(planned.libraries),
        handles_(infos_.size()),
        before_(loader.mapped()) {
    result_.summary = std::make_shared<load_summary>(
        load_summary{plan_.cuda, plan_.warnings, plan_.paths, loader.find_symbol, plan_.lenient});
    // A plan may be old, so all of it is checked again before any of it is loaded.
    std::vector<std::string> names(infos_.size());
    for (std::size_t i = 0; i < infos_.size() && !result_.problem; ++i) names[i] = name_to_open(i);
    if (result_.problem) result_.problem->before_loading = true;
    for (std::size_t i = 0; i < infos_.size() && !result_.problem; ++i) open(i, names[i]);
    // cuDNN aborts if it is asked before all its parts are there.
    for (std::size_t i = 0; i < infos_.size() && !result_.problem; ++i) confirm(i);
    if (!result_.problem) check_strays();
    publish();
  }

  load_result take() { return std::move(result_); }

 private:
  void warn(const std::string& words) { add_once(result_.summary->warnings, printable(words)); }

  /// Returns true if the library is not to be used.
  bool fail(std::size_t index, const maybe_fault& problem) {
    if (!problem) return false;
    const std::string words = cat({infos_[index].path, " ", problem->detail});
    if (plan_.lenient && waivable(problem->reason)) {
      warn(cat({words, " (", to_string(problem->reason), ", let through)"}));
      return false;
    }
    if (plan_.files[index].optional)
      warn(cat({plan_.files[index].is.title(), " is left out: ", words}));
    if (!plan_.files[index].optional)
      result_.problem = load_fault{*problem, infos_[index], false, false, {}};
    refused_.push_back(index);
    return true;
  }

  [[nodiscard]] bool is_refused(std::size_t index) const {
    return std::find(refused_.begin(), refused_.end(), index) != refused_.end();
  }

  std::string name_to_open(std::size_t index) {
    const planned_file& entry = plan_.files[index];
    const std::string& path = infos_[index].path;
    if (!entry.id) return entry.loaded_as;
    const std::optional<os::identity> now = os::identify(path);
    if (!now || !now->unchanged(*entry.id)) {
      fail(index, refuse(reason::unreadable, {"has changed since it was checked"}));
      return {};
    }
    for (const mapped_module& module : before_) {
      if (!os::same_name(module.soname, entry.is.soname)) continue;
      const std::optional<os::identity> held = os::identify(module.path);
      if (!held || !held->same_file(*now)) {
        if (fail(index, refuse(reason::already_loaded,
                               {"cannot be used while the process holds ", module.path})))
          return {};
        infos_[index] = {
            infos_[index].name, os::absolute(module.path), module.soname, {}, source::process};
      }
      return module.path;
    }
    return path;
  }

  void open(std::size_t index, const std::string& name) {
    for (const std::size_t earlier : plan_.files[index].after) {
      if (!handles_[earlier] && !is_refused(index))
        fail(index, refuse(reason::missing_dependency, {"needs ", infos_[earlier].path}));
    }
    if (is_refused(index)) return;
    if (tracing()) trace({"loading ", name});
    const opened_library opened = loader_.open(name, plan_.global);
    handles_[index] = opened.handle;
    if (opened.handle) return;
    fail(index, refuse(reason::load_failed, {"was refused by the system loader: ", opened.error}));
    if (result_.problem) result_.problem->out_of_memory = opened.out_of_memory;
  }

  void confirm(std::size_t index) {
    const planned_file& entry = plan_.files[index];
    // Of a cuDNN that was loaded from a file that is gone, the parts may be gone too.
    const bool alone = entry.is.name == "cudnn" && entry.is.abi != "7" && entry.after.empty();
    if (!handles_[index] || (alone && !entry.id)) return;
    const exported code = {handles_[index], loader_.find_symbol};
    const version reported = reported_version(entry.is, code);
    if (reported.known() && !believe(index, reported)) return;
    const version& known = infos_[index].version;
    if (entry.wanted.rule.test(known) == answer::unknown) {
      warn(cat({infos_[index].path, " does not tell enough of its version (", known, ") to check ",
                entry.wanted.rule.str()}));
    }
    int& cuda = result_.summary->cuda;
    const int built_for = reported_cuda(entry.is, code);
    if (cuda == 0) cuda = built_for;
    if (built_for != 0 && built_for != cuda)
      fail(index, refuse(reason::wrong_cuda, {"is built for CUDA ", built_for}));
  }

  /// Takes in the version that a library reports. Returns false if it is refused for that.
  bool believe(std::size_t index, const version& reported) {
    const planned_file& entry = plan_.files[index];
    version& known = infos_[index].version;
    const bool same_minor = known[0] == reported[0] && known[1] == reported[1];
    if (known[1] >= 0 && !same_minor)
      warn(cat({infos_[index].path, " reports ", reported, ", though its name or metadata says ",
                known}));
    // CUDA 9's libraries all report the patch 0, and have the toolkit's in their names.
    const bool has_patch = reported[2] > 0 || (reported[2] == 0 && !contains(entry.is.abi, "."));
    if (!same_minor || (has_patch && reported[2] != known[2]) || known[2] < 0) known = reported;
    // Nothing but its name may have told a DLL's major, and people rename them.
    const bool renamed = os::windows && entry.is.abi.size() <= 2 && reported[0] > 0 &&
                         !starts_with(entry.is.abi, cat({reported[0]}));
    if (renamed && fail(index, refuse(reason::soname_mismatch, {"is really release ", reported})))
      return false;
    const version_check checked = check_version(entry.wanted, entry.is, known);
    if (!checked.warning.empty()) warn(cat({infos_[index].path, " ", checked.warning}));
    if (fail(index, checked.problem) || fail(index, check_builtins(entry, known))) return false;
    for (const std::size_t part : entry.after) {
      if (plan_.files[part].is.entry->family == entry.is.name && !infos_[part].version.known())
        infos_[part].version = known;
    }
    return true;
  }

  /// NVRTC opens the builtins of its own minor, which may not have been known before.
  [[nodiscard]] maybe_fault check_builtins(const planned_file& entry,
                                           const version& release) const {
    if (entry.is.name != "nvrtc" || entry.after.empty()) return {};
    const std::string abi = cat({release[0], os::windows ? "" : ".", release[1]});
    for (const std::size_t part : entry.after) {
      if (plan_.files[part].is.abi == abi) return {};
    }
    return refuse(reason::mixed_release,
                  {"is ", release, ", and ", infos_[entry.after[0]].path, " is not its builtins"});
  }

  /// NVIDIA's libraries open others by name as they start.
  void check_strays() {
    for (const mapped_module& module : loader_.mapped()) {
      const auto same = [&](const mapped_module& other) { return other.path == module.path; };
      if (std::any_of(before_.begin(), before_.end(), same)) continue;
      const library_name library = catalog::identify(module.soname);
      const std::optional<os::identity> id =
          library.listed() ? os::identify(module.path) : std::nullopt;
      std::size_t cudnn = npos;
      bool planned = false;
      for (std::size_t i = 0; id && i < infos_.size(); ++i) {
        planned = planned || (plan_.files[i].id && plan_.files[i].id->same_file(*id));
        if (plan_.files[i].is.name == "cudnn" && plan_.files[i].is.abi == library.abi) cudnn = i;
      }
      if (!id || planned) continue;
      if (library.entry->is_pattern && cudnn != npos) {
        if (fail(cudnn, refuse(reason::mixed_release,
                               {"has opened ", module.path, " by name, in place of its own part"})))
          return;
      } else {
        warn(cat({module.path,
                  " is not in the plan, but was opened by name while the plan was loaded"}));
      }
    }
  }

  /// A refused library is recorded too: it stays loaded, and later searches must know its version.
  void publish() {
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (!handles_[i]) continue;
      const auto loaded = access::make<loaded_library>(std::make_shared<library_record>(
          library_record{infos_[i], handles_[i], result_.summary}));
      bool recorded = false;
      for (const auto* node = loaded_libraries.first(); node; node = node->next)
        recorded = recorded || access::data(node->value)->handle == handles_[i];
      if (!recorded) loaded_libraries.add(loaded);
      if (!is_refused(i)) result_.libraries.push_back(loaded);
      if (result_.problem && plan_.files[i].id)
        result_.problem->left_loaded.push_back(infos_[i].path);
    }
  }

  const plan_data& plan_;
  const loader_functions& loader_;
  std::vector<library_info> infos_;
  std::vector<void*> handles_;
  std::vector<mapped_module> before_;
  std::vector<std::size_t> refused_;
  load_result result_;
};

CULOAD_END_DETAIL
