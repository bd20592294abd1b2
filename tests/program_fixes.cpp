// Fixes that work when they are pasted: the right installer, and every package's pins.
#include "support/environments.hpp"

namespace {

/// All the fixes of a failed `cuload find`.
std::string fixes_of(strings arguments) {
  arguments.insert(arguments.begin(), "find");
  const outcome result = run("bin/cuload", arguments);
  REQUIRE_MESSAGE(has(result.text, "\nfix: "), result.text);
  return result.text.substr(result.text.find("\nfix: ") + 1);
}

std::string first_fix(const strings& arguments) {
  const std::string all = fixes_of(arguments);
  const std::string label = "fix: ";
  return all.substr(label.size(), all.find('\n') - label.size());
}

}  // namespace

TEST_CASE("in a uv environment the fix is a uv command, with the framework's pin") {
  put_venv("uv");
  const std::string extension =
      put_extension("fancy", {"libcudnn.so.9"}, {"nvidia-cudnn-cu12==9.13.0.50"});
  const std::string command =
      "uv pip install --python " + python() + " nvidia-cudnn-cu12==9.13.0.50";
  CHECK(only_problem()["fix"] == command);
  CHECK(first_fix({"--for", extension}) == command);
  CHECK(first_fix({"cudnn", "--cuda", "12"}) == command);
}

TEST_CASE("the fix uses the environment's own interpreter, even one that has no pip") {
  put_venv();
  const strings request = {"cudart", "--cuda", "12"};
  CHECK(first_fix(request) == python() + " -m pip install nvidia-cuda-runtime-cu12");
  remove_path(join(site(), "pip"));
  CHECK(first_fix(request) == "pip --python " + python() + " install nvidia-cuda-runtime-cu12");
}

TEST_CASE("in a pixi workspace the fix is a pixi command") {
  replace_directory("/usr/local/lib");
  const std::string prefix = at("work space/.pixi/envs/default");
  write_file(join(prefix, "conda-meta/history"), "");
  set_variable("CONDA_PREFIX", prefix);
  CHECK(first_fix({"cublas", "--cuda", "12"}) ==
        "pixi add --manifest-path '" + at("work space") + "' libcublas cuda-version=12");
}

TEST_CASE("the system's own packages are installed and restored by apt") {
  replace_directory("/usr/local/lib");
  replace_directory("/var/lib/dpkg/info");
  const std::string broken = write_file(at("toolkit/lib64/libcudart.so.12"), "");
  write_file("/var/lib/dpkg/info/cuda-cudart-12-9.list", "/.\n" + real(broken) + '\n');
  set_variable("CUDA_HOME", at("toolkit"));
  check_says(first_fix({"cudart"}), "apt-get install -y --reinstall cuda-cudart-12-9");
  check_says(first_fix({"cublas", "--cuda", "12"}), "apt-get install -y libcublas-12-9");
}

TEST_CASE("a wheel that another package needs is not removed, and the conflict is said") {
  put_venv();
  put_extension("fancy", {"libcudnn.so.9"}, {"nvidia-cudnn-cu13==9.19.0.56"});
  put_cudnn_wheel(site(), "9.19.0.56", 13);
  put_cudnn_parts_in_reach();
  put_package("boost-1.0", {"nvidia-cudnn-cu12"}, {});
  put_cudnn_wheel(site(), "9.10.2.21", 12);
  const json problem = only_problem();
  check_says(problem["message"],
             "fancy: it cannot share an environment with boost, which needs nvidia-cudnn-cu12");
  CHECK(problem["fix"] == python() + " -m venv " + venv() + "-fancy && " + venv() +
                              "-fancy/bin/python -m pip install fancy==1.0");
}

TEST_CASE("the fix keeps every package's pins, or says that they conflict") {
  put_venv();
  put_package("one-1.0", {"nvidia-cublas-cu12>=12.4"}, {});
  put_package("two-1.0", {"nvidia-cublas-cu12<12.8"}, {});
  check_says(first_fix({"cublas", "--cuda", "12"}), "install 'nvidia-cublas-cu12<12.8,>=12.4'");
  CHECK(first_fix({"cublas>=12.9", "--cuda", "12"}) ==
        "the requirements conflict: the request needs nvidia-cublas-cu12>=12.9, and two needs "
        "nvidia-cublas-cu12<12.8. Change one of them, or use separate environments");
}

TEST_CASE("a constraint on three numbers becomes one that pip applies to four") {
  replace_directory("/usr/local/lib");
  const std::pair<const char*, const char*> rows[] = {
      {"==12.4.5", "==12.4.5.*"}, {">12.9.2", ">=12.9.3"}, {"<=12.4.5", "<12.4.6"},
      {"!=12.4.5", "!=12.4.5.*"}, {">12.8", ">=12.8.1"},   {">=12.4", ">=12.4"}};
  for (const auto& [written, for_pip] : rows) {
    CHECK(first_fix({std::string("cublas") + written, "--cuda", "12"}) ==
          std::string("pip install 'nvidia-cublas-cu12") + for_pip + '\'');
  }
}

TEST_CASE("a toolkit's cuDNN for another CUDA is left alone, and the right one goes beside it") {
  replace_directory("/usr/local/lib");
  put_cudnn(put_solver(at("toolkit/lib64"), 13), "9.19.0", 13);
  set_variable("CUDA_HOME", at("toolkit"));
  const std::string advice = fixes_of({"cudnn", "--cuda", "12"});
  CHECK(begins_with(advice, "fix: pip install nvidia-cudnn-cu12\n"));
  CHECK_FALSE(has(advice, "in place of"));
}

TEST_CASE("the fix for NVTX names the last wheel that has libnvToolsExt") {
  put_venv();
  put_package("nvidia_nvtx-13.5.41", {}, {});
  CHECK(first_fix({"nvtx"}) == python() + " -m pip install 'nvidia-nvtx-cu12<12.9'");
}

TEST_CASE("where a mixed cuBLAS is mapped already, the fix names LD_LIBRARY_PATH") {
  const std::string toolkit = parent(real_file("cu129", "libcublasLt.so.12"));
  restart_with_loader_path(toolkit);
  REQUIRE(load_directly(real_file("cu121", "libcublas.so.12")));
  const std::string message = failure_of(sites(wheels("cu121")), request{}.need("cublas")).message;
  CHECK_HAS(message, "\nfix: unset LD_LIBRARY_PATH");
  CHECK_FALSE(has(message, "newer"));
  CHECK_FALSE(has(message, "upgrade"));
}

TEST_CASE("an entry that another package needs is not taken off LD_LIBRARY_PATH") {
  put_venv();
  put_package("fancy-1.0", {},
              {{"fancy/_core.so", library_with_runpath({"libcudart.so.12", "libcudnn.so.9"},
                                                       wheel_directories(".."))}});
  put_cudart_wheel(site(), "12.9.79");
  put_cudnn_wheel(site(), "9.10.2.21", 12);
  put_cudnn_parts_in_reach();
  put_cudnn(put_solver(at("13"), 13), "9.19.0", 13);
  put_on_loader_path(at("13"));
  CHECK(begins_with(only_problem()["fix"], "export LD_LIBRARY_PATH="));
  put_extension("newer", {"libcudart.so.13"});
  CHECK(only_problem()["fix"] ==
        "export LD_LIBRARY_PATH=" + join(site(), "nvidia/cudnn/lib:") + at("13:") + at("driver"));
}

TEST_CASE("a link that a toolkit has left behind is no install to repair") {
  put_venv();
  link(std::string("libcudart.so.13"), "/usr/local/lib/libcudart.so");
  put_on_loader_path("/usr/local/lib");
  CHECK(first_fix({"cudart", "--cuda", "12"}) ==
        python() + " -m pip install nvidia-cuda-runtime-cu12");
}

TEST_CASE("a lower bound that another implies is left out of the fix") {
  put_venv();
  put_package("one-1.0", {"nvidia-cublas-cu12>=12.4.5,<13"}, {});
  check_says(first_fix({"cublas>=12.4", "--cuda", "12"}), "'nvidia-cublas-cu12>=12.4.5,<13'");
}
