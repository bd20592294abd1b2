// Where this process runs. A job, a container and a sandbox may each lie inside the other.
#pragma once

#include <cuload/detail/os/conventions.hpp>
#include <cuload/detail/start/machine/machine.hpp>

CULOAD_BEGIN_DETAIL

/// Runtimes differ in who starts the container, and in what it may be given.
enum class container_kind { notebook, kubernetes, apptainer, podman, docker, other };

struct container_runtime {
  container_kind kind;
  string_view name;
  string_view variables;   ///< Any of them shows it.
  string_view marker;      ///< A file that shows it.
  string_view gpu_option;  ///< What gives the container a GPU; empty where no option does.
};

/// The first that shows itself counts: the earlier ones run Docker's images, or run on Docker.
/// enroot has no row, since only its hooks get a variable of its own.
inline constexpr container_runtime container_runtimes[] = {
    {container_kind::notebook, "Colab", "COLAB_RELEASE_TAG", "", ""},
    {container_kind::notebook, "Kaggle", "KAGGLE_KERNEL_RUN_TYPE", "", ""},
    {container_kind::apptainer, "Apptainer", "APPTAINER_CONTAINER SINGULARITY_CONTAINER", "",
     "--nv"},
    {container_kind::kubernetes, "Kubernetes", "KUBERNETES_SERVICE_HOST", "", ""},
    {container_kind::podman, "Podman", "", "/run/.containerenv", "--device nvidia.com/gpu=all"},
    {container_kind::docker, "Docker", "", "/.dockerenv", "--gpus all"},
};

/// For a runtime that the variable `container` names, such as LXC, and that has no row.
inline constexpr container_runtime other_container = {container_kind::other, "container", "", "",
                                                      ""};

struct batch_scheduler {
  string_view name;
  string_view variables;      ///< Any of them shows a job.
  string_view gpu_variables;  ///< A job with a GPU has one of them; empty if none is known to.
  string_view gpu_option;     ///< Empty where each site has its own.
  string_view launcher = {};  ///< Where an allocation's own shell may have none of its GPUs.
};

inline constexpr batch_scheduler batch_schedulers[] = {
    {"Slurm", "SLURM_JOB_ID", "SLURM_JOB_GPUS SLURM_STEP_GPUS SLURM_GPUS_ON_NODE", "--gpus=1",
     "srun"},
    {"PBS", "PBS_JOBID", "", "-l select=1:ngpus=1"},
    {"LSF", "LSB_JOBID", "", "-gpu num=1"},
    {"Grid Engine", "SGE_TASK_ID", "", ""},
    {"HTCondor", "_CONDOR_JOB_AD", "", "request_gpus=1"},
    {"Flux", "FLUX_JOB_ID", "", "--gpus-per-task=1"},
};

struct surroundings {
  const container_runtime* container = nullptr;
  const batch_scheduler* scheduler = nullptr;
  optional<bool> job_has_gpu;  ///< Empty where the scheduler does not say.
  bool in_gvisor = false;
  bool in_ray_worker = false;
  bool under_systemd = false;  ///< In a service, though a desktop's terminal may be one too.
  bool is_root = false;

  [[nodiscard]] bool is_in(container_kind kind) const {
    return container && container->kind == kind;
  }
};

inline bool has_any_variable(string_view names) {
  for (const string_view name : split(names, " ")) {
    if (!os::variable_text(name).empty()) return true;
  }
  return false;
}

inline bool has_marker(string_view path) {
  os::file marker;
  return !path.empty() && !marker.open(path) && marker.type == os::file_type::regular;
}

inline const container_runtime* find_container_runtime() {
  const string stated = os::variable_text("container");
  for (const container_runtime& runtime : container_runtimes) {
    const bool is_stated = equal_ignoring_case(stated, runtime.name);
    if (is_stated || has_any_variable(runtime.variables) || has_marker(runtime.marker)) {
      return &runtime;
    }
  }
  return stated.empty() ? nullptr : &other_container;
}

inline const batch_scheduler* find_batch_scheduler() {
  for (const batch_scheduler& scheduler : batch_schedulers) {
    if (has_any_variable(scheduler.variables)) return &scheduler;
  }
  return nullptr;
}

inline surroundings read_surroundings() {
  surroundings where;
  // The tables describe Linux. On Windows a marker's path would be one on the current drive.
  if (!os::has_kernel_modules) return where;
  where.container = find_container_runtime();
  where.scheduler = find_batch_scheduler();
  if (where.scheduler && !where.scheduler->gpu_variables.empty()) {
    where.job_has_gpu = has_any_variable(where.scheduler->gpu_variables);
  }
  where.in_gvisor = os::is_in_gvisor();
  where.in_ray_worker = has_any_variable("RAY_RAYLET_PID");
  where.under_systemd = has_any_variable("INVOCATION_ID");
  where.is_root = os::is_root();
  return where;
}

CULOAD_END_DETAIL
