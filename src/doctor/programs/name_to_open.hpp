// The SONAME by which a program opens a library that it does not link.
#pragma once

#include "advice/copies.hpp"
#include "program.hpp"

CULOAD_BEGIN_DETAIL

inline library_name with_abi(const catalog::entry& library, const piece& abi) {
  return catalog::identify(catalog::file_name(catalog::named(library).base, cat({abi})));
}

/// The head of the library's family, with the same ABI.
inline library_name head_name(const library_name& name) {
  const catalog::entry* head = catalog::find(name.entry->family);
  return head ? with_abi(*head, leading(name.abi, digits)) : name;
}

/// `abis` has the newest first. Where the same releases may have either of two names, as cuRAND's
/// of CUDA 13, the one that is installed counts, or else the older.
inline library_name likeliest_name(search_context& search, const catalog::entry& library,
                                   const strings& abis) {
  library_name likeliest = with_abi(library, abis.front());
  const cuda_range releases = catalog::cuda_of(likeliest);
  for (std::size_t next = 1; next < abis.size(); ++next) {
    library_name older = with_abi(library, abis[next]);
    if (!catalog::cuda_of(older).overlaps(releases) || has_valid_copy(search, likeliest)) break;
    likeliest = older;
  }
  return likeliest;
}

/// For a library whose SONAME has its own major, as cuDNN's and NCCL's have; 0 if it is unknown.
/// Where no pin says, a copy that is installed is not called wrong.
inline int own_major_for(search_context& search, const program& user,
                         const catalog::entry& library) {
  for (const pin& held : user.pins) {
    const version least = lower_bound_of(held.versions);
    const bool is_on_it = is_pin_on(held, library) && concerns(held, user);
    if (library.has_version && is_on_it && least.known()) return least[0];
  }
  int newest = 0;
  int installed = 0;
  for (const catalog::major_row& row : library.majors) {
    if (!row.cuda.overlaps(cuda_range::of_major(user.cuda))) continue;
    newest = (std::max)(newest, row.number);
    if (has_valid_copy(search, with_abi(library, row.number)))
      installed = (std::max)(installed, row.number);
  }
  return installed != 0 ? installed : newest;
}

/// Those whose libraries would do. Before CUDA 11 a SONAME has the minor too, which the program's
/// PTX shows.
inline cuda_range releases_for(search_context& search, const program& user) {
  constexpr int first_named_by_major = 11;
  for (const library_file* file :
       user.cuda < first_named_by_major ? user.files : vector<library_file*>{}) {
    if (file->error) continue;
    const version toolkit =
        catalog::cuda_for_ptx(first_ptx_version(search.files.reader_of(*file->contents)));
    if (toolkit.known() && toolkit[0] == user.cuda)
      return cuda_range::of_release(toolkit[0], toolkit[1]);
  }
  return cuda_range::of_major(user.cuda);
}

/// It has no SONAME if that is unknown.
inline library_name name_to_open(search_context& search, const program& user,
                                 const catalog::entry& library) {
  library_name unversioned = catalog::named(library);
  if (unversioned.base.empty()) return unversioned;
  const strings abis = catalog::suffixes(library, releases_for(search, user));
  if (!abis.empty()) return likeliest_name(search, library, abis);
  if (library.follows_cuda) return unversioned;
  if (const int major = own_major_for(search, user, library)) return with_abi(library, major);
  // A version need not show the SONAME: cuFile 1.20 is libcufile.so.0.
  const library_file* installed = find_copy(search, unversioned, [](const candidate& copy) {
    return !copy.file->error && !naming::is_link_name(copy.file->name);
  });
  return installed ? installed->name : unversioned;
}

CULOAD_END_DETAIL
