cimport cython

ctypedef float[::1] Line
ctypedef float[:, ::1] Planes
ctypedef float[:, :, ::1] Stack

cdef Py_ssize_t AT_COLOUR, AT_DETAIL, AT_SIGNED, AT_UNSIGNED, BANDS, CELL, CHANNELS, CHROMA_BINS
cdef Py_ssize_t COLOUR_BINS, LUMA_BINS, PALETTE, UNSIGNED
cdef int SIGNED
cdef float NOISE_FLOOR, UNSIGNED_GAIN, CLIP, SIGNED_CENTRE, UNSIGNED_CENTRE, GRADIENT_GAIN
cdef float GATE_FLOOR, GATE_SLOPE, PALETTE_GAIN, PALETTE_WIDTH, PALETTE_LUMA, SHARING
cdef float[::1] GAMMA, COLOUR_GAIN, DETAIL_GAIN, DETAIL_FLOOR

cdef float sqrt(float value)

@cython.locals(planes=Planes, grey=Planes)
cpdef tuple describe(const unsigned char[:, :, ::1] window, Stack table, Planes palette)

@cython.locals(b=int, g=int, r=int, blue=int, green=int, red=int, likelihood=float, luma=float, share=float)
cdef void _read_pixels(const unsigned char[:, :, ::1] window, Stack table, Planes planes, Planes grey)

@cython.locals(x=float, y=float, slope=float, turns=float)
cdef float _orientation(float across, float down)

@cython.locals(share=float, across=float, down=float, upper=float, low=int, high=int)
cdef void _bin_gradients(Planes grey, Planes planes)

@cython.locals(both=float, total=float, gain=float, centre=float)
cdef void _normalise_gradients(Planes planes, Py_ssize_t rows, Py_ssize_t columns)

@cython.locals(scale=float, floor=float, y=float, r=float, b=float, bell=float)
cdef void _match_palette(Planes planes, Planes palette, Py_ssize_t count)

@cython.locals(middle=float, around=float)
cdef void _smooth(Planes planes, Py_ssize_t source, Py_ssize_t result, Py_ssize_t rows, Py_ssize_t columns, float side)

@cython.locals(third=float, gain=float, floor=float, difference=float, across=float, down=float, left=int, right=int, above=int, below=int)
cdef void _find_detail(Planes planes, Py_ssize_t rows, Py_ssize_t columns)

cdef void _gather(Planes planes, Stack channels, Planes likelihood)

@cython.locals(votes=Line, own=float, weight=float, luma=float, place=float, vote=float, total=float, share=float, low=Py_ssize_t, first=Py_ssize_t, last=Py_ssize_t)
cpdef signature(Stack cells, Planes muting, Py_ssize_t top, Py_ssize_t left, Stack bands)
