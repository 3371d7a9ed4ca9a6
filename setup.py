"""The library and the ssi-tdt command for pip. colcon builds from CMakeLists.txt instead."""

from setuptools import setup

setup()
