// The rules for causes and verdicts, on evidence in memory: no driver, no file and no platform.
#include <doctest/doctest.h>

#include <cuload/detail/device_code/reasons.hpp>
#include <cuload/detail/failures/text/fix_text.hpp>
#include <cuload/detail/start/causes/rules.hpp>
#include <cuload/detail/start/text/causes.hpp>

#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

namespace d = cuload::detail;
using cuload::cause;
using cuload::version;
using kind = d::problem_kind;
namespace action = d::fix_action;

d::gpu_state gpu_with_free(std::uint64_t bytes) {
  d::gpu_state gpu;
  gpu.name = "A10";
  gpu.capability = version{8, 6};
  gpu.memory.total = 8 * gibibyte;
  gpu.memory.free = bytes;
  return gpu;
}

/// A Linux machine with nothing wrong, on which cuSOLVER has failed.
d::evidence healthy() {
  d::evidence seen;
  seen.driver = {"/lib/libcuda.so.1", version{580, 65}, version{13, 0}, version{580, 65}};
  seen.init_status = d::cu::success;
  seen.nvml_status = d::nv::success;
  seen.devices = {gpu_with_free(7 * gibibyte)};
  seen.host.total = 64 * gibibyte;
  seen.host.available = 32 * gibibyte;
  seen.has_kernel_modules = true;
  seen.where.is_root = true;
  seen.client = {d::client_kind::library, "cusolver", version{13}};
  return seen;
}

d::evidence failed_init(int status) {
  d::evidence seen = healthy();
  seen.init_status = status;
  seen.devices.clear();
  return seen;
}

using role = d::os::node_role;
using state = d::os::node_state;

d::os::device_node node(const std::string& path, role use, state found) {
  d::os::device_node described;
  described.path = path;
  described.role = use;
  described.state = found;
  described.group = "video";
  described.group_id = 44;
  return described;
}

const d::container_runtime* runtime(d::container_kind wanted) {
  for (const d::container_runtime& row : d::container_runtimes) {
    if (row.kind == wanted) return &row;
  }
  return nullptr;
}

d::process_use other_process(const std::string& name, std::uint64_t bytes) {
  return {4242, name, bytes, false};
}

d::problem suspect_at(const d::evidence& seen, std::size_t index) {
  const d::conclusion concluded = d::diagnose(seen);
  REQUIRE(index < concluded.suspects.size());
  return concluded.suspects[index];
}

void expect(const d::evidence& seen, cause why, kind what, d::action_id advice) {
  const d::conclusion concluded = d::diagnose(seen);
  INFO(d::describe(concluded.what, seen), "; ", d::describe(concluded.advice));
  CHECK(std::string(to_string(concluded.cause)) == to_string(why));
  CHECK(concluded.what.kind == what);
  CHECK(static_cast<const void*>(concluded.advice.action) == advice);
}

void expect_no_cause(const d::evidence& seen) {
  const d::conclusion concluded = d::diagnose(seen);
  CHECK_MESSAGE(std::string(to_string(concluded.cause)) == "unknown",
                d::describe(concluded.what, seen));
}

/// A user's binary with that many containers of each fit, for a device of capability 8.6.
d::code_facts binary_with(std::initializer_list<std::pair<d::fit, std::size_t>> containers) {
  d::code_facts facts;
  facts.terms.arch = 86;
  for (const auto& [how, count] : containers) {
    facts.counted.by_fit[static_cast<int>(how)] = count;
    facts.counted.total += count;
  }
  return facts;
}

std::string verdict_name(const d::code_facts& facts) { return to_string(d::assess(facts).verdict); }

}  // namespace

TEST_CASE("a healthy machine has no cause and no suspect") {
  const d::conclusion concluded = d::diagnose(healthy());
  expect(healthy(), cause::unknown, kind::no_cause_found, action::report_bug);
  CHECK(concluded.suspects.empty());
  CHECK(concluded.ruled_out.size() == 7);
  CHECK_FALSE(d::more_device_memory_may_help(concluded));
}

TEST_CASE("a missing driver is told from a stub, a broken one and a bare kernel module") {
  d::evidence seen;
  seen.where.is_root = true;
  expect(seen, cause::no_driver, kind::driver_not_installed, action::install_driver);
  seen.driver.kernel_module = version{580, 65};
  expect(seen, cause::no_driver, kind::only_kernel_module, action::name_driver_directory);
  seen.driver_problem = d::problem(kind::empty_file).with_file("/lib/libcuda.so.1");
  expect(seen, cause::no_driver, kind::driver_unusable, action::reinstall_driver);
  seen.driver_stub = "/cuda/stubs/libcuda.so.1";
  expect(seen, cause::stub_driver, kind::driver_is_stub, action::remove_driver_stub);
  CHECK(d::diagnose(seen).advice.arguments == d::strings{"/cuda/stubs"});
  CHECK(d::diagnose(seen).suspects.empty());
}

TEST_CASE("a driver older than its kernel module is blamed only for a status that it could give") {
  d::evidence seen = failed_init(d::cu::unknown);
  seen.driver.version = version{575, 57};
  expect(seen, cause::driver_mismatch, kind::driver_unlike_kernel_module,
         action::remove_old_driver);
  seen.init_status = d::cu::not_initialized;
  seen.driver_origin = d::os::inheritance::inherited;
  expect(seen, cause::forked, kind::forked_after_start, action::fork_earlier);
  seen.init_status = d::cu::unknown;
  seen.driver.version = version{590, 44};
  expect_no_cause(seen);
}

TEST_CASE("from CUDA 11 on a driver need only run the major") {
  d::evidence seen = healthy();
  seen.driver.cuda = version{11, 0};
  seen.client.cuda = version{11, 8};
  expect_no_cause(seen);
  seen.driver.cuda = version{10, 1};
  seen.client.cuda = version{10, 2};
  expect(seen, cause::driver_too_old, kind::driver_too_old, action::update_driver);
  CHECK(d::diagnose(seen).advice.arguments == d::strings{"440", "10"});
}

TEST_CASE("a GPU that a batch system has closed is no fault while another is open") {
  d::evidence seen = failed_init(d::cu::unknown);
  seen.nodes = {node("/dev/nvidia0", role::gpu, state::denied),
                node("/dev/nvidia1", role::gpu, state::opens)};
  expect_no_cause(seen);
  seen.nodes.pop_back();
  expect(seen, cause::device_access, kind::device_node_forbidden, action::join_group);
  seen.nodes[0].group_id = 0;
  expect(seen, cause::device_access, kind::device_node_forbidden, action::open_device_node);
}

TEST_CASE("missing device nodes are no fault under WSL") {
  d::evidence seen = failed_init(d::cu::operating_system);
  seen.nodes = {node("/dev/nvidiactl", role::control, state::missing)};
  expect(seen, cause::device_access, kind::device_nodes_missing, action::create_device_nodes);
  seen.nodes.push_back(node("/dev/dxg", role::wsl, state::opens));
  expect(seen, cause::unknown, kind::system_call_failed, action::trace_system_calls);
}

TEST_CASE("kernel modules are blamed only on a system that has them") {
  d::evidence seen = failed_init(d::cu::no_device);
  seen.driver.kernel_module = {};
  expect(seen, cause::no_device, kind::no_gpu_and_no_module, action::check_for_gpu);
  seen.kernel.gpus.emplace();
  expect(seen, cause::no_device, kind::no_gpu_on_bus, action::use_machine_with_gpu);
  seen.kernel.gpus =
      d::span<d::os::pci_gpu>(d::vector<d::os::pci_gpu>{{"0000:01:00.0", "vfio-pci"}});
  expect(seen, cause::no_device, kind::gpu_has_other_driver, action::use_virtual_machine);
  seen.has_kernel_modules = false;
  expect(seen, cause::no_device, kind::no_gpu, action::run_nvidia_smi);
}

TEST_CASE("the MPS server does not make an exclusive device busy") {
  d::evidence seen = healthy();
  d::gpu_state& gpu = seen.devices[0];
  gpu.compute_mode = d::cu::exclusive_process;
  gpu.other_contexts = d::vector<d::process_use>{other_process("python", gibibyte)};
  expect(seen, cause::device_busy, kind::device_owned, action::wait_for_device);
  gpu.other_contexts = d::vector<d::process_use>{gpu.other_contexts.front(),
                                                 other_process("nvidia-cuda-mps", gibibyte)};
  expect(seen, cause::unknown, kind::no_cause_found, action::name_mps_directory);
  seen.call_status = d::cu::device_unavailable;
  expect(seen, cause::device_busy, kind::mps_has_device, action::name_mps_directory);
}

TEST_CASE("every status of start-up has a meaning and a next step") {
  for (const int status :
       {1,   2,   3,   4,   5,   36,  46,  100, 101, 102, 209, 214, 220, 221, 222, 223, 302,
        303, 304, 500, 800, 801, 802, 803, 804, 805, 806, 807, 808, 809, 810, 916, 919, 999}) {
    const d::evidence seen = failed_init(status);
    const d::conclusion concluded = d::diagnose(seen);
    const std::string step = d::describe(concluded.advice);
    INFO(status, ": ", d::describe(concluded.what, seen), "; ", step);
    CHECK(concluded.what.kind != kind::init_failed);
    CHECK(concluded.advice.action != action::report_bug);
    CHECK_FALSE(d::contains(step, "reboot"));
    CHECK_FALSE(d::contains(step, "reinstall"));
  }
}

TEST_CASE("a fork is only a suspect where the system does not show one") {
  d::evidence seen = failed_init(d::cu::not_initialized);
  seen.kernel.hmm_is_allowed = true;
  seen.driver_origin = d::os::inheritance::unknown;
  expect(seen, cause::unknown, kind::init_did_not_complete, action::fork_earlier);
  CHECK(suspect_at(seen, 1).kind == kind::hmm_may_fail);
}

TEST_CASE("a node's errno tells a cgroup from a policy, a mode and a dead module") {
  d::evidence seen = failed_init(d::cu::unknown);
  seen.nodes = {node("/dev/nvidia-uvm", role::uvm, state::blocked)};
  expect(seen, cause::device_access, kind::device_node_blocked, action::leave_device_cgroup);
  seen.nodes[0].state = state::dead;
  expect(seen, cause::device_access, kind::device_node_dead, action::reload_uvm_module);
  seen.where.container = runtime(d::container_kind::kubernetes);
  expect(seen, cause::device_access, kind::device_node_dead, action::recreate_pod);
  seen.nodes[0].state = state::blocked;
  expect(seen, cause::device_access, kind::device_cgroup_reset, action::recreate_pod);
  seen.nodes[0].state = state::denied;
  expect(seen, cause::device_access, kind::device_node_forbidden, action::add_group_to_pod);
  seen.nodes[0].mode_admits_all = true;
  expect(seen, cause::device_access, kind::device_node_confined, action::ask_administrator);
}

TEST_CASE("a GPU whose node is dead is a suspect while another opens") {
  d::evidence seen = failed_init(d::cu::unknown);
  seen.nodes = {node("/dev/nvidia0", role::gpu, state::dead),
                node("/dev/nvidia1", role::gpu, state::opens)};
  expect(seen, cause::unknown, kind::driver_failed_inside, action::avoid_faulty_gpu);
  CHECK(suspect_at(seen, 0).file == "/dev/nvidia0");
}

TEST_CASE("a job with no GPU is not told to have a node's mode changed") {
  d::evidence seen = failed_init(d::cu::no_device);
  seen.nodes = {node("/dev/nvidia0", role::gpu, state::denied)};
  seen.where.scheduler = &d::batch_schedulers[0];
  seen.where.job_has_gpu = false;
  expect(seen, cause::no_device, kind::job_has_no_gpu, action::submit_with_gpu);
  seen.where.job_has_gpu = true;
  expect(seen, cause::device_access, kind::device_node_forbidden, action::ask_administrator);
}

TEST_CASE("cuInit out of memory is blamed on the host only if that is short of it") {
  d::evidence seen = failed_init(d::cu::out_of_memory);
  seen.installed = {gpu_with_free(7 * gibibyte)};
  seen.status_meaning = d::catalog::meaning::device_memory;
  expect(seen, cause::unknown, kind::init_lacked_resource, action::check_memory_limits);
  seen.host.available = 500 * mebibyte;
  expect(seen, cause::host_memory, kind::init_lacked_host_memory, action::free_host_memory);
}

TEST_CASE("a step that needs root is addressed to whoever can take it") {
  d::evidence seen = failed_init(d::cu::system_driver_mismatch);
  seen.driver.version = version{590, 44};
  const auto expect_step = [&](d::action_id step) {
    expect(seen, cause::driver_mismatch, kind::driver_unlike_kernel_module, step);
  };
  expect_step(action::reload_or_reboot);
  seen.where.is_root = false;
  expect_step(action::as_root);
  seen.where.scheduler = &d::batch_schedulers[0];
  expect_step(action::ask_administrator);
  seen.where.container = runtime(d::container_kind::docker);
  expect_step(action::use_hosts_driver);
  seen.driver_is_compat = true;
  seen.driver.path = "/cuda/compat/libcuda.so.1";
  expect_step(action::remove_compat_package);
  CHECK(d::starts_with(d::describe(d::diagnose(seen).advice), "take /cuda/compat off"));
  seen.other_drivers = {{"/usr/lib64", seen.driver.kernel_module}};
  expect_step(action::use_matching_driver);
}

TEST_CASE("the release hook is worth running for a full device, or one that may be") {
  d::evidence seen = healthy();
  const auto worth_it = [&] { return d::more_device_memory_may_help(d::diagnose(seen)); };
  seen.devices = {gpu_with_free(96 * mebibyte)};
  CHECK(worth_it());
  seen.devices = {gpu_with_free(1500 * mebibyte)};
  CHECK(worth_it());
  seen.devices[0].memory.free.reset();
  CHECK(worth_it());

  // Not where something else is the cause, or the only suspect.
  seen.devices = {gpu_with_free(96 * mebibyte)};
  seen.context_status = 700;
  CHECK(suspect_at(seen, 0).kind == kind::device_full);
  CHECK_FALSE(worth_it());
  seen = healthy();
  seen.host.address_space_limit = 1024 * gibibyte;
  CHECK(suspect_at(seen, 0).kind == kind::address_space_limited);
  CHECK_FALSE(worth_it());
}

TEST_CASE("the fix for a full device names whoever fills it") {
  d::evidence seen = healthy();
  seen.devices = {gpu_with_free(96 * mebibyte)};
  expect(seen, cause::out_of_memory, kind::device_full, action::free_device_memory);
  seen.live_handles = 32;
  expect(seen, cause::out_of_memory, kind::device_full, action::reuse_handles);
  d::process_use other = other_process("{0} [x]", 7 * gibibyte);
  seen.devices[0].memory.processes = d::vector<d::process_use>{other};
  expect(seen, cause::out_of_memory, kind::device_full, action::wait_for_process);
  other.is_of_this_user = true;
  seen.devices[0].memory.processes = d::vector<d::process_use>{other};
  expect(seen, cause::out_of_memory, kind::device_full, action::stop_process);
  CHECK(d::starts_with(d::describe(d::diagnose(seen).advice), "stop {0} [x] (pid 4242)"));
}

TEST_CASE("a container's limit counts, however much the host has") {
  d::evidence seen = healthy();
  seen.host.container_limit = 4 * gibibyte;
  seen.host.container_used = 4 * gibibyte - 100 * mebibyte;
  expect(seen, cause::host_memory, kind::host_memory_exhausted, action::free_host_memory);
  CHECK(d::contains(d::describe(d::diagnose(seen).what, seen), "100 MiB"));
  seen.devices = {gpu_with_free(0)};
  expect(seen, cause::out_of_memory, kind::device_full, action::free_device_memory);
}

TEST_CASE("a binary needs code in every container, and NVIDIA's library in any") {
  using d::fit;
  CHECK(verdict_name(binary_with({})) == "unknown");
  CHECK(verdict_name(binary_with({{fit::native, 2}})) == "native");
  CHECK(verdict_name(binary_with({{fit::native, 2}, {fit::jit, 1}})) == "jit");
  CHECK(verdict_name(binary_with({{fit::native, 2}, {fit::uncertain, 1}})) == "unknown");
  CHECK(verdict_name(binary_with({{fit::none, 2}, {fit::uncertain, 1}})) == "unknown");
  CHECK(verdict_name(binary_with({{fit::none, 2}})) == "cannot_run");
  d::code_facts some = binary_with({{fit::native, 1}, {fit::none, 2}});
  CHECK(verdict_name(some) == "partial");
  some.library = d::catalog::named(*d::catalog::find("cublas"));
  CHECK(verdict_name(some) == "native");
}

TEST_CASE("a library with no code for the device is the cause, with the verdict's own fix") {
  d::code_facts facts = binary_with({{d::fit::none, 2}});
  facts.library = d::catalog::named(*d::catalog::find("cusolver"));
  facts.only_for_later_devices = true;
  d::evidence seen = healthy();
  seen.client_code = d::make<d::code_assessment>(d::assess(facts));
  expect(seen, cause::unsupported_device, kind::no_code_for_device, action::use_older_release);
}
