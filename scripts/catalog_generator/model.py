"""The schema of data/*.toml. A field with a default may be left out."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NewType

# Text with no white space. The tables keep a list of these as one string.
Word = NewType("Word", str)
NO_WORD = Word("")


@dataclass(frozen=True, order=True)
class Version:
    """Written "9", "10.1" or "11.4.2". It has no parts where the data gives none."""

    parts: tuple[int, ...] = ()

    @staticmethod
    def parse(text: str) -> "Version":
        if not re.fullmatch(r"\d+(\.\d+){0,2}", text):
            raise ValueError('expected a version, such as "10.1"')
        return Version(tuple(int(part) for part in text.split(".")))

    def __str__(self) -> str:
        return ".".join(str(part) for part in self.parts)


@dataclass(frozen=True)
class CudaRange:
    """Written "12", "11.8", "11.1 to 12" or "13 or later". An end is 100 * major + minor."""

    first: int
    last: int

    @staticmethod
    def parse(text: str) -> "CudaRange":
        match = re.fullmatch(r"(\d\d?(?:\.\d\d?)?)(?: to (\d\d?(?:\.\d\d?)?)|( or later))?", text)
        if not match:
            raise ValueError('expected releases, such as "12", "11.1 to 12" or "13 or later"')
        first = release_number(match[1], default_minor=0)
        last = release_number(match[2] or match[1], default_minor=99)
        if match[3]:
            last = release_number("99", default_minor=99)
        if first > last:
            raise ValueError("the range ends before it starts")
        return CudaRange(first, last)


def release_number(text: str, default_minor: int) -> int:
    major, _, minor = text.partition(".")
    return 100 * int(major) + int(minor or default_minor)


class VersionQuery(Enum):
    """The signature of the function that reports a version. catalog/entry.hpp gives each."""

    none = auto()
    property = auto()
    major_minor = auto()
    cuda_number = auto()
    nccl_number = auto()


class Packing(Enum):
    """How a version is written in a file. catalog/rows.hpp explains each."""

    thousands = auto()
    ten_thousands = auto()
    either = auto()
    cuda_number = auto()
    major_and_minor = auto()
    api_level = auto()
    text = auto()


class KernelModuleMatch(Enum):
    none = auto()
    at_least = auto()
    exact = auto()


class Preload(Enum):
    """When a library that is opened by name is preloaded. catalog/rows.hpp explains each."""

    if_missed = auto()
    always = auto()


class Meaning(Enum):
    """What a status says by itself. catalog/rows.hpp explains each."""

    nothing = auto()
    device_memory = auto()
    host_memory = auto()
    architecture = auto()
    old_driver = auto()
    mismatch = auto()
    missing_code = auto()
    start_up = auto()
    vague = auto()


@dataclass
class FileName:
    """The suffix that a library's file has in some CUDA releases."""

    cuda: CudaRange
    so: Word = NO_WORD  # of the SONAME
    dll: Word = NO_WORD
    last_dll: Version = Version()  # if given, every suffix from `dll` to this one


@dataclass
class CudaByVersion:
    """Where one SONAME serves several CUDA majors, the library's own version separates them."""

    first: Version
    below: Version
    cuda: CudaRange


@dataclass
class Major:
    """The CUDA releases for which a major of the library was built. It never refuses a file."""

    major: int
    cuda: CudaRange


@dataclass
class VersionSource:
    """Where the version can be read. The first number of such a library's SONAME is its major."""

    conda: list[Word] = field(default_factory=list)  # its conda packages
    headers: list[Word] = field(default_factory=list)  # tried in order
    macros: list[Word] = field(default_factory=list)  # major, minor, patch; or one cuda_number
    query: VersionQuery = VersionQuery.none
    function: Word = NO_WORD
    ask_from: int = 0  # the first CUDA major in which `function` may be called
    cuda_function: Word = NO_WORD  # size_t f(): the CUDART_VERSION that it was built with


@dataclass
class RequiredParts:
    """Parts that it opens by name, and without which its first call aborts the process."""

    abi: Word
    stems: list[Word]
    variable: Word = NO_WORD  # if given, the row counts only where this variable has `value`
    value: Word = NO_WORD
    wheel: Word = NO_WORD  # if given, the row counts only in this directory of a wheel


@dataclass
class PartsWithKernels:
    """The parts whose kernels it needs on every device. Its other parts serve only some."""

    stems: list[Word]
    abi: Word = NO_WORD  # every ABI, if left out


@dataclass
class OpenedLater:
    """A library that it opens by name once it runs on a GPU."""

    library: Word
    since: Version = Version()  # the opener's first version that does; every one, if left out
    below: Version = Version()  # its first later version that does not
    abi: Word = NO_WORD  # of the name that it opens, where the CUDA release does not give it
    preload: Preload = Preload.if_missed


@dataclass
class Companion:
    """A shared object of its own release, in its own directory, that it opens by name."""

    file: Word  # the name that it asks for. A final * stands for a text that ends with its release
    warns_of_other_release: bool = False  # if it has none, and would get another release's


@dataclass
class CodeLinkedBy:
    """A library that links its device code at run time, and cannot read code newer than itself."""

    library: Word
    since: Version = Version()  # the first of its own versions that the row is for
    # For code that it contains. Left out for a compiler, whose own major.minor is the least.
    at_least: Version = Version()


@dataclass
class CudaMark:
    """Text among a file's constants that is followed by the CUDA major it was built for."""

    file: Word  # the library's name, or that of one of its parts
    so: Word = NO_WORD
    dll: Word = NO_WORD


@dataclass
class VersionMark:
    """Where an ELF file has its own version, so that it can be read without running the file."""

    at: str  # an exported function; for `text`, the words before the version
    packing: Packing
    file: Word = NO_WORD  # one of the library's parts, in place of the library
    abi: Word = NO_WORD  # every ABI, if left out


@dataclass
class LastRelease:
    """The last release with code for some architectures, and the CUDA major to take it for."""

    from_arch: int
    below_arch: int
    release: Version
    cuda: int


@dataclass
class Handle:
    name: Word  # C++ knows it as catalog::NAME_kind
    create: Word  # int f(void**)
    destroy: Word  # int f(void*)
    set_stream: Word = NO_WORD  # left out where each call takes its own stream
    argument: int = 0  # the create's second, if it has one
    is_integer: bool = False  # the handle is an int, and not a pointer
    is_optional: bool = False  # some releases lack its create
    is_lazy: bool = False  # the create succeeds on a machine with no GPU


@dataclass
class Status:
    """One with nothing but a name is written as that name."""

    name: Word = NO_WORD  # without the prefix
    means: Meaning = Meaning.nothing
    sticky: bool = False  # an error of the driver that spoils a context for good


@dataclass
class Statuses:
    prefix: Word
    codes: dict[int, Status]
    without_library: int  # what a link stub returns if the library cannot be loaded
    without_function: int  # and if the loaded release lacks the function
    since: Version = Version()  # the library's first version with these numbers


@dataclass
class Library:
    name: Word
    title: str  # with no article
    stem: Word  # libSTEM.so
    aliases: list[Word] = field(default_factory=list)  # other names that people use
    title_takes_article: bool = False
    dll: Word = NO_WORD  # % stands for the suffix; left out where Windows has none
    family: Word = NO_WORD  # the library that it is a part of
    is_pattern: bool = False  # it stands for every file whose stem starts with `stem`

    # Its packages and headers.
    wheel: Word = NO_WORD  # its directory in a wheel
    package: Word = NO_WORD  # on PyPI. A final "-cu" takes the CUDA major in every release
    old_package: Word = NO_WORD  # in place of `package`, before unsuffixed_wheels_from
    wheels_below: Version = Version()  # the first release of its wheel that lacks the file
    serves_any_cuda: bool = False  # whichever CUDA its wheel is named for
    wheels_share_directory: bool = False  # those for two CUDA majors overwrite each other
    header: Word = NO_WORD
    header_includes: list[Word] = field(default_factory=list)  # those of other libraries
    header_is_standalone: bool = False  # it does not include the runtime's headers

    # Its releases. With no file names, any suffix may belong to any CUDA.
    file_names: list[FileName] = field(default_factory=list)  # oldest first
    suffix_is_cuda_major: bool = False  # since CUDA 12, so the names of a later CUDA are known
    file_names_like: Word = NO_WORD  # the library from which it takes those two fields
    named_by_minor: bool = False  # a part with its head's major.minor as suffix, and no version
    version_is_cuda_release: bool = False  # its major.minor is that of its CUDA
    cuda_by_version: list[CudaByVersion] = field(default_factory=list)
    majors: list[Major] = field(default_factory=list)
    cuda_marks: list[CudaMark] = field(default_factory=list)
    dated_by_ptx: list[Word] = field(default_factory=list)  # files whose PTX gives their CUDA
    version: VersionSource | None = None
    version_marks: list[VersionMark] = field(default_factory=list)
    shares_ptx_with_parts: bool = False  # one toolkit builds it and its parts
    needs_headers_minor: bool = False  # a minor older than the program's headers is refused

    # The driver's libraries.
    is_driver: bool = False
    driver_suffix: Word = NO_WORD  # of its SONAME
    kernel_module: KernelModuleMatch = KernelModuleMatch.none  # its version, against the module's
    loads_first: bool = False

    # Loading it.
    stub_text: str = ""  # in place of the one in cuda.toml
    stub_has_no_dependencies: bool = False  # its ELF stub is the file with no DT_NEEDED
    required_parts: list[RequiredParts] = field(default_factory=list)  # the first match counts
    parts_from_abi: int = 0  # from this ABI on, a call before its parts are loaded aborts
    opens_parts_by_version_from: int = 0  # from this major on, it tries libPART.so.X.Y.Z first
    opens_later: list[OpenedLater] = field(default_factory=list)
    companions: list[Companion] = field(default_factory=list)
    code_linked_by: list[CodeLinkedBy] = field(default_factory=list)  # newest first
    never_hinted: bool = False  # a package's requirement of it is no reason to load it
    has_versioned_symbols: bool = False  # __NAME_MAJOR_MINOR

    # Calling it.
    function_prefixes: list[Word] = field(default_factory=list)  # the longest match counts
    function_prefix_before_capital: Word = NO_WORD
    functions_also_in: list[Word] = field(default_factory=list)  # libraries with the same prefix
    handles: list[Handle] = field(default_factory=list)
    statuses: list[Statuses] = field(default_factory=list)  # newest first
    statuses_like: Word = NO_WORD  # the library whose statuses it shares

    # Explaining its failures.
    runs_kernels: bool = False  # it is of no use on a device for which it has no code
    parts_with_kernels: list[PartsWithKernels] = field(default_factory=list)
    last_releases: list[LastRelease] = field(default_factory=list)
    last_error_function: Word = NO_WORD  # void f(char* text, size_t size)
    status_name_function: Word = NO_WORD  # const char* f(int status)
    status_text_function: Word = NO_WORD  # const char* f(int status)
    device_count_function: Word = NO_WORD  # int f(int* count), which shows whether it starts
    init_function: Word = NO_WORD  # int f(), likewise
    shutdown_function: Word = NO_WORD  # int f(), after an init_function that succeeded


@dataclass
class LibraryList:
    """libraries.toml."""

    library: list[Library]


@dataclass
class Toolkit:
    cuda: Version
    ptx: Version
    driver: int


@dataclass
class Builder:
    arch: int
    oldest: Version = Version()
    newest: Version = Version()


@dataclass
class Cuda:
    """cuda.toml, whose comments explain the fields."""

    oldest: int
    newest: int
    minor_compatibility_from: int
    wheels_from: int
    cuda_11_wheels: CudaRange
    unsuffixed_wheels_from: int
    stub_text: str
    largest_stub_kib: int
    tegra: list[int]
    toolkits: list[Toolkit]
    builders: list[Builder]


@dataclass
class PlatformWords:
    posix: list[Word]
    windows: list[Word]


@dataclass
class PlatformPaths:
    posix: list[str]
    windows: list[str]


@dataclass
class Product:
    prefixes: list[Word]
    libraries: list[Word]


@dataclass
class Layouts:
    """layouts.toml, whose comments explain the fields."""

    runfiles: list[Word]
    toolkit_variables: list[Word]
    product_variable_suffixes: list[Word]
    products: list[Product]
    toolkit_mark: Word
    apart_in_toolkit: list[Word]
    package_directories: list[Word]
    cuda_directories: list[Word]
    sdk_toolkit: Word
    sdk_companions: list[Word]
    whole_toolkit_mark: Word
    unsearched_drivers: list[Word]
    compat_layouts: list[Word]
    glibc_parts: list[Word]
    wheels: PlatformWords
    installs: PlatformWords
    nested_installs: PlatformWords
    toolkit_directories: PlatformWords
    system_nests: PlatformWords
    sites: PlatformWords
    system_installs: PlatformPaths
    system_directories: PlatformWords

    def for_each_package(self, patterns: list[Word]) -> list[Word]:
        """`patterns`, with each that has a '%' repeated for every package directory."""
        expanded = [
            Word(pattern.replace("%", directory))
            for pattern in patterns
            for directory in self.package_directories
        ]
        return list(dict.fromkeys(expanded))


class StepKind(Enum):
    load = auto()  # its own `files`, by path
    try_load = auto()  # the same, and it goes on if that fails
    open = auto()  # `libraries`, by name, from `files` or else from its binary
    open_link_name = auto()  # the same, but as libX.so, unless it requires the library's wheel
    try_open = auto()  # as `open`, and it does without one that is not found
    # Each of these loads `libraries` by path, and ignores a failure.
    preload_first_match = auto()  # the first file on sys.path, of whatever release
    preload_from_packages = auto()  # the files in the Python packages nvidia.NAME and nvidia.cuNN
    preload_with_pathfinder = auto()  # from wheels, conda, the system loader or CUDA_HOME
    use_from_pathfinder = auto()  # likewise, and it calls that file, whatever its SONAME


class StepTime(Enum):
    start = auto()  # by the time that it lists its GPUs
    first_use = auto()


@dataclass
class Step:
    does: StepKind
    when: StepTime = StepTime.start
    files: list[Word] = field(default_factory=list)  # patterns below site-packages; may be absent
    libraries: list[Word] = field(default_factory=list)
    if_source_has: str = ""  # only the releases with this text in their `source` take the step


@dataclass
class Framework:
    name: Word  # the one that is imported
    packages: list[Word]  # patterns of its wheels and conda packages; the first gives its version
    binary: list[Word]  # patterns of its main file. A build with no such file has no CUDA
    steps: list[Step]
    aliases: list[Word] = field(default_factory=list)
    kernels: list[Word] = field(default_factory=list)  # the files with them, if not the binary
    linked_as: list[Word] = field(default_factory=list)  # patterns of what its extensions link
    one_release: list[Word] = field(default_factory=list)  # packages that must have one version
    one_release_if: str = ""  # that holds only for the releases with this file
    source: str = ""  # the pattern of the Python file that does its preloading
    preload_function: str = ""  # if `source` has it, a program may call it to load the wheels
    takes_numpy_2_from: str = ""  # an older release needs NumPy 1, and does not say so
    build_info: str = ""  # a Python file that states its cuda_version and cudnn_version
    # As CUDA:CUDNN, the cuDNN of its makers' wheels for that CUDA, where they state only its major.
    built_with_cudnn: list[str] = field(default_factory=list)
    shares_libraries: bool = False  # no release pins NVIDIA's wheels to one version
    compiles_with: list[Word] = field(default_factory=list)  # components, at run time
    # Where it has Windows look for DLLs: below site-packages, or below a %VARIABLE%. A final # in a
    # variable's name stands for any release of its CUDA major, as in CUDA_PATH_V12_4. These come
    # from each framework's source, and have not been tried on Windows.
    dll_directories: list[Word] = field(default_factory=list)


@dataclass
class Compiler:
    packages: list[Word] = field(default_factory=list)
    module: str = ""  # or any package that has a Python module of this name
    assemblers: list[Word] = field(default_factory=list)  # patterns of its own copies of ptxas
    assembler_variable: str = ""  # names one to use in their place
    oldest_device: str = ""  # the least compute capability that it supports
    builds_python_modules: bool = False  # so it needs a C compiler and Python.h
    runs_nvcc: bool = False
    searches_only_path: bool = False  # for nvcc, and ignores CUDA_HOME and /usr/local/cuda
    # For its framework, with ninja. A row with no name stands for any package that has sources for
    # CUDA beside a call of PyTorch's builder.
    builds_extensions: bool = False
    calls_nvvm: bool = False  # and gives its PTX to the driver
    calls_nvrtc: bool = False
    is_often_unused: bool = False  # on the GPU, so it is not judged where it is only a dependency


@dataclass
class FrameworkList:
    framework: list[Framework]
    compiler: list[Compiler]


@dataclass
class Build:
    """One wheel of a framework. An architecture is 10 * major + minor."""

    framework: Word
    package: Word  # that a user asks for
    release: Word
    cuda: int
    pythons: list[int]  # the minors of Python 3
    extras: list[Word] = field(default_factory=list)  # that bring NVIDIA's wheels
    cudnn: Word = NO_WORD  # the least that it requires
    linked_cudnn: int = 0  # the major that it links, if it requires none
    extensions: list[str] = field(default_factory=list)  # those that require this very release
    native: list[int] = field(
        default_factory=list
    )  # the architectures that its machine code runs on
    jit: list[int] = field(default_factory=list)  # those that only its PTX runs on


@dataclass
class BuildList:
    build: list[Build]


@dataclass
class Variant:
    """It stands for one more build of each of the framework's releases in the range."""

    local_version: Word
    framework: Word
    since: Version
    below: Version
    cuda: int
    native: list[int]


@dataclass
class Index:
    url: str
    packages: list[Word]
    variant: list[Variant]


@dataclass
class CondaPackage:
    wheel: Word
    package: Word


@dataclass
class FirstWheel:
    wheel: Word
    major: int


@dataclass
class SystemPackage:
    sonames: list[Word]  # patterns
    debian: Word


@dataclass
class Indexes:
    conda_package: list[CondaPackage]
    first_wheel: list[FirstWheel]
    system_package: list[SystemPackage]
    index: list[Index]


class ResultKind(Enum):
    """What a function gives back in place of a status. catalog/rows.hpp explains each."""

    status_name = auto()
    status_name_through_pointer = auto()
    message = auto()
    message_through_pointer = auto()
    message_in_buffer = auto()
    zero = auto()
    minus_one = auto()
    large_struct = auto()


@dataclass
class Result:
    kind: ResultKind
    functions: list[Word]  # patterns


@dataclass
class Stubs:
    """stubs.toml, whose comments explain the fields."""

    prefixes: list[Word]
    registrations: list[Word]
    releases: list[Word]
    result: list[Result]


class FileKind(Enum):
    tool = auto()
    bitcode = auto()
    header = auto()
    static_library = auto()


class ComponentRule(Enum):
    """What a component must match. catalog/component_rows.hpp explains each."""

    of_toolkit = auto()
    reads_ptx = auto()
    read_by_nvrtc = auto()
    read_by_nvvm = auto()
    any_cuda = auto()


@dataclass
class Component:
    kind: FileKind
    names: list[Word]  # patterns. A static library goes by its name on Linux
    file: Word = NO_WORD  # if it is not the name
    rule: ComponentRule = ComponentRule.of_toolkit
    library: Word = NO_WORD  # whose version it has
    package: Word = NO_WORD  # as a library's
    old_package: Word = NO_WORD
    wheels_from: int = 0  # the first CUDA major whose wheel has it
    system_package: Word = NO_WORD  # conda's and NVIDIA's Debian package, or how their names start


@dataclass
class CommonHeader:
    name: Word
    since: int = 0


@dataclass
class ComponentDirectories:
    tool: PlatformWords
    bitcode: PlatformWords
    header: PlatformWords
    static_library: PlatformWords


@dataclass
class Components:
    """components.toml, whose comments explain the fields."""

    wheel_roots: list[Word]
    directories: ComponentDirectories
    component: list[Component]
    common_header: list[CommonHeader]


@dataclass
class Catalog:
    libraries: list[Library]  # patterns included
    cuda: Cuda
    layouts: Layouts
    frameworks: list[Framework]
    compilers: list[Compiler]
    builds: list[Build]
    indexes: Indexes
    stubs: Stubs
    components: Components

    def find(self, name: str) -> Library:
        return next(library for library in self.libraries if library.name == name)

    def file_names_owner(self, library: Library) -> Library:
        return self.find(library.file_names_like or library.name)

    def statuses_owner(self, library: Library) -> Library:
        return self.find(library.statuses_like or library.name)


def normalised(name: str) -> str:
    """The spelling in which the names of libraries compare equal."""
    return name.lower().replace("-", "_")
