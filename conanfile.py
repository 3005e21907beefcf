import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, cmake_layout


class Devsel(ConanFile):  # type: ignore[misc]
    """The package holds only sources. Its own CMake files compile them in the project that uses it."""

    name = "devsel"
    description = "torch.device's way of working, as a header-only C++20 library"
    license = "MIT"
    package_type = "header-library"
    settings = "os", "arch", "compiler", "build_type"
    exports_sources = "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "tools/*"
    generators = "CMakeDeps", "CMakeToolchain"
    test_package_folder = "tests/consumers/conan"

    def set_version(self) -> None:
        header = Path(self.recipe_folder, "include/devsel/version.hpp").read_text()
        self.version = ".".join(re.findall(r"#define DEVSEL_VERSION_[A-Z]+ (\d+)", header))

    def requirements(self) -> None:
        self.requires("fmt/[>=9.1 <13]")

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def layout(self) -> None:
        cmake_layout(self)

    def build(self) -> None:
        CMake(self).configure({"DEVSEL_CUDA": "OFF", "DEVSEL_BUILD_EXAMPLES": "OFF"})

    def package(self) -> None:
        CMake(self).install()

    def package_id(self) -> None:
        self.info.clear()

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.builddirs = ["share/cmake/devsel"]
        self.cpp_info.set_property("cmake_find_mode", "none")
