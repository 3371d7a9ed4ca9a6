/* ssi_tdt_ros._cells: the kernel of cells.c, for Python. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "cells.h"

enum { MAX_SIDE = 1024 }; /* cells; it keeps every index within an int */

static bool holds_floats(const Py_buffer *buffer, Py_ssize_t count) {
  return buffer->len == count * (Py_ssize_t)sizeof(float);
}

static PyObject *describe(PyObject *Py_UNUSED(module), PyObject *arguments) {
  Py_buffer window, table, palette, channels, likelihood;
  int rows, columns;
  if (!PyArg_ParseTuple(arguments, "y*iiy*y*w*w*", &window, &rows, &columns, &table, &palette,
                        &channels, &likelihood))
    return NULL;
  const bool bounded = 0 < rows && rows <= MAX_SIDE && 0 < columns && columns <= MAX_SIDE;
  const Py_ssize_t cells = bounded ? rows * columns : 0;
  if (!bounded || window.len != cells * CELL * CELL * 3 ||
      !holds_floats(&table, COLOUR_BINS * COLOUR_BINS * COLOUR_BINS) ||
      !holds_floats(&palette, PALETTE * 3) || !holds_floats(&channels, cells * CHANNELS) ||
      !holds_floats(&likelihood, cells))
    PyErr_Format(PyExc_ValueError, "the arrays do not fit %d by %d cells", rows, columns);
  else if (!describe_cells(window.buf, rows, columns, table.buf, palette.buf, channels.buf,
                           likelihood.buf))
    PyErr_NoMemory();
  Py_buffer *buffers[] = {&window, &table, &palette, &channels, &likelihood};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(buffers); i++) PyBuffer_Release(buffers[i]);
  return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {{"describe", describe, METH_VARARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_cells", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__cells(void) {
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
