"""Reported environments in which a package lacks what it compiles with."""

from reports import Report
from snippets import CUPY_LIBRARIES, OWN_SYSTEM, WHEELS_OFF_PATH, WHEELS_ON_PATH, python

TRITON_COMPILES = """export TRITON_CACHE_DIR=$(mktemp -d -p $PWD); cat > kernel.py <<'END'
import triton, triton.language as tl
from triton.backends.compiler import GPUTarget
@triton.jit
def f(p):
    tl.store(p, 1.0)
triton.compile(triton.compiler.ASTSource(f, {0: '*fp32'}), GPUTarget('cuda', 86, 32))
END
python kernel.py"""
# conda's toolkit, with none of its compilers.
NVCC = (
    "micromamba create -y -q -p $PWD/cuda -c conda-forge cuda-version=12.8 cuda-nvcc-impl "
    "cuda-cudart-dev cuda-cccl; export CUDA_HOME=$PWD/cuda"
)
CUPY_KNOWS_GPU = python(
    "import cupy; assert int(cupy.cuda.compiler._get_max_compute_capability()) >= 120"
)
BUILDER = "add torch==2.8.0 numpy setuptools ninja gsplat==1.5.3"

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
    Report(
        "Triton 3.0 with CUDA 12.6's ptxas",
        "add triton==3.0.0 setuptools nvidia-cuda-nvcc-cu12==12.4.131; "
        "export TRITON_PTXAS_PATH=$SITE/nvidia/cuda_nvcc/bin/ptxas",
        "add nvidia-cuda-nvcc-cu12==12.6.85",
        TRITON_COMPILES,
        says="Unsupported .version 8.6,unset TRITON_PTXAS_PATH",
        only_warns=True,
        source="https://github.com/triton-lang/triton/issues/4576",
    ),
    Report(
        "CuPy 14 with a wheel's NVRTC and the headers of CUDA 12.0",
        f"add cupy-cuda12x==14.0.1; {CUPY_LIBRARIES}",
        "remove nvidia-cuda-runtime-cu12; add --target old nvidia-cuda-runtime-cu12==12.0.146; "
        "export CUDA_PATH=$PWD/old/nvidia/cuda_runtime",
        python(
            "from cupy._core.core import assemble_cupy_compiler_options as o; import cupy; "
            "cupy.cuda.compiler._NVRTCProgram('#include <cub/block/block_reduce.cuh>')"
            ".compile(o(()) + cupy.cuda.compiler._get_extra_include_dir_opts())"
        ),
        says="its NVRTC is 12.9, and the headers in",
        source="https://github.com/cupy/cupy/issues/9719",
    ),
    Report(
        "PyTorch's builder with a GCC that is too old for its headers",
        f"{BUILDER}; {NVCC}",
        "micromamba create -y -q -p $PWD/old -c conda-forge gxx_linux-64=8; "
        "export CC=$(echo $PWD/old/bin/*conda-linux-gnu-gcc)",
        "${CC:-gcc} -std=c++17 -xc++ -fsyntax-only -I $SITE/torch/include "
        "$SITE/torch/include/c10/util/C++17.h",
        says="too old version of GCC",
        only_warns=True,
    ),
    Report(
        "PyTorch's builder with an architecture that nvcc does not know",
        f"{BUILDER}; {NVCC}; export TORCH_CUDA_ARCH_LIST='8.6;9.0+PTX'",
        "export TORCH_CUDA_ARCH_LIST='3.5;8.6'",
        "first=${TORCH_CUDA_ARCH_LIST%%;*}; cuda/bin/nvcc --list-gpu-arch | grep _${first/./}$",
        says="compute_35,which TORCH_CUDA_ARCH_LIST names",
        only_warns=True,
    ),
    Report(
        "PyTorch's builder with a newer libstdc++ than conda's",
        f"create python=3.10.13 libstdcxx-ng; cd $PREFIX; {BUILDER}; {NVCC}",
        "micromamba remove -y -q -p $PREFIX --force libstdcxx libstdcxx-ng; "
        "micromamba create -y -q -p $PWD/old -c conda-forge --no-deps libstdcxx-ng=11.2.0; "
        "cp -a old/lib/libstdc++* lib; cp old/conda-meta/libstd* conda-meta; rm -r old",
        "grep -q GLIBCXX_3.4.30 lib/libstdc++.so.6",
        says="Python cannot load what c++ builds,GLIBCXX_3.4.30",
        only_warns=True,
        python="conda",
        source="https://github.com/deepspeedai/DeepSpeed/issues/2886",
    ),
    Report(
        "PyTorch's builder with a list of architectures that leaves the GPU out",
        f"{BUILDER}; {NVCC}; export TORCH_CUDA_ARCH_LIST=7.5+PTX",
        "export TORCH_CUDA_ARCH_LIST='7.5 9.0+PTX'",
        says="gives no code for this GPU,unset TORCH_CUDA_ARCH_LIST",
        only_warns=True,
    ),
    Report(
        "PyTorch's builder misses the headers of conda's toolkit",
        f"{BUILDER}; {NVCC}; export CPATH=$PWD/cuda/targets/x86_64-linux/include",
        "unset CPATH",
        "echo '#include <cuda_runtime_api.h>' | c++ -xc++ -fsyntax-only -I $CUDA_HOME/include -",
        says="does not look for the toolkit's headers,export CPATH=",
        only_warns=True,
        source="https://github.com/NVlabs/nvdiffrast/pull/221",
    ),
    Report(
        "ExLlamaV2 with no toolkit",
        f"add torch==2.8.0 numpy setuptools exllamav2==0.3.2; {NVCC}",
        "unset CUDA_HOME",
        "$(" + python("import torch.utils.cpp_extension as e; print(e._find_cuda_home())") + ")"
        "/bin/nvcc --version",
        says="exllamav2: it compiles its kernels with nvcc",
        options="--static",
        only_warns=True,
    ),
    Report(
        "PyCUDA with nvcc in CUDA_HOME, and not on PATH",
        "CONDA_OVERRIDE_CUDA=12.9 create python=3.11 pycuda=2025.1.1; cd $PREFIX; "
        f"{NVCC}; export PATH=$PATH:$CUDA_HOME/bin",
        "export PATH=${PATH%:*}",
        python(
            "import pycuda.compiler as c; "
            "c.compile('__global__ void f() {}', arch='sm_86', cache_dir=False)"
        ),
        says="none on PATH,/cuda/bin",
        python="conda",
        only_warns=True,
        source="https://github.com/andyzeng/tsdf-fusion-python/issues/8",
    ),
    Report(
        "CuPy for CUDA 11 has its own headers",
        "add cupy-cuda11x==13.6.0 nvidia-{cuda-nvrtc,cuda-runtime,cublas,cufft,curand}-cu11 "
        f"nvidia-{{cusparse,cusolver}}-cu11; {WHEELS_ON_PATH}; rm -r $SITE/nvidia/*/include",
        check="ls $SITE/cupy/_core/include/cupy/_cuda/cuda-11/cuda_fp16.h",
        says="cuda_fp16.h",
        options="--static",  # CUDA 11's runtime does not give its version on the stand-in
        only_warns=True,
    ),
    Report(
        "MXNet's kernels include none of the toolkit's headers",
        "add mxnet-cu112==1.9.1 'numpy<1.24' nvidia-nccl-cu11 nvidia-cudnn-cu11==8.9.6.50; "
        "micromamba create -y -q -p $PWD/cuda -c conda-forge --no-deps cudatoolkit=11.8; "
        f"SITE=$PWD/lib/python3.9/site-packages; {WHEELS_ON_PATH}:$PWD/cuda/lib",
        check=python("import mxnet"),
        says="cuda_fp16.h",
        python="3.9",
        only_warns=True,
    ),
    Report(
        "CuPy with NVRTC 12.6 on a Blackwell GPU",
        f"add cupy-cuda12x==13.4.1; {CUPY_LIBRARIES}; export STANDIN_ARCH=120",
        "add nvidia-cuda-{nvrtc,runtime}-cu12==12.6.77",
        CUPY_KNOWS_GPU,
        says="is of CUDA 12.6,does not run on sm_120",
        source="https://github.com/cupy/cupy/issues/9121",
    ),
    Report(
        "CuPy 13.3 builds PTX for a Blackwell GPU",
        f"add cupy-cuda12x==13.3.0; {CUPY_LIBRARIES}; export STANDIN_ARCH=120",
        check=python(
            "import cupy, types; c = cupy.cuda.compiler; "
            "c.device.Device = lambda: types.SimpleNamespace(compute_capability='120'); "
            "assert c._get_arch.__wrapped__() == '120'"
        ),
    ),
    Report(
        "Numba on a runtime that does not start here",
        "create python=3.10 cudatoolkit=11.8; add --python $PREFIX/bin/python numba==0.60.0",
        says="its first compile will fail",
        only_warns=True,
        python="conda",
    ),
    Report(
        "Numba with no toolkit is only warned",
        "add numba==0.58.0",
        check=python("import numba") + "; cuload doctor | grep 'numba: it needs NVVM'",
        python="3.10",
    ),
]
