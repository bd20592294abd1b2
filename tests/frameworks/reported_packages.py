"""Reported environments in which two packages do not go together."""

from reports import Report
from snippets import (
    CONDA_TORCH,
    CUPY_LIBRARIES,
    JAX,
    TENSORFLOW,
    TORCH_2_4,
    WHEELS_OFF_PATH,
    WHEELS_ON_PATH,
    loads_provider,
    python,
)

PACKAGES = [
    Report(
        "the user's cuda.py hides NVIDIA's bindings",
        "add cuda-bindings==13.5.1; echo 'from cuda.bindings import driver' > app.py",
        "touch cuda.py",
        "python app.py",
        says="cuda.py hides the installed cuda-bindings",
        options="-- python app.py",
        by_hand="mv cuda.py mine.py",
    ),
    Report(
        "torchvision for another torch",
        f"{TORCH_2_4} torchvision==0.19.1",
        "add --no-deps torchvision==0.20.1",
        python("import torchvision"),
        says="torchvision: it is built for torch 2.5.1,torchvision==0.19.1 torch==2.4.1",
    ),
    Report(
        "xformers for another torch",
        f"{TORCH_2_4} xformers==0.0.28.post1",
        "add --no-deps xformers==0.0.28.post3",
        python("import xformers._cpp_lib as c; assert not c._cpp_library_load_exception"),
        says="xformers: it is built for torch 2.5.1,_ZN",
    ),
    Report("torchaudio with no FFmpeg", f"{TORCH_2_4} torchaudio==2.4.1", check="true"),
    Report(
        "faiss-cpu over faiss-gpu",
        "add faiss-gpu-cu12==1.14.1.post1",
        "add faiss-cpu",
        python("import faiss; faiss.StandardGpuResources"),
        says="faiss-cpu,has overwritten",
    ),
    Report(
        "JAX's plug-in and jaxlib of two versions",
        JAX,
        "add --no-deps jax-cuda12-plugin==0.10.1",
        python("from jaxlib import gpu_solver; assert gpu_solver._cusolver"),
        says="jax-cuda12-plugin==0.10.2",
    ),
    Report(
        "conda's torch, with a cuload from elsewhere",
        CONDA_TORCH,
        check=python("import torch"),
        python="conda",
    ),
    Report(
        "conda's torch with pip's torchvision",
        CONDA_TORCH.replace("3.11", "3.10"),
        "add --no-deps torchvision==0.20.1",
        python(
            "import importlib.util as u; u.find_spec('torchvision') and __import__('torchvision')"
        ),
        says="torchvision: it is built for,uninstall -y torchvision && micromamba install",
        python="conda",
    ),
    Report(
        "torch 2.1 with NumPy 2",
        "add torch==2.1.2 'numpy<2' 'setuptools<80'",
        "add numpy==2.0.2",
        python("import torch; torch.zeros(1).numpy()"),
        says="another major of NumPy,numpy<2",
        source="https://github.com/pytorch/pytorch/issues/132179",
    ),
    Report(
        "CuPy for CUDA 11 over CuPy for CUDA 12",
        f"add cupy-cuda12x==13.6.0; {CUPY_LIBRARIES}",
        "add cupy-cuda11x==13.6.0",
        python("import cupy; cupy.cuda.nvrtc.getVersion()"),
        says="cupy-cuda11x, which has overwritten",
    ),
    Report(
        "CuPy 14 with NumPy 1",
        "add 'cupy-cuda12x[ctk]==14.3.0'",
        "add --no-deps numpy==1.26.4",
        python("import cupy"),
        says="numpy>=2",
        source="https://github.com/lllyasviel/Fooocus/issues/4167",
    ),
    Report(
        "spconv's CPU build over CUDA's",
        "add spconv-cu120==2.3.6 'numpy<2' setuptools nvidia-cuda-{runtime,nvrtc}-cu12==12.1.105; "
        + WHEELS_ON_PATH,
        "add spconv==2.3.6",
        python("from spconv.cppconstants import CPU_ONLY_BUILD as c; assert not c"),
        says="has overwritten that of spconv-cu120",
        source="https://github.com/open-mmlab/mmdetection3d/issues/2061",
    ),
    Report(
        "bitsandbytes with no file for torch's CUDA",
        "add torch==2.9.1 numpy packaging bitsandbytes==0.47.0",
        "add --no-deps bitsandbytes==0.45.1",
        "ls $SITE/bitsandbytes/libbitsandbytes_cuda128.so",
        says="libbitsandbytes_cuda128.so",
        source="https://github.com/bitsandbytes-foundation/bitsandbytes/issues/1703",
    ),
    Report(
        "TensorFlow over torch for CUDA 13",
        "add torch==2.16.0 numpy",
        TENSORFLOW,
        python(
            "import torch; torch.backends.cudnn.version(); "
            "assert 'nvidia/cusparse/' not in open('/proc/self/maps').read()"
        ),
        says="cannot share an environment with tensorflow",
    ),
    Report(
        "TensorFlow beside torch 2.4, with its cuDNN",
        TENSORFLOW,
        f"{TORCH_2_4}; add --no-deps nvidia-cudnn-cu12==9.1.0.70",
        says="tensorflow: it cannot share an environment with torch",
    ),
    Report(
        "CTranslate2 for cuDNN 8 beside torch 2.4",
        TORCH_2_4,
        "add ctranslate2==4.4.0",
        says="ctranslate2: it cannot share an environment with torch,ctranslate2==4.6.3",
    ),
    Report(
        "ONNX Runtime for CUDA 11 beside torch 2.4",
        f"{TORCH_2_4} onnxruntime-gpu==1.20.2; {WHEELS_ON_PATH}",
        f"add onnxruntime-gpu==1.18.1 'numpy<2'; {WHEELS_OFF_PATH}",
        loads_provider() + "; " + python("import torch; torch.backends.cudnn.version()"),
        says="==1.21.1",
    ),
    Report(
        "jaxlib is newer than jax",
        JAX,
        "add --no-deps jax==0.10.1",
        python("import jax"),
        says="jax==0.10.2",
    ),
    Report(
        "RMM with cuda-python 12.6.1",
        "add rmm-cu12==24.12.1 nvidia-cuda-runtime-cu12==12.8.90",
        "add --no-deps cuda-python==12.6.1",
        python("import rmm"),
        says="rmm-cu12",
    ),
    Report(
        "JAX with an ml_dtypes that lacks its types",
        JAX,
        "add --no-deps ml_dtypes==0.4.1",
        python("import jax"),
        says="requires ml-dtypes>=",
    ),
    Report(
        "bitsandbytes with a stale BNB_CUDA_VERSION",
        "add torch==2.9.1 numpy packaging bitsandbytes==0.47.0",
        "export BNB_CUDA_VERSION=110",
        "ls $SITE/bitsandbytes/libbitsandbytes_cuda${BNB_CUDA_VERSION:-128}.so",
        says="fix: unset BNB_CUDA_VERSION",
    ),
    Report(
        "an older jaxlib under JAX's plug-in",
        "add 'jax[cuda12]==0.6.2'",
        "add 'jax[cpu]==0.4.28'",
        python("import jax, jax_plugins.xla_cuda12 as plugin; plugin.initialize()"),
        says="jaxlib is 0.4.28",
    ),
    Report(
        "torchaudio for another CUDA than torch",
        "add torch==2.10.0 numpy torchaudio==2.10.0",
        "add --no-deps torchaudio==2.11.0",
        python("import torch, torchaudio"),
        says="torchaudio==2.10.0",
    ),
    Report(
        "xFormers has no build for torch's CUDA",
        "add torch==2.10.0 numpy xformers==0.0.35",
        "remove torch $(uv -q pip freeze | grep ^nvidia | cut -d= -f1); add torch==2.11.0",
        python("import xformers._cpp_lib as c; assert not c._cpp_library_load_exception"),
        says="torch==2.10.0",
    ),
    Report(
        "cuEquivariance, which does not require its torch",
        "add torch==2.13.0 numpy cuequivariance-ops-torch-cu13==0.10.0",
        "remove cuequivariance-ops-cu13",
        python("import torch, cuequivariance_ops_torch"),
        says="cuequivariance-ops-cu13==0.10.0",
    ),
    Report(
        "torchaudio for a later torch than one that data/ lacks",
        "add torch==2.7.0 numpy torchaudio==2.7.0",
        "add --no-deps torchaudio==2.10.0",
        python("import torchaudio"),
        says="torchaudio==2.7.0",
    ),
    Report(
        "cuDF without its C++ package",
        "add pylibcudf-cu12==25.10.0 nvidia-cuda-runtime-cu12 nvidia-cuda-nvrtc-cu12",
        "remove libcudf-cu12",
        python("import pylibcudf"),
        says="libcudf-cu12==25.10",
    ),
    Report(
        "conda's torchvision with pip's torch",
        CONDA_TORCH.replace("3.11", "3.10") + " 'torchvision=*=cuda*'",
        "python -m pip -q install torch==2.4.1",
        python("import torchvision"),
        says="built for conda's torch",
        python="conda",
    ),
    Report(
        "RAPIDS' Python and C++ packages of two releases",
        "add pylibcudf-cu12==25.10.0 nvidia-cuda-runtime-cu12 nvidia-cuda-nvrtc-cu12",
        "add --no-deps libcudf-cu12==25.8.0",
        python("import pylibcudf"),
        says="libcudf-cu12",
    ),
    Report(
        "JAX 0.4.35 with an nvcc wheel that has no __init__.py",
        "add 'jax[cuda12]==0.4.35' 'nvidia-cuda-nvcc-cu12<12.9'",
        "add nvidia-cuda-nvcc-cu12==12.9.86",
        python("import jax"),
        says="nvidia/cuda_nvcc,no __init__.py",
    ),
    Report(
        "Transformer Engine without its wheel for CUDA",
        "add --no-deps transformer-engine==2.5.0 transformer-engine-cu12==2.5.0; "
        "add importlib-metadata packaging pydantic nvidia-cudnn-cu12 nvidia-cublas-cu12 "
        "nvidia-cuda-runtime-cu12 nvidia-cuda-nvrtc-cu12 nvidia-curand-cu12; " + WHEELS_ON_PATH,
        "remove transformer-engine-cu12",
        python("import transformer_engine"),
        says="transformer-engine-cu12==2.5.0",
    ),
    Report(
        "torch's wheel for another Python",
        "add torch==2.9.1 numpy",
        "remove torch; add --no-deps --python-version 3.12 --target $SITE torch==2.9.1",
        python("import torch"),
        says="built for Python 3.12",
        source="https://github.com/pytorch/pytorch/issues/574",
    ),
    Report(
        "vLLM 0.8.5, which brings a CuPy through Ray, after torch was upgraded",
        "add --exclude-newer 2025-05-15 vllm==0.8.5.post1 setuptools",
        "add torch==2.8.0 torchvision==0.23.0 torchaudio==2.8.0",
        python("import torch, vllm._C"),
        says="it is built for torch 2.6.0,only ray[cgraph] asks for it",
        source="https://github.com/vllm-project/vllm/issues/20361",
    ),
    Report(
        "conda has chosen XGBoost for the CPU",
        "CONDA_OVERRIDE_CUDA=11.8 create python=3.11 {py-,lib}'xgboost=2.0.3=cuda*'",
        "micromamba install -y -q -p $PREFIX -c conda-forge {py-,lib}'xgboost=2.0.3=cpu*'",
        python("import xgboost; assert xgboost.build_info()['USE_CUDA']"),
        says="this build has no CUDA",
        python="conda",
        source="https://github.com/dmlc/xgboost/issues/5447",
    ),
    Report(
        "MLX with no back end",
        "add --exclude-newer 2025-08-31 'mlx[cuda]==0.28.0'",
        "remove mlx-cuda $(uv -q pip freeze | grep ^nvidia | cut -d= -f1)",
        # Past its libraries, the import needs a real GPU.
        f"{python('import mlx.core')} 2>&1 | grep cudaMallocManaged",
        says="its code for CUDA is in mlx-cuda==0.28.0",
        source="https://github.com/ml-explore/mlx/issues/2500",
    ),
    Report(
        "spaCy with no CuPy",
        f"add spacy==3.8.7 click cupy-cuda12x==13.6.0; {CUPY_LIBRARIES}",
        "remove cupy-cuda12x",
        # Past CuPy's import, it needs a real GPU.
        f"{python('import spacy; spacy.require_gpu()')} 2>&1 | grep 'No GPU devices'",
        says="its extra cuda12x",
        options="--for spacy",
        source="https://github.com/explosion/spaCy/issues/5778",
    ),
    Report(
        "Open3D's operators with another torch",
        "add --exclude-newer 2025-06-01 open3d==0.19.0 torch==2.2.2 'numpy<2'",
        "add torch==2.5.1",
        python("import ctypes, torch; ctypes.CDLL('$SITE/open3d/cpu/open3d_torch_ops.so')"),
        says="its optional part for torch",
        only_warns=True,
    ),
    Report(
        "FlashAttention's wheel, which has no release for this torch",
        "add torch==2.3.0 'numpy<2' setuptools vllm-flash-attn==2.5.9",
        "add torch==2.2.0",
        python("import vllm_flash_attn"),
        says="it is built for torch 2.3.0",
    ),
    Report(
        "DGL's CPU build beside torch for CUDA",
        "CONDA_OVERRIDE_CUDA=12.9 create python=3.9 'pytorch=1.9.1=cuda111*' 'numpy<1.24' "
        "'setuptools<70' 'mkl<2024.1'; cd $PREFIX; export DGLBACKEND=pytorch; "
        "add dgl-cu111==0.6.1 'scipy<1.11' 'numpy<1.24' 'networkx<3'",
        "remove dgl-cu111; add dgl==0.6.1",
        python(
            "import torch, dgl; from dgl._ffi.function import list_global_func_names as f; "
            "assert 'device_api.gpu' in f()"
        ),
        says="dgl: this build has no CUDA",
        options="--for dgl",
        python="conda",
        by_hand="remove dgl; add dgl-cu111==0.6.1",
        source="https://github.com/THUDM/GraphMAE/issues/9",
    ),
    Report(
        "conda has chosen GROMACS without CUDA",
        "create 'gromacs=2026.3=nompi_cuda*'",
        "micromamba install -y -q -p $PREFIX -c conda-forge 'gromacs=2026.3=nompi_h*'; "
        "export CONDA_OVERRIDE_CUDA=12.9",
        "gmx --version | grep 'GPU support.*CUDA'",
        says="gromacs: this build has no CUDA",
        options="--for $PREFIX/bin/gmx",
        python="conda",
        source="https://github.com/keisuke-yanagisawa/exprorer_msmd/issues/49",
    ),
    Report(
        "spconv with a second, older cumm",
        "add torch==1.13.1 'numpy<2' setuptools spconv-cu117==2.3.6",
        "add --no-deps cumm-cu113==0.2.9",
        python("import spconv.pytorch"),
        says="cumm-cu113,has overwritten that of cumm-cu117",
        python="3.10",
        source="https://github.com/traveller59/spconv/issues/508",
    ),
    Report(
        "JAX with JAX_PLATFORMS=gpu",
        "add --exclude-newer 2024-12-09 'jax[cuda12]==0.4.36'",
        "export JAX_PLATFORMS=gpu",
        python(
            "import jax; from jax._src import xla_bridge as b; "
            "named = b.expand_platform_alias(jax.config.jax_platforms or 'cpu'); "
            "[b._init_backend(p) for p in named if p != 'cuda']"
        ),
        says="unset JAX_PLATFORMS",
        source="https://github.com/jax-ml/jax/issues/25315",
    ),
    Report(
        "a torch in the user's site hides the environment's from torchaudio",
        "create python=3.10; cd $PREFIX; add torch==1.13.1 torchaudio==0.13.1 'numpy<2'; "
        "export PYTHONUSERBASE=$PWD/home/.local",
        "add --target $PYTHONUSERBASE/lib/python3.10/site-packages torch==2.0.1",
        python("import torchaudio"),
        says="it takes torch from,.local",
        python="conda",
        source="https://github.com/k2-fsa/icefall/issues/1283",
    ),
    Report(
        "conda's Faiss for the CPU",
        "export CONDA_OVERRIDE_CUDA=12.9; create python=3.11 'faiss=1.10.0=cuda129*' 'mkl<2026'",
        "micromamba install -y -q -p $PREFIX -c conda-forge 'faiss=1.10.0=cpu*' "
        "'libfaiss=1.10.0=cpu*' 'mkl<2026'",
        python("import faiss; faiss.StandardGpuResources"),
        says="faiss: this build has no CUDA",
        options="--for faiss",
        python="conda",
        source="https://github.com/facebookresearch/deepcluster/issues/56",
    ),
    Report(
        "DGL for CUDA 11 with no cuSPARSE",
        "add torch==1.13.1 dgl-cu111==0.6.1 'scipy<1.11' 'numpy<1.24' 'networkx<3' "
        "nvidia-cusparse-cu11==11.7.4.91 nvidia-curand-cu11==10.2.10.91; "
        f"SITE=$PWD/lib/python3.9/site-packages; {WHEELS_ON_PATH}; export DGLBACKEND=pytorch",
        "remove nvidia-cusparse-cu11",
        python("import torch, dgl"),
        says="dgl-cu111: it needs cuSPARSE",
        python="3.9",
        source="https://github.com/yazdanimehdi/FragXsiteDTI/issues/1",
    ),
    Report(
        "conda has chosen jaxlib's CPU build",
        "export CONDA_OVERRIDE_CUDA=12.9; create python=3.12 jax=0.10.2 'jaxlib=0.10.2=cuda129*'",
        "micromamba install -y -q -p $PREFIX -c conda-forge 'jaxlib=0.10.2=cpu*'",
        python("import jax_plugins.xla_cuda12"),
        says="jaxlib=*=*cuda*",
        python="conda",
        by_hand="micromamba install -y -q -p $PREFIX -c conda-forge 'jaxlib=0.10.2=cuda129*'",
        source="https://github.com/jax-ml/jax/issues/14606",
    ),
    Report(
        "spconv with NumPy 2",
        "add torch==2.5.1 spconv-cu120==2.3.6 'numpy<2' setuptools",
        "add numpy==2.2.3",
        python("import numpy, cumm.tensorview as tv; tv.from_numpy(numpy.ones(4, 'f')).clone()"),
        says="is built for NumPy 1",
        only_warns=True,
        python="3.10",
    ),
    Report(
        "CuPy 7, whose modules lie elsewhere, with no cuBLAS",
        "add cupy-cuda101==7.5.0 fastrlock==0.8.2 'numpy<1.20' setuptools; "
        "micromamba create -y -q -p $PWD/cuda -c conda-forge --no-deps cudatoolkit=10.1; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/cuda/lib STANDIN_ARCH=75",
        "mkdir .away; mv cuda/lib/libcublas* .away",
        python("import cupy"),
        says="cupy: it needs cuBLAS",
        python="3.8",
        by_hand="mv .away/* cuda/lib",
        source="https://github.com/cupy/cupy/issues/3368",
    ),
    Report(
        "vLLM 0.7.2 with pynvml 11 in place of NVIDIA's bindings",
        "add --exclude-newer 2025-02-15 vllm==0.7.2 setuptools",
        "add pynvml==11.5.3",
        python("from vllm.platforms import current_platform as p; assert p.is_cuda()"),
        says="vllm: ,pynvml",
        by_hand="remove pynvml",
    ),
    Report(
        "TensorFlow 1.15, whose files lie elsewhere, with CUDA 10.1 in place of 10.0",
        "export STANDIN_ARCH=70 CONDA_OVERRIDE_CUDA=10.2; "
        "create python=3.7 pip cudatoolkit=10.0 cudnn=7.6; "
        "python -m pip -q install tensorflow-gpu==1.15.5 'protobuf<3.21'",
        "micromamba install -y -q -p $PREFIX -c conda-forge cudatoolkit=10.1",
        python("import tensorflow as t; assert t.config.experimental.list_physical_devices('GPU')"),
        says="libcudart.so.10.0",
        python="conda",
        by_hand="micromamba install -y -q -p $PREFIX -c conda-forge cudatoolkit=10.0",
    ),
    Report(
        "Paddle 3 for the CPU has NVIDIA's wheels on its run path",
        "add paddlepaddle-gpu==2.6.2 setuptools; "
        "micromamba create -y -q -p $PWD/cuda -c conda-forge --no-deps cudatoolkit=11.8 cudnn=8; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/cuda/lib",
        "remove paddlepaddle-gpu; add paddlepaddle==3.0.0",
        python("import paddle; assert paddle.is_compiled_with_cuda()"),
        says="this build has no CUDA",
        by_hand="remove paddlepaddle; add paddlepaddle-gpu==2.6.2",
    ),
    Report(
        "k2 with an older torch, of another CUDA",
        "add torch==1.13.1 'numpy<2' setuptools k2==1.23.4; export STANDIN_ARCH=75",
        "add torch==1.12.1",
        python("import torch, k2"),
        says="it is built for torch 1.13.1",
        python="3.10",
        source="https://github.com/k2-fsa/k2/issues/409",
    ),
]
