"""Each handle of the catalog, against NVIDIA's own header and library."""

import re

import tomllib
from common import (
    COMPILED,
    LIBRARY,
    ROOT,
    CaseWithFolder,
    fetched,
    includes,
    run,
    run_alone,
    wheels,
)

SETS = ("cu13", "cu13-more", "cu13-rest", "products")
HANDLES = [
    {"library": library["name"], **handle}
    for library in tomllib.loads((ROOT / "data/libraries.toml").read_text())["library"]
    for handle in library.get("handles", [])
]

REPORT = """#include <cstdio>
template <class Handle> void report(const char* name) {
  const auto created = Handle::try_create();
  const char* outcome = "created";
  if (!created) outcome = created.error().diagnosis ? "explained" : created.error().what();
  std::printf("%s %s %d\\n", name, outcome, created && cuload::try_start(created->library()));
}
"""

STAND_INS = {
    "libcufft.so.12": """
        int cufftCreate(int* plan) { static int next; plan[0] = next++; return 0; }
        int cufftSetStream(int plan, void* stream) { printf("%d on %p, ", plan, stream); return 0; }
        int cufftDestroy(int plan) { printf("destroy %d, ", plan); return 0; }""",
    "libcurand.so.10": """
        int curandCreateGenerator(void** g, int type) { *g = g; return !printf("%d, ", type); }
        int curandDestroyGenerator(void* generator) { return !generator; }""",
}


def signature_checks(handle):
    native = f"cuload::{handle['name']}_handle::native_type"
    second = ", curandRngType_t" if "argument" in handle else ""
    parameters = {"create": f"{native}*{second}", "destroy": native}
    if "set_stream" in handle:
        parameters["set_stream"] = f"{native}, cudaStream_t"
    checks = [f"std::is_invocable_v<decltype(&{handle[k]}), {v}>" for k, v in parameters.items()]
    checks.append(f"std::is_integral_v<{native}> == {int('is_integer' in handle)}")
    return "".join(f"static_assert({check});\n" for check in checks)


class Handles(CaseWithFolder):
    maxDiff = None

    def program(self, source, *options):
        line = ["g++", *COMPILED, "-w", *options, *includes(*SETS), "-xc++", "-", "-xnone", LIBRARY]
        self.passes(run(*line, "-o", self.folder / "program", text=source))
        return self.folder / "program"

    def test_without_a_gpu_each_create_is_explained_or_is_lazy_and_none_starts(self):
        path = ":".join(map(str, wheels(*SETS)))
        # cuStateVec links NVML. This one answers that no driver is loaded.
        nvml = self.folder / "libnvidia-ml.so.1"
        (custatevec,) = fetched("cu13-rest").glob("*/*/lib/libcustatevec.so.1")
        names = re.findall(r"U (nvml\w+)", self.passes(run("nm", "-D", custatevec)))
        code = "".join(f"int {name}(void) {{ return 9; }}" for name in names)
        line = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{nvml.name},--no-as-needed", "-xc", "-"]
        self.passes(run(*line, "-lc", "-o", nvml, text=code))
        # cuFFTMp has a cufft.h of its own.
        (own,) = fetched("cu13-rest").glob("*/nvidia/cufftmp/*/include")
        for options in ([], ["-isystem", own]):
            handles = [h for h in HANDLES if (h["library"] == "cufftmp") == bool(options)]
            source = "".join(f"#include <cuload/{h['library']}.hpp>\n" for h in handles)
            source += REPORT + "".join(map(signature_checks, handles))
            calls = "".join(f'report<cuload::{h["name"]}_handle>("{h["name"]}");' for h in handles)
            program = self.program(f"{source} int main() {{ {calls} }}", *options)
            said = run_alone(program, PYTHONPATH=path, CUDA_VISIBLE_DEVICES="", LD_PRELOAD=nvml)
            expected = [
                f"{h['name']} {'created' if 'is_lazy' in h else 'explained'} 0" for h in handles
            ]
            self.assertEqual(self.passes(said).splitlines(), expected)

    def test_a_release_from_before_its_create_is_judged_by_the_machine(self):
        library = self.folder / "libcutensor.so.1"
        line = ["gcc", "-shared", f"-Wl,-soname,{library.name}", "-xc", "-", "-o", library]
        self.passes(run(*line, text="int cutensorInit(void* handle) { return !handle; }"))
        program = self.program("""#include <cuload/cuload.hpp>
        int main(int, char** argv) {
          const auto loaded = cuload::load(cuload::request{}.file("libcutensor.so.1", argv[1]));
          std::printf("%s", cuload::try_start(loaded.get("cutensor")).error().call.c_str());
        }""")
        said = self.passes(run_alone(program, library, CUDA_VISIBLE_DEVICES=""))
        self.assertEqual(said, "starting cuTENSOR")

    def test_a_plan_may_be_0_and_a_generator_has_the_default_type(self):
        for name, code in STAND_INS.items():
            line = ["gcc", "-shared", "-fPIC", f"-Wl,-soname,{name}", "-include", "stdio.h"]
            self.passes(run(*line, "-xc", "-", "-o", self.folder / name, text=code))
        program = self.program("""#include <cuload/cufft.hpp>
        #include <cuload/curand.hpp>
        int main(int, char** argv) {
          cuload::configure(cuload::search_path{}.append(argv[1]));
          cuload::curand_handle generator;
          cuload::cufft_handle first, second{reinterpret_cast<cudaStream_t>(8)};
          const auto adopted = cuload::cufft_handle::adopt(first.release());
          std::printf("%d ", CURAND_RNG_PSEUDO_DEFAULT);
          std::printf("%d %d %d, ", first.get(), adopted.get(), !adopted);
        }""")
        said = self.passes(run(program, self.folder))
        self.assertEqual(said, "100, 1 on 0x8, 100 -1 0 0, destroy 0, destroy 1, ")
