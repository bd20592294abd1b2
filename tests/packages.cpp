// What wheels say of their files and requirements, and which site directories count.
// tests/scripts/test_packages.py compares the same rules with Python's own, and tries real wheels.
#include <cuload/detail/catalog/renamed.hpp>

#include "support/support.hpp"

USES_PRIVATE_RECORDS;

namespace {

const std::string site_below_prefix =
    on_windows ? "Lib/site-packages" : "lib/python3.12/site-packages";
const std::string user_site =
    on_windows ? "user/Python312/site-packages" : "user/lib/python3.12/site-packages";
const std::string older_user_site =
    on_windows ? "user/Python39/site-packages" : "user/lib/python3.9/site-packages";

std::string site() { return at("venv/" + site_below_prefix); }

std::string dist_info(const std::string& wheel) { return join(site(), wheel + "-1.0.dist-info"); }

/// Installs a stand-in in `directory` as the only file of a wheel. Returns the stand-in's path.
std::string put_in_wheel(const std::string& wheel, const std::string& directory,
                         const std::string& key) {
  write_file(join(dist_info(wheel), "RECORD"),
             '"' + directory + '/' + standin_name(key) + "\",,\r\n");
  return put(key, join(site(), directory));
}

void set_requirements(const std::string& wheel, const strings& requirements) {
  std::string metadata = "Metadata-Version: 2.1\n";
  for (const std::string& line : requirements) metadata += "Requires-Dist: " + line + '\n';
  write_file(join(dist_info(wheel), "METADATA"), metadata);
}

cuload::plan plan_for(const std::string& binary) {
  return plan_of(sites({site()}), request{}.for_binary(binary));
}

bool resolves(const search_path& paths, const request& requested) {
  return static_cast<bool>(cuload::resolver(paths).try_resolve(requested));
}

/// A framework that opens cuBLAS by name, and has an extra for each CUDA, as nvmath-python has.
std::string put_framework_with_extras() {
  set_requirements("math", {"nvidia-cublas-cu12; extra == \"cu12\"",
                            "nvidia-cuda-runtime-cu12; extra == \"cu12\"",
                            "cuda-toolkit[cublas,cudart]==13.*; extra == \"cu13\""});
  return put_in_wheel("math", "math", "greeter");
}

void put_venv_config(const std::string& system_site) {
  write_file(at("venv/pyvenv.cfg"),
             "version = 3.12.1\ninclude-system-site-packages = " + system_site + '\n');
  write_file(join(site(), "module.py"), "");
  set_variable("PYTHONUSERBASE", at("user"));
}

}  // namespace

TEST_CASE("a wheel that is named after a library outranks a toolkit, whatever its layout") {
  const std::string cudart = put_in_wheel("nvidia_libcudart_cu12", "odd, place/lib64", "cudart12");
  put("cudart12", at("toolkit"));
  CHECK(chosen(sites({site()}).append(at("toolkit")), "cudart").path == cudart);
  CHECK(chosen(directories({site()}), "cudart").path == cudart);
}

TEST_CASE("a library that is nowhere else is found in any wheel, for need and for want") {
  const std::string cudart = put_in_wheel("anything", "a/b/c/d/e", "cudart12");
  const std::string greeter = put_in_wheel("other", "other/native", "greeter");
  CHECK(chosen(sites({site()}), "cudart").path == cudart);
  CHECK(chosen(plan_of(sites({site()}), request{}.want("cudart")), "cudart").path == cudart);
  const cuload::plan plan = plan_of(sites({site()}), request{}.need(name_of(greeter)));
  CHECK(plan.libraries().at(0).path == greeter);
}

TEST_CASE("a wheel with an unknown layout serves where the others are for another CUDA") {
  put_cudart_wheel(site(), "12.9.79");
  const std::string cudart = put_in_wheel("anything", "anything", "cudart13");
  const cuload::plan plan = plan_of(sites({site()}), request{}.cuda(13).need("cudart"));
  CHECK(chosen(plan, "cudart").path == cudart);
}

TEST_CASE("a RECORD may lead out of site-packages") {
  const std::string up = on_windows ? "../../" : "../../../";
  write_file(join(dist_info("data"), "RECORD"), up + "opt/" + standin_name("cudart12") + ",,\n");
  const std::string cudart = put("cudart12", at("venv/opt"));
  CHECK(chosen(sites({site()}), "cudart").path == cudart);
}

TEST_CASE("a load that succeeds does not consult the RECORDs of unrelated wheels") {
  put_in_wheel("anything", "anything", "cudart12");
  const std::string cudart = put("cudart12", at("toolkit"));
  CHECK(chosen(sites({site()}).append(at("toolkit")), "cudart").path == cudart);
}

TEST_CASE("a RECORD that is damaged, or lists what is no library, leads nowhere") {
  const std::string name = standin_name("cudart12");
  std::string climbing;
  for (int i = 0; i < 1000; ++i) climbing += "../";
  write_file(join(dist_info("cudart"), "RECORD"),
             climbing + name + ",,\n" + std::string("a\0b/", 4) + name + "\n,,,,\nstubs/" + name +
                 "\n\"never closed/" + name);
  put("cudart12", join(site(), "stubs"));
  CHECK(failure_of(sites({site()}), request{}.need("cudart")).cause == "not_found");
}

TEST_CASE("a row is found wherever it lies in a long RECORD, with or without quotes") {
  const std::string cudart = put("cudart12", join(site(), "odd"));
  const std::string path = "odd/" + name_of(cudart);
  constexpr std::size_t piece_size = 64U << 10U;
  for (const std::string& row : {path + ",,", '"' + path + "\",,"}) {
    for (const std::size_t start : {piece_size - 40, piece_size - 8, piece_size, 3 * piece_size}) {
      std::string record;
      while (record.size() < start) record += "a.py,,\r\n";
      write_file(join(dist_info("anything"), "RECORD"), record + row);
      CHECK(chosen(sites({site()}), "cudart").path == cudart);
    }
  }
}

TEST_CASE("a dependency is preloaded from a wheel that is required through another") {
  const std::string binary = put_in_wheel("app", "app", "future_user");
  const std::string library = put_in_wheel("Lib.Future", "future/lib64", "future");
  set_requirements("app", {"middle[native] (>=1.0)"});
  set_requirements("middle", {"app", "lib-future; extra == 'native' and os_name != 'java'"});
  REQUIRE_FALSE(load_directly(binary));
  const cuload::loaded_set set = load_from(sites({site()}), request{}.for_binary(binary));
  CHECK(set.libraries().at(0).path() == library);
  CHECK(set.warnings().empty());
  CHECK(load_directly(binary));
}

TEST_CASE("a dependency is not taken from a wheel that is not required") {
  const std::string binary = put_in_wheel("app", "app", "future_user");
  put_in_wheel("future", "future/lib64", "future");
  set_requirements("middle", {"future; extra == 'native'"});
  for (const std::string requirement : {"middle", "future; sys_platform == 'darwin'"}) {
    set_requirements("app", {requirement});
    CHECK(failure_of(sites({site()}), request{}.for_binary(binary)).cause == "missing_dependency");
  }
  set_requirements("app", {"future; platform_release >= '5'"});
  CHECK(plan_for(binary).libraries().size() == 1);
}

TEST_CASE("a file that is in no wheel may take a dependency from any wheel") {
  const std::string library = put_in_wheel("future", "future/lib64", "future");
  CHECK(plan_for(put("future_user", at("build"))).libraries().at(0).path == library);
}

TEST_CASE("a package with extension modules loads its own library, and gets what that needs") {
  const std::string binary = put_in_wheel("vision", "vision", "framework");
  set_requirements("vision", {"engine"});
  put_in_wheel("engine", "engine/native", "bundled");
  write_file(join(dist_info("engine"), "WHEEL"), "Tag: cp312-cp312-linux_x86_64\n");
  const search_path paths = sites({site()}).append(put_solver(at("cuda"), 12));
  CHECK(plan_of(paths, request{}.for_binary(binary)).libraries().size() == 5);

  write_file(join(dist_info("engine"), "WHEEL"), "Tag: py3-none-linux_x86_64\n");
  CHECK(load_from(paths, request{}.for_binary(binary)).libraries().size() == 6);
  CHECK(load_directly(binary));
}

TEST_CASE("of a wheel's extras for two CUDAs, the one that is installed counts") {
  const std::string binary = put_framework_with_extras();
  const std::string cublas = put_cublas_wheel(site(), "13.1.0");
  CHECK(plan_for(binary).cuda() == 13);
  CHECK(chosen(plan_for(binary), "cublas").path == cublas);
  CHECK(plan_for(binary).warnings().empty());

  // Now CUDA 12's extra is whole, and the other wheel is a stray.
  put_cublas_wheel(site(), "12.9.2");
  put_cudart_wheel(site(), "12.9.79");
  CHECK(plan_for(binary).cuda() == 12);
  CHECK(plan_for(binary).warnings().empty());
}

TEST_CASE("with no extra installed, the toolkit or the process decides the CUDA") {
  const request requested = request{}.for_binary(put_framework_with_extras());
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  CHECK(plan_of(paths, requested).cuda() == 13);
  REQUIRE(load_directly(join(at("12"), standin_name("cudart12"))));
  CHECK(plan_of(paths, requested).cuda() == 12);
}

TEST_CASE("a requirement for another system, or in the description, is no hint") {
  const std::string binary = put_in_wheel("app", "app", "greeter");
  put_cublas_wheel(site(), "12.9.2");
  put_cublas_wheel(site(), "13.1.0");
  write_file(join(dist_info("app"), "METADATA"),
             "Requires-Dist: nvidia-cublas-cu12;\r\n  sys_platform == 'darwin'\r\n"
             "requires-dist: NVIDIA_cuBLAS\r\n");
  CHECK(plan_for(binary).cuda() == 13);
  write_file(join(dist_info("app"), "METADATA"), "Name: app\n\nRequires-Dist: nvidia-cublas\n");
  CHECK(plan_for(binary).libraries().empty());
}

TEST_CASE("a large file's constants are searched, unless its wheel takes CUDA from wheels") {
  put_cublas_wheel(site(), "12.9.2");
  const auto hints_cublas = [](const std::string& key, const strings& requirements) {
    const std::string binary = put_in_wheel("app", "app", key);
    set_requirements("app", requirements);
    return !plan_for(binary).libraries().empty();
  };
  CHECK(hints_cublas("large_opener", {}));
  CHECK(hints_cublas("large_opener", {"nvidia-nccl-cu12"}));
  CHECK(hints_cublas("large_opener", {"nvidia-cuda-runtime-cu12", "nvidia-cublas-cu12"}));
  CHECK_FALSE(hints_cublas("large_opener", {"nvidia-cuda-runtime-cu12"}));
  CHECK(hints_cublas("cublas_opener", {"nvidia-cuda-runtime-cu12"}));
}

TEST_CASE("a file is known as its wheel's wherever it is in a long RECORD, sorted or not") {
  put_cublas_wheel(site(), "12.9.2");
  const std::string binary = put_in_wheel("app", "app", "greeter");
  set_requirements("app", {"nvidia-cublas-cu12"});
  const auto rows_in = [](const std::string& directory, int count) {
    std::string rows;
    for (int row = 0; row < count; ++row)
      rows += directory + "/module_" + std::to_string(100'000 + row) + ".py,sha256=0,1\n";
    return rows;
  };
  const auto is_owned = [&](const std::string& record) {
    write_file(join(dist_info("app"), "RECORD"), record);
    return !plan_for(binary).libraries().empty();
  };
  const std::string own = "app/" + standin_name("greeter") + ",,\n";
  for (const int before : {0, 1, 3333, 10'000}) {
    CHECK(is_owned(rows_in("a", before) + own + rows_in("z", 10'000 - before)));
    CHECK(is_owned(rows_in("z", before) + own + rows_in("a", 10'000 - before)));
  }
  CHECK_FALSE(is_owned(rows_in("a", 5000) + "app/other/" + own + rows_in("z", 5000)));
}

TEST_CASE("a wheel's name gives the CUDA that it was built for") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  for (const std::string wheel : {"cupy_cuda12x", "libcudf_cu12", "my_cuda_cutlass_cu12"}) {
    const std::string binary = put_in_wheel(wheel, wheel, "greeter");
    CHECK(plan_of(paths, request{}.for_binary(binary).need("cublas")).cuda() == 12);
  }
}

TEST_CASE("a range of cuda-toolkit allows each major in it") {
  const std::string binary = put_in_wheel("app", "app", "greeter");
  put_cublas_wheel(site(), "13.1.0");
  set_requirements("app", {"cuda-toolkit[cublas]>=12.4,<14"});
  CHECK(plan_for(binary).cuda() == 13);
  set_requirements("app", {"cuda-toolkit[cublas]<13,>=12.4"});
  CHECK(plan_for(binary).cuda() == 12);
}

TEST_CASE("a renamed cudart that an extension needs decides the CUDA") {
  put("renamed_cudart12", at("package"));
  const std::string binary = put("renamed_cudart_user", at("package"));
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  const cuload::plan plan = plan_of(paths, request{}.for_binary(binary).need("cublas"));
  CHECK(chosen(plan, "cublas").soname == standin_name("cublas12"));
  CHECK(plan.warnings().empty());
  CHECK(failure_of(paths, request{}.for_binary(binary).cuda(13)).cause == "wrong_cuda");
}

TEST_CASE("a renamed cudart that is loaded decides the CUDA, unless an ordinary one is") {
  const search_path paths = directories({put_solver(at("13"), 13), put_solver(at("12"), 12)});
  REQUIRE(load_directly(put("renamed_cudart12", at("package.libs"))));
  CHECK(chosen(paths, "cublas").soname == standin_name("cublas12"));
  REQUIRE(load_directly(join(at("13"), standin_name("cudart13"))));
  CHECK(chosen(paths, "cublas").soname == standin_name("cublas13"));
}

TEST_CASE("the CUDA of a renamed copy is read from each tool's names") {
  namespace catalog = cuload::detail::catalog;
  using platform = cuload::detail::os::platform;
  struct row {
    const char* name;
    platform system;
    int cuda;  // 0 where the name does not give one
  };
  const row rows[] = {
      {"libcudart-256e6409.so.12", platform::posix, 12},
      {"libcudart-9335f6a2.so.12.1.105", platform::posix, 12},
      {"libcudart-d0da41ae.so.11.8.89", platform::posix, 11},
      {"libcudart-80664282.so.10.2", platform::posix, 10},
      {"libcudart.41118559.so.12", platform::posix, 12},
      {"libcublasLt-1a2b3c4d-5e6f7a8b.so.13.1.0.3", platform::posix, 13},
      {"libnvrtc-672ee683.so.11.8.89", platform::posix, 11},
      {"libcufft-1a2b3c4d.so.11.4.1.4", platform::posix, 12},
      {"libcurand-1a2b3c4d.so.10.3.2.106", platform::posix, 0},
      {"libcuda-0a1b2c3d.so.575.57.08", platform::posix, 0},
      {"libgomp-a34b3233.so.1", platform::posix, 0},
      {"libcudart-helper.so.12", platform::posix, 0},
      {"libcudart.so.12", platform::posix, 0},
      {"cudart64_12-8c6a0d1f3b5e47a29d0c1e2f3a4b5c6d.dll", platform::windows, 12},
      {"CUDART64_110-8C6A0D1F3B5E47A29D0C1E2F3A4B5C6D.DLL", platform::windows, 11},
      {"nvrtc64_130_0-8c6a0d1f3b5e47a29d0c1e2f3a4b5c6d.dll", platform::windows, 13},
      {"cudart64_12.a1b2c3d4.dll", platform::windows, 12},
  };
  for (const row& item : rows) {
    CAPTURE(std::string(item.name));
    const auto original = catalog::identify(catalog::original_name(item.name), item.system);
    CHECK(catalog::single_major(catalog::cuda_of_original(original, item.system)) == item.cuda);
  }
}

TEST_CASE("an isolated virtual environment does not see the user's site") {
  const std::string cudart = put_cudart_wheel(at(user_site), "12.9.79");
  put_venv_config("false");
  set_variable("VIRTUAL_ENV", at("venv"));
  const cuload::failure failure = failure_of(defaults_without_system(), request{}.need("cudart"));
  CHECK(failure.cause == "not_found");
  CHECK_HAS(failure.message, "the virtual environment " + at("venv") + " does not include it");
  put_venv_config("true");
  CHECK(chosen(defaults_without_system(), "cudart").path == cudart);
}

TEST_CASE("another Python's user site is not searched") {
  put_cudart_wheel(at(older_user_site), "12.9.79");
  put_venv_config("true");
  set_variable("VIRTUAL_ENV", at("venv"));
  CHECK_FALSE(resolves(defaults_without_system(), request{}.need("cudart")));
}

TEST_CASE("the environment that a framework is in counts without being activated") {
  const request requested =
      request{}.for_binary(put_in_wheel("app", "app", "greeter")).need("cudart");
  put_cudart_wheel(at(user_site), "12.9.79");
  put_venv_config("false");
  CHECK_FALSE(resolves(defaults_without_system(), requested));
  const std::string cudart = put_cudart_wheel(at("shared"), "12.9.79");
  write_file(join(site(), "shared.pth"), at("shared"));
  CHECK(chosen(plan_of(defaults_without_system(), requested), "cudart").path == cudart);
}
