"""The inner loops: Python that Cython compiles, with the C types in a .pxd beside each module.

They check the shapes that they are given, and no index after that. Import them from `compiled`.
"""
