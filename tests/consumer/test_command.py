"""The command's subcommands, flags, exit statuses and JSON keys."""

from __future__ import annotations

import sys
import unittest
from typing import Any

import fixtures
import support
from fixtures import CUDART, library_in, report

MIB = 1 << 20

# A shape is a type, a tuple of types, a dictionary of shapes, or a list with one shape in it.
NULL = type(None)
TEXT_OR_NULL = (str, NULL)
NUMBER_OR_NULL = (int, NULL)
ALWAYS = {
    "schema": int,
    "ok": bool,
    "cuda": NUMBER_OR_NULL,
    "libraries": list,
    "rejected": list,
    "warnings": list,
    "error": (dict, NULL),
}
LIBRARY = {"name": str, "path": str, "soname": str, "version": TEXT_OR_NULL, "source": str}
REJECTION = {
    "name": str,
    "path": str,
    "reason": str,
    "detail": str,
    "version": TEXT_OR_NULL,
    "source": str,
    "near_miss": bool,
}
SEARCHED = {"source": str, "path": str, "note": str}
ERROR = {"cause": str, "message": str}
DRIVER = {"path": str, "version": TEXT_OR_NULL, "cuda": str, "kernel_module": TEXT_OR_NULL}
MEMORY = {
    "free": int,
    "total": int,
    "shared_with_host": bool,
    "processes": [{"pid": int, "name": str, "bytes": int}],
}
DEVICE = {"index": int, "name": str, "capability": str, "uuid": str, "memory": MEMORY}
CODE = {"kind": str, "arch": str, "count": int, "ptx_version": TEXT_OR_NULL}
INSTALL = {"source": str, "path": str, "cuda": NUMBER_OR_NULL, "libraries": [LIBRARY]}
PROBLEM = {"cause": str, "message": str, "fix": str}
HANDLE_ERROR = {
    **ERROR,
    "call": str,
    "status": int,
    "status_name": str,
    "fix": str,
    "suspects": list,
    "ruled_out": [str],
    "memory": {
        **MEMORY,
        "host_available": int,
        "host_total": int,
        "address_space_limit": NUMBER_OR_NULL,
        "container_limit": NUMBER_OR_NULL,
        "live_handles": int,
    },
}
ALIASES = {
    "cuBLAS": "cublas",
    "libcublas": "cublas",
    "libcublas.so.13": "cublas",
    "cublas_v2": "cublas",
    "cusolverdn": "cusolver",
    "runtime": "cudart",
    "cuda-runtime": "cudart",
    "cuda_runtime": "cudart",
    "cuda": "driver",
    "nvcuda": "driver",
    "nvidia-ml": "nvml",
}


class Command(unittest.TestCase):
    def setUp(self) -> None:
        self.files = fixtures.files()
        self.lib = self.files / "lib"
        self.stand_ins = ["--only", "--path", self.lib]
        self.broken = ["--path", self.files / "broken"]

    def assert_shape(self, value: Any, shape: Any, where: str) -> None:
        """Extra keys are allowed. A list must not be empty, or its shape would go unchecked."""
        if isinstance(shape, dict):
            for key, inner in shape.items():
                self.assertIn(key, value, where)
                self.assert_shape(value[key], inner, f"{where}.{key}")
        elif isinstance(shape, list):
            self.assertIsInstance(value, list, where)
            self.assertTrue(value, f"{where} is empty")
            for item in value:
                self.assert_shape(item, shape[0], f"{where}[]")
        else:
            self.assertIsInstance(value, shape, where)

    def assert_report(self, found: dict[str, Any], ok: bool, **keys: Any) -> None:
        self.assert_shape(found, {**ALWAYS, **keys}, "report")
        self.assertEqual((found["schema"], found["ok"], found["error"] is None), (1, ok, ok))

    def test_find_and_load_report_the_plan(self) -> None:
        for subcommand in ("find", "load"):
            found = report(subcommand, "cudart", ">=13", *self.broken, *self.stand_ins)
            self.assert_report(
                found, ok=True, libraries=[LIBRARY], rejected=[REJECTION], searched=[SEARCHED]
            )
            self.assertEqual(found["cuda"], 13)
            cudart = [library_in(found, "cudart")[key] for key in LIBRARY]
            self.assertEqual(
                cudart, ["cudart", str(self.lib / CUDART), CUDART, "13.0.96", "caller"]
            )
            self.assertEqual(found["rejected"][0]["reason"], "not_a_library")

    def test_a_failed_search_has_status_1(self) -> None:
        found = report("find", "cudart", "--only", *self.broken, status=1)
        self.assert_report(found, ok=False, error=ERROR, rejected=[REJECTION], searched=[SEARCHED])
        self.assertEqual(found["error"]["cause"], "not_a_library")

    def test_each_library_of_the_catalog_is_a_valid_name(self) -> None:
        for name in [*fixtures.LIBRARY_NAMES, "nvinfer", "nvshmem", "npp", "nvtx"]:
            with self.subTest(name):
                found = report("find", name, "--only", status=1)
                self.assertEqual(found["error"]["cause"], "not_found")

    def test_a_name_has_other_spellings(self) -> None:
        for spelling, name in ALIASES.items():
            with self.subTest(spelling):
                found = report("find", spelling, *self.stand_ins)
                self.assertEqual(library_in(found, name)["source"], "caller")

    def test_a_wrong_call_has_status_2(self) -> None:
        fatbin = self.files / "sm_80.fatbin"
        for arguments in (
            ["find"],
            ["no-such-subcommand"],
            ["find", "no-such-library"],
            ["find", "cudart", "--no-such-flag"],
            ["find", "cudart", "--cuda", "x"],
            ["find", "cudart", "--python", self.files / "absent"],
            ["archs"],
            ["archs", fatbin, "--device", "x"],
            ["archs", fatbin, "--device", "8.6", "--driver-cuda", "x"],
        ):
            with self.subTest(arguments):
                found = report(*arguments, status=2)
                self.assert_report(found, ok=False, error=ERROR)
                self.assertEqual(found["error"]["cause"], "invalid_request")

    def test_each_subcommand_that_takes_a_request_takes_its_flags(self) -> None:
        for subcommand in ("find", "load", "init", "doctor"):
            with self.subTest(subcommand):
                start = [subcommand, *self.stand_ins]
                for release in ("13", "13.0", "cu13"):
                    self.assertEqual(report(*start, "cudart", "--cuda", release)["cuda"], 13)
                report(*start, "cudart", "--cuda", "12", status=1)
                report(*start, "cudart>=13.1", "-v", status=1)
                lenient = report(*start, "cudart>=13.1", "--lenient", "--verbose")
                self.assert_report(lenient, ok=True, warnings=[str])
                for_file = report(*start, "--for", self.files / "framework.so")
                self.assertEqual(library_in(for_file, "cudart")["path"], str(self.lib / CUDART))

    def test_site_packages_are_named_or_asked_of_python(self) -> None:
        site = self.files / "site-packages"
        for flags in (
            ["--site-packages", self.files / "absent", "--site-packages", site],
            ["--python", sys.executable],
        ):
            found = report("find", "cudart", "--cuda", "13", "--only", *flags, PYTHONPATH=site)
            cudart = library_in(found, "cudart")
            self.assertEqual(cudart["path"], str(site / fixtures.CUDART_IN_SITE_PACKAGES))
            self.assertEqual(cudart["source"], "site-packages")
        report("find", "cudart", "--only", status=1, PYTHONPATH=site)

    def test_paths_and_dirs_print_nothing_else(self) -> None:
        toolkit = self.files / "toolkit/lib64"
        for subcommand in ("find", "load"):
            line = [fixtures.command(), subcommand, "cudart", "--path", toolkit, *self.stand_ins]
            paths = support.run(*line, "--paths").splitlines()
            self.assertEqual(paths, [str(self.lib / "libcuda.so.1"), str(toolkit / CUDART)])
            self.assertEqual(support.run(*line, "--dirs"), f"{toolkit}:{self.lib}\n")

    def test_verbose_lists_the_search_and_errors_go_to_stderr(self) -> None:
        empty = support.scratch()
        line = [fixtures.command(), "find", "cudart", "--path", empty]
        self.assertNotIn(str(empty), support.run(*line, *self.stand_ins))
        self.assertIn(str(empty), support.run(*line, *self.stand_ins, "--verbose"))
        failed = support.call(*line, "--only")
        self.assertEqual((failed.returncode, failed.stdout, bool(failed.stderr)), (1, "", True))

    def test_version_and_help(self) -> None:
        self.assertRegex(support.run(fixtures.command(), "--version"), r"^cuload \d+\.\d+\.\d+\n$")
        self.assertIn("doctor", support.run(fixtures.command(), "--help"))

    def test_init_reports_the_driver_and_the_devices(self) -> None:
        found = report("init", "cublas", *self.stand_ins)
        self.assert_report(found, ok=True, driver=DRIVER, devices=[DEVICE])
        self.assertEqual(found["driver"]["cuda"], "13.2")
        self.assertEqual(found["devices"][0]["capability"], "8.6")
        self.assertEqual(found["devices"][0]["memory"]["total"], 8192 * MIB)

    def test_init_reports_a_handle_that_fails(self) -> None:
        full_gpu = {"STANDIN_GPU_FREE_MIB_0": 96, "STANDIN_CREATE": 1}
        found = report("init", "cublas", *self.stand_ins, status=1, **full_gpu)
        self.assert_report(found, ok=False, error=HANDLE_ERROR, driver=DRIVER, devices=[DEVICE])
        error = found["error"]
        self.assertEqual((error["cause"], error["call"]), ("out_of_memory", "cublasCreate_v2"))
        self.assertEqual(error["status"], 1)
        self.assertEqual(error["status_name"], "CUBLAS_STATUS_NOT_INITIALIZED")
        self.assertEqual(error["memory"]["free"], 96 * MIB)

    def test_the_doctor_reports_installs_and_problems(self) -> None:
        found = report("doctor", *self.stand_ins, *self.broken, status=1)
        self.assert_report(
            found,
            ok=False,
            error=ERROR,
            libraries=[LIBRARY],
            rejected=[REJECTION],
            driver=DRIVER,
            devices=[DEVICE],
            installs=[INSTALL],
            problems=[PROBLEM],
            conflicts=list,
        )
        self.assertIn("not_a_library", [problem["cause"] for problem in found["problems"]])

    def test_the_doctor_judges_the_device_code_of_a_file(self) -> None:
        found = report("doctor", *self.stand_ins, "--for", self.files / "device_linked")
        self.assert_report(found, ok=True, code=[CODE], devices=[DEVICE])
        self.assertEqual(found["devices"][0]["verdict"], "native")

    def test_archs_judges_the_devices_of_the_machine(self) -> None:
        search = [*self.stand_ins, "--site-packages", self.files, "--python", sys.executable, "-v"]
        found = report("archs", self.files / "device_linked", *search)
        judged = {**DEVICE, "verdict": str, "reason": str, "fix": str}
        self.assert_report(found, ok=True, code=[CODE], relocatable_code=[CODE], devices=[judged])
        self.assertEqual(found["devices"][0]["verdict"], "native")

    def test_archs_judges_the_devices_that_are_named(self) -> None:
        line = ["archs", self.files / "sm_80.fatbin"]
        found = report(*line, "--device", "8.6,86", "--device", "sm_90")
        verdicts = [(device["capability"], device["verdict"]) for device in found["devices"]]
        self.assertEqual(verdicts, [("8.6", "native"), ("8.6", "native"), ("9.0", "jit")])
        code = sorted((entry["kind"], entry["count"]) for entry in found["code"])
        self.assertEqual(code, [("ptx", 1), ("sass", 1)])
        old_driver = report(*line, "--device", "9.0", "--driver-cuda", "12.4", status=1)
        self.assertEqual(old_driver["error"]["cause"], "cannot_run")
        absent = report("archs", self.files / "absent", status=1)
        self.assertEqual(absent["error"]["cause"], "unreadable")
