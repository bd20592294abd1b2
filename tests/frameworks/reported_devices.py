"""Reported environments in which a package does not suit the GPU or the driver."""

from reports import Report
from snippets import (
    TORCH_2_4,
    WHEELS_ON_PATH,
    loads_provider,
    python,
    torch_has_code,
)

DEVICES = [
    Report(
        "vLLM on a 9.0 GPU, with a driver for CUDA 12.8",
        "add torch==2.9.1 numpy; add --no-deps vllm==0.16.0; export STANDIN_ARCH=90",
        "export STANDIN_CUDA=12080",
        says="vllm: ,needs a driver for CUDA 12.9",
        by_hand="export STANDIN_CUDA=12090",
    ),
    Report(
        "torchao on an A100",
        "add torch==2.16.0 numpy torchao==0.18.0; export STANDIN_ARCH=80",
        check=python("import torchao"),
    ),
    Report(
        "conda's llama.cpp on a V100",
        "CONDA_OVERRIDE_CUDA=12.9 create 'llama.cpp=7880=cuda*'; export STANDIN_ARCH=80",
        "export STANDIN_ARCH=70",
        says="libggml-cuda,no code for sm_70,a build of llama.cpp",
        by_hand="CONDA_OVERRIDE_CUDA=12.9 "
        "micromamba install -y -q -p $PREFIX -c conda-forge 'llama.cpp=6800=cuda*'",
        options="--for bin/llama-cli",
        python="conda",
    ),
    Report(
        "torch 2.16 on a GTX 1080 Ti",
        "add torch==2.16.0 torchvision torchaudio numpy",
        "export STANDIN_ARCH=61",
        torch_has_code(),
        says="torch==2.7.1",
    ),
    Report(
        "torch 2.16 on driver 570",
        "add torch==2.16.0 torchvision torchaudio numpy",
        "export STANDIN_CUDA=12080",
        python(
            "import torch, torchvision, torchaudio, os; "
            "assert int(torch.version.cuda[:2]) <= int(os.getenv('STANDIN_CUDA', '13')[:2])"
        ),
        says="torch==2.10.0",
    ),
    Report(
        "torch 2.4 on an RTX 5090",
        f"{TORCH_2_4} torchvision==0.19.1",
        "export STANDIN_ARCH=120",
        torch_has_code(),
        says="torch==2.8.0",
    ),
    Report(
        "JAX for CUDA 13 on driver 570",
        "add 'jax[cuda13]==0.10.2'",
        "export STANDIN_CUDA=12080",
        "test -d $SITE/jax_plugins/xla_cuda$(echo ${STANDIN_CUDA:-13} | cut -c-2); "
        + python("import jax"),
        says="jax[cuda12]==0.10.2",
    ),
    Report(
        "CuPy for CUDA 13 on a V100",
        "add 'cupy-cuda13x[ctk]==14.3.0'",
        "export STANDIN_ARCH=70",
        python(
            "import os; from cupy.cuda import nvrtc; "
            "assert int(os.getenv('STANDIN_ARCH', 86)) in nvrtc.getSupportedArchs()"
        ),
        says="cupy-cuda12x[ctk]==14.3.0",
    ),
    Report(
        "Numba's variable names another file than the driver",
        "add numba==0.60.0",
        "export NUMBA_CUDA_DRIVER=$(ls $DOWNLOADS/cu13/*/nvidia/cu13/lib/libcudart.so.13)",
        python("from numba import cuda; cuda.cudadrv.driver.driver.ensure_initialized()"),
        says="cuInit",
    ),
    Report(
        "vLLM and its torch on an RTX 5080",
        "add vllm==0.9.1 'transformers<4.54'",
        "export STANDIN_ARCH=120",
        torch_has_code() + "; " + python("import vllm._C"),
        says="torch==2.8.0 'vllm>=0.9.1'",
    ),
    Report(
        "CV-CUDA on a GPU that only its static libraries have code for",
        "add cvcuda-cu12==0.15.0",
        "export STANDIN_ARCH=61",
        says="no code for sm_61",
        by_hand="export STANDIN_ARCH=70",
        source="https://github.com/CVCUDA/CV-CUDA/issues/14",
    ),
    Report(
        "faiss-gpu for CUDA 10 on an A100",
        "add faiss-gpu==1.7.2 'numpy<2'; export STANDIN_ARCH=75",
        "export STANDIN_ARCH=80",
        says="no code for sm_80",
        by_hand="remove faiss-gpu; add faiss-gpu-cu12==1.14.1.post1",
        python="3.10",
    ),
    Report(
        "CuPy for CUDA 12 on driver 470",
        "add 'cupy-cuda12x[ctk]==14.0.1'",
        "export STANDIN_CUDA=11040",
        python(
            "import os; from cupy.cuda import cublas, driver; "
            "assert driver.get_build_version() // 1000 <= int(os.getenv('STANDIN_CUDA', '13')[:2])"
        ),
        says="cupy-cuda11x==13.6.0,nvidia-cublas-cu11",
    ),
    Report(
        "conda's llama.cpp for CUDA 13 on driver 575",
        "create 'llama.cpp=*=cuda130*'",
        "export STANDIN_CUDA=12090 CONDA_OVERRIDE_CUDA=12.9",
        says="cuda-version=12",
        options="--for $PREFIX/bin/llama-server",
        python="conda",
    ),
    Report(
        "conda's OpenMM on driver 470",
        "export STANDIN_ARCH=75; "
        "CONDA_OVERRIDE_CUDA=11.8 create python=3.10 openmm cudatoolkit=11.8",
        "export STANDIN_CUDA=11040 CONDA_OVERRIDE_CUDA=11.4",
        says="cudatoolkit<11.5",
        python="conda",
    ),
    Report(
        "CuTe DSL with bindings for CUDA 13 on driver 575",
        "add nvidia-cutlass-dsl==4.3.2 cuda-python==12.9.4; export STANDIN_CUDA=12090",
        "add cuda-python==13.0.3",
        python(
            "from cuda.bindings import runtime as r; "
            "assert r.cudaGetDeviceCount()[0] != r.cudaError_t.cudaErrorInsufficientDriver"
        ),
        says="cuda-bindings==12.*",
        source="https://github.com/NVIDIA/cutlass/issues/2866",
    ),
    Report(
        "ONNX Runtime for CUDA 13, with its wheels on the loader's path, on driver 570",
        f"add 'onnxruntime-gpu[cuda,cudnn]==1.32.0'; {WHEELS_ON_PATH}",
        "export STANDIN_CUDA=12080",
        loads_provider() + "; readelf -d $SITE/onnxruntime/capi/*providers_cuda.so | "
        "grep libcudart.so.$((${STANDIN_CUDA:-13000} / 1000))",
        says="then: cuload run",
        source="https://github.com/onnxruntime/mobius/issues/316",
    ),
    Report(
        "TensorFlow 2.3 on a GPU that it has no code for",
        "add tensorflow==2.3.0 'protobuf<3.21'; "
        "micromamba create -y -q -p $PWD/cuda -c conda-forge --no-deps cudatoolkit=10.1 cudnn=7.6; "
        "export STANDIN_ARCH=61 LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/cuda/lib",
        "export STANDIN_ARCH=50",
        says="it contains no code for sm_50",
        python="3.8",
        by_hand="export STANDIN_ARCH=61",
        source="https://github.com/tensorflow/tensorflow/issues/41892",
    ),
    Report(
        "CTranslate2 with a cuDNN that has dropped Pascal",
        "add ctranslate2==4.6.0 'setuptools<80' nvidia-{cublas,cuda-nvrtc}-cu12 "
        f"nvidia-cudnn-cu12==9.10.2.21; {WHEELS_ON_PATH}; export STANDIN_ARCH=61",
        "add nvidia-cudnn-cu12==9.11.0.98",
        says="cannot run cuDNN 9.11",
        source="https://github.com/linuxserver/docker-faster-whisper/issues/47",
    ),
    Report(
        "TensorRT 8.5 on a Blackwell GPU",
        "add --no-deps tensorrt==8.5.3.1; add nvidia-{cuda-runtime,cublas}-cu11 "
        f"nvidia-cudnn-cu11==8.9.6.50; {WHEELS_ON_PATH}",
        "export STANDIN_ARCH=120",
        says="use TensorRT 10.8 or later",
        python="3.10",
        by_hand="unset STANDIN_ARCH",
        source="https://github.com/DDTRobot/tita_rl_sim2sim2real/issues/7",
    ),
    Report(
        "cuDF's three packages on a Pascal GPU",
        "add cudf-cu12==25.10.0 'cupy-cuda12x[ctk]==14.2.0'",
        "export STANDIN_ARCH=61",
        says="no code for sm_61,libcudf-cu12",
        is_one_problem=True,
        by_hand="export STANDIN_ARCH=70",
    ),
    Report(
        "ONNX Runtime 1.23 on an RTX 5090, whose next release for it cannot be installed",
        f"add 'onnxruntime-gpu[cuda,cudnn]==1.23.0'; {WHEELS_ON_PATH}",
        "export STANDIN_ARCH=120",
        says="no code for sm_120",
        source="https://github.com/microsoft/onnxruntime/issues/26181",
    ),
    Report(
        "cuDF and its CuPy on driver 470",
        "add cudf-cu12==25.10.0 'cupy-cuda12x[ctk]==14.2.0'",
        "export STANDIN_CUDA=11040",
        says="the driver runs CUDA up to 11.4,install a build of libcudf-cu12",
        is_one_problem=True,
        by_hand="unset STANDIN_CUDA",
        source="https://github.com/NVIDIA/cudf/issues/355",
    ),
    Report(
        "torch and JAX for CUDA 13 on driver 570",
        "add torch==2.16.0 numpy 'jax[cuda13]==0.10.2'",
        "export STANDIN_CUDA=12080",
        says="torch==2.10.0,jax[cuda12]",
        is_one_problem=True,
    ),
]
