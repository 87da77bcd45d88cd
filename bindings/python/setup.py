"""Puts the library and the command into the package."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

SOURCE = Path(__file__).resolve().parent.parent.parent


def copy_installed(prefix: Path, package: Path) -> None:
    for name in ("bin/jitc", "lib/libjitc.so.0"):
        (package / name).parent.mkdir(exist_ok=True)
        shutil.copy(prefix / name, package / name)
    for companion in (*prefix.glob("lib/libjitc_*.so"), *prefix.glob("lib/pjrt_*jitc*.so")):
        shutil.copy(companion, package / "lib")
    shutil.copytree(prefix / "share/doc/jitc", package / "notices", dirs_exist_ok=True)


def compile_into(package: Path) -> None:
    """Without what compiling needs, the package uses a jitc that is installed elsewhere."""
    with tempfile.TemporaryDirectory() as build:
        configure = ["cmake", "-S", str(SOURCE), "-B", build, "-DJITC_BUILD_TESTS=OFF"]
        configure += ["-DCMAKE_INSTALL_LIBDIR=lib", "-DCMAKE_BUILD_TYPE=Release"]
        if sys.implementation.name == "cpython" and "t" not in sys.abiflags:  # It has a stable ABI.
            configure += [f"-DCMAKE_INCLUDE_PATH={sysconfig.get_path('include')}"]
        configure += os.environ.get("CMAKE_ARGS", "").split()
        if shutil.which("cmake") is None or subprocess.run(configure, check=False).returncode != 0:
            return
        jobs = str(len(os.sched_getaffinity(0)))
        subprocess.run(["cmake", "--build", build, "--parallel", jobs], check=True)
        prefix = Path(build, "installed")
        subprocess.run(["cmake", "--install", build, "--strip", "--prefix", prefix], check=True)
        copy_installed(prefix, package)


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        package = Path(self.build_lib, "jitc")
        if prefix := os.environ.get("JITC_PREFIX"):
            copy_installed(Path(prefix), package)
        else:
            compile_into(package)


class NativeDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    distclass=NativeDistribution,
    cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": WheelForAnyPython},
)
