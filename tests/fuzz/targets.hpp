// Drives each parser over one input, as the resolver does. The tests replay findings through these.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cuload/detail/components/facts.hpp>
#include <cuload/detail/device_code/assess.hpp>
#include <cuload/detail/device_code/report.hpp>
#include <cuload/detail/formats/ld_cache.hpp>
#include <cuload/detail/packages/dist_info.hpp>
#include <cuload/detail/packages/file_evidence.hpp>
#include <cuload/detail/packages/header_version.hpp>
#include <cuload/detail/preload/requirement_hints.hpp>
#include <cuload/detail/resolve/parse_request.hpp>
#include <cuload/detail/start/causes/visible_devices.hpp>
#include "doctor/packages/conda_pins.hpp"
#include "doctor/watch/trace.hpp"
#include "tool/export_lists.hpp"

namespace fuzz {

namespace d = cuload::detail;

inline void elf(std::string_view bytes) {
  d::reader in(bytes);
  d::image file;
  d::elf::sections(in, in.whole());
  for (const std::uint16_t machine : {d::os::em_x86_64, d::os::em_aarch64}) {
    d::read_operands(bytes.substr(0, 4096), machine);
  }
  if (d::elf::read(in, file, d::os::em_x86_64)) return;
  std::string buffer;
  d::string_pool().distinct(d::read_rpath(in, file, buffer), ":");
  d::strings libraries = {""};
  if (!file.needed.empty()) libraries.push_back(file.needed[0]);
  for (const d::string& library : libraries) {
    d::strings names = d::elf::imports(in, file, library);
    names.resize(8, "cublasCreate_v2");
    for (const d::string& name : names) d::elf::exports(in, file, name);
  }
  d::elf::exported_functions(in, file);
  d::marked_version(in, file, d::catalog::identify(file.soname, d::os::platform::posix));
  const d::elf::code_range getter = d::elf::find_function(in, file, "cublasCreate_v2");
  d::elf::constants_in_callees(in, file, getter);
  d::elf::once_had_size(in, bytes.size() / 2);
  d::elf::program_size(in);
  d::elf::has_remains_of_rpath(in, file);
  d::version_in_banner(in);
  d::cuda_after_mark(in, "libcublasLt.so.");
}

inline void pe(std::string_view bytes) {
  d::reader in(bytes);
  d::image file;
  if (d::pe::read(in, file, d::os::image_file_machine_amd64)) return;
  if (!file.needed.empty()) d::pe::imports(in, file, file.needed[0]);
  d::pe::exports(in, file, "cublasCreate_v2");
  d::pe::exported_functions(in, file);
  d::pe::described_version(in, file);
  d::catalog::identify(file.soname, d::os::platform::windows);
}

/// Archives and fat binaries, and both inside ELF and PE files: they differ in their seeds.
inline void code(std::string_view bytes) {
  d::reader in(bytes);
  d::inventory data;
  if (d::read_device_code(in, data.code)) return;
  d::to_entries(d::list_code(data.code.loaded));
  d::scan_for_code(in, {in.whole()});
  d::first_ptx_version(in);
  for (const int arch : {61, 87, 103})
    d::to_verdict(d::assess(d::facts_for(data, {arch, cuload::version{12, 4}, "", "", ""})));
}

inline void ld_cache(std::string_view bytes) {
  for (const d::cached_library& row :
       d::find_in_ld_cache(bytes, "lib", d::os::processor_named("x86_64").ld_cache)) {
    d::printable(row.path);
    if (const auto hwcaps = d::glibc_hwcaps_of(bytes, row)) d::printable(hwcaps->subdirectory);
  }
}

/// A RECORD is read in pieces of 64 KiB. With `bytes` across the first cut, that changes no row.
inline void record_in_pieces(std::string_view bytes) {
  static const int descriptor = memfd_create("RECORD", MFD_CLOEXEC);
  constexpr std::size_t first_cut = 64U << 10U;
  std::string text(first_cut - std::min(first_cut, bytes.size() / 2), 'a');
  text.append("\n").append(bytes);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, text.data(), text.size(), 0) < 0) {
    std::abort();
  }
  d::os::file record;
  if (record.open("/proc/self/fd/" + std::to_string(descriptor))) std::abort();
  const d::vector<d::recorded_file> whole = d::recorded_files(text, "b.so");
  const d::vector<d::recorded_file> pieces = d::recorded_files(record, "b.so");
  const auto is_same = [](const auto& a, const auto& b) { return a.path == b.path; };
  if (!std::equal(whole.begin(), whole.end(), pieces.begin(), pieces.end(), is_same)) std::abort();
}

inline void metadata(std::string_view bytes) {
  for (const d::recorded_file& line : d::recorded_files(bytes, "lib")) {
    d::python_join("/site", line.path);
  }
  record_in_pieces(bytes);
  d::version_in_header(bytes, "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL");
  d::version_in_header(bytes, "CUDART_VERSION");
  d::pth_lines(bytes);
  d::parse_venv_config(bytes);
  d::python_version_in_name(bytes);
  d::catalog::cuda_of_renamed(bytes);
  for (const d::requirement& need : d::requirements_in(bytes)) {
    d::evaluate_marker(need.marker, {cuload::version{3, 12}, d::string("cu12")});
    d::libraries_in(need);
  }
  d::catalog::cuda_of_package(*d::catalog::find("cublas"), bytes);
  d::shell_word(bytes);
}

inline void conda(std::string_view bytes) {
  d::size_in_conda_record(bytes, "libcudnn.so.9");
  d::strings specs;
  for (const std::string_view spec : d::strings_under(bytes, "depends")) specs.push_back(spec);
  d::major_in_specs(specs);
  for (const d::pin& pin : d::pins_in_specs("holder", specs)) d::may_meet("12.9.1.4", pin.versions);
}

/// What the doctor reads from a variable or from the system's text files.
inline void machine(std::string_view bytes) {
  d::os::proc_size(bytes, "MemTotal:");
  d::os::group_name(bytes, 44);
  d::evidence seen;
  seen.visible_devices = d::string(bytes);
  seen.init_status = d::cu::invalid_device;
  seen.installed.resize(1);
  seen.installed.front().uuid = "GPU-0123abcd";
  if (d::causes::variable_is_at_fault(seen)) d::causes::is_hosts_index(seen);
}

inline void constraint(std::string_view bytes) {
  d::parse_cuda(bytes);
  d::demand made;
  if (d::parse_item({bytes}, made)) return;
  d::catalog::cuda_of(made.library);
  // What is written back for pip means the same.
  const d::optional<d::constraint> again = d::constraint::parse(made.rule.allowed.str());
  for (const cuload::version& found :
       {cuload::version{}, cuload::version{12}, cuload::version{12, 9, 1}}) {
    if (!again || again->test(found) != made.rule.allowed.test(found)) std::abort();
  }
}

inline void trace(std::string_view bytes) {
  d::trace_reader reader;
  for (const std::string_view line : d::lines(bytes)) reader.read_line(line, 0);
}

using target = void (*)(std::string_view);

inline target find(const char* name) {
  const std::pair<std::string_view, target> targets[] = {
      {"elf", elf},           {"pe", pe},
      {"archive", code},      {"fatbin", code},
      {"ld_cache", ld_cache}, {"metadata", metadata},
      {"conda", conda},       {"machine", machine},
      {"trace", trace},       {"constraint", constraint}};
  for (const auto& [known, run] : targets) {
    if (name && known == name) return run;
  }
  return nullptr;
}

}  // namespace fuzz
