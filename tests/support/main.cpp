// Loading cannot be undone, so each test case needs a process of its own. CTest gives it one.
#define DOCTEST_CONFIG_IMPLEMENT
#include "support.hpp"

namespace {

int cases_run = 0;
std::optional<cuload::detail::arena_scope> scope;

struct single_case_reporter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;

  void test_case_start(const doctest::TestCaseData& data) override {
    if (++cases_run > 1) skip("run one test case at a time, as ctest does");
    if (files_with_private_records().count(data.m_file.c_str()) != 0) scope.emplace();
    ConsoleReporter::test_case_start(data);
  }
};

}  // namespace

DOCTEST_REGISTER_REPORTER("one", 0, single_case_reporter);

int main(int argc, char** argv) {
  // A test that has restarted itself keeps the environment that it set up.
  if (!std::getenv("CULOAD_TEST_DIRECTORY")) {
    for (const char* name : {"CUDA_HOME",         "CUDA_PATH",          "CUDNN_PATH",
                             "CONDA_PREFIX",      "VIRTUAL_ENV",        "PYTHONPATH",
                             "PYTHONUSERBASE",    "PYTHONNOUSERSITE",   "CULOAD_PATH",
                             "CULOAD_LENIENT",    "CULOAD_DEBUG",       "CUDA_VISIBLE_DEVICES",
                             "CUDA_DEVICE_ORDER", "CUDA_FORCE_PTX_JIT", "CUDA_DISABLE_PTX_JIT",
                             "NO_COLOR",          "CUDA_ROOT",          "CUDAToolkit_ROOT",
                             "NVHPC_CUDA_HOME",   "NVHPC_ROOT",         "NCCL_HOME",
                             "NCCL_ROOT",         "CUDNN_HOME",         "CUDNN_ROOT",
                             "TRITON_CACHE_DIR",  "TRITON_PTXAS_PATH",  "CPATH"}) {
      unset_variable(name);
    }
    // The signs of a job, a container or MPS.
    for (const char* name :
         {"container", "COLAB_RELEASE_TAG", "KAGGLE_KERNEL_RUN_TYPE", "APPTAINER_CONTAINER",
          "SINGULARITY_CONTAINER", "KUBERNETES_SERVICE_HOST", "RAY_RAYLET_PID", "SLURM_JOB_ID",
          "SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE", "PBS_JOBID", "LSB_JOBID",
          "SGE_TASK_ID", "_CONDOR_JOB_AD", "FLUX_JOB_ID", "NVIDIA_DRIVER_CAPABILITIES",
          "CUDA_MPS_PIPE_DIRECTORY", "INVOCATION_ID"}) {
      unset_variable(name);
    }
    enter_private_machine();
  }
  set_variable("HOME", at("home"));
  set_variable(setting::log_file, at("log"));
  doctest::Context context(argc, argv);
  context.setOption("reporters", "one");
  const int status = context.run();
  // One at a time: a removal stops at the first mount point, and would leave the rest.
  for (const std::string& path : files_in(at())) remove_path(path);
  remove_path(at());
  return cases_run == 1 ? status : 1;
}
