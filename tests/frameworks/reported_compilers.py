"""Reported environments in which a package lacks what it compiles with."""

from reports import Report
from snippets import OWN_SYSTEM, WHEELS_OFF_PATH, WHEELS_ON_PATH, python

COMPILERS = [
    Report(
        "Triton with no C compiler",
        "add triton==3.5.1",
        "export CC=no-such-compiler",
        "${CC:-gcc} --version",
        says="triton: its first compile will fail",
        only_warns=True,
    ),
    Report(
        "Triton's own ptxas on a 12.1 GPU",
        "add triton==3.5.1; export STANDIN_ARCH=120",
        "export STANDIN_ARCH=121",
        "printf '.version 8.7\\n.target sm_50\\n' > empty.ptx; "
        "$SITE/triton/backends/nvidia/bin/ptxas -arch sm_$STANDIN_ARCH empty.ptx",
        says="its ptxas is of CUDA 12.8,TRITON_PTXAS_PATH",
        only_warns=True,
    ),
    Report(
        "conda's Triton with an older libstdc++",
        "CONDA_OVERRIDE_CUDA=12.9 create python=3.11 'triton=3.1.0=cuda126*'",
        "micromamba remove -y -q -p $PREFIX --force libstdcxx libstdcxx-ng; "
        "micromamba create -y -q -p $PWD/old -c conda-forge --no-deps libstdcxx-ng=11.2.0; "
        "cp -a old/lib/libstdc++* lib; cp old/conda-meta/libstd* conda-meta; rm -r old",
        python("import triton"),
        says="libstdcxx-ng>=12",
        python="conda",
    ),
    Report(
        "Triton crashes after TensorFlow",
        "add 'tensorflow[and-cuda]==2.20.0' triton==3.5.1",
        "add triton==3.7.1",
        python("import ${ORDER:-tensorflow, triton}"),
        says="import triton before tensorflow",
        # Only the program itself shows in which order it imports them.
        by_hand="export ORDER='triton, tensorflow' WATCH='-- python app.py'; "
        "echo import $ORDER > app.py",
        options="$WATCH",
    ),
    Report(
        "Numba's nvJitLink is older than its NVVM",
        "add 'numba-cuda[cu12]==0.20.1' 'numba<0.63' nvidia-nvjitlink-cu12==12.9.86",
        "add --no-deps nvidia-nvjitlink-cu12==12.4.127",
        says="cannot link the LTO code",
        only_warns=True,
    ),
    Report(
        "Triton's files went with pytorch-triton",
        "add triton==3.5.1",
        "find $SITE/triton -mindepth 1 -delete",
        python("import triton.language"),
        says="triton==",
    ),
    Report(
        "Numba with NVVM and no CUDA runtime",
        "create python=3.11 numba=0.60 cuda-nvcc-impl cuda-cudart cuda-version=12.4",
        "rm lib/libcudart.so*",
        python("from numba import cuda; cuda.compile_ptx(lambda: None, (), cc=(7, 0))"),
        says="numba: its first compile will fail",
        only_warns=True,
        python="conda",
    ),
    Report(
        "tinygrad with NVRTC only in a wheel",
        f"add tinygrad==0.14.0 nvidia-cuda-nvrtc-cu12==12.9.86; {WHEELS_ON_PATH}",
        WHEELS_OFF_PATH,
        python(
            "from tinygrad.runtime.autogen import nvrtc; import ctypes as c; "
            "nvrtc.nvrtcVersion(c.c_int(), c.c_int())"
        ),
        says="tinygrad: it needs NVRTC",
        only_warns=True,
    ),
    Report(
        "TileLang with no nvcc",
        "add 'tilelang[nvcc]==0.1.16'",
        "remove nvidia-cuda-nvcc",
        python("from tilelang.contrib import nvcc; nvcc.get_cuda_version()"),
        says="tilelang: it compiles its kernels with nvcc",
        only_warns=True,
    ),
    Report(
        "numba-cuda with Numba 0.66",
        "add --exclude-newer 2026-07-02 'numba-cuda[cu12]' 'numba<0.66' 'cuda-toolkit==12.8.1'",
        "add numba==0.66.0",
        python("from numba import cuda"),
        says="NPDatetime,numba-cuda and numba",
        by_hand="add 'numba<0.66'",
        source="https://github.com/NVIDIA/numba-cuda-mlir/issues/172",
    ),
    Report(
        "xLSTM builds its kernels, and there is no ninja",
        f"add torch==2.8.0 numpy setuptools xlstm==2.0.2 ninja\n{OWN_SYSTEM}\nrm -f /usr/bin/ninja",
        "remove ninja",
        python("import torch.utils.cpp_extension as e; e.verify_ninja_availability()"),
        says="xlstm: it builds its kernels with ninja",
        only_warns=True,
        source="https://github.com/NX-AI/xlstm/issues/76",
    ),
    Report(
        "NVIDIA's bindings with no NVRTC",
        "add cuda-bindings==12.9.4 nvidia-cuda-nvrtc-cu12",
        "remove nvidia-cuda-nvrtc-cu12",
        python("from cuda.bindings import nvrtc; nvrtc.nvrtcVersion()"),
        says="cuda-bindings: it needs NVRTC",
        only_warns=True,
    ),
]
