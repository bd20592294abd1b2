"""Imports packages for `cuload doctor`, each in a child, and writes down how that went.

Usage: python imports.py DIRECTORY [JOB]

DIRECTORY has the file `request`, and gets N.result and N.output for job N. imports.cpp writes the
one and reads the others. Each is a series of KEY=VALUE, ended by NUL.

This runs in the user's own Python, which may be old. It imports little, so that a package loads its
libraries as it would in a script. A framework is imported once, and its extensions in forks of it.
"""

from __future__ import annotations

import importlib
import importlib.machinery
import os
import signal
import sys
import time

# PYTHONSAFEPATH leaves this script's directory off the path.
if getattr(sys.flags, "safe_path", False):
    sys.path.insert(0, os.path.dirname(__file__))
from cuload_starters import (
    OtherBackEndError,
    PackageTooOldError,
    is_failed_lookup,
    is_for_other_release,
    starter_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

DIRECTORY = sys.argv[1]
CAN_FORK = hasattr(os, "fork")
LONGEST_OUTPUT = 1 << 20
# An exception that no failed load explains is still about native code if it has such words.
NATIVE_WORDS = (
    r"cuda|cudnn|cublas|nccl|nvrtc|nvcc|nvidia|\bgpu|\.so\b|\bdll\b|undefined symbol|glibc|ldconfig"
)
NATIVE_MODULES = r"cuda|nvidia|^lib(cu|nv)|(^|[._])(_C|ext|libs|bindings|kernels?)$"
DEVICE_WORDS = r"driver|device|cuda[_ ]?(runtime )?error|cudamalloc|\bgpus?\b|nvml"
# NumPy 2 has another binary interface. An extension that meets the wrong one may only print these.
NUMPY_WORDS = (
    r"numpy\._?core\S* failed to import|numpy\.dtype size changed|_array_api not found"
    r"|compiled using numpy|compiled against a[pb]i version|removed in the numpy 2"
)

# A compiler's error, or the package's word that it does without CUDA.
PRINTED_FAULT = (
    r"fatal error: |\bld: cannot find|(switch|fall|revert)\w* (back )?to (the )?cpu|cpu[ -]only"
    r"|(not|n't|unable to|failed to) (find|load|locate|import|open)\b.*(cuda|cudnn|nvrtc|nvcc|gpu)"
    r"|(cuda|cudnn|nvrtc|nvcc).* (not (be )?(found|loaded|installed|compiled|built)|disabled)"
)
HARMLESS_LINE = r"external/|tensorflow/"  # TensorFlow's log, in a package that imports it
LONGEST_LINE = 1000


class Job:
    def __init__(self, number: int) -> None:
        self.number = number
        self.modules: list[str] = []
        self.host: Job | None = None
        self.extensions: list[Job] = []
        self.variables: set[str] = set()  # that its import has read
        self.settings: dict[str, str] = {}

    def path(self, suffix: str) -> str:
        return os.path.join(DIRECTORY, f"{self.number}.{suffix}")

    def record(self, key: str, value: object = 1) -> None:
        with open(self.path("result"), "ab") as file:
            file.write(f"{key}={value}".replace("\0", "").encode(errors="surrogateescape") + b"\0")

    def has_recorded(self, key: str) -> bool:
        return any(name == key for name, _ in read_fields(self.path("result")))


def read_fields(path: str) -> list[tuple[str, str]]:
    with open(path, "rb") as file:
        fields = file.read().decode(errors="surrogateescape").split("\0")
    return [(key, value) for key, _, value in (field.partition("=") for field in fields)]


REQUEST = read_fields(os.path.join(DIRECTORY, "request"))
SETTINGS = dict(REQUEST)
ancestors: list[str] = []  # each as PID:OFFSET, with the trace's size when it forked
failed_extensions: list[BaseException] = []


def read_jobs() -> list[Job]:
    jobs: list[Job] = []
    for key, value in REQUEST:
        if key == "job":
            jobs.append(Job(len(jobs)))
        elif key == "module":
            jobs[-1].modules.append(value)
        elif key == "host":
            jobs[-1].host = jobs[int(value)]
            jobs[int(value)].extensions.append(jobs[-1])
        elif jobs:
            jobs[-1].settings[key] = value
    return jobs


def trace_of(pid: int) -> str:
    return os.path.join(DIRECTORY, f"trace.{pid}")


def trace_size() -> int:
    path = trace_of(os.getpid())
    return os.path.getsize(path) if os.path.exists(path) else 0


def open_descriptors() -> dict[int, str]:
    names = os.listdir("/proc/self/fd") if os.path.isdir("/proc/self/fd") else []
    return {int(name): os.path.realpath(f"/proc/self/fd/{name}") for name in names}


def leave_trace_of(parent: int) -> None:
    """ld.so writes some lines in pieces, so forks that shared a file would garble each other's."""
    for descriptor, path in open_descriptors().items():
        if path == os.path.realpath(trace_of(parent)):
            own = os.open(trace_of(os.getpid()), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            os.dup2(own, descriptor, inheritable=False)
            os.close(own)


class Progress:
    """A finder that finds nothing. Each new module is a sign of life, however slow the disk is."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.pid = os.getpid()
        self.names: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name not in self.names and self.pid == os.getpid():
            self.names.add(name)
            self.job.record("importing", name)


def note_failures_of(method: str) -> None:
    """Python leaves its own frames out of a traceback, so that does not show an extension's."""
    loader = importlib.machinery.ExtensionFileLoader
    original = getattr(loader, method)

    def noting(self: object, argument: object) -> object:
        try:
            return original(self, argument)
        except Exception as error:
            traceback = error.__traceback__
            while traceback and traceback.tb_next:
                traceback = traceback.tb_next
            innermost = traceback.tb_frame.f_code.co_filename if traceback else ""
            if not innermost.endswith(".py") and not isinstance(error, ModuleNotFoundError):
                failed_extensions.append(error)
            raise

    setattr(loader, method, noting)


def note_variables_read() -> None:
    """A copy of the whole environment says nothing of what a package goes by."""
    environ: Any = type(os.environ)
    original = environ.__getitem__

    def noting(self: object, name: str) -> object:
        job = next((one.job for one in sys.meta_path if isinstance(one, Progress)), None)
        is_copy = sys._getframe(1).f_code.co_name in ("copy", "__iter__")
        if job and not is_copy and isinstance(name, str) and name not in job.variables:
            job.variables.add(name)
            job.record("variable", name)
        return original(self, name)

    environ.__getitem__ = noting


def shortened(text: str) -> str:
    longest = 240
    return text if len(text) <= longest else f"{text[: longest // 2]} ... {text[-longest // 2 :]}"


def in_one_line(error: BaseException) -> str:
    words = [word for word in str(error).split() if any(c.isalnum() for c in word) or len(word) < 3]
    return shortened(" ".join([type(error).__name__ + ":" * bool(words), *words]))


def is_of_native_code(error: BaseException) -> bool:
    """Whether it is an extension's, is about a name in one, or comes of looking for CUDA."""
    import re

    module = sys.modules.get(getattr(error, "name", None) or "")
    if isinstance(error, ImportError) and module:
        top = sys.modules.get(".".join(module.__name__.split(".")[:2]))
        if any(
            str(getattr(one, "__file__", "")).endswith((".so", ".pyd")) for one in (module, top)
        ):
            return True
    traceback = error.__traceback__
    while traceback:
        if re.search(NATIVE_WORDS, traceback.tb_frame.f_code.co_name.lower()):
            return True
        traceback = traceback.tb_next
    return error in failed_extensions


def record_exception(job: Job, error: BaseException) -> None:
    import re

    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and not any(link is known for known in chain):
        chain.append(link)
        link = link.__cause__ or link.__context__
    job.record("last_line", ", from ".join(map(in_one_line, [error, *chain[1:][-1:]])))
    whole_text = "\n".join(map(str, chain))
    job.record("error_text", whole_text)
    missing = error.name if isinstance(error, ModuleNotFoundError) and error.name else ""
    job.record("missing_module", missing)

    # A path, or the package's own name, may have any word in it.
    names = "|".join([r"\S*[/\\]", r"'[\w.]+'", *map(re.escape, job.modules)])
    text = re.sub(names, "", whole_text).lower()
    blames_numpy = re.search(NUMPY_WORDS, whole_text.lower())
    if blames_numpy:
        job.record("numpy")
    if missing:
        is_native = bool(re.search(NATIVE_MODULES, missing))
    else:
        is_native = bool(re.search(NATIVE_WORDS, text)) or any(map(is_of_native_code, chain))
    if is_native or blames_numpy:
        job.record("native")
    if re.search(DEVICE_WORDS, text) and not blames_numpy:
        job.record("device")
    job.record("raised")
    record_suspects(job, chain)


def record_printed_faults(job: Job) -> None:
    """A package may print what is wrong, and go on."""
    import re

    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    with open(job.path("output"), errors="replace") as output:
        lines = output.read(LONGEST_OUTPUT).splitlines()
    if any(re.search(NUMPY_WORDS, line.lower()) for line in lines):
        job.record("numpy")
    for line in lines:
        fault = re.search(PRINTED_FAULT, line[:LONGEST_LINE], re.IGNORECASE)
        if fault and not re.search(HARMLESS_LINE, line):
            job.record("printed_fault", shortened(re.sub(r"^\S+:\d+: ", "", line.strip())))
            return


def record_empty_packages(job: Job, names: Iterable[str]) -> None:
    """A directory whose __init__.py is gone still imports, as an empty namespace package."""
    for name in names:
        spec = getattr(sys.modules.get(name), "__spec__", None)
        # Its locations are not read: that looks for its parent, which a failed import has removed.
        if spec and spec.submodule_search_locations is not None and not spec.has_location:
            job.record("empty_package", name)


def record_pathless_packages(job: Job, error: BaseException) -> None:
    """NVIDIA's later wheels have no __init__.py, so code that reads their __file__ gets None."""
    import linecache
    import re
    import traceback

    if not isinstance(error, (TypeError, AttributeError)) or "NoneType" not in str(error):
        return
    for frame, number in traceback.walk_tb(error.__traceback__):
        line = linecache.getline(frame.f_code.co_filename, number)
        for first, rest in re.findall(r"(\w+)([\w.]*)\.__file__", line):
            named = frame.f_locals.get(first, frame.f_globals.get(first))
            name = f"{getattr(named, '__name__', '')}{rest}"
            module: Any = sys.modules.get(name)
            if name.startswith("nvidia.") and getattr(module, "__file__", "") is None:
                job.record("pathless_package", next(iter(module.__path__)))


def record_suspects(job: Job, chain: list[BaseException]) -> None:
    """The packages that an exception has passed through or names, and the modules it missed."""
    import re
    import traceback

    names = set()
    for error in chain:
        record_pathless_packages(job, error)
        frames = traceback.walk_tb(error.__traceback__)
        names |= {str(frame.f_globals.get("__name__")) for frame, _ in frames}
        names |= {word for word in re.findall(r"\w+", str(error).lower()) if word in sys.modules}
        if isinstance(error, ImportError) and error.name:
            names.add(error.name)
            job.record("unfound", error.name)
            # As in "cannot import name 'part' from 'package'".
            for part in re.findall(r"'(\w+)' from", str(error)):
                job.record("unfound", f"{error.name}.{part}")
        for module, part in re.findall(r"module '([\w.]+)' has no attribute '(\w+)'", str(error)):
            job.record("unfound", f"{module}.{part}")
        # Python 3.10 and later say which class it was.
        owner = getattr(error, "obj", None) if isinstance(error, AttributeError) else None
        if isinstance(owner, type):
            job.record(
                "unfound", f"{owner.__module__}.{owner.__name__}.{getattr(error, 'name', '')}"
            )
    packages = {name.partition(".")[0] for name in names}
    for package in sorted(packages):
        job.record("suspect", package)
    record_empty_packages(job, [n for n in list(sys.modules) if n.partition(".")[0] in packages])


def ask_framework(job: Job) -> None:
    for name in job.modules:
        starter = starter_of(name)
        if not starter or "asks_frameworks" not in SETTINGS:
            continue
        job.record("starting")
        try:
            has_gpu = starter(sys.modules[name])
        except Exception as error:
            if is_for_other_release(error):
                continue
            if is_failed_lookup(error) or isinstance(error, OtherBackEndError):
                job.record("not_of_driver")
            if isinstance(error, PackageTooOldError):
                job.record("too_old")
            job.record("complaint", in_one_line(error))
            record_suspects(job, [error])
        else:
            if has_gpu is not None:
                job.record("has_gpu", int(has_gpu))
        finally:
            job.record("starting", 0)


def try_compiler(job: Job) -> None:
    """It comes last, since a compiler may end the process."""
    if "asks_frameworks" not in SETTINGS or job.has_recorded("complaint"):
        return
    sys.path.append(DIRECTORY)
    import cuload_compilers

    trial = cuload_compilers.trial_for(job.modules, job.settings)
    architecture = cuload_compilers.first_architecture() if trial else 0
    if not trial or architecture == 0:
        return
    write_output_to(job.path("compiler"))
    job.record("compile_error", "the compiler crashes, or does not end")
    reason = ""
    try:
        trial(architecture)
    except Exception as error:
        if isinstance(error, cuload_compilers.CompileError):
            for key, value in error.facts.items():
                job.record(key, value)
        if not is_for_other_release(error, cuload_compilers.__file__):
            with open(job.path("compiler"), errors="replace") as printed:
                reason = shortened(cuload_compilers.reason_for(error, printed.read()))
    job.record("compile_error", reason)


def mapped_files() -> list[str]:
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        modules, size = (ctypes.c_void_p * 4096)(), ctypes.c_ulong()
        this_process = ctypes.c_void_p(-1)
        kernel.K32EnumProcessModules(
            this_process, modules, ctypes.sizeof(modules), ctypes.byref(size)
        )
        name = ctypes.create_unicode_buffer(32768)
        handles = [ctypes.c_void_p(module) for module in modules if module]
        return [name.value for one in handles if kernel.GetModuleFileNameW(one, name, len(name))]
    with open("/proc/self/maps", "rb") as maps:
        paths = [os.fsdecode(line[line.index(b"/") :].rstrip()) for line in maps if b".so" in line]
    return list(dict.fromkeys(paths))


def start_cudnn(job: Job) -> None:
    """cuDNN 8 loads its parts at first use, and ends the process if that goes wrong."""
    if "asks_frameworks" not in SETTINGS or not CAN_FORK:
        return
    files = {os.path.basename(path).partition(".so")[0]: path for path in mapped_files()}
    if "libcuda" in files and ".so.8" in files.get("libcudnn", ""):
        cudnn = importlib.import_module("ctypes").CDLL(files["libcudnn"])
        job.record("importing", "cuDNN")
        getattr(cudnn, "cudnnCnnInferVersionCheck", int)()


def has_started_driver() -> bool:
    """If so, CUDA cannot be used in a fork."""
    nodes = ("/dev/nvidia", "/dev/dxg", "/dev/nvgpu")
    return any(path.startswith(nodes) for path in open_descriptors().values())


def import_package(job: Job) -> None:
    for ancestor in ancestors:
        job.record("ancestor", ancestor)
    job.record("pid", os.getpid())
    sys.meta_path.insert(0, Progress(job))
    try:
        for name in job.host.modules if job.host else []:
            importlib.import_module(name)
    except BaseException:
        job.record("host_failed")
        return
    job.record("own_start", trace_size())
    try:
        for name in job.modules:
            importlib.import_module(name)
    except BaseException as error:
        if job.has_recorded("hung"):
            return
        record_exception(job, error)
        record_printed_faults(job)
    else:
        record_empty_packages(job, job.modules)
        record_printed_faults(job)
        if job.extensions and CAN_FORK:
            if has_started_driver():
                job.record("cannot_fork")
            else:
                supervise(job.extensions, on_behalf_of=job)
        ask_framework(job)
        if not job.host:
            start_cudnn(job)
        job.record("finished")
    if not os.path.exists(trace_of(os.getpid())):
        for path in mapped_files():
            job.record("mapped", path)


def write_output_to(path: str) -> None:
    output = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)


def work(job: Job) -> None:
    """The child's side. It ends without the package's exit handlers."""
    try:
        write_output_to(job.path("output"))
        import_package(job)
        sys.stdout.flush()
        sys.stderr.flush()
        if "tries_compiler" in job.settings and job.has_recorded("finished"):
            try_compiler(job)
    finally:
        os._exit(0)


class Child:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.written = 0
        self.last_progress = time.monotonic()
        job.record("started")
        if CAN_FORK:
            sys.stdout.flush()
            parent, offset = os.getpid(), trace_size()
            self.pid = os.fork()
            if self.pid == 0:
                os.setpgid(0, 0)
                ancestors.append(f"{parent}:{offset}")
                leave_trace_of(parent)
                work(job)
        else:
            import subprocess

            python = [sys.executable, *["-E"] * sys.flags.ignore_environment]
            self.process = subprocess.Popen([*python, __file__, DIRECTORY, str(job.number)])

    def has_ended(self) -> bool:
        if not CAN_FORK:
            if self.process.poll() is not None:
                self.job.record("status", self.process.returncode)
            return self.process.returncode is not None
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        if pid and os.WIFSIGNALED(status):
            self.job.record("signal", os.WTERMSIG(status))
        elif pid:
            self.job.record("status", os.WEXITSTATUS(status))
        return pid != 0

    def has_hung(self) -> bool:
        output = self.job.path("output")
        if os.path.exists(output) and os.path.getsize(output) > LONGEST_OUTPUT:
            os.truncate(output, 0)
        written = os.stat(self.job.path("result")).st_mtime_ns
        if written != self.written:
            self.written, self.last_progress = written, time.monotonic()
        return time.monotonic() - self.last_progress > int(SETTINGS["time_limit"])

    def interrupt(self) -> None:
        """PyTorch's builder then removes its lock file, at which a later import would wait."""
        if not CAN_FORK:
            return
        os.kill(self.pid, signal.SIGINT)
        deadline = time.monotonic() + 0.5
        while time.monotonic() < deadline and os.waitpid(self.pid, os.WNOHANG)[0] == 0:
            time.sleep(0.01)

    def stop(self) -> None:
        """Also whatever it has started."""
        try:
            if CAN_FORK:
                os.killpg(self.pid, signal.SIGKILL)
            else:
                self.process.kill()
        except OSError:
            return


def count_of_workers() -> int:
    """A few, since each import of a framework takes up to a gigabyte."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(2, min(cores or 1, 4))


def supervise(jobs: list[Job], on_behalf_of: Job | None = None) -> None:
    """Runs each job in a child, until all have ended or the process that waits for this one has."""
    waiting = list(jobs)
    running: list[Child] = []
    parent = os.getppid()
    # A framework may have set this to be ignored.
    previous = signal.signal(signal.SIGCHLD, signal.SIG_DFL) if CAN_FORK else None
    try:
        while (waiting or running) and os.getppid() == parent:
            while waiting and len(running) < count_of_workers():
                running.append(Child(waiting.pop(0)))
            time.sleep(0.005)
            if on_behalf_of:
                os.utime(on_behalf_of.path("result"))
            for child in list(running):
                if not child.has_ended():
                    if not child.has_hung():
                        continue
                    child.job.record("hung")
                    child.interrupt()
                child.stop()
                running.remove(child)
                if child.job.extensions and child.job.has_recorded("cannot_fork"):
                    waiting += child.job.extensions
    finally:
        for child in running:
            child.stop()
        if previous is not None:
            signal.signal(signal.SIGCHLD, previous)


def main() -> None:
    # The first entry is this script's directory.
    stated = [value for key, value in REQUEST if key == "path"]
    sys.path[:] = stated + [entry for entry in sys.path[1:] if entry not in stated]
    for name in ("LD_DEBUG", "LD_DEBUG_OUTPUT"):
        os.environ.pop(name, None)
    if CAN_FORK:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for method in ("create_module", "exec_module"):
        note_failures_of(method)
    note_variables_read()
    jobs = read_jobs()
    only_job = sys.argv[2:]
    sys.argv[:] = ["-c"]
    if only_job:
        work(jobs[int(only_job[0])])
    supervise([job for job in jobs if not job.host or not CAN_FORK])


if __name__ == "__main__":
    main()
