// Tells two calls apart: by everything about their arguments but the data.
#ifndef JITC_PYTHON_DESCRIPTION_H_
#define JITC_PYTHON_DESCRIPTION_H_

#include <Python.h>
#include <stdbool.h>

// How an ndarray starts in numpy 1 and 2. Their inline accessors make that part of their ABI.
typedef struct {
  PyObject head;
  char* data;
  int rank;
  Py_ssize_t* dims;
  Py_ssize_t* strides;
  PyObject* base;
  PyObject* dtype;
  int flags;
} numpy_array;

typedef struct {
  PyTypeObject* ndarray;
  PyTypeObject* generic;
  PyObject* asarray;
} numpy_names;

// Appends the call's arrays and numbers to the list `leaves`, in the order of _trees.py, and gives
// a key for the rest. `statics` is a set of the positions and names whose values belong in the key.
//
// Gives NULL, with no exception, for a call that it cannot describe.
PyObject* describe_call(const numpy_names* numpy, PyObject* arguments, PyObject* keywords,
                        PyObject* statics, PyObject* leaves);

#endif  // JITC_PYTHON_DESCRIPTION_H_
