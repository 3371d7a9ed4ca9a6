/* ssi_tdt_ros._kernel: checks each array's type and shape, then calls the plain C. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "cells.h"
#include "scores.h"

enum { ANY = -1, MAX_SIDE = 4096 }; /* that limit keeps every index within an int */

/* "O&" converters. Python calls them again, without an object, if a later argument fails. */
static int view(PyObject *object, Py_buffer *buffer, int flags) {
  if (!object) return PyBuffer_Release(buffer), 0;
  flags |= PyBUF_C_CONTIGUOUS | PyBUF_FORMAT;
  return PyObject_GetBuffer(object, buffer, flags) ? 0 : Py_CLEANUP_SUPPORTED;
}
static int readable(PyObject *object, void *buffer) { return view(object, buffer, 0); }
static int writable(PyObject *object, void *buffer) { return view(object, buffer, PyBUF_WRITABLE); }

/* Whether it is rows × columns (× depth, if that is not 0) of this format; else it raises. */
static bool is(const Py_buffer *array, const char *name, const char *format, Py_ssize_t rows,
               Py_ssize_t columns, Py_ssize_t depth) {
  const Py_ssize_t wanted[] = {rows, columns, depth};
  bool fits = array->ndim == (depth ? 3 : 2) && !strcmp(array->format, format);
  for (int axis = 0; fits && axis < array->ndim; axis++) {
    const Py_ssize_t side = array->shape[axis];
    fits = 0 < side && side <= MAX_SIDE && (wanted[axis] == ANY || wanted[axis] == side);
  }
  if (!fits) PyErr_Format(PyExc_ValueError, "%s has the wrong type or shape", name);
  return fits;
}

static PyObject *finish(Py_buffer *arrays, int count) {
  for (int i = 0; i < count; i++) PyBuffer_Release(arrays + i);
  return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *call_describe(PyObject *Py_UNUSED(module), PyObject *arguments) {
  Py_buffer a[5];
  Py_buffer *window = a, *table = a + 1, *palette = a + 2, *cells = a + 3, *likelihood = a + 4;
  if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&", readable, window, readable, table, readable,
                        palette, writable, cells, writable, likelihood))
    return NULL;
  if (is(cells, "cells", "f", ANY, ANY, CHANNELS) &&
      is(likelihood, "likelihood", "f", cells->shape[0], cells->shape[1], 0) &&
      is(window, "window", "B", CELL * cells->shape[0], CELL * cells->shape[1], 3) &&
      is(table, "table", "f", COLOUR_BINS, COLOUR_BINS, COLOUR_BINS) &&
      is(palette, "palette", "f", PALETTE, 3, 0) &&
      !describe_cells(window->buf, cells->shape[0], cells->shape[1], table->buf, palette->buf,
                      cells->buf, likelihood->buf))
    PyErr_NoMemory();
  return finish(a, 5);
}

static PyObject *call_correlate(PyObject *Py_UNUSED(module), PyObject *arguments) {
  Py_buffer a[3], *cells = a, *weights = a + 1, *scores = a + 2;
  if (!PyArg_ParseTuple(arguments, "O&O&O&", readable, cells, readable, weights, writable, scores))
    return NULL;
  if (is(weights, "weights", "f", ANY, ANY, CHANNELS) && is(scores, "scores", "f", ANY, ANY, 0) &&
      is(cells, "cells", "f", scores->shape[0] + weights->shape[0] - 1,
         scores->shape[1] + weights->shape[1] - 1, CHANNELS))
    correlate(cells->buf, cells->shape[0], cells->shape[1], weights->buf, weights->shape[0],
              weights->shape[1], scores->buf);
  return finish(a, 3);
}

static PyObject *call_peaks(PyObject *Py_UNUSED(module), PyObject *arguments) {
  Py_buffer scores;
  unsigned char apart;
  if (!PyArg_ParseTuple(arguments, "O&b", readable, &scores, &apart)) return NULL;
  PyObject *peaks = is(&scores, "scores", "f", ANY, ANY, 0) ? PyList_New(0) : NULL;
  for (int row = 0; peaks && row < scores.shape[0]; row++)
    for (int column = 0; peaks && column < scores.shape[1]; column++)
      if (is_peak(scores.buf, scores.shape[0], scores.shape[1], row, column, apart)) {
        PyObject *place = Py_BuildValue("ii", row, column);
        if (!place || PyList_Append(peaks, place)) Py_CLEAR(peaks);
        Py_XDECREF(place);
      }
  PyBuffer_Release(&scores);
  return peaks;
}

static PyMethodDef functions[] = {
    {"describe", call_describe, METH_VARARGS, NULL},
    {"correlate", call_correlate, METH_VARARGS, NULL},
    {"peaks", call_peaks, METH_VARARGS, NULL},
    {0},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__kernel(void) {
  prepare_cells();
  PyObject *module = PyModule_Create(&definition), *luma = PyFloat_FromDouble(PALETTE_LUMA);
  if (!module || PyModule_AddObjectRef(module, "PALETTE_LUMA", luma) ||
      PyModule_AddIntMacro(module, CELL) || PyModule_AddIntMacro(module, COLOUR_BINS) ||
      PyModule_AddIntMacro(module, PALETTE) || PyModule_AddIntMacro(module, AT_SIGNED) ||
      PyModule_AddIntMacro(module, AT_UNSIGNED) || PyModule_AddIntMacro(module, AT_COLOUR) ||
      PyModule_AddIntMacro(module, AT_DETAIL) || PyModule_AddIntMacro(module, CHANNELS))
    Py_CLEAR(module);
  Py_XDECREF(luma);
  return module;
}
