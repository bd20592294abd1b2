// The plain structs: the type of each field, and its position, which brace initialisation relies
// on. A struct may gain fields at its end.
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <vector>

#include "scenario.hpp"

namespace {

bool are_in_order(std::initializer_list<const void*> fields) {
  const void* previous = nullptr;
  for (const void* field : fields) {
    if (!std::less<>{}(previous, field)) return false;
    previous = field;
  }
  return true;
}

}  // namespace

static_assert(std::is_base_of_v<cuload::device_memory, cuload::memory_state>);

SCENARIO(fields_of_library_info) {
  static_assert(std::is_aggregate_v<cuload::library_info>);
  const cuload::library_info value{};
  EXPECT_TYPE(value.name, std::string);
  EXPECT_TYPE(value.path, std::string);
  EXPECT_TYPE(value.soname, std::string);
  EXPECT_TYPE(value.version, cuload::version);
  EXPECT_TYPE(value.source, cuload::source);
  EXPECT(are_in_order({&value.name, &value.path, &value.soname, &value.version, &value.source}));
}

SCENARIO(fields_of_rejection) {
  static_assert(std::is_aggregate_v<cuload::rejection>);
  const cuload::rejection value{};
  EXPECT_TYPE(value.name, std::string);
  EXPECT_TYPE(value.path, std::string);
  EXPECT_TYPE(value.version, cuload::version);
  EXPECT_TYPE(value.source, cuload::source);
  EXPECT_TYPE(value.reason, cuload::reason);
  EXPECT_TYPE(value.detail, std::string);
  EXPECT_TYPE(value.near_miss, bool);
  EXPECT(are_in_order({&value.name, &value.path, &value.version, &value.source, &value.reason,
                       &value.detail, &value.near_miss}));
}

SCENARIO(fields_of_searched_place) {
  static_assert(std::is_aggregate_v<cuload::searched_place>);
  const cuload::searched_place value{};
  EXPECT_TYPE(value.source, cuload::source);
  EXPECT_TYPE(value.path, std::string);
  EXPECT_TYPE(value.note, std::string);
  EXPECT(are_in_order({&value.source, &value.path, &value.note}));
}

SCENARIO(fields_of_mapped_module) {
  static_assert(std::is_aggregate_v<cuload::mapped_module>);
  const cuload::mapped_module value{};
  EXPECT_TYPE(value.path, std::string);
  EXPECT_TYPE(value.soname, std::string);
  EXPECT(are_in_order({&value.path, &value.soname}));
}

SCENARIO(fields_of_opened_library) {
  static_assert(std::is_aggregate_v<cuload::opened_library>);
  const cuload::opened_library value{};
  EXPECT_TYPE(value.handle, void*);
  EXPECT_TYPE(value.error, std::string);
  EXPECT_TYPE(value.out_of_memory, bool);
  EXPECT(are_in_order({&value.handle, &value.error, &value.out_of_memory}));
}

SCENARIO(fields_of_driver_info) {
  static_assert(std::is_aggregate_v<cuload::driver_info>);
  const cuload::driver_info value{};
  EXPECT_TYPE(value.path, std::string);
  EXPECT_TYPE(value.version, cuload::version);
  EXPECT_TYPE(value.cuda, cuload::version);
  EXPECT_TYPE(value.kernel_module, cuload::version);
  EXPECT(are_in_order({&value.path, &value.version, &value.cuda, &value.kernel_module}));
}

SCENARIO(fields_of_process_memory) {
  static_assert(std::is_aggregate_v<cuload::process_memory>);
  const cuload::process_memory value{};
  EXPECT_TYPE(value.pid, std::uint32_t);
  EXPECT_TYPE(value.name, std::string);
  EXPECT_TYPE(value.bytes, std::optional<std::uint64_t>);
  EXPECT_TYPE(value.is_self, bool);
  EXPECT(are_in_order({&value.pid, &value.name, &value.bytes, &value.is_self}));
}

SCENARIO(fields_of_device_memory) {
  static_assert(std::is_aggregate_v<cuload::device_memory>);
  const cuload::device_memory value{};
  EXPECT_TYPE(value.free, std::optional<std::uint64_t>);
  EXPECT_TYPE(value.total, std::optional<std::uint64_t>);
  EXPECT_TYPE(value.shared_with_host, bool);
  EXPECT_TYPE(value.processes, std::vector<cuload::process_memory>);
  EXPECT(are_in_order({&value.free, &value.total, &value.shared_with_host, &value.processes}));
}

SCENARIO(fields_of_device) {
  static_assert(std::is_aggregate_v<cuload::device>);
  const cuload::device value{};
  EXPECT_TYPE(value.index, int);
  EXPECT_TYPE(value.name, std::string);
  EXPECT_TYPE(value.capability, cuload::version);
  EXPECT_TYPE(value.uuid, std::string);
  EXPECT_TYPE(value.memory, cuload::device_memory);
  EXPECT(are_in_order({&value.index, &value.name, &value.capability, &value.uuid, &value.memory}));
}

SCENARIO(fields_of_memory_figure) {
  static_assert(std::is_aggregate_v<cuload::memory_figure>);
  const cuload::memory_figure value{};
  EXPECT_TYPE(value.label, std::string);
  EXPECT_TYPE(value.bytes, std::uint64_t);
  EXPECT(are_in_order({&value.label, &value.bytes}));
}

SCENARIO(fields_of_memory_state) {
  static_assert(std::is_aggregate_v<cuload::memory_state>);
  const cuload::memory_state value{};
  EXPECT_TYPE(value.host_available, std::optional<std::uint64_t>);
  EXPECT_TYPE(value.host_total, std::optional<std::uint64_t>);
  EXPECT_TYPE(value.address_space_limit, std::optional<std::uint64_t>);
  EXPECT_TYPE(value.container_limit, std::optional<std::uint64_t>);
  EXPECT_TYPE(value.live_handles, std::size_t);
  EXPECT_TYPE(value.framework, std::vector<cuload::memory_figure>);
  EXPECT(are_in_order({&value.host_available, &value.host_total, &value.address_space_limit,
                       &value.container_limit, &value.live_handles, &value.framework}));
}

SCENARIO(fields_of_memory_hooks) {
  static_assert(std::is_aggregate_v<cuload::memory_hooks>);
  const cuload::memory_hooks value{};
  EXPECT_TYPE(value.report, std::function<std::vector<cuload::memory_figure>()>);
  EXPECT_TYPE(value.release, std::function<void()>);
  EXPECT(are_in_order({&value.report, &value.release}));
}

SCENARIO(fields_of_diagnosis) {
  static_assert(std::is_aggregate_v<cuload::diagnosis>);
  const cuload::diagnosis value{};
  EXPECT_TYPE(value.cause, cuload::cause);
  EXPECT_TYPE(value.evidence, std::string);
  EXPECT_TYPE(value.fix, std::string);
  EXPECT_TYPE(value.suspects, std::vector<std::string>);
  EXPECT_TYPE(value.ruled_out, std::vector<std::string>);
  EXPECT_TYPE(value.libraries, std::vector<cuload::library_info>);
  EXPECT_TYPE(value.driver, cuload::driver_info);
  EXPECT_TYPE(value.devices, std::vector<cuload::device>);
  EXPECT_TYPE(value.device, std::optional<cuload::device>);
  EXPECT(are_in_order({&value.cause, &value.evidence, &value.fix, &value.suspects, &value.ruled_out,
                       &value.libraries, &value.driver, &value.devices, &value.device}));
}

SCENARIO(fields_of_failure) {
  static_assert(std::is_aggregate_v<cuload::failure>);
  const cuload::failure value{};
  EXPECT_TYPE(value.kind, cuload::failure::category);
  EXPECT_TYPE(value.cause, std::string);
  EXPECT_TYPE(value.message, std::string);
  EXPECT_TYPE(value.cuda, int);
  EXPECT_TYPE(value.rejected, std::vector<cuload::rejection>);
  EXPECT_TYPE(value.searched, std::vector<cuload::searched_place>);
  EXPECT_TYPE(value.warnings, std::vector<std::string>);
  EXPECT_TYPE(value.call, std::string);
  EXPECT_TYPE(value.status, int);
  EXPECT_TYPE(value.status_name, std::string);
  EXPECT_TYPE(value.memory, std::optional<cuload::memory_state>);
  EXPECT_TYPE(value.diagnosis, std::optional<cuload::diagnosis>);
  EXPECT(are_in_order({&value.kind, &value.cause, &value.message, &value.cuda, &value.rejected,
                       &value.searched, &value.warnings, &value.call, &value.status,
                       &value.status_name, &value.memory, &value.diagnosis}));
}

SCENARIO(fields_of_gpu_survey) {
  static_assert(std::is_aggregate_v<cuload::gpu_survey>);
  const cuload::gpu_survey value{};
  EXPECT_TYPE(value.driver, cuload::driver_info);
  EXPECT_TYPE(value.devices, std::vector<cuload::device>);
  EXPECT(are_in_order({&value.driver, &value.devices}));
}

SCENARIO(fields_of_code_entry) {
  static_assert(std::is_aggregate_v<cuload::code_entry>);
  const cuload::code_entry value{};
  EXPECT_TYPE(value.kind, std::string);
  EXPECT_TYPE(value.arch, std::string);
  EXPECT_TYPE(value.count, std::size_t);
  EXPECT_TYPE(value.ptx_version, cuload::version);
  EXPECT(are_in_order({&value.kind, &value.arch, &value.count, &value.ptx_version}));
}

SCENARIO(fields_of_code_verdict) {
  static_assert(std::is_aggregate_v<cuload::code_verdict>);
  const cuload::code_verdict value{};
  EXPECT_TYPE(value.verdict, cuload::verdict);
  EXPECT_TYPE(value.reason, std::string);
  EXPECT_TYPE(value.fix, std::string);
  EXPECT(are_in_order({&value.verdict, &value.reason, &value.fix}));
}

SCENARIO(fields_of_doctor_report_problem) {
  static_assert(std::is_aggregate_v<cuload::doctor_report::problem>);
  const cuload::doctor_report::problem value{};
  EXPECT_TYPE(value.cause, std::string);
  EXPECT_TYPE(value.text, std::string);
  EXPECT_TYPE(value.fix, std::string);
  EXPECT(are_in_order({&value.cause, &value.text, &value.fix}));
}

SCENARIO(fields_of_doctor_report_install) {
  static_assert(std::is_aggregate_v<cuload::doctor_report::install>);
  const cuload::doctor_report::install value{};
  EXPECT_TYPE(value.source, cuload::source);
  EXPECT_TYPE(value.path, std::string);
  EXPECT_TYPE(value.cuda, int);
  EXPECT_TYPE(value.libraries, std::vector<cuload::library_info>);
  EXPECT(are_in_order({&value.source, &value.path, &value.cuda, &value.libraries}));
}

SCENARIO(fields_of_doctor_report) {
  static_assert(std::is_aggregate_v<cuload::doctor_report>);
  const cuload::doctor_report value{};
  EXPECT_TYPE(value.problems, std::vector<cuload::doctor_report::problem>);
  EXPECT_TYPE(value.driver, cuload::driver_info);
  EXPECT_TYPE(value.devices, std::vector<cuload::device>);
  EXPECT_TYPE(value.installs, std::vector<cuload::doctor_report::install>);
  EXPECT_TYPE(value.chosen, std::optional<cuload::plan>);
  EXPECT_TYPE(value.rejected, std::vector<cuload::rejection>);
  EXPECT_TYPE(value.conflicts, std::vector<std::string>);
  EXPECT_TYPE(value.text, std::string);
  EXPECT(are_in_order({&value.problems, &value.driver, &value.devices, &value.installs,
                       &value.chosen, &value.rejected, &value.conflicts, &value.text}));
}
