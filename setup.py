"""Builds the extensions; everything else is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SANITIZE = os.environ.get("TIMEVEC_SANITIZE") == "1"  # set by tools/sanitize.sh
OPTIMISER_FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-fno-wrapv", "-g0", "-fno-math-errno"]
SANITIZER_FLAGS = ["-O2", "-g1", "-fsanitize=address", "-fno-omit-frame-pointer"] if SANITIZE else []


def extension(source: Path) -> Extension:
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        depends=[header.as_posix() for header in Path("timevec").rglob("*.h")],
        include_dirs=["timevec", source.parent.as_posix()],
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
        extra_compile_args=OPTIMISER_FLAGS + SANITIZER_FLAGS,
        extra_link_args=SANITIZER_FLAGS,
    )


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(Path("timevec").rglob("*.pyx"))],
        build_dir="build",
        compiler_directives={"language_level": 3, "boundscheck": SANITIZE, "wraparound": False, "cdivision": True},
    ),
    options={"bdist_wheel": {"py_limited_api": "cp311"}, "build_ext": {"parallel": os.cpu_count()}},
)
