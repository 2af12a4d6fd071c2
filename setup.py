"""Lets pip build the package and the rankfold command, with CMake. CMAKE_ARGS holds more options for it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Command, Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
# Not build/, which may be configured for another Python.
BUILD = ROOT / "build-pip"
MOST_COMPILERS = 8  # A cluster's login node has many cores, and many users.
NEEDS = """rankfold could not be built. It needs CMake, a C++20 compiler, MPI, Python's headers, pybind11 and some libraries.
On Debian, `tools/setup --no-build` in a checkout installs them. Elsewhere, see "Building without root" in docs/cluster.md."""


def cmake(*arguments: object) -> None:
    compilers = min(len(os.sched_getaffinity(0)), MOST_COMPILERS)
    environment = {"CMAKE_BUILD_PARALLEL_LEVEL": str(compilers), **os.environ}
    if not shutil.which("cmake") or subprocess.run(["cmake", *map(str, arguments)], env=environment).returncode:
        sys.exit(NEEDS)


class BuildEngine(build_ext):
    def build_extension(self, extension: Extension) -> None:
        # An earlier run's paths may lead to another Python.
        (BUILD / "CMakeCache.txt").unlink(missing_ok=True)
        cmake("-S", ROOT, "-B", BUILD, "-DRANKFOLD_INSTALL=OFF", f"-DPython3_EXECUTABLE={sys.executable}",
              "-DCMAKE_REQUIRE_FIND_PACKAGE_Python3=ON", "-DCMAKE_REQUIRE_FIND_PACKAGE_pybind11=ON",
              *shlex.split(os.environ.get("CMAKE_ARGS", "")))
        cmake("--build", BUILD, "--target", "rankfold_stubs", "rankfold")
        module = Path(self.get_ext_fullpath(extension.name))
        module.parent.mkdir(parents=True, exist_ok=True)
        for name in (module.name, "_engine.pyi", "_libstdcxx.py"):
            shutil.copy(BUILD / "python" / "rankfold" / name, module.parent)


class CopyProgram(Command):
    """Takes the place of build_scripts, which reads each script as Python."""

    user_options = []

    def initialize_options(self) -> None:
        self.build_dir = None

    def finalize_options(self) -> None:
        self.set_undefined_options("build", ("build_scripts", "build_dir"))

    def get_source_files(self) -> list[str]:
        return []

    def run(self) -> None:
        self.run_command("build_ext")
        self.mkpath(self.build_dir)
        shutil.copy(BUILD / "rankfold", self.build_dir)


setup(
    version=re.search(r"project\(rankfold VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1],
    ext_modules=[Extension("rankfold._engine", sources=[])],
    scripts=["rankfold"],
    cmdclass={"build_ext": BuildEngine, "build_scripts": CopyProgram},
    options={"build": {"build_base": BUILD.name}},
)
