// The bodies of api/check.hpp.
#pragma once

#include <cuload/check.hpp>
#include <cuload/detail/messages/code_report.hpp>
#include <cuload/detail/messages/device_report.hpp>
#include <cuload/devices.hpp>
#include "causes.hpp"
#include "handle_state.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

/// NVIDIA's libraries open the driver by name, so where the system loader looks counts too.
inline search_path paths_to_driver(search_path paths) {
  return paths.append(search_path::defaults()
                          .remove(source::override)
                          .remove(source::bundle)
                          .remove(source::site_packages)
                          .remove(source::conda)
                          .remove(source::toolkit)
                          .remove(source::user_site));
}

inline const loaded_library* loaded_here(string_view name) {
  for (const auto* node = loaded_libraries.first(); node; node = node->next) {
    if (node->value.name() == name) return &node->value;
  }
  return nullptr;
}

/// A call that failed, and the library that it belongs to.
struct failed_call {
  std::string function;
  int status = 0;
  library_info library;  // the path is empty where it is linked statically
  version cuda;
  search_path paths;
  int device = 0;
  strings notes;
};

/// NVIDIA's libraries in this process, with the one that failed first.
inline std::vector<library_info> libraries_in_use(failed_call& call) {
  const process_view view = view_of(os_loader);
  const search_path nowhere;
  context search(nowhere, view, "");
  std::vector<library_info> found;
  for (const mapped_module& module : view.mapped) {
    const library_name library = catalog::identify(module.soname);
    if (!library.listed() || library.entry->is_driver || library.entry->is_pattern) continue;
    file& subject = search.open_held(module);
    library_info info = {library.name, subject.path, module.soname,
                         facts_of(search, subject).version, source::process};
    for (const library_info& loaded : view.confirmed) {
      if (loaded.path == info.path) info = loaded;
    }
    const cuda_range cuda = cuda_of(search, subject);
    const bool failed =
        call.library.path.empty()
            ? info.name == call.library.name && (!call.cuda.known() || cuda.has_major(call.cuda[0]))
            : info.path == call.library.path;
    if (failed) call.library = info;
    if (failed && !cuda.unbounded() && !call.cuda.known()) call.cuda = version{cuda.first / 100};
    if (failed && call.cuda[1] < 0 && catalog::cuda_of(library).first / 100 == call.cuda[0])
      call.cuda = version{call.cuda[0], catalog::cuda_of(library).first % 100};
    found.insert(failed ? found.begin() : found.end(), info);
  }
  return found;
}

CULOAD_COLD inline failure_ptr explain_create(failed_call call) {
  const std::vector<library_info> libraries = libraries_in_use(call);
  evidence seen = survey(paths_to_driver(call.paths), call.device);
  const catalog::entry* known = catalog::find(call.library.name);
  seen.library = title(call.library.name);
  seen.library_cuda = call.cuda;
  const version release = call.library.version.known()
                              ? call.library.version
                              : catalog::version_in_soname(catalog::identify(call.library.soname));
  if (call.status != 0) seen.status_name = status_label(call.library.name, release, call.status);
  seen.status_meaning = catalog::meaning_of(call.library.name, release, call.status);
  seen.live_handles = live_handles.load();
  inventory_data code;
  if (seen.in_use() && known &&
      (known->family.empty() ? known : catalog::find(known->family))->runs_kernels &&
      !read_inventory(call.library.path, code)) {
    seen.library_code = describe(weigh(code, seen.in_use()->capability, seen.driver.cuda));
  }
  auto made = make_failure(failure::category::init, "", "");
  made->diagnosis = diagnose(seen);
  made->diagnosis->libraries = libraries;
  made->memory = memory_of(seen);
  made->cause = to_string(made->diagnosis->cause);
  made->cuda = (std::max)(call.cuda[0], 0);
  made->call = call.function;
  made->status = call.status;
  made->status_name = seen.status_name;
  made->message = write_init_error(*made, call.notes);
  return made;
}

CULOAD_API failure_ptr create_failure(const tag_info& tag, int status, int device) {
  const loaded_library* library = loaded_here(tag.name);
  const std::string function = cat({"creating a handle of ", title(tag.name)});
  const library_info info = {std::string(tag.name), "", "", tag.built_with, source::process};
  return explain_create({function,
                         status,
                         info,
                         tag.cuda,
                         library ? access::data(*library)->load->paths : configured_paths(),
                         device,
                         {}});
}

/// Adds what this module's device code has to do with the error, if anything.
inline void explain_missing_code(page& out, const evidence& seen) {
  const result<code_inventory> code = try_device_code();
  if (!code) return;
  for (const gpu_state& gpu : seen.devices) {
    // With no context the device is a guess, so any that cannot run the code is worth a word.
    if (&gpu != seen.in_use() && seen.in_use() && seen.in_use()->has_context) continue;
    const code_verdict judged = code->judge(gpu.capability, seen.driver.cuda);
    if (judged.verdict != verdict::cannot_run && judged.verdict != verdict::partial) continue;
    out.row("device", {describe(gpu)});
    out.row(to_string(judged.verdict), {code->path(), ": ", judged.reason});
    return out.fix({judged.fix});
  }
}

CULOAD_API failure_ptr status_failure(const tag_info& tag, int status, const char* call) {
  auto made = make_failure(failure::category::status, "status", "");
  made->call = call ? call : "";
  made->status = status;
  made->status_name = status_label(tag.name, tag.built_with, status);
  const loaded_library* library = loaded_here(tag.name);
  const auto own_words = [&](const char* function) -> string_view {
    void* address = library && tag.name == "cudart" ? library->symbol(function) : nullptr;
    const char* text = address ? reinterpret_cast<const char* (*)(int)>(address)(status) : nullptr;
    return text && !contains(text, "unrecognized") ? text : "";
  };
  if (!own_words("cudaGetErrorName").empty()) made->status_name = own_words("cudaGetErrorName");
  const string_view meaning = own_words("cudaGetErrorString");
  page out;
  out.line({call ? call : cat({"a call to ", title(tag.name)}), " failed: ", made->status_name,
            " (", status, ")", meaning.empty() ? "" : ", ", meaning});

  const catalog::meaning says = catalog::meaning_of(tag.name, tag.built_with, status);
  const bool memory =
      says == catalog::meaning::device_memory || says == catalog::meaning::host_memory;
  const bool code = says == catalog::meaning::missing_code;
  const bool start = says != catalog::meaning::nothing;
  if (code || start) {
    evidence seen =
        survey(paths_to_driver(library ? access::data(*library)->load->paths : configured_paths()));
    seen.library = "this program";
    seen.library_cuda = tag.cuda;
    seen.status_name = made->status_name;
    seen.status_meaning = says;
    seen.live_handles = live_handles.load();
    if (code) explain_missing_code(out, seen);
    if (memory) {
      made->memory = memory_of(seen);
      if (seen.in_use()) out.row("device", {describe(*seen.in_use())});
      write_memory(out, *made->memory);
    }
    const diagnosis found = diagnose(seen);
    if (!code && found.cause != cause::unknown) {
      if (found.cause != cause::out_of_memory || !memory)
        out.row(to_string(found.cause), {found.evidence});
      out.fix({found.fix});
    }
  }
  made->message = out.str();
  return made;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)
