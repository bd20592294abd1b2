// The doctor on Windows, or under wine.
#include <cuload/doctor.hpp>
#include <nlohmann/json.hpp>

#include "../support/support.hpp"

// After cuload's headers.
#include "../linker/tiny_dll.hpp"

namespace {

nlohmann::json doctor(strings arguments) {
  arguments.insert(arguments.begin(), {"doctor", "--json", "--no-gpu"});
  const std::string text = run("bin/cuload", arguments).text;
  return nlohmann::json::parse(text.substr(text.find('{')));
}

/// The verdict on a framework whose binary needs the runtime, which is in CUDA_PATH\bin.
std::string verdict_on(const std::string& wheel, const std::string& binary) {
  const std::string site = at(wheel);
  write_file(join(site, binary), tiny::dll_bytes(name_of(binary), {"cudart64_12.dll"}));
  write_file(join(site, wheel + "-1.0.dist-info/RECORD"), binary + ",,\n");
  const nlohmann::json report = doctor({"--only", "--site-packages", site});
  for (const nlohmann::json& library : report["programs"].at(0)["libraries"]) {
    if (library["name"] == "cudart") return "finds it";
  }
  return "misses it";
}

}  // namespace

TEST_CASE("each framework is judged by the directories that it has Windows search") {
  write_file(at("toolkit/bin/cudart64_12.dll"), tiny::dll_bytes("cudart64_12.dll", {}));
  const char* const provider = "onnxruntime/capi/onnxruntime_providers_cuda.dll";
  CHECK(verdict_on("ctranslate2", "ctranslate2/ctranslate2.dll") == "misses it");
  CHECK(verdict_on("torch", "torch/lib/torch_cuda.dll") == "misses it");
  set_variable("CUDA_PATH", at("toolkit"));
  set_variable("CUDA_PATH_V12_4", at("toolkit"));
  CHECK(verdict_on("ctranslate2", "ctranslate2/ctranslate2.dll") == "finds it");
  CHECK(verdict_on("torch", "torch/lib/torch_cuda.dll") == "finds it");
  CHECK(verdict_on("onnxruntime_gpu", provider) == "misses it");
  set_variable("PATH", at("toolkit/bin") + ';' + std::getenv("PATH"));
  CHECK(verdict_on("onnxruntime_gpu", provider) == "finds it");
}

TEST_CASE("a command is run on Windows too, and the doctor says what it could not see") {
  const nlohmann::json report = doctor({"--", "cmd", "/c", "exit", "3"});
  CHECK(report["command"]["exit_status"] == 3);
  CHECK(report["ok"] == false);
  CHECK(doctor({"--", "cmd", "/c", "exit", "0"})["programs"][0]["verdict"] == "unknown");
}

TEST_CASE("a fix is spelled for PowerShell, unless the shell is cmd") {
  const std::string site = at("my env/Lib/site-packages");
  write_file(at("my env/Scripts/python.exe"), "");
  write_file(at("my env/pyvenv.cfg"), "");
  write_file(join(site, "pip/__init__.py"), "");
  write_file(join(site, "fancy/_core.dll"), tiny::dll_bytes("_core.dll", {"cudart64_12.dll"}));
  write_file(join(site, "fancy-1.0.dist-info/RECORD"), "fancy/_core.dll,,\n");
  // In this process, since the command would be started through cmd.
  const auto fix = [&] {
    return cuload::try_doctor(sites({site}), {}, {/*ask_driver=*/false}).value().problems.at(0).fix;
  };
  unset_variable("PROMPT");
  CHECK(fix().substr(0, 3) == "& \"");
  set_variable("PROMPT", "$P$G");
  CHECK(begins_with(fix(), "\""));
  CHECK_HAS(fix(), "python.exe\" -m pip install nvidia-cuda-runtime-cu12");
}
