#!/usr/bin/env python3
"""Judge real wheels without installing them, and then check each verdict by installing the wheel.

In a clean environment with only a stand-in driver, a wheel loads if ld.so takes each of its files
that links one of NVIDIA's libraries, after its import. One that loads must not be blamed, and one
that does not must not be ok.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

import package
from breakages import cache
from environments import Store
from machine import hide_this_machines_cuda, shell_variables
from pasting import NotReproduced, Shell

# Each with what to import.
WHEELS = {
    "xgboost==1.7.6": "xgboost",
    "xgboost==3.0.5": "xgboost",
    "catboost==1.2.8": "catboost",
    "taichi==1.7.3": "taichi",
    "warp-lang==1.5.1": "warp",
    "implicit==0.7.2": "implicit",
    "ctransformers[cuda]==0.2.27": "ctransformers.llm as m; m.load_library(gpu=True)",
    "gpt4all[cuda]==2.8.2": "gpt4all",
    "ctranslate2==4.4.0": "ctranslate2",
    "cupy-cuda11x==12.3.0": "cupy",
    "cupy-cuda12x==13.3.0": "cupy",
    "onnxruntime-gpu==1.16.3": "onnxruntime",
    "onnxruntime-gpu==1.20.2": "onnxruntime",
    "spconv-cu120==2.3.6": "spconv",
    "cumm-cu121==0.7.11": "cumm",
    "pynvjitlink-cu12==0.7.0": "pynvjitlink",
    "rmm-cu12==25.8.0": "rmm",
    "openmm-cuda-12==8.3.1": "os",
    "faiss-gpu-cu12==1.14.1.post1": "faiss",
    "qiskit-aer-gpu==0.15.1": "qiskit_aer",
    "pennylane-lightning-gpu==0.34.0": "pennylane_lightning",
    "jax-cuda12-plugin==0.4.38": "jax_cuda12_plugin",
    "torch==2.4.1": "torch",
    "torchvision==0.19.1": "torch, torchvision",
    "torchaudio==2.4.1": "torch, torchaudio",
    "xformers==0.0.28.post1": "torch, xformers",
    "autoawq-kernels==0.0.8": "torch",
}

LOADS = r"""
import ctypes, importlib.metadata, re, subprocess, sys
try:
    exec("import " + sys.argv[2])
except Exception as error:
    print("its import fails:", str(error).strip()[-90:])
for file in importlib.metadata.files(sys.argv[1]):
    if not re.search(r"[.]so[.0-9]*$", file.name):
        continue
    path = str(file.locate())
    needed = subprocess.run(["readelf", "-d", path], capture_output=True, text=True).stdout
    try:
        if re.search(r"NEEDED.*lib(cu|nv|nccl|npp)", needed):
            ctypes.CDLL(path, 1)
    except OSError as error:
        if re.match(r"lib(cu|nv|nccl|npp)", str(error)):
            sys.exit(f"{file.name}: {error}")
"""


def check(shell: Shell, requirement: str) -> bool:
    pip = f"{sys.executable} -m pip -q download --no-deps --only-binary :all: -d $PREFIX"
    shell.change(f'uv -q venv --python {sys.executable} "$PREFIX"; {pip} "{requirement}"')
    answer = shell.doctor("--for $PREFIX/*.whl")
    verdict = answer["programs"][0]["verdict"]
    Path(shell.variables["PREFIX"], "loads.py").write_text(LOADS)
    shell.change(f'add "{requirement}" setuptools')
    name = re.split(r"[=[]", requirement)[0]
    done = shell.run(f'bin/python loads.py {name} "{WHEELS[requirement]}"')
    loads = done.returncode == 0
    agrees = verdict != ("problem" if loads else "ok")
    result = "loads" if loads else f"does not load ({done.stderr.strip()[-110:]})"
    print(f"{requirement}: {'agrees' if agrees else 'FAILED'}: it {result}\n{answer['summary']}\n")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the wheels with one of these in their name")
    parser.add_argument("--cuload", type=Path, metavar="COMMAND", help="test this; build nothing")
    options = parser.parse_args()
    fetch = [sys.executable, package.ROOT / "scripts" / "fetch.py", "cu13", "stubs"]
    subprocess.run(fetch, check=True)
    command = options.cuload or package.install().with_name("cuload")
    store = Store(cache() / "sweep")
    variables = shell_variables(store, command.resolve())
    hide_this_machines_cuda()
    prefix = store.directory / "wheel"
    results = []
    for requirement in WHEELS:
        if options.words and not any(words in requirement for words in options.words):
            continue
        shell = Shell(variables | {"PREFIX": str(prefix), "VIRTUAL_ENV": str(prefix)})
        try:
            results.append(check(shell, requirement))
        except NotReproduced as reason:
            print(f"{requirement}: NOT CHECKED: {reason}")
            results.append(False)
        finally:
            shutil.rmtree(prefix, ignore_errors=True)
    store.clear_downloads()
    print(f"doctor: {sum(results)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
