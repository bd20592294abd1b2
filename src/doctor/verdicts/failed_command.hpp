// Why a command has failed, where nothing that it loaded is at fault.
#pragma once

#include <cuload/detail/start/causes/device_memory.hpp>
#include <cuload/detail/start/text/quantities.hpp>

#include "doctor/watch/imports.hpp"
#include "verdicts.hpp"

CULOAD_BEGIN_DETAIL

inline gpu_state to_gpu_state(const device& sampled) {
  gpu_state gpu;
  gpu.index = sampled.index;
  gpu.name = sampled.name;
  gpu.capability = sampled.capability;
  gpu.uuid = sampled.uuid;
  gpu.memory.free = sampled.memory.free;
  gpu.memory.total = sampled.memory.total;
  vector<process_use> processes;
  for (const process_memory& user : sampled.memory.processes) {
    const bool is_ours = os::file_owner(cat({"/proc/", user.pid})) == os::user_id();
    processes.push_back({user.pid, user.name, user.bytes, user.is_self, is_ours});
  }
  gpu.memory.processes = processes;
  return gpu;
}

inline bool is_used_by_command(const gpu_state& gpu) {
  return any_of(gpu.memory.processes, [](const process_use& process) { return process.is_self; });
}

/// With CUDA's numbers. Those that the command has used come first, and then those that it may use.
inline vector<gpu_state> fullest_gpus(const command_record& command, const evidence& seen) {
  vector<gpu_state> gpus;
  for (const gpu_state& visible : seen.devices) {
    for (const device& sampled : command.fullest) {
      if (sampled.uuid != visible.uuid) continue;
      gpus.push_back(to_gpu_state(sampled));
      gpus.back().index = visible.index;
      gpus.back().name = visible.name;
      gpus.back().capability = visible.capability;
    }
  }
  for (const device& sampled : command.fullest) {
    const gpu_state gpu = to_gpu_state(sampled);
    const gpu_state* same =
        find_if(gpus, [&](const gpu_state& other) { return other.uuid == gpu.uuid; });
    if (!same && (is_used_by_command(gpu) || seen.devices.empty())) gpus.push_back(gpu);
  }
  std::stable_partition(gpus.begin(), gpus.end(), is_used_by_command);
  return gpus;
}

/// "python (pid 4242) 7.50 GiB", for the few that had the most.
inline strings describe_users(const gpu_memory& memory) {
  constexpr std::size_t most = 4;
  strings users;
  for (process_use process : memory.processes) {
    if (users.size() == most) break;
    const bool is_command = std::exchange(process.is_self, false);
    users.push_back(cat(
        {is_command ? "the command's " : "", describe(process), " had ", amount(process.bytes)}));
  }
  return users;
}

/// A program that has no context yet shows on no device, and takes the first.
inline const gpu_state* full_gpu_among(const vector<gpu_state>& gpus) {
  return find_if(gpus, [&](gpu_state gpu) {
    gpu.has_context = is_used_by_command(gpu);
    return (gpu.has_context || gpu.uuid == gpus.front().uuid) && causes::is_full(gpu);
  });
}

inline advised_problem explain_failed_command(const command_record& command,
                                              const vector<gpu_state>& gpus, const evidence& seen,
                                              bool has_used_cuda) {
  const gpu_state* full = has_used_cuda ? full_gpu_among(gpus) : nullptr;
  if (!full) {
    return {problem(problem_kind::failed_when_run)
                .saying("the command failed ({found})")
                .with_found(describe(command.end)),
            {fix(fix_action::read_its_output)}};
  }
  return {problem(problem_kind::device_full)
              .saying("the likely cause is that device {library} had only {found} free, of "
                      "{expected}[: {names}]")
              .with_library(cat({full->index}))
              .with_found(amount(full->memory.free))
              .with_expected(amount(full->memory.total))
              .with_names(describe_users(full->memory)),
          {causes::make_room_on(*full, seen)}};
}

CULOAD_END_DETAIL
