// The doctor's rows about the files of NVIDIA's that the programs map. Each file is listed once.
#pragma once

#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/failures/text/page.hpp>
#include <cuload/doctor_report.hpp>

CULOAD_BEGIN_DETAIL

struct shared_library {
  const doctor_report::mapped_library* library;
  strings users;
};

/// A part is left out if it lies beside its head, as cuDNN's many do.
inline bool is_beside_its_head(const doctor_report::mapped_library& part,
                               const doctor_report::program& program) {
  const string_view family = catalog::identify(os::file_name(part.path)).entry->family;
  return any_of(program.libraries, [&](const doctor_report::mapped_library& head) {
    return head.name == family && os::parent(head.path) == os::parent(part.path);
  });
}

inline vector<shared_library> shared_libraries(
    const std::vector<doctor_report::program>& programs) {
  vector<shared_library> libraries;
  memo<std::size_t> index_by_path;
  for (const doctor_report::program& program : programs) {
    for (const doctor_report::mapped_library& library : program.libraries) {
      if (is_beside_its_head(library, program)) continue;
      const auto [index, is_new] = index_by_path.get(library.path, libraries.size());
      if (is_new) libraries.push_back({&library, {}});
      add_once(libraries[index].users, program.name);
    }
  }
  return libraries;
}

/// One list for each set of programs.
inline void write_mapped_libraries(page& out, const std::vector<doctor_report::program>& programs) {
  const vector<shared_library> libraries = shared_libraries(programs);
  strings headings;
  for (const shared_library& shared : libraries) add_once(headings, join(shared.users, ", "));
  for (const string& heading : headings) {
    out.line({"mapped by ", heading});
    for (const shared_library& shared : libraries) {
      if (join(shared.users, ", ") != heading) continue;
      const doctor_report::mapped_library& library = *shared.library;
      const string release = library.version.known() ? cat({"  ", library.version}) : "";
      out.row(library.rule, {library.path, release, library.at_start ? "" : "  (later)"});
    }
  }
}

CULOAD_END_DETAIL
