"""The library for Conan 2: `conan create packaging/conan` packs the checkout that this file is in."""
import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy, rm, rmdir
from conan.tools.microsoft import is_msvc


class Hone(ConanFile):  # type: ignore[misc]
    name = "hone"
    description = "Fast SPIR-V optimiser and shader compiler core"
    license = "MIT"
    package_type = "library"
    languages = "C"
    settings = "os", "arch", "compiler", "build_type"
    options = {"shared": [True, False]}
    default_options = {"shared": False}

    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def is_shared(self) -> bool:
        return bool(getattr(self.options, "shared"))

    def set_version(self) -> None:
        project = (self.checkout() / "CMakeLists.txt").read_text()
        [self.version] = re.findall(r"project\(hone VERSION (\S+)", project)

    def export_sources(self) -> None:
        copy(self, "CMakeLists.txt", str(self.checkout()), self.export_sources_folder)
        copy(self, "LICENSE", str(self.checkout()), self.export_sources_folder)
        for folder in "cmake", "include", "ops", "packaging", "rules", "src":
            copy(self, "*", str(self.checkout() / folder), str(Path(self.export_sources_folder, folder)))

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        linkage = "shared" if self.is_shared() else "static"
        toolchain.cache_variables.update(HONE_CLI=False, HONE_LINKAGE=linkage)
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()
        package = Path(self.package_folder)
        copy(self, "LICENSE", self.source_folder, str(package / "licenses"))
        for pattern in "honeConfig*", "honeTargets*":  # Conan writes its own, from package_info
            rm(self, pattern, str(package / "lib/cmake/hone"))
        for folder in "lib/pkgconfig", "share":
            rmdir(self, str(package / folder))

    def package_info(self) -> None:
        self.cpp_info.libs = ["hone_static" if is_msvc(self) and not self.is_shared() else "hone"]
        if getattr(self.settings, "os") in ("Linux", "FreeBSD", "Android"):
            self.cpp_info.system_libs = ["m"]
        self.cpp_info.set_property("cmake_build_modules", ["lib/cmake/hone/HoneShaders.cmake"])
