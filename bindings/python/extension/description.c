#include "description.h"

#include <string.h>

enum { kMaxDepth = 64, kMaxItems = 4096 };
enum { kNumpyContiguous = 0x1, kNumpyAligned = 0x100, kNumpyWritable = 0x400 };

// Each node's tokens start with its type, which says what follows. So keys that are compared from
// the front never confuse two kinds of token, though 1 equals True, and a dtype equals its name.
typedef struct {
  const numpy_names* numpy;
  PyObject* tokens;
  PyObject* leaves;
  bool is_static;
} walk;

static bool add(walk* w, PyObject* token) { return PyList_Append(w->tokens, token) == 0; }

static bool add_integer(walk* w, long long number) {
  PyObject* token = PyLong_FromLongLong(number);
  const bool added = token != NULL && add(w, token);
  Py_XDECREF(token);
  return added;
}

static bool add_array(walk* w, PyObject* leaf) {
  const numpy_array* array = (const numpy_array*)leaf;
  const bool is_dense = array->flags & kNumpyContiguous;
  const bool is_aligned = array->flags & kNumpyAligned;
  const bool is_writable = array->flags & kNumpyWritable;
  const int layout = array->rank << 3 | is_dense << 2 | is_aligned << 1 | is_writable;
  if (!add(w, array->dtype) || !add_integer(w, layout)) return false;
  for (int axis = 0; axis < array->rank; ++axis) {
    if (!add_integer(w, array->dims[axis])) return false;
    if (!is_dense && !add_integer(w, array->strides[axis])) return false;
  }
  return PyList_Append(w->leaves, leaf) == 0;
}

static bool add_leaf(walk* w, PyObject* leaf) {
  if (Py_TYPE(leaf) == w->numpy->ndarray) return add_array(w, leaf);
  if (PyLong_CheckExact(leaf)) {
    int overflow = 0;  // numpy gives a larger integer another type.
    PyLong_AsLongLongAndOverflow(leaf, &overflow);
    return overflow == 0 && PyList_Append(w->leaves, leaf) == 0;
  }
  if (PyFloat_CheckExact(leaf) || PyBool_Check(leaf) || PyComplex_CheckExact(leaf)) {
    return PyList_Append(w->leaves, leaf) == 0;
  }
  if (!PyObject_TypeCheck(leaf, w->numpy->generic)) return false;
  PyObject* array = PyObject_CallFunctionObjArgs(w->numpy->asarray, leaf, NULL);
  const bool added = array != NULL && add_array(w, array);
  Py_XDECREF(array);
  return added;
}

// Equality will not do for floats: -0.0 equals 0.0, and a NaN nothing.
static bool add_static(walk* w, PyObject* value) {
  if (PyFloat_Check(value)) {
    const double number = PyFloat_AsDouble(value);
    long long bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return add_integer(w, bits);
  }
  if (PyComplex_Check(value) || PyObject_TypeCheck(value, w->numpy->generic)) return false;
  // Python looks inside these, whose parts may be equal and yet differ.
  const bool has_parts =
      PyDict_Check(value) || PyTuple_Check(value) || PyFrozenSet_Check(value) ||
      (!PyLong_Check(value) && PyObject_HasAttrString(value, "__dataclass_fields__"));
  return !has_parts && add(w, value);
}

static bool add_tree(walk* w, PyObject* tree, int depth);

// A collection of garbage may run code that empties the container.
static bool add_borrowed(walk* w, PyObject* child, int depth) {
  Py_XINCREF(child);
  const bool added = child != NULL && add_tree(w, child, depth + 1);
  Py_XDECREF(child);
  return added;
}

static bool add_sequence(walk* w, PyObject* sequence, int depth) {
  const bool is_list = PyList_CheckExact(sequence);
  const Py_ssize_t count = is_list ? PyList_Size(sequence) : PyTuple_Size(sequence);
  if (count > kMaxItems || !add_integer(w, count)) return false;
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject* child = is_list ? PyList_GetItem(sequence, i) : PyTuple_GetItem(sequence, i);
    if (!add_borrowed(w, child, depth)) return false;
  }
  return true;
}

static bool add_dict(walk* w, PyObject* dict, int depth) {
  if (!add_integer(w, PyDict_Size(dict))) return false;
  PyObject *key = NULL, *child = NULL;
  for (Py_ssize_t next = 0; PyDict_Next(dict, &next, &key, &child);) {
    const bool has_key = PyUnicode_CheckExact(key)
                             ? add(w, key)
                             : add(w, (PyObject*)Py_TYPE(key)) && add_static(w, key);
    if (!has_key || !add_borrowed(w, child, depth)) return false;
  }
  return true;
}

static bool add_tree(walk* w, PyObject* tree, int depth) {
  if (depth > kMaxDepth || !add(w, (PyObject*)Py_TYPE(tree))) return false;
  if (PyList_CheckExact(tree) || PyTuple_Check(tree)) return add_sequence(w, tree, depth);
  if (PyDict_CheckExact(tree)) return add_dict(w, tree, depth);
  if (tree == Py_None || PyUnicode_CheckExact(tree)) return add(w, tree);
  return w->is_static ? add_static(w, tree) : add_leaf(w, tree);
}

// `name` is its position or its keyword.
static bool add_argument(walk* w, PyObject* name, PyObject* argument, PyObject* statics) {
  const int is_static = name != NULL ? PySet_Contains(statics, name) : -1;
  w->is_static = is_static == 1;
  return is_static >= 0 && add(w, name) && add_tree(w, argument, 0);
}

static bool add_call(walk* w, PyObject* arguments, PyObject* keywords, PyObject* statics) {
  for (Py_ssize_t i = 0, count = PyTuple_Size(arguments); i < count; ++i) {
    PyObject* position = PyLong_FromSsize_t(i);
    const bool added = add_argument(w, position, PyTuple_GetItem(arguments, i), statics);
    Py_XDECREF(position);
    if (!added) return false;
  }
  PyObject *name = NULL, *argument = NULL;
  for (Py_ssize_t next = 0; keywords != NULL && PyDict_Next(keywords, &next, &name, &argument);) {
    if (!add_argument(w, name, argument, statics)) return false;
  }
  return true;
}

PyObject* describe_call(const numpy_names* numpy, PyObject* arguments, PyObject* keywords,
                        PyObject* statics, PyObject* leaves) {
  walk w = {.numpy = numpy, .tokens = PyList_New(0), .leaves = leaves};
  const bool is_described = w.tokens != NULL && add_call(&w, arguments, keywords, statics);
  PyObject* key = is_described ? PyList_AsTuple(w.tokens) : NULL;
  Py_XDECREF(w.tokens);
  if (key == NULL) PyErr_Clear();
  return key;
}
