// What a framework's library needs. Its imports are required. Many frameworks also open libraries
// by name, and leave traces of which: those are hints.
#pragma once

#include "dependencies.hpp"
#include "goal.hpp"

CULOAD_BEGIN_DETAIL

class hint_reader {
 public:
  hint_reader(context& search, goal& target) : search_(search), goal_(target) {}

  /// The SONAMEs among the file's constants, as CTranslate2 has "libcublas.so.12".
  void read_constants(file& subject) {
    reader& in = search_.files.read(*subject.data);
    const string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    const extent range = constants(in);
    for (const string_view start : {os::windows ? "cu" : "libcu", os::windows ? "nv" : "libn"}) {
      in.scan(range, start, 48, [&](std::uint64_t, string_view text) {
        const string_view name = leading(text, letters);
        if (!contains(name, os::windows ? ".dll" : ".so.")) return true;
        const library_name library = catalog::identify(name);
        if (library.listed() && !library.abi.empty()) {
          hint(library);
          const int cuda = catalog::single_major(catalog::cuda_of(library));
          if (cuda != 0) named_cuda_ = named_cuda_ == 0 || named_cuda_ == cuda ? cuda : -1;
        }
        return true;
      });
    }
  }

  /// The wheels' folders on the file's run path, as JAX has "$ORIGIN/../nvidia/cublas/lib".
  void read_run_path(const file& subject) {
    for (const std::string& folder : subject.data->image.rpath) {
      const string_view rest = after(folder, "/nvidia/");
      hint_wheel(rest.substr(0, rest.find('/')));
    }
  }

  /// What the wheel that holds the file requires, and the CUDA in its own name.
  void read_metadata(const std::string& path) {
    const std::string site = site_packages_above(search_.folders, path, true);
    if (site.empty()) return;
    const std::string relative =
        replaced(string_view(path).substr(os::join(site, "x").size() - 1), "\\", "/");
    // Most wheels are named as their folder is, which saves reading every RECORD.
    std::vector<distribution> wheels = distributions(search_.folders, site, relative.substr(0, 3));
    for (distribution& other : distributions(search_.folders, site, ""))
      wheels.push_back(std::move(other));
    for (const distribution& wheel : wheels) {
      if (!contains(search_.folders.text(os::join(wheel.folder, "RECORD")), relative + ','))
        continue;
      note_cuda(after(lower(wheel.name), "cuda"));
      for (const string_view line :
           lines(search_.folders.text(os::join(wheel.folder, "METADATA")))) {
        if (starts_with(line, "Requires-Dist:")) read_requirement(trim(after(line, ":")));
      }
      return;
    }
  }

  void finish() {
    if (goal_.hinted_cuda == 0 && named_cuda_ > 0) goal_.hinted_cuda = named_cuda_;
  }

 private:
  void hint(const library_name& library) {
    const bool known =
        std::any_of(goal_.demands.begin(), goal_.demands.end(), [&](const demand& other) {
          return other.library.name == library.name &&
                 (library.soname.empty() || other.library.soname == library.soname);
        });
    if (known || library.entry->is_driver || goal_.demands.size() >= limits::plan) return;
    demand next;
    next.library = library;
    next.need = urgency::hinted;
    goal_.demands.push_back(std::move(next));
  }

  /// A wheel stands for its chief library: cuBLAS, not NVBLAS.
  void hint_wheel(string_view folder) {
    const std::string name = lower(folder);
    const std::optional<library_name> library =
        catalog::parse_name(starts_with(name, "cuda_") ? name.substr(5) : name);
    if (library && library->listed() && library->name != "nvtoolsext") hint(*library);
  }

  void note_cuda(string_view text) {
    const version cuda = parse_cuda(leading(text, digits));
    if (goal_.hinted_cuda == 0 && cuda.known()) goal_.hinted_cuda = cuda[0];
  }

  /// "nvidia-cublas-cu12>=12.1", or "cuda-toolkit[cublas,cudart]==12.*".
  void read_requirement(string_view text) {
    const string_view name = text.substr(0, text.find_first_of("[<>=!~ ;("));
    if (normalised(name) == "cuda_toolkit") {
      const string_view extras = after(text.substr(0, text.find(']')), "[");
      for (const string_view extra : split(extras, ", ")) hint_wheel(extra);
      note_cuda(trim(after(text, "="), "= "));
    }
    for (const catalog::entry& library : catalog::libraries) {
      const int cuda = starts_with(name, library.package.substr(0, 8))
                           ? catalog::cuda_of_package(library, name)
                           : 0;
      if (cuda == 0) continue;
      hint_wheel(library.wheel);
      note_cuda(cat({cuda}));
    }
  }

  context& search_;
  goal& goal_;
  int named_cuda_ = 0;  // -1 once the constants have named two
};

/// Adds to `target` all that the file at `path` needs. On failure, `problem` or `clash` is set.
inline void read_framework(context& search, const std::string& path, goal& target,
                           maybe_fault& problem, failure_ptr& clash) {
  file& root = search.files.open(path);
  if (root.problem) {
    problem = fault{root.problem->reason, sentence(root, *root.problem)};
    return;
  }
  const closure needs = dependency_walk(search, root, true).take();
  problem = needs.problem;
  for (const dependency& link : needs.links) {
    const cuda_range cuda = catalog::mixable_with(catalog::cuda_of(link.library));
    if (!clash)
      clash = target.agree(cuda, cat({link.importer->path, " needs ", link.library.soname,
                                      " of CUDA ", catalog::newest_major(cuda)}));
    demand next;
    next.library = link.library;
    next.importer = link.importer;
    next.fixed = link.fixed;
    // Whether there is a driver is for the framework to find out, with its own message.
    if (link.library.entry->is_driver) next.need = urgency::wanted;
    next.purpose = cat({link.importer->path, " needs it"});
    target.demands.push_back(std::move(next));
  }
  if (problem || clash) return;
  hint_reader hints(search, target);
  hints.read_metadata(path);
  for (file* next : needs.followed) {
    const bool the_systems = starts_with(next->path, "/lib") || starts_with(next->path, "/usr/lib");
    if (next != &root && the_systems && !contains(next->path, "-packages/")) continue;
    hints.read_constants(*next);
    hints.read_run_path(*next);
  }
  hints.finish();
}

CULOAD_END_DETAIL
