// The module that `cuload run` names in LD_AUDIT. ld.so shows it every name that it is about to
// search for, and it may answer with a planned file. So it outranks even a DT_RPATH, and maps
// nothing that the program does not ask for. See rtld-audit(7).
//
// elf_loader::redirected is the doctor's model of it, in a process that owns the plan.
#include <cstdint>

#include "plan.hpp"
#include "static_tls.hpp"

namespace audit {
namespace {

// ld.so holds its lock during each call, so no two threads use these at once.
process self;
plan the_plan;
loader ld_so;
static_tls thread_storage;
bool is_starting = true;
bool starts_as_predicted = true;
const link_map* program = nullptr;

bool is_at_or_below(const char* path, const char* root) {
  const char* rest = after_prefix(path, root);
  return rest && (*rest == '\0' || *rest == '/');
}

bool waits_for_owner(line section) { return !section.is_marked(); }

bool has_owner(line section, const char* real_path) {
  return any_line_of(section, tag::owner,
                     [&](line owner) { return is_at_or_below(real_path, owner.text()); });
}

/// Marks the sections that the file at `path` is an owner of. conda and uv link a package's files
/// from elsewhere, so the directory that it was opened in counts too.
void claim_sections(const char* path, bool follows_link) {
  if (!the_plan.any_line(tag::section, waits_for_owner)) return;
  path_buffer real;
  const auto claim = [&](line section) {
    if (waits_for_owner(section) && has_owner(section, real.text())) section.mark();
    return false;
  };
  real.resolve(real.add_directory_of(path).text()).add("/").add(file_name(path));
  the_plan.any_line(tag::section, claim);
  if (!follows_link) return;
  real.resolve(path);
  the_plan.any_line(tag::section, claim);
}

/// A virtual environment's Python is a link to another environment's.
void claim_sections_for_program() {
  const bool is_in_venv = self.prefix_has("pyvenv.cfg");
  claim_sections(is_in_venv ? self.program_path() : "/proc/self/exe", !is_in_venv);
  const bool is_in_environment = is_in_venv || self.prefix_has("conda-meta");
  the_plan.any_line(tag::section, [&](line section) {
    if (applies_to_all(reach_of(section)) && !is_in_environment) section.mark();
    return false;
  });
}

bool has_value_of(line variable) {
  for (const char* name : loader_variables) {
    const char* predicted = value_of(variable.text(), name);
    const char* actual = self.variable(name);
    if (predicted) return equal(predicted, actual ? actual : "");
  }
  return true;
}

/// glibc gives a constructor the arguments of `main`.
__attribute__((constructor)) void start(int /*count*/, char** arguments, char** variables) {
  self = {arguments, variables};
  thread_storage.begin(self);
  the_plan.read(self.variable(plan_variable));
  starts_as_predicted =
      !the_plan.any_line(tag::variable, [](line one) { return !has_value_of(one); });
  claim_sections_for_program();
}

/// One name that ld.so is about to search for, or a path that it is about to open.
struct request {
  const char* name;
  link_map* importer;  // null if it is unknown

  [[nodiscard]] bool is_from(line file) const {
    return importer && equal(importer->l_name, file.text());
  }
};

bool has_line(line library, tag kind) {
  return any_line_of(library, kind, [](line) { return true; });
}

bool loader_finds(const char* name, const request& asked, path_buffer& found) {
  return ld_so.finds(name, asked.importer, found, [](const char* directory) {
    return the_plan.any_line(tag::default_directory,
                             [&](line one) { return equal(one.text(), directory); });
  });
}

bool is_faulty(line library, const char* real_path) {
  return any_line_of(library, tag::faulty,
                     [&](line copy) { return equal(copy.text(), real_path); });
}

bool finds_faulty_copy(line library, const request& asked) {
  path_buffer found;
  return has_line(library, tag::faulty) && loader_finds(library.text(), asked, found) &&
         is_faulty(library, found.text());
}

bool replaces_files(line section, const request& asked) {
  if (reach_of(section) == reach::everywhere) return true;
  const bool never_does =
      reach_of(section) == reach::nowhere || reach_of(section) == reach::faults_of_owners;
  if (never_does || !section.is_marked()) return false;
  return reach_of(section) != reach::broken_owners || starts_as_predicted ||
         any_line_of(section, tag::library, [&](line library) {
           return !has_line(library, tag::driver) && finds_faulty_copy(library, asked);
         });
}

/// A file that a section has given gets its dependencies from the same section, as they were
/// checked.
bool is_from_given_file(line section, const request& asked) {
  return !is_path(asked.name) && any_line_of(section, tag::file, [&](line file) {
    return file.is_marked() && asked.is_from(file);
  });
}

/// Whether the process has loaded a CUDA runtime, and not the one that the library is for.
bool is_for_other_cuda(line library) {
  return any_line_of(library, tag::runtime, [](line runtime) {
    bool has_other = false;
    for (const link_map* object = program; object; object = object->l_next) {
      const char* name = file_name(object->l_name);
      if (after_prefix(name, runtime.text())) return false;
      if (after_prefix(name, "libcudart.so.")) has_other = true;
    }
    return has_other;
  });
}

/// Whether the loader would find no copy, or one that is known not to work.
bool would_fail(line library, const request& asked) {
  path_buffer found;
  if (is_path(asked.name)) return is_faulty(library, found.resolve(asked.name).text());
  if (loader_finds(asked.name, asked, found)) return is_faulty(library, found.text());
  return !is_for_other_cuda(library);
}

/// A path is redirected too, since frameworks preload by path. So is a SONAME with more numbers
/// after it, which is how cuDNN first asks for its parts.
bool is_answered_by(line section, line library, const request& asked) {
  const char* rest = after_prefix(file_name(asked.name), library.text());
  if (!rest || (*rest != '\0' && *rest != '.')) return false;
  // A file that opens its own name is a shim for another.
  if (asked.is_from(file_of(library))) return false;
  const bool is_exact = *rest == '\0';
  if (has_line(library, tag::driver)) {
    // WSL's shim opens the real driver by path, and a script may choose a compat driver.
    if (!is_exact || (file_of(library).is_marked() && is_path(asked.name))) return false;
    return reach_of(section) == reach::everywhere || would_fail(library, asked);
  }
  if (replaces_files(section, asked) || is_from_given_file(section, asked)) return true;
  if (!section.is_marked() && has_line(library, tag::wheel)) return false;
  return is_exact && would_fail(library, asked);
}

const char* answer(const request& asked) {
  const char* path = asked.name;
  the_plan.any_line(tag::section, [&](line section) {
    const bool applies = section.is_marked() || applies_to_all(reach_of(section));
    return applies && any_line_of(section, tag::library, [&](line library) {
             if (!is_answered_by(section, library, asked)) return false;
             file_of(library).mark();
             path = file_of(library).text();
             return true;
           });
  });
  return path;
}

void notice(const link_map& object, Lmid_t link_namespace) {
  ld_so.notice(object);
  if (!program) program = &object;
  if (!is_path(object.l_name)) return;
  if (is_starting && link_namespace == LM_ID_BASE) {
    thread_storage.make_room_for(object, self, ld_so.own_path());
  }
  claim_sections(object.l_name, /*follows_link=*/true);
}

}  // namespace
}  // namespace audit

// NOLINTBEGIN(readability-non-const-parameter): as <link.h> declares them
__attribute__((visibility("default"))) unsigned la_version(unsigned version) { return version; }

__attribute__((visibility("default"))) unsigned la_objopen(link_map* object, Lmid_t link_namespace,
                                                           std::uintptr_t* /*cookie*/) {
  audit::notice(*object, link_namespace);
  return 0;
}

__attribute__((visibility("default"))) void la_activity(std::uintptr_t* /*cookie*/,
                                                        unsigned activity) {
  if (activity == LA_ACT_CONSISTENT) audit::is_starting = false;
}

/// A cookie is its object's link_map. An old glibc gives one of a null object, for dlmopen of a
/// path.
__attribute__((visibility("default"))) char* la_objsearch(const char* name, std::uintptr_t* cookie,
                                                          unsigned step) {
  constexpr std::uintptr_t lowest_address = 64U << 10U;
  if (step != LA_SER_ORIG) return const_cast<char*>(name);
  const bool has_importer = reinterpret_cast<std::uintptr_t>(cookie) >= lowest_address;
  return const_cast<char*>(
      audit::answer({name, has_importer ? reinterpret_cast<link_map*>(*cookie) : nullptr}));
}
// NOLINTEND(readability-non-const-parameter)

/// A compiler may call this even where there is no C library.
extern "C" void* memset(void* start, int byte, std::size_t size) {
  auto* bytes = static_cast<volatile char*>(start);
  while (size != 0) bytes[--size] = static_cast<char>(byte);
  return start;
}
