"""The Conan 2 recipe. It packages the checkout that it is in: conan create packaging/conan."""

from __future__ import annotations

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy, load

CMAKE_DIRECTORY = "share/cmake/cuload"


class Cuload(ConanFile):
    name = "cuload"
    description = "Safe loading of CUDA libraries"
    license = "MIT"
    topics = ("cuda", "dlopen", "header-only")
    package_type = "header-library"
    settings = ("os", "arch", "compiler", "build_type")
    exports_sources = "cuload-conan.cmake"
    no_copy_source = True

    @property
    def _checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        config = load(self, self._checkout / "include/cuload/config.hpp")
        self.version = ".".join(re.findall(r"#define CULOAD_VERSION_\w+ (\d+)", config))

    def export_sources(self) -> None:
        patterns = ("LICENSE", "include/*", "src/*", "cmake/cuload_*", "cmake/*.cpp", "cmake/*.map")
        for pattern in patterns:
            copy(self, pattern, self._checkout, self.export_sources_folder)

    def validate(self) -> None:
        if self.settings.get_safe("compiler.cppstd"):
            check_min_cppstd(self, 17)

    def package_id(self) -> None:
        self.info.clear()

    def package(self) -> None:
        source, package = Path(self.source_folder), Path(self.package_folder)
        copy(self, "LICENSE", source, package / "licenses")
        copy(self, "*", source / "include", package / "include")
        copy(self, "*", source / "cmake", package / CMAKE_DIRECTORY)
        copy(self, "*", source / "src", package / CMAKE_DIRECTORY / "src")
        copy(self, "cuload-conan.cmake", source, package / CMAKE_DIRECTORY)

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        if self.settings.os == "Linux":
            self.cpp_info.system_libs = ["dl"]
        self.cpp_info.builddirs = [CMAKE_DIRECTORY]
        self.cpp_info.set_property("cmake_target_name", "cuload::cuload")
        self.cpp_info.set_property("cmake_config_version_compat", "AnyNewerVersion")
        self.cpp_info.set_property("cmake_build_modules", [f"{CMAKE_DIRECTORY}/cuload-conan.cmake"])
