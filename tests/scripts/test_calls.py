"""Typed calls of every function in NVIDIA's headers, resolved in NVIDIA's libraries."""

import re
import shutil

import tomllib
from common import (
    CACHE,
    COMPILED,
    HEADERS,
    LIBRARY,
    NVCC13,
    ROOT,
    CaseWithFolder,
    fetched,
    includes,
    run,
    wheels,
)

EVERY_SET = ("cu13", "cu13-more", "cu13-rest", "products")
PER_THREAD = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"
LIBRARIES = tomllib.loads((ROOT / "data/libraries.toml").read_text())["library"]

# The files of a header's functions, where its name does not give them.
FILES = {"npp": "npp*", "driver": "cuda", "nvml": "nvidia-ml", "nvshmem": "nvshmem_host"}


def driver(name):
    return fetched(name) / "cuda-compat"


def exports(name, directories):
    stems = {library["name"]: library["stem"] for library in LIBRARIES}
    pattern = f"lib{FILES.get(name) or stems[name]}.so*"
    paths = [path for directory in directories for path in directory.rglob(pattern)]
    return {f for path in paths for f in re.findall(r" T (\w+)", run("nm", "-D", path).stdout)}


class Calls(CaseWithFolder):
    def build_and_run(self, text, sets, compiler=("g++", "-c"), **variables):
        if not shutil.which(compiler[0]):
            self.skipTest(f"{compiler[0]} is not installed")
        source, built, program = (self.folder / name for name in ("a.cpp", "a.o", "a"))
        source.write_text(text)
        self.passes(run(*compiler, "-w", *COMPILED, *includes(*sets), source, "-o", built))
        # nvcc's own start-up code in a .cu file needs the static runtime.
        static = [] if "cu" not in compiler else [*CACHE.glob("nvcc13/**/libcudart_static.a")]
        self.passes(run("g++", built, LIBRARY, *static, "-o", program))
        self.assertNotIn("libcu", run("readelf", "-d", program).stdout)
        sites = ":".join(map(str, wheels(*sets)))
        return self.passes(run(program, PYTHONPATH=sites, **variables))

    def every_function(self, sets, names, compiler=("g++", "-c"), more=()):
        """Takes each function that the headers declare and the real libraries export.

        Returns how many there are. `more` has directories with libraries that are in no wheel.
        """
        head = "#include <cuda_runtime.h>\n#include <cstdio>\n"
        head += "".join(f"#include <cuload/call/{name}.hpp>\n" for name in names.split())
        line = ["g++", *COMPILED, *includes(*sets), "-E", "-dD", "-xc++", "-"]
        line += [word for word in compiler if word == PER_THREAD]
        code = self.passes(run(*line, text=head))
        declared = set(re.findall(r"\b(\w+)\s*\(", re.sub(r"(?m)^#.*", "", code)))
        functions = set()
        for name in names.split():
            own = declared & exports(name, [*wheels(*sets), *more])
            self.assertTrue(own, name)
            functions |= own
        # A program writes cuMemcpy, which the headers rename by its version and its kind of stream.
        renaming = re.findall(r"(?m)^#define (\w+) (?:\w+\()?(\w+)\)?$", code)
        legacy_names = {re.sub(r"_pt(sz|ds)$", "", name) for name in functions}
        functions |= {name for name, target in renaming if target in legacy_names}

        # In pieces, since compilers are slow on one long function.
        calls = [f'if (!CULOAD_FIND({f})) std::puts("{f}");\n' for f in sorted(functions)]
        pieces = ["".join(calls[start : start + 100]) for start in range(0, len(calls), 100)]
        body = "".join(f"[] {{ {piece} }}();\n" for piece in pieces)
        path = ":".join(map(str, more))
        text = f"{head}int main() {{ {body} }}"
        self.assertEqual(self.build_and_run(text, sets, compiler, CULOAD_PATH=path), "")
        print(len(functions), "functions of", *names.split())
        return len(functions)

    def test_every_function_of_cuda_11_with_gcc(self):
        names = "cudart cublas cublaslt cudnn cufft nvrtc nccl"
        self.assertGreater(self.every_function(["cu118"], names), 1000)

    def test_every_function_of_cuda_12_with_clang(self):
        names = "cudart cublas cublaslt cusolver cusparse cudnn cufft curand nvrtc cupti nccl"
        self.assertGreater(self.every_function(["cu129"], names, ["clang++", "-g", "-c"]), 2000)

    def test_every_function_of_cuda_13_with_nvcc(self):
        self.assertGreater(
            self.every_function(["cu13"], "cudart cublas cublaslt cudnn", NVCC13), 1000
        )

    def test_every_function_of_the_other_libraries(self):
        names = """cusolver cusparse cufft curand nvrtc cupti nccl nvjitlink nvml nvimgcodec nvtiff
            nvjpeg2k nvjpeg nvcomp cudensitymat cutensornet custatevec cupauliprop custabilizer
            cutensor cutensormg cutensormp cudss cusolvermp cusolvermg cublasmp cusparselt cufftw
            mathdx nvfatbin nvvm nvtoolsext cufile nvshmem driver"""
        nvml = self.folder / "nvml"
        nvml.mkdir()
        # NVML comes only with a kernel module. A stand-in has the exports of NVIDIA's stub.
        stub = next(fetched("stubs").rglob("libnvidia-ml.so"))
        functions = re.findall(r" T (nvml\w+)", run("nm", "-D", stub).stdout)
        text = "".join(f"int {name}(void) {{ return 0; }}\n" for name in functions)
        soname = "libnvidia-ml.so.1"
        line = ["gcc", "-shared", f"-Wl,-soname,{soname},--no-as-needed", "-xc", "-", "-lc"]
        self.passes(run(*line, "-o", nvml / soname, text=text))
        count = self.every_function(EVERY_SET, names, more=[driver("driver595"), nvml])
        self.assertGreater(count, 4000)

    def test_every_function_of_npp(self):
        self.assertGreater(self.every_function(["cu13", "cu13-rest"], "npp"), 6000)

    def test_every_function_with_per_thread_streams(self):
        for sets, release in (
            (["cu13"], "driver595"),
            (["cu129"], "driver575"),
            (["cu118"], "driver575"),
        ):
            compiler = ["g++", "-c", PER_THREAD]
            count = self.every_function(sets, "cudart driver", compiler, [driver(release)])
            self.assertGreater(count, 650)

    def test_npp_loads_only_the_library_of_a_function_and_passes_warnings(self):
        text = """#include <cuload/npp.hpp>
        int main() {
          cuload::set_logger([](const cuload::log_record& record) {
            const cuload::library_info* library = record.library;
            if (library && library->name != "driver") std::puts(library->name.c_str()); });
          cuload::check(NPP_NO_OPERATION_WARNING);
          const NppStatus status =
            CULOAD_FN(nppiResize_8u_C1R_Ctx)(nullptr, 0, {}, {}, nullptr, 0, {}, {}, 1, {});
          std::puts(cuload::try_check(status).error().status_name.c_str()); }"""
        said = self.build_and_run(text, ["cu13", "cu13-rest"]).split()
        self.assertEqual(said[:2], ["nppc", "nppig"])
        self.assertRegex(" ".join(said[2:]), r"^NPP_\w+_ERROR$")

    def test_cufftmp_is_called_in_place_of_cufft(self):
        (own,) = fetched("cu13-rest").glob("*/nvidia/cufftmp/cu13/include")
        compiler = ["g++", "-c", "-I", own]
        text = """#include <cuload/cufftmp.hpp>
        int main() { int major = 0;
          cuload::check(CULOAD_FN(cufftGetProperty)(MAJOR_VERSION, &major));
          std::printf("%d %d", CULOAD_FN(cufftGetProperty) ==
            CULOAD_FN_IN(cuload::load<cuload::cufftmp>(), cufftGetProperty), major); }"""
        self.assertEqual(self.build_and_run(text, EVERY_SET, compiler), "1 12")

    def test_check_takes_the_status_of_each_library(self):
        statuses = {
            "cutensor": "CUTENSOR_STATUS_INVALID_VALUE",
            "cusparselt": "CUSPARSE_STATUS_NOT_SUPPORTED",
            "nvjpeg": "NVJPEG_STATUS_BAD_JPEG",
            "nvcomp": "nvcompErrorBadChecksum",
            "cufile": "CUfileError_t{CU_FILE_INVALID_VALUE, CUDA_SUCCESS}",
        }
        text = "".join(f"#include <cuload/{name}.hpp>\n" for name in statuses) + "int main() {"
        for status in statuses.values():
            text += f"std::puts(cuload::try_check({status}).error().status_name.c_str());"
        text += "cuload::check(CUfileError_t{CU_FILE_SUCCESS, CUDA_SUCCESS}); }"
        expected = [*list(statuses.values())[:-1], "CU_FILE_INVALID_VALUE"]
        self.assertEqual(self.build_and_run(text, EVERY_SET).split(), expected)

    def test_a_driver_table_takes_each_function_at_its_api_version(self):
        """CUDA 13's headers on a real driver for 12.9."""
        text = r"""#include <cudaTypedefs.h>
        #include <cuload/driver.hpp>
        #define TABLE(_) _(cuMemcpyBatchAsync, 12080) _(cuMemAlloc, 3020) _(cuMemCreate, 10020)
        #define MEMBER(name, version) \
          PFN_##name##_v##version name##_ = CULOAD_DRIVER_FN(PFN_##name##_v##version);
        struct driver_api { TABLE(MEMBER) };
        int main() {
          const driver_api api;
          const auto library = cuload::load<cuload::driver>();
          const auto is = [&](auto function, const char* name) {
            const auto real =
              reinterpret_cast<PFN_cuGetProcAddress_v11030>(library.symbol("cuGetProcAddress"));
            void* expected = nullptr;
            real(name, &expected, 12090, CU_GET_PROC_ADDRESS_LEGACY_STREAM);
            std::printf("%d", expected && reinterpret_cast<void*>(function) == expected); };
          is(api.cuMemcpyBatchAsync_, "cuMemcpyBatchAsync");
          is(api.cuMemAlloc_, "cuMemAlloc");
          is(CULOAD_DRIVER_FN(PFN_cuMemcpyBatchAsync_v12080_ptsz), "cuMemcpyBatchAsync");
          int version = 0;
          cuload::check(CULOAD_DRIVER_FN(PFN_cuDriverGetVersion_v2020)(&version));
          std::printf(" %d %d ", version,
                      CULOAD_DRIVER_FIND(PFN_cuMemcpyBatchAsync_v13000) == nullptr);
          try { CULOAD_DRIVER_FN(PFN_cuMemcpyBatchAsync_v13000); }
          catch (const cuload::symbol_error& error) { std::puts(error.symbol().c_str()); } }"""
        said = self.build_and_run(text, ["cu13"], CULOAD_PATH=str(driver("driver575")))
        self.assertEqual(said, "110 12090 1 PFN_cuMemcpyBatchAsync_v13000\n")

    def test_cugetprocaddress_defaults_to_the_per_thread_stream_as_the_header_does(self):
        text = r"""#include <cudaTypedefs.h>
        #include <cuload/driver.hpp>
        int main() {
          for (const cuuint64_t flags : {0, 1}) {
            void* found = nullptr;
            const auto look_up = CULOAD_FN(cuGetProcAddress);
            cuload::check(look_up("cuStreamQuery", &found, 12000, flags, nullptr));
            const auto per_thread = CULOAD_DRIVER_FN(PFN_cuStreamQuery_v7000_ptsz);
            std::printf("%d", found == reinterpret_cast<void*>(per_thread)); } }"""
        for flags, expected in (([PER_THREAD], "10"), ([], "00")):
            compiler = ["g++", "-c", *flags]
            said = self.build_and_run(
                text, ["cu13"], compiler, CULOAD_PATH=str(driver("driver595"))
            )
            self.assertEqual(said, expected)

    def test_a_thin_header_adds_no_standard_header_and_throws_from_the_compiled_file(self):
        def included(header):
            line = ["g++", *COMPILED, *includes("cu13"), "-M", "-xc++", "-"]
            return set(self.passes(run(*line, text=f"#include <{header}>")).split())

        added = included("cuload/call/cublas.hpp") - included("cublas_v2.h")
        self.assertEqual(
            [path for path in added if not path.startswith((str(HEADERS), str(CACHE)))], []
        )

        text = """#include <cuload/call/cublas.hpp>
        #include <cstdio>
        #include <exception>
        int main() try { CULOAD_FN(cublasDestroy)(nullptr); }
        catch (const std::exception& error) { std::puts(error.what()); }"""
        said = self.build_and_run(text, ["cu13"], CULOAD_LIBRARY_CUBLAS=str(self.folder / "absent"))
        self.assertRegex(said, "^cannot load cuBLAS for CUDA 13")

    def test_every_library_with_a_c_api_has_a_header(self):
        headers = "".join(path.read_text() for path in HEADERS.glob("*.hpp"))
        tagged = set(re.findall(r'CULOAD_DETAIL_TAG\((\w+)\)|name = "(\w+)"', headers))
        tagged = {name for pair in tagged for name in pair}
        tagged |= {name for library in LIBRARIES for name in library.get("functions_also_in", [])}
        left = {library["name"] for library in LIBRARIES} - tagged
        cpp_apis = {name for name in left if re.search("tensorrt|nvinfer|nvonnx|nvcomp_cpu", name)}
        no_api = {"cudnn_", "nvrtc-builtins", "nvcudla"}
        self.assertEqual(left - cpp_apis - no_api, {"nvpl_fftw"})
