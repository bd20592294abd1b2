"""Reported environments in which a library is missing, out of reach or the wrong one."""

from reports import Report
from snippets import (
    CUPY_LIBRARIES,
    JAX,
    ORT_SESSION,
    OWN_SYSTEM,
    TENSORFLOW,
    TORCH_2_4,
    WHEELS_OFF_PATH,
    WHEELS_ON_PATH,
    in_ld_cache,
    loads_provider,
    python,
)

PADDLE = (
    "add paddlepaddle-gpu==2.6.2 setuptools nvidia-cudnn-cu11==8.9.6.50; cd $SITE/nvidia; "
    "ln -s libcudnn.so.8 cudnn/lib/libcudnn.so; ln -s libcublas.so.11 cublas/lib/libcublas.so; "
    + WHEELS_ON_PATH
)
PADDLE_FINDS_LIBRARIES = python(
    "import ctypes, paddle; assert paddle.device.get_cudnn_version(); "
    "assert ctypes.CDLL('$SITE/paddle/libs/libphi.so')._ZN3phi7dynload18GetCublasDsoHandleEv()"
)

LIBRARIES = [
    Report(
        "ONNX Runtime after torch, with a newer cuDNN in ld.so.cache",
        f"{TORCH_2_4} onnxruntime-gpu==1.20.2; " + in_ld_cache("$SITE/nvidia/*/lib"),
        "add --no-deps --target newer nvidia-cudnn-cu12==9.10.2.21; umount /etc/ld.so.cache; "
        + in_ld_cache("$PWD/newer/nvidia/cudnn/lib $(ls -d $SITE/nvidia/*/lib | grep -v cudnn)"),
        loads_provider() + "; " + loads_provider("import torch; torch.backends.cudnn.version(); "),
        says="onnxruntime: it works alone,if torch is imported first",
    ),
    Report(
        "ONNX Runtime with its wheels off the path",
        f"{TORCH_2_4} onnxruntime-gpu==1.20.2; {WHEELS_ON_PATH}",
        WHEELS_OFF_PATH,
        loads_provider(),
        says="fix: cuload run --for onnxruntime",
    ),
    Report(
        "CTranslate2, which no longer imports torch",
        f"{TORCH_2_4} ctranslate2==4.9.5; {WHEELS_ON_PATH}",
        WHEELS_OFF_PATH,
        python("import ctranslate2, ctypes; ctypes.CDLL('libcublas.so.12')"),
        says="it needs cuBLAS,import torch before ctranslate2",
    ),
    Report(
        "torch 2.6 with each wheel in its own directory",
        "add torch==2.6.0 numpy setuptools",
        "for wheel in $(uv -q pip freeze | grep ^nvidia); do "
        "remove ${wheel%==*}; add --no-deps --target pex/${wheel%==*} $wheel; done; "
        "export PYTHONPATH=$(ls -d $PWD/pex/* | paste -sd:)",
        python("import torch"),
        says="cuSPARSELt",
    ),
    Report(
        "JAX with cudart 12.0",
        JAX,
        "add --no-deps nvidia-cuda-runtime-cu12==12.0.146",
        python("import jax, jax_plugins.xla_cuda12 as plugin; plugin.initialize()"),
        says="Outdated CUDA installation,nvidia-cuda-runtime-cu12>=",
    ),
    Report(
        "TensorFlow's wheels without NVRTC's file",
        TENSORFLOW,
        "rm $SITE/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
        "test -e $SITE/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
        says="libnvrtc.so.12,damaged",
    ),
    Report(
        "TensorFlow with no NCCL but CUDA 13's",
        f"{TENSORFLOW}; remove nvidia-nccl-cu12; add --no-deps --target system nvidia-nccl-cu13; "
        + in_ld_cache("$PWD/system/nvidia/nccl/lib"),
        check=python("import tensorflow as t; assert t.config.list_physical_devices('GPU')"),
    ),
    Report(
        "TensorFlow 2.13, which names no library",
        "add tensorflow==2.13.1 nvidia-cudnn-cu11==8.9.6.50 "
        f"nvidia-{{cuda-runtime,cufft,curand,cusolver,cusparse}}-cu11; {WHEELS_ON_PATH}",
        "remove nvidia-cudnn-cu11",
        python("import tensorflow as t; assert t.config.list_physical_devices('GPU')"),
        says="CUDA 11,nvidia-cudnn-cu11==8.*",
    ),
    Report(
        "sgl-kernel with no libnuma",
        "add torch==2.9.1 numpy sgl-kernel==0.3.21; export STANDIN_ARCH=90; "
        # That file links a function which the stand-in driver has to lack.
        "rm $SITE/sgl_kernel/spatial_ops*; sed -i /spatial_ops/d $SITE/sgl_kernel-*/RECORD; "
        "micromamba create -y -q -p $PWD/numa -c conda-forge --no-deps libnuma; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/numa/lib",
        f"rm -r numa; {OWN_SYSTEM}; dpkg -r --force-depends libnuma1",
        python("import sgl_kernel"),
        says="libnuma.so.1",
    ),
    Report(
        "ONNX Runtime without the file that its providers share",
        f"{TORCH_2_4} onnxruntime-gpu==1.20.2; {WHEELS_ON_PATH}",
        "rm $SITE/onnxruntime/capi/libonnxruntime_providers_shared.so",
        loads_provider(),
        says="libonnxruntime_providers_shared.so is missing",
        source="https://github.com/boom-astro/boom/issues/214",
    ),
    Report(
        "torchcodec with FFmpeg and no NPP",
        "add torch==2.11.0 numpy torchcodec==0.11.0; add --no-deps --target npp 'nvidia-npp<14'; "
        "micromamba create -y -q -p $PWD/ffmpeg -c conda-forge ffmpeg=6.1; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/ffmpeg/lib:$PWD/npp/nvidia/cu13/lib",
        "rm -r npp",
        python("import torchcodec.decoders"),
        says="it needs NPP,then: cuload run",
        source="https://github.com/meta-pytorch/torchcodec/issues/1437",
    ),
    Report(
        "TensorFlow 2.15 with CUDA 11's cuDNN and NVRTC",
        "add 'tensorflow[and-cuda]==2.15.1'",
        "add nvidia-cudnn-cu11==8.7.0.84; add --target old nvidia-cuda-nvrtc-cu11; "
        "cd old/nvidia/cuda_nvrtc/lib; ln -s libnvrtc.so.11.2 libnvrtc.so; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD",
        python(
            "import ctypes, tensorflow; tensorflow.config.list_physical_devices(); "
            "assert ctypes.CDLL('libcudnn.so.8').cudnnGetVersion() >= 8900"
        ),
        says="libcudnn.so.8 is built for CUDA 11",
        python="3.10",
        source="https://github.com/bmaltais/kohya_ss/issues/2787",
    ),
    Report(
        "PaddlePaddle with no CUDA library",
        PADDLE,
        "rm $SITE/nvidia/*/lib/*.so; remove nvidia-{cudnn,cublas}-cu11; " + WHEELS_OFF_PATH,
        PADDLE_FINDS_LIBRARIES,
        says="cuDNN,cuBLAS,libcudnn.so",
    ),
    Report(
        "TensorRT 8.5 without its builder resource",
        "add --no-deps tensorrt==8.5.3.1 nvidia-cudnn-cu11==8.9.6.50 "
        "nvidia-{cublas,cuda-runtime,cuda-nvrtc}-cu11",
        "rm $SITE/tensorrt/libnvinfer_builder_resource*",
        "python -c 'import tensorrt'; ls $SITE/tensorrt/libnvinfer_builder_resource*",
        says="libnvinfer_builder_resource",
        python="3.10",
    ),
    Report(
        "TensorFlow 2.13 with an older cuDNN 8 than its own",
        "add tensorflow==2.13.1 nvidia-cudnn-cu11==8.6.0.163 "
        f"nvidia-{{cuda-runtime,cufft,curand,cusolver,cusparse}}-cu11; {WHEELS_ON_PATH}",
        "add nvidia-cudnn-cu11==8.5.0.96",
        python(
            "import ctypes, tensorflow; tensorflow.config.list_physical_devices(); "
            "assert ctypes.CDLL('libcudnn.so.8').cudnnGetVersion() >= 8600"
        ),
        says=">=8.6",
    ),
    Report(
        "cuDNN 8.7 opens NVRTC as libnvrtc.so",
        "add torch==2.0.1 'numpy<2'; add --no-deps nvidia-cudnn-cu11==8.7.0.84; "
        f"ln -s libnvrtc.so.11.2 $SITE/nvidia/cuda_nvrtc/lib/libnvrtc.so; {WHEELS_ON_PATH}",
        f"rm $SITE/nvidia/cuda_nvrtc/lib/libnvrtc.so; {WHEELS_OFF_PATH}",
        python("import torch, ctypes; ctypes.CDLL('libcudnn.so.8').cudnnCnnInferVersionCheck()"),
        says="libnvrtc.so",
    ),
    Report(
        "CuPy for CUDA 12 beside CUDA 13's NVRTC",
        "add 'cupy-cuda12x[ctk]==14.3.0'",
        "add nvidia-cuda-nvrtc",
        python("from cupy.cuda import nvrtc; assert nvrtc.getVersion()[0] == 12"),
        says="uninstall",
    ),
    Report(
        "ONNX Runtime with no library at all",
        f"add 'onnxruntime-gpu[cuda,cudnn]==1.32.0'; {WHEELS_ON_PATH}",
        f"remove $(uv -q pip freeze | grep ^nvidia | cut -d= -f1); {WHEELS_OFF_PATH}",
        loads_provider(),
        says="cuDNN",
    ),
    Report(
        "cuDNN 8.5 opens the driver as libcuda.so",
        "add torch==1.13.1 'numpy<2'; cp -r $LD_LIBRARY_PATH driver; "
        "export LD_LIBRARY_PATH=$PWD/driver; ln -sf libcuda.so.1 driver/libcuda.so",
        "rm driver/libcuda.so",
        python("import torch, ctypes; ctypes.CDLL('libcudnn.so.8').cudnnCnnInferVersionCheck()"),
        says="opens the driver as libcuda.so",
        python="3.10",
    ),
    Report(
        "TensorFlow with an old cuDNN in a directory on the loader's path",
        "add 'tensorflow[and-cuda]==2.20.0'; remove nvidia-cudnn-cu12; "
        "add --no-deps --target cuda nvidia-cudnn-cu12==9.10.2.21; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/cuda/nvidia/cudnn/lib",
        "rm -r cuda; add --no-deps --target cuda nvidia-cudnn-cu12==9.1.0.70",
        python(
            "import ctypes, tensorflow; tensorflow.config.list_physical_devices(); "
            "assert ctypes.CDLL('libcudnn.so.9').cudnnGetVersion() >= 90300"
        ),
        says="9.1.0",
    ),
    Report(
        "JAX 0.6.1's cuSOLVER needs a newer cuBLAS than it allows",
        "add 'jax[cuda12]==0.6.1' nvidia-cusolver-cu12==11.7.3.90",
        "add nvidia-cusolver-cu12==11.7.5.82",
        python("import ctypes; ctypes.CDLL('$SITE/nvidia/cusolver/lib/libcusolver.so.11')"),
        says="cublasSetEnvironmentMode",
    ),
    Report(
        "torch's library on a noexec mount",
        "add torch==2.9.1 numpy",
        "mount --bind $SITE/nvidia $SITE/nvidia; mount -o remount,bind,noexec $SITE/nvidia",
        python("import torch"),
        says="mounted noexec",
        by_hand="mount -o remount,bind,exec $SITE/nvidia",
    ),
    Report(
        "ONNX Runtime 1.15, whose provider links no library by name",
        "add onnxruntime-gpu==1.15.1 'numpy<2' nvidia-cudnn-cu11==8.9.6.50 "
        f"nvidia-{{cuda-runtime,cufft,curand}}-cu11; {WHEELS_ON_PATH}",
        "remove nvidia-cudnn-cu11 nvidia-cufft-cu11",
        loads_provider(),
        says="cuFFT,nvidia-cudnn-cu11==8.*",
    ),
    Report(
        "JAX 0.4.28 with cuDNN 9",
        "add 'jax[cuda12]==0.4.28' 'numpy<2' 'scipy<1.14'",
        "add nvidia-cudnn-cu12==9.10.2.21",
        python("import jax; from jax_cuda12_plugin import _versions as v; v.cudnn_get_version()"),
        says="libcudnn.so.8",
    ),
    Report(
        "CuPy 13 with its libraries only on its own run path",
        "add cupy-cuda12x==13.0.0 'numpy<2'; add --target cuda nvidia-{cuda-nvrtc,cuda-runtime,"
        "cublas,cufft,curand,cusparse,cusolver}-cu12; libs=$(printf ':%s' $PWD/cuda/nvidia/*/lib); "
        "for file in $(find $SITE/cupy* -name '*.cpython*.so'); do "
        "patchelf --add-rpath ${libs#:} $file --output new; mv new $file; done; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH$libs",
        WHEELS_OFF_PATH,
        python("from cupy.cuda import nvrtc; nvrtc.getVersion()"),
        says="NVRTC",
    ),
    Report(
        "conda's OpenMM with a stale OPENMM_PLUGIN_DIR",
        "CONDA_OVERRIDE_CUDA=12.9 create python=3.11 openmm=8.2 cuda-version=12.6",
        "export OPENMM_PLUGIN_DIR=$PREFIX/gone",
        python("import openmm; openmm.Platform.getPlatformByName('CUDA')"),
        says="fix: unset OPENMM_PLUGIN_DIR",
        python="conda",
    ),
    Report(
        "torch's cuDNN would take a part from the machine's",
        "add torch==2.12.0 numpy",
        "add --no-deps --target cuda 'nvidia-cudnn-cu12>=9.22'; "
        + in_ld_cache("$PWD/cuda/nvidia/*/lib"),
        says="libcudnn_engines_tensor_ir.so.9",
        by_hand="umount /etc/ld.so.cache",
        source="https://github.com/pytorch/pytorch/issues/187824",
    ),
    Report(
        "conda's CuPy 14 in an environment that is not activated",
        "CONDA_OVERRIDE_CUDA=13.2 create python=3.11 cupy=14.0.1",
        "unset CONDA_PREFIX",
        python("import cupy"),
        python="conda",
    ),
    *(
        Report(
            f"PaddlePaddle with no link lib{name}.so",
            PADDLE,
            f"rm $SITE/nvidia/{name}/lib/lib{name}.so",
            PADDLE_FINDS_LIBRARIES,
            says="fix: ln -s",
        )
        for name in ("cudnn", "cublas")
    ),
    Report(
        "OpenMM without cuFFT, beside CUDA 12.4's other wheels",
        "add openmm==8.2.0 openmm-cuda-12==8.2.0 nvidia-cufft-cu12==11.2.1.3 "
        "nvidia-cuda-nvrtc-cu12==12.4.127 nvidia-cuda-runtime-cu12==12.4.127 "
        f"nvidia-nvjitlink-cu12==12.4.127; {WHEELS_ON_PATH}",
        "remove nvidia-cufft-cu12",
        python("import openmm; openmm.Platform.getPlatformByName('CUDA')"),
        says="cuda-toolkit[cufft]==12.4.*",
        source="https://github.com/openmm/openmm/issues/2292",
    ),
    Report(
        "Transformer Engine's wheel for CUDA 12 links CUDA 13",
        "add --no-deps transformer-engine==2.5.0 transformer-engine-cu12==2.5.0; "
        "add importlib-metadata packaging pydantic nvidia-cudnn-cu12==9.10.2.21 "
        "nvidia-cuda-nvrtc-cu12 nvidia-cuda-runtime-cu12 nvidia-curand-cu12; " + WHEELS_ON_PATH,
        "add --no-deps transformer-engine==2.6.0 transformer-engine-cu12==2.6.0",
        python("import transformer_engine"),
        says="for CUDA 13,cuload run",
        source="https://github.com/NVIDIA/TransformerEngine/issues/2040",
    ),
    Report(
        "CuPy 13.4 passes over an older wheel of cuTENSOR",
        f"{CUPY_LIBRARIES}; add cupy-cuda12x==13.3.0 cutensor-cu12==2.0.2",
        "add cupy-cuda12x==13.4.0",
        python("import cupy.cuda.cutensor, cupyx.cutensor"),
        says="needs libcutensor.so.2,cutensor/lib",
        only_warns=True,
        source="https://github.com/cupy/cupy/issues/9017",
    ),
    Report(
        "gpu4pyscf opens libcusolver.so, which has no link",
        f"add --exclude-newer 2025-01-17 gpu4pyscf-cuda12x==1.3.0; {CUPY_LIBRARIES}; "
        "ln -s libcusolver.so.11 $SITE/nvidia/cusolver/lib/libcusolver.so",
        "rm $SITE/nvidia/cusolver/lib/libcusolver.so",
        # Past its libraries, the import needs a real GPU.
        f"{python('import gpu4pyscf')} 2>&1 | grep CUDARuntimeError",
        says="It asks for libcusolver.so,fix: ln -s",
        source="https://github.com/pyscf/gpu4pyscf/issues/308",
    ),
    Report(
        "CTranslate2 4.5 bundles the front of cuDNN 9, and the machine has cuDNN 8",
        "add ctranslate2==4.4.0 'setuptools<80'; "
        "add --target old nvidia-cudnn-cu12==8.9.7.29; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH$(printf ':%s' $PWD/old/nvidia/*/lib)",
        "add ctranslate2==4.5.0",
        python(
            "import ctranslate2, ctypes as c, glob; "
            "front = c.CDLL(glob.glob('$SITE/ctranslate2.libs/libcudnn*')[0]); "
            "assert front.cudnnCreateTensorDescriptor(c.byref(c.c_void_p())) == 0"
        ),
        says="It asks for libcudnn.so.9",
        source="https://github.com/jhj0517/Whisper-WebUI/issues/346",
    ),
    Report(
        "ONNX Runtime does not reach TensorRT's wheel",
        "add onnxruntime-gpu==1.14.1 'numpy<2' nvidia-cudnn-cu11==8.9.6.50 "
        "nvidia-{cublas,cuda-runtime,cufft,curand}-cu11; add --no-deps tensorrt==8.5.3.1; "
        f"{WHEELS_ON_PATH}; export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$SITE/tensorrt",
        "export LD_LIBRARY_PATH=${LD_LIBRARY_PATH%:*}",
        f"LD_DEBUG=files {python(ORT_SESSION.replace('CUDAExec', 'TensorrtExec'))} 2>&1 | "
        "grep -a 'calling init: .*providers_tensorrt'",
        says="needs libnvinfer.so.8,which has it",
        python="3.10",
        only_warns=True,
        source="https://github.com/microsoft/onnxruntime/issues/13501",
    ),
    Report(
        "paddlepaddle over paddlepaddle-gpu",
        PADDLE,
        "add paddlepaddle==2.6.2",
        python("import paddle; assert paddle.is_compiled_with_cuda()"),
        says="which has overwritten that of paddlepaddle-gpu",
        source="https://github.com/PaddlePaddle/PaddleClas/issues/268",
    ),
    Report("DALI, which has three names for nvImageCodec", "add nvidia-dali-cuda120==2.4.0"),
    Report("cuVS, whose libraries are loaded on request", "add cuvs-cu12==26.10.0"),
    Report("CuTe DSL, which is in a directory of a .pth file", "add nvidia-cutlass-dsl==4.9.0"),
    Report(
        "conda's Ollama, whose back end is cut short",
        "create 'ollama=0.17.0=cuda*'",
        "cd lib/ollama/cuda*; head -c 9000000 libggml-cuda.so > part; mv part libggml-cuda.so",
        "cd lib/ollama/cuda*; LD_LIBRARY_PATH=$LD_LIBRARY_PATH:. "
        "python3 -c \"import ctypes; ctypes.CDLL('./libggml-cuda.so')\"",
        says="libggml-cuda.so is truncated",
        options="--for $PREFIX/bin/ollama",
        python="conda",
        source="https://github.com/ollama/ollama/issues/9069",
    ),
    Report(
        "a script loads the machine's old NCCL before torch",
        "add torch==2.8.0 numpy; "
        "echo \"import ctypes.util as u, ctypes; u.find_library('nccl') and "
        "ctypes.CDLL('libnccl.so.2'); import torch\" > app.py",
        "add --no-deps --target parts nvidia-nccl-cu12==2.18.1; mv parts/nvidia/nccl/lib old; "
        f"rm -r parts; {in_ld_cache('$PWD/old')}",
        "python app.py",
        says="needs ncclMemFree",
        options="-- python app.py",
        source="https://github.com/rapidsai/cugraph/issues/4465",
    ),
    Report(
        "hashcat in an image with no NVRTC",
        f"{OWN_SYSTEM}\napt-get -q download hashcat hashcat-data libminizip1 libxxhash0 "
        "-o APT::Sandbox::User=root; for file in *.deb; do dpkg-deb -x $file root; done; "
        "cp -an root/usr/. /usr; export XDG_DATA_HOME=$PWD/data XDG_CACHE_HOME=$PWD/cache; "
        "add --target cuda nvidia-cuda-nvrtc-cu12; lib=$PWD/cuda/nvidia/cuda_nvrtc/lib; "
        "ln -s libnvrtc.so.12 $lib/libnvrtc.so; export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$lib",
        "mv cuda .away",
        # With CUDA it gets as far as a context, which the stand-in cannot make.
        "hashcat -I > log 2>&1 || true; grep -q cuCtxCreate log",
        says="it needs NVRTC",
        options="--for /usr/bin/hashcat",
        by_hand="mv .away cuda",
        source="https://github.com/dizcza/docker-hashcat/issues/6",
    ),
    Report(
        "cuDNN's front end finds the runtimes of CUDA 12 and 13",
        "add nvidia-cudnn-frontend==1.18.0 nvidia-{cuda-runtime,cuda-nvrtc,cudnn}-cu12; "
        + WHEELS_ON_PATH,
        "add --target cuda nvidia-cuda-runtime==13.0.96; "
        "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/cuda/nvidia/cu13/lib",
        python(
            "import cudnn; F = cudnn.data_type; g = cudnn.pygraph(io_data_type=F.HALF, "
            "intermediate_data_type=F.FLOAT, compute_data_type=F.FLOAT, handle=1); "
            "t = lambda: g.tensor(dim=[1, 1, 64, 64], stride=[4096, 4096, 64, 1]); "
            "o, _ = g.sdpa(q=t(), k=t(), v=t(), generate_stats=False); "
            "o.set_output(True).set_dim([1, 1, 64, 64]).set_stride([4096, 4096, 64, 1]); "
            "g.validate()"
        )
        + " 2> log || true; ! grep libcudart log",
        says="two CUDA runtimes",
        source="https://github.com/NVIDIA/cudnn-frontend/issues/211",
    ),
    Report(
        "RAFT and CuPy with an old nvJitLink",
        "add pylibraft-cu12==25.10.0 'cupy-cuda12x[ctk]==14.2.0'",
        "add nvidia-nvjitlink-cu12==12.1.105",
        python("import libraft, ctypes; libraft.load_library(); ctypes.CDLL('libraft.so')"),
        says="nvidia-nvjitlink-cu12",
        is_one_problem=True,
    ),
    Report(
        "bitsandbytes beside a torch that brings no cuSPARSE",
        "add torch==1.13.1 'numpy<2' bitsandbytes==0.43.1 nvidia-cusparse-cu11; " + WHEELS_ON_PATH,
        f"remove nvidia-cusparse-cu11; {WHEELS_OFF_PATH}",
        python(
            "import torch, ctypes; ctypes.CDLL('$SITE/bitsandbytes/libbitsandbytes_cuda117.so')"
        ),
        says="it needs cuSPARSE",
        python="3.10",
        source="https://github.com/bitsandbytes-foundation/bitsandbytes/issues/288",
    ),
    Report(
        "cuBLASLt 11 opens the libnvrtc.so of a toolkit for CUDA 12",
        f"add implicit==0.7.2 nvidia-{{cublas,cuda-runtime,curand}}-cu11; {WHEELS_ON_PATH}; "
        "add --target cuda12 nvidia-cuda-nvrtc-cu12; lib=$PWD/cuda12/nvidia/cuda_nvrtc/lib; "
        "ln -s libnvrtc.so.12 $lib/libnvrtc.so; export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$lib",
        check=python("import implicit.gpu._cuda"),
        python="3.10",
    ),
    Report(
        "torch 1.13 with an older cuDNN 8 on the loader's path",
        "add torch==1.13.0 'numpy<2'",
        "micromamba create -y -q -p $PREFIX-cudnn -c conda-forge --no-deps cudnn=8.4.1.50; "
        "rm -r $PREFIX-cudnn/conda-meta; export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PREFIX-cudnn/lib",
        python("import torch; torch.backends.cudnn.version()"),
        says="is 8.4.1,export LD_LIBRARY_PATH",
        python="3.8",
        source="https://github.com/gladiaio/gladia/issues/928",
    ),
]
