"""The pip package, from a built wheel."""

from __future__ import annotations

import json
import os
import shutil
import textwrap
import unittest

import support
from support import library, run

import package  # isort: skip


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.wheels = support.wheels("cu129")
        cls.cudart = library("cu129", "libcudart.so.12")
        cls.python = package.install()

    def printed(self, code: str, **variables: object) -> list[str]:
        """What the code prints. The wheels join sys.path only after cuload is imported."""
        start = f"import sys, cuload; sys.path += {self.wheels!r}.split({os.pathsep!r})\n"
        return run(self.python, "-c", start + textwrap.dedent(code), **variables).splitlines()

    def test_find_maps_nothing_and_load_maps_the_wheel(self) -> None:
        code = """
            for step in (cuload.find, cuload.load):
                found = step("cudart>=12.9", cuda=12)
                print(found.cuda, *found["cudart"], "libcudart" in open("/proc/self/maps").read())
        """
        facts = f"12 cudart {self.cudart} libcudart.so.12 12.9.79 site-packages"
        self.assertEqual(self.printed(code), [f"{facts} False", f"{facts} True"])

    def test_every_function_gives_the_files_that_match_its_libraries(self) -> None:
        code = f"""
            import functools
            preload = functools.partial(cuload.preload_for, {str(self.cudart)!r})
            for step in (cuload.find, cuload.load, preload):
                found = step("nvrtc", "ptxas>=12", "cuda_fp16.h", cuda=12, optional=["nvprune>99"])
                ptxas, header = found.files
                print(*ptxas, found.file("ptxas") == ptxas, found.file("nvprune"))
                print(header.kind, *header.include_directories)
                assert list(found) == found.libraries and len(found) == len(found.libraries)
            only_files = cuload.find("libdevice", cuda=12)
            print(bool(only_files), len(only_files), isinstance(only_files.files[0], cuload.File))
        """
        nvcc, runtime, cccl = (
            support.fetched("cu129") / f"nvidia-cuda-{name}-cu12/nvidia/cuda_{name}"
            for name in ("nvcc", "runtime", "cccl")
        )
        expected = [
            f"ptxas tool {nvcc}/bin/ptxas 12.9.86 site-packages () True None",
            f"header {runtime}/include {nvcc}/include {cccl}/include",
        ]
        self.assertEqual(self.printed(code), [*expected * 3, "True 0 True"])

    def test_ctypes_calls_through_the_handle_which_is_no_item_of_the_tuple(self) -> None:
        code = """
            import ctypes
            found, loaded = (step("nvrtc", cuda=12)["nvrtc"] for step in (cuload.find, cuload.load))
            major, minor = ctypes.c_int(), ctypes.c_int()
            nvrtc = ctypes.CDLL(loaded.path, handle=loaded.handle)
            nvrtc.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
            print(major.value, minor.value, found.handle, len(loaded))
            print(found == loaded == cuload.Library(tuple(loaded)))
        """
        self.assertEqual(self.printed(code), ["12 9 None 5", "True"])

    def test_preload_for_lets_a_library_open_in_split_directories(self) -> None:
        code = f"""
            import ctypes, pathlib
            path = pathlib.Path({str(library("cu129", "libcusolver.so.11"))!r})
            loaded = cuload.preload_for(path)
            print("cublas" in loaded, "cusolver" in loaded, loaded["cusparse"].path)
            ctypes.CDLL(str(path))
        """
        self.assertEqual(
            self.printed(code), [f"True False {library('cu129', 'libcusparse.so.12')}"]
        )

    def test_preload_for_takes_a_package_by_its_name_and_does_not_import_it(self) -> None:
        site = support.WORK / "site-with-a-package"
        (site / "my_solver-1.0.dist-info").mkdir(parents=True, exist_ok=True)
        (site / "my_solver-1.0.dist-info/RECORD").write_text("solving/__init__.py,,\n")
        metadata = "Name: my-solver\nRequires-Dist: nvidia-cuda-runtime-cu12\n"
        (site / "my_solver-1.0.dist-info/METADATA").write_text(metadata)
        code = f"""
            sys.path.append({str(site)!r})
            print(*[cuload.preload_for(name)["cudart"].path for name in ("my-solver", "solving")])
            program, = cuload.doctor(no_gpu=True, static=True).programs
            print(program.name, program.cuda, program.verdict, program.libraries[0].path)
            fleet = cuload.doctor(static=True, devices="8.0", driver_cuda="11.8", strict=True)
            print(fleet.ok, fleet.programs[0].by_device)
        """
        expected = [f"{self.cudart} {self.cudart}", f"my-solver 12 ok {self.cudart}"]
        expected.append("False ['old_driver']")
        self.assertEqual(self.printed(code), expected)

    def test_the_reports_are_typed_and_are_imported_only_on_demand(self) -> None:
        code = f"""
            print("cuload._reports" in sys.modules)
            path = {str(library("cu129", "libcublas.so.12"))!r}
            report = cuload.archs(path, devices=["3.5", "8.6"])
            print(report.ok, *[device.verdict for device in report.devices], report.code[0].kind)
            for call in (lambda: cuload.doctor("no-such-package"), lambda: cuload.archs("/absent")):
                try:
                    call()
                except cuload.Error as error:
                    print(error.cause)
        """
        expected = ["False", "False cannot_run native sass", "invalid_request", "unreadable"]
        self.assertEqual(self.printed(code), expected)

    def test_the_command_runs_a_program_on_the_chosen_file(self) -> None:
        code = (
            "import ctypes; ctypes.CDLL('libcudart.so.12'); print(open('/proc/self/maps').read())"
        )
        command = [self.python.with_name("cuload"), "run", "cudart", "--cuda", "12", "--"]
        printed = run(*command, self.python, "-c", code, PYTHONPATH=self.wheels)
        self.assertIn(str(self.cudart), printed)
        self.assertIn("libcuload_audit.so", printed)

    def test_the_command_passes_on_the_locale_and_the_signals_that_it_was_given(self) -> None:
        probe = "sh -c 'echo locale=$LC_CTYPE; grep SigIgn /proc/self/status'"
        for command in (f"{self.python} -m cuload", self.python.with_name("cuload")):
            for start in ("LANG=C", "LANG=C LC_CTYPE=POSIX", "trap '' PIPE;", "trap '' INT XFSZ;"):
                line = f"unset LC_ALL LC_CTYPE; {start} %s {probe}; true"
                with self.subTest(start):
                    alone = run("sh", "-c", line % "")
                    self.assertEqual(run("sh", "-c", line % f"{command} run --"), alone)

    def test_the_doctor_does_not_judge_cuload_itself(self) -> None:
        code = "import cuload; print([one.name for one in cuload.doctor(no_gpu=True).programs])"
        self.assertEqual(run(self.python, "-c", code), "[]\n")

    def test_no_module_in_the_working_directory_is_run(self) -> None:
        directory = support.scratch()
        for name in ("json", "enum", "signal", "re"):
            (directory / f"{name}.py").write_text("open('ran', 'w')")
        script = support.scratch() / "ask.py"
        script.write_text("import cuload; print(type(cuload.doctor(no_gpu=True)).__name__)")
        self.assertEqual(run(self.python, script, cwd=directory), "DoctorReport\n")
        isolated = run(self.python, "-I", script, cwd=directory, PYTHONPATH=".")
        self.assertEqual(isolated, "DoctorReport\n")
        run(self.python, "-m", "cuload", "--version", cwd=directory)
        self.assertFalse((directory / "ran").exists())

    def test_symbols_are_global_only_when_asked(self) -> None:
        code = """
            import ctypes
            for scope in (False, True):
                cuload.load("cudart", cuda="12.9", global_=scope)
                print(hasattr(ctypes.CDLL(None), "cudaMalloc"))
        """
        self.assertEqual(self.printed(code), ["False", "True"])

    def test_a_refusal_has_its_cause_even_in_another_process_and_lenient_passes_it(self) -> None:
        code = """
            import pickle
            try:
                cuload.load("cudart>=12.99", cuda=12)
            except cuload.LoadError as problem:
                copy = pickle.loads(pickle.dumps(problem))
                print(copy.cause, copy.rejected[0].reason, copy.rejected[0].path)
            print(bool(cuload.load("cudart>=12.99", cuda=12, lenient=True).warnings))
        """
        self.assertEqual(self.printed(code), [f"wrong_version wrong_version {self.cudart}", "True"])

    def test_an_optional_library_may_be_absent(self) -> None:
        code = 'print(*[f.name for f in cuload.find("cudart", cuda=12, optional=["cudss>99"])])'
        self.assertEqual(self.printed(code), ["cudart"])

    def test_wrong_calls_raise(self) -> None:
        code = """
            for call in ('find("cublass")', 'find("cudart", cuda=12.1)', 'find(7)',
                         'preload_for("absent.so")', 'preload_for("a" + chr(0))',
                         'find("cudart", cuda=12)["cublas"]'):
                try:
                    eval("cuload." + call)
                except Exception as problem:
                    print(type(problem).__name__)
        """
        expected = "Error TypeError TypeError LoadError ValueError KeyError"
        self.assertEqual(self.printed(code), expected.split())

    def test_a_path_need_not_be_utf_8(self) -> None:
        directory = support.scratch() / os.fsdecode(b"caf\xe9")
        directory.mkdir()
        copy = shutil.copy(self.cudart, directory)
        code = f"""
            sys.path += [None, 7, chr(0)]
            print(ascii(cuload.load("cudart", cuda=12, paths={bytes(directory)!r})["cudart"].path))
        """
        self.assertEqual(self.printed(code), [ascii(copy)])

    def test_the_import_brings_in_no_python_file_but_its_own(self) -> None:
        code = """if True:
            import sys
            before = {*sys.modules, *sys.builtin_module_names}
            import cuload
            print(*sorted(set(sys.modules) - before - {"atexit"}))
        """
        self.assertEqual(run(self.python, "-c", code).split(), ["cuload", "cuload._core"])

    def test_the_types_are_installed(self) -> None:
        code = "import os; print(*os.listdir(cuload.__path__[0]), sep=chr(10))"
        self.assertLessEqual({"py.typed", "_core.pyi"}, set(self.printed(code)))

    def test_the_command_searches_sys_path(self) -> None:
        # With -m, the current directory is on sys.path, and no variable names it.
        site = self.cudart.parents[3]
        line = ["load", "cudart", "--cuda", "12", "--json"]
        report = json.loads(run(self.python, "-m", "cuload", *line, cwd=site))
        self.assertEqual(report["libraries"][0]["path"], str(self.cudart))

    def test_the_script_gives_the_exit_status(self) -> None:
        script = self.python.with_name("cuload")
        self.assertEqual(support.call(script, "--version").returncode, 0)
        self.assertEqual(support.call(script, "find", "cudart", "--only").returncode, 1)
        self.assertEqual(support.call(script, "unheard-of").returncode, 2)
