"""The environment variables of the manual, seen through the command."""

from __future__ import annotations

import sys
import unittest
from pathlib import Path

import fixtures
import support
from fixtures import CUDART, library_in, report

IN_TOOLKIT = f"lib64/{CUDART}"
IN_SITE_PACKAGES = fixtures.CUDART_IN_SITE_PACKAGES
IN_PYTHON_PREFIX = f"lib/python3.12/site-packages/{IN_SITE_PACKAGES}"
IN_RUNFILES = f"pypi_cudart/site-packages/{IN_SITE_PACKAGES}"

# The variable, where cudart is below the directory that it names, and the source that is reported.
SEARCH_VARIABLES = [
    ("CULOAD_PATH", IN_TOOLKIT, "override"),
    ("RUNFILES_DIR", IN_RUNFILES, "site-packages"),
    ("TEST_SRCDIR", IN_RUNFILES, "site-packages"),
    ("PYTHONPATH", IN_SITE_PACKAGES, "site-packages"),
    ("VIRTUAL_ENV", IN_PYTHON_PREFIX, "site-packages"),
    ("CONDA_PREFIX", IN_PYTHON_PREFIX, "site-packages"),
    ("CONDA_PREFIX", f"lib/{CUDART}", "conda"),
    ("LD_LIBRARY_PATH", CUDART, "loader-path"),
    ("CUDA_HOME", IN_TOOLKIT, "toolkit"),
    ("CUDA_PATH", IN_TOOLKIT, "toolkit"),
    ("CUDA_PATH_V13_0", IN_TOOLKIT, "toolkit"),
    ("CUDNN_PATH", IN_TOOLKIT, "toolkit"),
    ("PYTHONUSERBASE", IN_PYTHON_PREFIX, "user-site"),
    ("HOME", f".local/{IN_PYTHON_PREFIX}", "user-site"),
]


class Environment(unittest.TestCase):
    def setUp(self) -> None:
        self.lib = fixtures.files() / "lib"

    def assert_finds(self, path: Path, source: str, **variables: object) -> None:
        cudart = library_in(report("find", "cudart", "--cuda", "13", **variables), "cudart")
        self.assertEqual((cudart["path"], cudart["source"]), (str(path), source))

    def test_each_search_variable_leads_to_a_library(self) -> None:
        for name, relative_path, source in SEARCH_VARIABLES:
            with self.subTest(name, source=source):
                directory = support.scratch()
                cudart = fixtures.cudart_at(directory / relative_path)
                self.assert_finds(cudart, source, **{name: directory})

    def test_one_file_overrides_every_directory(self) -> None:
        cudart = fixtures.cudart_at(support.scratch() / CUDART)
        self.assert_finds(cudart, "override", CULOAD_LIBRARY_CUDART=cudart, CULOAD_PATH=self.lib)

    def test_the_user_site_can_be_turned_off(self) -> None:
        base = support.scratch()
        cudart = fixtures.cudart_at(base / IN_PYTHON_PREFIX)
        line = [fixtures.command(), "find", "cudart", "--cuda", "13", "--paths"]
        done = support.call(*line, PYTHONUSERBASE=base, PYTHONNOUSERSITE=1)
        self.assertNotIn(str(cudart), done.stdout)

    def test_lenient_lets_a_wrong_version_through(self) -> None:
        line = ["find", "cudart>=13.1", "--only", "--path", self.lib]
        report(*line, status=1)
        self.assertTrue(report(*line, CULOAD_LENIENT=1)["warnings"])

    def test_debug_traces_to_stderr(self) -> None:
        line = [fixtures.command(), "load", "cudart", "--only", "--path", self.lib]
        self.assertEqual(support.call(*line).stderr, "")
        self.assertIn(str(self.lib / CUDART), support.call(*line, CULOAD_DEBUG=1).stderr)

    def test_a_cudnn_configuration_needs_fewer_parts(self) -> None:
        directory = support.scratch()
        for stem in ("cudnn", "cudnn_graph", "cudnn_engines_runtime_compiled"):
            fixtures.copy(self.lib / f"lib{stem}.so.9", directory / f"lib{stem}.so.9")
        line = ["find", "cudnn", "--cuda", "13", "--only", "--path", directory]
        self.assertEqual(report(*line, status=1)["error"]["cause"], "missing_dependency")
        report(*line, CUDNN_LIB_CONFIG="GRAPH_JIT_ONLY")

    def test_the_jit_variables_change_a_verdict(self) -> None:
        line = ["archs", fixtures.files() / "sm_80.fatbin", "--device"]
        for name in ("CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"):
            self.assertEqual(report(*line, "8.6", **{name: 1})["devices"][0]["verdict"], "jit")
        for name in ("CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"):
            found = report(*line, "9.0", status=1, **{name: 1})
            self.assertEqual(found["devices"][0]["verdict"], "cannot_run")

    def test_no_color_turns_colour_off_on_a_terminal(self) -> None:
        on_terminal = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
        line = [*on_terminal, fixtures.command(), "find", "cudart", "--only"]
        self.assertIn("\033[", support.run(*line, TERM="xterm", NO_COLOR=""))
        self.assertNotIn("\033[", support.run(*line, TERM="xterm", NO_COLOR=1))
