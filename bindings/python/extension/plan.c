#include "plan.h"

#include <stdint.h>
#include <string.h>

#include "description.h"
#include "jitc/function.h"

// The fields of a Plan, and those of a Node in _trees.py.
enum { kHandle, kIsExecutable, kViews, kInputs, kOutputs, kAllocate, kCheck, kStructure };
enum { kMake, kKeys, kChildren };

typedef union {
  bool truth;
  int32_t i32;
  int64_t i64;
  float f32;
  double f64[2];
} number;

// Each list has an entry for each input, and then for each output.
typedef struct {
  size_t input_count, output_count;
  jitc_view* views;
  number* numbers;
  void** addresses;
  size_t* sizes;
} launch;

static bool is_number(PyObject* leaf) {
  return PyFloat_CheckExact(leaf) || PyLong_Check(leaf) || PyComplex_CheckExact(leaf);
}

// The cases are those of NUMBER_TYPES in _replay.py.
static bool store_number(PyObject* given, jitc_dtype dtype, number* stored) {
  switch (dtype) {
    case JITC_BOOL:
      stored->truth = given == Py_True;
      return true;
    case JITC_I64:
      stored->i64 = PyLong_AsLongLong(given);
      return true;
    case JITC_I32: {
      const long long wide = PyLong_AsLongLong(given);
      stored->i32 = (int32_t)wide;
      return stored->i32 == wide;
    }
    case JITC_F32:
      stored->f32 = (float)PyFloat_AsDouble(given);
      return true;
    case JITC_F64:
      stored->f64[0] = PyFloat_AsDouble(given);
      return true;
    case JITC_C128:
      stored->f64[0] = PyComplex_RealAsDouble(given);
      stored->f64[1] = PyComplex_ImagAsDouble(given);
      return true;
    default:
      return false;
  }
}

static PyObject* leaf_at(PyObject* leaves, PyObject* place) {
  return PyList_GetItem(leaves, PyLong_AsSsize_t(place));
}

static bool place_inputs(PyObject* plan, PyObject* leaves, launch* l) {
  PyObject* places = PyTuple_GetItem(plan, kInputs);
  for (size_t i = 0; i < l->input_count; ++i) {
    PyObject* leaf = leaf_at(leaves, PyTuple_GetItem(places, i));
    if (leaf == NULL) return false;
    if (is_number(leaf) && !store_number(leaf, l->views[i].dtype, &l->numbers[i])) return false;
    l->views[i].data = is_number(leaf) ? (char*)&l->numbers[i] : ((numpy_array*)leaf)->data;
  }
  return true;
}

// Gives a tuple of them.
static PyObject* place_outputs(PyObject* plan, PyObject* leaves, launch* l) {
  PyObject* sources = PyTuple_GetItem(plan, kOutputs);
  PyObject* outputs = PyTuple_New(l->output_count);
  for (size_t i = 0; outputs != NULL && i < l->output_count; ++i) {
    PyObject* source = PyTuple_GetItem(sources, i);
    PyObject* array = PyLong_Check(source)
                          ? Py_XNewRef(leaf_at(leaves, source))
                          : PyObject_Call(PyTuple_GetItem(plan, kAllocate), source, NULL);
    if (array == NULL) {
      Py_CLEAR(outputs);
    } else {
      l->views[l->input_count + i].data = ((numpy_array*)array)->data;
      PyTuple_SetItem(outputs, i, array);
    }
  }
  return outputs;
}

static jitc_error* start(const void* handle, bool is_executable, const launch* l) {
  const size_t in = l->input_count, out = l->output_count;
  if (!is_executable) {
    return jitc_function_run(handle, NULL, l->views, in, l->views + in, out, NULL, NULL, NULL, 0);
  }
  for (size_t i = 0; i < in + out; ++i) {
    l->addresses[i] = l->views[i].data;
    l->sizes[i] = l->views[i].size;
  }
  return jitc_executable_launch(handle, NULL, (const void* const*)l->addresses, l->sizes, in,
                                l->addresses + in, l->sizes + in, out);
}

static bool launch_unlocked(PyObject* plan, const launch* l, PyObject* raise_error) {
  const void* handle = PyLong_AsVoidPtr(PyTuple_GetItem(plan, kHandle));
  const bool is_executable = PyTuple_GetItem(plan, kIsExecutable) == Py_True;
  PyThreadState* thread = PyEval_SaveThread();
  jitc_error* error = start(handle, is_executable, l);
  PyEval_RestoreThread(thread);
  if (error != NULL) Py_XDECREF(PyObject_CallFunction(raise_error, "N", PyLong_FromVoidPtr(error)));
  return error == NULL;
}

// As unflatten() in _trees.py. `next` counts the outputs that have been used.
static PyObject* unflatten(PyObject* node, PyObject* outputs, Py_ssize_t* next) {
  if (node == Py_None) return Py_XNewRef(PyTuple_GetItem(outputs, (*next)++));
  PyObject* make = PyTuple_GetItem(node, kMake);
  PyObject* keys = PyTuple_GetItem(node, kKeys);
  PyObject* children = PyTuple_GetItem(node, kChildren);
  const Py_ssize_t count = PyTuple_Size(children);
  PyObject* items = keys == Py_None ? PyTuple_New(count) : PyDict_New();
  for (Py_ssize_t i = 0; items != NULL && i < count; ++i) {
    PyObject* item = unflatten(PyTuple_GetItem(children, i), outputs, next);
    const bool is_stored =
        item != NULL &&
        (keys == Py_None ? PyTuple_SetItem(items, i, Py_NewRef(item))
                         : PyDict_SetItem(items, PyTuple_GetItem(keys, i), item)) == 0;
    Py_XDECREF(item);
    if (!is_stored) Py_CLEAR(items);
  }
  if (items == NULL || make == (PyObject*)Py_TYPE(items)) return items;
  PyObject* made = PyObject_CallFunctionObjArgs(make, items, NULL);
  Py_DECREF(items);
  return made;
}

static bool check_numbers(PyObject* plan, PyObject* leaves) {
  PyObject* check = PyTuple_GetItem(plan, kCheck);
  if (check == Py_None) return true;
  PyObject* none =
      PyObject_CallFunctionObjArgs(check, leaves, PyTuple_GetItem(plan, kInputs), NULL);
  Py_XDECREF(none);
  return none != NULL;
}

PyObject* run_plan(PyObject* plan, PyObject* leaves, PyObject* raise_error) {
  if (!check_numbers(plan, leaves)) return NULL;
  launch l = {.input_count = PyTuple_Size(PyTuple_GetItem(plan, kInputs)),
              .output_count = PyTuple_Size(PyTuple_GetItem(plan, kOutputs))};
  const size_t count = l.input_count + l.output_count;
  l.views =
      PyMem_Malloc(count * (sizeof(jitc_view) + sizeof(number) + sizeof(void*) + sizeof(size_t)));
  if (l.views == NULL) return PyErr_NoMemory();
  l.numbers = (number*)(l.views + count);
  l.addresses = (void**)(l.numbers + count);
  l.sizes = (size_t*)(l.addresses + count);
  memcpy(l.views, PyBytes_AsString(PyTuple_GetItem(plan, kViews)), count * sizeof(jitc_view));

  PyObject* outputs = place_inputs(plan, leaves, &l) ? place_outputs(plan, leaves, &l) : NULL;
  PyObject* result = NULL;
  if (outputs != NULL && launch_unlocked(plan, &l, raise_error)) {
    Py_ssize_t next = 0;
    result = unflatten(PyTuple_GetItem(plan, kStructure), outputs, &next);
  }
  Py_XDECREF(outputs);
  PyMem_Free(l.views);
  return result;
}
