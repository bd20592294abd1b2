"""scripts/scan_opened_names.py, and by it the catalog against NVIDIA's files."""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from common import CACHE, ROOT, run, wheels


def scan(*arguments):
    return run(sys.executable, "-B", ROOT / "scripts/scan_opened_names.py", *arguments)


class OpenedNames(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def data_with(self, file, old, new):
        data = shutil.copytree(ROOT / "data", self.directory / "data")
        text = (data / file).read_text()
        self.assertIn(old, text)
        (data / file).write_text(text.replace(old, new))
        return data

    def assert_lacks(self, result, message):
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        self.assertIn(message, result.stdout)

    def test_the_catalog_has_every_name_in_the_fetched_sets(self):
        result = scan("--verbose")
        lacking = [line for line in result.stdout.splitlines() if "catalog lacks" in line]
        self.assertEqual(result.returncode, 0, "\n".join([*lacking, result.stderr]))
        self.assertIn("libcudnn_adv.so.9 names libcublasLt.so.13: planned", result.stdout)

    def test_it_fails_when_a_row_starts_at_too_late_a_version(self):
        wheels("cu135")
        data = self.data_with(
            "libraries.toml", '"nvrtc", since = "11.3"', '"nvrtc", since = "12.6"'
        )
        result = scan("--data", data, CACHE / "cu135/nvidia-cufft")
        self.assert_lacks(result, "libcufft.so.12 names libnvrtc.so.13")

    def test_it_fails_when_a_companion_is_missing(self):
        wheels("driver595")
        data = self.data_with("libraries.toml", '{ file = "libnvidia-nvvm.so.4" },', "")
        self.assert_lacks(scan("--data", data, CACHE / "driver595"), "names libnvidia-nvvm.so.4")

    def test_it_fails_when_a_name_has_no_reason(self):
        wheels("cu13-more")
        data = self.data_with("unplanned_names.toml", '"libibverbs.so*", ', "")
        result = scan("--data", data, CACHE / "cu13-more/nvidia-nccl-cu13")
        self.assert_lacks(result, "libnccl.so.2 names libibverbs.so.1")

    def test_nothing_to_scan_and_a_damaged_file_are_errors(self):
        self.assertIn("not a directory", scan(self.directory / "absent").stderr)
        self.assertIn("no library to scan", scan(self.directory).stderr)
        (self.directory / "libcufft.so.12").write_bytes(b"\x7fELF\x02\x01" + bytes(20))
        result = scan(self.directory)
        self.assertEqual(result.returncode, 2)
        self.assertIn("libcufft.so.12 is damaged", result.stderr)
