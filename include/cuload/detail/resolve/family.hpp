// A library with its parts: what is chosen, and loaded, as one.
#pragma once

#include "dependencies.hpp"

CULOAD_BEGIN_DETAIL

struct member {
  file* subject;
  bool held;
  std::optional<closure> needs;  // followed when the rest of the unit has passed
};

/// A fault of a unit, and the member that it lies with.
struct flaw : fault {
  file* subject;
};

struct unit {
  std::vector<member> members;  // the head first
  cuda_range cuda;
  std::vector<flaw> flaws;

  [[nodiscard]] file& head() const { return *members[0].subject; }
};

/// Why a sound file cannot go by the name that it has; empty if it can.
inline maybe_fault check_label(const file& subject) {
  const std::string& inside = subject.data->image.soname;
  if (subject.data->image.is_program) return refuse(reason::not_a_library, {"is a program"});
  if (!os::windows) {
    if (inside.empty()) return refuse(reason::soname_mismatch, {"has no SONAME"});
    return mislabelled(subject) ? refuse(reason::soname_mismatch, {"is really ", inside})
                                : std::nullopt;
  }
  // NVIDIA renames some DLLs itself: nvrtc-builtins64_129.dll is nvrtc-builtins.dll inside.
  const library_name inner = catalog::identify(inside);
  const std::string base = lower(subject.is.base);
  const bool related =
      starts_with(lower(inside), trim(string_view(base).substr(0, base.rfind("64_")), "_"));
  const bool other = inner.listed() && (inner.name != subject.is.name ||
                                        (!inner.abi.empty() && inner.abi != subject.is.abi));
  if (inside.empty() || !subject.is.listed() || (related && !other)) return {};
  return refuse(reason::soname_mismatch, {"is really ", inside});
}

class family_builder {
 public:
  family_builder(context& search, const candidate& anchor) : search_(search) {
    file* head = anchor.subject;
    const catalog::entry* family = catalog::find(head->is.entry->family);
    if (family && family->name != "nvrtc") {
      const library_name name =
          catalog::identify(catalog::file_name(catalog::named(*family).base, head->is.abi));
      file* found = overriding_file(search, name);
      if (!found) found = beside(*head, name);
      const bool sound =
          found && !found->problem && found->is.entry == family && found->is.abi == head->is.abi;
      if (sound && !check_label(*found) && !is_stub(search_, *found)) head = found;
    }
    anchor_ = anchor.subject;
    if (head == anchor_) made_.members.push_back({head, anchor.held, {}});
    if (head != anchor_) add_member(head->is, head);
    add_parts();
    check_release();
  }

  unit take() { return std::move(made_); }

 private:
  void blame(file& subject, const maybe_fault& problem) {
    made_.flaws.push_back({{problem->reason, sentence(subject, *problem)}, &subject});
  }

  /// The folder of the file's name, and that of its target if it is a link.
  static strings folders_beside(file& subject) {
    strings folders = {subject.folder()};
    if (subject.is_link) add_once(folders, os::parent(subject.real_path()));
    return folders;
  }

  /// The file of that SONAME beside `subject`, of its own release if there are several; or else
  /// the broken file that stands in its place.
  file* beside(file& subject, const library_name& part) {
    const version release = facts_of(search_, subject).version;
    file* sound = nullptr;
    file* broken = nullptr;
    for (const std::string& folder : folders_beside(subject)) {
      for (file* next : files_in(search_, folder, part)) {
        if (!next->problem && os::same_name(next->is.soname, part.soname)) {
          if (!release.known() || facts_of(search_, *next).version == release) return next;
          if (!sound) sound = next;
        } else if (!broken &&
                   starts_with(os::folded(os::file_name(next->path)), os::folded(part.soname))) {
          broken = next;
        }
      }
      if (sound || broken) break;
    }
    return sound ? sound : broken;
  }

  /// The parts beside the head, whatever their ABI.
  std::vector<file*> parts_present(string_view prefix) {
    std::vector<file*> parts;
    for (const std::string& folder : folders_beside(made_.head())) {
      for (const string_view name : search_.folders.list(folder).starting(prefix)) {
        if (!catalog::identify(name).listed()) continue;
        file& found = search_.files.open(os::join(folder, name));
        if (found.is.entry->family == made_.head().is.name) parts.push_back(&found);
      }
    }
    return parts;
  }

  void add_parts() {
    const file& head = made_.head();
    strings names;
    if (head.data && head.is.listed()) {
      for (const library_name& needed : head.data->needs) {
        if (needed.entry->family == head.is.name) add_once(names, needed.soname);
      }
    }
    if (head.is.name == "cudnn") name_cudnn_parts(names);
    if (head.is.name == "nvrtc") name_builtins(names);
    if (&head != anchor_ && !contains(names, anchor_->is.soname))
      names.push_back(anchor_->is.soname);
    strings missing;
    for (const std::string& name : names) {
      const library_name part = catalog::identify(name);
      file* found =
          os::same_name(name, anchor_->is.soname) ? anchor_ : overriding_file(search_, part);
      if (!found) found = beside(made_.head(), part);
      if (found || search_.holder(name)) add_member(part, found);
      if (!found && !search_.holder(name)) missing.push_back(name);
    }
    // Of a loaded library whose file is gone nothing is known, not even what lay beside it.
    if (!missing.empty() && head.data) {
      blame(made_.head(),
            refuse(reason::missing_dependency, {"needs ", join(missing, ", "), " in its folder"}));
    }
  }

  void name_cudnn_parts(strings& names) {
    const std::string& abi = made_.head().is.abi;
    const std::string configuration = os::variable("CUDNN_LIB_CONFIG").value_or("");
    for (const auto& row : catalog::required_parts) {
      if (row.abi != abi || (!row.value.empty() && row.value != configuration)) continue;
      for (const string_view part : split(row.stems, " ")) {
        add_once(names, catalog::part_file_name(part, abi));
      }
      break;
    }
    // A part that only a later release has is left over from that one.
    const release_facts& head = facts_of(search_, made_.head());
    for (file* part : parts_present(os::windows ? "cudnn_" : "libcudnn_")) {
      const release_facts& own = facts_of(search_, *part);
      const bool later = head.of_this_file && own.of_this_file &&
                         differ(own.version, head.version) && own.version > head.version;
      if (part->is.abi == abi && !later) add_once(names, os::folded(part->is.soname));
    }
  }

  /// The builtins carry NVRTC's minor in their name. Where that is unknown, all that may be the
  /// right ones are taken: each has its own SONAME.
  void name_builtins(strings& names) {
    const std::string base = catalog::named(*catalog::find("nvrtc-builtins")).base;
    const version release = facts_of(search_, made_.head()).version;
    const string_view dot = os::windows ? "" : ".";
    if (release[1] >= 0)
      return add_once(names, catalog::file_name(base, cat({release[0], dot, release[1]})));
    const std::string major = cat({catalog::cuda_of(made_.head().is).first / 100, dot});
    for (const file* part : parts_present(base)) {
      if (starts_with(part->is.abi, major)) add_once(names, part->is.soname);
    }
    for (const mapped_module& module : search_.process.mapped) {
      if (starts_with(catalog::suffix_of(module.soname, base).value_or(""), major))
        add_once(names, module.soname);
    }
    if (names.empty()) names.push_back(catalog::file_name(base, major + "*"));
  }

  /// Adds `own`, or the copy that the process holds in its place.
  void add_member(const library_name& name, file* own) {
    if (const mapped_module* holder = search_.holder(name.soname)) {
      file& held = search_.open_held(*holder);
      const bool head_is_held = !made_.members.empty() && made_.members[0].held;
      made_.members.push_back({&held, true, {}});
      if (own && own->data && held.data && !head_is_held && !same_release(*own, held)) {
        blame(held, refuse(reason::already_loaded,
                           {"is loaded already, and is not of the release of ", own->path}));
      }
      return;
    }
    maybe_fault problem = own->problem ? own->problem : check_label(*own);
    if (!problem && !os::same_name(own->is.soname, name.soname))
      problem = refuse(reason::soname_mismatch, {"is ", own->is.soname, ", not ", name.soname});
    if (!problem && is_stub(search_, *own)) problem = refuse(reason::stub, {"is a link-time stub"});
    if (problem) return blame(*own, problem);
    made_.members.push_back({own, false, {}});
  }

  bool same_release(file& a, file& b) {
    const release_facts& x = facts_of(search_, a);
    const release_facts& y = facts_of(search_, b);
    return x.of_this_file && y.of_this_file ? x.version == y.version
                                            : search_.files.look_alike(*a.data, *b.data);
  }

  void check_release() {
    file* dated = nullptr;  // the first member whose own name or metadata gives its version
    for (const member& part : made_.members) {
      file& subject = *part.subject;
      const reason why =
          part.held && &subject != &made_.head() ? reason::already_loaded : reason::mixed_release;
      const cuda_range cuda = cuda_of(search_, subject);
      if ((made_.cuda & cuda).empty()) {
        blame(subject, refuse(why, {"is built for CUDA ", catalog::newest_major(cuda),
                                    ", unlike the rest of ", made_.head().path}));
      } else {
        made_.cuda = made_.cuda & cuda;
      }
      if (made_.members.size() == 1 || subject.is.name == "nvrtc-builtins") continue;
      const release_facts& facts = facts_of(search_, subject);
      if (!dated && facts.of_this_file) dated = &subject;
      if (facts.of_this_file && differ(facts.version, dated->facts->version)) {
        blame(subject, refuse(why, {"is ", facts.version, ", but ", dated->path, " is ",
                                    dated->facts->version}));
      }
    }
    for (const member& part : made_.members) {
      if (!dated || !part.subject->facts || !part.subject->facts->origin.replaced) continue;
      blame(*part.subject, refuse(reason::mixed_release,
                                  {"is not the file that ", part.subject->facts->origin.name, " ",
                                   part.subject->facts->origin.release, " installed"}));
    }
    if (!os::windows && made_.head().is.name == "cudnn" && made_.head().data)
      check_opened_by_name();
  }

  static bool differ(const version& a, const version& b) {
    for (std::size_t i = 0; i < 3; ++i) {
      if (a[i] >= 0 && b[i] >= 0 && a[i] != b[i]) return true;
    }
    return false;
  }

  /// cuDNN 9 asks the system loader for libcudnn_ops.so.9.10.2, then .so.9.10, and only then for
  /// the .so.9 that is preloaded.
  void check_opened_by_name() {
    const version release = facts_of(search_, made_.head()).version;
    if (release[0] < 9 || release[2] < 0) return;
    for (const member& part : made_.members) {
      if (part.subject == &made_.head() || (part.held && made_.members[0].held)) continue;
      for (const version& suffix : {release, version{release[0], release[1]}}) {
        const file* found = loader_finds(
            search_, catalog::file_name(part.subject->is.base, suffix.str()), made_.head(), {});
        if (!found) continue;
        if (found->same_as(*part.subject)) break;
        return blame(made_.head(),
                     refuse(reason::mixed_release,
                            {"would open ", found->path, " by name, in place of its own part"}));
      }
    }
  }

  context& search_;
  file* anchor_ = nullptr;
  unit made_;
};

/// Each candidate's unit is put together once, whatever CUDA it is tried for.
class unit_cache {
 public:
  unit& of(context& search, const candidate& anchor) {
    return units_.of(cat({anchor.held ? "+" : "-", anchor.subject->path}),
                     [&](unit& made) { made = family_builder(search, anchor).take(); });
  }

 private:
  memo<unit> units_;
};

CULOAD_END_DETAIL
