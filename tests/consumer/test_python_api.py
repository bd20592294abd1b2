"""Each name in the manual's Python API. Each test runs in a new interpreter."""

import json
import textwrap
import unittest

import fixtures
import support

import package  # isort: skip

PREAMBLE = """
import ctypes, os, pathlib, sys, cuload
files = pathlib.Path(sys.argv[1])
lib = files / "lib"

def raised(kind, call, *arguments, **keywords):
    try:
        call(*arguments, **keywords)
    except kind as error:
        return error
    raise AssertionError(f"expected {kind}")
"""


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.python = package.install()

    def assert_passes(self, code: str) -> None:
        script = support.scratch() / "script.py"
        script.write_text(PREAMBLE + textwrap.dedent(code))
        support.run(self.python, script, fixtures.files())

    def test_the_names(self) -> None:
        self.assert_passes("""
            names = "Error Library LibrarySet LoadError Rejection __version__ find load preload_for"
            assert set(names.split()) <= set(cuload.__all__)
            assert all(hasattr(cuload, name) for name in names.split())
            assert [int(part) for part in cuload.__version__.split(".")] >= [0, 1, 0]
            assert (pathlib.Path(cuload.__file__).parent / "py.typed").exists()
        """)

    def test_a_library_set(self) -> None:
        self.assert_passes("""
            found = cuload.find("cudart>=13", paths=[files / "broken", lib], optional=["cudss>99"])
            assert isinstance(found, cuload.LibrarySet) and found.cuda == 13
            assert isinstance(found.libraries, list) and list(found) == found.libraries
            assert len(found) == len(found.libraries)
            assert "cudart" in found and "libcudart.so.13" in found and "cudss" not in found
            assert found["cudart"] == found["cuDART"] == found["libcudart.so.13"]
            assert found.rejected[0].reason == "not_a_library"
            assert isinstance(found.warnings, list) and isinstance(found.warnings[0], str)
            raised(KeyError, found.__getitem__, "cudss")
            assert cuload.find("driver", paths=lib).cuda is None
        """)

    def test_a_library_is_a_named_tuple(self) -> None:
        self.assert_passes("""
            found = cuload.find("cudart", "cublas", paths=lib)
            cudart = found["cudart"]
            assert isinstance(cudart, cuload.Library)
            name, path, soname, version, source = cudart
            assert name == cudart.name == "cudart"
            assert path == cudart.path == str(lib / "libcudart.so.13")
            assert soname == cudart.soname == "libcudart.so.13"
            assert version == cudart.version == "13.0.96"
            assert source == cudart.source == "caller"
            assert found["cublas"].version is None
        """)

    def test_the_errors_and_a_rejection(self) -> None:
        self.assert_passes("""
            assert issubclass(cuload.LoadError, cuload.Error)
            assert issubclass(cuload.Error, RuntimeError)
            invalid = raised(cuload.Error, cuload.find, "no-such-library")
            assert type(invalid) is cuload.Error and invalid.cause == "invalid_request"
            raised(TypeError, cuload.find, "cudart", cuda=13.0)
            raised(TypeError, cuload.find, 7)

            os.environ["CULOAD_LIBRARY_CUDART"] = str(lib / "libcudart.so.13")
            refused = raised(cuload.LoadError, cuload.load, "cudart>=13.99", cuda=13)
            assert refused.cause == "wrong_version" and str(refused)
            rejection = refused.rejected[0]
            assert isinstance(rejection, cuload.Rejection)
            name, path, version, source, reason, detail = rejection
            assert name == rejection.name == "cudart"
            assert path == rejection.path == str(lib / "libcudart.so.13")
            assert version == rejection.version == "13.0.96"
            assert source == rejection.source == "override"
            assert reason == rejection.reason == "wrong_version"
            assert detail == rejection.detail != ""
        """)

    def test_each_function_takes_the_shared_keywords(self) -> None:
        self.assert_passes("""
            import functools
            preload_for = functools.partial(cuload.preload_for, files / "framework.so")
            for function in (cuload.find, cuload.load, preload_for):
                for cuda in (13, "13.0", "cu13", None):
                    assert function("cudart", cuda=cuda, paths=lib).cuda == 13
                for paths in (lib, str(lib), bytes(lib), [lib], (str(lib),)):
                    assert "cublas" in function("cublas", paths=paths)
                assert "cusolver" in function("cudart", optional=["cusolver"], paths=lib)
                assert function("cudart>=13.99", lenient=True, paths=lib).warnings
        """)

    def test_find_loads_nothing_and_preload_for_lets_a_framework_open(self) -> None:
        self.assert_passes("""
            framework = files / "framework.so"
            assert "cudart" in cuload.find(binary=framework, paths=lib)
            assert "libcudart" not in pathlib.Path("/proc/self/maps").read_text()
            assert "cudart" in cuload.preload_for(framework, paths=lib)
            ctypes.CDLL(str(framework))
        """)

    def test_symbols_are_global_only_on_request(self) -> None:
        for start in ('cuload.load("cudart"', 'cuload.preload_for(files / "framework.so"'):
            self.assert_passes(f"""
                for is_global in (False, True):
                    {start}, paths=lib, global_=is_global)
                    assert hasattr(ctypes.CDLL(None), "cudaRuntimeGetVersion") == is_global
            """)

    def test_each_call_searches_sys_path(self) -> None:
        self.assert_passes("""
            sys.path.append(str(files / "site-packages"))
            cudart = cuload.find("cudart", cuda=13)["cudart"]
            assert cudart.path == str(files / "site-packages/nvidia/cu13/lib/libcudart.so.13")
        """)

    def test_the_command_is_a_script_and_a_module(self) -> None:
        line = ["find", "cudart", "--only", "--json"]
        for program in ([self.python.with_name("cuload")], [self.python, "-m", "cuload"]):
            found = json.loads(support.run(*program, *line, "--path", fixtures.files() / "lib"))
            self.assertEqual(found["cuda"], 13)
            self.assertEqual(support.call(*program, *line).returncode, 1)
