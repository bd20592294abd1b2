"""Each way to install the pip package gives one that loads a real cudart.

One route builds in pip's isolated environment, which shows that pyproject.toml lists its build
requirements. The other routes share one environment, so that ccache has all of their objects.
"""

from __future__ import annotations

import unittest
from pathlib import Path

import support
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
