// A healthy machine: the libraries start and work, and the doctor finds nothing wrong.
#include <cuload/cusolver.hpp>

#include "../../examples/device_array.hpp"
#include "support.hpp"

#if __has_include(<cudnn.h>)
#include <cuload/cudnn.hpp>
#endif
#if __has_include(<cufft.h>)
#include <cuload/cufft.hpp>
#endif

namespace {

/// A 3 by 3 image of ones under a 2 by 2 filter of ones.
void convolve() {
#ifdef CUDNN_MAJOR
  using cuload::check;
  const cuload::cudnn_handle handle;
  cudnnTensorDescriptor_t input = nullptr;
  cudnnTensorDescriptor_t output = nullptr;
  cudnnFilterDescriptor_t filter = nullptr;
  cudnnConvolutionDescriptor_t convolution = nullptr;
  check(CULOAD_FN(cudnnCreateTensorDescriptor)(&input));
  check(CULOAD_FN(cudnnCreateTensorDescriptor)(&output));
  check(CULOAD_FN(cudnnCreateFilterDescriptor)(&filter));
  check(CULOAD_FN(cudnnCreateConvolutionDescriptor)(&convolution));
  check(CULOAD_FN(cudnnSetTensor4dDescriptor)(input, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 3,
                                              3));
  check(CULOAD_FN(cudnnSetTensor4dDescriptor)(output, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 2,
                                              2));
  check(CULOAD_FN(cudnnSetFilter4dDescriptor)(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 1, 1, 2,
                                              2));
  check(CULOAD_FN(cudnnSetConvolution2dDescriptor)(convolution, 0, 0, 1, 1, 1, 1,
                                                   CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  const device_array<float> image(std::vector<float>(9, 1));
  const device_array<float> weights(std::vector<float>(4, 1));
  const device_array<float> sums(std::vector<float>(4, 0));
  constexpr auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
  std::size_t workspace_size = 0;
  check(CULOAD_FN(cudnnGetConvolutionForwardWorkspaceSize)(handle.get(), input, filter, convolution,
                                                           output, algorithm, &workspace_size));
  const device_array<char> workspace(std::vector<char>(workspace_size + 1));
  const float one = 1;
  const float zero = 0;
  check(CULOAD_FN(cudnnConvolutionForward)(handle.get(), &one, input, image.get(), filter,
                                           weights.get(), convolution, algorithm, workspace.get(),
                                           workspace_size, &zero, output, sums.get()));
  require(sums.to_host() == std::vector<float>(4, 4), "each sum of the convolution is 4");
#else
  throw skipped("cudnn.h was not found");
#endif
}

/// The transform of four ones.
void transform() {
#ifdef CUFFT_FORWARD
  cufftHandle plan = 0;
  const device_array<cufftComplex> values(std::vector<cufftComplex>(4, {1, 0}));
  cuload::check(CULOAD_FN(cufftPlan1d)(&plan, 4, CUFFT_C2C, 1));
  cuload::check(CULOAD_FN(cufftExecC2C)(plan, values.get(), values.get(), CUFFT_FORWARD));
  require(values.to_host()[0].x == 4 && values.to_host()[1].x == 0, "the transform is 4, 0, 0, 0");
#else
  throw skipped("cufft.h was not found");
#endif
}

}  // namespace

void handles(const strings& /*arguments*/) {
  cudaStream_t stream = nullptr;
  cuload::check(CULOAD_FN(cudaStreamCreate)(&stream));
  require(
      cuload::cublas_handle{stream} && cuload::cublaslt_handle{} && cuload::cusparse_handle{stream},
      "BLAS handles");
  require(cuload::cusolver_dn_handle{stream} && cuload::cusolver_sp_handle{stream},
          "cuSOLVER's handles");
}

void product(const strings& /*arguments*/) {
  const cuload::cublas_handle blas;
  const device_array<float> values({1, 2, 3});
  float sum = 0;
  cuload::check(CULOAD_FN(cublasSdot)(blas.get(), 3, values.get(), 1, values.get(), 1, &sum));
  require(sum == 14, "1 + 4 + 9 is 14");
}

/// As `cuload doctor` and `cuload init` do.
void doctor_and_init(const strings& /*arguments*/) {
  const cuload::doctor_report report = cuload::try_doctor(cuload::search_path::defaults()).value();
  std::cout << report.text << '\n';
  require(report.problems.empty() && !report.devices.empty(),
          "the doctor finds a GPU and no problem");
  const cuload::loaded_set loaded = cuload::resolver{}.try_load(report.chosen.value()).value();
  for (const cuload::loaded_library& library : loaded.libraries()) {
    const cuload::result<void> started = cuload::try_start(library);
    require(static_cast<bool>(started), started ? "" : started.error().message);
  }
}

/// The argument is a directory with a site-packages directory for each wheel, all on PYTHONPATH.
void split_wheels(const strings& arguments) {
  convolve();
  transform();
  require(!mapped_files("/libcudnn").empty() && !mapped_files("/libcufft").empty(),
          "the kernel lists the libraries that did the work");
  for (const char* name :
       {"/libcudnn", "/libcufft", "/libcublas", "/libcudart", "/libnvrtc", "/libnvJitLink"}) {
    for (const std::string& path : mapped_files(name)) {
      require(path.rfind(arguments.at(1), 0) == 0, path + " is from the wheels");
    }
  }
}

/// The arguments are a package, its interpreter, and that interpreter's sys.path.
void print_prediction(const strings& arguments) {
  cuload::search_path paths = cuload::search_path::defaults().remove(cuload::source::user_site);
  paths.prepend_site_packages(strings(arguments.begin() + 3, arguments.end()));
  const cuload::request asked =
      cuload::request{}.for_binary(arguments.at(1)).fresh_process(arguments.at(2));
  const cuload::doctor_report report = cuload::try_doctor(paths, asked).value();
  std::cerr << report.summary << '\n';
  const cuload::doctor_report::program& program = report.programs.at(0);
  std::cout << program.verdict << '\n';
  for (const cuload::doctor_report::mapped_library& library : program.libraries) {
    if (library.name != "driver")
      std::cout << (library.at_start ? "start " : "later ") << library.path << '\n';
  }
}
