"""scripts/check_newest.py, on the pinned sets and on wheels made here. It reaches no network."""

import os
import shutil
import struct
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path
from subprocess import CompletedProcess

from common import CACHE, ROOT, run, wheels


def fat_binary(kind: int, payload_size: int = 0) -> bytes:
    """A file that starts as a library does, and has one entry for sm_90."""
    entry = struct.pack("<H2xIQ12xI32x", kind, 64, payload_size, 90)
    return b"\x7fELF" + struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


class Newest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data = shutil.copytree(ROOT / "data", self.directory / "data")
        for name in ("index", "temporary"):
            (self.directory / name).mkdir()

    def check(self, *arguments: object) -> CompletedProcess[str]:
        """pip sees only the wheels of `publish`."""
        script = ROOT / "scripts/check_newest.py"
        return run(
            *(sys.executable, "-B", script, "--data", self.data, *arguments),
            PIP_CONFIG_FILE=os.devnull,
            PIP_NO_INDEX="1",
            PIP_FIND_LINKS=str(self.directory / "index"),
            TMPDIR=str(self.directory / "temporary"),
        )

    def remove(self, file: str, text: str) -> None:
        original = (self.data / file).read_text()
        self.assertIn(text, original)
        (self.data / file).write_text(original.replace(text, ""))

    def publish(self, name: str, version: str, files: dict[str, bytes], requires: str = "") -> None:
        stem = f"{name.replace('-', '_')}-{version}"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        metadata += f"Requires-Dist: {requires}\n" if requires else ""
        contents = {
            **files,
            f"{stem}.dist-info/METADATA": metadata.encode(),
            f"{stem}.dist-info/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        }
        with zipfile.ZipFile(self.directory / "index" / f"{stem}-py3-none-any.whl", "w") as wheel:
            for path, data in contents.items():
                wheel.writestr(path, data)
            wheel.writestr(f"{stem}.dist-info/RECORD", "".join(f"{path},,\n" for path in contents))

    def assert_lacks(self, result: CompletedProcess[str], *gaps: str) -> None:
        self.assertEqual(result.returncode, 1, result.stdout + result.stderr)
        lines = [line for line in result.stdout.splitlines() if line.startswith("  lacks the ")]
        self.assertEqual({line.removeprefix("  lacks the ") for line in lines}, set(gaps))

    def test_the_catalog_lacks_nothing_in_the_pinned_sets(self) -> None:
        for name in ("cu135", "nvcc135", "products", "win13"):
            with self.subTest(name):
                wheels(name)
                result = self.check(CACHE / name)
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
                self.assertIn("the catalog lacks nothing", result.stdout)

    def test_a_file_name_a_status_and_a_layout_that_were_removed_are_reported(self) -> None:
        self.remove("libraries.toml", '{ cuda = "13", so = "13", dll = "130_0" },')
        self.remove("libraries.toml", '227 = "InsufficientLoaderVersion"')
        self.remove("libraries.toml", '916 = "KEY_ROTATION"')
        self.remove("layouts.toml", '"nvidia/cu#/lib", ')
        self.assert_lacks(
            self.check(*(site for site in wheels("cu135") if site.name == "nvidia-cuda-runtime")),
            "status cudaErrorInsufficientLoaderVersion = 227 of cudart",
            "status CUDA_ERROR_KEY_ROTATION = 916 of driver",
            "layout nvidia/cu13/lib for cudart",
        )
        wheels("win13")
        self.assert_lacks(
            self.check(CACHE / "win13/nvidia-nvjitlink"),
            "file name nvJitLink_130_0.dll for CUDA 13",
        )

    def test_a_library_that_was_removed_is_reported(self) -> None:
        wheels("cu135")
        text = (self.data / "libraries.toml").read_text()
        start = text.index('[[library]]\nname = "cufftw"')
        self.remove("libraries.toml", text[start : text.index("[[library]]", start + 1)])
        result = self.check(CACHE / "cu135/nvidia-cufft")
        self.assert_lacks(result, "library nvidia/cu13/lib/libcufftw.so.12")

    def test_an_architecture_and_a_toolkit_that_were_removed_are_reported(self) -> None:
        wheels("cu135", "nvcc135")
        self.remove("cuda.toml", '{ arch = 107, oldest = "13.4" },')
        self.remove("cuda.toml", '{ arch = 88, oldest = "13" },')
        text = (self.data / "cuda.toml").read_text()
        start = text.index('{ cuda = "13.5"')
        self.remove("cuda.toml", text[start : text.index("]", start)])
        result = self.check(CACHE / "cu135/nvidia-cusolver")
        self.assert_lacks(result, "architecture sm_107", "PTX version 9.5")
        result = self.check(CACHE / "nvcc135")
        for gap in ("architecture sm_88", "release CUDA 13.5"):
            self.assertIn(f"lacks the {gap}\n", result.stdout)

    def test_the_newest_version_is_fetched_and_deleted(self) -> None:
        library = "nvidia/cu13/lib/libcublas.so"
        self.publish("nvidia-cublas", "13.1", {f"{library}.13": fat_binary(2)})
        self.publish("nvidia-cublas", "13.99", {f"{library}.14": fat_binary(0x200)})
        self.assert_lacks(
            self.check("--package", "nvidia-cublas"),
            "file name libcublas.so.14 for CUDA 13",
            "fat binary kind 0x200 in libcublas.so.14",
        )
        self.assertEqual(list((self.directory / "temporary").iterdir()), [])
        self.assertEqual(self.check("--package", "nvidia-cublas==13.1").returncode, 0)

    def test_a_new_toolkit_names_its_new_wheels_and_the_major_of_the_others(self) -> None:
        # Each package costs a start of pip, so the catalog keeps one.
        text = (self.data / "libraries.toml").read_text()
        for line in set(text.splitlines(keepends=True)):
            if line.startswith("package = ") and "nvidia-nccl-cu" not in line:
                text = text.replace(f"\n{line}", "\n")
        (self.data / "libraries.toml").write_text(text)
        self.publish("cuda-toolkit", "40.0", {}, "nvidia-widget==1.*; extra == 'widget'")
        self.publish("nvidia-widget", "1.0", {"nvidia/cu40/lib/libwidget.so.1": b""})
        self.publish("nvidia-nccl-cu40", "0.0.1", {})  # a placeholder
        result = self.check()
        self.assert_lacks(result, "release CUDA 40.0", "library nvidia/cu40/lib/libwidget.so.1")
        self.assertIn("nvidia-nccl-cu40: not checked", result.stdout)

    def test_damaged_containers_are_passed_over(self) -> None:
        whole = fat_binary(0x200)
        files = {f"nvidia/cut{size}.a": whole[:size] for size in (0, 4, 14, 30)}
        files["nvidia/too_long.a"] = fat_binary(0x200, payload_size=2**64 - 1)
        self.publish("nvidia-cublas", "13.1", files)
        result = self.check("--package", "nvidia-cublas")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_nothing_to_check_is_an_error(self) -> None:
        for arguments in ([self.directory / "absent"], []):
            result = self.check(*arguments)
            self.assertEqual(result.returncode, 2, result.stdout)
            self.assertIn("error: ", result.stderr)
