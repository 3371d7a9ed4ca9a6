"""The library and the ssi-tdt command for pip. colcon builds from CMakeLists.txt instead."""

from setuptools import Extension, setup

kernel = Extension(
    "ssi_tdt_ros._kernel",
    ["src/cells.c", "src/module.c", "src/scores.c"],
    depends=["src/cells.h", "src/scores.h", "src/wide.h"],
    libraries=["m"],
    # As in CMakeLists.txt. They let loops vectorise, and change no result.
    extra_compile_args=["-O3", "-fno-math-errno", "-fno-trapping-math"],
)
setup(ext_modules=[kernel])
