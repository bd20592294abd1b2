"""cuload's reading of Python's metadata and site directories, judged by Python; and real wheels."""

import csv
import email
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from common import BUILD, CACHE, wheels

COMMAND = BUILD / "bin" / "cuload"
CUDART = BUILD / "tests" / "standins" / "cudart12" / "libcudart.so.12"
PYTHONS = [sys.executable, "/usr/bin/python3", *os.environ.get("CULOAD_PYTHONS", "").split()]

OPERATORS = ["==", "!=", "<", "<=", ">", ">=", "~=", "===", " in ", " not in "]
VERSIONS = ["3", "3.9", "3.10", "3.11", "3.11.0", "3.11.4", "3.*", "3.11.*", "3.12.0rc1", "4", "x"]
LITERALS = {
    "python_version": [*VERSIONS, "3.9 3.11"],
    "python_full_version": VERSIONS,
    "extra": ["cu12", "cu13", "And_CUDA", "and.cuda", ""],
    "sys_platform": ["linux", "win32", "lin", "linux2"],
    "sys.platform": ["linux", "darwin"],
    "os_name": ["posix", "nt"],
    "platform_system": ["Linux", "linux", "Windows", "a;b) or ("],
    "platform_machine": ["x86_64", "aarch64", "AMD64", "x86_64 AMD64"],
    "platform_release": ["5", "20.0"],
    "implementation_name": ["cpython", "pypy"],
}


def ask(questions):
    lines = "".join(json.dumps(question) + "\n" for question in questions)
    printed = subprocess.check_output([BUILD / "tests" / "packages_probe"], input=lines, text=True)
    return [json.loads(line) for line in printed.splitlines()]


def call(*command, **variables):
    """Runs a command with these variables and no others."""
    words = [str(word) for word in command]
    environment = {name: str(value) for name, value in variables.items()}
    return subprocess.run(words, env=environment, capture_output=True, text=True, check=False)


def report(*arguments, **variables):
    return json.loads(call(COMMAND, *arguments, "--json", **variables).stdout)


def real_metadata(name):
    """The text of that file in each wheel in the cache and in this Python."""
    roots = [*CACHE.glob("*"), *CACHE.glob("*/*-*"), *map(Path, sys.path)]
    paths = [path for root in roots if root.is_dir() for path in root.glob(f"*.dist-info/{name}")]
    return sorted({path.read_bytes().decode() for path in paths})


def random_marker(rng, depth=0):
    if depth < 3 and rng.random() < 0.45:
        terms = [random_marker(rng, depth + 1) for _ in range(2)]
        joined = rng.choice([" and ", " or "]).join(terms)
        return rng.choice(["{}", "({})", "( {} )"]).format(joined)
    variable = rng.choice(list(LITERALS))
    sides = [variable, rng.choice(['"{}"', "'{}'"]).format(rng.choice(LITERALS[variable]))]
    if rng.random() < 0.2:
        sides.reverse()
    operator = rng.choice(OPERATORS[:2] if rng.random() < 0.5 else OPERATORS)
    return rng.choice(["", " ", "\t"]).join([sides[0], operator, sides[1]])


def random_requirement(rng):
    names = ["a", "nvidia-cublas-cu12", "Zope.Interface", "a__b-.c", "9lives"]
    extras = ["", "", "[]", "[cublas]", " [ Cu_12 , b.c ]"]
    versions = ["", "==12.*", " >= 1.0 , <2", " (~=1.4.2)", "!=1!2.0.post1", "==1+a.b", "===x"]
    line = rng.choice(names) + rng.choice(extras) + rng.choice([*versions, " @ file:///a;b "])
    if rng.random() < 0.9:
        line += rng.choice([";", " ; "]) + random_marker(rng)
    return line


def damaged(rng, line):
    """`line` with one character of its marker removed or added."""
    position = rng.randrange(line.rfind(";") + 1, len(line) + 1)
    if rng.random() < 0.5:
        return line[:position] + line[position + 1 :]
    return line[:position] + rng.choice("()\"' =a") + line[position:]


class Requirements(unittest.TestCase):
    def setUp(self):
        reference = CACHE / "packaging" / "packaging"
        if not reference.is_dir():
            self.skipTest("it needs Python's packaging: scripts/fetch.py packaging")
        sys.path.insert(0, str(reference))

    def parse(self, line):
        from packaging.requirements import InvalidRequirement, Requirement

        try:
            return Requirement(line)
        except InvalidRequirement:
            return None

    def possible_values(self, marker, python, extra):
        """What `packaging` says on the machines that cuload cannot tell apart."""
        from packaging.markers import UndefinedComparison, UndefinedEnvironmentName

        values = set()
        for minor in [python] if python else ["3.9", "3.11"]:
            for name in ["", "cu12", "and-cuda"] if extra is None else [extra]:
                for patch, release, kind in ((0, "4.1", "cpython"), (7, "20.0", "pypy")):
                    environment = {
                        "python_version": minor,
                        "python_full_version": f"{minor}.{patch}",
                        "extra": name,
                        "platform_release": release,
                        "implementation_name": kind,
                    }
                    try:
                        values.add(marker.evaluate(environment))
                    except (UndefinedComparison, UndefinedEnvironmentName):
                        return set()
        return values

    def compare(self, cases):
        """Returns the share of the markers for which cuload had an answer."""
        from packaging.utils import canonicalize_name

        answered = []
        for (line, python, extra), ours in zip(cases, ask(["requirement", *c] for c in cases)):
            theirs = self.parse(line)
            self.assertEqual(ours is None, theirs is None, line)
            if theirs is None:
                continue
            self.assertEqual(ours["name"], canonicalize_name(theirs.name), line)
            self.assertEqual(set(ours["extras"]), set(map(canonicalize_name, theirs.extras)), line)
            self.assertEqual(set(ours["versions"]), set(map(str, theirs.specifier)), line)
            if theirs.marker is None:
                self.assertIs(ours["applies"], True, line)
                continue
            answered.append(ours["applies"] is not None)
            if ours["applies"] is not None:
                values = self.possible_values(theirs.marker, python, extra)
                self.assertLessEqual(values, {ours["applies"]}, (line, python, extra))
        print(f"{len(cases)} cases; {sum(answered)} of {len(answered)} markers answered")
        return sum(answered) / len(answered)

    def test_real_requirements_are_read_as_packaging_reads_them(self):
        lines = set()
        for text in real_metadata("METADATA"):
            lines.update(email.message_from_string(text).get_all("Requires-Dist", []))
        valid = [line for line in sorted(lines) if self.parse(line)]
        cases = [(line, "3.11", extra) for line in valid for extra in ("", "cu13", "test")]
        self.assertGreater(self.compare(cases), 0.9)

    def test_generated_requirements_are_read_as_packaging_reads_them(self):
        rng = random.Random(1)
        lines = [random_requirement(rng) for _ in range(8000)]
        lines += [damaged(rng, line) for line in lines[:4000] if ";" in line and "@" not in line]
        extras = [None, "", "cu12", "and-cuda"]
        cases = [(line, rng.choice(["", "3.9", "3.11"]), rng.choice(extras)) for line in lines]
        self.assertGreater(self.compare(cases), 0.4)

    def test_what_only_python_knows_is_unknown(self):
        markers = {
            "extra == 'cu12'": None,
            "python_version < '3.12'": None,
            "platform_release > '5' and os_name == 'posix'": None,
            "platform_release > '5' and os_name == 'nt'": False,
            "implementation_name == 'pypy' or os_name == 'posix'": True,
            "(" * 100_000 + "os_name == 'posix'" + ")" * 100_000: True,
        }
        replies = ask(["requirement", f"a; {marker}", "", None] for marker in markers)
        self.assertEqual([reply["applies"] for reply in replies], list(markers.values()))


class Files(unittest.TestCase):
    def test_metadata_is_read_as_the_email_module_reads_it(self):
        rng = random.Random(2)
        lines = ["Requires-Dist: a", "requires-dist:b ", " ; c", "\td", "Name: e", "License:", " "]
        texts = real_metadata("METADATA")
        for _ in range(2000):
            chosen = ["Name: x", *rng.choices([*lines, *lines, ""], k=8)]
            texts.append(rng.choice(["\n", "\r\n"]).join(chosen))
        for text, ours in zip(texts, ask(["metadata", text] for text in texts)):
            values = email.message_from_string(text).get_all("Requires-Dist", [])
            self.assertEqual(ours, ["".join(value.splitlines()).strip() for value in values], text)

    def test_a_record_is_read_as_the_csv_module_reads_it(self):
        rng = random.Random(3)
        texts = real_metadata("RECORD")
        for _ in range(4000):
            pieces = rng.choice(
                [["a", ".so", ",", "\n", "\r\n", "7"], [".so", ",", "\n", '"', "7"]]
            )
            texts.append("".join(rng.choices(pieces, k=20)))
        for text, ours in zip(texts, ask(["record", text, ".so"] for text in texts)):
            rows = [[*row, "", "", ""] for row in csv.reader(io.StringIO(text, newline=""))]
            rows = [row for row in rows if ".so" in row[0]]
            self.assertEqual([row[:2] for row in ours], [row[:2] for row in rows], text)
            for our_row, row in zip(ours, rows):
                if row[2].isdigit():
                    self.assertEqual(our_row[2], int(row[2]), text)


class Sites(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name).resolve()
        self.home = self.root / "home"

    def make_venv(self, python, name, *options):
        venv = self.root / name
        subprocess.run([python, "-m", "venv", "--without-pip", *options, venv], check=True)
        return venv

    def site_directories(self, venv, **variables):
        """What Python's `site` adds to sys.path."""
        script = "import sys; print('\\n'.join(sys.path))"
        python = venv / "bin" / "python"
        before = call(python, "-S", "-c", script, **variables).stdout.splitlines()
        after = call(python, "-c", script, **variables).stdout.splitlines()
        return [path for path in after if path not in before]

    def assert_same_sites(self, venv, **variables):
        variables = {"HOME": self.home, "VIRTUAL_ENV": venv, **variables}
        searched = report("find", "libabsent.so.1", **variables)["searched"]
        theirs = self.site_directories(venv, **variables)
        # cuload ranks the user's site after the toolkits, so the two are compared apart.
        for source, is_users in (("site-packages", False), ("user-site", True)):
            ours = [place["path"] for place in searched if place["source"] == source]
            expected = [path for path in theirs if path.startswith(str(self.home)) == is_users]
            self.assertEqual([path for path in ours if os.path.exists(path)], expected)

    def test_the_sites_of_real_virtual_environments_are_those_of_python(self):
        for minor in range(6, 20):
            site = self.home / f".local/lib/python3.{minor}/site-packages"
            (site / "more").mkdir(parents=True)
            (site / "more.pth").write_text("more\n")
        for index, python in enumerate(filter(os.path.exists, PYTHONS)):
            for options in ([], ["--system-site-packages"], ["--system-site-packages", "--copies"]):
                with self.subTest(python, options=options):
                    venv = self.make_venv(python, f"{index}-{len(options)}", *options)
                    self.assert_same_sites(venv)
                    self.assert_same_sites(venv, PYTHONNOUSERSITE=1)
                    (venv / "lib/python3.5/site-packages").mkdir(parents=True)
                    self.assert_same_sites(venv, PYTHONNOUSERSITE=0)

    def test_pyvenv_cfg_is_read_as_python_reads_it(self):
        venv = self.make_venv(sys.executable, "venv")
        config = venv / "pyvenv.cfg"
        others = [line for line in config.read_text().splitlines() if "include-" not in line]
        key = "Include-System-Site-Packages"
        for setting in ("", f"{key}=TRUE ", f"{key} = 1", f"{key} = true\r\n{key} = false"):
            with self.subTest(setting):
                config.write_text("\n".join([*others, setting]))
                self.assert_same_sites(venv)

    def test_pth_files_are_read_as_python_reads_them(self):
        venv = self.make_venv(sys.executable, "venv")
        (site,) = venv.glob("lib/*/site-packages")
        for name in ("a", "b", " c", "c", "#d", "import", "import os", "e", "f", "../up"):
            (site / name).mkdir()
        (site / "9.pth").write_text("a\n c\n#d\nimport os\nimport\nabsent\n\n../up/ \n")
        (site / "10.pth").write_text(f"b\t\r\n{site}/x/../e\r\n")
        (site / "Z.pth").write_text("a\n./f")
        (site / "a" / "nested.pth").write_text("../c")
        self.assert_same_sites(venv)

    def put_cudart(self, directory):
        directory.mkdir(parents=True, exist_ok=True)
        return shutil.copy(CUDART, directory)

    def test_the_python_option_replaces_the_active_environment_and_the_user_site(self):
        venv = self.make_venv(sys.executable, "venv")
        (site,) = venv.glob("lib/*/site-packages")
        library = site.relative_to(venv) / "nvidia/cuda_runtime/lib"
        self.put_cudart(self.home / ".local" / library)
        self.put_cudart(self.root / "active" / library)
        line = ["find", "cudart", "--cuda", "12", "--python", venv / "bin/python", "--paths"]
        done = call(COMMAND, *line, HOME=self.home, VIRTUAL_ENV=self.root / "active")
        self.assertNotIn(str(self.root), done.stdout)

    def test_the_python_option_searches_a_conda_prefix_that_is_not_activated(self):
        prefix = self.make_venv(sys.executable, "conda")
        (prefix / "conda-meta").mkdir()
        (prefix / "lib64").unlink()
        cudart = self.put_cudart(prefix / "lib")
        self.put_cudart(self.root / "base" / "lib")
        line = ["find", "cudart", "--cuda", "12", "--python", prefix / "bin/python"]
        for variables in ({}, {"CONDA_PREFIX": self.root / "base"}):
            found = library_in(report(*line, **variables), "cudart")
            self.assertEqual((found["path"], found["source"]), (cudart, "conda"))
        self.assertEqual(library_in(report(*line, "--only"), "cudart")["path"], cudart)


def library_in(found, name):
    return next(library for library in found["libraries"] if library["name"] == name)


def search_only(*sets):
    return ["--only", *(word for site in wheels(*sets) for word in ("--site-packages", site))]


class Pip(unittest.TestCase):
    def test_a_data_file_is_found_wherever_pip_puts_it(self):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve()
            wheel = root / "data-1.0-py3-none-any.whl"
            with zipfile.ZipFile(wheel, "w") as archive:
                archive.write(CUDART, f'data-1.0.data/data/opt/a,"b/{CUDART.name}')
                metadata = "Metadata-Version: 2.1\nName: data\nVersion: 1.0\n"
                archive.writestr("data-1.0.dist-info/METADATA", metadata)
                archive.writestr("data-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
                archive.writestr("data-1.0.dist-info/RECORD", "")
            for option in ("prefix", "target"):
                install = ["install", "--no-index", f"--{option}", root / option, wheel]
                self.assertEqual(call(sys.executable, "-m", "pip", *install).returncode, 0)
                site = next((root / option).rglob("*.dist-info")).parent
                found = report("find", "cudart", "--only", "--site-packages", site)
                cudart = next((root / option).rglob(CUDART.name))
                self.assertEqual(library_in(found, "cudart")["path"], str(cudart))


class RealWheels(unittest.TestCase):
    def test_libcudf_loads_once_the_libraries_of_its_required_wheels_have(self):
        search = search_only("rapids", "cu135")
        libcudf = CACHE / "rapids/libcudf-cu13/libcudf/lib64/libcudf.so"
        script = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]"
        self.assertIn("librmm.so", call(sys.executable, "-c", script, libcudf).stderr)
        loaded = report("load", "--for", libcudf, *search)
        self.assertEqual((loaded["ok"], loaded["warnings"]), (True, []))
        paths = [library["path"] for library in loaded["libraries"]]
        self.assertEqual(call(sys.executable, "-c", script, *paths, libcudf).stderr, "")

    def test_nvmath_gets_the_cuda_that_is_installed(self):
        for cuda, installed in ((13, "cu13"), (12, "cu129")):
            search = search_only("nvmath", installed)
            extension = next((CACHE / "nvmath").glob("*/nvmath/bindings/_internal/cublas.*.so"))
            found = report("find", "--for", extension, *search)
            self.assertEqual((found["cuda"], found["warnings"]), (cuda, []))
            self.assertEqual(library_in(found, "cublas")["soname"], f"libcublas.so.{cuda}")

    def moved(self, site):
        """A site-packages directory with the same wheel, in a layout that no table could have."""
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        root = Path(scratch.name).resolve()
        (root / "moved").symlink_to(site)
        (record,) = site.glob("*.dist-info/RECORD")
        rows = [f"moved/{row}" for row in record.read_text().splitlines()]
        (root / record.parent.name).mkdir()
        (root / record.parent.name / "RECORD").write_text("\n".join(rows))
        return root

    def test_wheels_with_other_layouts_are_found_through_their_records(self):
        sites = {site.name: site for site in wheels("products", "tensorrt-rtx")}
        for name, wheel, path in (
            ("nvcomp", "nvidia-libnvcomp-cu13", "nvidia/libnvcomp/lib64/libnvcomp.so.6"),
            ("cudnn", "nvidia-cudnn-jit-cu13", "nvidia/cudnn_jit/lib/libcudnn.so.9"),
            ("nvimgcodec", "nvidia-nvimgcodec-cu13", "nvidia/nvimgcodec/libnvimgcodec.so.0"),
            (
                "tensorrt_lean",
                "tensorrt-lean-cu13-libs",
                "tensorrt_lean_libs/libnvinfer_lean.so.11",
            ),
            ("tensorrt_rtx", "tensorrt-rtx-cu13-libs", "tensorrt_rtx_libs/libtensorrt_rtx.so.1"),
        ):
            with self.subTest(wheel):
                site = self.moved(sites[wheel])
                # Another cuDNN follows, so this also shows that the wheel keeps its rank.
                search = ["--site-packages", site, *search_only("cu135")]
                loaded = report("load", name, *search, CUDNN_LIB_CONFIG="GRAPH_JIT_ONLY")
                self.assertTrue(loaded["ok"], loaded)
                self.assertEqual(library_in(loaded, name)["path"], str(site / "moved" / path))
