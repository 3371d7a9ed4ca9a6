"""The library and the ssi-tdt command for pip. colcon calls this too, to compile the loops."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from Cython.Compiler import Errors
from Cython.Compiler.Options import get_directive_defaults
from setuptools import Extension, setup

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # the annotations are mypy's; the .pxd files have the C types
    "infer_types": True,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    # Cython 3's names for what 0.29, which Humble has, does anyway.
    **{n: True for n in ("legacy_implicit_noexcept", "cpow") if n in get_directive_defaults()},
}
# These let sums and choices vectorise, at whatever width the processor has.
FLAGS = ["-O3", "-g0", "-fno-wrapv", "-fstrict-aliasing", "-fno-math-errno", "-fno-trapping-math",
         "-fassociative-math", "-fno-signed-zeros", "-ffinite-math-only",
         "-fsingle-precision-constant"]  # fmt: skip
BUILDS = {"plain": []} | ({"avx2": ["-mavx2", "-mfma"]} if platform.machine() == "x86_64" else {})

Errors.LEVEL = 3  # Cython 3 would ask for a keyword that 0.29 lacks
translated = cythonize(
    [str(types.with_suffix(".py")) for types in sorted(Path("ssi_tdt_ros/loops").glob("*.pxd"))],
    build_dir=os.environ.get("SSI_TDT_BUILD_DIR", "build"),
    compiler_directives=DIRECTIVES,
)
setup(
    ext_modules=[
        Extension(
            module.name.replace(".loops.", f"._built.{build}."),
            module.sources,
            extra_compile_args=FLAGS + more,
        )
        for build, more in BUILDS.items()
        for module in translated
    ]
)
