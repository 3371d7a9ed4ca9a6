cimport cython

ctypedef float[:, ::1] Plane
ctypedef float[:, :, ::1] Stack

cdef Py_ssize_t SHIFTS

@cython.locals(scores=Plane)
cpdef correlate(Stack cells, Stack weights)

@cython.locals(a0=float, a1=float, a2=float, a3=float, a4=float, b0=float, b1=float, b2=float, b3=float, b4=float,
               upper=float, lower=float, cell=float)
cdef void _score_block(Stack cells, Stack weights, Py_ssize_t top, Py_ssize_t left, Plane scores)

cpdef list peaks(Plane scores, Py_ssize_t count, Py_ssize_t apart)

cdef bint _is_peak(Plane scores, Py_ssize_t row, Py_ssize_t column, Py_ssize_t apart)

@cython.locals(product=Stack)
cpdef weighted(Stack cells, Py_ssize_t top, Py_ssize_t left, Plane weights)

@cython.locals(shared=float, own=float, other=float)
cpdef cosine(Stack a, Stack b, Py_ssize_t top, Py_ssize_t left)
