"""Each way to install the pip package gives one that loads a real cudart.

Each pyproject.toml is built once in pip's isolated environment, which shows that it lists its build
requirements. The other routes share one environment, so that ccache has all of their objects.
"""

from __future__ import annotations

import unittest
from pathlib import Path

import support
import tomllib
from support import pip_install, repository, run

SHARED_ENVIRONMENT = "--no-build-isolation"


class Routes(unittest.TestCase):
    def setUp(self) -> None:
        self.wheels = support.wheels("cu129")

    def assert_package_works(self, python: Path) -> None:
        cudart = support.library("cu129", "libcudart.so.12")
        code = "import cuload; print(cuload.load('cudart', cuda=12)['cudart'].path)"
        self.assertEqual(run(python, "-c", code, PYTHONPATH=self.wheels), f"{cudart}\n")

        code = "from importlib.metadata import version; print('cuload', version('cuload'))"
        self.assertEqual(run(python.with_name("cuload"), "--version"), run(python, "-c", code))
        files = run(python, "-m", "pip", "show", "--files", "cuload")
        for name in ("cuload/py.typed", "cuload/_core.pyi", "licenses/LICENSE"):
            self.assertIn(name, files)

    def test_the_top_of_a_checkout(self) -> None:
        self.assert_package_works(pip_install(".", SHARED_ENVIRONMENT, cwd=repository()))

    def test_a_git_url(self) -> None:
        self.assert_package_works(pip_install(f"git+{repository().as_uri()}"))

    def test_a_source_archive(self) -> None:
        dist = support.scratch()
        options = ["--sdist", "--no-isolation", "--outdir", dist]
        run(support.python(), "-m", "build", *options, repository())
        (archive,) = dist.glob("cuload-*.tar.gz")
        self.assert_package_works(pip_install(archive, SHARED_ENVIRONMENT))

    # tests/compat has the other route of cuload 0.1: pip install examples/python.
    def test_a_git_url_with_the_old_subdirectory(self) -> None:
        url = f"git+{repository().as_uri()}#subdirectory=examples/python"
        self.assert_package_works(pip_install(url, top_of_tree="../.."))

    def test_the_forwarder_differs_only_in_its_paths(self) -> None:
        top = (repository() / "pyproject.toml").read_text()
        forwarder = (repository() / "examples/python/pyproject.toml").read_text()
        self.assertEqual(tomllib.loads(forwarder.replace("../../", "")), tomllib.loads(top))
